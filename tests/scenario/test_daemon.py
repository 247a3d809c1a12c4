import os
import shutil
import subprocess
import tempfile
import threading
import urllib.error
import urllib.request
from pathlib import Path

import pytest

import world
from smtp import free_port
from servers import Reply
from service import ALWAYS, Daemon
from world import Site, csv, gtin, offers, verdict, wait_until


def local_shop(site, name="acme", price="10.00", settings=""):
    site.write(f"{name}.feed", csv(offers(3, price=price)))
    site.shop(settings, name)


def sells_at(site, price, name="acme"):
    query = f"SELECT DISTINCT price FROM published_offers WHERE shop = '{name}'"
    return wait_until(lambda: site.sql(query) == [(price,)])


def test_rounds_follow_each_other_and_systemd_is_kept_informed(site):
    site.configure(ALWAYS + '[catalog]\nurl = "catalog.csv"')
    site.write("catalog.csv", csv(offers(3, gtin=gtin)))
    site.shop()
    site.write("acme.feed", csv(offers(3, gtin=gtin)))
    with Daemon(site) as daemon:
        sells_at(site, 10)
        assert site.status()["runs"][-1]["matched"] == 3
        site.write("acme.feed", csv(offers(3, gtin=gtin, price="11.00")))
        sells_at(site, 11)
        site.write("acme.feed", "id,price\n")
        wait_until(lambda: daemon.status().startswith("STATUS=1 shop, 1 held"))
        daemon.turns(3)
        daemon.stop()
        wait_until(lambda: "STOPPING=1" in daemon.notices)
    assert "<6>acme: published, 3 offers: 3 changed\n" in daemon.log()
    assert daemon.log().count("<4>acme: held, feed_empty") == 1


def test_nothing_starts_after_the_stop_and_what_runs_then_finishes(site, web):
    resting = threading.Event()
    site.configure("[download]\nparallel = 1")
    site.shop(url=web.serve(lambda request: resting.wait(30) and Reply(csv(offers(3)))(request)))
    local_shop(site, "queued")
    site.set_clock("2027-03-01 00:59:56")
    with Daemon(site) as daemon:
        wait_until(lambda: "resting until 2027-03-01 05:00" in daemon.status())
        resting.set()
        sells_at(site, 10)
        daemon.turns(5)
        assert site.status("queued")["outcome"] is None
    site.set_clock("2027-03-01 04:59:58")
    with Daemon(site):
        sells_at(site, 10, "queued")
    assert site.status("queued")["runs"][0]["time"] >= "2027-03-01T05:00"


def test_the_full_round_sees_through_a_stuck_etag_once_a_day_and_is_guarded(site, web):
    def serve(rows):
        return web.serve(Reply(csv(rows), headers={"ETag": '"stuck"'}))

    def unconditional():
        return sum("If-None-Match" not in request.headers for request in web.requests)

    site.configure(ALWAYS)
    site.shop(url=serve(offers(3)))
    for clock, rows, expected in [("01 12:00:00", offers(3), ("unchanged",)),
                                  ("02 00:14:58", offers(3, price="11"), None),
                                  ("02 09:00:00", offers(3, price="12"), ("unchanged",)),
                                  ("04 09:00:00", offers(3, price="99"), ("held", "price_jump"))]:
        serve(rows)
        site.set_clock(f"2027-03-{clock}")
        with Daemon(site) as daemon:
            if not expected:
                wait_until(lambda: set(site.prices().values()) == {"11.00"})
            daemon.rounds(2)
        assert expected in (None, verdict(site.status()))
    assert unconditional() == 3 and set(site.prices().values()) == {"11.00"}


def test_a_hanging_shop_delays_no_round_and_no_stop(site, web):
    site.configure(ALWAYS)
    site.shop(name="hangs", url=web.serve(web.hang))
    local_shop(site)
    local_shop(site, "hourly", settings='[schedule]\nmin_interval = "1h"')
    with Daemon(site) as daemon:
        daemon.rounds(5)
    assert len(web.requests) == 1 and site.status("hangs")["outcome"] is None
    assert len(site.status("hourly")["runs"]) == 1


def test_a_stop_in_the_middle_of_an_import_leaves_nothing_half_done(site):
    site.configure(ALWAYS)
    site.deliver(offers(3))
    site.write("acme.feed", csv(offers(400_000, price="11.00")))
    with Daemon(site):
        wait_until(lambda: site.sql("SELECT count(*) FROM versions")[0][0] > 3)
    online = site.sql("SELECT count(*), min(price), max(price) FROM published_offers")
    assert online in ([(3, 10, 10)], [(400_000, 11, 11)])


