"""The console, in a browser and as plain requests."""

import html
import json
import re
import socket
import time

import pytest

from api import Api
from browser import chromium
from session import Session, sign_in
from workbooks import by_openpyxl
from world import ROOT, csv, gtin, offers, wait_until

CATALOG = '[catalog]\nurl = "catalog.csv"\n'
SCRIPT = "<script>document.title='owned'</script><img src=x>"
ROUTES = re.findall(r'\{"(GET|POST)", "(/[a-z.-]*)"', (ROOT / "daemon/web/console.cpp").read_text())


@pytest.fixture
def api(site):
    """acme has two offers to review, and rival has an import that is held."""
    site.catalog([*offers(20, gtin=gtin), {"id": "TV", "title": "Norrsken NX-43E302B LED TV", "price": "", "gtin": ""}])
    plain = {"gtin": gtin, "shipping": "5.00", "url": "https://shop.example/"}
    unmatched = [{"id": "tv/1?", "title": "norrsken nx43e302b", "price": "349.00", **plain, "gtin": ""},
                 {"id": "X", "title": SCRIPT, "price": "1.00", **plain, "gtin": "12", "url": "javascript:alert(1)"}]
    site.deliver(offers(20, **plain) + unmatched)
    rival = {**plain, "title": "Rivalware", "shipping": "0.00", "url": "https://rival.example/"}
    site.deliver(offers(20, **rival, price="12.34"), name="rival")
    assert site.deliver(offers(5, **rival, price="14.56"), name="rival")["outcome"] == "held"
    with Api(site, CATALOG) as daemon:
        yield daemon


def test_an_admin_signs_in_approves_pins_and_finds_the_price(api):
    site = api.site
    with chromium() as page:
        page.driver.get(api.origin + "/held?shop=rival")
        page.enter("[name=token]", "wrong")
        assert "not valid" in page.text()
        page.enter("[name=token]", site.token("--admin", "--name", "ops"))
        assert all(words in page.text() for words in ("size_shrunk", "Would go offline: 15", "12.34 EUR", "14.56 EUR"))
        page.find("[name=note]").send_keys("smaller range")
        page.click("Approve run")
        assert "published" in page.find("[role=status]").text and len(site.prices("rival")) == 5
        assert re.search(r"approve .* by ops \(token \w+\) “smaller range”", page.text())

        page.driver.get(api.origin + "/review")
        assert page.driver.title == "Match review · pricefeed" and SCRIPT in page.text()
        page.press("jkx")
        assert "Forbidden for product TV: acme tv/1?" in page.text()
        page.press("u")
        page.press("1")
        assert site.column("matched_by")["tv/1?"] == "pin"
        page.click("See the product")
        assert page.texts("td strong") == ["354.00"]
        page.click("acme")
        assert "It is online at 349.00 EUR" in page.text() and page.find("path.line").size["width"] > 0

        page.driver.get(api.origin + "/review")
        page.press("pA007\n")
        assert site.column("product_id")["X"] == "A007"
        page.driver.get(api.origin + "/products")
        page.enter("main [name=q]", "003 ARTICLE")
        page.click("Article 003")
        assert page.texts("td strong") == ["14.56", "15.00"]

        page.driver.get(api.origin + "/")
        page.enter("main [name=q]", "ACM")
        assert page.texts("#shops td a") == ["acme"]
        page.click("acme")
        site.write("acme.feed", (site.folder / "acme.feed").read_text().replace("349.00", "329.00"))
        page.click("Import now")
        assert "1 changed" in page.find("[role=status]").text and len(page.texts("path.line")) == 2
        page.click("Sign out")
        page.driver.get(api.origin + "/")
        assert page.texts("h1") == ["Sign in"]
        assert [entry for entry in page.driver.get_log("browser") if "401" not in entry["message"]] == []


def test_a_page_that_is_out_of_date_changes_nothing_and_leads_to_the_new_state(api):
    site = api.site
    with chromium() as page:
        page.driver.get(api.origin + "/sign-in")
        page.driver.get(f"{api.origin}/sign-in#token={api.admin}")
        wait_until(lambda: "Needs attention" in page.text())
        page.click("See the changes")
        site.write("rival.feed", csv(offers(6, gtin=gtin, shipping="0.00", url="https://rival.example/", price="15.67")))
        assert site.fetch(name="rival")["outcome"] == "held"
        page.click("Approve run")
        assert "Nothing was approved" in page.text() and len(site.prices("rival")) == 20
        page.click("Back")
        assert "15.67 EUR" in page.text()

        page.driver.get(api.origin + "/review")
        site.run("match", "pin", "acme", "tv/1?", "A001", status=0)
        page.press("1")
        assert "pinned to A001" in page.find("[role=alert]").text and site.column("product_id")["tv/1?"] == "A001"
        page.press("pNOPE\n")
        assert "no product" in page.find("[role=alert]").text and len(page.texts("article")) == 1
        page.driver.delete_all_cookies()
        page.press("pA007\n")
        assert "nothing was done" in page.text() and site.column("product_id")["X"] is None


