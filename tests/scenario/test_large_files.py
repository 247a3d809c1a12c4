"""A large local file is read where it lies, while its copy is made."""

import contextlib
import fcntl
import gzip
import json
import os
from pathlib import Path

from world import csv, offers, verdict, wait_until


def large(count=500, price="10.00"):
    return csv(offers(count, price=price, description="words " * 2500))


def test_it_is_kept_and_recognised_like_any_other(site):
    assert verdict(site.deliver(large())) == ("published",)
    assert site.kept_files() == [large().encode()]
    assert verdict(site.fetch()) == ("unchanged",)
    assert site.deliver(large(price="11.00"))["changed"] == 500
    assert verdict(site.deliver(gzip.compress(large(price="11.00").encode(), 0))) == ("unchanged",)


def test_what_is_approved_is_the_copy(site):
    site.deliver(large())
    assert site.deliver(large(300, "11.00"))["outcome"] == "held"
    site.write("acme.feed", "")
    assert site.approve()["offers"] == 300 and set(site.prices().values()) == {"11.00"}


def test_a_broken_one_is_rejected_and_kept(site):
    assert verdict(site.deliver(large() + "A,1\n")) == ("rejected", "column_count")
    assert site.kept_files() == [(large() + "A,1\n").encode()]


def test_one_that_is_overwritten_meanwhile_is_read_again_even_if_its_time_stays(site):
    def has_opened_it_twice():
        with contextlib.suppress(FileNotFoundError):
            return [os.readlink(link) for link in Path(f"/proc/{process.pid}/fd").iterdir()].count(str(feed)) >= 2

    site.deliver(large())
    feed = site.write("acme.feed", large(501, "11.00"))
    os.utime(feed, (0, 0))
    with open(site.state / "feeds/acme/changes.lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        process = site.start("import", "--json")
        wait_until(has_opened_it_twice)
        with open(feed, "r+") as file:
            file.write(large(501, "12.90"))
        os.utime(feed, (0, 0))
    assert verdict(json.loads(process.communicate(timeout=60)[0])) == ("published",)
    assert set(site.prices().values()) == {"12.90"} and site.kept_files() == [feed.read_bytes()]
