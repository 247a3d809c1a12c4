"""Measures what docs/performance.md reports.  Usage: bench.py FOLDER [race] [round] [scale] [titles]

OFFERS and LAPS in the environment change the size of the feed and the number of laps.
"""

import collections
import contextlib
import http.server
import json
import os
import shutil
import statistics
import sys
import tempfile
import threading
from pathlib import Path

from feeds import Feeds
from importers import DuckDB, Measure, Pricefeed, SQLite, measure

OFFERS = int(os.environ.get("OFFERS", 1_000_000))
LAPS = int(os.environ.get("LAPS", 3))


@contextlib.contextmanager
def installed(importer, feeds, count):
    with tempfile.TemporaryDirectory(dir=feeds.folder) as folder:
        yield importer(Path(folder), feeds.catalog(count))


def median(measures):
    return Measure(statistics.median(one.seconds for one in measures), max(one.mib for one in measures), None)


def show(work, ours, baseline=None, name=""):
    line = f"{work:<32} {ours.seconds:6.2f} s {ours.mib:5.0f} MiB"
    if baseline:
        line += (f"   {name:<16} {baseline.seconds:6.2f} s {baseline.mib:5.0f} MiB"
                 f"   speed {baseline.seconds / max(ours.seconds, 0.01):.2f}x")
    print(line, flush=True)


def race(feeds):
    """The importers take turns, and must agree on the counts."""
    entrants = {"csv": (Pricefeed, "csv"), "xml": (Pricefeed, "xml"), "sqlite3": (SQLite, "csv")}
    if shutil.which("duckdb"):
        entrants["DuckDB"] = (DuckDB, "csv")
    else:
        print("duckdb is not on the PATH, so it is left out.")
    laps = collections.defaultdict(list)
    for _ in range(LAPS):
        for name, (kind, form) in entrants.items():
            with installed(kind, feeds, OFFERS) as importer:
                for day in (0, 1):
                    laps[name, day].append(importer.load(feeds.feed(OFFERS, day, form)))
                    assert laps[name, day][-1].output == laps["csv", day][0].output, (name, laps)
                if name == "csv":
                    laps["unchanged"].append(importer.load(feeds.feed(OFFERS, 1)))
                    laps["openssl"].append(measure("openssl", "dgst", "-sha256", feeds.feed(OFFERS, 1)))
                    database, kept = importer.sizes()
    for form in ("csv", "xml"):
        for day, work in enumerate(("first import", "re-import")):
            for name in sorted(entrants.keys() - {"csv", "xml"}):
                show(f"{form}, {work}", median(laps[form, day]), median(laps[name, day]), name)
    show("csv, unchanged", median(laps["unchanged"]), median(laps["openssl"]), "openssl dgst")
    print(f"Per offer, with its product: {database / OFFERS:.0f} bytes of database and {kept / OFFERS:.0f} of kept feeds")


@contextlib.contextmanager
def serving(file_of):
    """Sends no ETag and no date, so that every feed has to be fetched."""
    class Handler(http.server.BaseHTTPRequestHandler):
        protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

        def do_GET(self):
            with open(path := file_of(int(self.path[1:])), "rb") as file:
                self.wfile.write(f"HTTP/1.1 200 OK\r\nContent-Length: {path.stat().st_size}\r\n\r\n".encode())
                self.connection.sendfile(file)

    class Server(http.server.ThreadingHTTPServer):
        request_queue_size = 256

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def round_of_shops(feeds):
    shops, size, laps = OFFERS // 1000, 2000, collections.defaultdict(list)
    files = [feeds.feed(size, day) for day in range(LAPS + 1)]
    with installed(Pricefeed, feeds, size) as site, serving(lambda shop: files[0 if shop % 10 else day]) as address:
        for shop in range(shops):
            site.add_shop(f"shop{shop}", f"{address}/{shop}")
        for day in range(LAPS + 1):
            done = site.run("import", "--json")
            assert done.output.count('"published"') == (len(range(0, shops, 10)) if day else shops)
            with tempfile.TemporaryDirectory(dir=feeds.folder) as copies:
                fetch = f'curl -sS --parallel -o "{copies}/#1" "{address}/[0-{shops - 1}]"'
                laps["curl"].append(measure("sh", "-c", f'{fetch} && openssl dgst -sha256 "{copies}"/*'))
            laps["ours"].append(done)
    show(f"{shops} shops, first round", laps["ours"][0])
    show(f"{shops} shops, a tenth changed", median(laps["ours"][1:]), median(laps["curl"][1:]), "curl, openssl")


def scale(feeds):
    """One lap each. The last column is the time per offer against the usual."""
    def compare(work, count, form="csv"):
        with installed(Pricefeed, feeds, count) as site:
            both = [site.load(feeds.feed(count, day, form)) for day in (0, 1)]
        for day, done in enumerate(both):
            per_offer = done.seconds / count
            show(f"{work}, {('first import', 're-import')[day]}", done)
            print(f"{'':<32} {per_offer / usual.setdefault(day, per_offer):6.2f} times the usual per offer")

    usual = {}
    compare("usual", OFFERS)
    compare("shuffled", OFFERS, "shuffled")
    compare("ten times", OFFERS * 10)
    count = OFFERS // 10
    with installed(Pricefeed, feeds, count) as site:
        laps = [site.load(feeds.feed(count, day and 2 - day % 2)) for day in range(107)]
    show(f"{count} offers after 100 imports", median(laps[-5:]), median(laps[2:7]), "after 2")


def titles(feeds):
    """Offers without codes against as many products as there usually are offers. One offer shows what the index takes."""
    count, laps = OFFERS // 5, {}
    with tempfile.TemporaryDirectory(dir=feeds.folder) as folder:
        site = Pricefeed(Path(folder), feeds.titled_catalog(OFFERS))
        for name, mode, size in (("suggest", "suggest", count), ("index", "accept", 1), ("accept", "accept", count)):
            site.add_shop(name, feeds.titled_feed(size, OFFERS),
                          f'match.by_title = "{mode}"\nguards.max_unmatched_percent = 100')
            laps[name] = site.run("import", name, "--json", "--dry-run")
            show(f"{size} offers, {mode}", laps[name])
    print(f"{count / (laps['accept'].seconds - laps['index'].seconds):.0f} offers a second once the index is built, "
          f"{count / laps['accept'].seconds:.0f} with building it; "
          f"{json.loads(laps['accept'].output.splitlines()[-1])['matched']} are matched")


def main(folder, *wanted):
    parts = {"race": race, "round": round_of_shops, "scale": scale, "titles": titles}
    if not parts.keys() >= set(wanted):
        sys.exit(__doc__)
    for name in wanted or parts:
        parts[name](Feeds(Path(folder)))


if __name__ == "__main__":
    main(*sys.argv[1:])
