"""Carrying a shop from one server to another."""

import itertools
import shutil
import threading

import pytest

from api import Api
from market_days import DAY, TODAY, Market, offer, product
from session import Session
from test_console_mapping import save
from test_faults import SHIM
from test_market import listing, open_market
from test_postgresql import CATALOG, PRICES, VIEWS, rows_of, serving, wait_for_the_same
from test_supplements import STOCK, priced
from world import Site, csv, offers, wait_until


@pytest.fixture
def other(tmp_path):
    site = Site(tmp_path / "other")
    yield site
    site.run("verify", status=0)


def copy_files(site, other, *names):
    for name in names:
        shutil.copy(site.folder / name, other.folder / name)


@pytest.mark.parametrize("seed", range(3))
def test_a_shop_with_months_of_history_shows_the_same_afterwards_and_goes_on(site, other, seed):
    market = Market(site, seed, ["acme"], reuses_ids=True)
    site.configure(CATALOG)
    for day in range(60, 0, -2):
        site.stop_clock(now := TODAY - day * DAY)
        market.step(now, 3 * DAY)
    del site.environment["LD_PRELOAD"]
    site.run("resume", "acme")
    site.fetch()
    copy_files(site, other, "pricefeed.toml", "catalog.csv", "acme.feed", "shops/acme.toml")
    other.run("import", "catalog", status=0)
    other.deliver(offers(3), name="aaron")
    other.run("remove", "aaron", "--yes", status=0)

    def shown(one):
        return {view: [row for row in rows if row[0] != "aaron"] for view, rows in rows_of(VIEWS, one).items()}

    before, file = shown(site), site.folder / "acme.shop"
    for source, target in ((site, other), (other, site), (site, other)):
        source.run("move-out", "acme", file, status=0)
        assert not source.prices() and "moved out" in source.run("status").stdout
        target.run("move-in", file, status=0)
        assert shown(target) == before and before["price_history"]
    assert other.fetch()["changed"] == 0
    first = other.sql("SELECT min(run) FROM runs JOIN feeds USING (feed) WHERE name = 'acme'")[0][0]
    other.run("rollback", "acme", first, status=0)
    assert other.prices()


def test_overrides_decisions_doubts_and_edits_go_along(site, other, web):
    url = web.serve(csv(offers(9, active=lambda number: "yes" if number else "no")), path="/SECRET/feed")
    site.catalog([product(1), product(2)])
    other.catalog([product(1)])
    for one in (site, other):
        one.run("import", status=0)
    with Api(site, CATALOG, http='private_feed_hosts = ["127.0.0.1"]') as api:
        save(Session(api, api.admin), "acme", is_new=1, url=url, **{"fields.brand:value": "Own"})
    copy_files(site, other, "pricefeed.toml")
    site.approve()
    assert len(site.prices()) == 9
    for words in ("block acme A003", "match pin acme A001 P1", "match pin acme A002 P2", "match ignore acme A004"):
        site.run(*words.split(), status=0)
    file = site.folder / "acme.shop"
    assert "1 pin lapsed" in move(site, other).stdout and file.stat().st_mode & 0o077 == 0
    assert other.fetch("--full")["outcome"] in ("published", "unchanged") and len(other.prices()) == 8
    assert (other.offers()["A001"]["product_id"], other.offers()["A001"]["brand"]) == ("P1", "Own")
    assert "A004" not in other.run("match", "review").stdout and "blocked by" in other.run("explain", "acme", "A003").stdout
    assert not any(b"SECRET" in path.read_bytes() for path in other.state.glob("pricefeed.db*"))
    assert "already" in other.run("move-in", file, status=0).stdout
    assert "moved out already" in site.run("move-out", "acme", file, status=2).stderr


@pytest.mark.parametrize("spoil, words", [
    (lambda data: data[:-200], "cut off"), (lambda data: data[:5000] + b"x" + data[5001:], "damaged"),
    (lambda data: b"", "not from"),
    (lambda data: data.replace(b"pricefeed shop 003", b"pricefeed shop 004"), "format version 4"),
    (lambda data: data, "history of its own")])
def test_a_file_that_cannot_be_taken_in_changes_nothing(site, other, spoil, words):
    site.deliver(offers(3))
    other.stop_clock(TODAY - 2 * DAY)
    other.deliver(offers(2))
    del other.environment["LD_PRELOAD"]
    site.run("move-out", "acme", file := site.folder / "acme.shop", status=0)
    file.write_bytes(spoil(file.read_bytes()))
    before = rows_of(VIEWS, other)
    assert words in other.run("move-in", file, status=2).stderr and rows_of(VIEWS, other) == before


def move(site, other, status=0):
    site.run("move-out", "acme", file := site.folder / "acme.shop", status=0)
    return other.run("move-in", file, status=status)


def test_a_price_stays_withheld_without_the_shops_that_spoke_against_it(site, other):
    open_market(site)
    site.deliver(listing("35.00"))
    copy_files(site, other, "pricefeed.toml", "catalog.csv")
    assert "import catalog" in move(site, other, status=2).stderr
    other.run("import", "catalog", status=0)
    other.run("move-in", site.folder / "acme.shop", status=0)
    assert len(other.prices()) == 19 and "A000" not in other.prices()


