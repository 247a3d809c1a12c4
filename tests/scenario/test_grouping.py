"""Products that grow from titles alone, and what the operator does to made products."""

import itertools

import pytest

from api import Api
from browser import chromium
from test_products import LENIENT, made, moves, pages
from world import Site, csv, gtin

ACCEPT = '[match]\nby_title = "accept"\n'
KETTLE, SAME_KETTLE = "Brio Aqua Kettle 1.7 l steel", "BRIO Kettle Aqua steel 1700 ml"
TV, SAME_TV = "Norrsken NX-43E302B LED TV", "Norrsken 43 inch NX43E302B smart television"


def start(site, catalog="", match=ACCEPT):
    site.configure(settings := f"[catalog]\ngrow = true\n{catalog}\n{match}")
    return settings


def write(site, shop, *titles, **fields):
    site.shop(LENIENT + "guards.max_field_lost_percent = 100", shop)
    site.write(f"{shop}.feed", csv([{"id": f"A{number}", "title": f'"{title}"', "price": "30.00", "gtin": "", **fields}
                                    for number, title in enumerate(titles)]))


def sell(site, shop, *titles, **fields):
    write(site, shop, *titles, **fields)
    assert site.fetch(name=shop)["outcome"] == "published"


def product_of(site, shop, offer="A0"):
    return site.column("product_id", shop)[offer]


def groups(site):
    rows = site.sql("SELECT product_id, shop || ' ' || id FROM published_offers WHERE product_id NOT NULL ORDER BY 1, 2")
    return sorted([name for _, name in group] for _, group in itertools.groupby(rows, lambda row: row[0]))


@pytest.fixture
def kettle(site):
    """The product of two shops' kettles."""
    start(site)
    sell(site, "acme", KETTLE, "Rake")
    sell(site, "bolt", SAME_KETTLE, "Hose")
    assert groups(site) == [["acme A0", "bolt A0"]]
    return product_of(site, "acme")


@pytest.mark.parametrize("one, other, obstacle", [
    (KETTLE, SAME_KETTLE, ""), (TV, SAME_TV, ""), ("Galletitas Rellenas Melba 120 Gr.", "Galletita rellena Melba 120g", ""),
    ("Helder Olive Oil Extra Virgin 1 l", "Helder Olive Oil Extra Virgin 750 ml", "the sizes differ"),
    ("Helder Cola Zero 33 cl", "Helder Cola Zero 6 x 33 cl", "the sizes differ"),
    ("Voltix Ultra AA battery", "Voltix Ultra AA battery 4-pack", "the packs differ"),
    (TV, TV.replace("302", "303"), "differ"), ("Helder Fono 8 64GB black", "Helder Fono 7 64GB black", "differ"),
    ("Helder Fono 8 64GB black", "Helder Fono 8 128GB black", "differ"),
    ("Helder Fono 8 64GB black", "Helder Fono 8 64GB white", "the colours differ"),
    ("Helder Fono 8 64GB", "Helder Fono 8 Plus 64GB", "the models differ"),
    ("Helder Fono 8 black", "Case for Helder Fono 8 black", "accessory"),
    ("Helder Campina Volle melk 1 l", "Helder Campina Halfvolle melk 1 l", "differs at its start"),
    ("Helder Greek Yogurt Creamy Peach 125 g", "Helder Greek Yogurt Creamy Strawberry 125 g", "but"),
    ("Brio Hard Lemon Sparkling Drink Can 33 cl", "Zed Hard Lemon Sparkling Drink Can 33 cl", "but")])
def test_titles_that_agree_make_a_product_and_explain_says_why_others_do_not(site, one, other, obstacle):
    start(site)
    sell(site, "acme", one)
    sell(site, "bolt", other)
    assert groups(site) == ([] if obstacle else [["acme A0", "bolt A0"]])
    assert obstacle in " ".join(site.run("explain", "acme", "A0", status=0).stdout.split())


@pytest.mark.parametrize("fields", [({"brand": "Brio"}, {"brand": "Zed"}), ({"mpn": "K1"}, {"mpn": "Q7"}),
                                    ({"gtin": gtin(1)}, {"gtin": gtin(2)}), ({"size": "S"}, {"size": "XL"}),
                                    ({"net_content": "1 l"}, {"net_content": "2 l"})])
