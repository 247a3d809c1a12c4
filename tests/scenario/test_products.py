"""Products that are made here: grown from the shops' GTINs, or created by the operator."""

import random

import pytest

from api import Api
from world import csv, gtin, wait_until

GROW = "[catalog]\ngrow = true\n"
LENIENT = "".join(f"guards.max_{guard}_percent = 100\n" for guard in ("unmatched", "removed", "shrink"))
ARTICLES = ["Brio Kettle 1.7 l steel", "Norrsken NX-43E302B LED TV", "Voltix Ultra AA battery", "Loper Zoom running shoe"]


def made(number):
    return f"gtin-{gtin(number)}"


def row(number, title=None, **fields):
    return {"id": f"A{number}", "title": title or ARTICLES[number], "gtin": gtin(number), "price": "10.00", "brand": "",
            "mpn": "", "category": "", **fields}


def product(number, key=None, **fields):
    return {"id": key or f"P{number}", "title": f"Real {number}", "gtin": gtin(number), "brand": "", "mpn": "", **fields}


def with_check_digit(body):
    return body + str(-sum(int(digit) * (1 if place % 2 else 3) for place, digit in enumerate(body[::-1])) % 10)


def pages(site):
    return dict(site.sql("SELECT product_id, offers FROM published_products"))


def moves(site):
    return dict(site.sql("SELECT product_id, moved_to FROM moved_products"))


def grow_from(site, *shops):
    site.configure(GROW)
    for name, rows in zip(("acme", "bolt", "cato", "dune", "echo"), shops):
        site.shop(LENIENT, name)
        site.deliver(rows, name=name)


def real_catalog(site, rows):
    site.catalog(rows, "grow = true\n" + LENIENT.replace("guards.max_unmatched_percent = 100\n", ""))
    return site.fetch(name="catalog")


def test_from_three_shops_and_no_catalogue_to_product_pages_and_on_to_a_real_catalogue(site):
    site.configure(GROW)
    feeds = {"acme": [row(0, "BRIO KETTLE 1.7L steel - SALE!", brand="BRIO", category="Deals"), row(1), row(3)],
             "bolt": [row(0, brand="Brio", category="Kitchen"), row(1, "Norrsken Fernseher NX43E302B"), row(2)],
             "cato": [row(0, brand="Brio", category="Kitchen", price="9.00"), row(2)]}
    for name, rows in feeds.items():
        site.shop(name=name)
        site.write(f"{name}.feed", csv(rows))
    assert "made 3 products" in site.run("import", status=0).stdout
    assert pages(site) == {made(0): 3, made(1): 2, made(2): 2}
    assert site.sql("SELECT title, brand, category, lowest_price FROM published_products "
                    f"WHERE product_id = '{made(0)}'") == [
        (ARTICLES[0], "Brio", "Kitchen", 9)]
    assert "No other shop has" in site.run("explain", "acme", "A3", status=0).stdout
    assert "not in the settings" not in site.run("status", status=0).stdout

    assert real_catalog(site, [product(0), product(1), product(3)])["outcome"] == "published"
    assert pages(site) == {"P0": 3, "P1": 2, made(2): 2, "P3": 1}
    assert moves(site) == {made(0): "P0", made(1): "P1"}
    assert site.sql("SELECT count(*), count(product_id) FROM published_offers") == [(8, 8)]
    assert site.fetch("--full", name="catalog")["outcome"] == "unchanged"
    site.run("verify", status=0)


def test_a_made_product_follows_the_catalogue_there_and_back_under_its_old_id(site):
    grow_from(site, [row(0)], [row(0)])
    others = [product(9)]
    site.catalog(others, "grow = true\n" + LENIENT)
    for key, expected in (("P0", {made(0): "P0"}), ("Q0", {made(0): "Q0"}), (None, {})):
        site.write("catalog.csv", csv(others + [product(0, key)] * bool(key)))
        site.run("import", "catalog", status=0)
        assert (pages(site), moves(site)) == ({key or made(0): 2}, expected)