def test_a_supplements_last_good_file_and_a_held_feed_go_along(site, other):
    site.shop(STOCK)
    site.write("stock.csv", csv(priced("10.30")))
    site.deliver(offers(20))
    assert site.deliver(offers(5))["outcome"] == "held"
    copy_files(site, other, "shops/acme.toml")
    move(site, other)
    assert other.approve()["outcome"] == "published" and list(other.prices().values()) == ["10.30"] * 5
    other.deliver(offers(6))
    assert list(other.prices().values()) == ["10.30"] * 6


def test_offers_that_lose_their_product_are_counted(site, other):
    site.catalog([product(1)])
    site.deliver([offer(1, 10)])
    assert "1 offer got another product here, or none" in move(site, other).stdout


def test_a_file_replaces_nothing_newer_but_brings_back_what_was_removed(site, other):
    site.stop_clock(TODAY - 5 * DAY)
    site.deliver(offers(3))
    site.run("move-out", "acme", old := site.folder / "old.shop", status=0)
    del site.environment["LD_PRELOAD"]
    site.run("resume", "acme", status=0)
    site.deliver(offers(3, price="9.00"))
    move(site, other)
    assert "older than" in site.run("move-in", old, status=2).stderr
    other.run("remove", "acme", "--yes", status=0)
    assert "with 3 offers" in other.run("move-in", site.folder / "acme.shop", status=0).stdout


def test_what_was_pushed_to_the_new_server_is_not_replaced_unasked(site, other):
    site.deliver(offers(3))
    other.write("shops/acme.toml", "push = true")
    with Api(other) as api:
        api.call("upsert", "acme", "A001", {"price": "12.00"})
    assert "history of its own" in move(site, other, status=2).stderr


def test_postgresql_keeps_the_old_offers_until_the_move_in(site, other, postgres):
    site.deliver([offer(1, 10)])
    other.shop()
    with serving(site, postgres, 'server = "one"'), serving(other, postgres, 'server = "two"'):
        wait_for_the_same(postgres, site)
        site.run("move-out", "acme", site.folder / "acme.shop", status=0)
        wait_until(lambda: postgres.sql("SELECT is_left_over FROM pricefeed.private_shops") == [(True,)])
        other.deliver([offer(1, "0.10")])
        other.deliver([offer(2, 5)], name="bolt")
        wait_until(lambda: sorted(postgres.sql(PRICES)) == [("acme", "A1", 10), ("bolt", "A2", 5)])


def until_it_ends(site, *words):
    """Kills the command at ever later writes."""
    usual = site.environment
    for moment in itertools.count(1, 7):
        site.environment = {**usual, "FAULT": "kill", "FAULT_AT": str(moment), "LD_PRELOAD": str(SHIM)}
        status = site.run(*words).returncode
        site.environment = usual
        if status >= 0:
            return moment


@pytest.mark.parametrize("has_imported_it, is_old_one_down", [(False, False), (True, False), (False, True)])
def test_postgresql_shows_no_gap_and_no_duplicate_whenever_either_side_is_killed(site, other, postgres, has_imported_it,
                                                                                 is_old_one_down):
    for one in (site, other):
        one.catalog([product(1)])
        one.stop_clock(TODAY - 41 * DAY)
        one.run("import", status=0)
    del other.environment["LD_PRELOAD"]
    for day, price in ((40, 12), (3, 10)):
        site.stop_clock(TODAY - day * DAY)
        site.shop('expire_after = "99d"')
        site.deliver([offer(1, price)])
    del site.environment["LD_PRELOAD"]
    seen, done, file = set(), threading.Event(), site.folder / "acme.shop"

    def watch():
        while not done.wait(0.005):
            seen.add(tuple(postgres.sql(PRICES)))

    with serving(site, postgres, 'server = "one"') as old, serving(other, postgres, 'server = "two"') as new:
        wait_for_the_same(postgres, site)
        history = rows_of(("price_history", "product_prices_daily"), site)
        (watcher := threading.Thread(target=watch)).start()
        try:
            copy_files(site, other, "acme.feed", "shops/acme.toml")
            if has_imported_it:
                new.reload()
                other.fetch()
            old.stop() if is_old_one_down else None
            assert until_it_ends(site, "move-out", "acme", file) > 1 and until_it_ends(other, "move-in", file) > 1
            wait_until(lambda: postgres.sql("SELECT server, is_released FROM pricefeed.private_shops") == [("two", False)])
            wait_for_the_same(postgres, other)
        finally:
            done.set()
            watcher.join()
        assert seen == {(("acme", "A1", 10),)} and rows_of(history, postgres) == history
        assert postgres.sql("SELECT prior_price FROM published_offers") == [(12,)]
        other.deliver([offer(1, 11)])
        wait_until(lambda: postgres.sql(PRICES) == [("acme", "A1", 11)])
