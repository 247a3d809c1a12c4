"""What the releases 0.1.0 and 0.2.0 stored opens whole."""

import fcntl
import json
import re
import shutil
import signal
import subprocess
from csv import DictReader

import pytest

import version_1
import version_2
from api import Api, apply
from service import Daemon
from session import Session
from test_faults import SHIM
from test_postgresql import wait_for_the_same
from world import codes, gtin, offers


@pytest.fixture
def old(site, request):
    """The site of a released format, with what that release read from it."""
    site.format = getattr(request, "param", 1)
    release = (version_1, version_2)[site.format - 1]
    subprocess.run(["tar", "--extract", "--no-same-owner", "--file", release.ARCHIVE, "--directory", site.folder],
                   check=True)
    site.settings = release.SETTINGS
    site.configure(site.settings)
    site.set_clock(version_1.LAST_DAY)
    site.recorded = json.loads((site.folder / "readings.json").read_text())
    return site


in_both_formats = pytest.mark.parametrize("old", [1, 2], indirect=True)
in_format_2 = pytest.mark.parametrize("old", [2], indirect=True)


def without_new_keys(found, expected):
    """A later release may add keys to an object."""
    if isinstance(found, dict) and isinstance(expected, dict):
        return {key: without_new_keys(value, expected[key]) for key, value in found.items() if key in expected}
    if isinstance(found, list) and isinstance(expected, list) and len(found) == len(expected):
        return list(map(without_new_keys, found, expected))
    return found


def assert_reads_as_before(site, with_cursor=True):
    expected = dict(site.recorded["readings"])
    if not with_cursor:
        del expected["rpc cursor"]
    found = version_1.read(site, site.settings, site.recorded["cursor"] if with_cursor else None)
    assert found["rpc history acme"][0]["sale"]["price"] == "80.00"
    # A rule's origin is a line of a preset, and is not stored.
    for readings in (found, expected):
        for name in filter(lambda name: name.startswith("explain"), readings):
            readings[name][0].pop("fields", None)
        readings["match export"] = list(DictReader(readings["match export"].splitlines()))
    assert without_new_keys(found, expected) == expected


def dump(site):
    with site.connect() as database:
        return database.execute("PRAGMA user_version").fetchone(), list(database.iterdump())


def structure(site):
    return [(kind, name, site.sql(f"PRAGMA table_xinfo({name})") if kind == "table" else re.sub(r"\s+", " ", sql or ""))
            for kind, name, sql in site.sql("SELECT type, name, sql FROM sqlite_schema ORDER BY name")]


@in_both_formats
def test_a_command_that_only_reads_says_what_to_run_and_changes_nothing(old):
    before = dump(old)
    for command in ("status", "export", "verify", "import --dry-run", "explain acme A001", "check --shop acme"):
        assert "Run `pricefeed upgrade`" in old.run(*command.split(), status=2).stderr
    old.run("backup", old.folder / "before.db", status=0)
    assert dump(old) == before
    assert f"from format version {old.format} to 3" in old.run("upgrade", status=0).stdout
    assert "needs no upgrade" in old.run("upgrade", status=0).stdout


@in_both_formats
def test_all_of_it_reads_the_same(old):
    old.run("upgrade", status=0)
    assert_reads_as_before(old)


@in_both_formats
def test_an_upgraded_database_has_the_structure_of_a_new_one(old):
    old.run("upgrade", status=0)
    upgraded = structure(old)
    shutil.rmtree(old.state)
    old.run("upgrade", status=0)
    assert upgraded == structure(old)


