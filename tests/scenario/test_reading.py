import pytest

from world import codes, offers, verdict, xml

CLEAN = 'id,title,price\nA,"Crème, 27""",1.50\nB,Mouse,2.00\n'
GOOGLE = 'xmlns:g="http://base.google.com/ns/1.0"'


def values(site, *fields):
    return {key: tuple(offer[field] for field in fields) for key, offer in site.offers().items()}


@pytest.mark.parametrize("content", [
    CLEAN, CLEAN[:-1], CLEAN.replace("\n", "\r\n"), CLEAN.replace("\n", "\r"), CLEAN.encode("utf-16"),
    '\ufeff"id","title","price"' + CLEAN[14:], "sep=,\n" + CLEAN, "Price list\nMarch, 2027\n\n" + CLEAN,
    CLEAN.replace("\n", "\n\n,,\n"), CLEAN.replace("id,title,price", " ID , Title,PRICE"),
    CLEAN.replace("price", "price,"), CLEAN.replace("0\n", "0,\n").replace("price", "price,"),
    CLEAN.replace("è", "e\u0300"),
    'price;id;title\n1,50;A;Crème, 27"\n2;B;Mouse\n', 'id|title|price\nA|Crème,  27"|1.5\nB| Mouse |2\n',
    'id\ttitle\tprice\nA\t"Crème,\n27"""\t1.50\n="B"\tMouse\t2.00\n',
], ids=range(16))
def test_a_csv_as_people_save_it_gives_what_the_clean_one_does(site, content):
    site.deliver(content)
    assert values(site, "title", "price") == {"A": ('Crème, 27"', "1.50"), "B": ("Mouse", "2.00")}


@pytest.mark.parametrize("content, code, line, column, words", [
    ("id,colour,price\nB,red,1\nA,red,blue,9.95\n", "column_count", 3, 12, "Quote each value"),
    ("id,title,price\nB,x,1\nA,Monitor 27,5,\n", "column_count", 3, 16, "Quote each value"),
    ('id,title,price\nA,"two\nlines",1\nB,2\n', "column_count", 4, 4, "cut off"),
    ('id,title,price\nA,"Monitor 27" zwart",199\nB,Muis,9\n', "quote_broken", 2, 3, "twice"),
    ('id,title,price\nA,"Monitor,199\nB,Muis,9\n', "quote_broken", 2, 3, "never closed"),
    (b"id,title,price\nA,x,1\nB,Cr\xe8me,1\n", "encoding_invalid", 3, 5, 'encoding = "windows-1252"'),
    ("id,title,price\nA,x,1\0\0\n", "encoding_invalid", 2, 6, "NUL"),
    ("<a>\n<p><id>1</id><price>1</price>\n<url>é?a=1&b=2</url></p></a>", "xml_malformed", 3, 11, '"&amp;"'),
    ("<a>\n<p><title>Black & Decker</title></p></a>", "xml_malformed", 2, 17, '"&amp;"'),
    ("<a>\n<p>\x1a</p></a>", "xml_malformed", 2, 4, "0x1A"),
    ("<a>\n<p>&nbsp;</p></a>", "xml_malformed", 2, 4, "&nbsp;"),
    ("<a>\n<p><br></p></a>", "xml_malformed", 2, 10, "CDATA"),
    ("<a/>\n<a/>", "xml_malformed", 2, 1, "one root"),
    ("<a>\n<p><id>1</id><price>12", "xml_malformed", 2, 23, "cut off"),
    (b"<a>\n<p>\xe8</p></a>", "encoding_invalid", 2, 4, "encoding"),
    ('<!DOCTYPE a [\n<!ENTITY x "y">]><a>&x;</a>', "xml_entities", 2, 12, "entity"),
    ("<a>\n" + "<x>" * 256, "nested_too_deep", 2, 766, "256"),
    ("id,price,note\nA,19,95,\nB,249,50,\n", "column_count", 2, 9, "Quote each value"),
    ("id,title,price,\nA,Muis,9.95,\nB,Monitor 27,5,199.00\n", "column_count", 3, 16, "Quote each value"),
], ids=range(19))
def test_a_broken_file_is_rejected_with_its_place_and_fix(site, content, code, line, column, words):
    site.deliver(offers(2))
    report = site.deliver(content)
    reason, = report["reasons"]
    assert (*verdict(report), reason["line"], reason["column"]) == ("rejected", code, line, column)
    assert words in reason["message"] and reason["excerpt"]
    assert len(site.offers()) == 2


