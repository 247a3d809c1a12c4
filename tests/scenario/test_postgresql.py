"""The PostgreSQL sink, against a real server."""

import contextlib
import re
import socket
import threading
import time

import pytest

from api import Api
from market_days import DAY, LENIENT, TODAY, Market, offer, product
from world import EFFORT, ROOT, Site, offers, wait_until

VIEWS = ("published_offers", "published_products", "published_shops", "price_history", "product_prices_daily")
CATALOG = ('[catalog]\nurl = "catalog.csv"\nguards.max_removed_percent = 100\nguards.max_field_lost_percent = 100\n'
           "guards.max_unmatched_percent = 100\n")
PRICES = "SELECT shop, id, price FROM published_offers ORDER BY 1, 2"


def rows_of(views, *databases):
    return {view: sorted((row for one in databases for row in one.sql(f"SELECT * FROM {view}") or []), key=lambda row: [
        (value is None, value) for value in row]) for view in views}


def wait_for_the_same(postgres, *sites, views=VIEWS):
    with contextlib.suppress(AssertionError):
        return wait_until(lambda: rows_of(views, postgres) == rows_of(views, *sites))
    for view in views:
        assert rows_of([view], postgres)[view] == rows_of([view], *sites)[view], view


def serving(site, postgres, settings=""):
    return Api(site, CATALOG * (site.folder / "catalog.csv").exists() + postgres.sink(settings))


@pytest.fixture
def other(tmp_path):
    return Site(tmp_path / "other")


@pytest.mark.parametrize("seed", range(2 * EFFORT))
def test_both_databases_give_the_same_rows_after_months_of_changes_and_crashes(site, postgres, seed):
    market = Market(site, seed, reuses_ids=True)
    site.configure(CATALOG)
    for week in range(14, 0, -1):
        for hour in range(4):
            site.stop_clock(now := TODAY - week * 7 * DAY + hour * 9 * 3600)
            market.step(now, 3 * DAY)
        site.set_clock(time.strftime("%F %T", time.gmtime(now + 60)))
        with Api(site, f'[history]\nkeep = "400d"\n{CATALOG}{postgres.sink()}') as api:
            time.sleep(market.chance.random() * 0.4)
            if week % 3 == 0:
                wait_for_the_same(postgres, site)
            api.process.kill()
            api.process.wait()
    del site.environment["LD_PRELOAD"]
    with Api(site, f'[history]\nkeep = "40d"\n{CATALOG}{postgres.sink()}'):
        market.runs = {shop: [] for shop in market.runs}  # Their versions may be pruned.
        for number in range(24):
            market.step(int(time.time()), DAY)
            if number % 8 == 2:
                postgres.kill()
            elif number % 8 == 4:
                postgres.start()
            elif number % 8 == 7:
                wait_for_the_same(postgres, site)
    assert all(rows_of(VIEWS, postgres).values())
    for view in VIEWS:
        assert site.sql(f"SELECT name FROM pragma_table_info('{view}')") == postgres.sql(
            f"SELECT attname FROM pg_attribute WHERE attrelid = '{view}'::regclass ORDER BY attnum")


def test_readers_see_an_import_whole_and_a_new_snapshot_replaces_nothing_early(site, postgres):
    query, seen, done = "SELECT count(*), min(price), max(price) FROM published_offers", set(), threading.Event()

    def read():
        while not done.wait(0.005):
            seen.update(postgres.sql(query))

    site.shop(LENIENT)
    site.deliver(offers(5000, price="10"))
    reader = threading.Thread(target=read)
    try:
        for price, settings in ((11, ""), (12, 'feeds = ["acme"]')):
            with serving(site, postgres, settings):
                wait_until(lambda: postgres.sql(query) == [(5000, price - 1, price - 1)])
                reader.is_alive() or reader.start()
                site.deliver(offers(5000, price=str(price)))
                wait_until(lambda: (5000, price, price) in seen)
    finally:
        done.set()
    reader.join()
    assert seen <= {(5000, price, price) for price in (10, 11, 12)}