def test_the_same_title_is_not_enough_where_a_field_differs(site, fields):
    start(site)
    for shop, own in zip(("acme", "bolt"), fields):
        sell(site, shop, "Aqua Kettle brushed steel cordless", **own)
    assert not groups(site)


def test_it_takes_both_settings(site):
    start(site, match="")
    sell(site, "acme", KETTLE)
    sell(site, "bolt", KETTLE)
    assert not groups(site) and "by_title" in site.run("explain", "acme", "A0").stdout
    for catalog, expected in (("min_shops = 3", 0), ("", 1)):
        start(site, catalog)
        site.run("import", status=0)
        assert len(groups(site)) == expected
    assert site.status("catalog")["outcome"] == "grown" and site.status("catalog")["made_products"] == 1


def test_the_id_stays_while_shops_come_go_and_change_their_words(site, kettle):
    sell(site, "cato", KETTLE.upper())
    sell(site, "acme", "Kettle Brio Aqua 1,7 L steel", "Rake", price="31.00")
    site.run("remove", "bolt", "--yes", status=0)
    site.run("remove", "cato", "--yes", status=0)
    site.run("import", "acme", status=0)
    assert pages(site) == {kettle: 1}
    site.run("resume", "bolt", status=0)
    sell(site, "bolt", SAME_KETTLE, "Hose")
    assert pages(site) == {kettle: 2} and not moves(site)
    sell(site, "bolt", "Zed Toaster", "Hose")
    assert pages(site) == {kettle: 1}


@pytest.mark.parametrize("senders", [("acme", "bolt"), ("cato", "dune")])
def test_when_a_gtin_arrives_the_old_id_leads_to_its_product_and_edits_go_along(site, kettle, senders):
    site.run("product", "edit", kettle, "--category", "Kitchen", status=0)
    for shop in senders:
        sell(site, shop, KETTLE, gtin=gtin(0))
    assert pages(site) == {made(0): len({"acme", "bolt", *senders})} and moves(site) == {kettle: made(0)}
    assert site.sql("SELECT category, gtin FROM published_products") == [("Kitchen", gtin(0))]


def test_the_catalogue_takes_its_offers_over_by_title(site, kettle):
    site.write("catalog.csv", f"id,title\nP1,{KETTLE}\n")
    start(site, 'url = "catalog.csv"')
    site.run("import", status=0)
    assert pages(site) == {"P1": 2} and moves(site) == {kettle: "P1"}


@pytest.mark.parametrize("match", ["", ACCEPT])
def test_with_one_shop_enough_every_offer_has_a_page(site, match):
    start(site, "min_shops = 1", match)
    sell(site, "acme", KETTLE, "Rake")
    first = product_of(site, "acme")
    sell(site, "bolt", SAME_KETTLE)
    for shop, title in (("cato", "Juice 1.5 l"), ("dune", "Juice 1.5 l"), ("echo", "Juice 300 ml")):
        sell(site, shop, title, gtin=gtin(0))
    kettles = [["acme A0", "bolt A0"]] if match else [["acme A0"], ["bolt A0"]]
    assert groups(site) == sorted([*kettles, ["acme A1"], ["cato A0", "dune A0"], ["echo A0"]])
    assert product_of(site, "acme") == first and site.status("echo")["warnings"][0]["code"] == "gtin_doubtful"
    sell(site, "echo", "Juice 1500 ml", gtin=gtin(0))
    assert pages(site)[made(0)] == 3


def test_two_pages_become_one_when_their_titles_come_to_agree(site):
    start(site, "min_shops = 1")
    sell(site, "acme", "Brio Aqua Kettle steel cordless fast boil")
    sell(site, "bolt", "Brio Aqua Kettle steel")
    before = set(pages(site))
    sell(site, "bolt", "Brio Aqua Kettle steel cordless fast boil")
    (gone, kept), = moves(site).items()
    assert {gone, kept} == before and pages(site) == {kept: 2}


@pytest.mark.parametrize("title, is_kept", [("Brio Aqua Kettle 1.7 l chrome", True), ("Zed Toaster", False)])
def test_a_page_of_one_offer_outlasts_a_corrected_title(site, title, is_kept):
    start(site, "min_shops = 1")
    sell(site, "acme", KETTLE)
    before = product_of(site, "acme")
    sell(site, "acme", title)
    assert (product_of(site, "acme") == before) == is_kept


