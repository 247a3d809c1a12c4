"""Matching by title, and the operator's decisions."""

import pytest

from api import Api, apply
from world import csv, gtin, wait_until

PRODUCTS = {
    "TV": "Norrsken NX-43E302B 43 inch LED TV", "PHONE": "Helder Fono 8 64GB", "BATTERY": "Voltix Ultra AA battery",
    "INK": "Printa PG-40 Black Ink Cartridge", "KETTLE": "Brio Kettle 1.7 l steel", "SHOE": "Loper Zoom 38 size 42",
    "MIXER": "Kärcher Mixer Größe M",
}
LENIENT = "[guards]\nmax_unmatched_percent = 100\nmax_shrink_percent = 100\nmax_removed_percent = 100\n"
ACCEPT = '[match]\nby_title = "accept"\n'


def products(titles=PRODUCTS, **gtins):
    return [{"id": key, "title": title, "gtin": gtins.get(key, "")} for key, title in titles.items()]


def titled(*titles, **fields):
    return [{"id": f"A{number}", "title": title, "price": "10.00", **fields} for number, title in enumerate(titles)]


def matches(site, name="acme"):
    found = [(offer["product_id"], offer["matched_by"]) for offer in site.offers(name).values()]
    assert site.status(name)["matched"] == sum(product is not None for product, _ in found)
    return [product and f"{product} by {kind}" for product, kind in found]


def review(site, kind="offer"):
    return [line for line in site.json("match", "review") if line["type"] == kind]


def test_by_default_a_title_only_suggests(site):
    site.catalog(products(), LENIENT)
    site.deliver(titled("Garden hose", "Norrsken NX-43E303B 43 inch LED TV", "norrsken nx 43e302b television"))
    assert matches(site) == [None] * 3
    sure, *others = review(site)
    assert sure["id"] == "A2" and all(one["confidence"] < 0.5 for other in others for one in other["candidates"])
    best, = sure["candidates"]
    assert best["product_id"] == "TV" and best["confidence"] > 0.9
    assert best["evidence"] == "Many words agree. Both have the model code NX-43E302B."
    assert "3 of 3 unmatched offers" in site.run("match", "review", status=0).stdout
    site.shop('[match]\nby_title = "off"')
    assert [line["candidates"] for line in review(site)] == [[]] * 3


def test_accept_takes_other_spellings_and_no_sibling(site):
    same = {"NORRSKEN NX43E302B television": "TV", "Helder Fono 8 64 GB space grey": "PHONE",
            '"brio kettle 1,7l steel"': "KETTLE",
            "KARCHER mixer grosse M": "MIXER"}
    siblings = ["Norrsken NX-43E303B 43 inch LED TV", "Norrsken NX-49E302B 49 inch LED TV",
                "Norrsken NX-43E302W 43 inch LED TV",
                "Helder Fono 8 256GB", "Helder Fono 7 64GB", "Helder Fono 8 Plus 64GB", "Helder Fono 8+ 64GB",
                "Case for Helder Fono 8 64GB", "Voltix Ultra AAA battery", "Voltix Ultra AA battery 4-pack",
                "Printa PG-40 Black Ink Cartridge twin pack", "Printa PG-50 Black Ink Cartridge", "Brio Kettle 1.2 l steel",
                "Loper Zoom 38 size 43", "!!!", "x" * 5000]
    site.catalog(products(), ACCEPT + LENIENT)
    site.run("import", "catalog", status=0)
    assert site.deliver(titled(*same, *siblings), "--dry-run")["matched"] == site.fetch()["matched"]
    assert {offer["title"]: offer["product_id"] for offer in site.offers().values() if offer["matched_by"] == "title"} == {
        title.strip('"'): product for title, product in same.items()}