def test_decisions_matches_by_title_and_daily_prices_go_with_the_offers(site):
    grow_from(site, [row(0)], [row(0)])
    site.shop(LENIENT + 'match.by_title = "accept"', "cato")
    site.deliver([row(0, gtin=""), row(1, "Water boiler", gtin=""), row(2, gtin=gtin(0)), row(3, gtin=gtin(3))], name="cato")
    for words in (f"pin cato A1 {made(0)}", f"forbid cato A2 {made(0)}", f"pin cato A3 {made(0)} --gtin"):
        site.run("match", *words.split(), status=0)
    site.deliver([row(0, price="7.00")], name="dora")
    site.deliver([row(0, gtin=gtin(7))], name="dora")
    real_catalog(site, [product(0, title="Brio steel kettle 1.7 l")])
    assert site.column("product_id", "cato") == {"A0": "P0", "A1": "P0", "A2": None, "A3": "P0"}
    assert site.sql("SELECT lowest_price FROM product_prices_daily WHERE product_id = 'P0'")[0] == (7,)


def test_the_catalogue_can_take_over_a_made_id(site):
    grow_from(site, [row(0)], [row(0)])
    real_catalog(site, [product(0, made(0)), product(9)])
    site.deliver([row(0, "Brio Kettle steel")])
    assert site.sql("SELECT product_id, title, offers FROM published_products") == [(made(0), "Real 0", 2)]
    real_catalog(site, [product(0, made(0), title="Renamed"), product(9)])
    assert pages(site) == {made(0): 2} and not moves(site)
    site.run("verify", status=0)


def test_a_rollback_or_removal_of_the_catalogue_leaves_the_made_products(site):
    first = real_catalog(site, [product(8), product(9)])["run"]
    for name in ("acme", "bolt"):
        site.deliver([row(0), row(1)], name=name)
    real_catalog(site, [product(1), product(8), product(9)])
    site.run("rollback", "catalog", first, status=0)
    site.run("import", "acme", status=0)
    assert pages(site) == {made(0): 2, made(1): 2}
    site.run("remove", "catalog", status=0)
    assert pages(site) == {made(0): 2, made(1): 2}
    site.run("verify", status=0)


@pytest.mark.parametrize("code", [with_check_digit(body) for body in (
    "200123456789", "299000000017", "020123456789", "21234567890", "41234567890", "2123456", "123456789012", "111111111111",
    "999999999999", "981234567890")])
def test_fillers_and_codes_for_one_shop_make_no_product(site, code):
    grow_from(site, [row(0, gtin=code)], [row(0, gtin=code)])
    assert site.column("gtin")["A0"].lstrip("0") == code.lstrip("0") and not pages(site)


@pytest.mark.parametrize("first, second, agree", [
    ("Brio Kettle 1.7 l steel", "Kettle Brio, steel", True), ("Brio Kettle", "Brio Toaster", False),
    ("Norrsken NX-43E302B TV", "Téléviseur NX43E302B", True), ("Garden hose 20 m", "USB cable 20 m", False),
    ("Voltix battery", "Voltix battery 4-pack", False), ("Kettle", "KETTLE", True), ("Article 1", "Article 2", False),
    ("Helder Fono 8 black", "Case for Helder Fono 8 black", False), ("Galletas Rellenas", "Gall. Rellena", True),
    ("Alimento Gato Pescado", "Alimento Para Gatos Pescado Seco", True), ("Juice 1 l", "Juice 2 l", False)])
def test_titles_have_to_agree(site, first, second, agree):
    grow_from(site, [row(0, f'"{first}"', brand="Brio")], [row(0, f'"{second}"')])
    assert pages(site) == ({made(0): 2} if agree else {})


def test_one_shop_is_not_enough_and_nor_are_two_that_use_the_gtin_for_anything(site):
    anything = [row(number, gtin=gtin(7)) for number in range(3)]
    grow_from(site, [row(3), row(3, id="B3"), *anything], anything)
    assert not pages(site)


@pytest.mark.parametrize("shops, reason", [
    ([[row(0)]], "No other shop has"),
    ([[row(0, gtin="1234567890128")]] * 2, "is a filler"),
    ([[row(0, "Brio Kettle")], [row(0, "Garden hose")]], 'bolt has "Garden hose"'),
    ([[row(0), row(1, gtin=gtin(0))]] * 2, "a shop has that GTIN on unrelated articles"),
    ([[row(0)], [{**row(0), "title": ""}]], "too few shops give it a title")])