def test_a_skipped_record_is_shown_with_nothing_of_the_one_before(api):
    api.site.shop("guards.max_unmatched_percent = 100", "mini")
    api.site.deliver("id,title,price,url\nA,Kettle,10,https://a.example/kettle\nB,Toaster,abc,\nC,Fan,3,\n", name="mini")
    api.reload()
    page = Session(api, api.admin).get("/offer", shop="mini", id="B").text
    assert "<h1>Toaster" in page and "kettle" not in page.lower()


def test_the_sheet_is_named_beside_the_line(api):
    api.site.shop("guards.max_unmatched_percent = 100", "mini")
    api.site.deliver(by_openpyxl({"Spring": [["id", "price"], ["A", 10], ["B", "abc"], ["C", 3]]}), name="mini")
    api.reload()
    session = Session(api, api.admin)
    for page in (session.get("/offer", shop="mini", id="B"), session.get("/shop", shop="mini")):
        assert re.search(r"3 (of|<span[^>]*>in) sheet Spring", page.text)


def test_a_shop_follows_its_link_on_a_phone_and_checks_a_feed(api):
    before = api.site.offers()
    with chromium(375, 700) as page:
        def fits():
            return page.driver.execute_script("return document.documentElement.scrollWidth <= innerWidth")

        page.driver.get(f"{api.origin}/sign-in#token={api.site.token('--shop', 'acme')}")
        wait_until(lambda: "Source fields" in page.text())
        assert "token" not in page.driver.current_url and "bad_gtin" in page.text() and fits()
        page.click("Check a feed")
        page.find("[name=feed]").send_keys(str(api.site.write("upload.csv", csv(offers(3, title=SCRIPT, gtin="8.7E+12")))))
        page.click("Check")
        assert all(words in page.text() for words in ("It would be held", "size_shrunk", "bad_gtin", SCRIPT)) and fits()
        assert "approve" not in page.text()
        page.driver.get(f"{api.origin}/sign-in#token={api.admin}")
        wait_until(lambda: "Needs attention" in page.text())
        for path in ("/", "/held?shop=rival", "/offer?shop=acme&id=X", "/review", "/products", "/product?id=A001"):
            page.driver.get(api.origin + path)
            assert fits() and "javascript:" not in "".join(re.findall(r'href="[^"]*', page.driver.page_source)), path
    assert api.site.offers() == before


def test_a_shops_token_gets_nothing_of_another_shop_on_any_route(api):
    site = api.site
    site.run("block", "acme", "A001", "--note", "rival complained", status=0)
    site.run("match", "pin", "acme", "A002", "TV", "--note", "as rival has it", status=0)
    site.write("acme.feed", "").unlink()
    site.fetch()
    token = site.token("--shop", "acme")
    shop, before = Session(api, token), (site.json("export"), site.json("status", "rival"))
    run = before[1][0]["held_run"]
    assert len(ROUTES) > 10
    for method, path in [route for route in ROUTES if route[1] != "/sign-out"] + [("GET", "/metrics"), ("GET", "/healthz")]:
        for name in ("acme", "rival", "catalog", "nobody", ""):
            for key in ("A001", "A002", gtin(1)):
                fields = {"shop": name, "id": key, "q": "ware", "run": run, "ran": run, "verb": "pin", "product": "TV"}
                answer = shop.get(path, **fields) if method == "GET" else shop.post(path, **fields)
                assert answer.status < 500, (path, name)
                assert not re.search(f"(?i)rival|12.34|14.56|{site.folder}", answer.text), (path, name)
    assert shop.get("/shop", shop="rival").text == shop.get("/shop", shop="nobody").text
    assert "It was blocked" in shop.get("/offer", shop="acme", id="A001").text
    assert (site.json("export"), site.json("status", "rival")) == before
    assert [api.http("GET", "/metrics", **how).status for how in (
        {}, {"token": api.admin}, {"token": token}, {"X-Forwarded-For": "192.0.2.1"})] == [200, 200, 403, 403]


def test_a_shop_sees_its_held_import_and_cannot_approve_it(api):
    shop = Session(api, api.site.token("--shop", "rival"))
    page = shop.get("/held", shop="rival").text
    assert "Would go offline" in page and "/approve" not in page
    assert shop.post("/approve", shop="rival", run=api.site.status("rival")["held_run"]).status == 403


