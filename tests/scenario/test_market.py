"""The other shops' prices as witnesses."""

import itertools
import time

import pytest

from service import ALWAYS, Daemon
from smtp import Mailbox
from world import codes, gtin, offers, verdict, wait_until

PHONE = "Corvex Phone X2 128 GB"


def listing(price, count=20, **fields):
    """A shop's range. The first offer is the phone, and all others cost 50."""
    rows = offers(count, gtin=gtin, price="50.00", **{name: "" for name in fields})
    rows[0].update({"price": price, "title": PHONE, **fields})
    return rows


def open_market(site, prices=("300.00", "400.00"), count=20, settings=""):
    site.catalog([{"id": f"P{n}", "title": f"Article {n:03}" if n else PHONE, "gtin": gtin(n)} for n in range(count)],
                 settings)
    for number, price in enumerate(prices):
        assert verdict(site.deliver(listing(price, count), name=f"shop{number}")) == ("published",)


def let_a_day_pass(site):
    """After that, the other shops' prices no longer take the offers offline."""
    site.set_clock(time.strftime("%F %T", time.gmtime(time.time() + 25 * 3600)))


def phone(site, name="acme"):
    return site.prices(name).get("A000")


def explained(site):
    explanation, = site.json("explain", "acme", "A000")
    return {finding["code"]: finding["message"] for finding in explanation["findings"]}


@pytest.mark.parametrize("price, withheld", [("100.00", False), ("99.99", True), ("2000.00", False), ("2000.01", True)])
@pytest.mark.parametrize("is_new", [True, False])
def test_a_new_or_repriced_offer_at_each_threshold_and_past_it(site, price, withheld, is_new):
    open_market(site)
    if not is_new:
        site.deliver(listing("350.00"))
    report = site.deliver(listing(price))
    assert verdict(report) == ("published",) and codes(report, "warnings") == ["price_implausible"] * withheld
    assert phone(site) == (None if withheld else price) and site.status()["online"] == 20 - withheld
    assert site.fetch()["warnings"] == site.fetch("--full")["warnings"] == report["warnings"]


@pytest.mark.parametrize("shops, first, second, is_online", [
    ({"acme": (0, "10.00"), "b": (1, "900.00"), "c": (1, "900.00")}, [1], [0], True),
    ({"acme": (0, "10.00"), "b": (2, "900.00"), "c": (2, "900.00"), "d": (1, "10.00")}, [1], [0, 2], False),
])
def test_offers_that_leave_a_product_are_no_witnesses_for_those_that_come(site, shops, first, second, is_online):
    def load(*products):
        site.catalog([{"id": f"P{n}", "title": "Phone", "gtin": "|".join(map(gtin, numbers))}
                      for n, numbers in [*enumerate(products), *((n, [n]) for n in range(10, 40))]])

    load([0], [1], [2])
    for name, (code, price) in shops.items():
        rest = [{"id": f"R{n}", "gtin": gtin(n), "price": "50.00"} for n in range(10, 40)]
        site.deliver([{"id": "A000", "gtin": gtin(code), "price": price}, *rest], name=name)
    load(first, second)
    site.run("import", "catalog", status=0)
    assert site.sql("SELECT DISTINCT product_id FROM published_offers WHERE shop = 'b' AND id = 'A000'") == [
        ("P0" if is_online else "P1",)]
    assert phone(site) == ("10.00" if is_online else None)


def test_both_factors_are_settings_and_a_change_of_them_releases(site):
    open_market(site)
    site.shop("[guards]\nimplausible_below_factor = 1.5\nimplausible_above_factor = 0")
    assert codes(site.deliver(listing("199.00")), "warnings") == ["price_implausible"]
    site.shop("[guards]\nimplausible_below_factor = 2\nimplausible_above_factor = 0")
    site.fetch()
    assert phone(site) == "199.00"
    site.deliver(listing("1900.00"))
    site.deliver(listing("9000.00"))
    assert phone(site) == "9000.00"