@in_both_formats
def test_approve_rollback_imports_and_pushes_go_on(old):
    assert old.approve(name="held")["removed"] == 15
    assert old.fetch()["outcome"] == "unchanged" and "A002" not in old.offers()
    first = old.json("history", "acme", "A000")[0]["versions"][0]["run"]
    old.run("rollback", "acme", first, status=0)
    assert old.prices() == {f"A{n:03}": "80.00" if n == 1 else "100.00" for n in range(20) if n != 4}
    with Api(old, old.settings) as api:
        assert api.call("upsert", "reviews", "r1", {"stars": 1}, 3500) == {"status": "updated", "version": 4,
                                                                           "current": False}
        assert api.call("upsert", "pusher", "A002", {"price": "9.00"}) == {"status": "created", "version": 3}
        assert apply(api.changes("acme", old.recorded["cursor"])[0], {}) == old.offers()


@in_format_2
def test_the_views_give_the_same_rows_and_an_old_run_can_be_rolled_back(old):
    old.run("upgrade", status=0)
    for rows, recorded in zip(version_2.read_views(old), old.recorded["views"], strict=True):
        assert [row[:len(recorded[0])] for row in rows] == recorded
    old.run("rollback", "east", old.recorded["good_run"], status=0)
    history, = old.sql_by_its_clock("SELECT price FROM price_history WHERE shop = 'east' AND id = 'A30' ORDER BY valid_from")
    assert history[-3:] == [(48,), (47,), (47,)]


@in_format_2
def test_the_schema_in_postgresql_is_migrated(old, postgres):
    postgres.sql((old.folder / "postgresql.sql").read_text() + "; CREATE PUBLICATION everything FOR ALL TABLES")
    with Api(old, old.settings + postgres.sink()):
        old.approve(name="held")
        wait_for_the_same(postgres, old, views=version_2.VIEWS)


@in_format_2
def test_the_sites_user_reads_no_typed_address_or_kept_feed_and_a_backup_restores_the_address(old):
    def is_hidden():
        readable = [path for path in old.state.iterdir() if path.stat().st_mode & 0o077]
        return all(path.is_file() and version_2.KEY.encode() not in path.read_bytes() for path in readable)

    old.configure(old.settings + '[http]\nprivate_feed_hosts = ["127.0.0.1"]')
    assert not is_hidden()
    old.run("upgrade", status=0)
    assert is_hidden() and old.json("config", "typed")
    old.run("backup", old.folder / "new.db", status=0)
    assert (old.folder / "new.db").stat().st_mode & 0o077 == 0
    shutil.rmtree(old.state)
    old.state.mkdir()
    shutil.copy(old.folder / "new.db", old.state / "pricefeed.db")
    (old.state / "pricefeed.db").chmod(0o640)
    old.run("upgrade", status=0)
    assert is_hidden() and any(version_2.KEY in path.read_text() for path in (old.state / "addresses").iterdir())
    assert old.fetch(name="typed")["reasons"][0]["code"] != "settings_invalid"


def test_a_restored_backup_of_version_1_is_upgraded_by_the_daemon(old):
    for path in old.state.glob("pricefeed.db*"):
        path.unlink()
    shutil.copy(old.folder / "backup.db", old.state / "pricefeed.db")
    with Api(old, old.settings) as api:
        assert "restored backup" in api.error("get_changes_to_HEAD", feed_id="acme",
                                              cursor=old.recorded["cursor"])["message"]
        assert "upgraded the database from format version 1" in api.log()
    assert_reads_as_before(old, with_cursor=False)


@in_both_formats
@pytest.mark.parametrize("fault", ["kill", "full"])
def test_a_fault_at_any_write_leaves_the_old_format_whole_or_the_new_one(old, fault):
    before, saved, formats = dump(old), shutil.copytree(old.state, old.folder / "saved"), set()
    usual = old.environment
    for moment in range(1, 1000):
        shutil.rmtree(old.state)
        shutil.copytree(saved, old.state)
        old.environment = {**usual, "FAULT": fault, "FAULT_AT": str(moment), "LD_PRELOAD": f"{SHIM} {usual['LD_PRELOAD']}"}
        status = old.run("upgrade").returncode
        old.environment = usual
        assert status in (0, -signal.SIGKILL if fault == "kill" else 1)
        formats.add(format := dump(old)[0])
        assert dump(old) == before if format == (old.format,) else old.run("verify").returncode == 0, moment
        if status == 0:
            break
    assert formats == {(old.format,), (3,)}
    assert_reads_as_before(old)


