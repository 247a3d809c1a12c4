import json

import pytest

from servers import Reply
from world import codes, csv, gtin, offers, verdict, xml

LOOKUP = '[fields]\ncategory = {{ from = "{}", relation = "r" }}\n[relations.r]\n{}\n'


def test_a_changed_relation_counts_as_changed_settings(site, web):
    site.shop(LOOKUP.format("group", 'file = "../groups.csv"\nkey = "code"\nvalue = "name"'),
              url=web.serve(Reply(csv(offers(3, group=str)), headers={"ETag": '"1"'})))
    site.write("groups.csv", "code;name\n0;Pots\n1;Pans\n")
    assert site.fetch()["warnings"] == [
        {"code": "not_in_relation", "count": 1, "examples": [{"line": 4, "id": "A002", "value": "category: 2"}]}]
    assert site.fetch()["outcome"] == "unchanged" and web.requests[1].answered == 304
    site.write("groups.csv", "code;name\n0;Pots\n1;Woks\n2;Lids\n")
    assert site.fetch()["changed"] == 2
    for broken in ("code;label\n0;x\n", "code;name\n0;a;b\n", ""):
        site.write("groups.csv", broken)
        assert verdict(site.fetch()) == ("failed", "relation_unusable")
    assert list(site.column("category").values()) == ["Pots", "Woks", "Lids"]


def test_a_relation_may_be_another_stored_feed(site):
    site.shop(LOOKUP.format("gtin", 'feed = "catalog"\nkey = "gtin"\nvalue = "category"'))
    assert verdict(site.deliver(offers(2, gtin=gtin))) == ("failed", "relation_unusable")
    for category in ("Pots", "Pans"):
        site.catalog([{"id": "P", "gtin": f"{gtin(0)}|{gtin(1)}", "category": category}])
        site.fetch()
        assert list(site.column("category").values()) == [category] * 2


@pytest.mark.parametrize("feed", [
    lambda name: xml(offers(2, group="1")).replace("</products>", f"<g><g1><k>1</k><v>{name}</v></g1></g></products>"),
    lambda name: json.dumps({"g": {"g1": [{"k": 1, "v": name}]}, "items": offers(2, group="1")}),
], ids=["XML", "JSON"])
def test_a_list_in_the_feed_changes_records_whose_bytes_stay(site, feed):
    site.shop(LOOKUP.format("group", 'record = "g/g1"\nkey = "k"\nvalue = "v"'))
    site.deliver(feed("Pots"))
    assert site.deliver(feed("Pans"))["changed"] == 2 and set(site.column("category").values()) == {"Pans"}


def test_a_value_that_does_not_fit_never_makes_a_price(site):
    site.shop("""[fields]\nprice = { regex = 'now (\\S+)' }\nsale_end = { type = "date" }""")
    site.deliver("id,price,sale_price,sale_end\nA,now 5,,\nB,now 5,,\n")
    report = site.deliver("id,price,sale_price,sale_end\nA,was 9,,\nB,now 5,4,01/02/2020\n")
    assert site.prices() == {"A": "5.00", "B": "5.00"} and report["skipped"] == 1
    assert [example["value"] for example in report["warnings"][0]["examples"]] == ["price: was 9", "sale_end: 01/02/2020"]


@pytest.mark.parametrize("factor, written, expected", [
    (0.01, "129900", "1299.00"), (1.21, "16,53 €", "20.0013"), (1.19, "1.500", "1785.00"), (0.001, "1299", "1.299"),
    ('"0.00001"', "1999000", "19.99"), (1.21, "-5", None), (1000000, "99999999", None)])
def test_multiply_is_exact(site, factor, written, expected):
    site.shop(f"[fields]\nprice = {{ multiply = {factor} }}")
    site.deliver(f"id;price\nA;{written}\nB;2,50\n")
    assert site.prices().get("A") == expected


def test_a_sale_price_takes_the_factor_of_the_alternative_that_gave_the_price(site):
    site.shop('[fields]\nprice = [{ from = "cents", multiply = 0.01 }, { from = "eur" }]')
    site.deliver("id,cents,eur,sale_price\nA,,100.00,80.00\nB,10000,,8000\n")
    assert site.prices() == {"A": "80.00", "B": "80.00"}


def test_a_number_equals_only_a_number(site):
    site.shop('[filter]\nsource = "size"\nnot_equals = 5')
    site.deliver("id,price,size\nA,1,XL5\nB,1,5 kg\nC,1,5.0\n")
    assert list(site.offers()) == ["A", "B"]


def test_a_number_in_the_settings_is_never_ambiguous_and_tells_no_decimal_mark(site):
    site.shop("[fields]\nshipping = { value = 4.125 }\nregular_price = { default = 2000.5 }")
    site.deliver("id;price\nA;1.500\nB;2,50\n")
    assert (site.prices()["A"], site.column("shipping")["A"]) == ("1500.00", "4.125")


