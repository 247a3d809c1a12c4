"""A small file of prices and stock beside the main feed."""

import pytest

from servers import PASSWORD, USER, Reply
from service import ALWAYS, Daemon
from smtp import Mailbox
from world import codes, csv, offers, verdict

STOCK = '[supplements.stock]\nurl = "../stock.csv"\n'


def supplement(site, content, *flags):
    site.write("stock.csv", content if isinstance(content, str) else csv(content))
    return site.fetch(*flags)


def priced(price, count=20):
    return [{"id": row["id"], "price": price} for row in offers(count)]


@pytest.fixture
def shop(site):
    site.set_clock("2027-03-01 12:00:00")
    site.shop(STOCK)
    site.write("stock.csv", csv(priced("10.30")))
    assert site.deliver(offers(20))["warnings"] == []
    return site


def test_its_values_replace_the_main_feeds_and_it_neither_adds_nor_removes(site):
    site.shop(STOCK)
    site.write("acme.feed", "id,title,price,sale_price,old_price,stock,currency\n" + "".join(
        f"{id},Kettle,20.00,15.00,25.00,4,GBP\n" for id in "ABCDEFG") + "H,Withdrawn,,,,,GBP\n")
    report = supplement(site, "id,price,sale_price,availability,title\nA,18.00,,,\nB,,12.00,,\nC,,,sold out,New\nD,0,,,\n"
                              "E,soon,1.00,,\nF,9.00 USD,,,\nH,5.00,,,\nX,1.00,,,\nY,1.00,,,\n")
    assert site.prices() == {"A": "18.00", "B": "12.00", **dict.fromkeys("CDEFG", "15.00")}
    published = site.offers()
    assert (published["A"]["regular_price"], published["A"]["currency"], published["A"]["stock"]) == (None, "GBP", 4)
    assert [published["C"][field] for field in ("availability", "stock", "title")] == ["out_of_stock", None, "New"]
    assert {warning["code"]: warning["count"] for warning in report["warnings"]} == {
        "no_price": 2, "bad_price": 1, "bad_value": 1, "supplement_id_unknown": 2}
    assert report["warnings"][-1]["examples"][0] == {"line": 9, "part": "supplement stock", "id": "X"}
    assert "line 2 of supplement stock" in site.run("explain", "acme", "A").stdout


def test_a_change_takes_effect_without_a_new_download_and_with_the_shops_login(site, web):
    web.serve(csv(priced("10.30")), csv(priced("10.30")), csv(priced("10.70", 19)), path="/stock")
    site.shop(f'download = {{ username = "{USER}", password = "{PASSWORD}" }}\n'
              f'[supplements.stock]\nurl = "{web.origin}/stock"',
              url=web.serve(Reply(csv(offers(20)), headers={"ETag": '"1"'})))
    assert [site.fetch()["changed"] for _ in range(4)] == [0, 0, 20, 0]
    assert [request.answered for request in web.requests if request.path == "/feed"] == [200, 304, 304, 304]
    assert all(request.headers["Authorization"] for request in web.requests)
    assert site.prices()["A018"] == "10.70" and site.prices()["A019"] == "10.00"
    assert "/stock" not in site.run("config").stdout


def test_an_offer_that_it_newly_names_is_not_passed_over(site):
    site.shop(STOCK)
    site.write("stock.csv", "id,stock\nA000,1\n")
    site.deliver(offers(3))
    supplement(site, "id,stock\nA001,5\n")
    assert site.column("stock") == {"A000": None, "A001": 5, "A002": None}
    site.shop()
    assert site.fetch()["changed"] == 1 and len(site.kept_files()) == 1


def test_a_dry_run_and_a_check_fetch_it_and_store_nothing(shop):
    assert supplement(shop, priced("10.70"), "--dry-run")["changed"] == 20
    assert shop.json("check", "--shop", "acme")[0]["changed"] == 20
    assert set(shop.prices().values()) == {"10.30"} and shop.fetch()["changed"] == 20


def test_the_guards_judge_its_prices(shop):
    report = supplement(shop, priced("103.00"))
    assert verdict(report) == ("held", "price_jump") and "supplements" in report["reasons"][0]["message"]
    assert set(shop.prices().values()) == {"10.30"} and shop.approve()["changed"] == 20


@pytest.mark.parametrize("main", ["id,price\nA,1,2\n", csv(offers(5)), None])
def test_it_applies_to_the_last_accepted_feed_while_the_main_feed_is_in_trouble(shop, main):
    shop.write("acme.feed", main) if main else (shop.folder / "acme.feed").unlink()
    confirmed = shop.sql("SELECT confirmed_at FROM feeds")
    shop.set_clock("2027-03-01 13:00:00")
    report = supplement(shop, priced("10.70"))
    assert "20 changed" in report["notes"][-1] and list(shop.prices().values()) == ["10.70"] * 20
    assert shop.status()["outcome"] == report["outcome"] and shop.sql("SELECT confirmed_at FROM feeds") == confirmed
    assert "applied" not in str(shop.fetch())


