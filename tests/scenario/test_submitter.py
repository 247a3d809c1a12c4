"""Records that are pushed in bulk."""

import calendar
import fcntl
import gzip
import json
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from api import PERSON, Api
from world import codes, gtin, offers, wait_until


@pytest.fixture
def api(site):
    site.write("shops/acme.toml", "push = true")
    with Api(site) as daemon:
        yield daemon


def outcome(receipt):
    return receipt["status"]["code"], *receipt["records"].values()


def test_a_record_becomes_an_entity_with_its_codes_and_edges(api):
    query = (PERSON + "&name=name&codes=Mail:contact.mail,Erp:erp&incoming_edges=/Manages|Salesforce:boss"
             "&outgoing_edges=/Works%7C/Organization%23Salesforce:org_id,/Knows|Salesforce:friends&code=x")
    records = [{"id": 1, "name": "John Doe", "org_id": 5, "contact": {"mail": "j@example.com"}, "friends": [2, 3],
                "boss": 9},
               {"id": "2", "org_id": None, "erp": ""}]
    receipt = api.submit(records, query)
    assert outcome(receipt) == (200, 2, 2, 0) and uuid.UUID(receipt["submission"]["id"]).version == 4
    assert (receipt["query_string"], receipt["ignored_parameters"]) == (query, ["code"])
    assert receipt["configuration"]["incoming_edges_templates"] == ["/Manages|/Person#Salesforce:boss"]
    john, other = (change["payload"] for change in api.changes("/Person")[0])
    assert john == {
        "code": "/Person#Salesforce:1", "entity_type": "/Person", "name": "John Doe",
        "codes": ["/Person#Salesforce:1", "/Person#Mail:j@example.com"],
        "incoming_edges": [{"type": "/Manages", "from": "/Person#Salesforce:9"}],
        "outgoing_edges": [{"type": "/Works", "to": "/Organization#Salesforce:5"},
                           {"type": "/Knows", "to": "/Person#Salesforce:2"},
                           {"type": "/Knows", "to": "/Person#Salesforce:3"}],
        "properties": {"person.sample.id": 1, "person.sample.name": "John Doe", "person.sample.org_id": 5,
                       "person.sample.contact.mail": "j@example.com", "person.sample.friends": [2, 3],
                       "person.sample.boss": 9}}
    assert (other["name"], other["codes"], other["outgoing_edges"]) == (None, ["/Person#Salesforce:2"], [])
    assert set(api.submit(records, query)["changes"].values()) == {0}


def test_it_fails_fast_and_keeps_what_came_before(api):
    records = [{"id": number} for number in range(1, 100_001)]
    records[254] = {"name": "no id"}
    receipt = api.submit(gzip.compress(json.dumps(records).encode()))
    assert outcome(receipt) == (400, 100_000, 254, 99_746) and receipt["errors"][0].startswith("Record 255 lacks its id")
    api.process.kill()
    with Api(api.site) as again:
        assert len(again.changes("/Person")[0]) == 254


def test_of_records_with_one_id_the_last_counts(api):
    api.submit([{"id": 1, "n": n} for n in (1, 1, 2, 3)])
    assert [(one["version"], one["payload"]["properties"]["person.sample.n"])
            for one in api.call("history", "/Person", "/Person#Salesforce:1")] == [(1, 1), (2, 2), (3, 3)]


def test_a_wrong_parameter_is_a_400_that_names_it(api):
    for query, words in [("", "vocab_prefix is wrong: it is missing"), (PERSON.replace("=/P", "=P"), "not like /Person"),
                         (PERSON.replace(":id", ""), "origin_code"), (PERSON + "&codes=a:b,c", "codes"),
                         (PERSON + "&outgoing_edges=/Works|/Organization", "%23"),
                         (PERSON + "&incoming_edges=a:b", "incoming"),
                         (PERSON + "&name=a&name=b", "more than once"), (PERSON + "&name=%ff", "UTF-8")]:
        receipt = api.submit(b"", query)
        assert outcome(receipt) == (400, 0, 0, 0) and words in " ".join(receipt["errors"])
    assert outcome(api.submit(b"", token="x"))[0] == 401
    assert api.http("GET", "/submitter/data", token=api.admin).json()["status"]["code"] == 405


