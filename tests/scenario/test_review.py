"""The review, and what titles learn from the site's other offers."""

import re

import pytest

from api import Api
from session import Session
from test_matching import ACCEPT, LENIENT, PRODUCTS, matches, products, review, titled
from world import gtin, wait_until

CODES = {key: gtin(number) for number, key in enumerate(PRODUCTS)}
NICKNAME = "Helder F8 smartphone 64GB unlocked"


def coded(site, settings=ACCEPT):
    site.catalog(products(**CODES), settings + LENIENT)


def test_a_title_that_codes_have_matched_teaches_whichever_shop_comes_first(site):
    coded(site)
    site.deliver(titled(NICKNAME))
    assert matches(site) == [None]
    site.deliver(titled(NICKNAME, gtin=CODES["PHONE"]), name="bolt")
    site.deliver(titled(NICKNAME), name="cato")
    assert matches(site) == matches(site, "cato") == ["PHONE by title"]
    assert "Another shop sells the product as" in site.run("explain", "acme", "A0", status=0).stdout
    site.deliver(titled("Garden hose", gtin=gtin(99)), name="bolt")
    assert matches(site) == matches(site, "cato") == [None]


def test_a_match_by_title_does_not_teach(site):
    coded(site)
    site.deliver(titled(PRODUCTS["TV"], price="400.95"), name="bolt")
    site.deliver(titled(PRODUCTS["TV"], price="39.95"))
    assert matches(site) == matches(site, "bolt") == ["TV by title"]


def test_a_pin_teaches_unless_it_was_accepted_in_bulk(site):
    coded(site)
    site.shop('match.by_title = "suggest"', "bolt")
    site.deliver(titled(NICKNAME))
    site.deliver(titled(NICKNAME), name="bolt")
    for word, expected in (("accept", None), ("pin", "PHONE by title")):
        site.run("match", "load", site.write("one.csv", f"shop,offer,decision,product\nbolt,A0,{word},PHONE\n"), status=0)
        site.run("import", status=0)
        assert matches(site) == [expected] and matches(site, "bolt") == ["PHONE by pin"]


def test_an_article_that_the_catalogue_lacks_speaks_against_its_sibling(site):
    title = "Brio Kettle 1.7 l steel refurbished"
    coded(site)
    site.deliver(titled(title))
    assert matches(site) == ["KETTLE by title"]
    site.deliver(titled(title, gtin=gtin(99)), name="bolt")
    assert matches(site) == [None]
    assert "which another shop sells and the catalogue lacks" in review(site)[0]["candidates"][0]["evidence"]


def test_a_price_far_from_the_other_shops_counts_against_a_match(site):
    coded(site)
    site.deliver(titled(PRODUCTS["TV"], gtin=CODES["TV"], price="400"), name="bolt")
    prices = {"330": True, "520": True, "39": False, "1500": False}
    site.deliver([{"id": f"A{price}", "title": PRODUCTS["TV"], "price": f"{price}.95"} for price in prices])
    assert {key[1:]: bool(product) for key, product in site.column("product_id").items()} == prices
    assert all("The price is far" in line["candidates"][0]["evidence"] for line in review(site))


def test_the_evidence_names_what_differs(site):
    site.catalog(products({**PRODUCTS, "KETTLE": "Brio Kettle BK1700X red"}), LENIENT)
    site.deliver(titled("Norrsken NX-43E302BX 43 inch LED TV", "Brio Kettle BK1700X white"))
    evidence = {line["id"]: line["candidates"][0]["evidence"] for line in review(site)}
    assert "The model codes differ: NX-43E302BX and NX-43E302B." in evidence["A0"]
    assert 'The colours differ: "white" and "red".' in evidence["A1"]


def test_the_threshold_is_a_setting_and_a_dry_run_previews_its_change(site):
    site.catalog(products(), LENIENT)
    site.deliver(titled(PRODUCTS["TV"], "Brio Kettle steel", "Garden hose"))
    sure, unsure = (line["candidates"][0]["confidence"] for line in review(site)[:2])
    assert sure > 0.99 > unsure > 0.5
    for percent, matched, note in ((50, 2, "2 offers would get a product"), (99, 1, "1 offer would lose")):
        before = matches(site)
        site.shop(f"{ACCEPT}min_confidence_percent = {percent}")
        preview = site.fetch("--dry-run")
        assert preview["matched"] == matched and note in " ".join(preview["notes"]) and matches(site) == before
        assert note in " ".join(site.run("import", "--dry-run", status=0).stdout.split())
        assert site.fetch()["matched"] == matched


