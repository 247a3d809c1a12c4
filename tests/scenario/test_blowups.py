"""Inputs on which careless work would grow faster than they do. Under the caps here, that would be killed."""

import gzip
import json
import resource

import pytest

from api import Api
from world import SANITIZED, codes, gtin, offers, verdict

MARKS = "a" + "\u0301\u0316" * 200_000
LONG = "k" * 100_000
SPELLINGS = ["g:brand" + f"{n:b}".replace("0", "_").replace("1", "-") for n in range(2000 if SANITIZED else 50_000)]


def cap(megabytes=250):
    def apply():
        resource.setrlimit(resource.RLIMIT_CPU, (100 if SANITIZED else 20,) * 2)
        if not SANITIZED:
            resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20,) * 2)
    return apply


def product(inside):
    return f"<products><product><id>A</id><price>1.00</price>{inside}</product></products>"


def through_all_commands(site, feed, settings=""):
    """The import's report, which `check` agrees with and `explain` survives."""
    site.shop(settings)
    site.write("acme.feed", feed)
    checked, imported, explained = (site.lines(site.run(*words.split(), "--json", preexec_fn=cap()))[0]
                                    for words in ("check --shop acme", "import acme", "explain acme A"))
    assert verdict(checked) == verdict(imported) and explained["online"] == (imported["outcome"] == "published")
    return imported


@pytest.mark.parametrize("feed", [
    pytest.param(f"id,price,title,brand,mpn\nA,1.00,{MARKS},{MARKS},{MARKS}\n", id="combining marks"),
    pytest.param(json.dumps([{"id": "A", "price": 1, "image": [1] * 99_000, "gtin": [2] * 900}] * 3), id="numbers"),
    pytest.param(json.dumps([{"id": "A", "price": 1, LONG: {f"m{n}": {"x": 1} for n in range(2000)}}]), id="JSON key"),
    pytest.param(json.dumps({LONG: [{"id": "A", "price": 1, **{f"m{n}": 1 for n in range(2000)}}]}), id="JSON list key"),
    pytest.param(product(f"<p name='{LONG * 5}'>{'<a>1</a>' * 2000}</p>"), id="XML label"),
    pytest.param(product(f"<{'n' * 1000}>" * 250 + "".join(f"<a{n}/>" for n in range(1700)) + f"</{'n' * 1000}>" * 250),
                 id="XML path"),
    pytest.param(product("<a b='1'>x" * 250 + LONG * 20 + "</a>" * 250), id="XML text in text"),
    pytest.param(product(f"<!--{'</product>' * 400_000}-->"), id="XML comment"),
    pytest.param(product("".join(map("<{0}>x</{0}>".format, SPELLINGS))), id="XML spellings"),
    pytest.param("id,price," + ",".join(f"c{n}" for n in range(30_000)) + "\nA,1.00" + "," * 30_000 + "\n", id="columns"),
    pytest.param("id,price,description\nA,1.00," + LONG * 5 + "\n", id="long first row"),
])
def test_what_is_within_the_limits_is_published(site, feed):
    site.catalog(offers(3, gtin=gtin), 'guards.max_unmatched_percent = 100')
    settings = 'match.by_title = "accept"\nguards.max_unmatched_percent = 100'
    assert through_all_commands(site, feed, settings)["outcome"] == "published"


@pytest.mark.parametrize("feed, words", [
    pytest.param("id,price," + ",".join(f"column{n}" for n in range(40_000)) + "\nA,1.00" + "," * 40_000 + "\n", "256 KiB",
                 id="wide header"),
    pytest.param(f'id,price,"{LONG * 3}",note\nA,1.00,,\n', "256 KiB", id="long header"),
    pytest.param(f"Prices\nid,price,{LONG * 3},note\nA,1.00,,\n", "256 KiB", id="long header under a title"),
    pytest.param(product(f"<{LONG}>{''.join(f'<a{n}/>' for n in range(2000))}</{LONG}>"), "1,000 bytes", id="XML name"),
    pytest.param(product(f"<a xmlns:{LONG}='http://base.google.com/ns/1.0'/>"), "1,000 bytes", id="XML prefix"),
])
def test_what_is_past_a_limit_is_refused_with_that_limit(site, feed, words):
    report = through_all_commands(site, feed)
    assert verdict(report) == ("rejected", "record_too_large") and words in report["reasons"][0]["message"]
    assert "is not added" in site.run("add", "other", site.folder / "acme.feed", status=1).stdout


def test_a_regex_gives_up_on_text_that_it_would_read_over_and_over_but_not_on_long_text(site):
    feed = f"id,price,description\nA,1.00,{'< ' * 250_000}\nB,1.00,{'<b>word</b>  ' * 40_000}\n"
    report = through_all_commands(site, feed, r"fields.description = { regex = 't/<[^>]*>|\s+/ ' }")
    assert codes(report, "warnings") == ["bad_value"] and report["warnings"][0]["count"] == 1
    assert site.offers()["A"]["description"] is None and site.offers()["B"]["description"].split() == ["word"] * 40_000


def test_a_submission_over_its_limit_is_refused_before_any_record_is_mapped(site):
    with Api(site) as api:
        receipt = api.submit(gzip.compress(b"[" + b'{"id":1},{"id":1,"a":2},' * 2_500_000 + b"{}]", 1))
        assert receipt["status"]["code"] == 413 and "5,000,000" in receipt["errors"][0]
    assert site.sql("SELECT count(*) FROM feeds") == [(0,)]


def test_an_export_holds_no_more_than_a_few_offers_in_memory(site):
    for name in ("b", "a"):
        site.deliver(offers(600, description=LONG), name=name)
    with open(site.folder / "export.jsonl", "w+") as export:
        site.run("export", "--json", status=0, stdout=export, preexec_fn=cap(60))
        export.seek(0)
        assert [(offer["shop"], offer["id"]) for offer in map(json.loads, export)] == [
            (name, f"A{n:03}") for name in "ab" for n in range(600)]