def test_a_broken_body_stores_nothing(api):
    whole = gzip.compress(b'[{"id": 1}]')
    for body in (b"", b'{"id": 1}', b'[{"id": 1}, {"id": 2', b'[{"id": 1}] []', b'[{"id": 1}, {"id": x}]', whole[:-3],
                 b'[{"id": 1}, {"id": "\xff"}]'):
        status, _, accepted, _ = outcome(api.submit(body))
        assert (status, accepted) == (400, 0), body
    assert api.changes("/Person")[0] == []
    assert outcome(api.submit(b"\xef\xbb\xbf[]")) == (200, 0, 0, 0)
    assert outcome(api.submit([{"id": 1}, [{"id": 2}, {"id": 3}], 4])) == (400, 3, 1, 2)
    assert "both" in api.submit([{"id": 1, "a.b": 1, "a": {"b": 2}}])["errors"][0]
    assert outcome(api.submit([{"id": 1, "text": "x" * (17 << 20)}]))[0] == 413


def test_pushed_offers_are_mapped_matched_and_published_as_a_delta(site):
    site.write("shops/acme.toml", 'push = true\n[fields]\nprice = { from = "cents", multiply = 0.01 }')
    site.write("catalog.csv", "id,gtin\nP1," + gtin(1) + "\n")
    with Api(site, '[catalog]\nurl = "catalog.csv"') as api:
        site.run("import", status=0)
        body = json.dumps([{"id": 1, "cents": 1990, "ean": gtin(1)}, {"id": 2, "cents": 500, "ean": "12"}], indent=2)
        receipt = api.push(body.replace("\n", "\r\n").encode())
        assert outcome(receipt) == (200, 2, 2, 0)
        assert receipt["warnings"] == [{"code": "bad_gtin", "count": 1, "examples": [{"line": 2, "id": "2", "value": "12"}]}]
        assert api.call("upsert", "acme", " 3", {"cents": 700, "id": "other"}) == {"status": "created", "version": 1}
        assert api.call("upsert", "acme", "3", {"cents": "700"})["status"] == "unchanged"
        assert api.call("upsert", "acme", "3", {"cents": 1}, 100)["current"] is False
        assert site.prices() == {"1": "19.90", "2": "5.00", "3": "7.00"} and site.column("product_id")["1"] == "P1"
        assert api.call("query", "acme", 1)["payload"] == site.offers()["1"]
        assert [site.status()[count] for count in ("offers", "matched")] == [3, 1]
        api.call("delete", "acme", "1")
        assert [site.status()[count] for count in ("offers", "matched")] == [2, 0] and list(site.prices()) == ["2", "3"]


def test_a_pushed_price_is_no_more_believed_than_a_feeds(api):
    api.push(offers(4, price="100.00"))
    assert codes(api.call("upsert", "acme", "A000", {"price": "1.00"}), "warnings") == ["price_withheld"]
    assert api.call("query", "acme", "A000")["offline"] == "withheld"
    assert api.error("upsert", "acme", "A001", {"price": "call us"})["data"] == {"code": "bad_price"}
    assert api.error("upsert", "acme", "A002", {"stock": 3})["data"] == {"code": "field_missing"}
    assert api.error("upsert", "acme", "A002", {"price": "1.500"})["data"] == {"code": "decimal_mark_unclear"}
    assert api.call("upsert", "acme", "A003", {"price": 0})["status"] == "deleted"
    assert api.site.prices() == {"A001": "100.00", "A002": "100.00"}


def test_a_batch_that_trips_a_guard_for_the_whole_shop_is_refused_until_it_is_waived(api):
    site = api.site
    api.push(offers(100))
    assert outcome(api.push(offers(25, price="50.00"))) == (200, 25, 25, 0)
    before, jump = site.prices(), offers(26, start=50, price="50.00")
    receipt = api.push(jump)
    assert outcome(receipt) == (409, 26, 0, 26) and codes(receipt) == ["price_jump"] and site.prices() == before
    assert "approve" not in receipt["errors"][0] and codes(site.status()) == ["price_jump"]
    assert codes(api.push(offers(30, price="0"))) == ["offers_removed"]
    site.run("waive", "acme", "--reason", "price_jump", "--until", "1d", status=0)
    assert outcome(api.push(jump)) == (200, 26, 26, 0) and len(site.prices()) == 100


