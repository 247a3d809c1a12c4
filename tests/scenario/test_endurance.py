"""Everything at once, for long, and from servers that mean harm."""

import contextlib
import gzip
import json
import os
import resource
import socket
import struct
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from servers import Reply
from service import ALWAYS, Daemon
from world import EFFORT, SANITIZED, csv, gtin, offers, verdict


def at_price(cents):
    return csv(offers(200, gtin=gtin, price=f"10.{cents % 100:02}"))


def test_the_daemon_commands_and_readers_at_once_never_meet_a_locked_database(site):
    site.catalog(offers(200, gtin=gtin), ALWAYS)
    site.deliver(at_price(0))
    site.deliver(at_price(0), name="other")
    turns = range(1, 15 * EFFORT)

    def command(*lines):
        for _ in turns:
            for line in lines:
                assert "is locked" not in site.run(*line.split(), status=0).stderr

    def shop():
        for turn in turns:
            site.write("acme.feed", at_price(turn))
            site.write("catalog.csv", csv(offers(190 + turn % 2 * 10, gtin=gtin)))
            site.run("import", status=0)

    def reader():
        while not all(job.done() for job in jobs):
            assert site.sql("SELECT count(*), count(DISTINCT price) FROM published_offers WHERE shop = 'acme'") == [(200, 1)]

    with Daemon(site) as daemon, ThreadPoolExecutor(3) as pool:
        jobs = [pool.submit(shop), pool.submit(command, "status", "explain acme A001", "export"),
                pool.submit(command, "block other A000", "unblock other A000", "waive other --reason size_grew --until 1d")]
        reader()
        for job in jobs:
            job.result()
        assert "is locked" not in daemon.log()
    assert set(site.prices().values()) == {f"10.{turns[-1] % 100:02}"}


def race(site, turn, *lines):
    processes = [site.start(*line.split()) for line in (lines if turn % 2 else reversed(lines))]
    for process in processes:
        assert "is locked" not in process.communicate(timeout=60)[1]


@pytest.mark.parametrize("turn", range(4 * EFFORT))
def test_an_approval_that_races_an_import_ends_as_either_order_would(site, turn):
    site.deliver(offers(3000))
    assert site.deliver(offers(1000, price="11.00"))["outcome"] == "held"
    site.write("acme.feed", csv(offers(1000, price="12.50")))
    race(site, turn, "approve acme", "import acme")
    assert list(site.prices().values()) == ["12.50"] * 1000
    assert [version["offer"]["price"] for version in site.json("history", "acme", "A001")[0]["versions"]] in (
        ["10.00", "12.50"], ["10.00", "11.00", "12.50"])


@pytest.mark.parametrize("turn", range(4 * EFFORT))
def test_a_rollback_that_races_an_import_ends_as_either_order_would(site, turn):
    first = site.deliver(offers(3000))["run"]
    site.deliver(offers(3000, price="11.00"))
    site.write("acme.feed", csv(offers(3100, price="12.00")))
    race(site, turn, f"rollback acme {first}", "import acme")
    assert list(site.prices().values()) == ["10.00"] * 3000 and site.status()["state"] == "paused"


@pytest.mark.skipif(SANITIZED, reason="A sanitizer keeps freed memory.")
def test_memory_descriptors_and_the_state_folder_level_off(site, web):
    site.configure(ALWAYS + '[history]\nkeep = "1s"')
    site.shop(url=web.serve(lambda request: Reply(at_price(len(web.requests)))(request)))

    def peaks():
        process, samples = Path(f"/proc/{daemon.process.pid}"), []
        for _ in range(20 * EFFORT):
            daemon.rounds(1)
            with contextlib.suppress(FileNotFoundError):
                samples.append((int((process / "statm").read_text().split()[1]) * resource.getpagesize(),
                                len(os.listdir(process / "fd")), (site.state / "pricefeed.db-wal").stat().st_size,
                                sum(path.stat().st_size for path in site.state.rglob("*") if ".db-" not in path.name)))
        return [max(column) for column in zip(*samples)]

    with Daemon(site) as daemon:
        _, early, late = peaks(), peaks(), peaks()
    print(f"{len(web.requests)} rounds; memory, descriptors, WAL and other files went from {early} to {late}")
    assert all(after <= before * 1.25 + slack for before, after, slack in zip(early, late, (1 << 20, 4, 24 << 20, 1 << 20)))


def test_hostile_feeds_are_refused_under_a_cap_on_memory_while_another_shop_is_published(site, web):
    def reset(request):
        request.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n" + at_price(1).encode())
        request.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        os.close(request.connection.detach())

    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (100, 100))
        if not SANITIZED:
            resource.setrlimit(resource.RLIMIT_DATA, (400 << 20, 400 << 20))

    record = "<product><id>A</id><price>1.00</price>"
    hostile = {
        "bomb": (gzip.compress(b"id,price\n" + b"A,1\n" * (1 << 20)) * 500, "feed_too_large"),
        "line": (b"id,price\nA," + b"9" * (40 << 20), "record_too_large"),
        "xml": (f"<products>{record}</product>{record}" + "<a>" * 1_000_000, "nested_too_deep"),
        "json": ('[{"id": "A", "price": 1}, {"id": "B", "price": ' + "[" * 1_000_000, "nested_too_deep"),
        "reset": (reset, "download_failed"),
    }
    for name, (reply, _) in hostile.items():
        site.shop('[download]\nmax_size = "64MiB"\nretries = 0', name, web.serve(reply, path="/" + name))
    site.shop(url=web.serve(at_price(0)))
    reports = map(json.loads, site.run("import", "--json", status=1, preexec_fn=cap).stdout.splitlines())
    assert {report["shop"]: verdict(report)[-1] for report in reports} == {
        "acme": "published", **{name: code for name, (_, code) in hostile.items()}}