def test_explain_says_why_a_gtin_has_made_no_product(site, shops, reason):
    grow_from(site, *shops)
    assert reason in " ".join(site.run("explain", "acme", "A0", status=0).stdout.split())


def test_a_product_grows_from_the_shops_that_agree_and_goes_when_its_gtin_turns_out_to_be_a_placeholder(site):
    anything = [row(0), row(1, gtin=gtin(0))]
    grow_from(site, [row(1, gtin=gtin(0))], [row(0)], [row(0), row(2, gtin=gtin(0))], [row(0)])
    assert pages(site) == {made(0): 3} and site.column("product_id") == {"A1": None}
    assert "names another article" in " ".join(site.run("explain", "acme", "A1", status=0).stdout.split())
    site.deliver([row(1, gtin=gtin(0), price="11.00")])
    assert pages(site) == {made(0): 3}
    site.deliver(anything, name="dune")
    assert not pages(site) and len(site.offers("dune")) == 2


@pytest.mark.parametrize("cut_off",
                         ["Helder Mermelada Organica De Arandanos L . . .", "Helder Mermelada Organica De Arandanos Lig"])
def test_a_cut_off_title_agrees_and_does_not_name_the_product(site, cut_off):
    whole = "Mermelada de arandano light Helder organica 240 g"
    grow_from(site, [row(0, cut_off)], [row(0, cut_off)], [row(0, whole)])
    assert site.sql("SELECT title, offers FROM published_products") == [(whole, 3)]


def test_the_title_follows_the_shops_and_the_id_stays(site):
    grow_from(site, [row(0, "Brio Kettle")], [row(0, "Brio Kettle steel")], [row(0, "Brio Kettle steel")])
    assert site.sql("SELECT product_id, title FROM published_products") == [(made(0), "Brio Kettle steel")]
    site.configure("")
    for name in ("bolt", "cato"):
        site.deliver([row(1)], name=name)
    assert pages(site) == {made(0): 1}


def test_an_article_that_the_catalogue_has_by_its_part_number_gets_no_second_product(site):
    real_catalog(site, [product(9, gtin="", brand="Brio", mpn="K17")])
    site.deliver([row(0, brand="Brio", mpn="K17"), row(1, brand="Norrsken", mpn="N1")])
    site.deliver([row(0), row(1)], name="bolt")
    assert pages(site) == {"P9": 1, made(1): 2}
    assert "acme A0 has that GTIN, and is product P9" in " ".join(site.run("explain", "bolt", "A0", status=0).stdout.split())
    real_catalog(site, [product(9, gtin="", brand="Brio", mpn="K17"), product(8, gtin="", brand="Norrsken", mpn="N1")])
    assert pages(site) == {"P9": 1, "P8": 1, made(1): 1}


def test_only_offers_that_wait_for_a_second_shop_are_spared_by_the_guard(site):
    real_catalog(site, [product(9)])
    assert site.deliver([row(number) for number in range(4)])["outcome"] == "published"
    assert site.deliver([row(number, gtin="") for number in range(4)], name="bolt")["outcome"] == "held"
    site.configure(GROW)
    assert site.fetch(name="bolt")["outcome"] == "published"
    site.deliver([row(number) for number in range(4)], name="bolt")
    lost = site.deliver([row(number, gtin="", category="x" * 13) for number in range(4)], name="bolt")
    assert lost["outcome"] == "held" and "would lose their match" in lost["reasons"][0]["message"]


def test_the_order_of_imports_does_not_matter(site):
    chance = random.Random(20)
    site.configure(GROW)
    for _ in range(25):
        name = chance.choice(("acme", "bolt", "cato"))
        site.shop(LENIENT, name)
        site.deliver([row(number) for number in chance.sample(range(4), 2)], name=name)
        if chance.random() < 0.3:
            site.catalog([product(number) for number in (9, *chance.sample(range(4), 2))], "grow = true\n" + LENIENT)
            site.run("import", "catalog", status=0)
        assert not site.sql("SELECT gtin FROM published_offers GROUP BY 1 "
                            "HAVING count(*) > 1 AND (count(product_id) < count(*) OR count(DISTINCT product_id) > 1)")
        assert not moves(site).keys() & pages(site).keys()
    site.run("verify", status=0)