def test_a_price_change_does_not_send_the_texts(site, postgres):
    site.deliver([offer(1, 10, description='"tab\t\\N, \'line\'\nand é"')])
    with serving(site, postgres):
        wait_for_the_same(postgres, site)
        postgres.sql("UPDATE private_offers SET description = 'left alone'")
        site.deliver([offer(1, 11, description='"tab\t\\N, \'line\'\nand é"')])
        wait_until(lambda: postgres.sql("SELECT price, description FROM published_offers") == [(11, "left alone")])


def test_a_schema_that_was_dropped_is_filled_again(site, postgres):
    site.deliver(offers(3))
    with serving(site, postgres):
        wait_for_the_same(postgres, site)
        postgres.sql("DROP SCHEMA pricefeed CASCADE")
        site.deliver(offers(4))
        wait_for_the_same(postgres, site)


def test_a_newer_schema_is_left_alone(site, postgres):
    postgres.sql("CREATE SCHEMA pricefeed; CREATE TABLE private_format AS SELECT 99 AS version")
    with serving(site, postgres) as api:
        wait_until(lambda: "Upgrade pricefeed" in api.log())


def test_the_products_span_two_servers(site, other, postgres):
    markets = [Market(site, 1, ["acme", "bolt"]), Market(other, 2, ["cato"])]
    with serving(site, postgres), serving(other, postgres):
        for _ in range(6):
            for market in markets:
                market.deliver(market.chance.choice(list(market.rows)), int(time.time()), DAY)
        for one, shop, price in ((site, "acme", 13), (other, "cato", 12)):
            one.deliver([offer(0, price, shipping=str(price * 3 - 36))], name=shop)
        site.deliver([offer(0, 20)], name="bolt")
        wait_for_the_same(postgres, site, other, views=("published_offers", "published_shops", "price_history"))
        wait_until(lambda: postgres.sql("SELECT product_id, offers, lowest_price, lowest_total FROM published_products")
                   == [("P0", 3, 12, 12)])


def test_a_second_claim_is_refused_until_the_shop_is_moved_and_that_leaves_no_gap(site, other, postgres):
    for one, day, price in ((site, 3, 10), (other, 0, 11)):
        one.catalog([product(1)])
        one.stop_clock(TODAY - day * DAY)
        one.deliver([offer(1, price)])
        del one.environment["LD_PRELOAD"]
    with serving(site, postgres, 'server = "one"') as first:
        wait_until(lambda: postgres.sql(PRICES) == [("acme", "A1", 10)])
        with serving(other, postgres, 'server = "two"\nalert_after = "1s"'):
            other.deliver([offer(1, 12)], name="bolt")
            wait_until(lambda: "acme (which is on the server one)" in other.run("status").stderr)
            wait_until(lambda: postgres.sql(PRICES) == [("acme", "A1", 10), ("bolt", "A1", 12)])
            (site.folder / "shops/acme.toml").unlink()
            first.reload()
            while (rows := postgres.sql(PRICES)) != [("acme", "A1", 11), ("bolt", "A1", 12)]:
                assert rows == [("acme", "A1", 10), ("bolt", "A1", 12)]
            wait_until(lambda: "server one" not in other.run("status").stderr)
            site.run("remove", "acme", "--yes", status=0)
            site.deliver([offer(1, 13)], name="cato")
            wait_until(lambda: postgres.sql(PRICES) == [("acme", "A1", 11), ("bolt", "A1", 12), ("cato", "A1", 13)])
    assert postgres.sql("SELECT lowest_price FROM product_prices_daily ORDER BY day")[:3] == [(10,)] * 3


def test_a_server_keeps_its_shops_under_a_new_name_and_a_lost_servers_can_be_released(site, other, postgres):
    for price, settings in ((10, ""), (11, 'server = "one"')):
        site.deliver([offer(1, price)])
        with serving(site, postgres, settings):
            wait_for_the_same(postgres, site)
    other.deliver([offer(1, 12)])
    with serving(other, postgres) as api:
        wait_until(lambda: "release_shops_of" in api.log())
        postgres.sql("CALL pricefeed.release_shops_of('one')")
        wait_for_the_same(postgres, other, views=["published_offers"])


