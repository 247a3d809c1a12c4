"""Feeds that come in pages."""

import json

import pytest

from servers import PASSWORD, USER, Reply, WebServer
from world import csv, offers, verdict, xml

NUMBERED = 'download.page_parameter = "page"\n'
AT_ONCE = 'download.retry_delay = "0s"\n'


def page(number, count=10, **outside):
    return json.dumps({**outside, "products": offers(count, 10 * number - 10)})


def serve_numbered(web, *pages, first=1):
    for number, reply in enumerate(pages, first):
        web.serve(reply, path=f"/feed?page={number}")
    return web.origin + "/feed"


def message(report):
    return report["reasons"][0]["message"]


@pytest.mark.parametrize("link", [
    lambda url: {"next": url}, lambda url: {"links": {"next": url}}, lambda url: {"_links": {"next": {"href": url}}},
    lambda url: {"@odata.nextLink": url}, lambda url: {"meta": {"pagination": {"next_page_url": url}}},
    lambda url: {"links": [{"href": "/feed", "rel": "self"}, *([{"href": url, "rel": "next"}] if url else [])]},
])
def test_a_next_address_is_followed_with_the_login(site, web, link):
    site.shop(f'[download]\nusername = "{USER}"\npassword = "{PASSWORD}"', url=web.serve(page(1, **link("?page=2"))))
    serve_numbered(web, page(2, **link(web.origin + "/feed?page=3")).replace("/", "\\/"), page(3, 1, **link(None)), first=2)
    report = site.fetch()
    assert (report["outcome"], report["offers"]) == ("published", 21)
    assert all(request.headers["Authorization"] for request in web.requests)
    assert verdict(site.fetch()) == ("unchanged",)


@pytest.mark.parametrize("write", [csv, xml, json.dumps])
def test_a_link_header_is_followed_and_one_etag_says_nothing_of_the_other_pages(site, web, write):
    links = '</feed?page=9>; rel="last", </feed?page=2>; title="a"; rel="next"'
    site.shop(url=web.serve(Reply(write(offers(10)), headers={"Link": links, "ETag": '"1"'})))
    web.serve(write(offers(1, 10)), write(offers(1, 10, price="11.00")), path="/feed?page=2")
    assert site.fetch()["offers"] == 11 and site.fetch()["changed"] == 1
    explained, = site.json("explain", "acme", "A010")
    assert explained["part"] == "page 2" and explained["offer"]["price"] == "11.00"


def test_an_atom_link_is_followed(site, web):
    site.shop(url=web.serve(xml(offers(3)).replace("<products>", '<products><link href="?page=2" rel="next"/>')))
    serve_numbered(web, xml(offers(3, 3)), first=2)
    assert site.fetch()["offers"] == 6


@pytest.mark.parametrize("end", ['{"products": []}', '{"products": null, "page": 3, "total": 0}', "[]", "",
                                 Reply(status=204)])
def test_numbered_pages_end_with_an_empty_one(site, web, end):
    site.shop(NUMBERED, url=serve_numbered(web, page(1), page(2, 5), end))
    assert site.fetch()["offers"] == 15


@pytest.mark.parametrize("end", [Reply(status=404), Reply(status=400), page(2, 5, total=15)])
def test_an_error_or_a_repeat_is_the_end_only_when_the_total_is_reached(site, web, end):
    site.shop(NUMBERED, url=serve_numbered(web, page(1, total=15), page(2, 5, total=15), end))
    assert site.fetch()["offers"] == 15
    serve_numbered(web, page(1), page(2, 5), end)
    assert site.fetch()["outcome"] == "failed" and len(site.prices()) == 15


def test_pages_that_start_at_zero_lose_no_offer(site, web):
    site.shop(NUMBERED, url=(url := serve_numbered(web, page(1), page(2), page(3, 0), first=0)))
    assert "page=0 or page=1" in message(site.fetch())
    site.shop(NUMBERED, url=url + "?page=0")
    assert site.fetch()["offers"] == 20


@pytest.mark.parametrize("second, expected, words", [
    (Reply(status=404), ("failed", "http_status"), "In page 2: "),
    (Reply(status=500), ("failed", "http_status"), "In page 2: "),
    (page(2)[:-20], ("rejected", "json_malformed"), "In page 2: "),
    ("<html><body>Log in</body></html>", ("rejected", "json_malformed"), "In page 2: "),
    ('{"error": "too many requests"}', ("failed", "pages_incomplete"), "too many requests"),
    ('{"products": [], "errors": ["timeout"]}', ("failed", "pages_incomplete"), "timeout"),
    (page(2, next="/feed"), ("failed", "pages_incomplete"), "loop"),
    (page(1, next="?page=3").replace("10.00", "11.00"), ("failed", "pages_incomplete"), "loop"),
    (page(2, total=21), ("failed", "pages_incomplete"), "2 pages have 20 different records, but total says 21"),
    (page(2, total_pages=3), ("failed", "pages_incomplete"), "total_pages says 3"),
    (Reply(page(2), headers={"X-Total-Count": 19}), ("failed", "pages_incomplete"), "says 19"),
])
def test_a_fault_in_any_page_publishes_nothing(site, web, second, expected, words):
    site.shop(AT_ONCE, url=web.serve(page(1, next="?page=2")))
    web.serve(page(2), second, path="/feed?page=2")
    site.fetch()
    web.serve(page(1, next="?page=2").replace("10.00", "11.00"))
    report = site.fetch()
    assert verdict(report) == expected
    assert words in message(report) and list(site.prices().values()) == ["10.00"] * 20