def test_a_lone_difference_a_pack_another_brand_or_another_part_number_takes_a_person(site):
    titles = {"COFFEE": "Bonen Aroma Rood filterkoffie 500 g", "TYRE": "Rollo Prima 4 205/55 R16 91V",
              "DRILL": "Boris DDF484Z cordless drill 18V", "PHONES": "Sonar WH-1000XM5 headphones black",
              "NAPPIES": "Droog Baby-Dry luiers maat 4 174 stuks"}
    site.catalog([{"id": key, "title": title, "brand": title.split()[0], "mpn": "WH1000XM5B" * (key == "PHONES")}
                  for key, title in titles.items()], ACCEPT + LENIENT)
    same = titled("Bonen Aroma Rood Filterkoffie 500 gram", "Droog Baby Dry maat 4 - 174 luiers", brand="", mpn="")
    siblings = titled("Bonen Aroma Rood filterkoffie 6 x 500 g", "Bonen Aroma Rood filterkoffie cafeïnevrij 500 g",
                      "Rollo Prima 4 205/55 R16 91H", "Rollo Prima 4 205/55 R17 91V", "Set van 4 " + titles["TYRE"],
                      "Boris DDF484ZJ cordless drill 18V", "Brushes for " + titles["DRILL"],
                      "Sonar WF-1000XM5 headphones black", brand="", mpn="")
    siblings += titled(titles["PHONES"], brand="Sonar", mpn="WH1000XM4B") + titled(titles["DRILL"], brand="Hoes", mpn="")
    site.deliver([{**row, "id": f"A{at:02}"} for at, row in enumerate(same + siblings)])
    assert matches(site) == ["COFFEE by title", "NAPPIES by title"] + [None] * len(siblings)
    assert "% sure: " in site.run("explain", "acme", "A00", status=0).stdout


@pytest.mark.parametrize("title, holds", [("Helder Fono 8 64GB black", True), ("Helder Fono 8 Pro 64GB", False),
                                          ("Case for Helder Fono 8 64GB", False)])
def test_some_added_words_make_another_article(site, title, holds):
    site.catalog(products(), LENIENT)
    site.deliver(titled(PRODUCTS["PHONE"]))
    site.run("match", "pin", "acme", "A0", "PHONE", status=0)
    site.deliver(titled(title))
    assert matches(site) == ["PHONE by pin" if holds else None]


def test_a_pin_lapses_when_the_catalogue_gives_its_id_to_another_product(site):
    site.catalog(products(TV=gtin(1)), LENIENT)
    site.deliver(titled("Telly"))
    site.run("match", "pin", "acme", "A0", "TV", status=0)
    for title, code, expected in ((PRODUCTS["TV"], gtin(2), "TV by pin"), ("Frying pan", gtin(3), None)):
        site.catalog(products({**PRODUCTS, "TV": title}, TV=code), LENIENT)
        site.run("import", "catalog", status=0)
        assert matches(site) == [expected]


def test_a_loaded_decision_undoes_no_later_one_and_keeps_its_time(site):
    site.catalog(products(), LENIENT)
    site.deliver(titled("Telly", "Ink"))
    site.run("match", "forbid", "acme", "A0", "TV", status=0)
    lines = "acme,A0,pin,TV,2020-01-01\nacme,A1,pin,INK,yesterday\nacme,A1,pin,INK,2999-01-01\n"
    done = site.run("match", "load", site.write("old.csv", "shop,offer,decision,product,time\n" + lines), status=1)
    assert "meanwhile been forbidden" in done.stderr and done.stderr.count("no past time") == 2
    assert matches(site) == [None, None]


def test_a_name_is_of_one_brand_only(site):
    site.configure('[match]\nbrand_aliases = { HP = ["X"], Dell = ["x"] }')
    assert "a name of" in site.run("config", status=2).stderr


def test_twins_in_the_catalogue_leave_it_to_the_operator(site):
    site.catalog(products({**PRODUCTS, "TWIN": PRODUCTS["TV"]}), ACCEPT + LENIENT)
    site.deliver(titled(PRODUCTS["TV"]))
    assert matches(site) == [None] and [one["product_id"] for one in review(site)[0]["candidates"]] == ["TV", "TWIN"]


def test_a_title_never_overrides_or_contradicts_a_code(site):
    site.catalog(products(TV=gtin(1), INK=gtin(2), SHOE=gtin(3), BATTERY=gtin(3)), ACCEPT + LENIENT)
    rows = titled(PRODUCTS["TV"], PRODUCTS["TV"], PRODUCTS["TV"], PRODUCTS["KETTLE"], PRODUCTS["SHOE"])
    site.deliver([{**row, "gtin": code} for row, code in zip(rows, (gtin(2), gtin(9), "8.71E+12", gtin(9), gtin(3)))])
    assert matches(site) == ["INK by gtin", None, "TV by title", "KETTLE by title", None]
    assert {line["id"]: [one["product_id"] for one in line["candidates"]] for line in review(site)} == {
        "A1": [], "A4": ["SHOE", "BATTERY"]}