def test_a_filter_takes_offers_offline_under_the_guards_and_names_a_missing_source(site):
    site.deliver(offers(40, group=lambda n: "ab"[n % 2]))
    site.shop('[filter]\nsource = "gruop"\nequals = "a"')
    report = site.fetch()
    assert "feed_empty" in codes(report) and (report["filtered"], codes(report, "warnings")) == (40, ["source_missing"])


@pytest.mark.parametrize("settings, words", [
    ("[fields]\nmpn = { regex = '(' }", "fields.mpn.regex is not valid: missing )"),
    ("[fields]\nmpn = { regex = 't/a/$1' }", "names a group"),
    ("[fields]\nmpn = { regex = 't/a/http://b' }", "for a slash"),
    ('[fields]\nmpn = { type = "regex" }', "fields.mpn needs regex"),
    ('[fields]\nmpn = { type = "int", map = { a = "b" } }', 'goes with type = "mapping" only'),
    ('[fields]\nmpn = { form = "x" }', "Did you mean from?"),
    ("[fields]\nshipping = 4.95", "write { value = 4.95 }"),
    ("[fields]\nprice = { multiply = 0 }", "positive decimal number"),
    ('[fields]\nsize = { type = "int", default = "big" }', "does not fit"),
    ('[fields]\nbrand = { relation = "brands" }', "there is no relation brands"),
    ('[filter]\nfield = "colour"\nequals = "red"', "there is no field colour"),
    ('[filter]\nfield = "price"\ngreater_than = 5', "Did you mean greater?"),
    ('[filter]\nfield = "price"\ngreater = "cheap"', "must be a number"),
    ('[filter]\nequals = "x"', "needs either a field or a source"),
    ('[[rules]]\nset = { shipping = 0 }', "needs when"),
])
def test_a_wrong_mapping_is_named_with_its_line(site, settings, words):
    site.shop(settings)
    error = site.run("config", status=2).stderr
    assert "acme.toml:" in error and words in error


def test_the_report_names_new_and_vanished_source_fields(site):
    def changes(report):
        return report.get("new_fields"), report.get("vanished_fields")

    rare = offers(1, start=5000, note="x")
    assert changes(site.deliver(xml(offers(5000) + rare))) == (None, None)
    assert changes(site.deliver(xml(offers(5000) + rare + offers(1, start=5001, size="L")))) == (["size"], [])
    assert changes(site.fetch()) == (None, None)
    site.write("acme.feed", xml(offers(5000) + offers(1, start=5001, size="L")))
    assert "vanished fields: note" in site.run("import").stdout


def test_a_partners_export_as_json_and_its_errors(site):
    site.shop('[fields]\nsizes = { actions = [{ type = "explode", delimiter = "/", event = "before" }] }')
    site.deliver("id,title,price,stock,sizes\nA,=1+1,5,3,S/M\n")
    mapping = site.write("partner.toml", '[fields]\n"Product name" = "title"\nn = "stock"\nsizes = "extra.sizes"\n'
                                         'price = "price"\nbad = { from = "title", type = "int" }')
    assert site.json("export", "--mapping", mapping) == [
        {"Product name": "=1+1", "n": 3, "sizes": ["S", "M"], "price": "5.00", "bad": None}]
    done = site.run("export", "--mapping", mapping, status=0)
    assert done.stdout == '"Product name",n,sizes,price,bad\n"\'=1+1","3","S|M",5.00,\n' and "bad_value" in done.stderr
    site.write("partner.toml", '[fields]\nname = "titel"')
    assert "Did you mean title?" in site.run("export", "--mapping", mapping, status=2).stderr


@pytest.mark.parametrize("xpath, expected", [
    ("substring(name, 1, 3)", "Crè"),
    ("substring(name, 4)", "me brûlée"),
    ("string-length(name)", "12"),
    ("translate(name, 'èû', 'eu')", "Creme brulée"),
    ("concat(substring(g:note/@xml:lang, 1, 1), substring(g:note, 2, 1), $country)", "z本NL"),
    ("part[string-length(.) = 1]", "é"),
    ("part[substring(., 2) = 'b']/@n", "2"),
    ("number(substring(concat('é', ean), 2))", "8712345678906"),
])
def test_an_xpath_counts_characters_and_not_bytes(site, xpath, expected):
    site.shop(f'country = "NL"\nfields.category = "{xpath}"')
    site.deliver("<list><item><id>A</id><price>1.00</price><name>Cr<![CDATA[è]]>me br&#251;lée</name>"
                 "<ean>8712345678906</ean>"
                 "<g:note xml:lang='zh'>日本語</g:note><part n='1'>é</part><part n='2'>éb</part></item></list>")
    assert site.column("category") == {"A": expected}