def test_the_daemon_grows_the_catalogue_and_postgresql_has_the_moves(site, postgres):
    for name in ("acme", "bolt"):
        site.write(f"shops/{name}.toml", "push = true")
    with Api(site, GROW + postgres.sink()) as api:
        for name in ("acme", "bolt"):
            api.call("upsert", name, "A0", row(0))
        wait_until(lambda: postgres.sql("SELECT product_id, offers FROM published_products") == [(made(0), 2)])
        api.call("upsert", "catalog", "P0", product(0))
        assert pages(site) == {"P0": 2}
        wait_until(lambda: postgres.sql("SELECT product_id, moved_to FROM moved_products") == [(made(0), "P0")])
        api.call("delete", "catalog", "P0")
        wait_until(lambda: postgres.sql("SELECT product_id, offers FROM published_products") == [(made(0), 2)])
        assert not postgres.sql("SELECT * FROM moved_products")


def create(site, *words):
    return site.json("match", "create", *words)[0]["product_id"]


def test_a_created_product_stays_beside_a_catalogue_and_takes_later_offers(site):
    site.catalog([product(9)])
    for name in ("acme", "bolt"):
        site.shop(LENIENT, name)
    rows = [row(0), row(1, gtin="", brand="Norrsken", mpn="NX-43"), row(2, gtin=""), row(3, gtin=gtin(9))]
    site.deliver(rows)
    ids = [create(site, "acme", "A0", "--title", "Kettle", "--category", "Kitchen"), create(site, "acme", "A1"),
           create(site, "acme", "A2")]
    assert "is product P9 already" in site.run("match", "create", "acme", "A3", status=2).stderr
    site.catalog([product(8), product(9)])
    site.deliver(rows, name="bolt")
    assert pages(site) == {made(0): 2, ids[1]: 2, ids[2]: 1, "P9": 2}
    assert site.sql("SELECT title FROM published_products WHERE category = 'Kitchen'") == [("Kettle",)]
    site.catalog([product(0), product(8, brand="NORRSKEN", mpn="nx43"), product(9)])
    site.run("import", status=0)
    assert moves(site) == {made(0): "P0", ids[1]: "P8"} and pages(site) == {"P0": 2, "P8": 2, ids[2]: 1, "P9": 2}


def test_a_discarded_product_does_not_grow_again(site):
    grow_from(site, [row(0)], [row(0)])
    site.run("match", "discard", made(0), status=0)
    site.deliver([row(0)], name="cato")
    assert not pages(site) and "discarded" in site.run("explain", "cato", "A0", status=0).stdout
    assert "no product" in site.run("match", "discard", made(0), status=2).stderr
    assert create(site, "cato", "A0") == made(0) and pages(site) == {made(0): 3}


def test_a_pin_for_a_gtin_holds_for_all_offers_present_and_future(site):
    site.catalog([product(1), product(8), product(9)], LENIENT)
    for name in ("acme", "bolt", "cato"):
        site.shop(LENIENT, name)
    for name in ("acme", "bolt"):
        site.deliver([row(0), row(1), row(2, gtin="")], name=name)
    for words in ("acme A0 P9 --gtin", "acme A1 P9 --gtin", "bolt A0 P8"):
        site.run("match", "pin", *words.split(), status=0)
    site.deliver([row(0)], name="cato")
    assert pages(site) == {"P9": 4, "P8": 1} and site.column("matched_by", "cato") == {"A0": "pin"}
    assert "no valid GTIN" in site.run("match", "pin", "acme", "A2", "P9", "--gtin", status=2).stderr
    saved = site.run("match", "export", status=0).stdout
    site.run("match", "clear", "*", gtin(1), "--gtin", status=0)
    assert pages(site) == {"P9": 2, "P8": 1, "P1": 2}
    site.run("match", "load", site.write("saved.csv", saved), status=0)
    assert pages(site) == {"P9": 4, "P8": 1} and site.run("match", "export").stdout == saved
    site.catalog([product(1), product(8)], LENIENT)
    site.run("import", "catalog", status=0)
    assert pages(site) == {"P8": 1, "P1": 2} and site.run("match", "export").stdout.count("lapsed") == 2


def test_two_brands_do_not_agree(site):
    grow_from(site, [row(0, "Loper 501 Jeans W32 L34", brand="Loper")], [row(0, "Texa Jeans W32 L34", brand="Texa")])
    assert not pages(site)


