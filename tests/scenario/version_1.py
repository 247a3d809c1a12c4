"""The site in version_1.tar.gz, which release 0.1.0 wrote, and what it read from it.

To write that file again: PRICEFEED=path/to/0.1.0/pricefeed python3 version_1.py
"""

import json
import tarfile
import tempfile
from pathlib import Path

from api import Api
from world import Site, csv, gtin, offers

ARCHIVE = Path(__file__).with_name("version_1.tar.gz")
SETTINGS = '[catalog]\nurl = "catalog.csv"\n'
LAST_DAY = "2027-03-04 12:00:00"


def acme(price, count=20):
    """A001 is on sale, A002 has an absurd price on the last day, and A003 has no code."""
    return offers(count, gtin=lambda n: "" if n == 3 else gtin(n),
                  price=lambda n: "5.00" if n == 2 and price == "120.00" else price,
                  sale_price=lambda n: "80.00" if n == 1 else "", sale_window="2027-03-01/2027-03-10")


def write(site, settings):
    """Returns a cursor from before the last import."""
    site.environment["SUDO_USER"] = "ops"
    site.set_clock("2027-03-01 12:00:00")
    site.write("shops/pusher.toml", "push = true")
    site.configure(settings)
    site.deliver(acme("100.00"))
    site.deliver(offers(20, gtin=gtin), name="held")
    site.set_clock("2027-03-02 12:00:00")
    site.deliver(acme("110.00"))
    site.run("block", "acme", "A004", "--note", "complaint", status=0)
    site.run("match", "pin", "acme", "A003", "A003", status=0)
    site.run("waive", "acme", "--reason", "size_grew", "--until", "30d", status=0)
    site.deliver(offers(5, gtin=gtin), name="held")
    site.deliver("id,price\nA,\"1\n", name="broken")
    site.deliver("<SHOP><SHOPITEM><ITEM_ID>1</ITEM_ID><PRICE_VAT>99</PRICE_VAT><EAN>%s</EAN></SHOPITEM></SHOP>" % gtin(1),
                 name="czech")
    with Api(site, settings) as api:
        api.push(offers(3, gtin=gtin), "pusher")
        api.call("delete", "pusher", "A002")
        for stars, stamp in ((4, 1000), (5, 3000), (3, 2000), (5, 4000)):
            api.call("upsert", "reviews", "r1", {"stars": stars}, stamp)
        cursor = api.call("get_changes_to_HEAD", feed_id="acme", from_time=0, limit=7)["cursor"]
    site.set_clock("2027-03-03 12:00:00")
    if site.deliver(acme("120.00", 19))["outcome"] == "held":
        site.approve()
    site.run("backup", site.folder / "backup.db", status=0)
    return cursor


def read(site, settings, cursor=None):
    site.set_clock(LAST_DAY)
    commands = ["export", "status", "status acme", "status held", "status broken", "status czech", "history acme A001",
                "history acme A019", "explain acme A002", "explain acme A003", "explain acme A004"]
    readings = {line: site.json(*line.split()) for line in commands}
    readings["match export"] = site.run("match", "export", status=0).stdout
    with Api(site, settings) as api:
        for feed, record in (("reviews", "r1"), ("pusher", "A002"), ("acme", "A001")):
            readings[f"rpc history {feed}"] = api.call("history", feed, record)
        readings["rpc snapshot"] = api.changes("pusher")[0]
        if cursor:
            readings["rpc cursor"] = api.changes("acme", cursor)[0]
    return readings


def pack(site, path):
    left_out = ("tokens", "daemon.log", "pricefeed.toml", "pricefeed.db-shm", "search")
    with tarfile.open(path, "w:gz") as archive:
        archive.add(site.folder, ".", filter=lambda entry: None if Path(entry.name).name in left_out else entry)


def main():
    with tempfile.TemporaryDirectory() as folder:
        site = Site(Path(folder) / "site")
        site.write("catalog.csv", csv(offers(20, gtin=gtin)))
        cursor = write(site, SETTINGS)
        site.write("readings.json", json.dumps({"cursor": cursor, "readings": read(site, SETTINGS, cursor)}))
        pack(site, ARCHIVE)


if __name__ == "__main__":
    main()