@pytest.mark.parametrize("fields", [{"condition": "used"}, {"currency": "USD"}])
def test_only_the_same_currency_and_condition_are_compared(site, fields):
    open_market(site)
    site.deliver(listing("30.00", **fields))
    assert phone(site) == "30.00"


def test_it_takes_two_other_shops_whose_offers_are_online(site):
    open_market(site)
    site.deliver(listing("300.00") + [{**listing("310.00")[0], "id": "twin"}], name="shop0")
    site.run("block", "shop1", "A000", status=0)
    site.deliver(listing("30.00"))
    assert phone(site) == "30.00"


def test_an_online_offer_stays_online_and_is_listed_as_suspect_until_it_is_vouched_for(site):
    open_market(site, [])
    site.deliver(listing("9.95", title="Case for Corvex Phone X2"))
    let_a_day_pass(site)
    for name, price in (("shop0", "899.00"), ("shop1", "949.00")):
        site.deliver(listing(price), name=name)
        assert phone(site, name) == price
    site.deliver(listing("9.95", title="Case for Corvex Phone X2", description="Now in red"))
    site.json("import")
    suspect, = site.json("suspects")
    assert (phone(site), suspect["shop"], suspect["state"], suspect["cause"]) == ("9.95", "acme", "online", "accessory")
    assert suspect["others"] == [{"shop": "shop0", "price": "899.00"}, {"shop": "shop1", "price": "949.00"}]
    assert suspect["message"] in explained(site)["suspect"]
    assert site.json("suspects", "acme") == [suspect] and site.json("suspects", "shop0") == []
    site.run("unblock", "acme", "A000", status=0)
    assert site.json("suspects") == []


def test_a_withheld_offer_returns_when_the_market_comes_near_and_not_when_it_goes_away(site):
    open_market(site)
    site.deliver(listing("60.00"))
    for name in ("shop0", "shop1"):
        site.deliver(listing("")[1:], name=name)
    site.deliver(listing("60.00", description="New words"))
    site.json("import")
    assert phone(site) is None and "None of them has the product now" in explained(site)["withheld"]
    site.deliver(listing("180.01"), name="shop0")
    assert phone(site) is None
    site.deliver(listing("180.00"), name="shop0")
    assert phone(site) == "60.00" and site.status()["warnings"] == site.fetch()["warnings"] == []


def test_a_withheld_offer_returns_when_the_sale_of_another_shop_starts(site):
    site.set_clock("2027-03-01 12:00:00")
    open_market(site)
    site.deliver(listing("300.00", sale_price="150.00", sale_start="2027-03-02"), name="shop0")
    site.deliver(listing("60.00"))
    assert phone(site) is None
    site.set_clock("2027-03-02 12:00:00")
    site.json("import")
    assert phone(site) == "60.00"


def test_an_implausible_sale_is_offline_only_while_it_lasts(site):
    site.set_clock("2027-03-01 12:00:00")
    open_market(site)
    site.deliver(listing("350.00", sale_price="70.00", sale_start="2027-03-02", sale_end="2027-03-03"))
    assert phone(site) == "350.00" and "sale_withheld" in explained(site)
    site.set_clock("2027-03-02 12:00:00")
    assert phone(site) is None and site.status()["online"] == 19
    site.set_clock("2027-03-04 12:00:00")
    assert phone(site) == "350.00" and site.json("history", "acme", "A000")[0]["lowest_price"] == "350.00"


def test_a_release_is_remembered_for_that_price_and_prices_near_it(site):
    open_market(site)
    site.deliver(listing("60.00"))
    assert "withheld price released" in site.run("unblock", "acme", "A000", status=0).stdout
    for price in ("60.00", "59.00"):
        assert site.deliver(listing(price), "--full")["warnings"] == [] and phone(site) == price
    site.deliver(listing("20.00"))
    assert phone(site) is None


def test_a_withheld_price_was_never_published_so_its_correction_passes(site):
    open_market(site)
    site.deliver(listing("3.50"))
    assert site.deliver(listing("350.00"))["warnings"] == [] and phone(site) == "350.00"
    assert site.json("history", "acme", "A000")[0]["lowest_price"] == "350.00"


