"""What an operator does on a large site, and how long others wait for it."""

import contextlib
import fcntl
import json
import socket
import threading
import time

from feeds import cells
from harness import OFFERS, installed, show
from importers import Pricefeed

RULES = r'''
[fields]
mpn = { regex = 'P-(\w+)' }
title = { regex = 't/\s+series$//' }
''' + "".join(f"""[[rules]]
when = {{ field = "{field}", contains = "word {number}" }}
set = {{ delivery_time = "{number} days" }}
""" for number, field in enumerate(["title", "category", "brand", "availability"] * 5))


@contextlib.contextmanager
def waiting_beside(site, work):
    """Takes the writers' lock again and again, as another writer would, and shows its longest wait."""
    def probe():
        with open(site.folder / "state/writers.lock", "r+") as lock:
            while not done.wait(0.01):
                asked = time.monotonic()
                fcntl.lockf(lock, fcntl.LOCK_EX)  # The turnstile.
                fcntl.flock(lock, fcntl.LOCK_EX)
                fcntl.lockf(lock, fcntl.LOCK_UN)
                fcntl.flock(lock, fcntl.LOCK_UN)
                waits.append(time.monotonic() - asked)

    done, waits, start = threading.Event(), [0], time.monotonic()
    (thread := threading.Thread(target=probe)).start()
    try:
        yield
    finally:
        done.set()
        thread.join()
    print(f"{work:<40} {time.monotonic() - start:6.2f} s   another writer waits {max(waits):5.2f} s", flush=True)


@contextlib.contextmanager
def daemon_of(site, more_settings="", is_resting=True):
    """Gives a function that sends a JSON-RPC message. A daemon that rests runs no rounds, but verifies the database."""
    hour = (time.gmtime().tm_hour + 12) % 24
    settings = (config := site.folder / "pricefeed.toml").read_text()
    config.write_text(f'{settings}[schedule]\nstart = "{hour:02}:00"\nstop = "{hour:02}:0{is_resting:d}"\n{more_settings}')
    with site.start("daemon") as process, socket.socket(socket.AF_UNIX) as connection:
        try:
            while connection.connect_ex(str(site.folder / "state/rpc.sock")):
                time.sleep(0.05)
            answers = connection.makefile()

            def send(message):
                connection.sendall(json.dumps(message).encode() + b"\n")
                assert '"error"' not in (answer := answers.readline()), answer[:500]
            yield send
        finally:
            process.terminate()
    config.write_text(settings)


def wait_until_ranked(site):
    """Waits for the daemon to rank the review's offers."""
    while (not site.sql("SELECT 1 FROM bookmarks WHERE work = 1")
           or site.sql("SELECT 1 FROM review_queue WHERE due LIMIT 1")):
        time.sleep(0.5)


def upsert(feed, number, payload):
    return {"jsonrpc": "2.0", "id": 1, "method": "upsert", "params": [feed, str(number), payload]}


def repriced(feeds, day):
    def lines():
        for line in open(feeds.feed(OFFERS, 0), encoding="utf-8"):
            yield line.replace(",4.95,", f",{day}.95,")
    return feeds.kept(f"repriced-{OFFERS}-{day}", lines())


def waits(feeds):
    """On a site of six shops that each have the usual feed."""
    with installed(Pricefeed, feeds, OFFERS) as site:
        for shop in range(3):
            site.add_shop(f"shop{shop}", feeds.feed(OFFERS, 0))
        site.add_shop("small", feeds.feed(100, 0))
        with site.start("import", "shop0", "shop1", "shop2") as large:
            delays = []
            while large.poll() is None:
                site.add_shop("small", feeds.feed(100, len(delays) % 2))
                start = time.monotonic()
                site.start("import", "small").wait()
                delays.append(time.monotonic() - start)
                time.sleep(0.5)
        print(f"A small shop beside three large first imports takes up to {max(delays):.2f} s")
        for shop in range(3, 6):
            site.add_shop(f"shop{shop}", feeds.feed(OFFERS, 0))
            with waiting_beside(site, f"first import of shop {shop + 1}"):
                run = json.loads(site.run("import", f"shop{shop}", "--json").output.splitlines()[-1])["run"]
        site.add_shop("shop5", repriced(feeds, 5))
        for work, words in (("import that changes every offer", ["import", "shop5"]),
                            ("rollback of that", ["rollback", "shop5", run]),
                            ("remove", ["remove", "shop5", "--yes"])):
            with waiting_beside(site, work):
                site.run(*words)

        config = site.folder / "pricefeed.toml"
        config.write_text(config.read_text().replace(str(feeds.catalog(OFFERS)), str(feeds.catalog(OFFERS * 99 // 100))))
        with waiting_beside(site, "catalogue that loses 1%"):
            site.run("import", "catalog")

        config.write_text(config.read_text().split("url =")[0] + "push = true\n")
        with daemon_of(site) as send:
            with waiting_beside(site, "100 pushed products"):
                for number in range(OFFERS - 100, OFFERS):
                    send(upsert("catalog", number, dict(zip(("title", "brand", "gtin", "mpn"), cells(number, 0)[1:]))))
            with waiting_beside(site, "expiry of a shop"):
                site.sql("UPDATE feeds SET confirmed_at = 1 WHERE name = 'shop4'")
                while not site.sql("SELECT 1 FROM feeds WHERE streamed_as_expired"):
                    time.sleep(0.1)


def commands(feeds):
    with installed(Pricefeed, feeds, OFFERS) as site:
        site.load(feeds.feed(OFFERS, 0, "json"))
        show("explain, JSON", site.run("explain", "shop", cells(OFFERS - 1, 0)[0]))
        for work, settings in (("contact", 'contact = ["a@shop.example"]'), ("a guard", "guards.max_shrink_percent = 50"),
                               ("the mapping", 'country = "NL"')):
            site.add_shop("shop", site.folder / "feed", settings)
            show(f"import after editing {work}", site.run("import", "shop"))
        laps = []
        for settings in ("", RULES):
            site.add_shop("other", feeds.feed(OFFERS, 0), "guards.max_unmatched_percent = 100\n" + settings)
            laps.append(site.run("import", "other", "--dry-run").cpu)
        print(f"A dry run with 2 regexes and 20 rules takes {laps[1] / laps[0]:.2f} times the plain CPU")


def pushes(feeds):
    with installed(Pricefeed, feeds, 20_000) as site:
        (site.folder / "shops/shop.toml").write_text("push = true")
        with daemon_of(site) as send:
            for feed in ("shop", "notes"):
                calls = [upsert(feed, number, dict(zip(("title", "brand", "gtin", "mpn", "price"), cells(number, 0)[1:])))
                         for number in range(11_000)]
                rates = []
                batches = [calls[at:at + 1000] for at in range(1000, 11_000, 1000)]
                for count, messages in ((1000, calls[:1000]), (10_000, batches)):
                    start = time.monotonic()
                    for message in messages:
                        send(message)
                    rates.append(count / (time.monotonic() - start))
                print(f"Upserts to {feed}: {rates[0]:.0f} a second one by one, {rates[1]:.0f} in batches of 1,000")