def test_no_page_is_served_without_a_valid_token_and_no_action_taken_from_another_site(api):
    admin, order = Session(api, api.admin), {"shop": "rival", "run": api.site.status("rival")["held_run"]}
    assert admin.post("/approve", **order, form_key="").status == 403 and admin.get("/approve", **order).status == 405
    for headers in ({"Origin": "https://elsewhere.example"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}):
        assert admin.post("/approve", headers, **order).status == 403
        assert admin.post("/sign-in", headers, token=api.admin).status == 403
    assert "default-src 'none'" in admin.get("/").headers["Content-Security-Policy"]
    entered = admin.post("/sign-in", {"X-Forwarded-Proto": "https"}, token=api.admin, next="//elsewhere.example").headers
    assert entered["Location"] == "/" and entered["Set-Cookie"].endswith("HttpOnly; SameSite=Lax; Secure")
    api.site.run("token", "revoke", api.admin, status=0)
    for method, path in ROUTES:
        if method == "GET":
            assert admin.get(path, **order).headers["Location"].startswith("/sign-in")
        else:
            assert admin.post(path, **order).status == 401
    assert api.site.status("rival")["outcome"] == "held"


def test_a_products_offers_are_ordered_within_each_currency(api):
    api.site.deliver(offers(1, gtin=gtin, price="9.00 USD", stock="3", condition="used"), name="abroad")
    page = Session(api, api.admin).get("/product", id="A000").text
    assert re.findall(r"<h2>(\w+)|<strong[^>]*>([\d.]+)", page) == [
        ("EUR", ""), ("", "12.34"), ("", "15.00"), ("USD", ""), ("", "9.00")]
    assert "(3)" in page and "used" in page


def test_the_overview_tells_of_the_rounds_and_comes_in_pages(site, web):
    site.shop(url=web.serve(web.hang), name="slow")
    for number in range(120):
        site.write(f"shops/s{number:03}.toml", f"push = true\nname = {json.dumps(SCRIPT)}")
    site.write("shops/broken.toml", "ulr = 1")
    with Api(site, rounds=True) as api:
        admin = Session(api, api.admin)
        wait_until(lambda: "Importing slow" in admin.get("/").text)
        first, second = admin.get("/").text, admin.get("/", shops=2).text
        assert "Did you mean url" in first and "s098" in first and "s099" not in first and "s099" in second
        assert SCRIPT not in first and SCRIPT in html.unescape(first)
        assert [admin.get(path, shop=name).status for path in ("/shop", "/check")
                for name in ("s000", "broken")] == [200] * 4
        assert admin.post("/import", shop="s000").status == admin.post("/import", shop="broken").status == 409


def test_signing_out_ends_the_session_and_the_browser_never_gets_the_token(api):
    one, other = Session(api, api.admin), Session(api, api.admin)
    assert api.admin not in one.cookie and one.get("/").status == one.get("/metrics").status == 200
    one.post("/sign-out")
    assert one.get("/").headers["Location"] == "/sign-in" and one.get("/metrics").status == 403
    assert other.get("/").status == 200
    assert api.http("GET", "/", Cookie=f"pricefeed_token_{api.port}={api.admin}").status == 303
    assert api.http("POST", "/rpc", "{}", other.cookie.split("=")[1]).status == 401


def test_a_link_signs_in_once(api):
    link = api.site.token("--shop", "acme", "--link")
    assert link.startswith(f"{api.origin}/sign-in#token=")
    secret = link.split("=")[1]
    assert api.http("POST", "/rpc", "{}", secret).status == 401
    with chromium() as page:
        page.driver.get(link)
        wait_until(lambda: "Source fields" in page.text())
        page.click("Sign out")
        page.driver.get(link)
        wait_until(lambda: "a link works only once" in page.text())
    api.site.configure(f'[http]\nlisten = "127.0.0.1:{api.port}"\npublic_url = "https://feeds.example.com/"')
    assert api.site.token("--admin", "--link").startswith("https://feeds.example.com/sign-in#")
    api.site.configure("")
    assert "Set listen" in api.site.run("token", "create", "--admin", "--link", status=2).stderr


def test_removing_a_shop_ends_its_tokens_sessions_and_links(api):
    token, link, rival = (api.site.token("--shop", *words) for words in (["acme"], ["acme", "--link"], ["rival"]))
    session = Session(api, token)
    assert "Revoked its 2 tokens" in api.site.run("remove", "acme", status=0).stdout
    assert [sign_in(api, secret).status for secret in (token, link.split("=")[1], rival)] == [401, 401, 303]
    assert session.get("/shop", shop="acme").status == 303


def decisions(site):
    return site.run("match", "export", status=0).stdout


