"""The report on the feeds' quality."""

import csv
import io
import re

from api import Api
from browser import chromium
from servers import Reply
from service import ALWAYS, Daemon
from session import Session
from world import csv as feed_of, gtin, offers, wait_until

GOOD = offers(8, gtin=lambda number: gtin(number) if number < 6 else "", shipping=lambda number: "4.95" * (number < 2))


def deliver_at(site, time, content):
    site.set_clock(time)
    return site.deliver(content)["outcome"]


def test_it_counts_incidents_and_their_time_within_the_period(site):
    site.catalog(offers(4, gtin=gtin))
    site.shop('name = "=Acme"\nguards.max_unmatched_percent = 100')
    assert [deliver_at(site, f"2020-01-{time}:00:00", content) for time, content in (
        ("01 10", GOOD), ("02 10", "<html>"), ("02 12", GOOD[:1]), ("02 16", GOOD), ("09 10", GOOD[:1]))] == [
        "published", "rejected", "held", "unchanged", "held"]
    site.set_clock("2020-01-09 12:00:00")
    report, = site.json("report")
    assert [(one["code"], one["until"] is None) for one in report["incidents"]] == [
        ("html_page", False), ("size_shrunk", False), ("size_shrunk", True)]
    assert round(report["incident_seconds"] / 3600) == 8 and report["confirmed_at"].startswith("2020-01-02T16")
    assert (report["matched_percent"], report["gtin_percent"], report["shipping_percent"]) == (50, 75, 25)
    assert len(site.json("report", "acme", "--since", "3d")[0]["incidents"]) == 1
    line, = csv.DictReader(io.StringIO(site.run("report", "--since", "2020-01-02 15:00", "--format", "csv").stdout))
    assert (line["name"], line["incidents"], line["incident_hours"], line["gtin_percent"]) == ("'=Acme", "2", "3.0", "75.0")
    assert "size_shrunk, still open" in site.run("report", "acme").stdout
    assert "no start of a period" in site.run("report", "--since", "lately", status=2).stderr


def test_incidents_outlast_their_runs_and_are_kept_for_a_year(site):
    site.configure(ALWAYS)
    for month in ("2019-01", "2019-06"):
        deliver_at(site, f"{month}-01 10:00:00", "<html>")
        deliver_at(site, f"{month}-02 10:00:00", GOOD)
    site.set_clock("2020-03-01 10:00:00")

    def incidents():
        return [(one["code"], one["since"][:7]) for one in site.json("report", "--since", "900d")[0]["incidents"]]

    with Daemon(site):
        wait_until(lambda: ("feed_frozen", "2020-03") in incidents() and ("html_page", "2019-01") not in incidents())
    assert incidents()[0] == ("html_page", "2019-06") and not site.sql("SELECT * FROM runs WHERE outcome = 'rejected'")


def test_the_console_has_it_as_a_page_and_as_csv_and_a_shop_sees_its_own(site):
    site.deliver(GOOD)
    site.shop(name="bolt")
    site.fetch(name="bolt")
    with Api(site) as api:
        viewer, own = Session(api, site.token("--role", "viewer")), Session(api, site.token("--shop", "bolt"))
        assert "75.0%" in viewer.get("/report").text and "bolt.feed" in viewer.get("/report", shop="bolt").text
        assert [[line["shop"] for line in csv.DictReader(io.StringIO(session.get("/report.csv", since="7d").text))]
                for session in (viewer, own)] == [["bolt", "acme"], ["bolt"]]
        page = own.get("/report", shop="acme").text
        assert "file_unreadable" in page and "acme" not in page and "bolt.feed" not in page


def test_the_worst_shop_comes_first_with_its_present_cause_and_any_column_sorts(site, web):
    site.set_clock("2020-01-01 10:00:00")
    site.deliver(offers(12), name="expired")
    site.environment.pop("LD_PRELOAD")
    for name, content in (("fine", GOOD), ("mended", "<html>"), ("mended", GOOD[:3])):
        site.deliver(content, name=name)
    site.shop("download.retries = 0", "gone", web.serve(feed_of(GOOD), feed_of(GOOD[:1]), Reply("", 404)))
    assert [site.fetch(name="gone")["outcome"] for _ in range(3)] == ["published", "held", "failed"]
    lines = csv.DictReader(io.StringIO(site.run("report", "--format", "csv").stdout))
    assert [(line["shop"], line["cause"], bool(line["cause_ended_at"]), line["offers"], line["gtin_percent"])
            for line in lines] == [
        ("expired", "offers_expired", False, "0", ""), ("gone", "http_status", False, "8", "75.0"),
        ("mended", "html_page", True, "3", "100.0"), ("fine", "", False, "8", "75.0")]
    assert "html_page, over" in site.run("report").stdout
    assert "has no column" in site.run("report", "--sort", "x", status=2).stderr
    assert [line["shop"] for line in site.json("report", "--sort", "offers")] == ["expired", "mended", "fine", "gone"]
    with Api(site) as api, chromium() as page:
        page.sign_in(api, "/report", "--role", "viewer")
        assert page.texts("td .badge") == ["offers_expired", "http_status", "html_page, over"]
        for first in ("expired", "gone"):
            page.click("Online")
            assert page.texts("td a")[0] == first


def test_ages_and_periods_run_across_midnight_in_the_sites_zone(site):
    for time, content in (("2020-01-01 20:00:00", GOOD), ("2020-01-01 22:00:00", "<html>"), ("2020-01-02 01:00:00", GOOD)):
        deliver_at(site, time, content)
    site.set_clock("2020-01-02 04:00:10")
    with Api(site, "") as api:
        site.config.write_text(site.config.read_text().replace("[schedule]", '[schedule]\ntimezone = "Europe/Amsterdam"'))
        api.reload()
        admin = Session(api, api.admin)
        cells = dict(re.findall(r'data-label="([^"]*)">([^<]*)', admin.get("/report", since="2020-01-02").text))
        assert (cells["Confirmed"], cells["Changed"], cells["In trouble"]) == ("3 hours ago", "8 hours ago", "2 hours")
        assert "2020-01-01 23:00" in admin.get("/report", shop="acme").text
