"""What is not understood is asked about, once. tests/unit/doubt has the table of what raises a doubt."""

import json
import re

import pytest

from api import Api
from service import ALWAYS, Daemon
from smtp import Mailbox
from test_upgrade import old  # noqa: F401
from world import ROOT, codes, csv, gtin, offers, verdict, wait_until, xml

HELD = ("held", "reading_doubtful")


def with_sale(count=12, **fields):
    return offers(count, special_price=lambda n: "8.00" if n == count - 1 else "", **fields)


def test_the_reason_names_the_field_shows_values_and_its_line_of_settings_works(site):
    report = site.deliver(with_sale())
    message = report["reasons"][0]["message"]
    assert verdict(report) == HELD and site.offers() == {}
    assert '"special_price"' in message and "8.00 beside 10.00 for A011" in message
    assert site.lines(site.run("check", "--shop", "acme", "--json", status=1))[0]["reasons"] == report["reasons"]
    for (line, table), price in zip(re.findall(r"set (.*?) under (\[\w+\])", message), ["8.00", "10.00"], strict=True):
        site.shop(f"{table}\n{line}")
        assert verdict(site.fetch()) == ("published",) and site.prices()["A011"] == price


def test_an_approval_settles_its_doubts_for_good_and_no_others(site):
    site.deliver(with_sale())
    assert codes(site.approve(), "waived") == ["reading_doubtful"]
    assert verdict(site.deliver(with_sale(13), "--full")) == ("published",)
    report = site.deliver(with_sale(13, active=lambda n: str(min(n, 1))))
    assert verdict(report) == HELD and '"active"' in report["reasons"][0]["message"]
    assert "cannot be waived" in site.run("waive", "acme", "--reason", "reading_doubtful", "--until", "1d", status=2).stderr


def test_approving_a_run_does_not_settle_a_doubt_that_came_after_it(site):
    seen = site.deliver(with_sale())["run"]
    site.deliver(with_sale(active="0"))
    assert '"active"' in site.run("approve", "acme", "--run", seen, status=1).stderr and site.offers() == {}


@pytest.mark.parametrize("write", [csv, xml, json.dumps])
def test_a_switch_that_is_first_used_later_and_far_down_the_file_is_seen(site, write):
    assert verdict(site.deliver(write(offers(3000, active="1")))) == ("published",)
    report = site.deliver(write(offers(3000, active=lambda n: "0" if n == 2990 else "1")))
    assert verdict(report) == HELD and report["reasons"] == site.fetch("--full")["reasons"]
    site.shop(re.search(r"set (filter = .*?\})", report["reasons"][0]["message"])[1])
    assert site.fetch()["removed"] == 1 and "A2990" not in site.offers()


def test_a_shops_own_price_rule_does_not_cover_a_column_that_comes_later(site):
    site.shop('[fields]\nprice = "price"')
    assert verdict(site.deliver(offers(12, retail_price="24.00"))) == ("published",)
    assert verdict(site.deliver(offers(12, retail_price="24.00", price_incl_tax="12.10"))) == HELD


def test_without_any_currency_a_feed_is_held(site):
    site.configure("", currency=None)
    assert verdict(site.deliver(offers(2))) == HELD
    assert verdict(site.deliver(offers(2, price="10.00 SEK"))) == ("published",)
    site.configure("")
    assert verdict(site.deliver(offers(2), name="other")) == ("published",)


def test_a_shop_from_before_the_doubts_gets_an_alert_and_stays_online(old):  # noqa: F811
    with Mailbox() as box:
        old.configure(ALWAYS + box.settings + '[catalog]\nurl = "catalog.csv"')
        report = old.fetch(name="czech")
        assert verdict(report) == ("unchanged",) and codes(report, "doubts") == ["reading_doubtful"]
        assert old.column("currency", "czech") == {"1": "CZK"}
        assert codes(old.fetch(name="czech"), "doubts") == codes(old.status("czech")) == ["reading_doubtful"]
        for shop in ("held", "broken"):
            old.run("pause", shop, status=0)
        with Daemon(old):
            wait_until(lambda: any("czech: feed in doubt" in mail.text for mail in box.to()))
    assert codes(old.approve(name="czech"), "waived") == ["reading_doubtful"]
    assert "doubts" not in old.fetch("--full", name="czech") and old.status("czech")["reasons"] == []


def test_add_lists_the_shops_in_doubt_and_lets_them_be_approved(site):
    site.write("fine.csv", csv(offers(2)))
    site.write("sale.csv", csv(with_sale()))
    printed = site.run("add", "--from", site.write("shops.csv", "id,url\nfine,fine.csv\nsale,sale.csv\n"), status=1).stdout
    assert "special_price" in printed and "2 shops added" in printed and "1 needs a person" in printed
    assert verdict(site.fetch(name="sale")) == HELD and site.approve(name="sale")["offers"] == 12


@pytest.mark.parametrize("count", [3, 4000])
def test_what_follows_the_records_counts_whatever_their_number(site, count):
    feed = {"phones": offers(count), "tvs": offers(5, start=count), "currency": "SEK"}
    assert site.deliver(json.dumps(feed))["offers"] == count + 5
    assert set(site.column("currency").values()) == {"SEK"}
    late = xml(offers(count)).replace("</products>", "<tv><id>T</id><price>5</price></tv></products>")
    assert verdict(site.deliver(late, name="other")) == HELD
    late = xml(offers(count)).replace("</products>", "<currency>SEK</currency></products>")
    assert site.deliver(late, name="third")["offers"] == count
    assert set(site.column("currency", "third").values()) == {"SEK"}


