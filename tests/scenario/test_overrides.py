import re
import shlex
import threading

import pytest

from servers import Reply
from service import ALWAYS, Daemon
from world import ROOT, codes, csv, gtin, offers, verdict, wait_until


@pytest.fixture
def daemon(site):
    site.configure(ALWAYS)
    site.environment["SUDO_USER"] = "ops"
    site.deliver(offers(40, price="1299.00"))
    with Daemon(site) as running:
        def send(rows):
            site.write("acme.feed", csv(rows))
            running.rounds(1)

        running.send = send
        yield running


def first_at(price, count=40):
    return offers(count, price=lambda n: price if n == 0 else "1299.00")


def logged(site, name="acme"):
    return [(entry["action"], entry["who"], entry["note"]) for entry in site.status(name)["overrides"]]


@pytest.mark.parametrize("price, online", [("129.91", True), ("129.90", False)])
def test_a_price_that_falls_to_a_tenth_is_withheld_while_the_rest_is_published(site, price, online):
    site.deliver(first_at("1299.00"))
    report = site.deliver(first_at(price, 41))
    assert report["outcome"] == "published" and "A040" in site.offers()
    assert ("A000" in site.offers(), codes(report, "warnings")) == (online, ["price_withheld"] * (not online))
    assert site.fetch()["warnings"] == site.fetch("--full")["warnings"] == report["warnings"]


def test_a_withheld_price_stays_so_until_the_shop_mends_it(site, daemon):
    for rows in (first_at("12.99"), first_at("13.99"), first_at("1")[1:], first_at("12.99")):
        daemon.send(rows)
        assert "A000" not in site.offers()
    assert "1 price withheld" in site.run("status").stdout
    daemon.send(first_at("1199.00"))
    assert site.prices()["A000"] == "1199.00"


def test_unblock_releases_a_withheld_price_and_the_next_fall_is_judged_from_it(site, daemon):
    daemon.send(first_at("12.99"))
    site.run("unblock", "acme", "A000", "--note", "it is right", status=0)
    assert site.prices()["A000"] == "12.99"
    daemon.send(first_at("12.49"))
    assert site.prices()["A000"] == "12.49" and site.status()["warnings"] == []
    assert logged(site) == [("unblock", "ops", "it is right")]


def test_a_general_fall_is_published_by_its_approval_and_a_lone_one_is_not(site):
    site.deliver(offers(40, price="1299.00"))
    assert verdict(site.deliver(offers(40, price="12.99"))) == ("held", "price_jump")
    site.approve()
    assert len(site.offers()) == 40
    site.deliver(offers(40, price=lambda n: "49.00" if n else "00.99"))
    site.approve()
    assert len(site.offers()) == 39


def test_a_block_outlasts_changes_removal_and_return(site, daemon):
    site.run("block", "acme", "A000", status=0)
    assert "A000" not in site.offers()
    for rows in (first_at("1199.00"), first_at("1")[1:], first_at("1099.00")):
        daemon.send(rows)
        assert "A000" not in site.offers()
    site.run("unblock", "acme", "A000", status=0)
    assert site.prices()["A000"] == "1099.00" and [entry[0] for entry in logged(site)] == ["unblock", "block"]
    assert "no stored offer" in site.run("block", "acme", "nothing", status=2).stderr


def test_a_rollback_writes_new_versions_and_holds_until_resume(site, daemon):
    good = site.offers()
    daemon.send(offers(40, start=5, price="1099.55"))
    site.deliver(offers(1), name="other")
    daemon.reload()
    report, = site.json("rollback", "acme", 1, "--note", "no VAT")
    assert (report["added"], report["changed"], report["removed"]) == (5, 35, 5)
    daemon.rounds(3, "other")
    assert site.offers() == good and site.status()["state"] == "paused" and logged(site) == [("rollback", "ops", "no VAT")]
    assert [version["version"] for version in site.json("history", "acme", "A010")[0]["versions"]] == [1, 2, 3]
    site.run("resume", "acme", status=0)
    wait_until(lambda: set(site.prices().values()) == {"1099.55"})


def test_a_rollback_neither_waits_for_an_import_under_way_nor_is_undone_by_it(site, web):
    rolled_back = threading.Event()
    site.configure(ALWAYS)
    site.shop(url=web.serve(csv(offers(3)), csv(offers(3, price="11.00")),
                            lambda request: rolled_back.wait(60) and Reply(csv(offers(3, price="12.00")))(request)))
    site.fetch()
    with Daemon(site) as daemon:
        wait_until(lambda: len(web.requests) == 3)
        site.run("rollback", "acme", 1, status=0)
        rolled_back.set()
        wait_until(lambda: "importing" not in daemon.status())
    assert set(site.prices().values()) == {"10.00"}