@pytest.mark.parametrize("content, code, words", [
    ("code,title,price\nA,x,1\n", "field_missing", "no id field. Its columns are: code, title, price"),
    ("id;title;cost\nA;x;1\n", "field_missing", "no price field. Its columns are: id, title, cost"),
    ("<a><product><id>1</id><cost>2</cost></product></a>", "field_missing", "Its fields are: id, cost"),
    ('<?xml version="1.0" encoding="klingon"?><a/>', "encoding_unknown", "klingon"),
    ("%PDF-1.4", "format_unknown", "PDF"),
])
def test_a_file_that_is_no_feed_says_what_it_lacks(site, content, code, words):
    report = site.deliver(content)
    assert verdict(report) == ("rejected", code) and words in report["reasons"][0]["message"]


@pytest.mark.parametrize("make", [
    lambda text: f"id,price,description\nA,1,{text}\n",
    lambda text: 'id,price,description\nA,1,"' + text.replace("x" * 1000, "x" * 999 + "\n") + '"\n',
    lambda text: xml([{"id": "A", "price": "1", "description": text}]),
    lambda text: xml([{"id": "A", "price": "1", "description": text.replace("x" * 1000, "x" * 996 + "<b/>")}]),
], ids=["line", "quoted lines", "text", "elements"])
def test_a_record_may_be_16_mib(site, make):
    assert verdict(site.deliver(make("x" * (2**24 - 100)))) == ("published",)
    assert verdict(site.deliver(make("x" * 2**24))) == ("rejected", "record_too_large")


def test_xml_may_be_256_deep(site):
    assert verdict(site.deliver(xml([{"id": "A", "price": "1", "x": "<x>" * 253 + "</x>" * 253}]))) == ("published",)


def test_a_big_csv_without_a_final_newline_is_read_to_its_last_byte(site):
    rows = "".join(f"A{n},{'x' * 4000},1.00\n" for n in range(13_000))
    assert site.deliver(f"id,note,price\n{rows}Z,x,129.95")["offers"] == 13_001
    assert site.prices()["Z"] == "129.95"


def test_an_error_after_known_xml_records_has_its_true_line(site):
    site.deliver(xml(offers(3000)))
    reason, = site.deliver(xml(offers(3000) + offers(1, start=3000, title="a & b")))["reasons"]
    assert (reason["line"], reason["column"]) == (3002, 33)


def test_a_known_record_inside_a_comment_is_no_record(site):
    first, second = xml(offers(2)).split("\n")[1:3]
    site.deliver(xml(offers(2)))
    assert site.deliver(f"<products>{first}<!--{first}{second}--></products>")["removed"] == 1


def test_a_doctype_is_read_and_nothing_is_fetched(site, web):
    assert site.deliver(f'<!DOCTYPE products SYSTEM "{web.serve("")}">' + xml(offers(1)))["added"] == 1
    assert web.requests == []


def test_the_record_is_found_although_categories_outnumber_it(site):
    categories = "".join(f'<category id="{n}">Category {n}</category>' for n in range(20_000))
    site.deliver(f'\n<?xml version="1.0" encoding="windows-1251"?><shop><categories>{categories}</categories><offers>'
                 '<offer id="7"><name>Чайник</name><price>905 RUR</price></offer></offers></shop>'.encode("cp1251"))
    assert values(site, "title", "price", "currency") == {"7": ("Чайник", "905.00", "RUB")}


