import os
import pty
import subprocess

import pytest

from servers import Reply
from world import PROGRAM, ROOT, csv, offers


def test_a_broken_shop_file_stops_that_shop_alone(site):
    site.deliver(offers(1))
    site.write("acme.feed", csv(offers(2)))
    site.shop("[guards]\nmax_shrink_precent = 5", "broken")
    done = site.run("import", status=2)
    assert "broken.toml:3: unknown key guards.max_shrink_precent. Did you mean guards.max_shrink_perc" in done.stderr
    assert len(site.offers()) == 2 and site.status("broken")["state"] == "invalid"
    site.run("import", "acme", status=0)
    site.run("config", status=2)


@pytest.mark.parametrize("settings, words", [
    ("max_shrink_percent = 5", ":2: unknown key max_shrink_percent. Did you mean guards.max_shrink_percent?"),
    ("[gaurds]", ":2: unknown key gaurds. Did you mean guards?"),
    ("[guards]\nmax_shrink_percent = 101", ":3: guards.max_shrink_percent must be a number from 0 to 100"),
    ('[feed]\npreset = "gogle"', 'The nearest is "google"'),
    ('[feed]\nencoding = "klingon"', ":3: feed.encoding must name an encoding"),
    ('[fields]\nprise = "x"', ":3: there is no field prise. Did you mean price?"),
    ('currency = "coins"', ":2: currency must be an ISO 4217 code"),
    ("expire_after = 30", ":2: expire_after must be a duration"),
    ('[download]\npassword = { file = "gone" }', ":3: download.password is in a file that cannot be read"),
    ('[download]\nheaders = { A = "b\\r\\nC: d" }', "must be one line"),
    ("name = Acme", ":2: not valid TOML"),
])
def test_a_wrong_setting_is_named_with_its_file_and_line(site, settings, words):
    site.shop(settings)
    error = site.run("config", status=2).stderr
    assert "acme.toml" in error and words in error


@pytest.mark.parametrize("url", ["gopher://127.0.0.1/s3cret", "acme.example/s3cret", "https:/acme.example/s3cret"])
def test_a_wrong_url_is_refused_without_being_shown(site, url):
    site.shop(url=url)
    error = site.run("config", status=2).stderr
    assert "acme.toml:1: url" in error and "s3cret" not in error


def test_a_login_cannot_be_a_default_for_all_shops(site):
    site.configure('[download]\npassword = "x"')
    assert "belongs in a shop's own file" in site.run("config", status=2).stderr


def test_config_shows_each_value_with_where_it_came_from(site):
    site.configure("[guards]\nmax_shrink_percent = 40\nmax_removed_percent = 40")
    site.shop("[guards]\nmax_removed_percent = 12.5")
    shown = {line["key"]: (line["toml"], line["origin"]) for line in site.json("config", "acme")}
    assert shown["guards.max_shrink_percent"] == ("40", f"{site.config}:4")
    assert shown["guards.max_removed_percent"] == ("12.5", f"{site.folder}/shops/acme.toml:3")
    assert shown["guards.max_price_jump_percent"] == ("25", None)


def test_status_lists_and_filters_the_shops(site):
    site.deliver(offers(3), name="fine")
    site.deliver(offers(40))
    held = site.deliver(offers(2) + offers(1))
    site.shop(name="new")
    (site.folder / "shops" / "fine.toml").unlink()
    assert [(line["shop"], line["state"], line["outcome"], line["online"]) for line in site.json("status")] == [
        ("acme", "active", "held", 40), ("fine", "no_file", "published", 3), ("new", "active", None, 0)]
    for filters in (["--outcome", "held"], ["--reason", "size_shrunk"], ["--reason", "duplicate_id"]):
        assert [line["shop"] for line in site.json("status", *filters)] == ["acme"]
    assert [run["outcome"] for run in site.status()["runs"]] == ["held", "published"]
    text = site.run("status", "acme", status=0).stdout
    assert f"pricefeed approve acme --run {held['run']}" in text and "line 4, id A000" in text
    assert "offers stay online" in site.run("status").stdout


def test_a_dry_run_changes_nothing(site):
    site.deliver(offers(3))
    before = site.sql("SELECT * FROM runs"), site.offers(), site.kept_files()
    report = site.deliver(offers(4, price="11.00"), "--dry-run")
    assert (report["outcome"], report["run"], report["added"], report["changed"]) == ("published", None, 1, 3)
    assert (site.sql("SELECT * FROM runs"), site.offers(), site.kept_files()) == before


@pytest.mark.parametrize("words, complaint", [
    (["match", "reveiw"], "did you mean match review"), (["token"], "second word: create, list, revoke"),
    (["improt"], "did you mean import"), (["import", "acne"], "Did you mean acme?"),
    (["export", "--shop", "acne"], "Did you mean acme?"), (["status", "acne"], "Did you mean acme?"),
    (["export", "--format", "xls"], "csv,jsonl"), (["import", "catalog"], "no [catalog]"),
    (["--config", "/nowhere.toml", "status"], "no settings file"), ([], "Subcommands"),
])
def test_a_wrong_call_exits_with_2_and_says_why(site, words, complaint):
    site.shop()
    done = site.run(*words, status=2)
    assert complaint in done.stderr and done.stdout == ""


def test_progress_and_colour_show_on_a_terminal_only(site, web):
    ours, theirs = pty.openpty()
    shown = []

    def reply_once_progress_shows(request):
        shown.append(os.read(ours, 4096))
        while b"done" not in shown[-1]:
            shown.append(os.read(ours, 4096))
        Reply(csv(offers(1)))(request)

    site.shop(url=web.serve(reply_once_progress_shows, csv(offers(2))))
    site.environment.pop("NO_COLOR", None)
    site.run("import", stdout=theirs, stderr=theirs, status=0)
    while b"added" not in shown[-1]:
        shown.append(os.read(ours, 4096))
    assert b"0 of 1 feed done" in b"".join(shown) and b"\033[32mpublished" in b"".join(shown)
    done = site.run("import")
    assert (done.stdout, done.stderr) == ("acme  published  2 offers: 1 added\n", "")


def test_a_feeds_text_cannot_steer_the_terminal(site):
    site.deliver("id,price\nA,1\n\033[2J,\033]0;x\a\nB,1,\033[2J\n")
    assert "\033" not in site.run("import").stdout + site.run("status", "acme").stdout


def test_an_export_that_cannot_be_written_fails(site):
    site.deliver(offers(1))
    with open("/dev/full", "w") as full:
        assert "No space left" in site.run("export", stdout=full, status=1).stderr


@pytest.mark.parametrize("topic", ["settings", "codes"])
def test_the_manuals_tables_are_the_programs(site, topic):
    assert (ROOT / "docs" / f"{topic}.md").read_text().endswith(site.run("reference", topic, status=0).stdout)


def test_the_demo_shows_each_outcome_and_its_suggestions_work(tmp_path):
    shown = subprocess.run([ROOT / "config/demo/run", PROGRAM, tmp_path / "demo"], capture_output=True, text=True,
                           check=True).stdout
    assert "5 published." in shown and "1 published, 2 unchanged, 1 held, 1 rejected." in shown
    commands = shown.split("Try next:")[1].split("\n\n")[0]
    tried = subprocess.run(["bash", "-ec", commands], capture_output=True, text=True, check=True, stdin=subprocess.DEVNULL)
    assert "1 published, 4 unchanged." in tried.stdout