def test_a_reload_takes_new_changed_and_removed_files_and_keeps_what_an_invalid_one_replaced(site):
    site.configure(ALWAYS)
    for name in ("changed", "removed", "invalid"):
        local_shop(site, name)
    with Daemon(site) as daemon:
        sells_at(site, 10, "removed")
        local_shop(site, "new", "12.00")
        site.shop('currency = "SEK"\n[guards]\nmax_price_jump_percent = 100', "changed")
        (site.folder / "shops" / "removed.toml").unlink()
        site.shop("nonsense = 1", "invalid")
        site.configure(ALWAYS + "nonsense = 1")
        daemon.reload()
        site.configure(ALWAYS)
        for name in ("removed", "invalid"):
            site.write(f"{name}.feed", csv(offers(3, price="11.00")))
        sells_at(site, 12, "new")
        sells_at(site, 11, "invalid")
        daemon.rounds(2, "changed")
        assert set(site.column("currency", "changed").values()) == {"SEK"} and sells_at(site, 10, "removed")
        assert "RELOADING=1" in daemon.notices and "2 with invalid settings" in daemon.status()
    assert "<3>invalid: " in daemon.log()


def test_pause_resume_and_remove_while_it_runs(site):
    site.configure(ALWAYS)
    local_shop(site)
    local_shop(site, "other")
    with Daemon(site) as daemon:
        sells_at(site, 10)
        site.run("pause", "acme", status=0)
        local_shop(site, price="11.00")
        daemon.rounds(3, "other")
        assert "paused" in site.run("import", "acme", status=0).stderr
        assert sells_at(site, 10) and "paused, offers stay online" in site.run("status").stdout
        site.run("resume", "acme", status=0)
        sells_at(site, 11)

        assert site.json("remove", "acme")[0]["removed"] == 3
        daemon.rounds(3, "other")
        assert site.offers() == {} and site.status()["state"] == "paused"
        site.run("resume", "acme", status=0)
        sells_at(site, 11)

        (site.folder / "shops" / "acme.toml").unlink()
        site.run("remove", "acme", status=0)
        daemon.rounds(3, "other")
        assert site.offers() == {} and [line["shop"] for line in site.json("status")] == ["other"]


def test_a_removed_shop_is_not_brought_back_by_an_import_that_was_waiting(site, web):
    removed = threading.Event()
    site.configure(ALWAYS + "[download]\nparallel = 1")
    site.deliver(offers(3), name="waiting")
    site.shop(url=web.serve(lambda request: removed.wait(30) and Reply(csv(offers(3)))(request)))
    with Daemon(site) as daemon:
        wait_until(lambda: web.requests)
        (site.folder / "shops" / "waiting.toml").unlink()
        site.run("remove", "waiting", status=0)
        removed.set()
        daemon.rounds(2)
    assert site.offers("waiting") == {}


def test_a_changed_expiry_reaches_a_paused_shop(site):
    site.deliver(offers(3))
    site.run("pause", "acme")
    site.shop('expire_after = "never"')
    with Daemon(site):
        wait_until(lambda: site.status()["expires_at"] is None)


def test_a_pause_also_stops_the_import_that_is_under_way(site, web):
    site.shop(url=web.serve(lambda request: site.run("pause", "acme") and Reply(csv(offers(3)))(request)))
    assert site.json("import") == [] and site.offers() == {}


def test_unconfirmed_offers_expire_after_a_warning_and_return_with_the_feed(site):
    site.set_clock("2027-03-01 12:00:00")
    site.deliver(offers(3))
    for day, online, reasons in [("25", 3, []), ("27", 3, ["offers_expiring"]), ("31", 0, ["offers_expired"])]:
        site.set_clock(f"2027-03-{day} 12:01:00")
        assert (len(site.offers()), site.status()["online"], world.codes(site.status())) == (online, online, reasons)
    site.fetch()
    assert len(site.offers()) == 3


def test_a_second_daemon_on_the_same_state_refuses_to_start(site):
    with Daemon(site):
        assert "already running" in site.run("daemon", status=2).stderr