@pytest.mark.parametrize("shape", ["<shop><books>{}</books><toys>{}{}</toys></shop>", "<product>{}{}{}</product>",
                                   "<a><shipping><id>dhl</id><price>5</price></shipping><b>{}{}{}</b></a>",
                                   "<shop><group>{}<group>{}{}</group></group></shop>"])
def test_records_are_read_in_every_section(site, shape):
    site.deliver(shape.format(*xml(offers(3)).split("\n")[1:4]))
    assert len(site.offers()) == 3


def test_fields_that_first_appear_late_in_a_feed_count(site):
    early = "".join(f"<item><g:id>{n}</g:id><g:price>1</g:price></item>" for n in range(5000))
    site.shop('country = "NL"')
    site.deliver(f"<rss {GOOGLE}>{early}<item><g:id>Z</g:id><g:price>10</g:price><currency>SEK</currency>"
                 "<g:shipping><g:country>nl</g:country><g:price>4.95</g:price></g:shipping></item></rss>")
    assert values(site, "currency", "shipping")["Z"] == ("SEK", "4.95")


def test_a_prices_currency_attribute_counts(site):
    site.deliver('<products><product><id>A</id><price currency="SEK">1299.00</price></product></products>')
    assert site.column("currency") == {"A": "SEK"}


def test_a_sale_keeps_its_window_under_any_preset(site):
    site.deliver("id,price,sale_price,sale_end,image_link,shipping(country:service:price)\n"
                 "A,100,50,2020-01-07,,NL:Post:4.95\n")
    assert values(site, "price", "shipping") == {"A": ("100.00", "4.95")}


def test_fields_are_taken_by_name_or_xpath(site):
    site.shop("""[feed]\nrecord = "group/variant"\n[fields]\nid = "@code"\nprice = "prices/price[@type='gross']"
                 title = 'concat(@make, " ", model)'\ndescription = "Long Text"\nbrand = "maker" """)
    report = site.deliver('<all><group><variant code="1" make="Helder"><model>55</model><prices><price type="net">10'
                          '</price><price type="gross">12.10</price></prices>'
                          "<long_text>Big <![CDATA[& bright]]> <b>screen</b></long_text></variant></group></all>")
    assert values(site, "title", "price", "description") == {"1": ("Helder 55", "12.10", "Big & bright screen")}
    assert report["warnings"] == [{"code": "source_missing", "count": 1, "examples": [{"value": "maker"}]}]


@pytest.mark.parametrize("path", ["price[", "../price", "//price"])
def test_an_xpath_that_cannot_work_is_named(site, path):
    site.shop(f'[fields]\nshipping = "{path}"')
    assert verdict(site.deliver(xml(offers(1)))) == ("rejected", "xpath_invalid")


@pytest.mark.parametrize("price", ["12<sup>50</sup>", "<net>100</net><gross>121</gross>", "10</price><price>11"])
def test_a_price_in_several_pieces_is_not_guessed_at(site, price):
    assert codes(site.deliver(xml(offers(1, price=price))), "warnings") == ["bad_price"]


ITEM = """<g:id>A</g:id><title>Kettle</title><g:price>20.00 EUR</g:price><g:sale_price>15.00 EUR</g:sale_price>
<g:availability>out of stock</g:availability>
<g:shipping><g:country>BE</g:country><g:price>1.00 EUR</g:price></g:shipping>
<g:shipping><g:country>NL</g:country><g:price>9.00 EUR</g:price></g:shipping>
<g:shipping><g:country>NL</g:country><g:price>4.95 EUR</g:price></g:shipping>"""
RSS = f"<rss {GOOGLE}><channel><title>Shop</title><item>{ITEM}<link>https://s.example/a</link></item></channel></rss>"