def test_the_market_vouches_for_the_correction_of_a_price_that_was_online(site):
    open_market(site, [])
    site.deliver(listing("3.50"))
    open_market(site)
    site.deliver(listing("350.00"))
    assert phone(site) == "350.00"


def test_forbidding_the_match_puts_the_offer_online_without_the_product(site):
    open_market(site)
    site.deliver(listing("9.95"))
    site.run("match", "forbid", "acme", "A000", "P0", status=0)
    assert (phone(site), site.column("product_id")["A000"]) == ("9.95", None)
    site.run("match", "clear", "acme", "A000", status=0)
    assert phone(site) is None


@pytest.mark.parametrize("by", ["catalog", "feed"])
def test_a_newly_matched_offer_is_judged(site, by):
    site.catalog(offers(19, start=1, gtin=gtin) + offers(int(by == "feed"), gtin=gtin))
    for name, price in (("shop0", "300.00"), ("shop1", "400.00")):
        site.deliver(listing(price), name=name)
    site.deliver([{**listing("45.00")[0], "gtin": gtin(0 if by == "catalog" else 5)}] + listing("")[1:])
    assert phone(site) is not None
    site.catalog(offers(20, gtin=gtin))
    site.deliver(listing("45.00"))
    assert [phone(site, name) for name in ("acme", "shop0", "shop1")] == [None, "300.00", "400.00"]


@pytest.mark.parametrize("price, title, cause", [
    ("35.00", PHONE, "decimal_mark"), ("3500.00", PHONE, "decimal_mark"), ("35000.00", PHONE, "cents"),
    ("3.50", "Hoesje voor Corvex Phone X2", "accessory"), ("12.00", "Dahl Garden Hose 20 m", "other_article"),
    ("2100.00", PHONE + " 6-pack", "multipack"), ("70.00", PHONE, "unknown")])
def test_the_likely_cause(site, price, title, cause):
    open_market(site, ["350.00", "360.00"])
    site.deliver(listing(price, title=title))
    suspect, = site.json("suspects")
    assert (suspect["state"], suspect["cause"]) == ("withheld", cause) and suspect["message"] in explained(site)["withheld"]


def test_the_most_harmful_suspects_come_first(site):
    open_market(site, [])
    rows = listing("9.95")
    rows[1]["price"], rows[2]["price"] = "5.00", "900.00"
    site.deliver(rows)
    let_a_day_pass(site)
    site.shop("[guards]\nimplausible_below_factor = 0\nimplausible_above_factor = 0", name="shop0")
    open_market(site)
    rows[3]["price"], rows[4]["price"] = "500.00", "10.00"
    site.deliver(rows)
    assert [(one["id"], one["state"], one["code"]) for one in site.json("suspects", "acme")] == [
        ("A000", "online", "price_implausible"), ("A001", "online", "price_implausible"),
        ("A002", "online", "price_implausible"),
        ("A003", "withheld", "price_withheld"), ("A004", "withheld", "price_implausible")]
    assert "The first 1 of 5 suspects" in site.run("suspects", "--limit", "1", status=0).stdout


@pytest.mark.parametrize("typo, withheld", [("8989.99", False), ("8990.00", True)])
def test_a_tenfold_rise_is_withheld_and_the_correction_is_not(site, typo, withheld):
    site.deliver(listing("899.00"))
    assert codes(site.deliver(listing(typo)), "warnings") == ["price_withheld"] * withheld
    assert phone(site) == (None if withheld else typo)
    assert site.deliver(listing("899.00"))["warnings"] == [] and phone(site) == "899.00"


@pytest.mark.parametrize("price, count, held", [
    ("24.99", 21, True), ("24.99", 20, False), ("25.00", 40, False), ("100.01", 21, True), ("100.00", 40, False)])
