"""The site in version_2.tar.gz, which release 0.2.0 wrote, with its PostgreSQL and what that release read from it.

To write that file again, with pg_dump on the PATH: PRICEFEED=path/to/0.2.0/pricefeed python3 version_2.py
"""

import calendar
import json
import subprocess
import tempfile
from pathlib import Path

import version_1
from api import Api
from market_days import DAY, LENIENT, offer, sale
from postgres import Postgres
from servers import WebServer
from session import Session
from test_console_mapping import save
from world import Site, csv, gtin, offers, wait_until

ARCHIVE = Path(__file__).with_name("version_2.tar.gz")
SETTINGS = '[catalog]\nurl = "catalog.csv"\ngrow = true\n[history]\nkeep = "50d"\n'
LAST_DAY = calendar.timegm((2027, 3, 4, 12, 0, 0))
KEY = "Zq7SecretKey"
VIEWS = ("published_offers", "published_products", "published_shops", "price_history", "product_prices_daily",
         "moved_products")


def write_past(site):
    """Three months of three shops, with all that leaves a mark in the history. Returns a run to roll back to."""
    def deliver(days_ago, shop, *rows):
        site.stop_clock(LAST_DAY - days_ago * DAY)
        return site.deliver([*rows, offer(35, 9), offer(36, 9)], name=shop)["run"]

    site.configure(SETTINGS)
    site.write("catalog.csv", csv(offers(20, gtin=gtin)))
    for shop in ("east", "west", "north"):
        site.shop(LENIENT.replace("500d", "15d" if shop == "north" else "500d"), shop)
        deliver(95, shop, offer(30, 50), offer(31, 60), offer(32, 70), offer(33, 80))
    deliver(80, "east", offer(30, 45), offer(31, 60), offer(32, 70))
    deliver(70, "north", offer(30, 52), offer(31, 61), offer(32, 71), offer(33, 81))
    deliver(60, "east", offer(30, 48), {**offer(31, 20), "gtin": gtin(34)}, offer(32, 70))
    good = deliver(30, "east", offer(30, 47), offer(32, 69))
    deliver(25, "east", offer(30, 30), offer(32, 40))
    site.stop_clock(LAST_DAY - 24 * DAY)
    site.run("rollback", "east", good, status=0)
    site.run("resume", "east", status=0)
    site.run("block", "west", "A31", status=0)
    deliver(10, "north", offer(30, 52), offer(31, 61), offer(32, 71), offer(33, 81))
    site.run("unblock", "west", "A31", status=0)
    deliver(8, "west", offer(30, 12), offer(31, 60, **sale(55, LAST_DAY - DAY, LAST_DAY + 2 * DAY)), offer(32, 70))
    site.write("catalog.csv", csv(offers(20, gtin=gtin) + offers(1, 32, gtin=gtin)))
    deliver(5, "east", offer(30, 44), offer(32, 69))
    return good


def read_views(site):
    """Each view's rows, on the last day and after a sale has ended."""
    rows = []
    for now in (LAST_DAY, LAST_DAY + 3 * DAY):
        site.stop_clock(now)
        views = site.sql_by_its_clock(*(f"SELECT * FROM {view}" for view in VIEWS))
        rows += [sorted(map(list, view), key=str) for view in views]
    return rows


def main():
    with tempfile.TemporaryDirectory() as folder, Postgres() as postgres, WebServer() as web:
        site = Site(Path(folder) / "site")
        good = write_past(site)
        cursor = version_1.write(site, SETTINGS)
        with Api(site, SETTINGS + postgres.sink(), http='private_feed_hosts = ["127.0.0.1"]') as api:
            editor = Session(api, site.token("--role", "editor", "--name", "desk"))
            url = web.serve(csv(offers(2, gtin=gtin)), path=f"/feed?key={KEY}")
            assert save(editor, "typed", is_new=1, url=url, name="Typed").status == 303
            wait_until(lambda: postgres.sql("SELECT 1 FROM published_offers WHERE shop = 'typed'"))
            wait_until(lambda: site.sql("SELECT 1 FROM feeds WHERE name = 'north' AND history_from > 0"))
        site.configure(SETTINGS)
        dump = subprocess.run(["pg_dump", "--inserts", postgres.url], capture_output=True, text=True, check=True).stdout
        site.write("postgresql.sql", "".join(line for line in dump.splitlines(True) if not line.startswith("\\")))
        readings = version_1.read(site, SETTINGS, cursor)
        site.write("readings.json", json.dumps({"cursor": cursor, "good_run": good, "readings": readings,
                                                "views": read_views(site)}))
        version_1.pack(site, ARCHIVE)


if __name__ == "__main__":
    main()
