"""What the site reads in SQLite: products, shops, the history and prior prices."""


import pytest

from api import Api
from market_days import DAY, LENIENT, TODAY, day_of, offer, product, sale
from world import csv, gtin, wait_until

START = TODAY - 100 * DAY
PRODUCT = "SELECT offers, lowest_price, lowest_total FROM published_products WHERE product_id = 'P1'"


def on_day(site, day, *rows, name="acme"):
    if not (site.folder / "catalog.csv").exists():
        site.catalog([product(1), product(2)])
    if not (site.folder / f"shops/{name}.toml").exists():
        site.shop(LENIENT, name)
    site.stop_clock(START + day * DAY)
    return site.deliver(list(rows), name=name) if rows else None


def history(site):
    return [(price, (since - START) / DAY, until and (until - START) / DAY) for price, since, until in site.sql(
        "SELECT price, valid_from, valid_until FROM price_history WHERE shop = 'acme' AND id = 'A1' ORDER BY 2")]


def daily(site, key="P1"):
    rows = dict(site.sql(f"SELECT day, lowest_price FROM product_prices_daily WHERE product_id = '{key}'"))
    return [rows.get(day_of(START + day * DAY)) for day in range(101)]


def prior(site):
    return site.sql("SELECT prior_price FROM published_offers WHERE id = 'A1'")[0][0]


@pytest.mark.parametrize("category", ["Kitchen", ""])
@pytest.mark.parametrize("first, second, lowest", [
    ({"shipping": "5"}, {"shipping": "0"}, (10, 12)),
    ({}, {"shipping": "1"}, (10, 13)),
    ({}, {}, (10, None)),
    ({"availability": "out_of_stock", "shipping": "0"}, {}, (12, None)),
    ({"condition": "used", "shipping": "0"}, {"shipping": "1"}, (12, 13)),
    ({"availability": "out_of_stock"}, {"condition": "used"}, (12, None)),
    ({"availability": "out_of_stock"}, {"availability": "out_of_stock"}, (10, None)),
])
def test_a_products_lowest_price_is_one_that_a_customer_can_have(site, category, first, second, lowest):
    site.catalog([product(1, category)])
    site.deliver([offer(1, 10, **first)])
    site.deliver([offer(1, 12, **second)], name="bolt")
    assert site.sql(PRODUCT) == [(2, *lowest)]


def test_products_and_shops_follow_the_clock_and_blocks_while_nothing_runs(site):
    site.shop('name = "Bolt & Co"', "bolt")
    on_day(site, 0, offer(1, 20, **sale(15, START + DAY, TODAY + 9 * DAY)), offer(2, 20))
    on_day(site, 0, offer(1, 12), name="bolt")
    assert site.sql(PRODUCT) == [(1, 15, None)]
    site.run("block", "acme", "A1", status=0)
    assert site.sql(PRODUCT) == []
    assert site.sql("SELECT * FROM published_shops ORDER BY 1") == [
        ("acme", "acme", 1, START), ("bolt", "Bolt & Co", 0, START)]


def test_a_product_has_a_row_for_each_currency(site):
    on_day(site, 0, offer(1, 10))
    on_day(site, 0, offer(1, "45 PLN"), name="bolt")
    assert site.sql("SELECT currency, lowest_price FROM published_products ORDER BY 1") == [("EUR", 10), ("PLN", 45)]


def test_a_rollback_takes_its_prices_out_of_the_history_the_days_and_the_prior_price(site):
    good = on_day(site, 0, offer(1, 121))["run"]
    on_day(site, 80, offer(1, 100))
    on_day(site, 82)
    site.run("rollback", "acme", good, status=0)
    site.run("resume", "acme", status=0)
    on_day(site, 90, offer(1, 110))
    assert history(site) == [(121, 0, 80), (121, 82, 90), (110, 90, None)]
    assert daily(site) == [121] * 80 + [None] * 2 + [121] * 8 + [110] * 11
    assert prior(site) == 121


def test_a_withheld_price_and_an_expired_shop_leave_gaps(site):
    site.shop(LENIENT.replace("500d", "60d"))
    on_day(site, 0, offer(1, 100))
    on_day(site, 70, offer(1, 90))
    on_day(site, 80, offer(1, "0.90"))
    on_day(site, 90, offer(1, 95))
    assert history(site) == [(100, 0, 60), (90, 70, 80), (95, 90, None)]
    assert prior(site) == 90