def test_after_a_rollback_the_guards_compare_with_the_run_that_was_put_back(site):
    site.deliver(offers(20))
    site.deliver(offers(100))
    site.run("rollback", "acme", 1, status=0)
    site.run("resume", "acme")
    assert verdict(site.deliver(offers(21))) == ("published",)


def test_a_rollback_refuses_a_run_that_is_not_whole_and_changes_nothing(site):
    site.configure('[history]\nkeep = "10d"\n[schedule]\nstart = "03:00"\nstop = "03:01"')
    for day, price in (("01", "10.00"), ("02", "11.00"), ("20", "12.00"), ("20", "99.00")):
        site.set_clock(f"2027-03-{day} 12:00:00")
        site.deliver(offers(3, price=price))
    with Daemon(site):
        wait_until(lambda: len(site.json("history", "acme", "A000")[0]["versions"]) == 2)
    for run, words in [(1, "no longer all kept"), (4, "was held"), (99, "no run 99")]:
        assert words in site.run("rollback", "acme", run, status=2).stderr
    assert site.status()["state"] == "active"
    site.run("rollback", "acme", 2, status=0)
    assert set(site.prices().values()) == {"11.00"}


def test_a_waiver_lets_a_held_feed_through_for_that_guard_only(site, daemon):
    daemon.send(offers(40, price="0399.00"))
    assert verdict(site.status()) == ("held", "price_jump")
    site.run("waive", "acme", "--reason", "price_jump", "--until", "3d", "--note", "Black Friday", status=0)
    wait_until(lambda: set(site.prices().values()) == {"399.00"})
    assert "price_jump waived" in site.run("status").stdout and "Black Friday" in site.run("status", "acme").stdout
    daemon.send(offers(10, price="1299.00"))
    assert site.status()["outcome"] == "held"
    site.run("waive", "acme", "--reason", "price_jump", "--until", "now", status=0)
    daemon.send(offers(40, price="1499.00"))
    assert verdict(site.status()) == ("held", "price_jump") and site.status()["waivers"] == []


def test_a_waiver_ends_by_the_clock_and_never_lets_a_shop_be_wiped(site):
    site.set_clock("2027-11-20 12:00:00")
    site.deliver(offers(40, price="90.00"))
    site.run("waive", "--reason", "price_jump", "acme", "--until", "2027-11-29", status=0)
    assert "offers_removed" in codes(site.deliver(offers(40, price="00.90")))
    site.set_clock("2027-11-29 23:59:00")
    assert site.deliver(offers(40, price="20.00"))["outcome"] == "published"
    site.set_clock("2027-11-30 00:00:01")
    assert site.deliver(offers(40, price="70.00"))["outcome"] == "held"
    for reason in ("feed_empty", "price_jumps"):
        site.run("waive", "acme", "--reason", reason, "--until", "1d", status=2)


def test_approving_by_reason_takes_the_shops_held_for_that_alone(site):
    site.catalog(offers(40, gtin=gtin), ALWAYS)
    site.environment["SUDO_USER"] = "ops"
    site.deliver(offers(40, gtin=gtin), name="both")
    site.deliver(offers(20, start=100, gtin=gtin), name="both")
    for name in ("tail1", "tail2"):
        site.deliver(offers(5, start=100), name=name)
    with Daemon(site) as daemon:
        listed = site.run("approve", "--reason", "unmatched_ratio", "--dry-run", status=0).stdout
        assert re.findall(r"(?m)^(\w+), run", listed) == ["tail1", "tail2"] and site.offers("tail1") == {}
        assert len(site.json("approve", "--reason", "unmatched_ratio", "--note", "long tail")) == 2
        daemon.rounds(1, "tail2")
    assert [line["outcome"] for line in site.json("status")] == ["unchanged", "held", "unchanged", "unchanged"]
    assert logged(site, "tail1") == [("approve", "ops", "long tail")]


def test_the_manuals_walks_work_as_typed(site):
    site.catalog(offers(1, gtin=gtin))
    site.write("acme.feed", "id,price\nK-17,34.95\n")
    site.write("shops.csv", "id,url\nacme,acme.feed\n")
    commands = re.findall(r"(?m)^pricefeed (.*)", (ROOT / "docs/stepping-in.md").read_text())
    statuses = [site.run(*shlex.split(command.replace(" 17 ", " 3 "), comments=True), cwd=site.folder).returncode
                for command in commands]
    assert statuses == [1, 1] + [0] * (len(commands) - 2) and site.prices() == {"K-17": "34.95"}


