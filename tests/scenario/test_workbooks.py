"""xlsx and ods."""

import datetime
import gzip

import pytest

from test_blowups import cap
from workbooks import WRITERS, by_odfpy, by_openpyxl, by_xlsxwriter, edited, ods_cell, with_inline_texts, zipped
from world import codes, gtin, offers, verdict

HEADER = ["sku", "title", "price"]
SHEET = "xl/worksheets/sheet1.xml"


def rows(count, price=10.5, start=0):
    return [HEADER, *([f"A{n}", f"Article {n}", price] for n in range(start, start + count))]


@pytest.mark.parametrize("write", WRITERS)
def test_numbers_dates_and_texts_are_what_the_sheet_shows(site, write):
    site.set_clock("2027-03-07 20:00:00")
    report = site.deliver(write({"Read me": [["Prices are in euros"]], "Prices": [
        ["Acme price list"], [],
        [None, "SKU", "Title", "EAN", "Price", "Sale price", "Sale end", "Stock", "Description"],
        [None, 1001, 'Monitor 27" <b>&', 4006381333931, 0.1 * 199.9, None, None, 12, "Two\nlines"],
        [],
        [None, "007", "Crème", 36000291452, 1.299, 1.1, datetime.date(2027, 3, 7), 0, None, "a note beside the table"],
        [None, "C", "Text price", None, "1.299,00 €", 999, datetime.date(2027, 3, 6)],
        [None, "Total", None, None, 1320.289]]}))
    assert (report["outcome"], report["skipped"]) == ("published", 1)
    assert report["warnings"][0]["examples"] == [{"line": 8, "part": "sheet Prices", "id": "Total"}]
    published = site.offers()
    assert site.prices() == {"1001": "19.99", "007": "1.10", "C": "1299.00"}
    assert site.column("gtin") == {"1001": "4006381333931", "007": "036000291452", "C": None}
    assert (published["007"]["regular_price"], published["007"]["availability"]) == ("1.299", "out_of_stock")
    assert (published["1001"]["title"], published["1001"]["description"]) == ('Monitor 27" &', "Two\nlines")
    explained, = site.json("explain", "acme", "007")
    assert (explained["line"], explained["part"]) == (6, "sheet Prices")


def test_formats_give_zeros_percentages_currencies_and_rounding(site):
    def finish(book):
        sheet = book.worksheets()[0]
        for cell, value, code in (("A2", 42, "00000"), ("C2", 0.21, "0%"), ("B3", 10, '[$£-809]#,##0.00;[Red]-0.00'),
                                  ("B4", 10, '_-* #,##0.00\\ "€"_-'), ("B5", 46000, "d mmm")):
            sheet.write(cell, value, book.add_format({"num_format": code}))
        sheet.write_formula("B6", "=16.52*1.21", book.add_format({"num_format": 2}), 16.52 * 1.21)

    site.shop('fields.add_vat_percent = "vat"')
    report = site.deliver(by_xlsxwriter({"S": [["id", "price", "vat"], [0, 100], *([id, 0, 0] for id in "BCDE")]}, finish))
    assert site.prices() == {"00042": "121.00", "B": "10.00", "C": "10.00", "E": "19.99"}
    assert site.column("currency") == {"00042": "EUR", "B": "GBP", "C": "EUR", "E": "EUR"}
    assert report["warnings"][0]["examples"][0]["value"] == "2025-12-09"


def test_an_ods_cell_is_read_by_its_type_and_by_how_it_is_shown(site):
    site.shop('fields.add_vat_percent = "vat"')
    site.deliver(by_odfpy({"S": [
        ["id", "price", "vat"],
        [ods_cell("0042", valuetype="float", value=42), ods_cell("1.000", valuetype="float", value=1000.4),
         ods_cell("21%", valuetype="percentage", value=0.21)],
        ["B", ods_cell("£19,99", valuetype="currency", value=19.9892, currency="GBP"), 0],
        ["C", ods_cell("9", valuetype="float", value=9, numbercolumnsrepeated=2)]]}))
    assert site.prices() == {"0042": "1210.48", "B": "19.99", "C": "9.81"} and site.column("currency")["B"] == "GBP"


