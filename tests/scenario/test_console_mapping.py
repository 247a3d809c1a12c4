"""Adding a shop and editing its mapping in the console."""

import html
import json
import re
import threading

import pytest

from api import Api
from browser import chromium
from servers import Reply
from session import Session
from world import csv, gtin, offers, verdict, wait_until

FOREIGN = "nr;waar;kost;voorraadtekst;pad\n" + "".join(
    f"N{number};Lamp {number};EUR {20 + number},95 p/st;{'ligt klaar' if number else 'niet meer'};Huis/Licht\n"
    for number in range(6))


@pytest.fixture
def api(site):
    site.deliver(offers(10, gtin=gtin, price="100.00", colour=lambda number: "red" if number else "blue"))
    with Api(site, http='private_feed_hosts = ["127.0.0.1"]') as daemon:
        yield daemon


@pytest.fixture
def editor(api):
    return Session(api, api.site.token("--role", "editor", "--name", "desk"))


def hidden(answer, name):
    return re.search(rf'name="{name}" value="([^"]*)"', answer.text)[1]


def button(answer, words):
    return html.unescape(re.search(rf'name="remedy" value="([^"]*)"[^>]*>[^<]*{words}', answer.text)[1])


def save(editor, shop="acme", **inputs):
    """Previews the inputs, and saves them."""
    preview = editor.post("/mapping", shop=shop, **inputs)
    assert preview.status == 200, re.findall('role="alert">(.*)', preview.text)
    return editor.post("/mapping", shop=shop, save=1, previewed=hidden(preview, "previewed"),
                       opened=hidden(preview, "opened"), **inputs)


def test_a_save_tells_of_the_run_that_applied_it_although_the_round_may_come_first(site):
    site.deliver(offers(10, price="100.00"))
    with Api(site, rounds=True) as api:
        editor = Session(api, api.admin)
        answer = save(editor, **{"fields.price:from": "price", "fields.price:multiply": "1.1"})
        page = editor.get(answer.headers["Location"]).text
        assert re.search(r'(?s)role="status">Run \d+:[^\n]*published.{0,30}10 changed', page)
        site.run("pause", "acme", status=0)
        answer = save(editor, **{"fields.price:from": "price", "fields.price:multiply": "1.2"})
        assert "until you resume it" in editor.get(answer.headers["Location"]).text
    assert set(site.prices().values()) == {"110.00"}


def test_an_editor_adds_a_shop_maps_it_and_goes_back(api, web):
    site = api.site
    with chromium() as page:
        page.sign_in(api, "/", "--role", "editor", "--name", "desk")
        page.click("Add a shop")
        page.fill("shop", "lampen")
        page.enter("[name=url]", web.serve(FOREIGN))
        assert "would be rejected" in page.text() and "Save and import" not in page.text()
        assert "under Fields below" in page.text() and not re.search(r"\[fields\]|`pricefeed", page.text())
        assert "kost: EUR 20,95 p/st" in page.texts('[name="fields.price:from"] option')
        for field, source in (("id", "nr"), ("title", "waar"), ("price", "kost"), ("availability", "voorraadtekst"),
                              ("category", "pad")):
            page.choose(f"fields.{field}:from", source)
        page.fill("fields.price:regex", r"EUR (\S+)")
        page.fill("fields.availability:map", "ligt klaar = in_stock\nniet meer = out_of_stock")
        page.fill("fields.category:explode", "/")
        page.fill("fields.category:implode", " > ")
        page.choose("filter:0:subject", "source:nr")
        page.choose("filter:0:test", "not_equals")
        page.fill("filter:0:operands", "N4\nN5")
        page.choose("rules:0:subject", "field:price")
        page.choose("rules:0:test", "greater")
        page.fill("rules:0:operands", "22")
        page.choose("rules:0:field", "shipping")
        page.fill("rules:0:to", "0")
        page.click("Preview")
        assert "would be published" in page.find("#preview").text and "21.95 EUR" in page.text()
        assert site.run("status", "lampen").returncode == 2
        page.fill("note", "new partner")
        page.click("Save and import")
        assert "4 offers: 4 added" in page.text()
        assert [(one["price"], one["availability"], one["category"], one["shipping"])
                for one in site.offers("lampen").values()] == [
            ("20.95", "out_of_stock", "Huis > Licht", None), ("21.95", "in_stock", "Huis > Licht", None),
            ("22.95", "in_stock", "Huis > Licht", "0.00"), ("23.95", "in_stock", "Huis > Licht", "0.00")]

        page.click("Mapping…")
        page.click("Preview")
        assert "None." in page.find("#preview").text
        page.fill("fields.price:multiply", "1.1")
        page.click("Preview")
        assert "Would change: 4" in page.text() and site.prices("lampen")["N0"] == "20.95"
        page.click("Save and import")
        assert site.prices("lampen")["N0"] != "20.95"
        page.click("Mapping…")
        assert "“new partner”" in page.text()
        page.click("Go back to before this")
        page.click("Put them back")
    assert site.prices("lampen")["N0"] == "20.95" and site.fetch(name="lampen")["outcome"] == "unchanged"