def test_a_link_to_another_server_is_not_followed(site, web):
    with WebServer("127.0.0.2") as other:
        site.shop("download.allow_private = true", url=web.serve(page(1, next=other.serve(page(2)) + "?key=secret123")))
        report = site.fetch()
    assert verdict(report) == ("failed", "pages_incomplete") and not other.requests and "secret" not in str(report)


def test_a_total_in_a_header_shows_that_one_page_is_not_all(site, web):
    site.shop(url=web.serve(Reply(page(1), headers={"X-WP-Total": 15})))
    assert "page_parameter" in message(site.fetch())


def test_a_count_of_each_page_is_no_total(site, web):
    site.shop(NUMBERED, url=serve_numbered(web, *(json.dumps({"count": n, "products": offers(n, n)}) for n in (9, 2, 0))))
    assert site.fetch()["offers"] == 11


def test_429_is_waited_out_for_that_page_alone(site, web):
    site.shop(NUMBERED + AT_ONCE, url=serve_numbered(web, page(1, total=20), None, page(3, 0)))
    web.serve(Reply(status=429, headers={"Retry-After": 1}), page(2), path="/feed?page=2")
    assert site.fetch()["offers"] == 20
    assert [request.path[-1] for request in web.requests] == list("1223")
    assert web.requests[2].time - web.requests[1].time >= 1


def test_the_guards_judge_all_pages_together_and_an_approval_fetches_nothing(site, web):
    site.shop(NUMBERED, url=serve_numbered(web, page(1), page(2), page(3, 0)))
    site.fetch()
    serve_numbered(web, page(1).replace('"A003"', '""'), page(2, 0))
    report = site.fetch()
    assert verdict(report) == ("held", "size_shrunk", "offers_removed")
    assert report["warnings"][0]["examples"][0]["part"] == "page 1"
    web.requests.clear()
    assert site.approve()["offers"] == 9 and not web.requests
    assert "from page 1" in site.run("check", "--shop", "acme").stdout


def test_endless_pages_end_at_the_limit_or_at_max_size(site, web):
    class Endless(dict):
        def get(self, path, _):
            return [Reply(page(int(path.split("=")[1]), 1))]

    web.scripts = Endless()
    site.shop(NUMBERED + 'download.max_size = "4KiB"', url=web.origin + "/feed")
    assert verdict(site.fetch()) == ("rejected", "feed_too_large")
    site.shop(NUMBERED, url=web.origin + "/feed")
    assert "over 10,000 pages" in message(site.fetch())


@pytest.mark.parametrize("first, second", [({"currency": "EUR"}, {"currency": "PLN"}), ({}, {"meta": {"currency": "PLN"}}),
                                           ({"vat_included": True}, {"vat_included": False})])
def test_a_later_page_with_other_price_terms_publishes_nothing(site, web, first, second):
    site.shop(NUMBERED, url=serve_numbered(web, page(1, **first), page(2, **second), "[]"))
    assert verdict(site.fetch()) == ("rejected", "parts_differ")


@pytest.mark.parametrize("pages", [
    (page(1, total=20), json.dumps({"total": 20, "products": offers(10, 9)}), "[]"), (page(1), "", page(3), "[]")])
def test_a_record_that_shifts_or_a_blank_page_hides_no_lost_offer(site, web, pages):
    site.shop(NUMBERED, url=serve_numbered(web, *pages))
    assert verdict(site.fetch()) == ("failed", "pages_incomplete")


def test_the_usual_answers_of_laravel_and_magento_raise_no_doubt(site):
    feed = {"items": offers(3, visibility="4"), "meta": {"current_page": 1}, "search_criteria": {"currentPage": 1}}
    assert verdict(site.deliver(json.dumps(feed))) == ("published",)


@pytest.mark.parametrize("bad, after", [
    ('{"success": false, "products": []}', "[]"), (page(2, status="error"), "[]"), ('{"products": []}', page(3)),
    ("", '{"products": []}'), (Reply(status=503), "[]")])
def test_a_page_in_trouble_does_not_end_the_feed_though_each_states_its_own_total(site, web, bad, after):
    site.shop(NUMBERED + "download.retries = 0", url=serve_numbered(web, page(1, total=10), bad, after))
    assert site.fetch()["outcome"] == "failed"


def test_an_empty_file_behind_a_link_fails_and_a_link_may_have_any_title(site, web):
    site.shop(url=web.serve(Reply(page(1), headers={"Link": '</feed?page=2>; title="a < b; rel=x"; rel="next"'})))
    serve_numbered(web, "", first=2)
    assert verdict(site.fetch()) == ("failed", "pages_incomplete")