def test_dates_count_from_1904_where_the_workbook_says_so(site):
    site.shop('fields.until = "until"')
    site.deliver(by_xlsxwriter({"S": [["id", "price", "until"], ["A", 1, datetime.datetime(2099, 3, 7, 9, 30)]]},
                               date_1904=True))
    assert site.column("extra") == {"A": {"until": "2099-03-07 09:30:00"}}


def test_an_error_is_no_value_and_keeps_the_last_price(site):
    site.deliver(by_openpyxl({"S": rows(20)}))
    sheet = rows(20, 11.5)
    sheet[1][2], sheet[2][2], sheet[3][1], sheet[4][0] = "#N/A", "=1+1", "#REF!", "#VALUE!"
    report = site.deliver(by_openpyxl({"S": sheet}))
    assert [example["value"] for example in report["warnings"][-1]["examples"]] == [
        "price: #N/A", "price: a formula without a stored value", "title: #REF!", "id: #VALUE!"]
    prices = site.prices()
    assert (prices["A0"], prices["A1"], prices["A2"], len(prices)) == ("10.50", "10.50", "11.50", 19)
    assert site.column("title")["A2"] is None


def test_a_number_does_not_decide_the_decimal_mark_of_a_text(site):
    report = site.deliver(by_openpyxl({"S": [["id", "price"], ["A", 19.99], ["B", "1.299"]]}))
    assert verdict(report) == ("rejected", "decimal_mark_unclear") and "In sheet S: " in report["reasons"][0]["message"]


def test_a_title_that_says_net_raises_a_doubt(site):
    assert verdict(site.deliver(by_openpyxl({"S": [["All prices excl. VAT"], *rows(3)]}))) == ("held", "reading_doubtful")


@pytest.mark.parametrize("write", [by_openpyxl, by_odfpy])
def test_two_sheets_that_could_be_the_feed_need_a_choice(site, write):
    report = site.deliver(write({"Kitchen": rows(2), "Garden": rows(1, 7.5, 5), "Template": rows(0)}))
    assert verdict(report) == ("rejected", "sheet_unclear") and '"Kitchen", "Garden".' in report["reasons"][0]["message"]
    site.shop('feed.sheet = "garden"')
    assert site.fetch()["offers"] == 1 and site.prices() == {"A5": "7.50"}
    site.shop('feed.sheet = "*"')
    assert site.fetch()["offers"] == 3
    site.shop('feed.sheet = "Prices"')
    assert verdict(site.fetch()) == ("rejected", "sheet_unclear") and len(site.prices()) == 3


def test_a_hidden_sheet_is_not_the_feed_and_does_not_count_for_the_size(site):
    site.deliver(by_xlsxwriter({"Now": rows(2), "Purchase": rows(500, 1.5)}, lambda book: book.worksheets()[1].hide()))
    assert set(site.prices().values()) == {"10.50"}
    assert verdict(site.deliver(by_xlsxwriter({"Now": rows(2)}))) == ("unchanged",)


def test_a_workbook_is_held_approved_and_checked_like_any_feed(site, web):
    site.shop(url=web.serve(gzip.compress(by_openpyxl({"S": rows(40)})), zipped({"p.ods": by_odfpy({"S": rows(20)}),
                                                                                "readme.txt": "Hello"})))
    assert site.fetch()["offers"] == 40 and site.fetch()["outcome"] == "held"
    assert site.approve()["removed"] == 20
    assert "Format  workbook, sheet S" in site.run("check", "--shop", "acme", status=0).stdout
    site.run("add", "other", site.write("list.xlsx", by_openpyxl({"S": rows(3)})), status=0)
    assert site.fetch(name="other")["offers"] == 3


