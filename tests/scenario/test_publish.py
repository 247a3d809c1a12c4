import csv as csv_module
import io
import resource
import sqlite3
import threading

import pytest

from world import codes, csv, gtin, offers, verdict, wait_until, xml

SALE = "id,price,sale_price,sale_price_effective_date\nA,100,80,{}\n"


def test_additions_changes_and_removals_are_each_kept_as_a_version(site):
    site.deliver("id,price\nA,1.00\nB,2.00\nC,3.00\n")
    report = site.deliver("id,price\nA,1.00\nB,2.50\nD,4.00\n")
    assert [report[count] for count in ("offers", "added", "changed", "removed")] == [3, 1, 1, 1]
    assert site.prices() == {"A": "1.00", "B": "2.50", "D": "4.00"}
    assert site.deliver("id,price\nA,1.00\nB,2.50\nD,4.00\nC,3.10\n")["added"] == 1
    assert site.sql("SELECT id, number, deleted, price FROM versions ORDER BY id, number") == [
        ("A", 1, 0, 10000), ("B", 1, 0, 20000), ("B", 2, 0, 25000),
        ("C", 1, 0, 30000), ("C", 2, 1, None), ("C", 3, 0, 31000), ("D", 1, 0, 40000)]


def test_the_same_offers_in_other_bytes_write_no_version(site):
    site.shop("[guards]\nmax_shrink_percent = 100")
    site.deliver(offers(5))
    for feed in (offers(5)[::-1], xml(offers(5)), "<!-- built today -->" + xml(offers(5))):
        assert verdict(site.deliver(feed)) == ("unchanged",)
    assert site.sql("SELECT count(*) FROM versions") == [(5,)]


def test_the_view_has_the_documented_columns_and_an_index_by_product(site):
    site.catalog([{"id": "P", "gtin": gtin(1)}])
    site.deliver(f"id,price,old_price,shipping,stock,gtin\n007,4.0970,5,0,3,{gtin(1)}\n")
    with site.connect() as database:
        database.row_factory = sqlite3.Row
        row = dict(database.execute("SELECT * FROM published_offers").fetchone())
    assert row.pop("confirmed_at") > 1_700_000_000
    assert {name: value for name, value in row.items() if value is not None} == {
        "shop": "acme", "id": "007", "gtin": gtin(1), "price": 4.097, "regular_price": 5.0, "currency": "EUR",
        "shipping": 0.0, "availability": "in_stock", "stock": 3, "product_id": "P", "matched_by": "gtin",
        "price_e4": 40970, "regular_price_e4": 50000, "shipping_e4": 0}
    assert set(site.offers()["007"]) == set(row) - {"price_e4", "regular_price_e4", "shipping_e4"}
    assert "records_by_product" in str(site.sql("EXPLAIN QUERY PLAN SELECT * FROM published_offers WHERE product_id = 1"))


def test_a_reader_sees_the_old_offers_or_the_new_and_is_never_locked_out(site):
    site.deliver(offers(30_000))
    seen, done = set(), threading.Event()

    def read():
        with site.connect() as database:
            database.execute("PRAGMA busy_timeout = 10000")
            while not done.is_set():
                seen.update(database.execute("SELECT count(*), min(price), max(price) FROM published_offers"))

    reader = threading.Thread(target=read)
    reader.start()
    try:
        wait_until(lambda: seen)
        assert site.deliver(offers(30_000, price="99.00"))["outcome"] == "held"
        assert site.deliver(csv(offers(30_000, price="12.00")) + "broken\n")["outcome"] == "rejected"
        assert site.deliver(offers(31_000, price="11.00"))["outcome"] == "published"
        wait_until(lambda: len(seen) > 1)
    finally:
        done.set()
        reader.join()
    assert seen == {(30_000, 10.0, 10.0), (31_000, 11.0, 11.0)}


def test_a_reader_with_an_open_transaction_keeps_its_state_and_delays_no_import(site):
    site.deliver(offers(3))
    with site.connect() as database:
        database.execute("BEGIN")
        before = database.execute("SELECT * FROM published_offers").fetchall()
        assert site.deliver(offers(3, price="11.00"))["outcome"] == "published"
        assert database.execute("SELECT * FROM published_offers").fetchall() == before


def test_an_import_that_is_killed_leaves_the_old_prices_and_is_swept_up(site):
    site.deliver(offers(3))
    site.write("acme.feed", csv(offers(300_000, price="11.00")))
    with site.start("import") as process:
        wait_until(lambda: site.sql("SELECT count(*) FROM versions")[0][0] > 3)
        process.kill()
    assert set(site.prices().values()) == {"10.00"}
    assert site.deliver(offers(3, price="12.00"))["changed"] == 3
    assert site.sql("SELECT count(*) FROM versions") == [(6,)] and len(site.kept_files()) == 1


