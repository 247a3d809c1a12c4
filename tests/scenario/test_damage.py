"""Damage to the database is noticed and named."""

import os
import shutil

import pytest

from api import Api
from service import ALWAYS, Daemon
from smtp import Mailbox
from test_faults import SHIM
from world import codes, csv, offers, verdict, wait_until

PAGE = 16384


@pytest.fixture
def mailbox():
    with Mailbox() as box:
        yield box


def zero_root_page(site, table):
    (page,), = site.sql(f"SELECT rootpage FROM sqlite_schema WHERE name = '{table}'")
    site.is_tampered_with = True
    with open(site.state / "pricefeed.db", "r+b") as file:
        file.seek((page - 1) * PAGE)
        file.write(bytes(PAGE))


def restore(site, backup):
    for path in site.state.glob("pricefeed.db*"):
        path.unlink()
    shutil.copy(backup, site.state / "pricefeed.db")


def findings(site):
    done = site.run("verify", "--json", status=1)
    return codes(site.lines(done)[0]), done.stdout


def test_verify_says_what_it_has_compared(site):
    for name in ("acme", "changed", "undone"):
        first = site.deliver(offers(3), name=name)["run"]
    site.deliver(offers(3, price="11.00"), name="undone")
    site.run("rollback", "undone", first, status=0)
    site.shop('currency = "SEK"', "changed")
    result, = site.json("verify")
    assert (result["sound"], result["records"], result["compared"]) == (True, 9, 1)
    assert [why.split(",")[0] for why in result["not_compared"]] == ["changed", "undone"]


@pytest.mark.parametrize("script, words", [
    ("UPDATE versions SET price = 1 WHERE id = 'A001'", "A001 of acme"),
    ("DELETE FROM versions WHERE id = 'A002'", "A002 of acme"),
    ("DELETE FROM records WHERE id = 'A002'", "should have 3 records"),
])
def test_verify_finds_a_record_that_is_not_as_it_was_written(site, script, words):
    site.deliver(offers(3))
    site.tamper(script)
    found, said = findings(site)
    assert found == ["database_damaged"] and words in said and "restore the last backup" in said
    assert words in site.run("status", status=1).stderr


def test_verify_finds_offers_that_differ_from_the_kept_feed_and_a_full_import_mends_them(site):
    site.deliver(offers(3))
    site.deliver(offers(3, price="11.00"), name="other")
    site.tamper("""UPDATE heads SET (version, digest) =
                   (SELECT version, digest FROM private_heads WHERE feed = 2 AND id = 'A001')
                   WHERE record = (SELECT record FROM records WHERE feed = 1 AND id = 'A001')""")
    next(path for path in (site.state / "feeds/other").iterdir() if path.suffix != ".lock").write_text("torn")
    found, said = findings(site)
    assert found == ["offers_differ"] * 2 and "A001 at line 3" in said and "that file is damaged" in said
    site.run("import", "--full", status=0)
    site.run("verify", status=0)
    site.run("status", status=0)


def test_a_zeroed_page_is_named_by_status_imports_health_and_mail_until_the_restore(site, mailbox):
    site.deliver(offers(3))
    site.run("backup", backup := site.folder / "backup.db", status=0)
    zero_root_page(site, "versions")
    assert "restore the last backup" in site.run("status", status=1).stderr
    assert "damaged" in site.run("export", status=1).stderr
    with Api(site, mailbox.settings) as api:
        mail = mailbox.wait_for(1)
        assert "database damaged" in mail["Subject"] and "restore" in mail.text and "room" not in mail.text
        assert (api.http("GET", "/healthz").status, api.http("GET",
                                                             "/healthz").text) == (503, "The database file is damaged.\n")
        assert verdict(site.deliver(offers(3, price="11.00"))) == ("failed", "database_damaged")
    restore(site, backup)
    with Api(site, mailbox.settings) as api:
        api.turns(5)
        assert api.http("GET", "/healthz").status == 200
    site.run("status", status=0)


def test_a_daemon_that_cannot_start_for_damage_still_sends_the_alert(site, mailbox):
    site.deliver(offers(3))
    site.configure(mailbox.settings)
    zero_root_page(site, "feeds")
    assert "restore the last backup" in site.run("daemon", status=2).stderr
    assert "database damaged" in mailbox.wait_for(1)["Subject"]


@pytest.mark.parametrize("schedule, hour", [("", "00"), (ALWAYS, "02")])
def test_the_daemon_verifies_in_the_quiet_hours(site, mailbox, schedule, hour):
    site.configure(schedule + mailbox.settings)
    site.deliver(offers(3))
    site.run("pause", "acme", status=0)
    site.tamper("UPDATE versions SET price = 1 WHERE id = 'A001'")
    site.set_clock(f"2000-03-01 {hour}:59:57")
    with Daemon(site):
        mail = mailbox.wait_for(1)
    assert "A001 of acme" in mail.text and mail["Date"].datetime.hour == int(hour) + 1


@pytest.mark.parametrize("how", ["deleted", "renamed over", "copied over"])
def test_a_database_that_is_deleted_or_replaced_under_the_daemon_is_noticed_and_not_written(site, mailbox, how):
    site.write("shops/acme.toml", "push = true")
    database, backup = site.state / "pricefeed.db", site.folder / "backup.db"
    with Api(site, mailbox.settings) as api:
        api.push(offers(3))
        site.run("backup", backup, status=0)
        saved = backup.read_bytes()
        api.push(offers(4))
        wait_until(lambda: (site.state / "pricefeed.db-wal").stat().st_size == 0)
        {"deleted": database.unlink, "renamed over": lambda: os.replace(backup, database),
         "copied over": lambda: shutil.copy(backup, database)}[how]()
        assert api.push(offers(5))["status"]["code"] == 500
        assert "database deleted or replaced" in mailbox.wait_for(1)["Subject"]
        assert api.http("GET", "/healthz").status == 503
    assert not database.exists() if how == "deleted" else database.read_bytes() == saved


def test_a_reader_that_makes_the_wal_grow_raises_an_alert(site, mailbox):
    site.configure(ALWAYS.replace('"0s"', '"1h"') + mailbox.settings + 'max_wal_size = "1MiB"')
    site.deliver(offers(3))
    with Daemon(site):
        with site.connect() as reader:
            reader.execute("BEGIN")
            reader.execute("SELECT * FROM published_offers").fetchall()
            site.deliver(offers(1000, description="words " * 400))
            mail = mailbox.wait_for(1)
            assert "WAL growing" in mail["Subject"] and "End that transaction" in mail.text
        assert "recovered" in mailbox.wait_for(2)["Subject"]


def test_every_checkpoint_is_made_under_the_writers_lock(site):
    """SQLite up to 3.51.2 can corrupt a database when a checkpoint races a commit."""
    site.configure(ALWAYS.replace('"0s"', '"1h"'))
    site.environment.update(LD_PRELOAD=SHIM, FAULT_WATCH=str(site.state))
    site.deliver(offers(3))  # The last connection checkpoints when it closes.
    with Daemon(site):
        for rows in (offers(4), offers(700, description="x" * 100_000)):  # The second fills the WAL.
            site.write("acme.feed", csv(rows))
            assert site.fetch()["offers"] == len(rows)  # The daemon's first round may have published them.
            wait_until(lambda: (site.state / "pricefeed.db-wal").stat().st_size == 0)