@pytest.mark.parametrize("content", [
    RSS, RSS.replace("<g:", "<ns0:").replace("</g:", "</ns0:").replace("xmlns:g", "xmlns:ns0"),
    f'<feed xmlns="http://www.w3.org/2005/Atom" {GOOGLE}><id>shop</id><entry><id>A</id>{ITEM}'
    '<link rel="edit" href="https://s.example/x"/><link href="https://s.example/a"/></entry></feed>',
    "id\ttitle\tprice\tsale price\tavailability\tlink\timage link\tshipping\nA\tKettle\t20.00 EUR\t15.00 EUR\t"
    "out_of_stock\thttps://s.example/a\t\tBE:::1.00 EUR,NL::Express:9.00 EUR,NL::Post:4,95 EUR:1:3\n",
], ids=["RSS", "other prefix", "Atom", "TSV"])
def test_google_feeds_are_recognised(site, content):
    site.shop('country = "NL"')
    assert site.deliver(content)["warnings"] == []
    assert values(site, "title", "price", "regular_price", "shipping", "availability", "url") == {
        "A": ("Kettle", "15.00", "20.00", "4.95", "out_of_stock", "https://s.example/a")}


def test_googles_id_goes_before_atoms_own(site):
    site.deliver(f"<feed {GOOGLE}><entry><id>tag:shop,2027:1</id><g:id>A</g:id><g:price>1</g:price></entry></feed>")
    assert site.prices() == {"A": "1.00"}


@pytest.mark.parametrize("form", [xml, lambda rows: "\n".join(map(";".join, [rows[0], rows[0].values()]))])
def test_kieskeurig_feeds_are_recognised(site, form):
    site.deliver(form([{"id": "007", "productgroep": "Ovens", "merk": "Brio", "type": "Hete lucht", "toevoeging-type":
                        "Wit", "prijs": "1.049,00", "verzendkosten": "0,00", "voorraad": "Niet op voorraad"}]))
    assert values(site, "title", "brand", "category", "price", "shipping", "availability") == {
        "007": ("Hete lucht Wit", "Brio", "Ovens", "1049.00", "0.00", "out_of_stock")}


def test_a_preset_beside_the_settings_is_recognised_too(site):
    (site.folder / "presets").mkdir()
    site.write("presets/own.toml", 'signature = "artnr"\n[fields]\nid = "artnr"\nprice = "vk"')
    site.deliver("artnr,vk,title\n1,2.00,Pan\n")
    assert values(site, "title", "price") == {"1": ("Pan", "2.00")}


@pytest.mark.parametrize("others, settings, expected", [
    ("B;2,50", "", "1500.00"), ("B;2.50", "", "1.50"), ("B;1.144.000", "", "1500.00"),
    ("B;2.50", 'decimal_mark = ","', "1500.00"), ("B;2", "", None), ("B;2,50\nC;2.50", "", None),
    ("B;as of 1.11", "", None),
])
def test_an_ambiguous_price_is_read_by_the_setting_or_the_other_prices(site, others, settings, expected):
    site.shop(f"[feed]\n{settings}")
    report = site.deliver(f"id;price\nA;1.500\n{others}\n")
    assert site.prices().get("A") == expected
    if not expected:
        assert verdict(report) == ("rejected", "decimal_mark_unclear")
        assert "decimal_mark" in report["reasons"][0]["message"] and report["reasons"][0]["line"] == 2


def test_known_records_still_tell_the_decimal_mark_and_an_ambiguous_one_is_never_remembered(site):
    site.shop("[guards]\nmax_shrink_percent = 100\nwithhold_at_percent = 0")
    site.deliver("id;price\nZ;7\nB;2,50\n")
    site.deliver("id;price\nZ;7\nA;1.500\nB;2,50\n")
    assert site.prices()["A"] == "1500.00"
    site.deliver("id;price\nZ;7\nA;1.500\nB;2.50\n")
    assert site.prices()["A"] == "1.50"