@pytest.mark.parametrize("is_first", [True, False])
def test_a_shop_that_is_mostly_off_the_market(site, price, count, held, is_first):
    open_market(site, ["50.00", "50.00"], 40)
    if not is_first:
        site.deliver(listing("50.00", 40))
    report = site.deliver(offers(40, gtin=gtin, price=lambda n: price if n < count else "50.00"))
    assert codes(report) == ["price_off_market"] * held
    assert not held or f"such as A000 at {price} against 50.00" in report["reasons"][0]["message"]


def test_an_approved_shop_goes_online_whole_and_is_not_asked_again(site):
    open_market(site, ["50.00", "50.00"])
    assert codes(site.deliver(offers(20, gtin=gtin, price="5000"))) == ["price_off_market"]
    site.approve()
    report = site.deliver(offers(20, gtin=gtin, price="5100"))
    assert verdict(report) == ("published",) and report["warnings"] == [] and len(site.offers()) == 20


def test_implausible_prices_do_not_empty_a_shop(site):
    open_market(site, ["50.00", "50.00"], 40)
    site.deliver(offers(40, gtin=gtin, price="30.00"))
    report = site.deliver(offers(40, gtin=gtin, price=lambda n: "15.00" if n < 11 else "30.00"))
    assert codes(report) == ["offers_removed"] and "far from the other shops'" in report["reasons"][0]["message"]


def test_the_operator_and_the_shop_are_told_of_withheld_offers(site):
    site.set_clock("2027-03-01 07:00:00")
    with Mailbox() as mailbox:
        open_market(site, settings=ALWAYS + mailbox.settings)
        site.shop('contact = ["feeds@acme.example"]')
        site.deliver(listing("35.00"))
        site.set_clock("2027-03-01 07:30:00")
        with Daemon(site):
            mail = mailbox.wait_for(1, "feeds@acme.example")
        assert "1 offer withheld" in mail["Subject"] and f"A000 {PHONE} 35.00 EUR is far below" in mail.text
        assert "shop0" not in mail.text and "pricefeed " not in mail.text
        site.set_clock("2027-03-02 09:00:00")
        known = len(mailbox.to())
        with Daemon(site) as daemon:
            digest = wait_until(lambda: mailbox.to()[known:])[0]
            daemon.turns(10)
        assert "Daily digest: 1 offer withheld" in digest["Subject"] and "A000" in digest.text and " suspects" in digest.text
        assert len(mailbox.to("feeds@acme.example")) == 1


def test_the_end_of_a_deep_sale_in_all_shops_passes(site):
    open_market(site, ["50.00"] * 3)
    site.run("waive", "--all", "--reason", "price_jump,price_off_market", "--until", "1d", status=0)
    for price in ("7.50", "50.00"):
        for name in ("shop0", "shop1", "shop2"):
            report = site.deliver(offers(20, gtin=gtin, price=price), name=name)
            assert verdict(report) == ("published",) and list(site.prices(name).values()) == [price] * 20
        site.run("waive", "--all", "--reason", "price_jump,price_off_market", "--until", "now", status=0)


def test_a_released_sale_price_says_nothing_of_the_plain_price(site):
    site.set_clock("2027-03-01 12:00:00")
    open_market(site)
    site.deliver(listing("350.00", sale_price="70.00", sale_end="2027-03-03"))
    site.run("unblock", "acme", "A000", status=0)
    site.deliver(listing("3000.00", sale_price="70.00", sale_end="2027-03-03"))
    assert phone(site) == "70.00"
    site.set_clock("2027-03-04 12:00:00")
    assert phone(site) is None


def test_a_withheld_correction_returns_once_the_market_bears_it_out(site):
    open_market(site, [])
    for price in ("35.00", "350.00"):
        site.deliver(listing(price))
    assert phone(site) is None
    open_market(site)
    assert phone(site) == "350.00" and site.fetch()["warnings"] == []


