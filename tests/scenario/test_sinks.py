"""The webhook, the folder and RabbitMQ."""

import hashlib
import hmac
import json
import random
import time

import pytest

from api import Api, apply
from broker import Broker
from servers import Reply
from world import EFFORT, csv, gtin, offers, wait_until


class Receiver:
    def __init__(self, web):
        self.status, self.bodies = 200, []
        self.settings = f'[sinks.hook]\ntype = "webhook"\nurl = "{web.serve(self, path="/key")}"\nsecret = "s3"\n'

    def __call__(self, request):
        body, status = request.rfile.read(int(request.headers["Content-Length"])), self.status
        signature = "sha256=" + hmac.new(b"s3", body, hashlib.sha256).hexdigest()
        if status == 200 and request.headers["X-Pricefeed-Signature"] == signature:
            self.bodies.append(json.loads(body))
        Reply(status=status)(request)

    def events(self):
        return [body["event"] for body in self.bodies]

    def changes(self):
        return [change for body in self.bodies for change in body["changes"]]

    def copy(self, feed="acme"):
        copy, stale = {}, set()
        for body in list(self.bodies):
            changes = [change for change in body["changes"] if change["feed_id"] == feed]
            stale = set(copy) if body["event"] == "snapshot_start" else stale - {change["prod_id"] for change in changes}
            apply(changes, copy)
            if body["event"] == "snapshot_end":
                copy = {key: offer for key, offer in copy.items() if key not in stale}
        return copy


@pytest.fixture
def hook(web):
    return Receiver(web)


def test_a_webhook_gets_a_snapshot_and_then_every_version_in_order(site, hook):
    site.deliver(offers(600))
    with Api(site, hook.settings) as api:
        wait_until(lambda: hook.events() == ["snapshot_start", "changes", "changes", "snapshot_end"])
        calls = [("f", 1), ("g", 1), ("f", 2), ("f", 3)]
        for feed, payload in calls:
            api.call("upsert", feed, "a", payload)
        wait_until(lambda: [(change["feed_id"], change["payload"]) for change in hook.changes()[600:]] == calls)
    assert hook.copy() == site.offers()


def test_a_sale_that_ends_reaches_a_sink_without_an_import(site, hook):
    with Api(site, hook.settings):
        wait_until(lambda: "snapshot_end" in hook.events())
        end = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + 3))
        site.deliver(offers(1, sale_price="8.00", sale_end=end))
        wait_until(lambda: hook.copy().get("A000", {}).get("price") == "10.00")


def test_a_dead_sink_delays_nothing_raises_an_alert_and_catches_up(site, hook, web):
    hung = f'[sinks.hung]\ntype = "webhook"\nurl = "{web.serve(web.hang, path="/hung")}"\nsecret = "x"\n'
    with Api(site, hung + hook.settings + 'alert_after = "0s"') as api:
        wait_until(lambda: "snapshot_end" in hook.events())
        hook.status = 500
        assert site.deliver(offers(5))["outcome"] == "published"
        wait_until(lambda: "alert opened: The sink hook has failed" in api.log())
        assert "HTTP 500" in site.run("status").stderr and "/key" not in api.log() + site.run("config").stdout
        hook.status = 200
        wait_until(lambda: hook.copy() == site.offers() and "alert closed: sink_failing" in api.log())
    assert hook.events().count("snapshot_start") == 1


def test_a_sink_that_fell_behind_the_kept_history_gets_a_fresh_snapshot(site, hook):
    site.deliver(offers(20))
    with Api(site, hook.settings + '[history]\nkeep = "1s"') as api:
        wait_until(lambda: "snapshot_end" in hook.events())
        hook.status = 503
        site.deliver(offers(19))
        wait_until(lambda: api.call("history", "acme", "A019") == [])
        hook.status = 200
        wait_until(lambda: hook.events().count("snapshot_end") == 2)
    assert hook.copy() == site.offers()


