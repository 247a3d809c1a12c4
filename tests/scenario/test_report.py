"""The report on the feeds' quality."""

import csv
import io

from api import Api
from service import ALWAYS, Daemon
from session import Session
from world import gtin, offers, wait_until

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
        ("html_page", False), ("size_shrunk", True)]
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
                for session in (viewer, own)] == [["acme", "bolt"], ["bolt"]]
        page = own.get("/report", shop="acme").text
        assert "file_unreadable" in page and "acme" not in page and "bolt.feed" not in page