def test_lists_and_relations_can_be_workbooks(site):
    site.catalog(offers(2, gtin=gtin))
    site.run("import", "catalog", status=0)
    site.write("bolt.csv", f"id,price,gtin\n7,1.00,{gtin(0)}\n")
    site.run("add", "--from", site.write("shops.xlsx", by_openpyxl({"S": [["Id", "URL"], ["bolt", "bolt.csv"]]})), status=0)
    site.write("rates.ods", by_odfpy({"Old": [["key", "cost"], [7, 1]], "New": [["key", "cost"], [7, 4.125]]}))
    site.shop('fields.shipping = { from = "id", relation = "rates" }\n'
              'relations.rates = { file = "../rates.ods", sheet = "New", key = "key", value = "cost" }',
              "bolt", "../bolt.csv")
    site.run("import", status=0)
    pins = by_xlsxwriter({"S": [["shop", "offer", "decision", "product"], ["bolt", 7, "pin", "A001"]]})
    site.run("match", "load", site.write("pins.xlsx", pins), status=0)
    assert [(offer["shipping"], offer["product_id"]) for offer in site.offers("bolt").values()] == [("4.125", "A001")]


def test_prefixes_runs_and_cells_without_a_reference_are_read(site):
    sheet = ('<x:worksheet xmlns:x="m"><x:sheetData><x:row>' + "".join(
        f'<x:c t="inlineStr"><x:is><x:t>{name}</x:t></x:is></x:c>' for name in ("id", "description", "price")) +
        '</x:row><x:row><x:c><x:v>1E3</x:v></x:c><x:c t="inlineStr"><x:is><x:r><x:t>a_x000D_\n</x:t></x:r><x:r><x:t>b</x:t>'
        '</x:r><x:rPh><x:t>hint</x:t></x:rPh></x:is></x:c><x:c><x:v>19.989999999999998</x:v></x:c></x:row>'
        '</x:sheetData></x:worksheet>')
    site.deliver(edited(by_openpyxl({"S": []}), SHEET, lambda _: sheet))
    assert (site.prices(), site.column("description")) == ({"1000": "19.99"}, {"1000": "a\nb"})


@pytest.mark.parametrize("damage, code", [
    pytest.param(lambda book: book[:-200], "archive_damaged", id="cut off"),
    pytest.param(lambda book: edited(book, SHEET, lambda xml: xml[:-300]), "archive_damaged", id="sheet cut off"),
    pytest.param(lambda book: edited(book, SHEET, lambda xml: xml.replace('"C2"', '"A2"')), "archive_damaged", id="order"),
    pytest.param(lambda book: edited(book, "xl/sharedStrings.xml", lambda _: "<sst/>"), "archive_damaged", id="no texts"),
    pytest.param(lambda book: edited(book, SHEET, lambda xml: "<a>" * 1000), "archive_damaged", id="deep"),
    pytest.param(lambda book: edited(book, SHEET, lambda xml: '<!DOCTYPE a [<!ENTITY b "c">]><a/>'), "archive_damaged",
                 id="entities"),
    pytest.param(lambda _: zipped({"[Content_Types].xml": "<a/>", "word/document.xml": "<a/>"}), "format_unknown",
                 id="docx"),
    pytest.param(lambda _: b"\xD0\xCF\x11\xE0" + bytes(600), "format_unknown", id="xls"),
    pytest.param(lambda _: b"\x7fpricefeed bundle\n0000000099", "archive_damaged", id="forged bundle"),
])
def test_a_broken_one_changes_nothing(site, damage, code):
    site.deliver(book := by_xlsxwriter({"S": rows(5)}))
    assert verdict(site.deliver(damage(book))) == ("rejected", code) and len(site.prices()) == 5


def test_repeats_are_bounded_by_max_size(site):
    site.shop('download.max_size = "1MiB"')
    book = edited(by_odfpy({"S": rows(1)}), "content.xml",
                  lambda xml: xml.replace("<table:table-row>", '<table:table-row table:number-rows-repeated="9000000">'))
    assert codes(site.deliver(book)) == ["feed_too_large"]


def test_texts_that_outgrow_the_memory_for_them_are_all_there(site):
    site.shop()
    sheet = [["id", "price", "description"], *([n, 1.5, f"{n % 2500} " + "word " * 6000] for n in range(3000))]
    site.write("acme.feed", by_xlsxwriter({"S": sheet}))
    site.run("import", status=0, preexec_fn=cap())
    assert site.sql("SELECT count(*) FROM published_offers WHERE description LIKE (id % 2500) || ' word %word'") == [(3000,)]


