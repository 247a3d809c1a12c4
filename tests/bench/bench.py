"""Measures what docs/performance.md reports.  Usage: bench.py FOLDER [PART...]

The parts are race, round, scale, titles, peers, review, growth, site, large-site, site-race, prices, waits, commands,
pushes, sources, views and histories.

OFFERS and LAPS in the environment change the size of the feed and the number of laps.
"""

import collections
import shutil
import sys
import tempfile
from pathlib import Path

import daily_work
import matching
import whole_site
from feeds import Feeds
from harness import LAPS, OFFERS, installed, median, serving, show
from importers import DuckDB, Pricefeed, SQLite, measure
from sources import sources
from views import histories, views


def race(feeds):
    """The importers take turns, and must agree on the counts."""
    entrants = {"csv": (Pricefeed, "csv"), "xml": (Pricefeed, "xml"), "json": (Pricefeed, "json"),
                "sqlite3": (SQLite, "csv")}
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
    for form in ("csv", "xml", "json"):
        for day, work in enumerate(("first import", "re-import")):
            for name in sorted(entrants.keys() - {"csv", "xml", "json"}):
                show(f"{form}, {work}", median(laps[form, day]), median(laps[name, day]), name)
    show("csv, unchanged", median(laps["unchanged"]), median(laps["openssl"]), "openssl dgst")
    print(f"Per offer, with its product: {database / OFFERS:.0f} bytes of database and {kept / OFFERS:.0f} of kept feeds")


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
    large_shops_at_once(feeds)


def large_shops_at_once(feeds):
    with installed(Pricefeed, feeds, count := OFFERS // 10) as site:
        for shop in range(32):
            site.add_shop(f"shop{shop}", feeds.feed(count, 0))
        show(f"32 shops of {count}, first round", site.run("import"))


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


def main(folder, *wanted):
    parts = {"race": race, "round": round_of_shops, "scale": scale, "titles": matching.titles,
             "peers": matching.peers, "review": matching.review, "growth": matching.growth, "grouping": matching.grouping,
             "site": whole_site.usual, "large-site": whole_site.large, "site-race": whole_site.race,
             "prices": whole_site.wrong_prices,
             "waits": daily_work.waits, "commands": daily_work.commands, "pushes": daily_work.pushes,
             "sources": sources, "views": views, "histories": histories}
    if not parts.keys() >= set(wanted):
        sys.exit(__doc__)
    for name in wanted or parts:
        parts[name](Feeds(Path(folder)))


if __name__ == "__main__":
    main(*sys.argv[1:])