def test_missing_fields_are_proposed_from_their_values(site):
    rows = "".join(f"K{n},Blauwe mok {n},{price},0,{code},https://s.example/{n}.jpg,https://s.example/{n},{n}\n"
                   for n, (price, code) in enumerate(zip(["16.49", "8.22", "41.28", "24.75", "12.36"], map(gtin, range(5)))))
    feed = site.write("feed.csv", "code,b,c,d,e,f,g,Lager Nord\n" + rows)
    proposals = site.lines(site.run("check", feed, "--json", status=1))[0]["proposals"]
    assert {one["field"]: one["source"] for one in proposals} == dict(
        id="code", title="b", price="c", gtin="e", url="g", stock="Lager Nord")
    assert 'price = "c"  # looks net: adding 21% VAT' in site.run("check", feed).stdout


def test_an_import_says_when_most_offers_lack_a_title_or_link_or_are_filtered_out(site):
    site.shop('[filter]\nfield = "id"\nequals = "A000"')
    assert [note[:28] for note in site.deliver(offers(3, title=""))["notes"]] == [
        "Most offers have no title. I", "Most offers have no link. If", "Most records are filtered ou"]
    assert "notes" not in site.deliver(offers(3, url="https://s.example/a"), name="other")


def test_each_example_in_the_manual_raises_a_doubt_that_its_setting_settles(site):
    section = (ROOT / "docs/feeds.md").read_text().split("\n## Doubts")[1].split("\n## ")[0]
    examples = re.findall(r"```(?:csv|xml|json)\n(.*?)```\n```toml\n(.*?)```", section, re.S)
    assert len(examples) == 10
    for number, (feed, settings) in enumerate(examples):
        assert verdict(site.deliver(feed, name=f"s{number}")) == HELD, feed
        site.shop(settings, f"s{number}")
        assert verdict(site.fetch(name=f"s{number}")) == ("published",), feed


def test_a_push_is_refused_when_nothing_states_its_currency(site):
    site.write("shops/pusher.toml", "push = true")
    with Api(site, currency=None) as api:
        assert "Send each record's currency" in json.dumps(api.push(offers(1), "pusher"))
        assert api.push(offers(1, currency="SEK"), "pusher")["status"]["code"] == 200
    assert site.column("currency", "pusher") == {"A000": "SEK"}


def test_a_price_column_that_was_empty_is_judged_once_it_is_filled(site):
    assert verdict(site.deliver(offers(12, price2=""))) == ("published",)
    assert verdict(site.deliver(offers(12, price2=lambda n: "7.00" * (n == 5)))) == HELD


def test_a_long_envelope_hides_no_page_count(site):
    feed = {"categories": {str(n): "x" for n in range(3000)}, "products": offers(2), "total_pages": 5}
    assert verdict(site.deliver(json.dumps(feed))) == HELD


def test_no_line_of_settings_makes_a_discount_the_price_or_lets_a_later_deletion_through(site):
    assert "sale_price" not in site.deliver("id,price,Rabatt\nA,19.95,10\nB,54.90,25\n")["reasons"][0]["message"]
    report = site.deliver("id,price,deleted_at\nA,19.95,\nB,5.00,2026-11-02\nC,5.00,\n")
    site.shop(re.search(r"set (filter = .*?\})", report["reasons"][0]["message"])[1])
    site.deliver("id,price,deleted_at\nA,19.95,2026-12-30\nB,5.00,2026-11-02\nC,5.00,\n")
    assert list(site.offers()) == ["C"]


def test_a_vat_flag_that_flips_holds_a_shop_that_is_online(site):
    assert verdict(site.deliver(offers(3, vat_included="true"))) == ("published",)
    assert verdict(site.deliver(offers(3, vat_included="false"))) == HELD


@pytest.mark.parametrize("count", [3, 4000])
@pytest.mark.parametrize("write", [xml, json.dumps])
def test_the_last_record_means_the_same_after_few_records_as_after_many(site, write, count):
    variants = "<variants><variant><id>V</id><price>7</price></variant></variants></product></products>"
    feed = (xml(offers(count)).replace("</products>", "<product><title>Hat</title>" + variants) if write is xml
            else json.dumps([*offers(count), {"title": "Hat", "variants": [{"id": "V", "price": 7}]}]))
    assert site.deliver(feed)["offers"] == count + 1 and site.offers()["V"]["title"] == "Hat"
    late = {"id": "Z", "price": "10.00", "price_incl_vat": "12.10"}
    assert verdict(site.deliver(write([*offers(count), late]), name="other")) == HELD


@pytest.mark.parametrize("feed", [
    "<a>" + "".join(f"<p><id>{key}</id><price>5</price><attr><name>active</name><value>{on}</value></attr>"
                    "<attr><name>size</name><value>0</value></attr></p>" for key, on in ["A1", "B0"]) + "</a>",
    json.dumps([{"id": key, "price": 5, "meta": [{"key": "active", "value": on}, {"key": "size", "value": 0}]}
                for key, on in ["A1", "B0"]])], ids=["xml", "json"])
def test_a_switch_that_is_given_as_a_name_and_a_value_is_asked_about(site, feed):
    site.shop(re.search(r"set (filter = .*?\})", site.deliver(feed)["reasons"][0]["message"])[1])
    assert verdict(site.fetch()) == ("published",) and list(site.offers()) == ["A"]


def test_a_column_whose_name_says_nothing_is_judged_once_it_is_filled(site):
    def feed(**more):
        return offers(12, price=lambda n: f"{10 + n}.00", **more)
    assert verdict(site.deliver(feed(kolom7=""))) == ("published",)
    assert verdict(site.deliver(feed(kolom7=lambda n: f"{7 + n}.95" * (n < 4)))) == HELD
