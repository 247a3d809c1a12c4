"""Archives with several files."""

import gzip

from workbooks import by_openpyxl, zipped
from world import csv, offers, verdict, xml

MEMBERS = 'feed.member = "offers-*"'


def test_the_refusal_lists_the_files_and_member_picks_one(site):
    report = site.deliver(zipped({"export/crème.csv": csv(offers(2)), "export/stock.csv": "id,stock\n"}))
    assert verdict(report) == ("rejected", "archive_unclear")
    assert all(word in report["reasons"][0]["message"] for word in ("export/crème.csv, export/stock.csv", "member"))
    site.shop('feed.member = "crème.csv"')
    assert site.fetch()["offers"] == 2
    site.shop(MEMBERS)
    assert "It holds: export/crème.csv" in site.fetch()["reasons"][0]["message"]


def test_each_file_has_its_own_header_encoding_and_packing(site):
    site.shop(MEMBERS)
    files = {"offers-1.csv": "id,price,title\nA,1.00,Kettle", "__MACOSX/._offers-1.csv": "\0", "offers-0.csv": "",
             "offers-2.csv.gz": gzip.compress("List\nName;Price;ID\nCrème;2,50;B\nAgain;3,00;A\n".encode("utf-16")),
             "offers-3.xlsx": by_openpyxl({"S": [["price", "id"], [1.125, "C"]]})}
    report = site.deliver(zipped(files))
    assert site.prices() == {"A": "1.00", "B": "2.50", "C": "1.125"} and site.column("title")["B"] == "Crème"
    assert report["warnings"] == [{"code": "duplicate_id", "count": 1,
                                   "examples": [{"line": 4, "part": "offers-2.csv.gz", "id": "A"}]}]
    assert "line 2 of offers-3.xlsx, sheet S" in site.run("explain", "acme", "C").stdout


def test_the_same_bytes_under_another_header_are_read_anew(site):
    site.shop(MEMBERS)
    site.deliver(zipped({"offers-1": "id,price,stock\nA,3,2\n", "offers-2": "id,price,stock\nB,3,2\n"}))
    site.deliver(zipped({"offers-1": "id,price,stock\nA,3,2\n", "offers-2": "id,stock,price\nB,3,2\n"}))
    assert site.prices() == {"A": "3.00", "B": "2.00"}


def test_a_fault_in_any_file_publishes_nothing(site):
    site.shop(MEMBERS)
    site.deliver(zipped({"offers-1": csv(offers(20)), "offers-2": csv(offers(20, 20))}))
    for second, code in (("id,price\nA,1,2\n", "column_count"), ("id,prijs\nA,1\n", "parts_differ"),
                         (xml(offers(20, 20)), "parts_differ"), (gzip.compress(b"id,price")[:-4], "archive_damaged")):
        report = site.deliver(zipped({"offers-1": csv(offers(20, price="11.00")), "offers-2": second}))
        assert verdict(report) == ("rejected", code) and report["reasons"][0]["part"] == "offers-2"
    assert site.deliver(zipped({"offers-1": csv(offers(20, price="11.00"))}))["outcome"] == "held"
    assert list(site.prices().values()) == ["10.00"] * 40


def test_large_files_give_the_same_on_several_threads(site):
    site.shop(MEMBERS)
    site.deliver(zipped({f"offers-{n}": xml(offers(900, 900 * n, description="words " * 90, price=f"1{n}.00"))
                         for n in range(5)}))
    assert site.sql("SELECT count(*) FROM published_offers WHERE price = 10 + substr(id, 2) / 900") == [(4500,)]


def test_a_file_of_the_same_name_in_another_folder_is_not_read(site):
    old, new = csv(offers(3, price="9.99")), csv(offers(1, price="19.99"))
    site.shop('feed.member = "offers.csv"')
    report = site.deliver(zipped({"old/offers.csv": old, "new/offers.csv": new}))
    assert "in several folders" in report["reasons"][0]["message"]
    site.deliver(zipped({"old/offers.csv": old, "offers.csv": new}))
    assert site.prices() == {"A000": "19.99"}