def test_approving_other_jumps_releases_no_price_although_many_are_withheld(site):
    def prices(low, risen=0):
        return offers(40, price=lambda n: "12.99" if n in low else "4000.00" if 20 <= n < 20 + risen else "1299.00")

    for low in ((), range(1, 7), range(1, 11)):
        site.deliver(prices(low))
    assert verdict(site.deliver(prices(range(11), risen=15))) == ("held", "price_jump")
    site.approve()
    assert set(site.prices().values()) == {"1299.00", "4000.00"} and len(site.offers()) == 29


def test_an_unchanged_offer_returns_when_its_withheld_sale_has_ended(site):
    site.set_clock("2027-03-01 12:00:00")
    for sale in (",", "12.99,2027-03-01T00:00Z/2027-03-02T00:00Z"):
        site.write("acme.feed", f"id,price,sale_price,sale_price_effective_date\nA,1299.00,{sale}\nB,5.00,,\nC,5.00,,\n")
        site.shop()
        site.fetch()
    assert "A" not in site.offers()
    site.set_clock("2027-03-05 12:00:00")
    assert "sale price is withheld" in site.run("explain", "acme", "A").stdout
    site.fetch()
    assert site.prices()["A"] == "1299.00"


def test_a_detour_through_another_currency_clears_no_hold(site):
    for steps in (["12.99 EUR", "12.99 USD", "12.99 EUR"], ["1400.00 USD", "12.99 EUR"]):
        for price in ["1299.00 EUR"] + steps:
            site.deliver(first_at(price))
        assert "A000" not in site.offers()


def test_status_forgets_a_price_once_it_is_released(site):
    site.deliver(first_at("1299.00"))
    site.deliver(first_at("12.99"))
    site.run("unblock", "acme", "A000", status=0)
    assert site.status()["warnings"] == [] and "withheld" not in site.run("status").stdout


@pytest.mark.parametrize("run, online", [(1, True), (3, False)])
def test_a_rollback_revives_no_price_that_was_unreadable_in_that_run(site, run, online):
    for hour, (price, count) in enumerate([("1299.00", 40), ("call", 40), ("call", 41)]):
        site.set_clock(f"2027-03-01 1{hour}:00:00")
        site.deliver(first_at(price, count))
    site.set_clock("2027-03-05 12:00:00")
    site.run("rollback", "acme", run, status=0)
    assert ("A000" in site.offers()) == online


def test_a_rollback_says_when_the_offers_have_expired_and_explain_names_the_feed_that_was_undone(site):
    site.set_clock("2027-03-01 12:00:00")
    site.deliver(offers(3))
    site.deliver(offers(3, price="11.00"))
    site.set_clock("2027-06-01 12:00:00")
    assert "have expired" in site.run("rollback", "acme", 1, status=0).stdout
    assert site.json("explain", "acme", "A000")[0]["file"] == "rolled-back"


def test_a_waived_guard_is_no_reason_for_a_hold_and_its_approval_releases_no_price(site):
    site.deliver(offers(20, price="1299.00"))
    site.run("waive", "acme", "--reason", "price_jump", "--until", "3d", status=0)
    assert verdict(site.deliver(offers(20, price="0012.99"))) == ("held", "offers_removed")
    site.run("approve", "--reason", "offers_removed", status=0)
    assert site.offers() == {}


def test_the_lowest_price_leaves_out_what_was_blocked_throughout(site):
    site.set_clock("2027-03-01 12:00:00")
    site.deliver(first_at("1299.00"))
    for day, step in enumerate(["block", "200.00", "1299.00", "unblock"], 2):
        site.set_clock(f"2027-03-0{day} 12:00:00")
        site.run(step, "acme", "A000", status=0) if "block" in step else site.deliver(first_at(step))
    assert site.json("history", "acme", "A000")[0]["lowest_price"] == "1299.00"


def test_a_removed_offer_is_found_by_its_gtin_unless_a_live_one_has_it(site):
    site.deliver(offers(40, gtin=gtin))
    site.deliver(offers(40, gtin=gtin)[1:])
    assert [(found["id"], found["state"]) for found in site.json("explain", "acme", gtin(0))] == [("A000", "removed")]
    site.deliver(offers(40, start=1, gtin=lambda n: gtin(n % 40)))
    assert "A040 is blocked" in site.run("block", "acme", gtin(0), status=0).stdout


def test_what_waits_in_a_held_feed_is_foretold_and_can_be_blocked(site):
    site.deliver(offers(40, price="1299.00"))
    site.deliver(offers(10, price=lambda n: {0: "12.99", 1: "call"}.get(n, "1299.00")) + offers(1, start=50))
    told = [" ".join(site.run("explain", "acme", offer).stdout.split()) for offer in ("A000", "A001")]
    assert "will be withheld" in told[0] and "no readable price" in told[1] and 'its price "call" cannot be read' in told[1]
    site.run("block", "acme", "A050", status=0)
    site.approve()
    assert sorted(site.offers()) == [f"A00{n}" for n in range(1, 10)]