def test_a_week_at_a_high_price_makes_no_reduction(site):
    on_day(site, 0, offer(1, 700))
    assert prior(site) is None
    on_day(site, 80, offer(1, "939.95"))
    on_day(site, 87, offer(1, "939.95", sale_price="749"))
    on_day(site, 95, offer(1, "939.95", sale_price="749", shipping="5"))
    assert (prior(site), site.column("prior_price")) == (700, {"A1": "700.00"})


def test_a_rollback_shows_no_sale_that_was_cancelled_and_keeps_the_gap_of_a_removal(site):
    good = on_day(site, 0, offer(1, 100, **sale(50, START + 85 * DAY, START + 88 * DAY)))["run"]
    on_day(site, 70)
    site.run("remove", "acme", "--yes", status=0)
    site.run("resume", "acme", status=0)
    on_day(site, 80, offer(1, 110))
    on_day(site, 90)
    site.run("rollback", "acme", good, status=0)
    assert (history(site), prior(site)) == ([(100, 0, 70), (100, 90, None)], 100)


@pytest.mark.parametrize("first, second, expected", [("10d", "500d", [(100, 0, 10), (90, 95, None)]),
                                                     ("10d", "20d", [(100, 0, 10), (90, 95, None)]),
                                                     ("500d", "10d", [(100, 0, 60), (90, 95, None)])])
def test_another_expire_after_does_not_rewrite_the_past(site, first, second, expected):
    site.shop(LENIENT.replace("500d", first))
    on_day(site, 0, offer(1, 100))
    site.shop(LENIENT.replace("500d", second))
    on_day(site, 60 if second != "500d" else 95)
    assert site.deliver("<html>")["outcome"] == "rejected"
    on_day(site, 95, offer(1, 90))
    assert [row for row in history(site) if row[1] != row[2]] == expected


def test_a_product_keeps_its_days_when_its_offers_id_goes_to_another(site):
    on_day(site, 0, offer(1, 10), offer(7, 5), offer(8, 5), offer(9, 5))
    on_day(site, 90, {**offer(1, 14), "gtin": gtin(2)}, offer(7, 5), offer(8, 5), offer(9, 5))
    assert daily(site) == [10] * 90 + [None] * 11


def test_an_id_that_is_reused_for_another_article_starts_afresh(site):
    on_day(site, 0, offer(1, 10), offer(7, 5), offer(8, 5), offer(9, 5))
    on_day(site, 89, {**offer(1, 12), "gtin": ""}, offer(7, 5), offer(8, 5), offer(9, 5))
    on_day(site, 90, {**offer(1, 14), "gtin": gtin(2)}, offer(7, 5), offer(8, 5), offer(9, 5))
    assert prior(site) is None
    assert daily(site, "P2") == [None] * 90 + [14] * 11


def test_the_daily_prices_outlast_the_kept_versions(site):
    for day, price in ((0, 20), (10, 18), (10.5, 19), (20, 22), (99, 21)):
        on_day(site, day, offer(1, price))
    assert (days := daily(site)) == [20] * 10 + [18] + [19] * 9 + [22] * 79 + [21] * 2
    del site.environment["LD_PRELOAD"]
    with Api(site, '[history]\nkeep = "2d"\n[catalog]\nurl = "catalog.csv"'):
        wait_until(lambda: len(site.json("history", "acme", "A1")[0]["versions"]) == 2)
    assert (daily(site), prior(site)) == (days, 22)
    assert [price for price, *_ in history(site)] == [22, 21]


def test_a_product_that_leaves_the_catalogue_leaves_the_views(site):
    site.catalog([product(number) for number in range(9)])
    on_day(site, 0, *(offer(number, 10) for number in range(9)))
    site.write("catalog.csv", csv([product(number, "Garden") for number in range(9) if number != 2]))
    site.run("import", "catalog", status=0)
    assert site.sql("SELECT product_id, category FROM published_products ORDER BY 1") == [
        (f"P{number}", "Garden") for number in range(9) if number != 2]


def test_the_views_work_without_trust_in_the_schema(site):
    on_day(site, 0, offer(1, 10))
    with site.connect() as database:
        database.execute("PRAGMA trusted_schema = OFF")
        for view in ("published_offers", "published_products", "published_shops", "price_history", "product_prices_daily"):
            assert database.execute(f"SELECT * FROM {view}").fetchall(), view
