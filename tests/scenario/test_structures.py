"""Variants, several currencies, shipping rates and what spreadsheets leave behind."""

import json

import pytest

from world import codes, verdict

GOOGLE = '<rss xmlns:g="http://base.google.com/ns/1.0"><item><g:id>A</g:id><g:price>50.00 EUR</g:price>{}</item></rss>'


def fields(site, *names):
    return {key: tuple(offer[name] for name in names) for key, offer in site.offers().items()}


def as_json(title, price):
    variants = [{"sku": "S", "title": "S", "price": price}, {"sku": "L", "title": f"Large {title}", "price": 14}]
    return json.dumps({"products": [{"id": 1, "variants": variants, "name": title, "brand": "Brio", "ean": "036000291452"}]})


def as_xml(title, price):
    return (f'<a><product id="1"><variants><variant><sku>S</sku><title>S</title><price>{price}</price></variant>\n'
            f"<variant><sku>L</sku><title>Large {title}</title><price>14</price></variant></variants>"
            f"<name>{title}</name><brand>Brio</brand><ean>036000291452</ean></product></a>")


@pytest.mark.parametrize("write", [as_json, as_xml])
def test_nested_variants_share_their_products_texts_but_not_its_codes(site, write):
    site.deliver(write("Shirt", 10))
    assert fields(site, "title", "brand", "gtin") == {"S": ("Shirt - S", "Brio", None), "L": ("Large Shirt", "Brio", None)}
    assert site.deliver(write("Shirt", 11))["changed"] == 1
    site.deliver(write("Polo", 11))
    assert site.column("title")["S"] == "Polo - S"


def test_a_product_without_a_price_gives_its_variants_and_one_with_a_price_itself(site):
    site.deliver("<a><product><id>P</id><price>5</price></product><product><id>Q</id><name>Hat</name>"
                 "<variant><id>Q1</id><price>7</price></variant></product></a>")
    assert fields(site, "price", "title") == {"P": ("5.00", None), "Q1": ("7.00", "Hat")}


def test_variants_cannot_multiply_a_long_text_without_limit(site):
    product = {"description": "x" * 1_000_000, "variants": [{"id": n, "price": 1} for n in range(100)]}
    assert verdict(site.deliver(json.dumps({"products": [product]}))) == ("rejected", "record_too_large")


def test_of_rows_per_currency_the_shops_counts_also_when_it_comes_later(site):
    site.deliver("id,price,currency\nA,115.00,SEK\nB,5.00,EUR\nC,7.00,USD\n")
    site.shop("[guards]\nmax_price_jump_percent = 100")
    site.fetch()
    report = site.deliver("id,price,currency\nA,115.00,SEK\nB,5.00,EUR\nC,7.00,USD\nA,10.00,EUR\n")
    assert (report["warnings"], report["filtered"]) == ([], 1)
    assert fields(site, "price", "currency") == {"A": ("10.00", "EUR"), "B": ("5.00", "EUR"), "C": ("7.00", "USD")}


@pytest.mark.parametrize("prices", [
    '<price currency="SEK">115</price><price currency="EUR">12</price>'
    '<sale_price currency="SEK">9</sale_price><sale_price currency="EUR">10</sale_price>',
    "<price>115 SEK</price><price>€12</price><sale_price>9 SEK</sale_price><sale_price>10 EUR</sale_price>"])
def test_of_prices_per_currency_the_shops_counts(site, prices):
    site.deliver(f"<a><product><id>A</id>{prices}</product></a>")
    assert fields(site, "price", "regular_price", "currency") == {"A": ("10.00", "12.00", "EUR")}


def test_an_inherited_or_looked_up_json_number_keeps_its_decimal_point(site):
    site.write("rates.json", '[{"k": "post", "v": 1.250}]')
    site.shop('[inherit]\nby = "parent"\nparent = "id"\nsources = ["price"]\n[feed]\ndecimal_mark = ","\n'
              '[fields]\nshipping = { from = "by", relation = "rates" }\n'
              '[relations]\nrates = { file = "../rates.json", key = "k", value = "v" }')
    site.deliver('[{"id": "A", "price": 1.299}, {"id": "B", "parent": "A", "by": "post"}]')
    assert fields(site, "price", "shipping")["B"] == ("1.299", "1.25")