@pytest.mark.parametrize("table", [
    [["Price list 2027 - all prices excl. VAT"], *rows(3)], [["Preise zzgl. MwSt. und Versand"], *rows(3)],
    [*rows(3), ["All prices excl. VAT"]], [*rows(3), [None, "Prijzen exclusief btw"]],
    [HEADER, [None, None, "excl. VAT", "incl. VAT"], *rows(3)[1:]],
    [["sku", "price", "currency"], ["A", 10, "PLN"], ["B", 12]],
])
def test_a_word_on_vat_or_the_currency_counts_wherever_it_stands(site, table):
    assert verdict(site.deliver(by_openpyxl({"Prices": table}))) == ("held", "reading_doubtful")


@pytest.mark.parametrize("code, published", [('0.00" excl. VAT"', []), ('0.00" zł/szt"', [(10, "PLN")]),
                                             ('0.00" incl. VAT"', [(10, "EUR")])])
def test_the_words_in_a_number_format_count(site, code, published):
    def finish(book):
        book.worksheets()[0].write(1, 2, 10, book.add_format({"num_format": code}))

    site.deliver(by_xlsxwriter({"Prices": rows(1)}, finish))
    assert site.sql("SELECT price, currency FROM published_offers") == published


def test_subtotals_and_a_repeated_header_are_no_offers_and_another_header_is_refused(site):
    sums = [["Subtotal Kitchen", None, 21], HEADER, ["Garden Total", None, 21], ["Total incl. VAT", None, 21]]
    site.deliver(by_openpyxl({"Prices": [*rows(20), *sums, ["Total 5W30", None, 9]], "Garden": [["sku", "Preis 2027"]]}))
    assert site.prices().keys() == {"Total 5W30", *(f"A{n}" for n in range(20))}
    assert "not read: Garden" in site.run("check", site.folder / "acme.feed").stdout
    for feed in (by_openpyxl({"Prices": [*rows(20), ["SKU", "Price", "Title"], ["B", 7.5, 40]]}),
                 "sku,price,stock\nA,10.5,3\nsku,stock,price\nB,40,7.5\n"):
        assert verdict(site.deliver(feed)) == ("rejected", "parts_differ")


def test_a_list_with_an_error_cell_is_refused(site):
    shops = site.write("shops.xlsx", by_openpyxl({"Shops": [["id", "url"], ["acme", "=A1"]]}))
    assert "Line 2 has a cell with an error" in site.run("add", "--from", shops, status=2).stderr


@pytest.mark.parametrize("code, published", [
    ("#,##0.00 [$kr.-406]", [(199.6, "DKK")]), ("[$$-en-CA]0.00", [(199.6, "CAD")]), ('#,##0",-Kč"', [(200, "CZK")]),
    ('General" €"', [(199.6, "EUR")]), ("0", [(199.6, "EUR")]), ("[$R-1C09] 0.00", []), ('0 "Din."', [])])
def test_a_formats_currency_counts_and_an_unknown_one_makes_only_a_price_unreadable(site, code, published):
    def finish(book):
        book.worksheets()[0].write(1, 1, 199.6, book.add_format({"num_format": code}))
        book.worksheets()[0].write(1, 2, 5, book.add_format({"num_format": '0 "pcs"'}))

    site.deliver(by_xlsxwriter({"Prices": [["id", "price", "stock"], ["A"]]}, finish))
    assert site.sql("SELECT price, currency FROM published_offers WHERE stock = 5") == published


def test_a_formula_that_was_never_calculated_has_no_value(site):
    report = site.deliver(by_xlsxwriter({"Prices": [["id", "price", "shipping"], ["A", 9.95, "=IF(B2>50,0,4.95)"]]}))
    assert site.column("shipping") == {"A": None} and "formula" in report["warnings"][0]["examples"][0]["value"]


def test_an_inline_string_is_not_joined_with_a_value(site):
    book = with_inline_texts({"Prices": [["id", "price"], ["A", "20"]]})
    site.deliver(edited(book, "xl/worksheets/sheet1.xml", lambda xml: xml.replace("<is><t>20", "<v>20</v><is><t>20")))
    assert site.prices() == {"A": "20.00"}