def test_a_doubt_is_settled_with_one_click(api):
    site = api.site
    assert verdict(site.deliver(offers(10, gtin=gtin, price="100.00", colour="red", aktiepreis="89.95"))) == (
        "held", "reading_doubtful")
    with chromium(width=390) as page:
        page.sign_in(api, "/held?shop=acme", "--role", "editor")
        page.fill("note", "asked the shop")
        page.click('"aktiepreis" is the sale price')
        assert "10 changed" in page.text() and "“asked the shop”" in page.text()
    assert set(site.prices().values()) == {"89.95"}


@pytest.mark.parametrize("rows, words, prices", [
    (offers(4, active=lambda number: "no" if number else "yes"), "Take only the records with", ["10.00"]),
    (offers(4, active=lambda number: "no" if number else "yes"), "does not matter", ["10.00"] * 4),
    (offers(2, vat_included="false"), "Add 19% VAT", ["11.90"] * 2),
    (offers(2, vat_included="false"), "have VAT already", ["10.00"] * 2),
    (offers(2, montant_ttc="12.00", sale_price="9.00"), "sale prices are left out", ["12.00"] * 2),
    (offers(2, url=lambda number: f"https://shop.example.uk/{number}"), "The prices are in GBP", ["10.00"] * 2),
])
def test_each_remedy_settles_its_doubt(api, editor, rows, words, prices):
    assert verdict(api.site.deliver(rows, name="bolt")) == ("held", "reading_doubtful")
    api.reload()
    remedy = button(editor.get("/held?shop=bolt"), words)
    assert editor.post("/settle", shop="bolt", remedy=json.dumps({"fields.price": '"id"'})).status == 409
    assert editor.post("/settle", shop="bolt", remedy=remedy).status == 303
    assert list(api.site.prices("bolt").values()) == prices


def test_edits_lie_over_the_file_show_their_origin_are_backed_up_and_can_be_reset(api, editor):
    site = api.site
    site.shop('name = "Acme"\n[fields]\nbrand = { value = "Own" }\nmpn = "id"')
    api.reload()
    assert save(editor, **{"fields.brand:from": "colour", "fields.mpn:from": "", "name": "Acme"}).status == 303
    assert (site.offers()["A000"]["brand"], site.offers()["A000"]["mpn"]) == ("blue", None)
    origins = {line["key"]: line["origin"] for line in site.json("config", "acme")}
    assert origins["name"].endswith("acme.toml:2")
    assert re.search(r"brand: console, by desk \(token \w+\) on 20", origins["fields"])

    site.run("backup", site.folder / "backup.db", status=0)
    site.run("config", "acme", "--reset", status=0)
    assert site.fetch()["changed"] == 10 and site.offers()["A000"]["brand"] == "Own"
    api.stop()
    for file in site.state.glob("pricefeed.db*"):
        file.unlink()
    (site.folder / "backup.db").rename(site.state / "pricefeed.db")
    assert site.fetch("--full")["changed"] == 0 and site.offers()["A000"]["brand"] == "blue"


def test_a_form_that_is_sent_back_untouched_changes_nothing(api):
    api.site.shop("""
        contact = ["a@acme.example", "b@acme.example"]
        filter = [{ source = "colour", not_equals = ["x|y", ""] }, { any = [{ field = "price", greater = 1.5 }] }]
        rules = [{ when = { field = "price", equals = 100 }, set = { shipping = 4.95, brand = "B" } },
                 { when = { source = "colour", regex = "a|b" }, copy = { mpn = "title" } }]
        feed = { delimiter = ",", ignore = ["a, b"] }
        [fields]
        title = { from = ["title", "colour"], join = " " }
        price = { multiply = 1.0, round = 2 }
        brand = { from = "colour", type = "mapping", map = { "a = b" = "c", " red" = 1 }, unmapped = "" }
        colour = { regex = "t/r/R/" }
        extra.size = { value = "line\\nbreak" }
        stock = ""
    """)
    api.reload()
    with chromium() as page:
        page.sign_in(api, "/mapping?shop=acme", "--admin")
        page.click("Preview")
        assert page.texts("#preview .prose") == ["None."]


