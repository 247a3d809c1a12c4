import os
import pty

import pytest

from servers import Reply
from world import csv, gtin, offers, verdict


@pytest.fixture
def held(site):
    site.deliver(offers(100))
    return site.deliver(offers(50))


def test_approving_publishes_the_held_file_without_a_download(site, web):
    site.shop("[download]\nretries = 0", url=web.serve(csv(offers(100)), csv(offers(50)), Reply(status=500)))
    assert [site.fetch()["outcome"] for _ in range(3)] == ["published", "held", "failed"]
    assert len(site.kept_files()) == 2
    report = site.approve()
    assert (report["outcome"], report["removed"], len(web.requests)) == ("published", 50, 3)
    assert len(site.offers()) == 50 and site.kept_files() == [csv(offers(50)).encode()]


def test_a_newer_file_that_is_no_worse_is_approved_in_the_named_runs_place(site, held):
    site.deliver(offers(55))
    assert site.approve("--run", held["run"])["offers"] == 55


@pytest.mark.parametrize("newer, words", [(offers(45), "worse"), (offers(55, price="99.00"), "another reason")])
def test_a_newer_file_that_is_worse_is_not(site, held, newer, words):
    site.deliver(newer)
    assert words in site.run("approve", "acme", "--run", held["run"], status=1).stderr
    assert len(site.offers()) == 100


def test_a_good_or_broken_file_replaces_the_held_one(site, held):
    for newer in (offers(99), b"\x1f\x8b broken", "id,price\nA,1,2\n"):
        site.deliver(offers(50))
        site.deliver(newer)
        assert "no held import" in site.run("approve", "acme", status=2).stderr


def test_only_the_reasons_it_was_held_for_are_waived(site):
    site.catalog(offers(100, gtin=gtin) + offers(1, start=500, gtin=gtin))
    site.deliver(offers(40, gtin=gtin))
    site.deliver(offers(20, start=60, gtin=gtin))
    site.catalog(offers(60, gtin=gtin) + offers(41, start=60, gtin=lambda n: gtin(n + 1000)))
    assert verdict(site.fetch(name="catalog")) == ("published",)
    assert verdict(site.approve()) == ("held", "size_shrunk", "offers_removed", "unmatched_ratio")
    assert verdict(site.approve()) == ("published",)


def test_settings_that_make_the_held_file_worse_keep_it_held(site):
    site.deliver(offers(100, cost="1.00"))
    site.deliver(offers(100, cost="1.00", price=lambda n: "40.00" if n < 30 else "10.00"))
    site.shop('[fields]\nprice = "cost"')
    assert verdict(site.approve()) == ("held", "price_jump")


def test_a_damaged_held_file_is_not_published(site, held):
    kept = min((site.state / "feeds" / "acme").glob("?" * 64), key=lambda path: path.stat().st_size)
    kept.write_text(csv(offers(50, price="11.00")))
    assert verdict(site.approve()) == ("failed", "storage_failed")
    assert site.fetch()["outcome"] == "held" and site.approve()["changed"] == 0


@pytest.mark.parametrize("answer, status, online", [("y", 0, 50), ("", 1, 100)])
def test_on_a_terminal_it_shows_the_reasons_and_asks(site, held, answer, status, online):
    ours, theirs = pty.openpty()
    os.write(ours, f"{answer}\n".encode())
    site.run("approve", "acme", stdin=theirs, stdout=theirs, status=status)
    shown = b""
    while b"Publish it?" not in shown:
        shown += os.read(ours, 65536)
    assert b"size_shrunk" in shown and len(site.offers()) == online
