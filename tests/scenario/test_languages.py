"""Shops name their columns and values in their own language."""

import re
import tomllib
import unicodedata

import pytest

from world import ROOT, codes, gtin, verdict

LANGUAGES = {path.stem: tomllib.loads(path.read_text()) for path in sorted((ROOT / "config/languages").glob("*.toml"))}


def key_of(text):
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", text.casefold()))


@pytest.mark.parametrize("table, same", [("fields", {"price_with_vat": "price"}), ("values", {"for_sale": "true"})])
def test_no_word_has_two_meanings(table, same):
    meanings = {}
    for language in LANGUAGES.values():
        for meaning, words in language[table].items():
            for word in words:
                meanings.setdefault(key_of(word), set()).add(same.get(meaning, meaning))
    assert {word: found for word, found in meanings.items() if len(found) > 1} == {}


def test_no_language_has_a_key_that_the_readme_does_not_explain():
    readme = (ROOT / "config/languages/README.md").read_text()
    keys = {key for language in LANGUAGES.values() for table in ("values", "names", "stems", "titles")
            for key in language[table]}
    assert [key for key in keys if f"`{key}`" not in readme] == []


def test_a_feed_in_each_language_needs_no_settings(site):
    for code, language in LANGUAGES.items():
        names, values = {**LANGUAGES["en"]["fields"], **language["fields"]}, language["values"]
        header = ";".join(names[field][-1].upper() for field in ("id", "title", "price", "regular_price", "availability"))
        site.shop(name=code)
        site.write(f"{code}.feed",
                   f"{header}\nA;Mug;9,95;12,50;{values['in_stock'][0]}\nB;Pan;5,50;;{values['out_of_stock'][0]}\n")
    site.run("import", status=0)
    assert site.sql("SELECT id, title, price, regular_price, availability, count(*) FROM published_offers GROUP BY 1, "
                    "2, 3, 4, 5") == [
        ("A", "Mug", 9.95, 12.5, "in_stock", len(LANGUAGES)), ("B", "Pan", 5.5, None, "out_of_stock", len(LANGUAGES))]


def test_woocommerces_header_is_read_in_each_translation(site):
    rows = {"ID": "1 2 3 4", "Type": "simple simple variable variation", "SKU": "A B C D", "Name": "Mug Pan Cap Cap",
            "Published": "1 2 1 1", "In stock?": "1 1 1 0", "Sale price": "8.00 _ _ _", "Regular price": "9.95 5.50 _ 7.50",
            "Categories": "Home Home Hats _", "Description": "a b c _", "Parent": "_ _ _ id:3"}
    tables = {code: language["preset-woocommerce"] for code, language in LANGUAGES.items()
              if "preset-woocommerce" in language}
    for code, table in tables.items():
        columns = [[table.get(name, [name])[0], *cells.split()] for name, cells in rows.items()]
        site.shop(name=code)
        site.write(f"{code}.feed", "".join("\t".join(row).replace("_", "") + "\n" for row in zip(*columns)))
    site.run("import", status=0)
    assert site.sql("SELECT id, price, category, availability, count(*) FROM published_offers GROUP BY 1, 2, 3, 4") == [
        ("1", 8, "Home", "in_stock", len(tables)), ("4", 7.5, "Hats", "out_of_stock", len(tables))]


@pytest.mark.parametrize("header", ["ItemSku;ProductGtin;Product Price", "codice_articolo;EAN prodotto;prezzo_prodotto",
                                    "Art.-Nr.;Artikel-EAN;Preis (inkl. MwSt.)", "id;ean;Preis in EUR"])
def test_a_name_is_the_same_with_a_word_for_product_or_with_punctuation(site, header):
    site.deliver(f"{header}\nA;{gtin(1)};9,95\n")
    assert site.sql("SELECT id, gtin, price FROM published_offers") == [("A", gtin(1), 9.95)]


def test_a_name_that_is_ignored_is_not_read(site):
    site.shop('feed.ignore = ["actieprijs"]')
    site.deliver("id;prijs;actieprijs\nA;9,95;5,00\n")
    assert site.prices() == {"A": "9.95"}


def test_unread_gtins_links_and_availability_are_noted_with_their_line_of_settings(site):
    feed = "id,title,price,c1,c2,c3,c4\n" + "".join(
        f"A{n},Mug,9.95,{gtin(9)},{gtin(n)},https://s.example/{n},{'sold out' if n else 'in stock'}\n" for n in range(3))
    lines = re.findall(r"set (\w+ = \S+) under", " ".join(site.deliver(feed)["notes"]))
    assert lines == ['gtin = "c2"', 'url = "c3"', 'availability = "c4"']
    site.shop("[fields]\n" + "\n".join(lines))
    assert "notes" not in site.fetch()


@pytest.mark.parametrize("content, code, words", [
    (f"{gtin(1)};Kettle;56.39\n{gtin(2)};Pan;44.76\n", "field_missing", "no header row"),
    ("a,b\n1,2\n", "field_missing", "no id field and no price field"),
    ("{\\rtf1\\ansi <products/>}", "format_unknown", "RTF"),
    ('// made at noon\n[{"id": "A", "price": 1.5}]', "json_malformed", "comment"),
    ('/* a\nb */ {"id": "A", "price": 1.5}', "json_malformed", "comment"),
])
def test_a_refusal_names_its_cause(site, content, code, words):
    report = site.deliver(content)
    assert verdict(report) == ("rejected", code) and words in report["reasons"][0]["message"]


def test_only_a_field_that_has_none_of_its_sources_is_missing_one(site):
    site.shop('fields = { gtin = ["ean", "upc"], brand = ["make", "maker"] }')
    report = site.deliver(f"id,price,upc\nA,9.95,{gtin(1)}\n")
    assert codes(report, "warnings") == ["source_missing"]
    assert [example["value"] for example in report["warnings"][0]["examples"]] == ["make", "maker"]


def test_check_proposes_no_gtin_that_all_records_share(site):
    feed = site.write("feed.csv", f"id,price,gln\nA,9.95,{gtin(1)}\nB,5.50,{gtin(1)}\n")
    assert site.json("check", feed)[0]["proposals"] == []