def test_only_what_was_previewed_is_saved_and_only_over_what_was_seen(api, editor):
    brand = {"fields.brand:from": "colour"}
    preview = editor.post("/mapping", shop="acme", **brand)
    stamps = {name: hidden(preview, name) for name in ("previewed", "opened")}
    assert "nothing was saved" in editor.post("/mapping", shop="acme", save=1, **stamps, **{"fields.brand:from": "id"}).text
    assert save(editor, name="Acme").status == 303
    assert "have changed since you opened" in editor.post("/mapping", shop="acme", save=1, **stamps, **brand).text
    assert set(api.site.column("brand").values()) == {None}


def test_two_editors_conditions_both_count(api, editor):
    def without(key):
        return {"filter:0:subject": "field:id", "filter:0:test": "not_equals", "filter:0:operands": key}

    first, second, *_ = api.site.prices()
    preview = editor.post("/mapping", shop="acme", **without(first))
    assert save(editor, **without(second)).status == 303
    answer = editor.post("/mapping", shop="acme", save=1, opened=hidden(preview, "opened"), **without(first))
    assert re.findall(r'name="filter:\d:operands"[^>]*>\s*(\w+)', answer.text) == [first, second]


def test_a_mistake_is_named_and_the_form_keeps_what_was_typed(editor):
    answer = editor.post("/mapping", shop="acme", sources="price", **{"fields.price:regex": "(x"})
    assert answer.status == 409 and "&quot;Regex&quot; of price is not valid" in answer.text and 'value="(x"' in answer.text


def test_nothing_typed_reaches_a_local_file_a_secret_or_a_private_address(site, web):
    site.deliver(offers(2))
    own, port = web.serve(csv(offers(2))), web.server_port
    with Api(site) as api:
        admin = Session(api, api.admin)
        for url in (own, f"http://localhost:{port}/feed", f"http://127.1:{port}/feed", f"http://2130706433:{port}/feed",
                    f"http://[::ffff:127.0.0.1]:{port}/feed", f"http://feeds.localhost:{port}/feed",
                    f"sftp://127.0.0.1:{port}/feed", str(site.folder / "acme.feed"), f"file://{site.folder}/acme.feed"):
            answer = admin.post("/mapping", is_new=1, shop="new", url=url)
            assert re.search("address&quot; must|address_refused", answer.text) and hidden(answer, "previewed") == "", url
        for inputs in ({"url": own}, {"fields.brand:toml": '"id"\n[download]\nallow_private = true'},
                       {"fields.brand:toml": "{" + "a." * 100000 + "a = 1}"},
                       *({"remedy": json.dumps(settings)} for settings in (
                           {"relations": '{ all = { file = "../acme.feed", key = "id", value = "price" } }'},
                           {"download.password": '{ credential = "key" }'}, {"url": '"../acme.feed"'}))):
            assert admin.post("/mapping", shop="acme", **inputs).status == 409, inputs
        assert admin.post("/mapping", is_new=1, shop="../up", url=own).status == 409
    assert web.requests == []


def test_a_file_takes_over_the_address_of_a_shop_from_the_console(api, editor, web):
    assert save(editor, "bolt", is_new=1, url=web.serve(csv(offers(2))), name="Bolt").status == 303
    assert editor.post("/mapping", is_new=1, shop="bolt", url=web.origin).status == 409
    assert api.site.deliver(offers(3), name="bolt")["offers"] == 3 and api.site.status("bolt")["name"] == "Bolt"
    api.reload()
    wait_until(lambda: "the shop has a file now" in editor.get("/mapping", shop="bolt").text)
    (api.site.folder / "shops/bolt.toml").unlink()
    assert api.site.status("bolt")["state"] == "no_file"


def test_a_picked_price_is_still_asked_about_and_cents_take_the_shipping_along(api, editor, web):
    url = web.serve(json.dumps([{"id": "A", "kost": 1495, "shipping": 495}, {"id": "B", "kost": 2995, "shipping": 495}]))
    inputs = {"is_new": 1, "url": url, "fields.price:from": "kost"}
    assert save(editor, "bolt", **inputs).status == 303 and api.site.status("bolt")["outcome"] == "held"
    editor.post("/settle", shop="bolt", remedy=button(editor.get("/held?shop=bolt"), "so is the shipping"))
    assert (api.site.prices("bolt")["A"], api.site.offers("bolt")["A"]["shipping"]) == ("14.95", "4.95")


