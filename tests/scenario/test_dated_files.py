"""A * in a file's name takes the newest file."""

import contextlib
import gzip
import os
import threading
import time

import asyncssh
import pytest

from servers import PASSWORD, USER, ftp_server, sftp_server
from world import csv, offers, verdict


class Drop:
    """The folder that a shop uploads to."""

    def __init__(self, site, address, settings):
        self.site, self.address, self.settings = site, address, settings

    def take(self, name):
        self.site.shop(self.settings, url=self.address + name)
        return self.site.fetch()

    def put(self, name, price, hours_ago=1):
        path = self.site.write(f"out/{name}", csv(offers(3, price=price)) if isinstance(price, str) else price)
        os.utime(path, (time.time() - 3600 * hours_ago,) * 2)
        return path

    def price(self):
        return self.site.prices()["A000"]


@pytest.fixture(params=["local", "ftp", "sftp"])
def drop(site, request):
    (site.folder / "out").mkdir()
    login = f'[download]\nusername = "{USER}"\npassword = "{PASSWORD}"\nsettle_time = "1s"\nretries = 0\n'
    with contextlib.ExitStack() as servers:
        if request.param == "ftp":
            yield Drop(site, f"ftp://127.0.0.1:{servers.enter_context(ftp_server(site.folder))}/out", login)
        elif request.param == "sftp":
            port, _ = servers.enter_context(sftp_server(site.folder, key := asyncssh.generate_private_key("ssh-ed25519")))
            yield Drop(site, f"sftp://127.0.0.1:{port}/out", f'{login}host_key = "{key.get_fingerprint()}"')
        else:
            yield Drop(site, "../out", login)


def test_the_date_in_the_name_counts_before_the_time_of_the_upload(drop):
    for day in range(1, 10):
        drop.put(f"prices 2026-03-0{day}.csv", f"1{day}.00", hours_ago=day)
    drop.put("stock 2026-04-01.csv", "1.00")
    assert verdict(drop.take("/prices *.csv")) == ("published",) and drop.price() == "19.00"
    assert verdict(drop.site.fetch()) == ("unchanged",)
    assert drop.site.json("explain", "acme", "A000")[0]["part"] == "prices 2026-03-09.csv"


def test_without_a_date_the_time_of_the_last_change_counts(drop):
    drop.put("p-b.csv.gz", "11.00", hours_ago=3)
    drop.put("p-a.csv.gz", gzip.compress(csv(offers(3, price="12.00")).encode()))
    (drop.site.folder / "out/p-archive").mkdir()
    drop.take("/p-*")
    assert drop.price() == "12.00"


def test_an_older_file_is_held_until_it_is_approved(drop):
    drop.put("p_20260301.csv", "11.00")
    newer = drop.put("p_20260302.csv", "12.50")
    drop.take("/p_*.csv")
    newer.unlink()
    report = drop.site.fetch()
    assert verdict(report) == ("held", "file_outdated") and "p_20260301.csv" in report["reasons"][0]["message"]
    assert drop.price() == "12.50" and drop.site.approve()["changed"] == 3


def test_a_file_that_is_being_uploaded_is_passed_over(drop):
    def upload():
        while not done.wait(0.05):
            with open(growing, "a") as file:
                file.write(f"B{time.monotonic_ns()},Article,13.00\n")

    drop.put("p_20260301.csv", "11.00")
    drop.put("p_20260304.csv.filepart", "14.00")
    drop.put("p_20260303.csv", b"")
    growing, done = drop.put("p_20260302.csv", "12.50", hours_ago=0), threading.Event()
    (thread := threading.Thread(target=upload)).start()
    try:
        assert drop.take("/p_*")["offers"] == 3 and drop.price() == "11.00"
    finally:
        done.set()
        thread.join()
    assert drop.site.fetch()["added"] > 0 and drop.price() == "12.50"


def test_no_match_and_a_broken_match_are_named(drop):
    report = drop.take("/p_*.csv")
    assert report["outcome"] == "failed" and "fits p_*.csv" in report["reasons"][0]["message"]
    drop.put("p_20260301.csv", "11.00")
    drop.put("p_20260302.csv", b"id,price\nA,1,2\n")
    assert drop.site.fetch()["reasons"][0]["message"].startswith("In p_20260302.csv: Line 2 ")


@pytest.mark.parametrize("end", ["", "/"])
def test_a_folder_gets_a_pattern_proposed(drop, end):
    drop.put("prices_2026-03-01.csv", "11.00")
    report = drop.take(end)
    assert verdict(report) == ("failed", "folder_given") and "/prices_*.csv" in report["reasons"][0]["message"]


def test_a_local_file_that_is_open_for_writing_is_passed_over(site):
    (site.folder / "out").mkdir()
    drop = Drop(site, "../out", "")
    drop.put("p_31-12-2025.csv", "11.00")
    with open(drop.put("p_01-01-2026.csv", "12.50"), "a"):
        drop.take("/p_*.csv")
    assert drop.price() == "11.00" and site.fetch()["changed"] == 3


def test_a_star_in_a_folders_name_is_explained(site):
    site.shop(url="../in/*/prices.csv")
    assert "only in the file's name" in site.fetch()["reasons"][0]["message"]


@pytest.mark.parametrize("newest, others", [
    ("10-03-2027", ["04-02-2027", "28-02-2027"]), ("03-10-2027", ["02-04-2027", "02-28-2027"]),
    ("10-03-2027", ["04-02-2027"]),
    ("2027-03-10_0100PM", ["2027-03-10_1100AM", "2027-03-10_1230AM"]), ("2027-03-10_14", ["2027-03-10_09"]),
    ("2027-03-10 at 1.05.00 p.m.", ["2027-03-10 at 11.00.00 a.m."]),
    ("10-03-2027_23",
     [f"{day:02}-{month:02}-2026_{hour:02}" for month in range(1, 13) for day in range(1, 13) for hour in range(24)]),
])
def test_all_names_decide_how_a_date_is_read(site, newest, others):
    (site.folder / "out").mkdir()
    site.set_clock("2027-03-11 12:00:00")
    drop = Drop(site, "../out", 'download.settle_time = "0s"')
    drop.put(f"p_{newest}.csv", "11.00", hours_ago=2)
    for name in others:
        drop.put(f"p_{name}.csv", "12.00")
    drop.take("/p_*.csv")
    assert drop.price() == "11.00"


def test_a_date_in_the_future_is_not_believed(drop):
    drop.put("p_2072-03-01.csv", "11.00", hours_ago=50)
    drop.take("/p_*.csv")
    drop.put(time.strftime("p_%F.csv", time.gmtime()), "12.00")
    assert verdict(drop.site.fetch()) == ("published",) and drop.price() == "12.00"