def test_the_same_row_under_another_header_is_another_offer(site):
    site.deliver("id,price,shipping\nA,5.00,4.00\nB,5.00,4.00\n")
    site.deliver("id,shipping,price\nA,5.00,4.00\nB,5.00,4.00\n")
    assert site.prices() == {"A": "4.00", "B": "4.00"}


def test_the_same_element_under_another_namespace_is_another_offer(site):
    items = "".join(f"<p><id>{n}</id><price>5</price><x:sale_price>4</x:sale_price></p>" for n in "AB")
    site.deliver(f'<a xmlns:x="http://other.example/of/the/same">{items}</a>')
    site.deliver(f'<a xmlns:x="http://base.google.com/ns/1.0">{items}</a>')
    assert site.prices() == {"A": "4.00", "B": "4.00"}


def test_the_first_usable_record_of_an_id_wins_also_when_duplicates_swap_places(site):
    report = site.deliver("id,price\nZ,1\nA,\nA,1.00\nA,2.00\n")
    assert site.prices()["A"] == "1.00" and report["skipped"] == 2
    report = site.deliver("id,price\nZ,1\nA,\nA,2.00\nA,1.00\n")
    assert site.prices()["A"] == "2.00"
    assert report["warnings"][0] == {"code": "duplicate_id", "count": 1, "examples": [{"line": 5, "id": "A"}]}


def test_a_spreadsheets_row_of_sums_is_no_offer_and_its_counts_are_read(site):
    site.deliver("id;title;price;stock\nA;Pan;1,00;1.500\nB;Pot;2,00;12,00\nC;Lid;2,00;12.000\nTotal;;5,00;\n")
    assert site.column("stock") == {"A": 1500, "B": 12, "C": None}


def test_ids_are_text(site):
    ids = ["007", "7", "7.10", "7.1", "0"]
    site.deliver(offers(5, id=ids.__getitem__))
    assert sorted(site.offers()) == sorted(ids)


def test_a_bad_value_costs_that_value_or_record_alone(site):
    report = site.deliver("id;price;gtin;url;shipping;sale_price\nA;5;8,71234E+12;javascript:x;ask;soon\n;5;;;;\n")
    assert values(site, "price", "gtin", "url", "shipping") == {"A": ("5.00", None, None, None)}
    assert codes(report, "warnings") == ["no_id", "bad_sale", "bad_gtin", "bad_link", "bad_shipping"]
    assert site.fetch()["warnings"] == report["warnings"]


@pytest.mark.parametrize("price, column, shop, expected", [
    ("5", "", "", "EUR"), ("5", "", "SEK", "SEK"), ("5", "gbp", "SEK", "GBP"), ("£5", "", "", "GBP"),
    ("$5", "", "CAD", "CAD"), ("$5 USD", "", "", "USD"), ("5 kr.", "DKK", "", "DKK"),
    ("$5", "", "", None), ("5 USD", "EUR", "", None), ("5", "coins", "", None), ("-5", "", "", None),
    ("-€5", "", "", None), ("from 5", "", "", None), ("5 €/kg", "", "", None),
])
def test_the_currency_is_never_guessed(site, price, column, shop, expected):
    site.shop(f'currency = "{shop}"' if shop else "")
    site.deliver(f"id,price,currency\nA,{price},{column}\n")
    assert site.column("currency").get("A") == expected


@pytest.mark.parametrize("sale, window", [("", ""), ("0", ""), ("100", ""), ("120", ""), ("80", "March"),
                                          ("80", "01-03-2020/01-03-2099"), ("80 USD", "")])
def test_what_is_no_sale(site, sale, window):
    site.deliver(f"id,price,sale_price,sale_price_effective_date\nA,100,{sale},{window}\n")
    assert values(site, "price", "regular_price") == {"A": ("100.00", None)}
