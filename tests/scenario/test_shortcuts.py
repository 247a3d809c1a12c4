"""What saves time and room changes no result."""

import json
import threading

import pytest

from api import Api
from servers import Reply
from world import csv, gtin, offers, verdict


def heads(site):
    return site.sql("SELECT * FROM heads")


def test_a_change_of_price_stores_no_description_again(site):
    for price in ("10.00", "10.50", "10.75"):
        site.deliver(offers(3, price=price, description="Long " * 50))
    site.run("rollback", "acme", 1, status=0)
    assert site.sql("SELECT count(*), count(description) FROM versions") == [(12, 3)]
    assert {offer["description"] for offer in site.offers().values()} == {("Long " * 50).strip()}


@pytest.mark.parametrize("settings", ['contact = ["a@acme.example"]', "guards.max_shrink_percent = 50", 'country = "NL"'])
def test_settings_that_change_no_offer_write_no_head(site, settings):
    site.deliver(offers(3))
    before = heads(site)
    site.shop(settings)
    assert verdict(site.fetch()) == ("unchanged",) and heads(site) == before
    site.shop(settings + "\nfields.price = { multiply = 2 }")
    assert site.fetch()["changed"] == 3


@pytest.mark.parametrize("code", ["96385074", "036000291452", "0036000291452", "00036000291452"])
def test_the_view_finds_a_gtin_as_the_shop_writes_it_by_an_index(site, code):
    site.deliver(offers(1, gtin=code) + offers(1, start=1, gtin=""))
    for key in (f"gtin = '{code}'", "product_id = 'P1'"):
        assert "INDEX records_by_" in site.sql(f"EXPLAIN QUERY PLAN SELECT * FROM published_offers WHERE {key}")[0][3]
    assert site.sql(f"SELECT id FROM published_offers WHERE gtin = '{code}'") == [("A000",)]
    assert site.column("gtin") == {"A000": code, "A001": None}


def test_a_product_has_the_offers_of_all_shelves(site):
    site.catalog(offers(3, gtin=gtin))
    site.shop("guards.max_unmatched_percent = 100", name="large")
    site.deliver(offers(100_001, gtin=lambda n: gtin(n) if n < 5 else ""), name="large")
    site.deliver(offers(3, gtin=gtin))
    assert site.sql("SELECT count(*) FROM shelves")[0][0] > 2
    site.catalog(offers(3, gtin=gtin) + offers(1, start=3, gtin=gtin))
    site.fetch(name="catalog")
    assert site.sql("SELECT shop, id FROM published_offers WHERE product_id IN ('A001', 'A003') ORDER BY 1, 2") == [
        ("acme", "A001"), ("large", "A001"), ("large", "A003")]


def test_a_large_json_feed_that_gains_a_second_list_is_read_whole(site):
    rows = offers(5000, description="x" * 100)
    site.deliver(json.dumps({"phones": rows}))
    report = site.deliver(json.dumps({"phones": [{**rows[0], "price": "11.00"}] + rows[1:], "cases": offers(5, start=5000)}))
    assert (report["outcome"], report["added"], report["changed"]) == ("published", 5, 1)
    assert site.json("explain", "acme", "A5004")[0]["record"]


def test_explain_finds_a_duplicate_among_known_records(site):
    site.deliver(csv(offers(50) + offers(1, start=7, price="9.00")))
    assert [finding["code"] for finding in site.json("explain", "acme", "A007")[0]["findings"]] == [
        "online", "unmatched", "duplicate"]


@pytest.mark.parametrize("kind", ["push = true", None])
def test_a_batch_of_upserts_gives_what_single_calls_give_in_few_commits(site, kind):
    odd = {7: {"price": "ask"}, 30: {"gtin": "123"}, 31: {"price": "1.500"}, 90: {"stock": 3}, 120: {"price": "0.50"}}
    calls = [(f"A{n}", {"title": f"Article {n}", "price": price, "gtin": "", **(odd.get(n, {}) if price != "10.00" else {})})
             for price in ("10.00", "33.50") for n in range(200)] + [("A1", {"price": "34.00"}), ("A1", {"price": "34.00"})]

    def requests(feed):
        return [{"jsonrpc": "2.0", "id": number, "method": "upsert", "params": [feed, *call]}
                for number, call in enumerate(calls)]

    def stored(feed):
        return [{**change, "feed_id": "", "timestamp": 0, "payload": {**(change["payload"] or {}), "shop": ""}}
                for change in sorted(api.changes(feed)[0], key=lambda change: change["prod_id"])]

    for feed in ("singly", "together") if kind else ():
        site.write(f"shops/{feed}.toml", kind)
    with Api(site) as api:
        assert api.ask(requests("together")) == [api.ask(request) for request in requests("singly")]
        assert stored("together") == stored("singly")
    assert site.sql("SELECT count(*) FROM batches JOIN feeds USING (feed) WHERE name = 'together'")[0][0] < 40


def test_an_operator_does_not_wait_for_the_download_that_replaces_a_damaged_kept_file(site, web):
    is_asked, may_answer = threading.Event(), threading.Event()

    def answer(request):
        if not request.headers["If-None-Match"] and site.is_tampered_with:
            is_asked.set()
            may_answer.wait(60)
        Reply(csv(offers(3)), headers={"ETag": '"1"'})(request)

    site.shop(url=web.serve(answer))
    site.fetch()
    next(path for path in (site.state / "feeds/acme").iterdir() if path.suffix != ".lock").write_text("torn")
    site.tamper("UPDATE verdicts SET valid_until = 0")
    with site.start("import") as importing:
        assert is_asked.wait(30)
        site.run("block", "acme", "A001", status=0)
        site.run("unblock", "acme", "A001", status=0)
        assert importing.poll() is None
        may_answer.set()
    assert site.kept_files() == [csv(offers(3)).encode()]