def test_a_preview_and_a_remedy_go_by_the_feed_as_it_is_now(api, editor):
    site = api.site
    assert site.deliver('[{"id": "A", "price": 1495}, {"id": "B", "price": 2995}]', name="bolt")["outcome"] == "held"
    api.reload()
    remedy = button(editor.get("/held?shop=bolt"), "They are in cents")
    site.write("bolt.feed", "id,price\nA,14.95\n")
    assert "no longer raises" in editor.post("/settle", shop="bolt", remedy=remedy).text and site.prices("bolt") == {}
    assert "14.95 EUR" in editor.post("/mapping", shop="bolt").text
    assert verdict(site.deliver("id,kost\nA,1.00\n")) == ("rejected", "field_missing")
    assert "kost: 1.00" in editor.get("/mapping", shop="acme").text


def test_conditions_add_to_those_of_the_file_and_can_be_taken_out_again(api, editor):
    site = api.site
    rule = 'feed.decimal_mark = ","\nrules = [{ when = { field = "id", equals = "A001" }, set = { price = "1.299" } }]\n'
    site.shop(rule, "bolt")
    site.deliver(offers(9, price="999", title=lambda number: "Home | Kitchen" if number == 2 else "Home"), name="bolt")
    api.reload()
    save(editor, "bolt", **{"filter:0:subject": "field:title", "filter:0:test": "not_equals",
                            "filter:0:operands": "Home | Kitchen", "rules:0:subject": "field:id", "rules:0:test": "equals",
                            "rules:0:operands": "A001", "rules:0:action": "set", "rules:0:field": "mpn",
                            "rules:0:to": "2.10"})
    assert (site.prices("bolt")["A001"], site.offers("bolt")["A001"]["mpn"]) == ("1299.00", "2.10")
    site.shop(rule + 'filter = { field = "id", not_equals = "A003" }', "bolt")
    site.fetch(name="bolt")
    assert not {"A002", "A003"} & site.prices("bolt").keys()
    api.reload()
    save(editor, "bolt", **{"filter:0:subject": ""})
    assert {"A002", "A003"} & site.prices("bolt").keys() == {"A002"}


def test_a_conversion_works_on_the_sites_rule_and_the_sale_price_follows(site):
    site.deliver(offers(3, sale_price="5.00"))
    with Api(site, 'fields.price = { from = "price", multiply = 1.02 }') as api:
        admin = Session(api, api.admin)
        assert "that they give are online" in admin.page_after(save(admin, **{"fields.price:multiply": "1.5"}))
        assert {(one["price"], one["regular_price"]) for one in site.offers().values()} == {("7.65", "15.30")}
        assert admin.post("/mapping", shop="acme", **{"fields.mpn:toml": '"id"', "fields.mpn:regex": "A"}).status == 409


def test_a_conversion_keeps_all_sources_of_its_field_and_the_drop_down_names_them(api):
    feed = [{"aw_product_id": key, "product_name": "Lamp", "search_price": "5.00", "ean": ean, "upc": upc,
             "aw_deep_link": "https://aw.example/", "merchant_deep_link": f"https://shop.example/{key}?ref=aw"}
            for key, ean, upc in (("A", gtin(1), ""), ("B", "", gtin(2)))]
    api.site.deliver(feed, name="bolt")
    api.reload()
    with chromium() as page:
        page.sign_in(api, "/mapping?shop=bolt", "--admin")
        assert page.texts('[name="fields.gtin:from"] option')[0].startswith("ean, else upc")
        page.fill("fields.url:regex", r"t/\?ref=aw/")
        page.fill("fields.gtin:regex", "t/never/")
        page.click("Preview")
        page.click("Save and import")
    assert [(one["url"], one["gtin"]) for one in api.site.offers("bolt").values()] == [
        ("https://shop.example/A", gtin(1)), ("https://shop.example/B", gtin(2))]


@pytest.mark.parametrize("inputs, field, value", [
    ({"fields.brand:from": "(nothing)", "fields.brand:value": "Own"}, "brand", "Own"),
    ({"fields.url:from": "Soort", "fields.url:map": "a=1 = https://shop.example/?p=1"}, "url", "https://shop.example/?p=1"),
    ({"fields.shipping:from": "Betalen*"}, "shipping", "4.95"), ({"fields.brand:from": "Tekst#2"}, "brand", "second"),
    ({"fields.brand:from": "Soort", "fields.brand:value": "Own"}, None, "has a source, and also"),
    ({"fields.brand:from": "Soort", "fields.brand:map": "a=1=b"}, None, "value map of brand")])