def test_it_prunes_history_and_empties_the_wal_once_a_reader_lets_go(site):
    site.configure(ALWAYS + '[history]\nkeep = "1s"')
    site.deliver(offers(3))
    wal = site.state / "pricefeed.db-wal"
    with Daemon(site):
        with site.connect() as reader:
            reader.execute("BEGIN")
            reader.execute("SELECT * FROM published_offers").fetchall()
            for cents in range(1, 51):
                site.write("acme.feed", csv(offers(3, price=f"10.{cents:02}")))
                sells_at(site, (1000 + cents) / 100)
            site.run("pause", "acme")
            assert wal.stat().st_size > 0
        # Each offer keeps its current version, and the row with its texts.
        wait_until(lambda: site.sql("SELECT count(*), (SELECT count(*) <= 2 FROM runs) FROM versions") == [(6, 1)])
        wait_until(lambda: wal.stat().st_size == 0)
    assert len(site.kept_files()) == 1 and sells_at(site, 10.5)


def test_metrics_and_health(site):
    port = free_port()
    site.configure(f'{ALWAYS}[http]\nlisten = "127.0.0.1:{port}"')
    local_shop(site)
    site.shop(name='bad "name')

    def get(path):
        return urllib.request.urlopen(f"http://127.0.0.1:{port}{path}").read().decode()

    with Daemon(site) as daemon:
        daemon.rounds(1)
        metrics = get("/metrics")
        assert get("/healthz") == "ok\n"
        with pytest.raises(urllib.error.HTTPError, match="404"):
            get("/nothing")
        other = Site(site.folder / "other")
        other.configure(f'[http]\nlisten = "127.0.0.1:{port}"')
        assert "Address already in use" in other.run("daemon", status=1).stderr
    subprocess.run(["promtool", "check", "metrics"], input=metrics, text=True, check=True)
    samples = dict(line.rsplit(" ", 1) for line in metrics.splitlines() if not line.startswith("#"))
    assert int(samples['pricefeed_shop_last_success_timestamp_seconds{shop="acme"}']) > 1_700_000_000
    assert samples['pricefeed_shop_offers{shop="acme"}'] == "3"
    assert samples['pricefeed_imports_total{outcome="published"}'] == "1"


def test_a_backup_made_while_it_runs_restores(site):
    site.configure(ALWAYS)
    local_shop(site)
    backup = site.folder / "backup.db"
    with Daemon(site):
        sells_at(site, 10)
        site.run("backup", backup, status=0)
        site.run("backup", backup, status=0)
        site.run("backup", site.state / "pricefeed.db", status=2)
        site.run("backup", site.folder / "nowhere" / "backup.db", status=1)
        local_shop(site, price="11.00")
        sells_at(site, 11)
    shutil.rmtree(site.state)
    site.state.mkdir()
    shutil.copy(backup, site.state / "pricefeed.db")
    assert sells_at(site, 10) and site.sql("PRAGMA integrity_check") == [("ok",)]
    assert site.fetch()["changed"] == 3 and site.sql("PRAGMA journal_mode") == [("wal",)]


def test_a_credential_comes_from_systemd_or_else_from_the_secrets_folder(site):
    for folder in ("secrets", "credentials"):
        (site.folder / folder).mkdir()
    site.write("secrets/acme", "on disk\n")
    site.write("credentials/secrets_acme", "handed over\n")
    site.shop('[download]\npassword = { credential = "acme" }')
    assert '"on disk"' in site.run("config", "--show-secrets").stdout
    site.environment["CREDENTIALS_DIRECTORY"] = str(site.folder / "credentials")
    assert '"handed over"' in site.run("config", "--show-secrets").stdout


@pytest.mark.skipif(os.geteuid() != 0, reason="needs other users")
def test_root_leaves_only_the_services_files_and_the_sites_user_can_read(monkeypatch):
    service, reader = {"user": 60001, "group": 60001, "extra_groups": []}, {"user": 60002, "group": 60001}
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        monkeypatch.setattr(world, "PROGRAM", shutil.copy(world.PROGRAM, folder))
        site = Site(Path(folder) / "site")
        site.configure(ALWAYS)
        site.state.mkdir(0o750)
        os.chown(site.state, 60001, 60001)
        local_shop(site)

        def read():
            return subprocess.run(["sqlite3", "-readonly", "-cmd", ".timeout 5000", site.state / "pricefeed.db",
                                   "SELECT sum(price) FROM published_offers"], capture_output=True, **reader).stdout

        for words in (["import"], ["status"], ["backup", site.folder / "backup.db"]):
            site.run(*words, status=0, umask=0o077)
        assert {path.stat().st_uid for path in site.state.rglob("*")} == {60001} and read() == b"30.0\n"
        with Daemon(site, umask=0o027, **service):
            local_shop(site, price="11.00")
            wait_until(lambda: read() == b"33.0\n")
        assert read() == b"33.0\n"