def test_the_days_of_a_removed_offer_go_to_the_real_product_too(site):
    grow_from(site, [row(0, price="7.00"), row(1)], [row(0)])
    site.deliver([row(1)])
    real_catalog(site, [product(0)])
    assert site.sql("SELECT lowest_price, offers FROM product_prices_daily WHERE product_id = 'P0' LIMIT 1") == [(7, 2)]


def test_a_grown_product_moves_when_all_its_offers_do_so_by_their_part_number(site):
    coded = [row(0, brand="Brio", mpn="K17")]
    grow_from(site, coded, coded)
    real_catalog(site, [product(9, gtin="", brand="Brio", mpn="K17")])
    assert (pages(site), moves(site)) == ({"P9": 2}, {made(0): "P9"})


def test_a_gtin_that_two_real_products_have_moves_nothing(site):
    grow_from(site, [row(0)], [row(0)])
    site.catalog([product(0), product(0, "Q0")], "grow = true\n" + LENIENT)
    site.run("import", status=0)
    assert not moves(site)


def test_a_takeover_with_the_same_values_counts_and_can_be_undone(site):
    grow_from(site, [row(0)], [row(0)])
    site.catalog([product(0, made(0), title=ARTICLES[0]), product(9)], "grow = true\n" + LENIENT)
    for name in ("acme", "bolt"):
        site.deliver([row(0, ARTICLES[0] + " CHEAP")], name=name)
    assert site.sql("SELECT title FROM published_products") == [(ARTICLES[0],)]
    site.write("catalog.csv", csv([product(9)]))
    site.run("import", status=0)
    assert site.sql("SELECT product_id, title FROM published_products") == [(made(0), ARTICLES[0] + " CHEAP")]


def test_a_created_product_never_takes_an_id_of_the_catalogue(site):
    grow_from(site, [row(0, gtin="")])
    first = create(site, "acme", "A0")
    real_catalog(site, [product(5, first)])
    site.run("match", "clear", "acme", "A0", status=0)
    assert create(site, "acme", "A0") != first
    assert real_catalog(site, [product(5, first), product(6)])["outcome"] == "published"


@pytest.mark.parametrize("second, expected", [("P9", "P9"), (made(0), made(0))])
def test_pins_for_gtins_in_a_chain_or_a_circle_lose_no_offer(site, second, expected):
    real_catalog(site, [product(9)])
    for name in ("acme", "bolt"):
        site.shop(LENIENT, name)
        site.deliver([row(0), row(1), row(2, gtin="")], name=name)
    lines = f"acme,A2,pin,{made(0)}\n*,{gtin(0)},pin,{made(1)}\n*,{gtin(1)},pin,{second}\n"
    site.run("match", "load", site.write("pins.csv", "shop,offer,decision,product\n" + lines), status=0)
    site.run("import", status=0)
    assert site.column("product_id")["A2"] == expected and all(site.column("product_id").values())


def test_a_forbidden_match_outlasts_a_move_there_and_back(site):
    grow_from(site, [row(0), row(1, gtin="")], [row(0)], [row(0)])
    site.catalog([product(9)], "grow = true\n" + LENIENT)
    site.run("import", status=0)
    for words in (f"forbid acme A0 {made(0)}", "forbid acme A1 P9", f"pin acme A1 {made(0)}", "pin bolt A0 P9 --gtin"):
        site.run("match", *words.split(), status=0)
    assert site.column("product_id") == {"A0": None, "A1": None}
    site.run("match", "clear", "*", gtin(0), status=0)
    assert pages(site) == {made(0): 2}


def test_the_daily_prices_come_back_to_a_product_that_grows_again(site):
    grow_from(site, [row(0)], [row(0)])
    site.shop(LENIENT, "cato")
    site.deliver([row(0, price="7.00"), row(1)], name="cato")
    site.deliver([row(1)], name="cato")
    real_catalog(site, [product(0), product(9)])
    real_catalog(site, [product(9)])
    site.approve(name="catalog")
    site.fetch()
    assert site.sql(f"SELECT min(lowest_price) FROM product_prices_daily WHERE product_id = '{made(0)}'") == [(7,)]
