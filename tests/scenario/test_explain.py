import pytest

from world import csv, gtin, offers

HEAD = "id,title,price,gtin\nZ,Other,5.00,\n"
LENIENT = "[guards]\nmax_shrink_percent = 100\nmax_unmatched_percent = 100\n"


@pytest.fixture
def kettle(site):
    site.set_clock("2027-03-01 12:00:00")
    site.environment["SUDO_USER"] = "ops"
    site.shop(LENIENT)
    return site.deliver(HEAD + f"K,Kettle,1299.00,{gtin(1)}\n")["run"]


def says(site, state, *words, offer="K"):
    found, = site.json("explain", "acme", offer)
    text = " ".join(site.run("explain", "acme", offer, status=0).stdout.split())
    assert found["state"] == state and found["online"] == (found["id"] in site.offers())
    assert ("is not online" not in text) == found["online"] and site.status()["online"] == len(site.offers())
    assert [word for word in words if word not in text] == [], text
    return found


def test_an_online_offer_by_id_or_gtin_with_its_record_rules_and_match(site):
    site.set_clock("2027-03-01 12:00:00")
    site.catalog([{"id": "P1", "gtin": gtin(1)}])
    site.shop('[fields]\nprice = { from = "cents", multiply = 0.01 }\n'
              '[[rules]]\nwhen = { field = "price", greater = 10 }\nset = { shipping = 0 }')
    site.deliver(f"id,cents,ean,colour\nK,1995,{gtin(1)},red\n")
    found = says(site, "online", "online at 19.95 EUR, as published in run 2 on 2027-03-01 12:00",
                 f"Product P1, by its GTIN {gtin(1)}", "colour red", offer="0" + gtin(1))
    fields = {field["field"]: (field["source"], field["rule"], field["origin"].split("/")[-1]) for field in found["fields"]}
    assert fields["price"] == ("cents", '{ from = "cents", multiply = 0.01 }', "acme.toml:3")
    assert fields["gtin"][0] == "ean" and fields["gtin"][2] == "the standard names"
    assert fields["shipping"] == (None, 'when { field = "price", greater = 10 }', "acme.toml:4")


@pytest.mark.parametrize("row, words", [
    (",,", "neither a valid GTIN, nor a brand with a part number"),
    (f"{gtin(9)},,", f"the catalogue has none with its GTIN {gtin(9)}"),
    (f"{gtin(1)},,", f"several have its GTIN {gtin(1)}: P1, P2"),
    (",Brio,X", 'several have its brand "Brio" and part number "X": P1, P2'),
    (f"{gtin(3)},Brio,X", f'its GTIN {gtin(3)} names P3, but its brand "Brio" and part number "X" names P1, P2'),
])
def test_why_an_offer_has_no_product(site, row, words):
    site.catalog(f"id,gtin,brand,mpn\nP1,{gtin(1)},Brio,X\nP2,{gtin(1)},Brio,X\nP3,{gtin(3)},,\n")
    site.shop(LENIENT)
    site.deliver(f"id,price,gtin,brand,mpn\nK,5,{row}\n")
    says(site, "online", "It is on no product's page", words)


@pytest.mark.parametrize("row, offer, words", [
    ("N,New,ask,", "N", 'line 3 is skipped, because its price "ask" cannot be read'),
    ("K,Kettle,0,", "K", "skipped, because its price is empty or zero"),
    (f",Nameless,5.00,{gtin(7)}", gtin(7), "skipped, because it has no usable id"),
])
def test_skipped(site, kettle, row, offer, words):
    site.deliver(HEAD + row + "\n")
    says(site, "skipped", words, offer=offer)


def test_an_unreadable_price_while_it_lingers_and_after(site, kettle):
    site.deliver(HEAD + "K,Kettle,ask,\n")
    says(site, "online", "last readable price, which stays until 2027-03-02 12:00", "bad_price")
    site.set_clock("2027-03-03 12:00:00")
    says(site, "skipped", "stayed online until 2027-03-02 12:00")


