"""Whoever follows the change stream has what the view has."""

import shutil

from api import Api, apply
from world import csv, gtin, offers, wait_until

CATALOG = '[catalog]\nurl = "catalog.csv"\n'


class Copy:
    def __init__(self):
        self.offers, self.cursor = {}, None

    def catch_up(self, api):
        """The ids that came."""
        changes, self.cursor = api.changes("acme", self.cursor, limit=7)
        assert apply(changes, self.offers) == api.site.offers()
        return sorted(change["prod_id"] for change in changes)


def test_all_that_changes_the_view_is_a_change(site):
    copy = Copy()
    site.shop()
    site.write("catalog.csv", csv(offers(18, gtin=gtin)))
    with Api(site, CATALOG) as api:
        assert copy.catch_up(api) == []
        first = site.deliver(offers(20, gtin=gtin))["run"]
        assert len(copy.catch_up(api)) == 20
        site.write("catalog.csv", csv(offers(18, start=1, gtin=gtin)))
        site.run("import", status=0)
        assert copy.catch_up(api) == ["A000", "A018"]
        site.deliver(offers(19, gtin=gtin, price=lambda n: "00.50" if n == 3 else "10.00"))
        assert copy.catch_up(api) == ["A003", "A019"]
        assert site.deliver(offers(2))["outcome"] == "held" and copy.catch_up(api) == []
        for command, ids in [("block acme A001", ["A001"]), ("unblock acme A001", ["A001"]), ("unblock acme A003", ["A003"]),
                             (f"rollback acme {first}", ["A003", "A019"])]:
            site.run(*command.split(), status=0)
            assert copy.catch_up(api) == ids
        site.run("remove", "acme", status=0)
        assert len(copy.catch_up(api)) == 20


def test_what_the_clock_changes_is_a_change_also_while_the_daemon_is_down(site):
    def on(day):
        site.set_clock(f"2099-03-{day} 12:00:00")
        with Api(site) as api:
            return copy.catch_up(api)

    copy = Copy()
    site.set_clock("2099-03-01 12:00:00")
    site.shop('expire_after = "20d"')
    sale = {"sale_price": lambda n: {0: "8.00", 2: "0.50"}.get(n, ""), "sale_window": "2099-03-05/2099-03-07"}
    site.deliver(offers(3, **sale))
    site.deliver(offers(3, **sale, price=lambda n: "ask!!" if n == 1 else "10.00"))
    everything = ["A000", "A001", "A002"]
    assert [on(day) for day in ("01", "03", "06", "09", "10", "25")] == [
        everything, ["A001"], ["A000", "A002"], ["A000", "A002"], [], everything]
    site.fetch()
    assert "A000" in on("25") and len(copy.offers) == 2


def test_a_cursor_from_before_the_kept_history_must_start_again(site):
    site.set_clock("2099-03-01 12:00:00")
    with Api(site) as api:
        cursors = {}
        for feed in ("brief", "lasting"):
            api.call("upsert", feed, "a", 1)
            api.call("upsert", feed, "b", 1)
            cursors[feed] = api.changes(feed)[1]
            api.call("upsert", feed, "a", 2)
            api.call("delete", feed, "b")
        current = api.changes("brief")[1]
    site.set_clock("2099-03-05 12:00:00")
    with Api(site, '[history.feeds]\nbrief = "1d"') as api:
        wait_until(lambda: api.call("history", "brief", "b") == [])
        error = api.error("get_changes_to_HEAD", feed_id="brief", cursor=cursors["brief"])
        assert error["code"] == -32002 and "Start again" in error["message"]
        assert api.changes("brief", current)[0] == [] and len(api.call("history", "brief", "a")) == 1
        assert len(api.changes("lasting", cursors["lasting"])[0]) == 2
        api.call("upsert", "brief", "c", 1)
        assert len(api.changes("brief", current)[0]) == 1


def test_a_cursor_from_before_a_restored_backup_must_start_again(site):
    site.deliver(offers(20))
    site.run("backup", site.folder / "backup.db", status=0)
    site.run("import", status=0)
    shutil.copy(site.state / "pricefeed.db", site.folder / "copied.db")
    site.deliver(offers(21))
    with Api(site) as api:
        _, cursor = api.changes("acme")
    for backup in ("backup.db", "copied.db"):
        for path in site.state.glob("pricefeed.db*"):
            path.unlink()
        shutil.copy(site.folder / backup, site.state / "pricefeed.db")
        site.deliver(offers(22))
        site.deliver(offers(23))
        with Api(site) as api:
            assert "restored backup" in api.error("get_changes_to_HEAD", feed_id="acme", cursor=cursor)["message"]


def test_a_history_has_each_version_at_the_price_of_its_time_whenever_it_is_read(site):
    def history(day):
        site.set_clock(f"2099-03-{day} 12:00:00")
        with Api(site) as api:
            return [(one["payload"]["price"], one["sale"]["price"]) for one in api.call("history", "acme", "A000")]

    sale = {"sale_price": "8.00", "sale_window": "2099-03-05/2099-03-07"}
    site.set_clock("2099-03-01 12:00:00")
    site.deliver(offers(1, **sale, stock="1"))
    assert history("06") == [("10.00", "8.00")]
    site.deliver(offers(1, **sale, stock="2"))
    assert history("06") == history("09") == [("10.00", "8.00"), ("8.00", "8.00")]
