"""Contents, unit prices and variants, and offers whose size contradicts their product."""

import json

import pytest

from api import Api
from service import ALWAYS, Daemon
from smtp import Mailbox
from test_postgresql import VIEWS, wait_for_the_same
from test_products import GROW, LENIENT, made, pages
from world import codes, gtin

CATALOG = '[catalog]\nurl = "catalog.csv"\n'
CONTENT = "SELECT content, content_unit, pack_count, unit_price FROM published_offers"


def item(title, price="3.00", number=0, **fields):
    return {"id": f"A{number}", "title": f'"{title}"', "gtin": gtin(number), "price": price, **fields}


def sell(site, **titles):
    for shop, title in titles.items():
        site.shop(LENIENT, shop)
        assert site.deliver([title if isinstance(title, dict) else item(title)], name=shop)["outcome"] == "published"


def on_pages(site):
    return dict(site.sql("SELECT shop, product_id FROM published_offers"))


def explained(site, shop, offer="A0"):
    return " ".join(site.run("explain", shop, offer, status=0).stdout.split())


@pytest.mark.parametrize("title, content, pack, expected", [
    ("Wine", "750ml", "", (0.75, "l", None, 4)), ("Cola", "6 x 33 cl", "", (1.98, "l", 6, 1.5152)),
    ("Cola", "6 x 33 cl", "6", (1.98, "l", 6, 1.5152)), ("Cola", "1980ml", "6", (1.98, "l", 6, 1.5152)),
    ("Cola 6 x 33 cl", "33cl", "6", (1.98, "l", 6, 1.5152)), ("Eggs", "12 stuks", "", (12, "piece", None, 0.25)),
    ("Soap 90 g", "90 g", "3", (None, None, 3, None)), ("Cola", "6 x 33 cl", "4", (None, None, 4, None)),
    ("Cola 6 x 33 cl", "33cl", "", (1.98, "l", 6, 1.5152)), ("Cola 1.98 l", "1980 ml", "6", (None, None, 6, None)),
    ("Cola 6-pack", "33cl", "6", (None, None, 6, None)), ("Cola 6-pack", "33cl", "", (None, None, 6, None)),
    ("Cola 6-pack", "1.98 l", "", (1.98, "l", None, 1.5152)),
    ("Kettle 1.7 l", "", "", (None, None, None, None)), ("Wine", "750", "", (None, None, None, None))])
def test_a_content_gives_a_unit_price(site, title, content, pack, expected):
    site.deliver([item(title, unit_pricing_measure=content, multipack=pack)])
    assert site.sql(CONTENT) == [expected]
    exported = site.offers()["A0"]
    assert (exported["content"], exported["content_unit"], exported["pack_count"],
            exported["unit_price"] and float(exported["unit_price"])) == expected


def test_a_title_gives_a_content_only_when_asked_and_the_unit_price_follows_a_sale(site):
    rows = [item("Cola 6 x 33 cl", "3.96", sale_price="1.98")]
    site.deliver(rows)
    assert site.sql(CONTENT) == [(None,) * 4]
    site.configure("content_from_title = true")
    site.deliver(rows)
    assert site.sql(CONTENT) == [(1.98, "l", 6, 1)]


def test_own_rules_fill_the_content_and_the_variant_and_those_for_extra_still_do(site):
    site.shop(
        '[fields]\nnet_content = "a"\nvariant_group = "b"\nvariant.fit = "c"\nvariant.color = "d"\nsize = "c"\ncolor = "d"')
    report = site.deliver([item("Shirt", a="2 st", b="G1", c="slim", d="red"),
                           item("Sock", number=1, a="many", b="0", c="", d="")])
    shirt, sock = site.offers().values()
    assert (shirt["content"], shirt["variant_group"], shirt["variant"]) == (2, "G1", {"color": "red", "fit": "slim"})
    assert shirt["extra"] == {"size": "slim", "color": "red"} and "bad_value" in codes(report, "warnings")
    assert (sock["content"], sock["variant_group"], sock["variant"]) == (None, None, None)
    site.shop('[fields]\nvariant = { from = "c" }')
    site.deliver([item("Shirt", c="slim"), item("Sock", number=1, c="")])
    assert site.offers()["A0"]["extra"] == {"variant": "slim"}