@pytest.mark.parametrize("limit", [200_000, 900_000], ids=["downloading", "storing"])
def test_a_failing_disk_leaves_the_old_prices_and_no_shortcut(site, limit):
    site.deliver(offers(3))
    site.write("acme.feed", csv(offers(30_000, price="11.00")))
    done = site.run("import", status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
    assert "storage_failed" in done.stdout and set(site.prices().values()) == {"10.00"}
    assert site.fetch()["offers"] == len(site.offers()) == 30_000


def test_two_imports_of_one_shop_take_turns(site):
    site.shop()
    site.write("acme.feed", csv(offers(20_000)))
    outputs = [process.communicate()[0] for process in [site.start("import"), site.start("import")]]
    assert sorted(output.split()[1] for output in outputs) == ["published", "unchanged"]


@pytest.mark.parametrize("window, last_before, first, last, first_after", [
    ("2027-03-01T00:00+01:00/2027-03-02T12:00+01:00", "02-28 22:59", "02-28 23:00", "03-02 10:59", "03-02 11:00"),
    ("2027-03-01/2027-03-02", "03-01 04:59", "03-01 05:00", "03-03 04:59", "03-03 05:00"),
])
def test_a_sale_follows_the_clock_without_an_import(site, window, last_before, first, last, first_after):
    site.configure('[schedule]\ntimezone = "America/New_York"')
    site.set_clock("2027-02-27 00:00:00")
    site.deliver(SALE.format(window))
    for moment, expected in [(last_before, ("100.00", None)), (first, ("80.00", "100.00")),
                             (last, ("80.00", "100.00")), (first_after, ("100.00", None))]:
        site.set_clock(f"2027-{moment}:00")
        offer = site.offers()["A"]
        assert (offer["price"], offer["regular_price"]) == expected


def test_an_empty_price_withdraws_an_offer_and_an_unreadable_one_leaves_it_for_a_day(site):
    site.set_clock("2027-03-01 12:00:00")
    site.deliver("id,price\nA,1.00\nB,2.00\nC,3.00\nD,4.00\n")
    report = site.deliver("id,price\nA,1.00\nB,0.00\nC,n.a.\nD,n.a.\n")
    assert (report["skipped"], report["removed"], codes(report, "warnings")) == (3, 1, ["no_price", "bad_price"])
    site.set_clock("2027-03-02 11:59:00")
    site.deliver("id,price\nA,1.10\nB,0.00\nC,n.a.\nD,4.00\n")
    assert site.prices() == {"A": "1.10", "C": "3.00", "D": "4.00"}
    site.set_clock("2027-03-02 12:01:00")
    assert site.prices() == {"A": "1.10", "D": "4.00"}
    assert site.status()["online"] == 2
    assert site.fetch()["removed"] == 1


def test_an_offer_whose_price_returns_after_its_grace_is_published_again(site):
    site.set_clock("2027-03-01 12:00:00")
    site.deliver("id,price\nA,1.00\nB,2.00\n")
    site.deliver("id,price\nA,1.00\nB,n.a.\n")
    site.set_clock("2027-03-03 12:00:00")
    assert verdict(site.deliver("id,price\nA,1.00\nB,2.00\n")) == ("published",)


def test_text_in_a_csv_export_stays_text(site):
    titles = ["=1+1", "+31 20", "-5%", "@SUM(A1)", 'a "b"; =c, d']
    site.deliver(xml(offers(5, title=titles.__getitem__)))
    rows = list(csv_module.DictReader(io.StringIO(site.run("export", status=0).stdout)))
    assert [row["title"] for row in rows] == ["'=1+1", "'+31 20", "'-5%", "'@SUM(A1)", 'a "b"; =c, d']
    assert rows[0]["price"] == "10.00" and list(site.column("title").values()) == titles


def test_a_database_of_a_newer_format_is_refused_and_left_alone(site):
    site.deliver(offers(1))
    database = sqlite3.connect(site.state / "pricefeed.db")
    assert database.execute("PRAGMA user_version").fetchone() == (3,)
    database.execute("PRAGMA user_version = 4")
    database.close()
    before = (site.state / "pricefeed.db").read_bytes()
    for command in ("import", "status", "export"):
        assert "format version 4" in site.run(command, status=2).stderr
    assert (site.state / "pricefeed.db").read_bytes() == before
