"""Two editors at one offer, and the queues that they work through."""

import html
import itertools
import re

import pytest
from selenium import webdriver

from api import Api
from browser import chromium
from session import Session, form_in
from test_console import CATALOG
from world import gtin, offers, wait_until

LENIENT = "".join(f"guards.max_{guard}_percent = 100\n" for guard in ("unmatched", "removed", "price_jump"))
STATE = """SELECT name, id, product_id, offline FROM private_heads JOIN feeds USING (feed) WHERE name <> 'catalog'
           UNION ALL SELECT 'ignored', value, scope, feed FROM ignores
           UNION ALL SELECT 'decided', id, product_id, is_pin FROM decisions
           UNION ALL SELECT 'released', id, product_id, price FROM released_prices
           UNION ALL SELECT 'made', product_id, 0, 0 FROM made_products WHERE is_live"""


def television(number, title=None, price="50.00"):
    return {"id": f"T{number:02}", "title": title or f"Norrsken NX-43E302B {'x' * (number + 3)}", "price": price, "gtin": ""}


@pytest.fixture
def api(site):
    """Of cato, the market withholds A000. T00 has no product, and its own last price withholds it."""
    site.catalog([*offers(9, gtin=gtin), {"id": "TV", "title": "Norrsken NX-43E302B LED TV", "price": "", "gtin": ""}])
    for name in ("acme", "bolt", "cato", "dune"):
        site.shop(LENIENT, name)
    for name in ("acme", "bolt"):
        site.deliver(offers(9, gtin=gtin, price="100.00"), name=name)
    for price in ("500.00", "5.00"):
        site.deliver(offers(9, gtin=gtin, price=lambda number: "99.00" if number else "9.90") + [television(0, price=price)],
                     name="cato")
    with Api(site, CATALOG) as daemon:
        yield daemon


def form_for(session, step, offer):
    if step in ("pin", "forbid"):
        return {**session.form("/review", "/step-in", id=offer, product="TV"), "step": step}
    form = session.form(f"/step-in?step={step}&shop=cato&id={offer}", "/step-in")
    return {**form, "scope": "offer"} if step == "ignore" else form


@pytest.mark.parametrize("offer, steps", [
    ("T00", ("pin", "forbid", "create", "ignore", "block", "release")), ("A000", ("take-off", "block", "release"))])
def test_each_action_names_its_offer_can_be_undone_and_makes_every_other_stale(api, offer, steps):
    site = api.site
    ann, bob = (Session(api, site.token("--role", "editor", "--name", name)) for name in ("ann", "bob"))
    before = site.sql(STATE)
    for first, second in itertools.product(steps, steps):
        stale = form_for(bob, second, offer)
        page = ann.get(ann.post("/step-in", **form_for(ann, first, offer)).headers["Location"]).text
        assert f"cato {offer}" in re.search(r'(?s)id="news".*?</form>', page)[0]
        after = site.sql(STATE)
        refusal = bob.post("/step-in", **stale)
        assert refusal.status == 409 and re.search("has meanwhile been .* by ann", refusal.text), (first, second)
        assert site.sql(STATE) == after != before
        assert "undone" in ann.page_after(ann.post("/step-in", **form_in(page, "/step-in", step="undo")))
        assert site.sql(STATE) == before, first
    site.deliver((site.folder / "cato.feed").read_text().replace("Article", "Thing").replace("xxx", "xxx "), "--full",
                 name="cato")
    assert not {"A000", "T00"} & site.prices("cato").keys()


def test_a_mended_price_is_not_blocked_and_a_release_that_does_nothing_says_so(api):
    site, editor = api.site, Session(api, api.admin)
    stale = {**editor.form("/suspects", "/step-in", id="A000"), "step": "block"}
    site.deliver((site.folder / "cato.feed").read_text().replace(",9.90", ",98.00"), name="cato")
    assert "It is 98.00 EUR, and online" in editor.post("/step-in", **stale).text and site.prices("cato")["A000"] == "98.00"
    answer = editor.post("/step-in", **{**form_for(editor, "block", "A000"), "step": "release"})
    assert answer.status == 409 and "neither blocked nor withheld" in answer.text