def test_a_consumer_ends_with_the_published_offers_across_kills_of_the_daemon(site, hook):
    chance = random.Random(1)
    settings = hook.settings + '[catalog]\nurl = "catalog.csv"\n[guards]\nmax_unmatched_percent = 100'
    site.shop()
    for turn in range(8 * EFFORT):
        site.write("acme.feed",
                   csv(offers(1500, start=chance.randrange(200), gtin=gtin, price=lambda n: f"1{n * turn % 7}.00")))
        site.write("catalog.csv", csv(offers(1000, start=chance.randrange(200), gtin=gtin)))
        with Api(site, settings, rounds=True) as api:
            heard = len(hook.bodies) + chance.randint(1, 3)
            wait_until(lambda: len(hook.bodies) >= heard)
            api.process.kill()
            api.process.wait()
    with Api(site, settings, rounds=True) as api:
        api.rounds(1)
        wait_until(lambda: hook.copy() == site.offers())
    assert len(hook.copy()) == 1500


def test_a_folder_has_each_shops_export_and_replaces_only_what_changed(site):
    def has_export(shop):
        path = site.folder / "out" / f"{shop}.csv"
        return path.exists() and path.read_text() == site.run("export", "--shop", shop, "--format", "csv").stdout

    site.deliver(offers(5))
    site.deliver(offers(5), name="other")
    with Api(site, '[sinks.files]\ntype = "folder"\npath = "out"\nformat = "csv"') as api:
        wait_until(lambda: has_export("acme") and has_export("other"))
        with open(site.folder / "out/acme.csv") as old, open(site.folder / "out/other.csv") as other:
            api.call("upsert", "free", "a", 1)
            site.run("block", "acme", "A000", status=0)
            wait_until(lambda: has_export("acme"))
            assert "A000" in old.read()
            assert "deleted" not in str((site.folder / f"/proc/self/fd/{other.fileno()}").readlink())
    assert sorted(path.name for path in (site.folder / "out").iterdir()) == ["acme.csv", "other.csv"]


def test_a_folder_forgets_a_shop_that_a_restored_backup_lacks(site):
    settings, out = '[sinks.files]\ntype = "folder"\npath = "out"', site.folder / "out"
    site.deliver(offers(5))
    site.run("backup", site.folder / "backup.db", status=0)
    site.deliver(offers(5), name="later")
    with Api(site, settings):
        wait_until((out / "later.jsonl").exists)
    (out / "notes.jsonl").write_text("{}")
    for path in site.state.glob("pricefeed.db*"):
        path.unlink()
    (site.folder / "backup.db").rename(site.state / "pricefeed.db")
    with Api(site, settings):
        wait_until(lambda: (out / "later.jsonl").read_text() == "")
    assert (out / "notes.jsonl").read_text() == "{}"


@pytest.mark.parametrize("table, words", [
    ('type = "kafka"', "rabbitmq"), ('type = "folder"', "needs path"), ('type = "rabbitmq"\nurl = "host"', "amqp://"),
    ('type = "webhook"\nurl = "https://example.com"', "needs secret"), ('type = "folder"\npath = "x"\nqueue = "q"', "queue"),
    ('type = "webhook"\nurl = "file:///x"\nsecret = "s"', "http or https")])
def test_a_wrong_sink_is_named(site, table, words):
    site.configure("[sinks.one]\n" + table)
    assert words in site.run("config", status=2).stderr


def test_rabbitmq_loses_nothing_across_a_crash_of_the_broker(site, tmp_path):
    site.deliver(offers(30))
    with Broker(tmp_path / "broker") as broker:
        broker.start()
        sink = '[sinks.{}]\ntype = "rabbitmq"\nurl = "{}"\n'
        settings = (sink.format("bus", broker.url) + sink.format("unbound", broker.url) + 'exchange = "amq.topic"\n'
                    + sink.format("stranger", broker.url.replace(":guest", ":wrong")))
        with Api(site, settings) as api:
            wait_until(lambda: site.sql("SELECT 1 FROM sinks WHERE name = 'bus'") and broker.count() == 32)
            wait_until(lambda: "no queue is bound" in api.log() and "ACCESS_REFUSED" in api.log())
            wait_until(broker.has_saved_queue)
            broker.kill()
            assert site.deliver(offers(28, price="11.00"))["outcome"] == "published"
            wait_until(lambda: "the sink bus fails" in api.log())
            broker.start()
            wait_until(lambda: "the sink bus works again" in api.log(), 90)
            messages = broker.take()
    assert [messages[0], messages[31]] == [{"event": "snapshot_start"}, {"event": "snapshot_end"}]
    assert apply([message for message in messages if "event" not in message], {}) == site.offers()
