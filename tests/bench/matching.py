"""Matching by title, the review, and a catalogue that grows."""

import json
import random
import tempfile
from pathlib import Path

from daily_work import daemon_of, wait_until_ranked, waiting_beside
from feeds import WORDS, article, gtin
from harness import OFFERS, show
from importers import Pricefeed
from whole_site import SHOPS, lines, range_of, sizes

LENIENT = "guards.max_unmatched_percent = 100\n"
ACCEPT = LENIENT + 'match.by_title = "accept"'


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
        site.add_shop("few", feeds.titled_feed(100, OFFERS), ACCEPT)
        site.run("import", "few")
        (offer,), *_ = site.sql("SELECT id FROM published_offers WHERE matched_by = 'title'")
        show("explain of a title match", site.run("explain", "few", offer))
    print(f"{count / (laps['accept'].seconds - laps['index'].seconds):.0f} offers a second once the index is built, "
          f"{count / laps['accept'].seconds:.0f} with building it; "
          f"{json.loads(laps['accept'].output.splitlines()[-1])['matched']} are matched")


def coded_catalog(feeds, count):
    rows = (f"{number},{' '.join(article(number))},{gtin(number)}\n" for number in range(count))
    return feeds.kept(f"coded-{count}.csv", (line for part in (["id,title,gtin\n"], rows) for line in part))


def coded_offers(shop, count):
    """Each of these shops has two in five of the articles, in its own words."""
    chance = random.Random(shop)
    yield "id,price,title,gtin\n"
    for number in chance.sample(range(count * 6 // 5), count * 12 // 25):
        maker, code, thing, _ = article(number)
        yield f"{number},9.95,{maker} {code} {' '.join(chance.choices(WORDS, k=5))} {thing},{gtin(number)}\n"


def peers(feeds):
    """As `titles`, beside five shops that send GTINs."""
    count = OFFERS // 5
    with tempfile.TemporaryDirectory(dir=feeds.folder) as folder:
        site = Pricefeed(Path(folder), catalog := coded_catalog(feeds, OFFERS))
        for shop in range(5):
            site.add_shop(f"peer{shop}", feeds.kept(f"coded-{shop}-{OFFERS}", coded_offers(shop, OFFERS)), LENIENT)
        site.run("import")
        site.add_shop("shop", feeds.titled_feed(1, OFFERS), ACCEPT)
        show("1 offer, accept", index := site.run("import", "shop", "--dry-run"))
        site.add_shop("shop", feeds.titled_feed(count, OFFERS), ACCEPT)
        show(f"{count} offers, accept", done := site.run("import", "shop", "--json"))
        print(f"{count / (done.seconds - index.seconds):.0f} offers a second once the indexes are built; "
              f"{json.loads(done.output.splitlines()[-1])['matched']} are matched")
        config = site.folder / "pricefeed.toml"
        config.write_text(config.read_text().replace(str(catalog), str(coded_catalog(feeds, OFFERS + 1))))
        show("a catalogue with one more product", site.run("import", "catalog"))
        show("match audit", site.run("match", "audit"))


def review(feeds):
    """A million offers without codes, against a million products."""
    with tempfile.TemporaryDirectory(dir=feeds.folder) as folder:
        site = Pricefeed(Path(folder), feeds.titled_catalog(OFFERS))
        site.add_shop("shop", feeds.titled_feed(OFFERS, OFFERS), LENIENT)
        site.run("import")
        show("match review, without the daemon", site.run("match", "review"))
        with daemon_of(site), waiting_beside(site, "the daemon ranks them"):
            wait_until_ranked(site)
        show("match review", site.run("match", "review"))
        with waiting_beside(site, "match accept --above 99"):
            print(site.run("match", "accept", "--above", "99").output.strip())


def growth(feeds):
    """The made-up site, first without a catalogue and then with it."""
    offers = OFFERS * 2 // 5
    with tempfile.TemporaryDirectory(dir=feeds.folder) as folder:
        site = Pricefeed(Path(folder), feeds.catalog(2000))
        config = site.folder / "pricefeed.toml"
        config.write_text(config.read_text() + "grow = true\n")
        for shop, size in enumerate(sizes(offers)):
            (site.folder / f"{shop}.csv").write_text("".join(lines(range_of(shop, size, offers // 3), 1)), encoding="utf-8")
            site.add_shop(f"shop{shop}", site.folder / f"{shop}.csv", LENIENT)
        for work in (f"the first round of {SHOPS} shops", "the next round", "the real catalogue"):
            if work == "the real catalogue":
                config.write_text(config.read_text().replace(str(feeds.catalog(2000)), str(feeds.catalog(offers // 3))))
            with waiting_beside(site, work):
                site.run("import")
            print("  %d products have offers, and %d have moved" % site.sql(
                "SELECT count(DISTINCT product_id), (SELECT count(*) FROM moved_products) FROM published_offers")[0])


def described(number, chance):
    """A shop's own words for an article: half of them have a model code, and the others a flavour and a size."""
    maker, code, thing, _ = article(number)
    own = random.Random(number)
    words = [code] if number % 2 else [
        f"{own.choice(WORDS)}{number // 4 % 9973:x}o".translate(str.maketrans("0123456789", "ghiklmnprs")),
        own.choice(("250 g", "500 g", "1 kg", "75 cl"))]
    return " ".join([maker, *chance.sample([thing, *words], len(words) + 1), *chance.choices(WORDS, k=chance.randrange(3))])


def grouping(feeds):
    """Twenty shops without any codes, each with one in eight of the articles."""
    size, articles = OFFERS // 20, OFFERS * 2 // 5
    for min_shops in (2, 1):
        with tempfile.TemporaryDirectory(dir=feeds.folder) as folder:
            site = Pricefeed(Path(folder), feeds.catalog(2000))
            for shop in range(20):
                chance = random.Random(shop)
                rows = (f"{number},{10 + number % 90},{described(number, chance)}\n"
                        for number in chance.sample(range(articles), size))
                (site.folder / f"{shop}.csv").write_text("id,price,title\n" + "".join(rows), encoding="utf-8")
                site.add_shop(f"shop{shop}", site.folder / f"{shop}.csv", ACCEPT)
            site.run("import")
            config = site.folder / "pricefeed.toml"
            config.write_text(config.read_text() + f"grow = true\nmin_shops = {min_shops}\n")
            with waiting_beside(site, f"min_shops = {min_shops}"):
                show(f"grouping {20 * size} offers", site.run("import"))
            counts, = site.sql("SELECT count(DISTINCT product_id), count(product_id) FROM published_offers")
            print("  %d products have %d offers" % counts)
            show("the next round", site.run("import"))
            with open(site.folder / "0.csv", "a", encoding="utf-8") as file:
                file.writelines(f"new{number},9,{described(number, chance)}\n" for number in range(100))
            show("100 new offers", site.run("import"))