def test_an_approval_releases_no_slip_among_the_prices_and_a_rollback_takes_it_back(site):
    open_market(site, ["50.00", "50.00"])
    good = site.deliver(listing("50.00"))["run"]
    site.deliver(offers(20, gtin=gtin, price=lambda n: "15.00" if n else "0.15"))
    site.approve()
    assert len(site.offers()) == 19 and phone(site) is None
    site.run("rollback", "acme", good, status=0)
    site.run("resume", "acme", status=0)
    site.deliver(offers(20, gtin=gtin, price=lambda n: "15.00" if n == 1 else "50.00"))
    assert len(site.offers()) == 19 and phone(site) == "50.00"


@pytest.mark.parametrize("between, price", [("", "60.00"), ("60.00", "20.00")])
def test_one_witness_is_enough_to_keep_an_offer_withheld(site, between, price):
    open_market(site)
    site.deliver(listing("60.00"))
    site.deliver(listing(""), name="shop0")
    site.deliver(listing(between))
    site.deliver(listing(price))
    assert phone(site) is None


def test_a_price_that_does_not_change_is_not_judged_with_one_that_does(site):
    open_market(site, [])
    site.deliver(listing("60.00"))
    let_a_day_pass(site)
    open_market(site)
    site.deliver(listing("60.00", sale_price="55.00", sale_start="2099-03-01"))
    assert phone(site) == "60.00"


@pytest.mark.parametrize("order", itertools.permutations(range(3)))
def test_a_wrong_price_in_a_first_round_is_withheld_whoever_comes_first(site, order):
    open_market(site, [])
    for number in order:
        site.deliver(listing("100.00" if number else "1.00"), name=f"shop{number}")
    assert [phone(site, f"shop{number}") for number in range(3)] == [None, "100.00", "100.00"]


def test_two_wrong_shops_do_not_outvote_three_right_ones_or_vouch_for_each_other(site):
    open_market(site, ["3.00", "3.10", "300.00", "310.00", "320.00"])
    assert [phone(site, f"shop{number}") for number in range(5)] == [None, None, "300.00", "310.00", "320.00"]


@pytest.mark.parametrize("price, is_held", [("42.02", True), ("40.00", True), ("47.00", False), ("30.00", False)])
def test_a_new_shop_that_is_cheaper_by_a_vat_rate_is_asked_about_once(site, price, is_held):
    open_market(site)
    report = site.deliver(offers(20, gtin=gtin, price=lambda number: price if number else "300.00"))
    assert verdict(report) == (("held", "price_off_market") if is_held else ("published",))
    if is_held:
        assert "may lack VAT" in report["reasons"][0]["message"] and site.approve()["outcome"] == "published"
        assert verdict(site.fetch("--full")) == ("unchanged",)


def test_withheld_prices_do_not_take_over_when_the_shops_that_outvoted_them_are_blocked(site):
    open_market(site, ["300.00", "310.00", "320.00", "60.00", "61.00"])
    for name in ("shop0", "shop1"):
        site.run("block", name, "A000", status=0)
    assert [phone(site, f"shop{number}") for number in range(5)] == [None, None, "320.00", None, None]


def test_a_price_is_not_believed_for_having_been_online_earlier_on_its_first_day(site):
    open_market(site, [])
    for price in ("30.00", "36.00", "30.00"):
        site.deliver(listing(price))
    open_market(site)
    assert phone(site) is None


def test_explain_says_how_long_an_offer_that_returned_by_itself_was_offline(site):
    open_market(site)
    site.deliver(listing("90.00"))
    let_a_day_pass(site)
    site.deliver(listing("200.00"), name="shop0")
    assert phone(site) == "90.00" and "It was offline from" in explained(site)["online"]


def test_a_shop_too_large_to_be_compared_in_its_commit_is_a_witness_afterwards(site):
    open_market(site, prices=("300.00",))
    site.deliver(listing("30.00"))
    site.deliver(offers(1, gtin=gtin(1), price="50.00"), name="third")
    assert phone(site) == "30.00"
    site.shop("[guards]\nmax_unmatched_percent = 100", name="large")
    rows = offers(200_000, start=1, gtin="") + offers(1, gtin=gtin, price="310.00")
    assert verdict(site.deliver(rows, name="large")) == ("published",)
    assert phone(site) is None