@pytest.mark.parametrize("rates, cost", [
    ([dict(price="6.95"), dict(service="Local pickup", price="0")], "6.95"),
    ([dict(price="6.95"), dict(postal_code="1011", price="0"), dict(region="NH", price="2")], "6.95"),
    ([dict(region="NH", price="2"), dict(location_id="21137", price="9")], "9.00"),
    ([dict(postal_code="1011", price="0")], None),
    ([dict(service="Post", price="6.95"), dict(country="BE", price="1")], "6.95"),
])
@pytest.mark.parametrize("form", ["xml", "json", "header"])
def test_shipping_is_delivery_to_a_home_anywhere_in_the_country(site, rates, cost, form):
    rates = [{"country": "NL", **rate} for rate in rates]
    order = ["country", "price", "postal_code", "location_id", "region", "service"]
    site.shop('country = "NL"')
    site.deliver({
        "xml": GOOGLE.format("".join("<g:shipping>" + "".join(f"<g:{k}>{v}</g:{k}>" for k, v in rate.items())
                                     + "</g:shipping>" for rate in rates)),
        "json": json.dumps([{"id": "A", "price": 50, "shipping": rates}]),
        "header": f"id\tprice\tshipping({':'.join(order)})\nA\t50\t"
                  + ",".join(":".join(rate.get(part, "") for part in order) for rate in rates) + "\n",
    }[form])
    assert site.column("shipping") == {"A": cost}


@pytest.mark.parametrize("more, is_online", [
    ("<g:installment><g:months>24</g:months><g:amount>30.00 EUR</g:amount></g:installment>", False),
    ("<g:installment><g:months>10</g:months><g:amount>5.50 EUR</g:amount></g:installment>", True),
    ("<g:subscription_cost><g:period>month</g:period><g:amount>45 EUR</g:amount></g:subscription_cost>", False),
    ("<g:installment><g:months>2</g:months><g:amount>9</g:amount><g:downpayment>50</g:downpayment></g:installment>", False),
    ("<g:pause>all</g:pause>", False), ("<g:pause>ads</g:pause>", True)])
def test_a_down_payment_or_a_paused_offer_is_not_published(site, more, is_online):
    site.deliver(GOOGLE.format(more))
    assert bool(site.offers()) == is_online


def test_what_spreadsheets_and_editors_leave_behind_is_read(site):
    site.set_clock("2027-03-02 12:00:00")
    report = site.deliver("id;title;ean;price;sale_price;sale_start;sale_end\n"
                          "A;<b>Kettle</b><br/>1.7 l;4006381333931.0;10;8;46447;46448\n"
                          "B;Cable <3 m> <Pro>;4.006.381.333.931;10;8;46447;46448,25\n"
                          'C;"&lt;i&gt;Mug&lt;/i&gt;";4,006,381,333,931.00;10;8;46449;\n'
                          "Totaal;3 artikelen;12019144001793;30;24;;\n")
    assert codes(report, "warnings") == ["no_id"] and set(site.column("gtin").values()) == {"4006381333931"}
    assert fields(site, "title", "price") == {
        "A": ("Kettle 1.7 l", "8.00"), "B": ("Cable <3 m> <Pro>", "10.00"), "C": ("Mug", "10.00")}


def test_an_encodings_label_is_taken_as_browsers_take_it_or_named_as_the_cause(site):
    feed = '<?xml version="1.0" encoding="{}"?><a><item><id>A</id><title>Kid’s</title><price>9,95 €</price></item></a>'
    site.deliver(feed.format("ISO-8859-1").encode("cp1252"))
    assert fields(site, "title", "price") == {"A": ("Kid’s", "9.95")}
    assert "says UTF-16, but the file is not" in site.deliver(feed.format("utf-16"))["reasons"][0]["message"]


def test_a_products_sale_empty_stock_and_switch_hold_for_its_variants(site):
    site.shop('filter = { source = "active", not_equals = "false" }')
    site.deliver(json.dumps({"products": [
        {"sale_price": 9.95, "stock": 0, "variants": [{"id": "A", "price": 20}]},
        {"active": False, "variants": [{"id": "B", "price": 20, "active": True}]}]}))
    assert fields(site, "price", "availability") == {"A": ("9.95", "out_of_stock")}


@pytest.mark.parametrize("feed", [
    '{"shipping": {"cost": 9, "currency": "USD"}, "products": [{"id": "A", "price": 5}]}',
    "<a>" + "<item><id>A</id><price>5</price></item>" * 4000 + "<shipping><currency>USD</currency></shipping></a>",
    "<a><shipping><currency>USD</currency></shipping><item><id>A</id><price>5</price></item></a>"], ids=range(3))
def test_the_currency_of_the_shipping_is_not_that_of_the_prices(site, feed):
    site.deliver(feed)
    assert site.column("currency") == {"A": "EUR"}