def test_matches_by_title_follow_the_catalogue_and_the_setting(site):
    def after(rows, settings=ACCEPT):
        site.catalog(rows, settings + LENIENT)
        site.run("import", "catalog", status=0)
        return matches(site)

    site.catalog(products(), ACCEPT + LENIENT)
    site.deliver(titled(PRODUCTS["TV"], "Sonar Deck SD-200 turntable", gtin=gtin(9)))
    assert matches(site) == ["TV by title", None]
    assert after(products({**PRODUCTS, "DECK": "Sonar Deck SD-200"})) == ["TV by title", "DECK by title"]
    assert after(products({**PRODUCTS, "DECK": "Sonar Amp SA-1"}, TV=gtin(1))) == [None, None]
    assert after(products()) == ["TV by title", None]
    assert after(products(), "") == [None, None]
    assert after(products(INK=gtin(9))) == ["INK by gtin"] * 2


def test_the_daemon_does_so_too_and_the_stream_tells(site):
    site.write("shops/acme.toml", "push = true")
    with Api(site, ACCEPT + LENIENT) as api:
        api.push(titled(PRODUCTS["TV"], "Garden hose"))
        changes, cursor = api.changes("acme")
        api.call("upsert", "catalog", "TV", {"title": PRODUCTS["TV"]})
        wait_until(lambda: site.column("product_id")["A0"] == "TV")
        site.run("match", "pin", "acme", "A1", "TV", status=0)
        assert apply(changes + api.changes("acme", cursor)[0], {}) == site.offers()
        api.call("delete", "catalog", "TV")
        assert matches(site) == [None, None]


def test_decisions_take_effect_at_once_and_survive_imports_and_catalogue_changes(site):
    def decide(words):
        site.run("match", *words.split(), status=0)
        return matches(site)

    site.catalog(products(INK=gtin(2)), ACCEPT + LENIENT)
    rows = [{**row, "gtin": code} for row, code in zip(titled("Telly", "Ink", PRODUCTS["KETTLE"]), ("", gtin(2), ""))]
    site.deliver(rows)
    assert decide("pin acme A0 TV --note sure") == ["TV by pin", "INK by gtin", "KETTLE by title"]
    assert decide("forbid acme A1 INK") == ["TV by pin", None, "KETTLE by title"]
    assert decide("forbid acme A2 KETTLE") == ["TV by pin", None, None]
    assert [line["candidates"] for line in review(site)] == [[], []]
    site.catalog(products({**PRODUCTS, "TV": "Renamed"}, INK=f"{gtin(2)}|{gtin(3)}", TV=gtin(1)), ACCEPT + LENIENT)
    site.deliver(rows[1:])
    site.deliver([{**row, "price": "11.00", "title": row["title"] + " NEW"} for row in rows], "--full")
    assert matches(site) == ["TV by pin", None, None]
    told = site.run("explain", "acme", "A0", status=0).stdout
    assert "TV, pinned on" in told and "match pin A0 (TV) by" in told and "sure" in told
    assert decide("pin acme A1 SHOE")[1] == "SHOE by pin" and decide("clear acme A1 SHOE")[1] is None
    assert decide("clear acme A1")[1] == "INK by gtin" and decide("clear acme A2")[2] == "KETTLE by title"
    for words, complaint in [("pin acme A0 NOPE", "no product"), ("pin acme A9 TV", "no stored offer"),
                             ("clear acme A1", "Nothing is decided"), ("pin nobody A0 TV", "no shop")]:
        assert complaint in site.run("match", *words.split(), status=2).stderr


@pytest.mark.parametrize("title, code, holds", [
    ("Telly 43 inch black", gtin(7), True), ("Quite another name", gtin(7), True), ("black telly, 43 inch", "", True),
    ("Telly 43 inch black", gtin(8), False), ("Telly 43 inch white", "", False), ("Telly 49 inch black", "", False),
    ("Telly 43 inch black 2-pack", "", False), (PRODUCTS["KETTLE"], "", False)])
