"""Net prices, and marketplaces."""

import random

from world import codes, verdict


def test_vat_is_added_to_all_three_prices_and_not_to_shipping(site):
    site.shop("fields.add_vat_percent = { value = 21 }")
    report = site.deliver("id,price,sale_price,old_price,shipping\nA,16.52,,20.00,4.95\nB,100,50,,\nC,0.004,,,\n")
    assert verdict(report) == ("published",) and site.prices() == {"A": "19.99", "B": "60.50", "C": "0.0048"}
    assert site.column("regular_price") == {"A": "24.20", "B": "121.00", "C": None}
    assert site.column("shipping")["A"] == "4.95"


def test_a_record_without_a_believable_rate_has_no_readable_price(site):
    rates = {"21": "121.00", "21 %": "121.00", "5,5": "105.50", "0.09": "109.00", "0": "100.00", "2.1": "102.10",
             "": None, "high": None, "1": None, "1.21": None, "-21": None, "121": None}
    site.shop('fields = { price = "price_excl_vat", add_vat_percent = "btw" }')
    report = site.deliver("id;price_excl_vat;btw\n" + "".join(f"x{rate};100.00;{rate}\n" for rate in rates))
    assert verdict(report) == ("held", "prices_unreadable") and site.approve()["offers"] == 6
    assert site.prices() == {f"x{rate}": price for rate, price in rates.items() if price}
    assert report["warnings"][0]["examples"][0]["value"] == "100.00 without a VAT rate"


def market(*rows):
    return "id,seller,price\n" + "".join(row + "\n" for row in rows)


def test_each_seller_has_an_offer_and_only_the_same_seller_twice_is_a_duplicate(site):
    report = site.deliver(market("A,dear,30.00", "A,cheap,20.00", "A,cheap,1.00", "A,dear,1.00", "A,,25.00", "B,dear,5.00"))
    assert (report["outcome"], report["offers"], report["warnings"][0]["count"]) == ("published", 4, 2)
    assert site.sql("SELECT id, seller, price FROM published_offers ORDER BY id") == [
        ("A", "dear", 30), ("A@", None, 25), ("A@cheap", "cheap", 20), ("B", "dear", 5)]
    assert {"A", "A@cheap"} <= {line["id"] for line in site.json("explain", "acme", "A") if line["line"]}


def test_an_offer_keeps_its_id_and_its_block_whoever_comes_and_goes(site):
    site.shop("guards = { max_shrink_percent = 100, max_removed_percent = 100 }")
    site.deliver(market("A,x,10.00"))
    site.run("block", "acme", "A", status=0)
    assert site.deliver(market("A,y,11.00", "A,x,10.50"))["added"] == 1 and site.prices() == {"A@y": "11.00"}
    assert site.deliver(market("A,z,12.00", "A,y,11.00"))["removed"] == 1
    site.deliver(market("A,y,soon", "A,x,10.00"))
    assert site.prices() == {"A@y": "11.00"}


def test_ids_stay_as_they_are_with_one_seller_for_each(site):
    site.deliver("id,price\nA,10.00\nB,5.00\n")
    for seller in ("x", "y"):
        report = site.deliver(market(f"A,{seller},10.00", f"B,{seller},5.00"))
        assert (report["changed"], codes(report, "warnings")) == (2, [])
        assert site.column("seller") == dict.fromkeys("AB", seller)


def test_no_order_of_sellers_loses_an_offer_or_moves_its_id(site):
    chance, ids = random.Random(1), {}
    site.shop("guards = { max_shrink_percent = 100, max_removed_percent = 100, max_price_shift_percent = 100 }")
    for _ in range(25):
        rows = chance.sample([(id, seller) for id in "ABC" for seller in ("", "x", "y", "z")], chance.randint(1, 9))
        rows = [(*row, chance.choice(("10.00", "10.00", "10.30"))) for row in rows]
        feed = market(*map(",".join, rows))
        site.write("acme.feed", feed)
        assert site.fetch("--dry-run", "--full")["added"] == site.deliver(feed)["added"]
        published = site.offers()
        now = {(id[0], offer["seller"] or ""): id for id, offer in published.items()}
        assert sorted((*key, published[id]["price"]) for key, id in now.items()) == sorted(rows)
        assert all(ids[key] == id for key, id in now.items() if key in ids)
        ids = now


def test_a_blocked_offer_keeps_its_id_while_another_seller_is_the_only_one(site):
    site.shop("guards = { max_shrink_percent = 100, max_removed_percent = 100 }")
    site.deliver(market("A,x,10.00"))
    site.run("block", "acme", "A", status=0)
    for rows in (["A,y,11.00"], ["A,x,10.00", "A,y,11.00"]):
        site.deliver(market(*rows))
        assert site.prices() == {"A@y": "11.00"}


def test_vat_is_not_added_to_a_price_that_says_it_has_it(site):
    site.shop("fields.add_vat_percent = { value = 21 }")
    assert "with VAT already" in site.deliver("id,price_incl_vat\nA,121.00\n")["reasons"][0]["message"]
    site.shop('fields.add_vat_percent = { value = 21 }\nsupplements.stock.url = "../stock.csv"')
    site.write("stock.csv", "id,price_incl_vat\nA,125.00\n")
    site.deliver("id,price\nA,100.00\n")
    assert site.prices() == {"A": "125.00"}