def test_an_upgrade_refuses_beside_the_old_daemon_and_waits_for_an_old_import(old):
    with open(old.state / "daemon.lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "Restart the service" in old.run("import", status=2).stderr
    with open(old.state / "feeds/acme/download.lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        upgrade = old.start("upgrade")
        with pytest.raises(subprocess.TimeoutExpired):
            upgrade.wait(1)
        assert dump(old)[0] == (1,)
    assert "upgraded" in upgrade.communicate(timeout=60)[0]


def test_a_shop_is_not_shown_the_hints_in_an_old_report(old):
    with Api(old, old.settings) as api:
        for shop, hint in (("held", "approve it"), ("broken", "under [feed]")):
            assert hint in Session(api, api.admin).get("/shop", shop=shop).text
            assert hint not in Session(api, old.token("--shop", shop)).get("/shop", shop=shop).text


@pytest.mark.parametrize("last_batch", [2 ** 31 - 2, 2 ** 31 + 5])
def test_version_ids_that_are_used_up_or_have_overflowed_are_renumbered(old, last_batch):
    shift = last_batch - old.sql("SELECT max(batch) FROM batches")[0][0]
    moved = f"(((VERSION >> 32) + {shift}) << 32 | (VERSION & 0xFFFFFFFF))"
    old.tamper(f"""
        UPDATE batches SET batch = batch + {shift};
        UPDATE sqlite_sequence SET seq = {last_batch} WHERE name = 'batches';
        UPDATE touches SET batch = batch + {shift}, version = {moved};
        UPDATE heads SET version = {moved};
        UPDATE versions SET version = {moved}, previous = {moved.replace("VERSION", "previous")}""")
    old.run("upgrade", status=0)
    assert_reads_as_before(old, with_cursor=False)
    first = old.json("history", "acme", "A000")[0]["versions"][0]["run"]
    old.run("rollback", "acme", first, status=0)
    assert len(old.prices()) == 19 and old.run("verify").returncode == 0


def test_the_stream_and_rollback_work_past_two_billion_batches(site):
    good = site.deliver(offers(20))["run"]
    site.tamper(f"UPDATE sqlite_sequence SET seq = {2 ** 31 - 2} WHERE name = 'batches'")
    with Api(site) as api:
        cursor = api.changes("acme")[1]
        for price in ("11.00", "11.25", "13.00"):
            site.deliver(offers(20, price=price))
            changes, cursor = api.changes("acme", cursor)
            assert [change["payload"]["price"] for change in changes] == [price] * 20
    site.run("rollback", "acme", good, status=0)
    assert list(site.prices().values()) == ["10.00"] * 20 and site.run("verify").returncode == 0


def test_a_stored_code_that_this_release_lacks_keeps_its_name(site):
    site.deliver(offers(20, gtin=lambda n: gtin(n) if n else "12"))
    site.deliver(offers(5, gtin="12"))
    site.run("waive", "acme", "--reason", "size_grew", "--until", "1d", status=0)
    site.tamper("""
        UPDATE runs SET report = replace(replace(report, 'bad_gtin', 'old_warning'), 'size_shrunk', 'old_guard');
        UPDATE overrides SET detail = 'old_waiver';
        INSERT INTO alerts VALUES ('acme', 'old_alert', 'Gone.', 0, NULL, NULL)""")
    status = site.status()
    assert codes(status) == ["old_guard", "offers_removed"] and codes(status, "warnings") == ["old_warning"]
    assert "old_warning" in site.run("status", "acme", status=0).stdout and site.fetch("--full")["outcome"] == "held"
    with Daemon(site) as daemon:
        daemon.turns(2)
