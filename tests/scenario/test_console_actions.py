"""Stepping in from the console, and what each role may do."""

import html
import re
import threading

import pytest

from api import Api
from browser import chromium
from servers import Reply
from session import Session
from test_console import CATALOG, ROUTES
from world import csv, gtin, offers, wait_until

LENIENT = "guards.max_unmatched_percent = 100\n"
ACTIONS = '"/(step-in|approve|import|mapping|add-shop|settle)'
STEPS = ("block", "release", "take-off", "pause", "resume", "snooze", "waive", "rollback", "create", "ignore", "accept",
         "revert", "unignore", "edit-product", "merge-product", "pin", "forbid", "undo")


@pytest.fixture
def api(site):
    """cato has two prices that are withheld, and two offers to review."""
    site.catalog([*offers(20, gtin=gtin), {"id": "TV", "title": "Norrsken NX-43E302B LED TV", "price": "", "gtin": ""}])
    for name in ("acme", "bolt"):
        site.deliver(offers(20, gtin=gtin, price="100.00"), name=name)
    site.deliver(offers(20, gtin=gtin, brand="", price=lambda number: "9.90" if number < 2 else "99.00") + [
        {"id": key, "title": title, "price": "50.00", "gtin": "", "brand": "Zed" * (key == "Z")}
        for key, title in (("T", "Norrsken NX-43E302B"), ("Z", "Rake"))], name="cato")
    with Api(site, CATALOG) as daemon:
        yield daemon


def open_as_editor(api, page, path):
    page.sign_in(api, path, "--role", "editor", "--name", "desk")


def test_an_editor_works_through_the_suspects_and_steps_in_on_an_offer(api):
    site = api.site
    with chromium() as page:
        open_as_editor(api, page, "/suspects")
        assert page.texts("article .badge") == ["withheld"] * 2
        page.find("article [name=note]").send_keys("clearance\n\ue00c")
        page.press("r")
        assert site.prices("cato")["A000"] == "9.90" and "Released, and online at 9.90 EUR: cato A000" in page.text()
        page.press("b")
        assert "apart from 1 withheld offer" in page.text() and "A001" not in site.prices("cato")

        page.driver.get(api.origin + "/offer?shop=cato&id=A000")
        assert re.search(r"unblock A000 .* by desk \(token \w+\) “clearance”", page.text())
        page.click("Block…")
        assert "at 9.90 EUR goes offline at once" in page.text() and "A000" in site.prices("cato")
        page.click("Block it")
        assert "not online" in page.text() and "pricefeed unblock" not in page.text()
        page.click("Release…")
        page.click("Release it")
        page.click("Take off this product")
        page.click("Take it off")
        assert site.column("product_id", "cato")["A000"] is None


def test_an_editor_rolls_a_shop_back_and_resumes_waives_and_snoozes_it(api):
    site = api.site
    site.deliver(offers(20, gtin=gtin, price="111.11"))
    with chromium(width=390) as page:
        open_as_editor(api, page, "/shop?shop=acme")
        page.click("Roll back to this")
        assert all(words in page.text() for words in ("20 changed", "111.11 EUR", "100.00 EUR"))
        assert set(site.prices().values()) == {"111.11"}
        page.click("Roll back")
        assert set(site.prices().values()) == {"100.00"} and site.status()["paused"]
        for link, button in (("Resume…", "Resume it"), ("Snooze…", "Snooze them"), ("Waive…", "Waive them")):
            page.click(link)
            if link == "Waive…":
                page.find('[name="guard:size_shrunk"]').click()
            page.click(button)
    status = site.status()
    assert not status["paused"] and status["snoozed_until"]
    assert [one["detail"] for one in status["waivers"]] == ["size_shrunk"]


def test_the_review_accepts_creates_and_ignores(api):
    site = api.site
    with chromium() as page:
        open_as_editor(api, page, "/review")
        page.click("Preview")
        page.click("Accept 1 suggestion")
        assert site.column("product_id", "cato")["T"] == "TV"
        page.press("i")
        page.find("[value=brand]").click()
        page.click("Ignore")
        assert "nothing to review" in page.text()
        page.driver.get(api.origin + "/offer?shop=cato&id=Z")
        page.click("Bring back into the review")
        assert 'The brand "Zed" of cato is no longer ignored' in page.text()
        page.click("Bring them back")
        assert [line["id"] for line in site.json("match", "review")] == ["Z"]
        page.click("Make a product")
        page.enter("[name=category]", "Garden")
    assert site.sql("SELECT title, offers FROM published_products WHERE category = 'Garden'") == [("Rake", 1)]