@pytest.mark.parametrize("broken, words", [
    ("id,price\nA000,1,2\n", "Line 2"), ("<html>", "HTML"), ("", "shrunk"), (csv(priced("10.70", 5)), "shrunk"),
    (csv(priced("10.70"))[:-4], "cut off"), (csv(priced("soon")), "cannot be read"),
    (csv(offers(20, price="10.70", special_price="9.99")), "special_price"),
])
def test_a_broken_one_leaves_its_last_good_file_in_use_and_the_main_feed_going(shop, broken, words):
    shop.write("acme.feed", csv(offers(21)))
    report = supplement(shop, broken)
    assert (report["outcome"], report["added"], report["changed"]) == ("published", 1, 0)
    assert codes(report, "warnings") == ["supplement_broken"] and words in report["warnings"][0]["examples"][0]["value"]
    assert "supplement_broken" in shop.run("status").stdout
    assert supplement(shop, priced("10.70"))["warnings"] == [] and shop.prices()["A000"] == "10.70"


def test_a_stale_one_gives_way_only_to_a_newer_main_feed(shop):
    shop.set_clock("2027-03-02 11:00:00")
    assert shop.fetch()["warnings"] == []
    shop.set_clock("2027-03-02 13:00:00")
    assert codes(shop.fetch(), "warnings") == ["supplement_stale"] and shop.prices()["A000"] == "10.30"
    shop.deliver(offers(20, price="10.10"))
    assert shop.prices()["A000"] == "10.10"
    assert supplement(shop, priced("10.20"))["warnings"] == [] and shop.prices()["A000"] == "10.20"


def test_a_newer_main_feed_takes_over_once_the_supplement_is_stale(shop):
    shop.deliver(offers(20, price="10.10"))
    (shop.folder / "stock.csv").unlink()
    assert shop.fetch()["changed"] == 0 and shop.prices()["A000"] == "10.30"
    shop.set_clock("2027-03-02 13:00:00")
    assert shop.fetch()["changed"] == 20 and shop.prices()["A000"] == "10.10"


def test_net_prices_stay_net_and_multiplied_ones_are_asked_about(site):
    site.write("acme.feed", "id,price,vat\nA,100.00,9\n")
    site.shop('fields.add_vat_percent = "vat"\n' + STOCK)
    supplement(site, "id,price\nA,90.00\n")
    assert site.prices() == {"A": "98.10"}
    site.shop('fields.add_vat_percent = "vat"\n' + STOCK + "fields.add_vat_percent = { value = 0 }")
    assert site.fetch()["changed"] == 1 and site.prices() == {"A": "90.00"}
    site.shop("fields.price = { multiply = 1.09 }\n" + STOCK)
    assert codes(site.fetch(), "warnings") == ["supplement_broken"] and site.prices() == {"A": "109.00"}


def test_a_row_needs_the_seller_where_an_id_has_several(site):
    site.shop(STOCK)
    site.write("acme.feed", "id,seller,price\nA,x,10.00\nA,y,11.00\nB,x,12.00\n")
    assert supplement(site, "id,seller,price\nA,,9.00\nB,,13.00\n")["warnings"][0]["count"] == 1
    assert site.prices() == {"A": "10.00", "A@y": "11.00", "B": "13.00"}
    supplement(site, "id,seller,price\nA,y,9.00\nB,,13.00\n")
    assert site.prices() == {"A": "10.00", "A@y": "9.00", "B": "13.00"}


def test_its_troubles_are_alerts(site):
    with Mailbox() as mailbox:
        site.configure(ALWAYS + mailbox.settings)
        site.shop(STOCK)
        site.write("stock.csv", csv(priced("10.30")))
        site.deliver(offers(20))
        site.write("stock.csv", csv(priced("10.30", 2)))
        with Daemon(site) as daemon:
            assert "supplement broken" in mailbox.wait_for(1)["Subject"]
            site.write("stock.csv", csv(priced("10.70")))
            assert "recovered" in mailbox.wait_for(2)["Subject"]
            site.shop(STOCK + 'stale_after = "1s"')
            daemon.reload()
            assert "supplement stale" in mailbox.wait_for(3)["Subject"]


@pytest.mark.parametrize("settings, words", [("[supplements.stock]\n", "needs url"), (STOCK + "push = true", "unknown key")])
def test_wrong_settings_name_their_line(site, settings, words):
    site.shop(settings)
    assert words in site.run("config", status=2).stderr


def test_no_price_that_it_states_is_passed_over_in_silence(site):
    site.shop(STOCK)
    site.write("stock.csv", "id,price,sale_price\nA,0,\nB,,0\n")
    report = site.deliver("id,price,sale_price\nA,19.95,15\nB,29.95,25\n")
    assert (codes(report, "warnings"), site.prices()) == (["no_price"], {"A": "15.00", "B": "29.95"})
    assert "may be the price" in str(supplement(site, "id,price_excl_vat,stock\nA,9.00,3\nB,9.00,3\n")["warnings"])