def test_an_offer_that_is_pinned_to_a_grouped_product_joins_its_offers(site, kettle):
    named = site.sql("SELECT title FROM published_products")
    site.run("match", "pin", "acme", "A1", kettle, status=0)
    for shop in ("cato", "dune", "echo"):
        sell(site, shop, "Rake")
    sell(site, "acme", KETTLE, "Rake", price="31.00")
    assert pages(site) == {kettle: 6} and site.sql("SELECT title FROM published_products") == named


def test_a_page_that_falls_apart_does_not_lead_to_where_one_offer_went(site, kettle):
    site.write("catalog.csv", "id,title\nP1,Wasserkocher\n")
    start(site, 'url = "catalog.csv"')
    site.run("import", status=0)
    site.run("match", "pin", "acme", "A0", "P1", status=0)
    sell(site, "bolt", SAME_KETTLE + " cordless", "Hose")
    assert kettle not in pages(site) and not moves(site)


def test_articles_of_one_title_keep_their_own_pages(site):
    start(site, "min_shops = 1")
    sell(site, "acme", "Shirt", brand="Brio")
    first = product_of(site, "acme")
    site.deliver([{"id": "B", "title": "Shirt", "price": "30.00", "brand": "Zed"}])
    assert product_of(site, "acme", "B") != first


def test_the_offers_of_a_discarded_product_get_no_pages_of_their_own(site):
    start(site, "min_shops = 1")
    sell(site, "acme", KETTLE, gtin=gtin(0))
    site.run("match", "discard", made(0), status=0)
    sell(site, "bolt", "Spade")
    assert groups(site) == [["bolt A0"]]


def test_a_created_product_keeps_its_offers_under_another_brand_and_goes_into_the_export(site, tmp_path):
    for one in (site, other := Site(tmp_path / "other")):
        start(one, match="")
        for shop in ("acme", "bolt"):
            sell(one, shop, KETTLE, brand="Brio", mpn="AQ-1700")
    site.run("match", "create", "acme", "A0", status=0)
    product = product_of(site, "acme")
    decisions = site.write("decisions.csv", site.run("match", "export", status=0).stdout)
    site.run("product", "edit", product, "--brand", "Brio Home", status=0)
    for one in (site, other):
        one.run("match", "load", decisions, status=0)
        assert pages(one) == {product: 2}


def test_the_order_of_the_shops_changes_nothing(tmp_path):
    feeds = {"acme": [KETTLE, TV, "Helder Yogurt Greek 125 g"], "bolt": [SAME_KETTLE, "Helder Yogurt Greek Peach 125 g"],
             "cato": [SAME_TV, "Helder Yogurt Greek Peach 125 g", "Helder Yogurt Greek Plum 125 g"]}
    results = []
    for order in itertools.permutations(feeds):
        start(site := Site(tmp_path / "-".join(order)))
        for shop in order:
            sell(site, shop, *feeds[shop])
        results.append((groups(site), site.sql("SELECT title FROM published_products ORDER BY 1")))
    assert results == results[:1] * 6 and len(results[0][0]) == 3


def test_on_a_large_site_only_what_is_like_a_change_is_grouped_again(site):
    start(site)
    titles = [f"Maker{number % 50} Widget WX{number * 7919}Z" for number in range(10_500)]
    write(site, "acme", *titles, KETTLE)
    write(site, "bolt", *titles)
    site.run("import", status=0)
    before = pages(site)
    sell(site, "bolt", *titles[:-1], SAME_KETTLE)
    assert len(before) == len(titles) == len(pages(site))
    assert product_of(site, "acme", "A10500") == product_of(site, "bolt", "A10499")
    assert len(before.keys() - pages(site).keys()) == 1


def test_a_forbidden_offer_stays_off_and_a_discarded_product_does_not_grow_again(site, kettle):
    sell(site, "cato", KETTLE)
    site.run("match", "forbid", "bolt", "A0", kettle, status=0)
    sell(site, "dune", "Spade")
    assert groups(site) == [["acme A0", "cato A0"]] and set(pages(site)) == {kettle}
    site.run("match", "clear", "bolt", "A0", status=0)
    site.run("import", status=0)
    assert pages(site) == {kettle: 3}
    site.run("match", "discard", kettle, status=0)
    sell(site, "dune", "Spade", "Fork")
    assert not groups(site)