@pytest.mark.parametrize("meanwhile, words", [
    (lambda site: edit(site, "acme.feed", "norrsken nx43e302b", "garden hose 20 m"), "may be another article"),
    (lambda site: edit(site, "catalog.csv", "NX-43E302B LED TV", "Blender"), "is now &quot;Norrsken Blender"),
    (lambda site: site.run("match", "forbid", "acme", "tv/1?", "TV", status=0), "forbidden for TV"),
    (lambda site: edit(site, "acme.feed", "349.00", "339.00"), None),
])
def test_a_pin_is_refused_when_its_page_no_longer_shows_how_things_are(api, meanwhile, words):
    admin = Session(api, api.admin)
    form = admin.form("/review", "/step-in", id="tv/1?", product="TV")
    meanwhile(api.site)
    before = decisions(api.site)
    answer = admin.post("/step-in", **form, step="pin")
    assert api.site.column("product_id")["tv/1?"] == (None if words else "TV")
    assert not words or (answer.status == 409 and words in answer.text and decisions(api.site) == before)


def edit(site, name, old, new):
    site.write(name, (site.folder / name).read_text().replace(old, new))
    site.run("import")


def test_undo_restores_what_was_there_and_never_undoes_a_colleague(api):
    def pin():
        form = admin.form("/review", "/step-in", id="X")
        answers = [admin.post("/step-in", **{**form, "product": "A007", "step": "pin"}) for _ in range(2)]
        assert answers[0].status == 303 and answers[0].headers["Location"] == answers[1].headers["Location"]
        return answers[0].headers["Location"]

    site, admin = api.site, Session(api, api.admin)
    site.run("match", "forbid", "acme", "X", "A007", "--note", "another size", status=0)
    before = decisions(site)
    undo = admin.form(pin(), "/step-in", step="undo")
    assert site.column("product_id")["X"] == "A007"
    assert "That is undone: acme X" in admin.page_after(admin.post("/step-in", **undo))
    assert decisions(site) == before and site.column("product_id")["X"] is None

    page = pin()
    undo = admin.form(page, "/step-in", step="undo")
    assert Session(api, site.token("--admin")).post("/step-in", **{**undo, "shown": []}).status != 303
    site.run("match", "pin", "acme", "X", "A007", "--note", "confirmed", status=0)
    assert admin.post("/step-in", **undo).status == 409 and "confirmed" in decisions(site)
    assert "Pinned to" not in admin.get(page).text


def test_a_held_page_can_be_approved_across_rounds_and_twice(api):
    site, admin = api.site, Session(api, api.admin)
    form = admin.form("/held?shop=rival", "/approve")
    site.fetch(name="rival")
    site.write("rival.feed", "Made today\n" + (site.folder / "rival.feed").read_text())
    assert site.fetch("--full", name="rival")["run"] > int(form["run"])
    first, second = (admin.post("/approve", **form) for _ in range(2))
    assert first.status == second.status == 303 and first.headers["Location"] == second.headers["Location"]
    assert len(site.prices("rival")) == 5 and len(site.status("rival")["overrides"]) == 1


def upload(session, feed, split_at=None):
    """The page that answers a feed sent in two pieces."""
    parts = [('name="form_key"', session.key), ('name="feed"; filename="f.csv"', feed), ('name="shop"', "")]
    body = "".join(f"--b0undary\r\nContent-Disposition: form-data; {head}\r\n\r\n{value}\r\n" for head, value in parts)
    body = (body + "--b0undary--\r\n").encode()
    head = (f"POST /check HTTP/1.0\r\nHost: 127.0.0.1:{session.api.port}\r\nCookie: {session.cookie}\r\n"
            f"Content-Type: multipart/form-data; boundary=b0undary\r\nContent-Length: {len(body)}\r\n\r\n").encode()
    with socket.create_connection(("127.0.0.1", session.api.port), 60) as connection:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        connection.sendall(head + body[:split_at])
        time.sleep(0.01)
        connection.sendall(body[len(body[:split_at]):])
        return connection.makefile(encoding="utf-8").read()


def test_a_check_shows_doubts_notes_and_proposals(api):
    page = html.unescape(upload(Session(api, api.admin), "id,price,special_price,page\nA,10.00,8.00,https://s.example/a\n"))
    assert 'set sale_price = "special_price"' in page and "Most offers have no link" in page and 'url = "page"' in page


def test_an_upload_may_be_split_anywhere(api):
    admin = Session(api, api.admin)
    for split_at in [*range(55, 80), *range(120, 280, 3)]:
        assert "It can be imported: 1 offer" in upload(admin, "id,price,currency\nA,1.00,EUR\n", split_at), split_at


def test_a_check_shows_the_faults_when_every_record_is_bad(api):
    assert "bad_price" in upload(Session(api, api.admin), "id,price\nA,ask\nB,call\n")