@pytest.mark.parametrize("feed", [
    '<rss xmlns:g="http://base.google.com/ns/1.0"><channel><item><g:id>7</g:id><g:price>5.00 EUR</g:price>'
    '<g:item_group_id>tee'
    "</g:item_group_id><g:color>Red</g:color><g:size>M</g:size></item></channel></rss>",
    "Handle,Title,Option1 Name,Option1 Value,Option2 Name,Option2 Value,Variant SKU,Variant Price\n"
    "tee,Tee,Size,S,Color,Blue,6,5.00\ntee,,,M,,Red,7,5.00\n",
    "URL handle,Title,Option1 name,Option1 value,Option2 name,Option2 value,SKU,Price\ntee,Tee,Farbe,Red,Größe,M,7,5.00\n",
    "ID,Type,Name,Regular price,Sale price,Parent,Attribute 1 name,Attribute 1 value(s),"
    "Attribute 2 name,Attribute 2 value(s)\n"
    "7,variation,Tee,5.00,,tee,Color,Red,Size,M\n",
    "<SHOP><SHOPITEM><ITEM_ID>7</ITEM_ID><PRICE_VAT>5</PRICE_VAT><ITEMGROUP_ID>tee</ITEMGROUP_ID>"
    "<PARAM><PARAM_NAME>Barva</PARAM_NAME>"
    "<VAL>Red</VAL></PARAM><PARAM><PARAM_NAME>Velikost</PARAM_NAME><VAL>M</VAL></PARAM></SHOPITEM></SHOP>",
    '<yml_catalog><shop><offers><offer id="7" group_id="tee"><price>5</price><currencyId>EUR</currencyId>'
    '<param name="Цвет">Red</param><param name="Размер">M</param></offer></offers></shop></yml_catalog>',
    "id;prijs;variantcode;kleur;maat\n7;5,00;tee;Red;M\n"])
def test_the_presets_read_variants(site, feed):
    assert site.deliver(feed)["warnings"] == []
    offer = site.offers()["7"]
    assert (offer["variant_group"], offer["variant"]) == ("tee", {"color": "Red", "size": "M"})


@pytest.mark.parametrize("product, offer, fits", [
    ("Juice 1.5 l", "Juice 300 ml", False), ("Juice 1.5 l", "Juice 1500ml", True), ("Juice 1.5 l", "Juice", True),
    ("Cola 33 cl", "Cola 6 x 33 cl", False), ("Battery 4-pack", "Battery 8 pcs", False), ("Bar 100 g", "Bar 90 g", True),
    ("Peas 400 g", "Peas 240 g drained", True), ("Soap 3 x 90 g", "Soap 270 g", True)])
@pytest.mark.parametrize("is_catalog_first", [True, False])
def test_an_offer_of_another_size_is_not_on_the_page(site, product, offer, fits, is_catalog_first):
    site.catalog([{"id": "P", "title": product, "gtin": gtin(0)}])
    site.run("import") if is_catalog_first else None
    sell(site, acme=offer)
    site.run("import", status=0)
    assert on_pages(site) == {"acme": "P" if fits else None}


def test_it_stays_online_goes_to_the_review_and_a_pin_overrules_that(site):
    site.catalog([{"id": "P", "title": "Juice", "gtin": gtin(0), "net_content": '"1,5 l"'}])
    site.run("import", status=0)
    sell(site, bolt=item("Juice 1.5 l", "30.00"), cato=item("Juice", "31.00"))
    report = site.deliver([item("Juice 300 ml", "8.00")])
    assert codes(report, "warnings") == ["gtin_doubtful"] and site.prices() == {"A0": "8.00"}
    assert site.sql("SELECT lowest_price, shops, content, lowest_unit_price FROM published_products") == [(30, 2, 1.5, 20)]
    waiting, = site.json("match", "review")
    assert "may be wrong" in json.dumps(waiting)
    assert "size is 1.5 l, and this offer's size is 300 ml" in explained(site, "acme")
    assert "1 doubtful GTIN" in site.run("status").stdout and not site.json("suspects")
    sell(site, acme=item("Juice 300 ml", "15.00"))
    assert on_pages(site)["acme"] is None
    site.run("match", "pin", "acme", "A0", "P", status=0)
    assert on_pages(site)["acme"] == "P" and not site.status()["warnings"]
    site.run("match", "clear", "acme", "A0", status=0)
    sell(site, acme=item("Juice 1500 ml", "15.00"))
    assert on_pages(site)["acme"] == "P"


@pytest.mark.parametrize("order", ["abc", "cab", "bca"])
@pytest.mark.parametrize("grows", [True, False])
def test_without_a_size_of_its_own_a_product_has_that_of_most_shops(site, order, grows):
    site.configure(GROW) if grows else site.catalog([{"id": "P", "title": "Juice", "gtin": gtin(0)}])
    site.run("import")
    product = made(0) if grows else "P"
    offers = {"a": item("Juice 300 ml", "3.00"), "b": item("Juice 1.5 l", "30.00"),
              "c": item("Juice", "31.00", net_content="1500 ml")}
    for shop in order:
        sell(site, **{shop: offers[shop]})
    assert on_pages(site) == {"a": None, "b": product, "c": product}
    sell(site, a=item("Juice 300 ml", "3.10"))
    assert on_pages(site)["a"] is None and "size is 1.5 l" in explained(site, "a")
    sell(site, b=item("Juice 300 ml", "30.00"))
    assert on_pages(site) == {"a": product, "b": product, "c": None}