def test_the_review_suggests_a_grouped_product(site, kettle):
    site.shop(LENIENT + 'match.by_title = "suggest"', "cato")
    site.deliver([{"id": "K", "title": KETTLE, "price": "30.00"}], name="cato")
    assert product_of(site, "cato", "K") is None and kettle in site.run("match", "review", "cato", status=0).stdout


@pytest.mark.parametrize("code", ["", gtin(0)])
def test_edits_outlast_the_shops_changes_until_they_are_emptied(site, code):
    start(site)
    for shop in ("acme", "bolt"):
        sell(site, shop, KETTLE, gtin=code, brand="Brio", category="Pots")
    product, shown = product_of(site, "acme"), "SELECT title, brand, category, image, offers FROM published_products"
    site.run("product", "edit", product, "--title", "Wasserkocher", "--image", "https://site.example/k.jpg", status=0)
    for shop in ("acme", "bolt", "cato"):
        sell(site, shop, SAME_KETTLE, gtin=code, brand="Brio", category="Kitchen")
    assert site.sql(shown) == [("Wasserkocher", "Brio", "Kitchen", "https://site.example/k.jpg", 3)]
    site.run("product", "edit", product, "--title", "", status=0)
    assert site.sql(shown)[0][0] == SAME_KETTLE
    for words, complaint in (([product], "Nothing is to change"), ([product, "--image", "javascript:x"], "no address"),
                             (["P9", "--title", "X"], "no product")):
        assert complaint in site.run("product", "edit", *words, status=2).stderr


@pytest.mark.parametrize("code", ["", gtin(0)])
def test_a_merge_moves_offers_and_history_for_good(site, code):
    start(site)
    for shop, title, own in (("acme", KETTLE, code), ("bolt", KETTLE, code), ("cato", "Wasserkocher Aqua", gtin(1)),
                             ("dune", "Wasserkocher Aqua", gtin(1))):
        sell(site, shop, title, gtin=own, price="25.00" if shop == "bolt" else "30.00")
    gone = product_of(site, "acme")
    site.run("remove", "bolt", "--yes", status=0)
    assert "itself" in site.run("product", "merge", gone, gone, status=2).stderr
    site.run("product", "merge", gone, made(1), status=0)
    sell(site, "echo", KETTLE, gtin=code)
    sell(site, "fara", "Brio Aqua Kettle 0.5 l steel", gtin=code)
    assert pages(site) == {made(1): 4} and moves(site) == {gone: made(1)}
    assert site.sql("SELECT product_id, lowest_price FROM product_prices_daily") == [(made(1), 25)]
    assert f"has moved to {made(1)}" in site.run("product", "edit", gone, "--title", "X", status=2).stderr


def test_a_file_of_decisions_creates_products(site, kettle):
    decisions = site.write("decisions.csv",
                           "shop,offer,decision,product,title,category\nacme,A1,create,,Garden rake,Garden\n")
    site.run("match", "load", decisions, status=0)
    assert site.sql("SELECT title FROM published_products WHERE category = 'Garden'") == [("Garden rake",)]
    assert "already" in "".join(vars(site.run("match", "load", decisions))[stream] for stream in ("stdout", "stderr"))


def test_an_editor_edits_and_merges_in_the_console(site, kettle):
    site.run("match", "create", "acme", "A1", status=0)
    with Api(site, start(site)) as api, chromium() as page:
        page.sign_in(api, f"/product?id={kettle}", "--role", "editor", "--name", "desk")
        page.click("Edit…")
        page.enter("[name=category]", "<Kitchen>")
        assert "<Kitchen>" in page.text()
        page.driver.get(f"{api.origin}/product?id={product_of(site, 'acme', 'A1')}")
        page.click("Merge…")
        page.enter("[name=into]", kettle)
        assert "3 offers" in page.text()
    assert site.sql("SELECT title, category FROM product_edits WHERE category NOT NULL") == [(None, "<Kitchen>")]