def test_a_record_maps_the_same_whatever_comes_with_it_or_is_refused(api):
    api.push(offers(3))
    for second in ({"stock": 4}, {"price": {"value": "13.00"}}):
        receipt = api.push([{"id": "A000", "price": "12.00"}, {"id": "A001", **second}, {"id": "A002", "price": "12.00"}])
        assert outcome(receipt) == (400, 3, 1, 2) and receipt["errors"][0].startswith("Record 2 lacks its price")
    assert outcome(api.push([*offers(5000), {"id": "Z", "price": "1", "price_incl_vat": "1.21"}]))[:3] == (400, 5001, 0)
    api.push([{"id": "A002", "price": "11.00", "price_vat": "13.31", "item_id": "2", "productname": "x"}])
    assert api.site.prices() == {"A000": "12.00", "A001": "10.00", "A002": "11.00"}


def test_an_amount_in_another_currency_or_unit_is_not_published(api):
    def money(value, currency):
        return {"value": value, "currency": currency}

    price = money("100.00", "USD")
    receipt = api.push([{"id": 1, "price": price, "salePrice": money("80", "GBP"), "shipping": {"price": money("4", "SEK")}},
                        {"id": 2, "price": price, "salePrice": money("80", "USD"),
                         "shipping": [{"price": money("4", "USD")}]},
                        {"id": 3, "price": {**money(1999, "USD"), "divisor": 100}}])
    assert codes(receipt, "warnings") == ["bad_price", "bad_sale", "bad_shipping"]
    assert [(offer["price"], offer["shipping"]) for offer in api.site.offers().values()] == [
        ("100.00", None), ("80.00", "4.00")]


def test_a_shop_that_has_stopped_pushing_starts_afresh_with_its_next_offer_and_only_then(site):
    site.write("shops/acme.toml", 'push = true\nexpire_after = "2s"')
    with Api(site) as api:
        api.push(offers(20))
        wait_until(lambda: site.sql("SELECT silent_ms >= 2000 FROM feeds") == [(1,)] and not site.offers())
        assert api.error("upsert", "acme", "A000", {"price": "call us"})["data"] == {"code": "bad_price"}
        assert api.call("delete", "acme", "A001") == {"status": "deleted", "version": 2}
        assert api.call("delete", "acme", "nothing")["status"] == "unchanged"
        assert site.offers() == {} and site.status()["offers"] == 18
        assert api.call("upsert", "acme", "A002", {"title": "Article 002", "price": "10.00"}) == {
            "status": "unchanged", "version": 1}
        assert site.status()["offers"] == 1 and api.call("query", "acme", "A003")["deleted"]


def test_the_first_push_after_an_expired_feed_starts_afresh(site):
    site.set_clock("2099-03-01 12:00:00")
    site.deliver(offers(20))
    site.write("shops/acme.toml", "push = true")
    site.set_clock("2099-05-01 12:00:00")
    with Api(site) as api:
        api.push(offers(1, start=100))
    assert list(site.prices()) == ["A100"]


def test_the_sites_downtime_does_not_count_against_a_shop(site):
    site.write("shops/acme.toml", "push = true")
    for day, count in (("03-01", 100), ("05-01", 1)):
        site.set_clock(f"2099-{day} 12:00:00")
        with Api(site) as api:
            assert outcome(api.push(offers(count)))[0] == 200
    assert len(site.prices()) == 100


def test_a_pause_does_not_count_against_a_shop(site):
    site.write("shops/acme.toml", 'push = true\nexpire_after = "4s"')
    with Api(site) as api:
        api.push(offers(20))
        site.run("pause", "acme", status=0)
        wait_until(lambda: not site.offers())
        api.turns(15)
        site.run("resume", "acme", status=0)
        api.push(offers(1))
        assert site.status()["offers"] == 20


@pytest.mark.parametrize("wrong_time", ["2099-03-01 15:00:00", "2109-03-01 12:00:00"])
def test_a_clock_that_was_ahead_leaves_no_stamp_that_back_dates_true_ones(site, wrong_time):
    records = [("acme", "changed"), ("acme", "repeated"), ("free", "changed"), ("free", "repeated")]
    site.write("shops/acme.toml", "push = true")
    for clock, price in (("2099-03-01 11:00:00", 10), (wrong_time, 11)):
        site.set_clock(clock)
        with Api(site) as api:
            for feed, record in records:
                api.call("upsert", feed, record, {"price": price if record == "changed" else 10})
    site.set_clock("2099-03-01 12:00:00")
    noon = calendar.timegm((2099, 3, 1, 12, 0, 0))
    with Api(site) as api:
        for feed, record in records:
            assert "current" not in api.call("upsert", feed, record, {"price": 12}, noon)
            assert api.call("upsert", feed, record, {"price": 13}, noon - 60)["current"] is False
    assert site.prices() == {"changed": "12.00", "repeated": "12.00"}