def test_the_audit_measures_titles_on_offers_that_codes_have_matched(site):
    site.catalog(products({**PRODUCTS, "OLD": PRODUCTS["KETTLE"] + " 2019"}, **CODES, OLD=gtin(50)), LENIENT)
    assert "nothing to measure" in site.run("match", "audit", status=2).stderr
    rows = [(PRODUCTS["TV"], CODES["TV"]), ("Mystery box", CODES["INK"]), (PRODUCTS["SHOE"], CODES["MIXER"]),
            (PRODUCTS["KETTLE"] + " 2019", gtin(50))]
    site.deliver([{"id": f"A{at}", "title": title, "gtin": code, "price": "10"} for at, (title, code) in enumerate(rows)])
    line, = (line for line in site.json("match", "audit") if line["min_confidence_percent"] == 50)
    assert (line["sample"], line["precision"], line["recall"], line["wrong_if_missing"]) == (4, 0.6667, 0.5, 0.5)
    assert "by code:  MIXER" in site.run("match", "audit", "acme", status=0).stdout
    assert site.json("match", "audit", "--sample", "2")[0]["sample"] == 2


def test_ignored_offers_brands_and_categories_leave_the_review_and_stay_online(site):
    def after(words):
        site.run("match", *words, status=0)
        return sorted(line["id"] for line in review(site))

    site.catalog(products(), LENIENT)
    rows = [{"id": f"A{at}", "title": f"Thing {at}", "price": "1", "brand": brand, "category": category}
            for at, (brand, category)
            in enumerate([("Zed", ""), ("ZED", ""), ("", "Toys > Dolls"), ("", "Toys"), ("", "Toyshop"), ("", "")])]
    site.deliver(rows[1:])
    assert after(["ignore", "acme", "A5"]) == ["A1", "A2", "A3", "A4"]
    assert after(["ignore", "acme", "--category", "toys"]) == ["A1", "A4"]
    assert after(["ignore", "acme", "--brand", "zed"]) == ["A4"]
    site.deliver(rows)
    assert "1 of 1 unmatched offer, beside 5 that are ignored" in site.run("match", "review", status=0).stdout
    saved = site.write("saved.csv", site.run("match", "export", status=0).stdout)
    assert after(["clear", "acme", "--brand", "Zed"]) == ["A0", "A1", "A4"]
    assert after(["clear", "acme", "A5"]) == ["A0", "A1", "A4", "A5"]
    assert after(["load", saved]) == ["A4"] and len(site.offers()) == 6
    for words in (["ignore", "acme"], ["ignore", "acme", "A1", "--brand", "Zed"], ["clear", "acme", "--brand", "None"]):
        site.run("match", *words, status=2)


def test_sure_suggestions_are_accepted_together_after_a_preview(site):
    site.catalog(products(), LENIENT)
    site.deliver(titled(PRODUCTS["TV"], PRODUCTS["INK"], PRODUCTS["SHOE"], "Norrsken NX-43E303B 43 inch LED TV"))
    site.run("match", "ignore", "acme", "A2", status=0)
    assert {line["id"]: line["product_id"] for line in site.json("match", "accept", "--above", "90", "--dry-run")} == {
        "A0": "TV", "A1": "INK"}
    assert matches(site) == [None] * 4
    assert "Accepted 2 suggestions." in site.run("match", "accept", "--above", "90", status=0).stdout
    assert matches(site) == ["TV by pin", "INK by pin", None, None]
    site.run("match", "accept", "--above", "0", status=2)


def test_offers_that_are_one_article_stand_together(site):
    site.catalog(products(), LENIENT)
    for name, (title, code) in {"acme": ("Hose", gtin(9)), "bolt": ("Schlauch", gtin(9)), "cato": ("Hose", gtin(8))}.items():
        site.deliver([{"id": "H", "title": title, "gtin": code, "price": "1"},
                      {"id": "R", "title": "Rake" if name == "acme" else "RAKE!", "gtin": "", "price": "1"}], name=name)
    articles = {}
    for line in review(site):
        articles.setdefault(line["article"], []).append(line["shop"][0] + line["id"])
    assert sorted(articles.values()) == [["aH", "bH"], ["aR", "bR", "cR"], ["cH"]]