def test_a_duplicate_and_a_sale_that_has_not_started(site):
    site.deliver("id,price,sale_price,sale_start\nK,10,8,2099-01-01\nK,7,,\n")
    says(site, "online", "line 3, at 7.00 EUR, has the same id and is skipped", "8.00 starts on 2099-01-01 00:00")


def test_filtered(site, kettle):
    site.shop(LENIENT + '[filter]\nall = [{ field = "price", greater = 1 },\n{ field = "title", not_contains = "kettle" }]')
    site.fetch()
    says(site, "filtered", 'does not meet { field = "title", not_contains = "kettle" }, at', "acme.toml:7")


def test_removed(site, kettle):
    run = site.deliver(HEAD)["run"]
    says(site, "removed", f"removed in run {run} on 2027-03-01 12:00, and the last accepted feed does not have it")


def test_removed_with_its_shop(site, kettle):
    site.run("remove", "acme", status=0)
    says(site, "removed", "(remove by ops)", "it was paused by ops")


def test_blocked(site, kettle):
    site.run("block", "acme", gtin(1), "--note", "ticket 7", status=0)
    says(site, "blocked", 'blocked by ops on 2027-03-01 12:00 ("ticket 7")', "pricefeed unblock acme K")


def test_withheld(site, kettle):
    site.deliver(HEAD + "K,Kettle,12.99,\n")
    says(site, "withheld", "it fell from 1299.00 to 12.99", "pricefeed unblock acme K")


def test_waiting_in_a_held_import(site):
    site.deliver(offers(40))
    run = site.deliver(offers(1, price="11.00") + offers(1, start=99))["run"]
    says(site, "held", f"It waits at 10.00 EUR in run {run}, which is held. The unpacked file is much smaller",
         f"approve acme --run {run}", "line 3 of the held feed", offer="A099")
    says(site, "online", "online at 10.00 EUR", "It waits at 11.00 EUR", offer="A000")
    says(site, "online", "It would be removed", offer="A001")


def test_expired(site, kettle):
    site.set_clock("2027-04-01 12:00:00")
    says(site, "expired", "went offline on 2027-03-31 12:00")


def test_unknown_and_behind_a_broken_feed(site, kettle):
    says(site, "unknown", "No offer with this id or GTIN", offer="N")
    site.deliver(HEAD + "N,a,b,5.00,\n")
    says(site, "unknown", "was rejected: Line 3 has 5 values", offer="N")


def test_a_gtin_that_several_offers_share_explains_each_and_blocks_none(site):
    site.deliver(csv(offers(2, gtin=gtin(1))))
    assert [found["id"] for found in site.json("explain", "acme", gtin(1))] == ["A000", "A001"]
    assert "A000, A001" in site.run("block", "acme", gtin(1), status=2).stderr


def test_history_shows_what_changed_and_the_lowest_published_price_of_30_days(site):
    site.shop(LENIENT + "max_price_jump_percent = 100")
    for day, row in [("01-01", "K,Pot,50,,"), ("01-20", "K,Pot,90,,"), ("02-10", "K,Pan,100,80,2027-02-12/2027-02-13"),
                     ("02-14", "K,Pan,100,20,2027-06-01/2027-06-02"), ("02-15", "K,Pan,1,,"), ("02-16", "X,,1,,"),
                     ("02-17", "K,Pan,95,,")]:
        site.set_clock(f"2027-{day} 12:00:00")
        assert site.deliver(f"id,title,price,sale_price,sale_window\nZ,,5,,\n{row}\n")["outcome"] == "published"
    for day, lowest in [("02-18", "50.00"), ("02-20", "80.00"), ("03-20", "95.00")]:
        site.set_clock(f"2027-{day} 12:00:00")
        found, = site.json("history", "acme", "K")
        assert found["lowest_price"] == lowest
    assert [(version["version"], version["deleted"], version["withheld"]) for version in found["versions"]] == [
        (number, number == 6, number == 5) for number in range(1, 8)]
    text = site.run("history", "acme", "K", status=0).stdout
    assert "title Pot → Pan; price 90.00 → 100.00" in text and "Lowest price of the last 30 days: 95.00 EUR" in text