def test_a_restored_backup_takes_the_newer_shops_out(site, postgres):
    site.deliver([offer(1, 10)])
    site.run("backup", backup := site.folder / "backup.db", status=0)
    site.deliver([offer(1, 7)], name="bolt")
    with serving(site, postgres):
        wait_for_the_same(postgres, site)
    for path in site.state.glob("pricefeed.db*"):
        path.unlink()
    backup.rename(site.state / "pricefeed.db")
    with serving(site, postgres):
        wait_until(lambda: postgres.sql(PRICES) == [("acme", "A1", 10)])


def test_the_manuals_queries_give_its_results_in_both_databases(site, postgres):
    site.catalog([product(1), product(2), product(3, "Garden")])
    site.shop(f'name = "Acme"\n{LENIENT}')
    site.shop(f'name = "Bolt"\n{LENIENT}', "bolt")
    for day, price in ((32, 50), (0, 45)):
        site.stop_clock(TODAY - day * DAY)
        site.deliver([offer(number, own, shipping="4.5", net_content=content, item_group_id=group) for number, own, content,
                      group
                      in ((1, price, "2 l", "pots"), (2, 30, "500 ml", "pots"), (3, 9, "", ""))])
        site.deliver([offer(1, 48, shipping="0"), offer(2, 25, availability="out_of_stock")], name="bolt")
    del site.environment["LD_PRELOAD"]
    queries = re.findall(r"```sql\n(.*?)```", (ROOT / "docs/published-offers.md").read_text(), re.S)
    with serving(site, postgres):
        wait_for_the_same(postgres, site, views=(*VIEWS, "product_price_drops"))
    page, category, by_unit_price, variants, chart, fallen, drops = results = [site.sql(query) for query in queries]
    assert results == [postgres.sql(query) for query in queries]
    assert [row[:4] for row in page] == [("Acme", 45, 4.5, 50), ("Bolt", 48, 0, None)]
    assert category == [("P2", "Product 2", 30, 2), ("P1", "Product 1", 45, 2)]
    assert [(row[0], row[-1]) for row in by_unit_price] == [("P1", 22.5), ("P2", 60)]
    assert [row[0] for row in variants] == ["P1", "P2"] and fallen == [("P1", "Product 1", 48, 45)]
    assert [price for _, price in chart][30:33] == [48, 48, 45]
    assert [row[:4] for row in drops] == [("P1", "acme", 45, 50)]


def test_a_database_that_publishes_all_its_tables_is_kept_current(site, postgres):
    postgres.sql("CREATE PUBLICATION everything FOR ALL TABLES")
    market = Market(site, 0)
    with serving(site, postgres):
        for _ in range(2):
            market.deliver("acme", TODAY, DAY)
            wait_for_the_same(postgres, site)
        wait_until(lambda: postgres.sql("TABLE private_stale_products") == [])


def test_the_second_host_is_tried_when_the_first_is_silent(site, postgres):
    site.deliver(offers(2))
    with socket.create_server(("127.0.0.1", 0)) as silent:
        sink = postgres.sink('timeout = "2s"').replace("@", f"@127.0.0.1:{silent.getsockname()[1]},")
        with Api(site, sink):
            wait_until(lambda: postgres.sql(PRICES))


@pytest.mark.parametrize("mode", ["session", "transaction"])
def test_a_pooler_is_refused_in_transaction_mode(site, postgres, mode):
    site.deliver(offers(2))
    with postgres.pooler(mode) as port, Api(site, postgres.sink().replace(str(postgres.port), str(port))) as api:
        wait_until(lambda: postgres.sql(PRICES) or "pooler in transaction mode" in api.log())
        assert bool(postgres.sql(PRICES)) == (mode == "session")
