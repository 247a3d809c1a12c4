import gzip
import json

from servers import Reply, WebServer
from service import Daemon
from world import codes, csv, gtin, offers, verdict, wait_until, xml


def check(site, *words, status=0):
    return json.loads(site.run("check", *words, "--json", status=status).stdout)


def test_check_needs_no_settings_and_shows_fields_offers_and_faults(site):
    site.config.unlink()
    feed = site.write("feed", gzip.compress(csv(offers(4, ean=lambda n: "x" * (n % 2), mood="red")).encode()))
    found = check(site, feed)
    assert (found["format"], found["preset"], found["delimiter"], len(found["first_offers"])) == ("csv", "plain", ",", 4)
    assert [(field["name"], field["fill_percent"], field["sample"], field["mapped_to"]) for field in found["fields"]] == [
        ("id", 100, "A000", ["id"]), ("title", 100, "Article 000", ["title"]), ("price", 100, "10.00", ["price"]),
        ("ean", 50, "x", ["gtin"]), ("mood", 100, "red", [])]
    text = site.run("check", feed, status=0).stdout
    assert "bad_gtin × 2" in text and 'line 3, id A001: "x"' in text and "It can be imported: 4 offers" in text
    assert not site.state.exists()


def test_check_names_nested_xml_by_the_xpath_that_reads_it(site):
    site.shop("""[fields]\nbrand = "attrs/a[@name = 'Make']" """)
    site.write("acme.feed", '<a><p id="1"><price vat="21">5</price><attrs><a name="Make">Brio</a></attrs></p></a>')
    assert {field["name"]: field["mapped_to"] for field in check(site, "--shop", "acme")["fields"]} == {
        "@id": ["id"], "price": ["price"], "price/@vat": [], "attrs/a[@name='Make']": ["brand"]}


def test_check_proposes_an_id_for_a_feed_without(site):
    rows = [{"name": f"Pan {n}", "group": "x", "price": f"{n + 1}", "link": f"https://s.example/{n}", "ean": gtin(n)}
            for n in range(5)]
    found = check(site, site.write("feed", xml(rows)), status=1)
    assert verdict(found) == ("rejected", "field_missing") and found["id_candidates"] == ["ean", "link", "name"]


def test_check_with_a_shop_agrees_with_the_import_and_changes_nothing(site):
    site.deliver(offers(100))
    site.write("acme.feed", csv(offers(40, price="99.00", size="L")))
    found = check(site, site.folder / "acme.feed", "--shop", "acme", status=1)
    assert len(site.status()["runs"]) == 1
    report = site.fetch()
    assert all(found[key] == value for key, value in report.items() if key not in ("run", "time"))
    assert codes(found) == ["size_shrunk", "offers_removed", "price_jump"] and found["new_fields"] == ["size"]


def test_check_sends_a_shops_login_to_its_own_server_only(site, web):
    site.shop('download.headers.X-Key = "k"', url=web.serve(csv(offers(1))))
    with WebServer() as other:
        check(site, web.serve(csv(offers(1)), path="/next"), "--shop", "acme")
        check(site, other.serve(csv(offers(1))), "--shop", "acme")
        assert [request.headers["X-Key"] for request in web.requests + other.requests] == ["k", None]


def test_add_writes_a_file_that_a_running_daemon_takes_up(site, web):
    site.configure('[schedule]\nstop = "05:00"')
    url = web.serve(csv(offers(3, image_link="https://s.example/i", mood="red")), path='/feed?a="1"\\')
    with Daemon(site):
        assert "Wrote" in site.run("add", "acme", url, status=0).stdout
        wait_until(lambda: len(site.offers()) == 3)
    text = (site.folder / "shops/acme.toml").read_text()
    assert 'preset = "google"' in text and "# Not used: mood" in text and len(text.splitlines()) < 12
    assert "exists already" in site.run("add", "acme", url, status=2).stderr
    for wrong in ("../up", "catalog", ".hidden"):
        site.run("add", wrong, url, status=2)


def test_add_leaves_a_draft_for_a_feed_that_needs_a_person(site):
    feed = site.write("feed", 'code,price,"x\nurl = 1"\nA,1,\nB,2,\n')
    site.run("add", "acme", feed, status=1)
    assert site.json("status") == []
    draft = (site.folder / "shops/acme.toml.draft").read_text()
    site.write("shops/acme.toml", draft.replace("# id =", "id ="))
    assert site.fetch()["added"] == 2


def test_add_from_a_list_onboards_800_shops_and_names_those_that_need_a_person(site, web):
    url = web.serve(csv(offers(2)))
    rows = [f'shop{n};"Shop ""{n}""";{url};a@s.example, b@s.example' for n in range(800)] + [
        f"gone;;{web.serve(Reply(status=404), path='/gone')};", f"bad id;;{url};", f"shop0;;{url};", "local;;own.csv;"]
    site.write("own.csv", csv(offers(1)))
    listing = site.write("shops.csv", "\ufeffID;Name;URL;Contact\r\n" + "\r\n".join(rows))
    text = site.run("add", "--from", listing, status=1).stdout
    assert "801 shops added, 0 there already. 3 need a person." in text and "HTTP 404" in text
    assert site.status("shop7")["name"] == 'Shop "7"'
    assert "0 shops added, 801 there already" in site.run("add", "--from", listing, status=1).stdout
    assert [report["outcome"] for report in site.json("import")] == ["published"] * 801