def test_the_keys_of_the_review_stay_with_their_offer_and_turn_the_page(api):
    site = api.site
    site.shop(LENIENT, "dune")
    site.deliver([{"id": f"D{number:02}", "title": f"Norrsken NX-43E302B {'x' * (number + 3)}", "price": "50.00"}
                  for number in range(26)], name="dune")
    with chromium() as page:
        open_as_editor(api, page, "/review?shop=dune")
        second = page.texts("article h3")[1]
        page.press("jx")
        assert page.find("article:focus h3").text == second
        page.press("i")
        page.click("Cancel")
        assert page.driver.current_url.endswith("/review?shop=dune&at=1")
        page.press("j" * 24)
        assert len(page.texts("article")) == 1
        page.press("pNOPE\n")
        assert page.driver.execute_script("return document.querySelector('[role=alert]').getBoundingClientRect().top") >= 0
        page.press("pTV\n")
        assert len(page.texts("article")) == 25 and "Pinned to product TV" in page.text()


def test_several_held_shops_are_approved_together(api):
    site = api.site
    for name in ("acme", "bolt"):
        assert site.deliver(offers(5, gtin=gtin, price="100.00"), name=name)["outcome"] == "held"
    editor = Session(api, site.token("--role", "editor"))
    assert "/held-shops" in editor.get("/").text
    runs = dict(re.findall(r'name="(run:\w+)" value="(\d+)"', editor.get("/held-shops").text))
    site.deliver(offers(2, gtin=gtin, price="100.00"), name="bolt")
    answer = editor.post("/approve-several", **runs).text
    assert "Published 5 offers" in answer and "Nothing was approved" in answer
    assert (len(site.prices()), len(site.prices("bolt"))) == (5, 20)


def test_a_paused_shop_is_not_approved_with_others(api):
    site, editor = api.site, Session(api, api.admin)
    run = site.deliver(offers(5, gtin=gtin, price="100.00"))["run"]
    site.run("pause", "acme", status=0)
    assert 'name="run:acme"' not in editor.get("/held-shops").text
    assert "It is paused" in editor.post("/approve-several", **{"run:acme": run}).text and len(site.prices()) == 20


def test_a_decision_on_a_match_says_when_it_puts_a_price_online_or_withholds_it(api):
    site, editor = api.site, Session(api, api.admin)
    promise = "it goes online at 9.90 EUR"
    assert promise in editor.get("/suspects").text
    assert promise in editor.get("/step-in", step="take-off", shop="cato", id="A000").text
    site.run("block", "cato", "A001", status=0)
    assert promise not in editor.get("/step-in", step="take-off", shop="cato", id="A001").text
    editor.post("/step-in", **editor.form("/step-in?step=take-off&shop=cato&id=A000", "/step-in"))
    assert site.prices("cato")["A000"] == "9.90"
    answer = editor.post("/step-in", **{**editor.form("/review", "/step-in", id="A000", step="pin"), "product": "A007"})
    assert "The price of cato A000 is withheld" in editor.page_after(answer) and "A000" not in site.prices("cato")
    assert "Its price is withheld" in site.run("match", "pin", "cato", "A000", "A008", status=0).stdout


def test_a_step_from_the_review_returns_to_its_place(api):
    editor = Session(api, api.admin)
    link = html.unescape(re.findall(r'class="button ignore" href="([^"]*)', editor.get("/review", page=1).text)[1])
    answer = editor.post("/step-in", **editor.form(link, "/step-in"))
    assert answer.headers["Location"] == "/review?page=1&at=1"


@pytest.mark.parametrize("address, first", [
    ("/?attention=9", "/#attention"), ("/products?products=9", "/products#products"),
    ("/search?q=rake&offers=9", "/search?q=rake#offers"), ("/review?missing=9", "/review#missing")])
def test_a_page_past_the_end_of_a_list_leads_to_its_first(api, address, first):
    assert Session(api, api.admin).get(address).headers["Location"] == first


def test_an_action_is_refused_when_things_are_no_longer_as_its_preview_showed(api):
    site, editor = api.site, Session(api, api.admin)
    first = site.status()["run"]
    site.deliver(offers(20, gtin=gtin, price="101.00"))
    forms = [editor.form(f"/step-in?{query}", "/step-in") for query in (
        "step=release&shop=cato&id=A000", f"step=rollback&shop=acme&id={first}", "step=accept&id=95")]
    site.deliver(offers(20, gtin=gtin, price="102.00"))
    site.deliver((site.folder / "cato.feed").read_text().replace("9.90", "8.80").replace("302B", "302B TV"), name="cato")
    before = site.json("export")
    assert [editor.post("/step-in", **form).status for form in forms] == [409] * 3 and site.json("export") == before


