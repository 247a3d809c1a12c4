"""What the site reads, in SQLite and in PostgreSQL: ten shops that share a catalogue with categories."""

import contextlib
import glob
import os
import random
import sqlite3
import statistics
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

from daily_work import daemon_of, wait_until_ranked
from feeds import catalog_lines, cells
from harness import OFFERS, installed, show
from importers import Pricefeed

sys.path.append(str(Path(__file__).parents[1] / "scenario"))
from postgres import Postgres  # noqa: E402

SHOPS, CATEGORIES = 10, 100
QUERIES = {
    "a product page": "SELECT s.name, o.* FROM published_offers o JOIN published_shops s ON s.shop = o.shop "
                      "WHERE product_id = '{product}' ORDER BY price_e4",
    "a product's offers": "SELECT * FROM published_offers WHERE product_id = '{product}'",
    "a product": "SELECT * FROM published_products WHERE product_id = '{product}'",
    "50 of a category": "SELECT * FROM published_products WHERE category = 'C{category}' AND currency = 'EUR' "
                        "ORDER BY lowest_price LIMIT 50",
    "50 by unit price": "SELECT * FROM published_products WHERE category = 'C{category}' AND content_unit = 'kg' "
                        "AND currency = 'EUR' ORDER BY lowest_unit_price LIMIT 50",
    "a product's variants":
        "SELECT * FROM published_products WHERE family_id = 'F{family}' AND currency = 'EUR' ORDER BY title",
    "the day's drops": "SELECT * FROM product_price_drops WHERE currency = 'EUR' ORDER BY ratio LIMIT 20",
    "a shop": "SELECT * FROM published_shops WHERE shop = 'shop1'",
    "an offer's history": "SELECT * FROM price_history WHERE shop = 'shop1' AND id = '{offer}'",
    "a product's days": "SELECT * FROM product_prices_daily WHERE product_id = '{product}'",
}


def categorised(count):
    lines = catalog_lines(count)
    yield next(lines).replace("\n", ",category,net_content,variant_group\n")
    for number, line in enumerate(lines):
        yield line.replace("\n", f",C{number % CATEGORIES},{100 + number % 900} g,F{number // 4}\n")


def time_queries(cursor, size, where, names=QUERIES):
    chance = random.Random(4)
    for name in names:
        laps, rows = [], 0
        for number in chance.sample(range(size), 21):
            start = time.monotonic()
            cursor.execute(QUERIES[name].format(product=number, category=number % CATEGORIES, family=number // 4,
                                                offer=cells(number, 0)[0]))
            rows += len(cursor.fetchall())
            laps.append(time.monotonic() - start)
        assert rows > 0
        print(f"  {where}, {name:<24} {statistics.median(laps) * 1000:8.2f} ms", flush=True)


def days_ago(days):
    library, = glob.glob("/usr/lib/*/faketime/libfaketimeMT.so.1")
    clock = {"LD_PRELOAD": library, "FAKETIME": f"-{days}d", "NO_FAKE_STAT": "1", "FAKETIME_DONT_FAKE_MONOTONIC": "1"}
    return mock.patch.dict(os.environ, clock if days else {})


def seconds_until(condition):
    start = time.monotonic()
    while not condition():
        time.sleep(0.05)
    return time.monotonic() - start


def in_postgresql(site, feeds, size):
    with daemon_of(site, is_resting=False):  # A daemon's first start would take a core from the snapshot.
        wait_until_ranked(site)
    with Postgres(["shared_buffers=1GB", "max_wal_size=8GB"]) as postgres, \
            daemon_of(site, postgres.sink(), is_resting=False):
        seconds = seconds_until(lambda: postgres.sql("SELECT 1 FROM private_servers"))
        print(f"The first snapshot takes {seconds:.1f} s, so {SHOPS * size / seconds:.0f} offers a second")
        is_summarised = "SELECT 1 FROM pg_stat_user_tables WHERE relname = 'private_summaries' AND last_analyze IS NOT NULL"
        print(f"The products are summarised {seconds_until(lambda: postgres.sql(is_summarised)):.1f} s later")
        with postgres.connect() as connection:
            time_queries(connection.cursor(), size, "PostgreSQL")
        cursor = postgres.sql("SELECT cursor FROM private_servers")
        site.add_shop("shop1", feeds.feed(size, 2))
        site.run("import", "shop1")
        seconds = seconds_until(lambda: postgres.sql("SELECT cursor FROM private_servers") != cursor)
        print(f"A re-import has arrived {seconds:.2f} s after the command has ended")


def views(feeds):
    size = OFFERS // 5
    with contextlib.ExitStack() as stack:
        site = Pricefeed(Path(stack.enter_context(tempfile.TemporaryDirectory(dir=feeds.folder))),
                         feeds.kept(f"families-{size}.csv", categorised(size)))
        for day, work in enumerate(("first round", "one shop 1% cheaper")):
            for shop in range(SHOPS):
                site.add_shop(f"shop{shop}", feeds.feed(size, day), "fields.price.multiply = 0.99" * (day > shop))
            with days_ago(1 - day):
                show(f"{SHOPS * size} offers, {work}", site.run("import"))
        database = stack.enter_context(contextlib.closing(sqlite3.connect(site.folder / "state/pricefeed.db")))
        time_queries(database.cursor(), size, "SQLite")
        in_postgresql(site, feeds, size)


def histories(feeds):
    """Ten shops have changed every price weekly for three years, and daily in the 90 days that are kept."""
    size, chance = 100, random.Random(5)
    with installed(Pricefeed, feeds, 2000) as site:
        for days in (*range(3 * 365, 90, -7), *range(90, -1, -1)):
            for shop in range(SHOPS):
                rows = (f"{cells(number, 0)[0]},{cells(number, 0)[3]},{chance.uniform(80, 120):.2f}\n"
                        for number in range(size))
                (site.folder / f"{shop}.csv").write_text("id,gtin,price\n" + "".join(rows))
                site.add_shop(f"shop{shop}", site.folder / f"{shop}.csv")
            with days_ago(days):
                site.run("import")
        with daemon_of(site):
            seconds_until(lambda: site.sql("SELECT count(*) FROM versions")[0][0] < 2000 + 95 * size * SHOPS)
        names = ("a product page", "an offer's history", "a product's days")
        with contextlib.closing(sqlite3.connect(site.folder / "state/pricefeed.db")) as database:
            time_queries(database.cursor(), size, "SQLite", names)
        with Postgres() as postgres, daemon_of(site, postgres.sink(), is_resting=False):
            seconds_until(lambda: postgres.sql("SELECT 1 FROM private_servers"))
            with postgres.connect() as connection:
                time_queries(connection.cursor(), size, "PostgreSQL", names)