@pytest.mark.parametrize("by", ["a waiver", "approvals"])
def test_letting_price_jumps_pass_does_not_reset_the_guard_against_a_slow_drain(site, by):
    site.shop("guards.max_shrink_percent = 100")
    site.deliver(offers(200))
    if by == "a waiver":
        site.run("waive", "acme", "--reason", "price_jump", "--until", "1d", status=0)
    for count, price in ((160, "40.00"), (128, "10.00"), (103, "40.00")):
        if site.deliver(offers(count, price=price))["outcome"] == "held":
            assert codes(site.approve(), "waived") == ["price_jump"]
    assert "offers_removed" in codes(site.deliver(offers(83))) and len(site.offers()) == 103


def test_withheld_prices_count_towards_a_slow_drain(site):
    reports = [site.deliver(offers(100, price=lambda n: "0012.99" if n < low else "1299.00")) for low in (0, 20, 40, 60)]
    assert [verdict(report) for report in reports] == [("published",)] * 3 + [("held", "offers_removed")]
    assert "from 100 offers to 40" in reports[-1]["reasons"][0]["message"]


def with_sale(price, sale="", stock=1):
    """The offer A, whose sale is on the 10th and 11th, among others."""
    return f"id,price,sale_price,sale_window,stock\nA,{price},{sale},2027-03-10/2027-03-11,{stock}\n" + "".join(
        f"B{n},5.00,,,\n" for n in range(20))


def price_on(site, day):
    site.set_clock(f"2027-03-{day} 12:00:00")
    assert site.status()["online"] == len(site.prices())
    return site.prices().get("A")


@pytest.mark.parametrize("day, online", [("02", False), ("10", True), ("12", False)])
def test_a_sale_price_is_a_baseline_only_while_it_is_published(site, day, online):
    site.set_clock("2027-03-01 12:00:00")
    site.deliver(with_sale("1000.00", "150.00"))
    site.set_clock(f"2027-03-{day} 12:00:00")
    site.deliver(with_sale("19.99"))
    assert ("A" in site.offers()) == online


def test_a_sale_that_began_while_the_offer_was_removed_or_expired_is_no_baseline(site):
    site.set_clock("2027-03-01 12:00:00")
    site.shop('expire_after = "5d"', "expired")
    for name in ("removed", "expired"):
        site.deliver(with_sale("1000.00", "150.00"), name=name)
    site.deliver(with_sale(""), name="removed")
    site.set_clock("2027-03-10 12:00:00")
    for name in ("removed", "expired"):
        assert codes(site.deliver(with_sale("19.99"), name=name), "warnings") == ["price_withheld"]


def test_a_price_that_was_imported_during_a_block_is_no_baseline(site):
    site.deliver(with_sale("1000.00"))
    site.run("block", "acme", "A", status=0)
    assert [codes(site.deliver(with_sale(price)), "warnings") for price in ("150.00", "19.99", "9500.00", "900.00")] == [
        [], ["price_withheld"], [], []]
    site.deliver(with_sale("150.00"))
    site.deliver(with_sale(""))
    site.run("unblock", "acme", "A", status=0)
    site.deliver(with_sale("19.99"))
    assert "from 1000.00 to 19.99" in " ".join(site.run("explain", "acme", "A").stdout.split())
    site.deliver(with_sale("150.00"))
    site.deliver(with_sale("19.99"))
    assert site.prices()["A"] == "19.99"


def test_an_absurd_sale_takes_its_offer_offline_only_while_it_lasts(site):
    site.set_clock("2027-03-01 12:00:00")
    site.deliver(with_sale("1000.00"))
    assert codes(site.deliver(with_sale("1000.00", "12.99")), "warnings") == ["price_withheld"]
    assert codes(site.json("explain", "acme", "A")[0], "findings")[:3] == ["online", "sale", "sale_withheld"]
    assert [price_on(site, day) for day in ("09", "10", "12")] == ["1000.00", None, "1000.00"]
    assert site.json("history", "acme", "A")[0]["lowest_price"] == "1000.00"


def test_a_sale_that_was_released_beforehand_stays_so_when_other_fields_change(site):
    site.set_clock("2027-03-01 12:00:00")
    site.deliver(with_sale("1000.00", "12.99"))
    site.run("unblock", "acme", "A", status=0)
    assert site.deliver(with_sale("1000.00", "12.99", stock=2))["warnings"] == []
    assert price_on(site, "10") == "12.99"
