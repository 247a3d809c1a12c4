"""What shop platforms and price lists mean by their fields."""

import json

import pytest

from world import codes, verdict

GOOGLE = '<rss xmlns:g="http://base.google.com/ns/1.0"><channel>{}</channel></rss>'
MAGENTO = ("sku,product_online,product_type,price,special_price,special_price_from_date,special_price_to_date,"
           "bundle_price_type\n")
WOO = 'ID,Type,Published,In stock?,Sale price,Regular price,Parent,"Meta: a","Meta: b"\n'


def item(id, price, more=""):
    return f"<item><g:id>{id}</g:id><g:price>{price} EUR</g:price>{more}</item>"


def shopify(**products):
    return json.dumps({"products": [
        dict(id=n, title="Mug", handle="mug", vendor="Brio", published_at=published, variants=[
            dict(id=id, product_id=n, price="9.95", compare_at_price=None, inventory_management=tracker,
                 inventory_policy=policy, inventory_quantity=0)])
        for n, (id, (published, tracker, policy)) in enumerate(products.items())]})


def yml(currency, **offers):
    return "<yml_catalog><shop><offers>" + "".join(
        f'<offer id="{id}" available="false"><price>950.50</price>{currency}{more}</offer>'
        for id, more in offers.items()) + "</offers></shop></yml_catalog>"


@pytest.mark.parametrize("feed, field, expected", [
    (MAGENTO + "A,1,simple,20,15,,,\nB,1,bundle,249,90,,,fixed\nC,1,bundle,5,,,,dynamic\n", "price",
     {"A": "15.00", "B": "224.10"}),
    (MAGENTO + "A,1,simple,20,15,2/1/27,3/2/27,\nB,1,simple,20,15,3/13/27,,\n", "price", {"A": "15.00", "B": "20.00"}),
    (MAGENTO + "A,1,simple,20,15,2/1/27,3/2/27,\nB,1,simple,20,15,13/2/27,,\n", "price", {"A": "20.00", "B": "15.00"}),
    (MAGENTO + "A,1,simple,20,15,2/1/27,3/4/27,\n", "price", {"A": "20.00"}),
    (WOO + "1,simple,1,1,,9.95,\n2,simple,2,1,,5.50,,a\n3,simple,1,1,,6.50,,a,b\n", "price", {"1": "9.95", "3": "6.50"}),
    (json.dumps([dict(id=1, type="variable", status="publish", price="28.90", regular_price="", sale_price="",
                      stock_quantity=None)]), "price", {"1": "28.90"}),
    (shopify(A=("2027-01-01T10:00:00+01:00", "shopify", "deny"), B=(None, "shopify", "deny"),
             C=("2027-04-01T10:00:00Z", None, ""),
             D=("2027-01-01T10:00:00Z", None, "deny"), E=("2027-01-01T10:00:00Z", "shopify", "continue")),
     "availability", {"A": "out_of_stock", "D": None, "E": "backorder"}),
    ("Handle,Variant SKU,Variant Price,Included / Sweden,Price / Sweden\nr,R,89.00,false,99.00\n", "price", {"R": "89.00"}),
    ('[{"id": 1, "price": 9.5, "availability": "disabled"}, {"id": 2, "price": 9.5}]', "price", {"2": "9.50"}),
    (GOOGLE.format(item("A", 5, "<g:structured_title><g:content>Mug</g:content></g:structured_title>")), "title",
     {"A": "Mug"}),
    ('id\timage_link\tprice\tstructured_title\nA\t\t5 EUR\ttrained_algorithmic_media:"Mug: blue"\n', "title",
     {"A": "Mug: blue"}),
    ("id,image_link,price,shipping,free_shipping_threshold(country:price_threshold)\nA,,19.99,NL:::4.95,NL:20.00 EUR\n"
     "B,,20.00,NL:::4.95,NL:20.00 EUR\nC,,30.00,NL:::4.95,BE:20.00 EUR\n", "shipping",
     {"A": "4.95", "B": "0.00", "C": "4.95"}),
    ("id,price,condition,fb_product_category\nA,5 EUR,used_like_new,x\n", "condition", {"A": "used"}),
    ("<SHOP><SHOPITEM><ITEM_ID>A</ITEM_ID><PRICE_VAT>9,50</PRICE_VAT>" + "".join(
        f"<DELIVERY><DELIVERY_ID>{id}</DELIVERY_ID><DELIVERY_PRICE>{cost}</DELIVERY_PRICE></DELIVERY>"
        for id, cost in dict(PPL=4, CESKA_POSTA_NAPOSTU=2, GLS_PARCELLOCKER=1).items()) + "</SHOPITEM></SHOP>", "shipping",
     {"A": "4.00"}),
    ("Codice Interno|Descrizione|Prezzo Vendita<endrecord>\r\nA|two\nlines|9,95<endrecord>\r\nB||5,50<endrecord>", "price",
     {"A": "9.95", "B": "5.50"}),
    ("Codice Interno|Prezzo Vendita<endrecord>A|9,95<endrecord>B|5,50<endrecord>\n", "price", {"A": "9.95", "B": "5.50"}),
    (yml("<currencyId>RUB</currencyId>", A="<count>0</count>", B=""), "availability",
     {"A": "out_of_stock", "B": "backorder"}),
    (yml("<currencyId>UAH</currencyId>", A=""), "availability", {"A": "out_of_stock"}),
    (yml("<currencyId>UAH</currencyId>", A="<name_ua>Чайник</name_ua>", B="<vendor>Brio</vendor>"), "title",
     {"A": "Чайник", "B": None}),
    ("product_id,variant_id,price\n1,11,9.95\n1,12,5.50\n2,0,6.50\n3,0,7.50\n", "price",
     {"11": "9.95", "12": "5.50", "2": "6.50", "3": "7.50"}),
    ("id,price,url\nA,5.50,https://s.example/?a=1&amp;amp;b=2&copy=3\n", "url", {"A": "https://s.example/?a=1&b=2&copy=3"}),
    ("id;ab Menge;Preis\nA;100;7,20\nA;1;9,95\nB;50;3,50\nB;10;4,50\nC;1;auf Anfrage\nC;10;1,50\n", "price",
     {"A": "9.95", "B": "4.50"}),
    ("id,price,price_incl_vat,old_price\nA,100.00,121.00,150.00\n", "regular_price", {"A": None}),
    ("id;price;note\nA;19,95;x;\nB;5,50;;\n", "price", {"A": "19.95", "B": "5.50"}),
    ('[{"id": "A", "price": 1.5, "title": "cut \\ud83d", "n": 1e400}, {"id": "B", "price": 1e400}]', "title", {"A": None}),
])
def test_a_feed_is_read_as_its_platform_means_it(site, feed, field, expected):
    site.set_clock("2027-03-01 12:00:00")
    site.shop('country = "NL"')
    assert verdict(site.deliver(feed)) == ("published",)
    assert site.column(field) == expected


