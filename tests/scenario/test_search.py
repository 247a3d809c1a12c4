"""Finding an offer by whatever a complaint says, in the console and with `explain`."""

import contextlib
import html
import random
import re
import shutil
import sqlite3

import pytest

from api import Api
from session import Session
from world import gtin, offers, wait_until

UPC = "036000291452"


def row(key, title, price="10.00", code="", url="", kind="new"):
    return {"id": key, "title": title, "price": price, "gtin": code, "url": url, "kind": kind}


def rows(price_of_k1):
    return [*(row(f"K-{number}", f"Kettle {number}") for number in range(10, 40)), row("K-1", "Kettle", price_of_k1),
            *(row(f"X{number}", "Disk 500 GB") for number in range(30)), row("500", "Rake"),
            row("C", "Crème-Brûlée Søren WH-1000XM4", code=UPC, url="https://www.acme.example/p/creme?size=2&utm_source=us"),
            row("D", "無線耳機", url="https://track.example/go?to=https%3A%2F%2Facme.example%2Findex.php%3Fid%3D7"),
            row("S", "Skipped sofa", "soon"), row("F", "Filtered fan", code=gtin(5), kind="used"), row("", "Nameless nail"),
            row("", "Nameless screw"), row("W", "Wrong digit", code="8712345678907")]


@pytest.fixture
def shops(site):
    site.catalog([{"id": "P1", "title": "Dessert", "gtin": UPC}], "")
    site.shop('filter = { source = "kind", equals = "new" }\nguards.max_unmatched_percent = 100')
    site.deliver([row("F", "Fan"), *rows("100.00"), row("R", "Removed rug")])
    assert site.deliver(rows("1.00"))["outcome"] == "published"
    site.shop('name = "Bolt & Søn"\nguards.max_unmatched_percent = 100', "bolt")
    site.deliver(offers(20), name="bolt")
    assert site.deliver([{"id": key, "title": title, "price": "5.00"} for key, title in (
        ("H", "Held hammock"), ("A001", "Renamed radio"))], name="bolt")["outcome"] == "held"
    return site


def found(session, words):
    """The id and the badge of each offer."""
    text = session.get("/search", q=words).text
    return [(html.unescape(key), "".join(re.findall('badge wait">([^<]*)', rest)))
            for key, rest in re.findall(r'(?s)href="/offer[^>]*>([^<]*)</a>(.*?)</tr>', text)]


def ask_index(site, query):
    """A number from the daemon's index; 0 while there is none."""
    try:
        with contextlib.closing(sqlite3.connect(f"file:{site.state}/search/index.db?mode=ro", uri=True)) as index:
            return index.execute(query).fetchone()[0] or 0
    except sqlite3.Error:
        return 0


def is_indexed(site):
    """Whether the index has the records of the kept files, which it takes up last."""
    return ask_index(site, "SELECT count(DISTINCT feed) FROM unstored") == 2


FIRST_HITS = {
    "K-1": ("K-1", "withheld"), "k1": ("K-1", "withheld"), "500": ("500", ""), "creme brulee": ("C", ""),
    "CRÈMEBRÛLÉE soren": ("C", ""), "wh1000xm4": ("C", ""), "WH 1000-XM4": ("C", ""), "耳機": ("D", ""),
    "00" + UPC: ("C", ""), UPC[1:]: ("C", ""), "0 36000-29145 2": ("C", ""),
    "http://acme.example/P/creme/?utm_source=mail&size=2&x=1#top": ("C", ""), "acme.example/p/creme": ("C", ""),
    "https://acme.example/index.php?id=7": ("D", ""), "https://site.example/offers/K-12.html": ("K-12", ""),
    "skipped sofa": ("S", "skipped"), "filtered fan": ("F", "filtered"), "0" + gtin(5): ("F", "filtered"),
    "hammock": ("H", "held"), "removed rug": ("R", "removed"), "F": ("F", "filtered"), "acme K-17": ("K-17", ""),
    "bolt hammock": ("H", "held"), "8712345678907": ("W", ""), "renamed radio": ("A001", ""),
}


def test_the_console_finds_offers_online_or_not_with_its_index_and_without(shops):
    with Api(shops, '[catalog]\nurl = "catalog.csv"\n') as api:
        admin = Session(api, api.admin)
        for _ in ("at once", "with the index"):
            assert {words: found(admin, words)[0] for words in FIRST_HITS} == FIRST_HITS
            assert found(admin, "brul wh10") == found(admin, "cremebr") == [("C", "")]
            assert found(admin, "screw") == [("(no id)", "skipped")]
            assert found(admin, "https://acme.example/index.php?id=8") == []
            assert found(admin, '" OR * NEAR(') == [] and "/product?id=P1" in admin.get("/products", q="0" + UPC).text
            wait_until(lambda: is_indexed(shops))
        assert "/shop?shop=bolt" in admin.get("/search", q="son").text
        assert "Nameless screw" in admin.get("/offer", shop="acme", title="Nameless screw").text

        own = Session(api, shops.token("--shop", "bolt"))
        assert (found(own, "kettle"), found(own, "hammock")) == ([], [("H", "held")])
        assert "acme" not in own.get("/search", q="acme", shop="acme").text.split("</h1>")[1]

        shops.deliver("<html>", name="cato")
        assert "the last file of cato was rejected" in admin.get("/search", q="nowhere").text

        (shops.state / "search/index.db").write_bytes(b"damaged" * 1000)
        assert found(admin, "hammock") == [("H", "held")]
        wait_until(lambda: is_indexed(shops))
    shops.run("verify", status=0)


def test_explain_takes_the_same_with_a_shop_or_without(shops):
    for words, (key, state) in FIRST_HITS.items():
        for shop in ([], ["bolt" if key in ("H", "A001") else "acme"]):
            first = shops.json("explain", *shop, words)[0]
            assert (first["id"], first["state"]) == (key, state or "online"), words
    assert [one["state"] for one in shops.json("explain", "acme", "K-2")] == ["unknown"]
    assert shops.json("explain", "acme", "nameless screw")[0]["record"][1]["value"] == "Nameless screw"
    assert shops.json("explain", "bolt") == shops.json("status", "bolt")
    assert "These have the words, as do others" in shops.run("explain", "disk").stdout
    assert "no offer has it" in shops.run("explain", "unicorn", status=2).stderr


def test_the_index_gives_what_reading_everything_gives_through_changes(site):
    chance, words = random.Random(7), ["red", "reed", "lamp", "lamb", "T-Shirt", "tshirt", "x-1", "Öl"]
    site.shop("guards = { max_removed_percent = 100, max_shrink_percent = 100 }")

    def answers():
        return [sorted(line["id"] for line in site.json("explain", "acme", f"{word} item")) for word in words]

    with Api(site):
        for _ in range(4):
            site.deliver([row(f"A{key}", "item " + chance.choice(words), chance.choice(["9.00", "9.50"]))
                          for key in chance.sample(range(10), 8)])
            last = site.sql("SELECT max(position) FROM batches WHERE NOT is_touch")[0][0]
            wait_until(lambda: ask_index(site, "SELECT max(position) FROM state") > last)
    with_index = answers()
    shutil.rmtree(site.state / "search")
    assert with_index == answers() and any(len(ids) > 1 for ids in with_index)