def test_a_new_product_finds_its_offers_among_many(site):
    site.catalog(products(), ACCEPT + LENIENT)
    site.deliver(titled(*(f"Sonar Deck SD-{number}00X turntable" for number in range(1000, 2000))))
    for titles, expected in (({"DECK": "Sonar Deck SD-150000X turntable"}, [("A500", "DECK")]),
                             ({"DECK": "Sonar Deck SD-160000X turntable"}, [("A600", "DECK")]), ({}, [])):
        site.catalog(products({**PRODUCTS, **titles}), ACCEPT + LENIENT)
        site.run("import", "catalog", status=0)
        assert site.sql("SELECT id, product_id FROM published_offers WHERE product_id IS NOT NULL") == expected


def test_the_daemon_keeps_a_large_review_ranked(site):
    def first(count, *flags):
        return [(line["shop"], line["id"], [one["product_id"] for one in line["candidates"]])
                for line in site.json("match", "review", "--limit", count, *flags) if line["type"] == "offer"]

    def wait_for(expected):
        wait_until(lambda: site.sql("SELECT min(promise IS NOT NULL AND NOT due) FROM review_queue") == [(1,)]
                   and first(len(expected)) == expected)
        assert first(len(expected), "--all") == expected

    for name in ("acme", "bolt"):
        site.write(f"shops/{name}.toml", "push = true\n" + LENIENT)
    with Api(site, "") as api:
        api.call("upsert", "catalog", "TV", {"title": PRODUCTS["TV"]})
        api.push(titled(*(f"Widget {number}" for number in range(2500)), "Sonar Deck SD-200 turntable", brand="Wid")
                 + [{"id": "T", "title": "Norrsken NX-43E302B", "price": "10.00", "brand": "", "gtin": gtin(5)}])
        wait_for([("acme", "T", ["TV"])])
        api.call("upsert", "bolt", "T", {"title": "Telly", "price": "10.00", "gtin": gtin(5)})
        wait_for([("acme", "T", ["TV"]), ("bolt", "T", [])])
        missing, = (line for line in site.json("match", "review", "--limit", "5") if line["type"] == "missing_gtin")
        assert missing["shops"] == ["acme", "bolt"]
        site.run("match", "pin", "acme", "T", "TV", "--gtin", status=0)
        api.call("upsert", "catalog", "DECK", {"title": "Sonar Deck SD-200"})
        wait_for([("acme", "A2500", ["DECK"])])
        site.run("match", "ignore", "acme", "--brand", "wid", status=0)
        assert first(5) == [] and "beside 2,501 that are ignored" in site.run("match", "review", status=0).stdout


@pytest.mark.parametrize("count", [30, 1001])
def test_the_missing_gtins_come_in_pages_whether_the_daemon_has_ranked_them_or_not(site, count):
    site.catalog(products(), LENIENT)
    rows = [{"id": f"A{number}", "title": "Widget", "price": "10.00", "gtin": gtin(number)} for number in range(count)]
    for name in ("acme", "bolt"):
        site.deliver(rows, name=name)
    with Api(site, "") as api:
        wait_until(lambda: count < 1000 or site.sql("SELECT count(promise) FROM review_queue") == [(2 * count,)])
        pages = [Session(api, api.admin).get("/review", missing=page).text for page in (1, 2)]
    listed = [code for page in pages for code in re.findall(r'<td class="tight">(\d+)</td>', page)]
    assert listed == [row["gtin"] for row in rows[:50]]
    assert "missing=2#missing" in pages[0] and ("missing=3" in pages[1]) == (count > 50)


def test_a_match_by_title_returns_when_a_pin_for_its_gtin_is_cleared(site):
    site.catalog(products(), ACCEPT + LENIENT)
    site.deliver(titled(PRODUCTS["TV"], gtin=gtin(9)))
    for words, expected in (("pin acme A0 INK --gtin", "INK by pin"), ("clear acme A0 --gtin", "TV by title")):
        site.run("match", *words.split(), status=0)
        site.run("import", status=0)
        assert matches(site) == [expected]


def test_packs_accessories_and_other_fits_take_a_person_in_several_languages(site):
    siblings = {"Pasta Bella Spaghetti 500 g": "Pasta Bella Spaghetti 500 g x12",
                "Bruis Cola 1.5 l": "Lot de 6 Bruis Cola 1.5 l",
                "Helder Fono X24 noir": "Helder Fono X24 noir coque", "Loper Air 90 Herren 42": "Loper Air 90 Damen 42",
                "Katoen Shirt Supima white M": "Katoen Shirt Supima white S"}
    site.catalog(products({f"P{at}": title for at, title in enumerate(siblings)}), ACCEPT + LENIENT)
    site.deliver(titled(*siblings, *siblings.values()))
    assert matches(site) == [f"P{at} by title" for at in range(5)] + [None] * 5