@pytest.mark.parametrize("feed", ["id,price,note\nA,19,95,\nB,5,50,\n", "id;price;note\nA;19,95;x;\nB;5,50;x;y\n",
                                  WOO + "1,simple,1,1,,9.95,\n2,simple,1,1,,5.5"])
def test_a_row_whose_price_could_be_another_rejects_the_feed(site, feed):
    assert verdict(site.deliver(feed)) == ("rejected", "column_count")


def test_an_offer_ends_at_its_expiration_date_though_the_file_stays_the_same(site):
    site.set_clock("2027-03-01 12:00:00")
    site.deliver(GOOGLE.format(item("A", 5) + item("B", 6, "<g:expiration_date>2027-03-01T15:00Z</g:expiration_date>")))
    assert site.prices().keys() == {"A", "B"}
    site.set_clock("2027-03-01 15:00:01")
    site.run("verify", status=0)
    assert codes(site.fetch(), "warnings") == ["outside_period"] and site.prices().keys() == {"A"}


def test_skroutzs_variations_stand_beside_products_without_any(site):
    variations = ("<variation><variationid>S1</variationid></variation>"
                  "<variation><variationid>S2</variationid><price_with_vat>95.50</price_with_vat></variation>")
    site.shop('feed.record = "product/variations/variation"')
    site.deliver(f"<mywebstore><product><id>S</id><price_with_vat>80.50</price_with_vat>"
                 f"<variations>{variations}</variations></product>"
                 "<product><id>C</id><price_with_vat>15.50</price_with_vat></product></mywebstore>")
    assert site.prices() == {"S1": "80.50", "S2": "95.50", "C": "15.50"}


def test_the_sites_currency_counts_where_the_dialect_has_it_too(site):
    site.configure("", "UAH")
    assert verdict(site.deliver(yml("", A=""))) == ("published",)
    assert site.sql("SELECT currency, availability FROM published_offers") == [("UAH", "out_of_stock")]


@pytest.mark.parametrize("settings, header, currency",
                         [("", "Cena (zł)", "PLN"), ('currency = "CHF"\nfields.price = "Preis €"', "Preis €", "EUR")])
def test_a_sign_in_the_header_is_the_currency(site, settings, header, currency):
    site.shop(settings)
    site.deliver(f"id;{header}\nA;19,95\n")
    assert site.column("currency") == {"A": currency}


def test_a_typed_number_stays_that_number_through_a_join(site):
    site.shop('fields.price = { from = ["price", "cur"], join = " " }')
    site.deliver('[{"id": "A", "price": "19,99", "cur": "EUR"}, {"id": "B", "price": 2.125, "cur": "EUR"}, '
                 '{"id": "C", "price": "1.299"}]')
    assert site.prices() == {"A": "19.99", "B": "2.125", "C": "1299.00"}


def test_a_new_value_of_a_settled_switch_is_asked_about_once(site):
    feed = "id,price,status\nA,9.95,active\nB,5.50,waiting\n"
    assert 'equals = ["active", ""]' in site.deliver(feed)["reasons"][0]["message"]
    site.shop('filter = { source = "status", equals = ["active", ""] }')
    assert verdict(site.fetch()) == ("published",)
    assert verdict(site.deliver(feed + "C,6.50,draft\n")) == ("unchanged",)
    report = site.deliver(feed + "C,6.50,featured\n")
    assert verdict(report) == ("held", "reading_doubtful") and 'a new value, "featured"' in report["reasons"][0]["message"]
    site.approve()
    assert verdict(site.deliver(feed + "C,6.50,featured\nD,7.50,featured\n")) == ("unchanged",)


@pytest.mark.parametrize("rule, words", [('id = "product_id"', "another id"), ('sale_price = ""', "another price")])
def test_an_upgrade_that_reads_other_ids_or_prices_holds_the_shop(site, rule, words):
    """The shop's own rule stands for what an earlier release read."""
    feed = "product_id,variant_id,price,aktionspreis\n1,11,9.95,8.95\n2,21,5.50,\n"
    site.shop(f'fields.{rule}')
    if verdict(site.deliver(feed)) != ("published",):
        site.approve()
    online = site.prices()
    site.tamper("DELETE FROM doubts WHERE kind = 3")
    site.shop()
    report = site.fetch()
    assert "reading_changed" in codes(report) and words in json.dumps(report) and site.prices() == online
    site.approve()
    assert site.prices() == {"11": "8.95", "21": "5.50"}
    assert verdict(site.deliver(feed.replace("5.50", "5.60"))) == ("published",)