def test_a_stale_page_neither_overrides_an_ignored_brand_nor_resumes_a_shop_that_was_rolled_back(api):
    site, editor = api.site, Session(api, api.admin)
    site.deliver([{**television(1), "brand": "Zed"}], name="dune")
    create = html.unescape(re.search(r'button create" href="([^"]*)', editor.get("/review", shop="dune").text)[1])
    site.run("match", "ignore", "dune", "--brand", "Zed", status=0)
    assert "has meanwhile been ignored by" in editor.get(create).text
    site.run("pause", "cato", status=0)
    resume = editor.form("/step-in?step=resume&shop=cato", "/step-in")
    site.run("rollback", "cato", site.sql("SELECT min(run) FROM runs JOIN feeds USING (feed) WHERE name = 'cato'")[0][0],
             status=0)
    assert "has meanwhile been rolled back" in editor.post("/step-in", **resume).text and site.status("cato")["paused"]


@pytest.mark.parametrize("others", [0, 2500])
def test_the_cursor_skips_no_card_returns_after_undo_and_a_double_press_acts_once(api, others):
    site = api.site
    site.deliver([television(number) for number in range(1, 7)] + [
        {**television(0, f"Widget {number}"), "id": f"W{number}"} for number in range(others)], name="dune")
    api.reload()

    def is_ranked():
        return not others or site.sql("SELECT count(*) > 2500 AND NOT max(due <> 0) FROM review_queue") == [(1,)]

    wait_until(is_ranked)
    with chromium() as page:
        page.sign_in(api, "/review?shop=dune", "--admin")
        titles = page.texts("article h3")

        def focused():
            return titles.index(page.find("article:focus h3").text)

        page.press("x")
        page.press("j1")
        assert focused() == 2
        wait_until(is_ranked)
        page.press("u")
        assert focused() == 1 and page.find("#news").rect["y"] < 900
        page.press("1")
        page.driver.execute_script("sessionStorage.lastKey = JSON.stringify({key: '1', time: Date.now() + 60000})")
        webdriver.ActionChains(page.driver).send_keys("1").perform()
        page.press("i")
        assert page.find(":focus").get_attribute("name") == "scope"
        page.press("\n")
        assert focused() == 3
        page.press("c")
        assert page.find(":focus").get_attribute("name") == "title"
    assert list(site.column("product_id", "dune").values()).count("TV") == 1


def test_pin_and_create_take_all_offers_of_a_card(api):
    site = api.site
    for name in ("dune", "echo"):
        site.shop(LENIENT, name)
        site.deliver([television(0)], name=name)
    site.run("block", "echo", "T00", status=0)

    def products():
        return [product for product, in site.sql("SELECT product_id FROM private_heads WHERE id = 'T00'")]

    with chromium() as page:
        page.sign_in(api, "/review", "--admin")
        assert page.texts("article .badge") == ["blocked"]
        page.press("1")
        assert products() == ["TV"] * 3 and "dune T00" in page.find("#news").text
        page.press("u")
        page.press("c")
        page.press("\n")
        assert len(set(products())) == 1 and products()[0].startswith("made-")
        page.press("u")
    assert products() == [None] * 3


def test_what_is_blocked_or_ignored_has_a_list(api):
    site = api.site
    site.deliver([{**television(number), "category": "Vision > " + "AB"[number % 2]} for number in range(1, 6)], name="dune")
    site.run("block", "acme", "A003", "--note", "recalled", status=0)
    with chromium(width=390) as page:
        page.sign_in(api, "/review?shop=dune", "--admin")
        page.press("i")
        assert '"Vision > B": 3 offers in the review' in page.text()
        page.find("[value=category]").click()
        page.click("Ignore")
        page.click("3 ignored")
        assert "recalled" in page.find("#blocked").text and "Vision > B" in page.find("#ignored").text
        for link, button in (("Release…", "Release it"), ("Bring back…", "Bring them back")):
            page.click(link)
            page.click(button)
        assert page.texts(".empty") == ["None."] * 2
        page.driver.get(api.origin + "/product?id=A003")
        page.click("Take off")
        page.driver.get(api.origin + "/step-in?step=accept&id=100&shop=acme")
        assert not page.texts("main button")
    assert "A003" in site.prices()
