"""A page, a sheet, a file in an archive and a supplement each pass what a lone file passes."""

import json

import pytest

from workbooks import by_openpyxl, zipped
from world import codes, csv, offers, verdict

CENTS = [{"id": f"A{n:03}", "price": str(1495 + 500 * n)} for n in range(5, 10)]


def as_members(site, web, parts):
    site.shop('feed.member = "o*"')
    return site.deliver(zipped({f"o{number}": part for number, part in enumerate(parts)}))


def as_pages(site, web, parts):
    site.shop('download.page_parameter = "page"', url=web.origin + "/feed")
    for number, part in enumerate([*parts, ""], 1):
        web.serve(part, path=f"/feed?page={number}")
    return site.fetch()


def as_sheets(site, web, parts):
    site.shop('feed.sheet = "*"')
    return site.deliver(by_openpyxl({f"s{number}": [row.split(",") for row in part.splitlines()]
                                     for number, part in enumerate(parts)}))


@pytest.mark.parametrize("deliver", [as_members, as_pages, as_sheets])
@pytest.mark.parametrize("first, second, expected", [
    ("Prices in EUR", "Prices in EUR", ("published",)),
    ("Prices in EUR", "Prices in USD", ("rejected", "parts_differ")),
    ("Kitchen", "Prices in USD", ("rejected", "parts_differ")),
    ("Prices incl. VAT", "Prices excl. VAT", ("rejected", "parts_differ")),
    ("Kitchen", "Prices excl. VAT", ("held", "reading_doubtful")),
])
def test_each_part_has_its_say_on_the_currency_and_vat(site, web, deliver, first, second, expected):
    assert verdict(deliver(site, web, [f"{first}\n{csv(offers(3))}", f"{second}\n{csv(offers(3, 3))}"])) == expected


@pytest.mark.parametrize("deliver", [as_members, as_pages])
@pytest.mark.parametrize("first, second", [({"vat_included": True}, {"vat_included": False}), ({}, {"currency": "USD"})])
def test_so_has_each_part_in_json(site, web, deliver, first, second):
    parts = [json.dumps({**first, "products": offers(3)}), json.dumps({**second, "products": offers(3, 3)})]
    assert verdict(deliver(site, web, parts)) == ("rejected", "parts_differ")


@pytest.mark.parametrize("deliver", [as_members, as_pages, as_sheets])
def test_one_part_in_cents_is_a_doubt_that_names_it(site, web, deliver):
    report = deliver(site, web, [csv(offers(5)), csv(CENTS)])
    assert verdict(report) == ("held", "reading_doubtful") and report["reasons"][0]["part"] in ("o1", "page 2", "sheet s1")


@pytest.mark.parametrize("deliver", [as_members, as_pages])
def test_any_part_may_be_cut_off(site, web, deliver):
    parts = [csv(offers(5, price="12.95")), csv(offers(5, 5))]
    deliver(site, web, parts)
    assert verdict(deliver(site, web, [parts[0][:-2], parts[1]])) == ("held", "feed_truncated")


@pytest.mark.parametrize("unreadable, expected", [("2 for 3.50", ("held", "prices_unreadable")), ("", ("published",))])
def test_a_first_feed_is_held_if_over_a_quarter_of_its_prices_cannot_be_read(site, unreadable, expected):
    assert verdict(site.deliver(offers(12, price=lambda n: unreadable if n < 4 else "1.95"))) == expected


@pytest.mark.parametrize("content", [csv(CENTS), "Prices in USD\n" + csv(offers(5, 5, price="11.00")),
                                     csv(offers(5, 5, price=lambda n: "11.00" if n < 7 else "ask"))])
def test_a_supplement_that_would_be_held_as_a_feed_is_not_taken(site, content):
    site.shop('supplements.stock.url = "../stock.csv"')
    site.write("stock.csv", content)
    assert codes(site.deliver(offers(10)), "warnings") == ["supplement_broken"]
    assert set(site.prices().values()) == {"10.00"}


def test_a_supplements_sale_without_dates_has_those_of_the_main_feed(site):
    site.set_clock("2027-03-01 12:00:00")
    site.shop('supplements.stock.url = "../stock.csv"')
    site.write("stock.csv", "id,sale_price\nA,40.00\nB,40.00\nC,40.00\nD,40.00\n")
    site.deliver("id,price,sale_price,sale_window\nA,50.00,45.00,2027-04-01/2027-04-05\nB,50.00,,2027-04-01/2027-04-05\n"
                 "C,50.00,45.00,2027-03-01/2027-03-05\nD,50.00,,\n")
    assert site.prices() == {"A": "50.00", "B": "50.00", "C": "40.00", "D": "40.00"}


def test_verify_leaves_out_a_shop_whose_supplement_is_no_longer_kept(site):
    site.shop('supplements.stock.url = "../stock.csv"')
    content = site.write("stock.csv", "id,price\nA000,9.50\n").read_bytes()
    site.deliver(offers(3))
    next(path for path in (site.state / "feeds/acme").iterdir() if path.read_bytes() == content).unlink()
    assert "supplement is gone" in " ".join(site.run("verify", status=0).stdout.split())


def test_a_price_that_is_a_hundred_times_the_main_feeds_is_not_published(site):
    site.shop('supplements.stock.url = "../stock.csv"')
    site.write("stock.csv", "id,price\nA000,120\n")
    assert codes(site.deliver(offers(3, price="1.20")), "warnings") == ["bad_price"]
    assert site.prices() == {"A001": "1.20", "A002": "1.20"}


def test_a_file_that_has_become_empty_removes_no_offer(site, web):
    as_members(site, web, [csv(offers(20)), csv(offers(2, 20))])
    assert verdict(as_members(site, web, [csv(offers(20)), ""])) == ("held", "feed_truncated")


def test_a_sheets_name_may_state_its_currency(site):
    site.shop('feed.sheet = "*"')
    sheets = {name: [["id", "price"], [name, 9.95]] for name in ("EUR", "USD")}
    assert verdict(site.deliver(by_openpyxl(sheets))) == ("rejected", "parts_differ")
