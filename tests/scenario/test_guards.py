import pytest

from world import codes, csv, gtin, offers, verdict

ANY_SIZE = "[guards]\nmax_shrink_percent = 100\n"


def padded(size):
    head = "id,price,note\nA,1.00,"
    return head + "x" * (size - len(head) - 1) + "\n"


def second_import(site, before, after, settings=ANY_SIZE):
    """The second report, having checked that a held import changes nothing online."""
    site.shop(settings)
    assert verdict(site.deliver(before)) == ("published",)
    online = site.offers()
    report = site.deliver(after)
    assert (report["outcome"] == "held") == bool(report["reasons"])
    assert (report["outcome"] == "published") == (site.offers() != online)
    return report


@pytest.mark.parametrize("size, settings, expected", [
    (750, "", []), (749, "", ["size_shrunk"]),
    (500, "max_shrink_percent = 50", []), (499, "max_shrink_percent = 50", ["size_shrunk"]),
    (30, "max_shrink_percent = 100", []),
    (9000, "", []),
    (1500, "max_growth_percent = 50", []), (1501, "max_growth_percent = 50", ["size_grew"]),
    (9000, "max_growth_percent = 100", []),
])
def test_the_size_gate(site, size, settings, expected):
    assert codes(second_import(site, padded(1000), padded(size), f"[guards]\n{settings}")) == expected


@pytest.mark.parametrize("before, after, held", [
    (100, 75, False), (100, 74, True), (20, 11, False), (20, 10, True), (3, 1, False)])
def test_many_removed_offers_are_over_a_quarter_and_at_least_ten(site, before, after, held):
    report = second_import(site, offers(before), offers(after))
    assert codes(report) == ["offers_removed"] * held and report["removed"] == before - after


def test_renumbering_all_of_a_small_shop_is_held(site):
    assert codes(second_import(site, offers(3), offers(3, start=3))) == ["offers_removed"]


def test_fewer_offers_with_longer_descriptions_are_held_although_the_size_holds(site):
    assert codes(second_import(site, offers(100, description="x"), offers(60, description="x" * 20), "")) == [
        "offers_removed"]


@pytest.mark.parametrize("count, held", [(25, False), (26, True)])
@pytest.mark.parametrize("field, value, code", [
    ("price", "call us", "offers_removed"), ("price", "0", "offers_removed"),
    ("price", "90.00", "price_jump"), ("price", "10.00", "price_jump"), ("price", "30.00 USD", "price_jump"),
    ("sale_price", "10.00", "price_jump"),
    ("title", "", "field_lost"), ("url", "", "field_lost"), ("shipping", "", "field_lost"),
])
def test_each_guard_on_values_at_its_threshold_and_past_it(site, field, value, code, count, held):
    before = offers(100, price="30.00", sale_price="", url="https://shop.example/", shipping="4.95")
    after = [{**row, field: value} for row in before[:count]] + before[count:]
    assert codes(second_import(site, before, after)) == [code] * held


@pytest.mark.parametrize("price", ["89.99", "10.01"])
def test_less_than_tripling_or_falling_to_a_third_is_no_jump(site, price):
    assert second_import(site, offers(20, price="30.00"), offers(20, price=price))["changed"] == 20


def test_a_limit_of_100_never_trips(site):
    limits = "".join(f"max_{name}_percent = 100\n" for name in ("removed", "price_jump", "field_lost"))
    report = second_import(site, offers(100), offers(1, title="", price="999"), ANY_SIZE + limits)
    assert verdict(report) == ("published",)


@pytest.mark.parametrize("last, held", [(50, False), (49, True)])
def test_a_shop_that_falls_step_by_step_below_half_is_held(site, last, held):
    site.shop(ANY_SIZE)
    assert [site.deliver(offers(count))["outcome"] for count in (100, 80, 62)] == ["published"] * 3
    assert codes(site.deliver(offers(last))) == ["offers_removed"] * held


def test_the_high_lasts_24_hours_and_an_approval_resets_it(site):
    site.shop(ANY_SIZE)
    site.set_clock("2027-03-01 12:00:00")
    assert [site.deliver(offers(count))["outcome"] for count in (200, 160, 124, 98)][-1] == "held"
    site.set_clock("2027-03-02 11:59:00")
    assert site.fetch()["outcome"] == "held"
    site.set_clock("2027-03-02 12:01:00")
    assert site.fetch()["outcome"] == "published"
    assert [site.deliver(offers(count))["outcome"] for count in (75, 60)] == ["published", "held"]
    site.approve()
    assert site.deliver(offers(46))["outcome"] == "published"