def test_each_role_on_every_route(api):
    site = api.site
    tokens = {"viewer": site.token("--role", "viewer"), "editor": site.token("--role", "editor"), "admin": api.admin,
              "shop": site.token("--shop", "cato")}
    for_shops = {"/", "/shop", "/held", "/offer", "/check", "/search", "/report", "/report.csv", "/sign-out"}
    for role, token in tokens.items():
        session, before = Session(api, token), site.json("status", "cato")
        for method, path in sorted(ROUTES, key=lambda route: route[1] == "/sign-out"):
            acts = path in ("/step-in", "/mapping", "/add-shop", "/progress") or (method == "POST" and path not in for_shops)
            is_refused = path not in for_shops if role == "shop" else acts and role == "viewer"
            for step in STEPS if path == "/step-in" else STEPS[:1]:
                answer = (session.get if method == "GET" else session.post)(path, shop="cato", id="A005", step=step)
                assert (answer.status == 403) == is_refused and answer.status < 500, (role, method, path, step)
                assert role in ("editor", "admin") or not re.search(ACTIONS, answer.text), path
        assert role in ("editor", "admin") or site.json("status", "cato") == before
        assert (api.http("POST", "/rpc", "{}", token=token).status == 401) == (role in ("viewer", "editor"))
    assert sorted(line["role"] for line in site.json("token", "list")) == sorted(tokens)


def test_every_trouble_needs_attention_however_many_there_are(site):
    site.set_clock("2020-01-01 10:00:00")
    for name in ("frozen", "old"):
        site.deliver(offers(3), name=name)
    site.environment.pop("LD_PRELOAD")
    site.fetch(name="frozen")
    for number in range(21):
        site.write(f"shops/wrong{number}.toml", "url = ")
    assert [reason["code"] for reason in site.status("frozen")["reasons"]] == ["feed_frozen"]
    with Api(site, "") as api:
        admin = Session(api, api.admin)
        assert [admin.get("/", attention=page).text.count('class="trouble"') for page in (1, 2)] == [20, 3]
        assert '<span class="badge bad">expired' in admin.get("/shop", shop="old").text


def test_a_product_page_marks_no_unknown_total_as_cheapest_and_writes_yen_whole(api):
    for name, price, shipping in (("dune", "900", ""), ("echo", "950", "100")):
        api.site.shop('currency = "JPY"', name)
        api.site.deliver(offers(1, gtin=gtin, price=price, shipping=shipping), name=name)
    page = Session(api, api.admin).get("/product", id="A000").text
    assert re.findall(r'class="cheapest">([\d.]+)', page) == ["1050"] and "<strong>900<" in page


def test_import_now_shows_its_progress_queues_once_and_outlasts_the_request(api, web):
    site, may_answer = api.site, threading.Event()
    site.shop(LENIENT, "slow", web.serve(lambda request: may_answer.wait(60) and Reply(csv(offers(3)))(request)))
    api.reload()
    one, other = Session(api, api.admin), Session(api, site.token("--role", "editor"))
    first, second = (session.start("/import", shop="slow") for session in (one, other))
    progress = first.headers["Location"]
    assert progress == second.headers["Location"]
    assert "Importing slow" in api.http("GET", progress, Cookie=one.cookie).text
    assert "Import now" not in one.get("/shop", shop="slow").text
    may_answer.set()
    assert "3 offers: 3 added" in one.get(one.outcome(first).headers["Location"]).text
    assert other.outcome(second).headers["Location"] == "/shop?shop=slow" and len(web.requests) == 1


def test_every_item_of_a_long_list_is_on_one_of_its_pages(api):
    site, admin = api.site, Session(api, api.admin)
    site.shop(LENIENT, "dune")
    runs = {str(site.deliver(offers(23, price=f"10.{day:02}"), name="dune")["run"]) for day in range(37)}

    def all_pages(address, name, pattern):
        found = []
        while address:
            text = admin.get(address).text
            found += re.findall(pattern, re.search(rf'(?s)<section id="{name}">.*?</section>', text)[0])
            address = "".join(re.findall(rf'href="([^"]*)#{name}" rel="next"', text)).replace("&amp;", "&")
        return sorted(found)

    assert all_pages("/shop?shop=dune", "runs", r'<td class="number optional">(\d+)') == sorted(runs)
    assert all_pages("/shop?shop=dune", "offers", r">(A\d+)</a>") == sorted(site.prices("dune"))
    assert len(set(all_pages("/offer?shop=dune&id=A001", "versions", r'<td class="number optional">(\d+)'))) == 37
    assert len(set(all_pages("/search?q=article", "offers", r'href="(/offer[^"]*)'))) == 83


def test_what_takes_reading_a_large_feed_follows_the_rest_of_its_page(api):
    site, large = api.site, {"description": "words " * 900}
    site.shop(LENIENT, "dune")
    site.deliver(offers(1000, **large), name="dune")
    api.reload()
    assert site.deliver(offers(1000, price="90.00", **large), name="dune")["outcome"] == "held"
    first = Session(api, api.admin).get("/offer", shop="dune", id="A999").text
    assert "It is online at 10.00 EUR" in first and "would be removed" not in first and "As it was sent" not in first
    with chromium() as page:
        open_as_editor(api, page, "/offer?shop=dune&id=A999")
        wait_until(lambda: "It waits at 90.00 EUR" in page.text() and "As it was sent" in page.text())
        page.click("See the held import")
        wait_until(lambda: "Would change: 1,000" in page.text())
