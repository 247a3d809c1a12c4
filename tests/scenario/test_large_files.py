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