def test_the_shop_is_told_that_its_gtin_may_be_wrong(site):
    site.set_clock("2027-03-01 07:00:00")
    with Mailbox() as mailbox:
        site.catalog([{"id": "P", "title": "Juice 1.5 l", "gtin": gtin(0)}], ALWAYS + mailbox.settings)
        site.run("import", status=0)
        site.shop('contact = ["feeds@acme.example"]')
        site.deliver([item("Juice 300 ml")])
        site.set_clock("2027-03-01 07:30:00")
        with Daemon(site):
            mail = mailbox.wait_for(1, "feeds@acme.example")
    assert "1 GTIN may be wrong" in mail["Subject"] and "this offer's size is 300 ml" in mail.text
    assert "decimal" not in mail.text


@pytest.mark.parametrize("product, offer, is_accepted", [
    ("Helder Olive Oil Extra Virgin 1 l", "Helder Olive Oil Extra Virgin 1000 ml", True),
    ("Helder Olive Oil Extra Virgin 450 ml", "Helder Olive Oil Extra Virgin 0,95 l", False),
    ("Gouda Cheese Young Matured Per 500 g", "Gouda Cheese Young Matured 1 kg", False),
    ("Brio Hard Lemon Lime Sparkling Alcoholic Drink Can 33 cl", "Hard Lemon Lime Sparkling Alcoholic Drink Can 33 cl Brio",
     True),
    ("Brio Hard Lemon Lime Sparkling Alcoholic Drink Can 33 cl", "Hard Lemon Lime Sparkling Alcoholic Drink Can 33 cl Zed",
     False)])
def test_titles_differ_by_their_amounts_and_by_known_brands(site, product, offer, is_accepted):
    site.catalog([{"id": "P", "title": product, "brand": product.split()[0]}, {"id": "Z", "title": "Rake", "brand": "Zed"}])
    site.run("import", status=0)
    site.shop(LENIENT + 'match.by_title = "accept"')
    site.deliver([item(offer, gtin="")])
    assert on_pages(site) == {"acme": "P" if is_accepted else None}
    assert is_accepted or "the likeliest product is P" in (said := explained(site, "acme")) and (
        "The sizes differ" in said or "another brand" in said)


def test_products_have_details_and_families_in_both_databases(site, postgres):
    blank = dict.fromkeys(("image", "description", "item_group_id", "net_content"), "")
    site.catalog([{"id": f"P{number}", "title": f"Shirt {number}", "gtin": f"{gtin(number)}|{gtin(50 + number)}",
                   "category": "Shirts" * (number % 2), **blank, **own} for number, own in enumerate([
                       {"image": "https://site.example/0.jpg", "net_content": "2 pcs"}, {}, {}, {}, {"item_group_id": "F"},
                       {"item_group_id": "F"}])])
    site.run("import", status=0)
    site.shop(LENIENT + '[fields]\nfabric = "description"')

    def shirts(groups, **fields):
        return [item("Shirt", "8.00", number, **{**blank, "item_group_id": group, **fields}) for number,
                group in groups.items()]

    site.deliver(shirts({0: "x", 1: "x", 4: "x", 5: ""}, description="Cotton", image="https://acme.example/i.jpg"))
    site.deliver(shirts({1: "y", 2: "y", 3: ""}, net_content="500 g"), name="bolt")
    query = """SELECT gtin, image, description, extra, content, content_unit, lowest_unit_price, shops
               FROM published_products ORDER BY product_id"""
    families = "SELECT family_id FROM published_products ORDER BY product_id"
    with Api(site, CATALOG + postgres.sink()):
        assert site.sql(query)[:3] == [
            (gtin(0), "https://site.example/0.jpg", "Cotton", '{"fabric":"Cotton"}', 2, "piece", 4, 1),
            (gtin(1), "https://acme.example/i.jpg", "Cotton", '{"fabric":"Cotton"}', 0.5, "kg", 16, 2),
            (gtin(2), None, None, None, 0.5, "kg", 16, 1)]
        assert [family for family, in site.sql(families)] == ["acme/x"] * 3 + [None, "F", "F"]
        wait_for_the_same(postgres, site, views=VIEWS)
        site.deliver(shirts({0: "x", 1: "", 4: "x", 5: ""}, description="Cotton", image="https://acme.example/i.jpg"))
        assert [family for family, in site.sql(families)] == ["acme/x", "bolt/y", "bolt/y", None, "F", "F"]
        wait_for_the_same(postgres, site, views=VIEWS)
    assert set(pages(site)) == {f"P{number}" for number in range(6)}
