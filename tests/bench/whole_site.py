"""A made-up site: 300 shops of skewed sizes that share a catalogue."""

import collections
import concurrent.futures
import contextlib
import gzip
import http.cookiejar
import json
import math
import random
import socket
import sqlite3
import time
import timeit
import urllib.parse
import urllib.request

from daily_work import daemon_of
from feeds import HEADER, TEXTS, cells
from harness import LAPS, OFFERS, installed, median, serving, show
from importers import DuckDB, Pricefeed, measure

SHOPS = 300


def sizes(offers):
    """By Zipf's law, so the largest shop has a sixth of the offers."""
    harmonic = sum(1 / rank for rank in range(1, SHOPS + 1))
    return [round(offers / harmonic / rank) for rank in range(1, SHOPS + 1)]


def range_of(shop, size, products):
    """Each article with the shop's price for it. Popular articles are in many shops.

    Most prices are within a quarter of the usual one. One in ten is spread three times as widely, as clearance sales and
    marketplace sellers are.
    """
    chance, numbers = random.Random(shop), set()
    while len(numbers) < size:
        numbers.add(int(products * chance.random() ** 2))
    level = chance.gauss(0, 0.05)
    return {number: float(cells(number, 0)[5]) * math.exp(chance.gauss(level, 0.2 if chance.random() < 0.9 else 0.6))
            for number in sorted(numbers)}


def lines(prices, paragraphs):
    yield HEADER + "\n"
    for number, price in prices.items():
        *plain, _ = cells(number, 0)
        plain[5] = f"{price:.2f}"
        description = " ".join(TEXTS[(number + part * part * (number % 89)) % len(TEXTS)] for part in range(paragraphs))
        yield f'{",".join(plain)},"{description}"\n'


def write_days(folder, shop, size, products):
    """On the second day, 3% of the prices change."""
    prices, chance = range_of(shop, size, products), random.Random(-shop)
    for day in (0, 1):
        with gzip.open(folder / f"{shop}-{day}", "wb", compresslevel=1) as file:
            file.write("".join(lines(prices, 12)).encode())
        prices = {number: price + (chance.random() < 0.03) for number, price in prices.items()}


def made_site(feeds, offers):
    folder, products = feeds.folder / f"site-{offers}", offers // 3
    if not (folder / "complete").exists():
        folder.mkdir(exist_ok=True)
        with concurrent.futures.ProcessPoolExecutor() as pool:
            list(pool.map(write_days, [folder] * SHOPS, range(SHOPS), sizes(offers), [products] * SHOPS))
        (folder / "complete").touch()
    return folder