def test_pushes_that_wait_for_a_shop_keep_their_order(api):
    api.push(offers(1))
    threads = Path(f"/proc/{api.process.pid}/task")
    with ThreadPoolExecutor(6) as pool, open(api.site.state / "feeds/acme/changes.lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for price in range(11, 17):
            before = set(threads.iterdir())
            pool.submit(api.call, "upsert", "acme", "A000", {"price": price})
            wait_until(lambda: set(threads.iterdir()) - before)
            api.turns(1)
    history = api.call("history", "acme", "A000")
    assert [version["payload"]["price"] for version in history] == [f"{n}.00" for n in range(10, 17)]


def test_nothing_back_dated_undoes_a_repeat_or_a_delete(api):
    now = int(time.time())
    api.call("upsert", "acme", "K", {"price": 20}, now - 300)
    api.push([{"id": "K", "price": 20}])
    api.call("upsert", "acme", "F", {"price": 20}, now + 30)
    api.call("delete", "acme", "F")
    api.call("delete", "acme", "Z")
    for offer, stamp in (("K", now - 200), ("F", now + 30), ("Z", now - 200)):
        assert api.call("upsert", "acme", offer, {"price": 15}, stamp)["current"] is False
    assert api.site.prices() == {"K": "20.00"}


def test_offers_for_a_shop_that_is_mistyped_or_not_loaded_are_refused(api):
    api.site.write("shops/new.toml", "push = true")
    assert "no shop" in api.push(offers(1), "Acme")["errors"][0]
    assert "Reload" in api.error("upsert", "new", "a", {"price": 1})["message"]
    api.reload()
    assert outcome(api.push(offers(1), "new"))[0] == 200


def test_fewer_than_ten_meet_no_ratio_guard(api):
    api.push(offers(10))
    assert outcome(api.push(offers(10, price="50.00")))[0] == 409 and outcome(api.push(offers(9, price="50.00")))[0] == 200


def test_what_has_a_url_or_is_paused_takes_no_push(site):
    site.deliver(offers(3), name="pulled")
    site.write("shops/acme.toml", "push = true")
    site.write("catalog.csv", "id,gtin\n")
    site.run("pause", "acme", status=0)
    with Api(site, '[catalog]\nurl = "catalog.csv"') as api:
        for feed, words in (("pulled", "has a url"), ("catalog", "has a url"), ("acme", "paused")):
            assert words in api.error("upsert", feed, "A000", {"price": 1})["message"]
            assert api.error("delete", feed, "A000")["code"] == -32004
        assert outcome(api.push([], "pulled"))[0] == 409 and len(site.prices("pulled")) == 3
    site.write("shops/acme.toml", 'push = true\nurl = "feed.csv"')
    assert "cannot go with a url" in site.run("config", status=2).stderr


def test_pushed_products_match_the_offers_that_wait(site):
    site.deliver(offers(3, gtin=gtin))
    with Api(site, "[catalog]\npush = true", rounds=True) as api:
        api.submit(offers(2, gtin=gtin), "entity_type=/Product&origin_code=catalog:id&vocab_prefix=p")
        api.call("upsert", "catalog", "P", {"gtin": gtin(2)})
        api.call("delete", "catalog", "A000")
        assert site.column("product_id") == {"A000": None, "A001": "A001", "A002": "P"}
        assert site.status("catalog")["offers"] == 2 and site.status("catalog")["outcome"] == "published"


def test_a_pushing_shop_can_be_rolled_back_and_explained(api):
    site = api.site
    api.push(offers(3))
    run = site.status()["run"]
    api.push(offers(2, start=2, price="11.00"))
    assert "online at 11.00" in site.run("explain", "acme", "A002", status=0).stdout
    site.run("rollback", "acme", run, status=0)
    assert site.prices() == {"A000": "10.00", "A001": "10.00", "A002": "10.00"}