@pytest.mark.parametrize("empty", ["<products/>", "id,title,price\n", "", "id,title,price\nA000,Article,\n"])
def test_an_empty_feed_is_held_and_approving_it_empties_the_shop(site, empty):
    assert "feed_empty" in codes(second_import(site, offers(100), empty, ""))
    assert site.approve()["removed"] == 100 and site.offers() == {}
    assert [verdict(site.fetch()), verdict(site.fetch("--full"))] == [("unchanged",)] * 2


def test_an_empty_first_import_is_held(site):
    assert verdict(site.deliver("<rss><channel><title>Shop</title></channel></rss>")) == ("held", "feed_empty")


@pytest.mark.parametrize("before, after, held", [
    ("A;5.00\nB;129.00\n", "A;5.00\nB;12", True),
    ("A;5.00\nB;129.00\n", "A;5.00\nB;", True),
    ("A;5.00\nB;129.00\n", "A;5.00\nB;129.00\nC;1", True),
    ("A;5.00\nB;129.00\n", "A;6.00\nB;129.00", False),
    ("A;5.00\nB;129.00", "A;5.00\nB;128.00", False),
])
def test_a_csv_that_is_cut_mid_line(site, before, after, held):
    assert codes(second_import(site, "id;price\n" + before, "id;price\n" + after)) == ["feed_truncated"] * held


def test_a_held_report_shows_every_reason_and_what_would_change(site):
    report = second_import(site, offers(100), offers(40, price="99.00"), "")
    assert codes(report) == ["size_shrunk", "offers_removed", "price_jump"]
    assert (report["offers"], report["changed"], report["removed"]) == (40, 40, 60)
    assert site.sql("SELECT count(*) FROM versions") == [(100,)]


def test_a_broken_file_is_rejected_even_when_it_is_also_too_small(site):
    site.deliver(offers(100))
    assert verdict(site.deliver(csv(offers(2)) + "X,a,b,1\n")) == ("rejected", "column_count")


@pytest.mark.parametrize("unmatched, held", [(25, False), (26, True)])
def test_the_unmatched_ratio(site, unmatched, held):
    site.catalog(offers(100 - unmatched, gtin=gtin))
    report = site.deliver(offers(100, gtin=gtin))
    assert codes(report) == ["unmatched_ratio"] * held and report["unmatched"] == unmatched


@pytest.mark.parametrize("lost, held", [(5, False), (6, True)])
def test_a_long_tail_shop_is_approved_once_and_held_again_when_it_loses_matches(site, lost, held):
    site.catalog(offers(20, gtin=gtin))
    assert site.deliver(offers(100, gtin=gtin))["outcome"] == "held"
    site.approve()
    assert site.deliver(offers(110, gtin=gtin, price="11.00"))["outcome"] == "published"
    report = site.deliver(offers(110, gtin=lambda n: gtin(n + 1000 * (n < lost))))
    assert codes(report) == ["unmatched_ratio"] * held


def spread(factor=1.0, count=100):
    """Prices from 20 to 1,000, of which the first `count` are multiplied."""
    return lambda n: f"{(19.95 + 9.9 * n) * (factor if n < count else 1):.2f}"


@pytest.mark.parametrize("factor, count, held", [
    (1 / 1.21, 51, True), (1 / 1.21, 50, False), (1.19, 51, True), (1 / 1.07, 100, True), (1 / 1.255, 100, True),
    (0.9, 100, False), (0.95, 100, False), (0.85, 100, False), (0.7, 100, False), (1.05, 100, False), (1.1, 100, False)])
def test_most_prices_move_by_a_vat_rate(site, factor, count, held):
    assert codes(second_import(site, offers(100, price=spread()), offers(100, price=spread(factor, count)))) == [
        "price_shift"] * held


def test_a_shop_with_two_vat_rates_loses_both(site):
    net = offers(100, price=lambda n: spread(1 / (1.21 if n < 40 else 1.09), 80)(n))
    reason, = second_import(site, offers(100, price=spread()), net)["reasons"]
    assert "40 fall in price as if they had lost 21% VAT, such as A000 from 19.95 to 16.49" in reason["message"]
    assert "lost 9% VAT" in reason["message"]


