"""Each page gives the same answer to whether an offer is online, and why not."""

import html
import re

from api import Api
from browser import chromium
from session import Session
from test_console_editors import LENIENT
from world import offers


def text_of(answer):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", answer.text)).split())


def test_a_held_import_shows_no_price_for_an_offer_that_stays_offline(site):
    site.deliver(offers(200, price="100.00"))
    site.run("block", "acme", "A001", status=0)
    assert site.deliver(offers(60, price=lambda number: "101.00" if number else "1.00"))["outcome"] == "held"
    with Api(site) as api, chromium() as page:
        page.sign_in(api, "/held?shop=acme", "--admin")
        assert page.texts("#samples section:first-of-type tbody td:last-child")[:3] == ["withheld", "blocked", "101.00 EUR"]
        page.click("Approve run")
        site.write("acme.feed", (site.folder / "acme.feed").read_text().replace("101.00", "10100.00"))
        assert site.fetch()["outcome"] == "held"
        page.driver.get(api.origin + "/held?shop=acme")
        assert "10100.00 EUR" in page.texts("#samples tbody td:last-child")  # The approval would release them.


def test_attention_goes_to_the_most_offers_at_stake_and_not_to_mended_shops(site):
    first = site.deliver(offers(30), name="back")["run"]
    site.deliver(offers(30, price="11.00"), name="back")
    site.run("rollback", "back", first, status=0)
    site.shop('name = "Müller"\n' + LENIENT, "cheap")
    for name, count, second in (("cheap", 90, offers(90, price=lambda number: "10.00" if number else "0.10")),
                                ("held", 50, offers(2)), ("mended", 70, "<html>"), ("mended", 70, offers(70))):
        site.deliver(offers(count), name=name)
        site.deliver(second, name=name)
    with Api(site) as api, chromium() as page:
        page.sign_in(api, "/", "--admin")
        assert page.texts(".trouble strong") == ["held", "back", "cheap"] and "1 price withheld" in page.texts(".trouble")[2]
        page.enter("main [name=q]", "muller")
        assert page.texts("#shops td a") == ["cheap"]


def test_runs_and_versions_mark_a_rollback_and_the_chart_explains_its_gaps(site):
    def on(day, action, *arguments):
        site.stop_clock(1_600_000_000 + day * 86400)
        return action(*arguments)

    site.shop(LENIENT + "guards.max_shrink_percent = 100")
    first = on(0, site.deliver, offers(9))["run"]
    on(1, site.deliver, offers(9, price="11.00"))
    on(2, site.run, "rollback", "acme", first)
    on(2, site.run, "resume", "acme")
    on(3, site.run, "block", "acme", "A008")
    on(4, site.run, "unblock", "acme", "A008")
    for day, price in ((5, ""), (6, "10.00"), (7, "0.10"), (8, "10.00")):
        on(day, site.deliver, offers(9, price=lambda number: "10.00" if number < 8 else price))
    site.set_clock("2020-09-22 13:00:00")
    with Api(site) as api:
        admin = Session(api, api.admin)
        offer, shop = text_of(admin.get("/offer", shop="acme", id="A008")), text_of(admin.get("/shop", shop="acme"))
    assert re.findall(r"Offline from [-\d: ]+ until [-\d: ]+: ([^.]*)", offer) == [
        "its price was withheld", "the feed lacked it, or its record was skipped or filtered out", "it was blocked",
        "its price was rolled back"]
    assert all(page.count("undone by a rollback") == 1 and f"rollback to run {first}" in page for page in (offer, shop))


def test_a_record_that_is_skipped_says_why_in_a_sentence_and_one_without_an_id_cannot_be_blocked(site):
    site.deliver(offers(9) + [{"id": "", "title": "Nameless", "price": "1.00"}, {"id": "Z", "title": "Zero", "price": "0"}])
    with Api(site) as api:
        admin = Session(api, api.admin)
        assert "is skipped, because its price is empty or zero." in text_of(admin.get("/offer", shop="acme", id="Z"))
        assert "Block…" not in text_of(admin.get("/offer", shop="acme", title="Nameless"))
        site.run("pause", "acme", status=0)
        answer = admin.post("/step-in", **admin.form("/step-in?step=resume&shop=acme", "/step-in"))
        assert ["until its next import" in admin.page_after(answer) for _ in range(2)] == [True, False]