def test_a_pin_lapses_when_the_id_is_used_for_another_article(site, title, code, holds):
    site.catalog(products(), ACCEPT + LENIENT)
    site.deliver(titled("Telly 43 inch black", gtin=gtin(7)))
    site.run("match", "pin", "acme", "A0", "TV", status=0)
    site.deliver(titled(f'"{title}"', gtin=code, price="11.00"))
    assert matches(site) == (["TV by pin"] if holds else [None])
    assert holds or "another article" in review(site)[0]["why"]


def test_a_pin_whose_product_disappears_heads_the_review(site):
    site.catalog(products(), LENIENT)
    site.deliver(titled(PRODUCTS["INK"], "Telly"))
    site.run("match", "pin", "acme", "A1", "TV", status=0)
    for rows in (products()[1:], products()):
        site.catalog(rows, LENIENT)
        site.fetch()
        first = review(site)[0]
        assert matches(site) == [None, None] and first["id"] == "A1" and "left the catalogue" in first["why"]


def test_the_review_lists_gtins_that_several_shops_have_and_the_catalogue_lacks(site):
    site.catalog(products(TV=gtin(1)), LENIENT)
    for shop, numbers in (("a", (1, 2, 3, 4, 4)), ("b", (1, 2, 3)), ("c", (3,))):
        site.deliver([{"id": str(at), "price": "1", "gtin": gtin(number)} for at, number in enumerate(numbers)], name=shop)
    assert [(line["gtin"], line["shops"]) for line in review(site, "missing_gtin")] == [
        (gtin(3), ["a", "b", "c"]), (gtin(2), ["a", "b"])]


def test_decisions_go_out_and_come_back_as_csv(site):
    site.catalog(products(), LENIENT)
    site.deliver([{**row, "id": key} for row, key in zip(titled("Telly", "Ink", "Shoe"), ("-1", "007", "S"))])
    site.run("match", "pin", "--note", '=a, "b"', "acme", "--", "-1", "TV", status=0)
    site.run("match", "forbid", "acme", "007", "INK", status=0)
    saved = site.run("match", "export", status=0).stdout
    assert "\"'=a, " in saved
    for offer in ("-1", "007"):
        site.run("match", "clear", "acme", "--", offer, status=0)
    site.run("match", "load", site.write("saved.csv", saved), status=0)
    assert site.run("match", "export").stdout == saved and matches(site) == ["TV by pin", None, None]
    typed = ("\ufeffShop;Offer;Decision;Product;Title\r\nacme;S;Pin;SHOE;\r\nacme;S;pin;NOPE;\r\nnobody;S;pin;TV;\r\n"
             "acme;007;pin;INK;Toner\r\nacme;S;maybe;TV;\r\n")
    done = site.run("match", "load", site.write("typed.csv", typed), status=1)
    assert [f"Line {line}:" in done.stderr for line in range(2, 7)] == [False] + [True] * 4
    assert matches(site) == ["TV by pin", None, "SHOE by pin"]
    assert "needs the columns" in site.run("match", "load", site.write("odd.csv", "a,b\n1,2\n"), status=2).stderr


def test_brand_aliases_hold_for_part_numbers_and_titles(site):
    rows = [{"id": "P", "title": "HP Envy Lamp", "brand": "HP", "mpn": "X1"},
            {"id": "Q", "title": "HP Omen Fan", "brand": "", "mpn": ""}]
    site.catalog(rows, ACCEPT + LENIENT)
    site.deliver(csv([{"id": "A", "price": "1", "title": "Thing", "brand": "hewlett packard", "mpn": "x-1"},
                      {"id": "B", "price": "1", "title": "Hewlett-Packard Omen Fan", "brand": "", "mpn": ""}]))
    for aliases, expected in (("", [None, None]),
                              ('brand_aliases = { HP = ["Hewlett-Packard"] }\n', ["P by mpn", "Q by title"]),
                              ("", [None, None])):
        site.catalog(rows, ACCEPT + aliases + LENIENT)
        site.fetch()
        assert matches(site) == expected