@pytest.mark.parametrize("sale", [{"price": spread(0.8), "regular_price": spread()}, {"sale_price": spread(0.8)}])
def test_a_sale_that_gives_the_former_price_is_no_shift(site, sale):
    usual = offers(100, price=spread(), regular_price="", sale_price="")
    reduced = offers(100, **{"price": spread(), "regular_price": "", "sale_price": "", **sale})
    assert verdict(second_import(site, usual, reduced)) == ("published",)
    assert verdict(site.deliver(usual)) == ("published",)


@pytest.mark.parametrize("factor, code", [(0.3, "price_jump"), (0.05, "price_jump"), (0.8, "price_shift")])
@pytest.mark.parametrize("end, held", [("2027-04-11", False), ("2027-04-13", True)])
def test_going_back_to_the_prices_of_the_last_six_weeks_passes(site, factor, code, end, held):
    site.set_clock("2027-03-01 12:00:00")
    assert codes(second_import(site, offers(100, price=spread()), offers(100, price=spread(factor)))) == [code]
    site.approve()
    site.set_clock(f"{end} 12:00:00")
    report = site.deliver(offers(100, price=spread()))
    assert codes(report) == [code] * held and (held or report["warnings"] == [])


def test_prices_that_were_rolled_back_are_held_when_they_come_again(site):
    good = site.deliver(offers(100, price=spread()))["run"]
    site.deliver(offers(100, price=spread(1 / 1.21)))
    site.approve()
    site.run("rollback", "acme", good, status=0)
    site.run("resume", "acme", status=0)
    assert codes(site.fetch()) == ["price_shift"]


@pytest.mark.parametrize("count, held", [(25, False), (26, True)])
@pytest.mark.parametrize("link, words", [
    (lambda n: "https://shop.example/", "get one and the same link, https://shop.example/, such as A000"),
    (lambda n: f"https://staging.shop.example/{n}", "such as A000 from shop.example to staging.shop.example")])
def test_many_links_collapse_or_move(site, link, words, count, held):
    before = offers(100, url=lambda n: f"https://shop.example/{n}")
    report = second_import(site, before, offers(count, url=link) + before[count:])
    assert codes(report) == ["links_changed"] * held and (not held or words in report["reasons"][0]["message"])


@pytest.mark.parametrize("before, after", [
    (lambda n: f"http://shop.example/{n}", lambda n: f"https://www.shop.example/{n}?ref=7"),
    ("https://shop.example/shirt", "https://shop.example/t-shirt")])
def test_links_may_change_otherwise(site, before, after):
    assert second_import(site, offers(40, url=before), offers(40, url=after))["changed"] == 40


@pytest.mark.parametrize("count, held", [(45, False), (46, True)])
def test_nearly_all_that_was_available_goes_out_of_stock(site, count, held):
    def stock(sold):
        return offers(100, stock=lambda n: "0" if n < 50 + sold else "3")
    assert codes(second_import(site, stock(0), stock(count))) == ["stock_lost"] * held


@pytest.mark.parametrize("change, words", [
    ({"price": "8.90"}, "30 of 30 offers (100%) fall to a third of their price or less, such as A000 from 89.00 to 8.90"),
    ({"price": "267.00"}, "triple in price or more, such as A000 from 89.00 to 267.00"),
    ({"price": "89.00 USD"}, "change currency, such as A000 from EUR to USD"),
    ({"price": "ask"}, "lose a readable price, such as A000"), ({"title": ""}, "lose their title, such as A000")])
def test_a_message_names_only_the_case_that_happened(site, change, words):
    before = offers(30, price="89.00")
    report = second_import(site, before, [{**row, **change} for row in before])
    assert words + "; the limit is 25%" in report["reasons"][-1]["message"]


def test_a_waiver_for_all_shops(site):
    for name in ("acme", "bolt"):
        site.deliver(offers(30, price="89.00"), name=name)
    site.run("waive", "--reason", "price_jump", "--until", "1d", status=2)
    site.run("waive", "--all", "--reason", "price_jump", "--until", "1d", status=0)
    assert [site.deliver(offers(30, price="20.00"), name=name)["outcome"] for name in ("acme", "bolt")] == ["published"] * 2