def rounds(feeds, offers):
    folder, products = made_site(feeds, offers), offers // 3
    with installed(Pricefeed, feeds, products) as site, serving(lambda shop: folder / f"{shop}-{day}") as address:
        for shop in range(SHOPS):
            site.add_shop(f"shop{shop}", f"{address}/{shop}")
        for day, work in ((0, "first round"), (0, "nothing changed"), (1, "3% changed in all")):
            before = site.sizes()[0]
            show(f"{offers} offers, {work}", done := site.run("import", "--json"))
        changes = sum(json.loads(line)["changed"] for line in done.output.splitlines())
        database, kept = site.sizes()
        print(f"Per offer: {database / offers:.0f} bytes of database and {kept / offers:.0f} of kept feeds. "
              f"Per change: {(database - before) / changes:.0f} bytes.")
        offer = site.sql("SELECT id FROM published_offers WHERE shop = 'shop0' LIMIT 1")[0][0]
        for command in ("status", "suspects", "suspects shop0", "suspects shop200", "match review", f"explain shop0 {offer}",
                        f"history shop0 {offer}", "export --shop shop5"):
            show(f"  {command}", site.run(*command.split()))
        look_up(site, "product_id", [str(number) for number in range(0, products, products // 2000)])
        look_up(site, "gtin", [cells(number, 0)[3] for number in range(0, products, products // 2000)])
        pages_and_methods(site, offer)


def pages_and_methods(site, offer):
    """Each is asked for twice, since the daemon keeps some of what it has worked out."""
    def time_twice(work, call):
        first, second = timeit.repeat(call, number=1, repeat=2)
        print(f"  {work:<40} {first:6.2f} s, and again {second:6.2f} s", flush=True)

    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    token = site.run("token", "create", "--admin").output.strip()
    browser = urllib.request.build_opener(urllib.request.ProxyHandler({}),
                                          urllib.request.HTTPCookieProcessor(http.cookiejar.CookieJar()))
    with daemon_of(site, f'[http]\nlisten = "{address}"') as send:
        send({"jsonrpc": "2.0", "id": 1, "method": "echo", "params": []})
        browser.open(f"http://{address}/sign-in", f"token={token}".encode()).close()

        def load(page):
            with browser.open(f"http://{address}{page}") as answer:
                return answer.read().decode()

        start = time.monotonic()
        while "still being indexed" in load("/search?q=nothing") + load("/products?q=nothing"):
            time.sleep(2)
        index = (site.folder / "state/search/index.db").stat().st_size
        print(f"  The search index is ready after {time.monotonic() - start:.0f} s, and has {index >> 20} MiB")
        title, code, link = site.sql(
            "SELECT title, gtin, url FROM published_offers WHERE shop = 'shop7' AND gtin > '' LIMIT 1")[0]
        searches = ["/search?" + urllib.parse.urlencode({"q": words}) for words in (
            offer, "0" + code, title, link, title.split()[0][:4], "nothing", "nothing " + title.split()[0])]
        for page in ("/", "/shop?shop=shop0", "/shop?shop=shop0&q=nothing", "/shop?shop=shop0&offers=2000",
                     f"/offer?shop=shop0&id={offer}", f"/offer?shop=shop0&id={offer}&whole=1", "/mapping?shop=shop0",
                     "/products", "/products?q=nothing", "/product?id=1", "/review", "/suspects", "/held-shops", "/report",
                     *searches):
            time_twice(page[:40], lambda: load(page))
        for method, *values in (("query", "shop0", offer), ("history", "shop0", offer), ("get_changes_to_HEAD", "shop0")):
            time_twice(method, lambda: send({"jsonrpc": "2.0", "id": 1, "method": method, "params": values}))


def look_up(site, column, keys):
    with contextlib.closing(sqlite3.connect(site.folder / "state/pricefeed.db")) as database:
        start = time.monotonic()
        query = f"SELECT * FROM published_offers WHERE {column} = ?"
        rows = sum(len(database.execute(query, [key]).fetchall()) for key in keys)
        seconds = time.monotonic() - start
    print(f"  The view by {column}: {seconds / len(keys) * 1000:.2f} ms for {rows / len(keys):.1f} offers")


class DuckDBSite(DuckDB):
    """Fetches all feeds side by side, and gives them to DuckDB as one feed whose ids begin with the shop."""

    def read(self, path):
        if not str(path).endswith("*.gz"):
            return super().read(path)
        return (f"(SELECT * EXCLUDE (filename) REPLACE (filename || id AS id) FROM "
                f"{super().read(path)[:-1]}, filename = true))")

    def fetch_and_load(self, address):
        folder = self.database.parent
        steps = self.first(f"{folder}/*.gz") if self.is_empty else self.again(f"{folder}/*.gz")
        self.is_empty = False
        fetch = f'curl -sSf --parallel --parallel-max 8 -o "{folder}/#1.gz" "{address}/[0-{SHOPS - 1}]"'
        return measure("sh", "-c", f'{fetch} && openssl dgst -sha256 "{folder}"/*.gz >/dev/null && exec "$@"', "sh",
                       *self.shell(*steps))


def race(feeds):
    """Both rounds beside DuckDB, which must find as many changes."""
    folder, laps = made_site(feeds, OFFERS), collections.defaultdict(list)
    with serving(lambda shop: folder / f"{shop}-{day}") as address:
        for _ in range(LAPS):
            with installed(Pricefeed, feeds, OFFERS // 3) as site, installed(DuckDBSite, feeds, OFFERS // 3) as duck:
                for shop in range(SHOPS):
                    site.add_shop(f"shop{shop}", f"{address}/{shop}")
                for day in (0, 1):
                    laps["ours", day].append(ours := site.run("import", "--json"))
                    laps["theirs", day].append(theirs := duck.fetch_and_load(address))
                    changed = sum(json.loads(line)["changed"] for line in ours.output.splitlines())
                    assert changed == int(theirs.output.split()[-1].split(",")[1])
                disk = sum(site.sizes())
    for day, work in enumerate(("first round", "3% changed in all")):
        show(work, median(laps["ours", day]), median(laps["theirs", day]), "DuckDB")
    print(f"The database and the kept feeds take {disk / 1e6:.0f} MB")


def usual(feeds):
    rounds(feeds, OFFERS * 2 // 5)


def large(feeds):
    rounds(feeds, OFFERS * 4)


def wrong_prices(feeds):
    """Twenty new shops join the site, and in each one price in fifty is ten times too high or too low."""
    offers = OFFERS * 2 // 5
    with installed(Pricefeed, feeds, products := offers // 3) as site:
        def deliver(shop, prices):
            (site.folder / f"{shop}.csv").write_text("".join(lines(prices, 1)), encoding="utf-8")
            site.add_shop(f"shop{shop}", site.folder / f"{shop}.csv")

        for shop, size in enumerate(sizes(offers)):
            deliver(shop, range_of(shop, size, products))
        site.run("import")
        witnesses = dict(site.sql("SELECT gtin, count(*) FROM published_offers WHERE product_id IS NOT NULL GROUP BY 1"))
        outcomes, chance = {True: [], False: []}, random.Random(3)
        for shop in range(SHOPS, SHOPS + 20):
            prices = range_of(shop, offers // 200, products)
            planted = {number: prices[number] * chance.choice((10, 0.1)) for number in prices if chance.random() < 0.02}
            deliver(shop, {**prices, **planted})
            site.run("import", f"shop{shop}")
            online = {code for code, in site.sql("SELECT gtin FROM published_offers WHERE shop = ?", f"shop{shop}")}
            for number in prices:
                if witnesses.get(code := cells(number, 0)[3], 0) >= 2:
                    outcomes[number in planted].append(code not in online)
        for is_planted, what in ((True, "tenfold errors"), (False, "good prices")):
            withheld = outcomes[is_planted]
            print(f"Of {len(withheld)} {what} that two other shops have, {sum(withheld) / len(withheld):.2%} are withheld")
    cost_of_the_check(feeds)


def cost_of_the_check(feeds):
    """The same re-import on a site with one other shop, where nothing is compared, and with two."""
    with installed(Pricefeed, feeds, OFFERS) as site:
        site.load(feeds.feed(OFFERS, 0))
        site.load(feeds.feed(OFFERS, 1))
        laps = []
        for other in ("one", "two"):
            site.add_shop(other, feeds.feed(OFFERS, 0))
            site.run("import", other)
            laps.append(median([site.load(feeds.feed(OFFERS, 2 - lap % 2)) for lap in range(2 * LAPS)]))
        show("re-import beside two shops", laps[1], laps[0], "beside one")