def test_nothing_typed_is_misread(api, editor, inputs, field, value):
    api.site.deliver("id,price,Betalen binnen,Betalen*,Soort,Tekst,tekst\nA,5.00,1,4.95,a=1,first,second\n", name="bolt")
    api.reload()
    assert "Tekst#1: first" in editor.get("/mapping", shop="bolt").text
    if field:
        save(editor, "bolt", **{name: text.replace("Tekst", "tekst") for name, text in inputs.items()})
    assert api.site.offers("bolt")["A"][field] == value if field else value in editor.post("/mapping", shop="bolt",
                                                                                           **inputs).text


def test_a_new_shops_preview_shows_every_field_before_and_after_and_nothing_typed_is_lost(api, web):
    feed = csv(offers(2, brand="Brio", url="https://shop.example/?ref=aw", image="https://shop.example/a.jpg",
                      category="Pots"))
    with chromium() as page:
        page.sign_in(api, "/add-shop", "--admin")
        page.fill("shop", "bolt")
        page.enter("[name=url]", web.serve(feed))
        assert all(words in page.find(".values").text for words in ("Brio", "?ref=aw", "a.jpg", "Pots"))
        page.choose("fields.mpn:from", "id")
        page.fill("fields.title:regex", "(x")
        page.click("Preview")
        assert '"Regex" of title' in page.find("[role=alert]").text
        page.fill("fields.title:regex", "t/Article/Lamp")
        web.serve(Reply("", 404))
        page.click("Preview")
        assert "404" in page.text()
        web.serve(feed)
        page.click("Preview")
        assert page.texts("details:first-child .changed") == ["title Article 000 → Lamp 000", "mpn none → A000"]
        page.fill("fields.title:regex", "t/Article/Pot")
        page.click("Preview")
        page.driver.back()
        assert "Lamp 000" in page.text()
        page.fill("fields.title:regex", "t/Article/Lamp")
        page.click("Save and import")
    assert api.site.offers("bolt")["A001"]["title"] == "Lamp 001"


def test_two_editors_changes_are_both_kept_and_going_back_names_what_it_undoes(api, editor):
    with chromium() as page:
        page.sign_in(api, "/mapping?shop=acme", "--admin")
        page.choose("fields.brand:from", "colour")
        page.click("Preview")
        save(editor, **{"fields.price:multiply": "0.5"})
        page.click("Save and import")
        assert "The last edit here was by desk" in page.find("[role=alert]").text
        page.click("Save and import")
        assert (api.site.offers()["A000"]["brand"], api.site.prices()["A000"]) == ("blue", "50.00")
        api.site.write("acme.feed", csv(offers(2, gtin=gtin, price="100.00", colour="red")))
        page.click("Mapping…")
        with page.next_page():
            page.find("#edits .entry:last-child a").click()
        assert "also undoes the later edit of fields.brand" in page.text() and "size_shrunk" in page.text()
        page.click("Put them back")
        assert "not online yet: the import is held" in page.find("#news").text


def test_an_import_that_began_before_an_edit_does_not_undo_it(api, editor, web):
    site, may_answer = api.site, threading.Event()
    site.config.write_text(site.config.read_text() + '\n[catalog]\nurl = "{}"\n'.format(
        web.serve(lambda request: may_answer.wait(60) and Reply(csv(offers(10, gtin=gtin)))(request))))
    with site.start("import") as earlier:
        wait_until(lambda: web.requests)
        site.config.write_text(site.config.read_text().split("[catalog]")[0])
        save(editor, **{"fields.price:from": "price", "fields.price:multiply": "1,02"})
        may_answer.set()
        assert "edited in the console" in earlier.communicate()[0]
    assert set(site.prices().values()) == {"102.00"}


def test_a_new_shop_gets_nothing_that_an_earlier_one_has_left(api, editor, web):
    site, url = api.site, web.serve(csv(offers(2, price="80.00")))
    save(editor, **{"fields.price:from": "price", "fields.price:multiply": "1.02"})
    (site.folder / "shops/acme.toml").unlink()
    api.reload()
    assert "earlier shop" in editor.post("/mapping", is_new=1, shop="acme", url=url).text
    assert "earlier shop" in site.run("add", "acme", url, status=2).stderr
    site.run("remove", "acme", status=0)
    site.run("add", "acme", url, status=0)
    site.fetch()
    assert set(site.prices().values()) == {"80.00"}
