"""Versioned records over JSON-RPC."""

import json
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from api import Api, request
from world import ROOT, offers


@pytest.fixture
def api(site):
    with Api(site) as daemon:
        yield daemon


def test_the_protocol(api):
    assert api.call("echo", "é", 1) == ["é", 1] and api.call("echo", a={"b": None}) == {"a": {"b": None}}
    notification = {"jsonrpc": "2.0", "method": "upsert", "params": ["f", "a", 1]}
    assert api.send(notification) == api.send([notification]) == api.send(b"\r\n") == []
    batch = api.ask([request("echo", 1, id="x"), notification, 7, request("ehco", id=None),
                     request("query", "f", "a", id=2)])
    assert [(answer["id"], answer.get("error", {}).get("code")) for answer in batch] == [
        ("x", None), (None, -32600), (None, -32601), (2, None)]
    for message, code in [(b"{", -32700), (b'"\xff"', -32700), (b"[" * 300, -32700), ([], -32600), ({"id": 1}, -32600),
                          ({**request("echo"), "jsonrpc": 2.0}, -32600), ({**request("echo"), "params": 1}, -32600)]:
        assert api.ask(message)["error"]["code"] == code
    assert (api.site.state / "rpc.sock").stat().st_mode & 0o777 == 0o660


def test_a_message_that_is_too_long_is_refused_and_the_next_is_answered(api):
    first, second = map(json.loads, api.send(b" " * (17 << 20) + b"1\n" + json.dumps(request("echo", 2)).encode()))
    assert "16 MiB" in first["error"]["message"] and second["result"] == [2]


def test_a_wrong_parameter_is_named(api):
    for params, words in [(["f"], "prod_id is missing"), (["f", "", 1], "prod_id must be"), (["f", "a", None], "payload"),
                          (["f", "a", 1, time.time() * 1000], "seconds since the epoch"),
                          (["f", "a", 1, 2, 3], "5 is unknown"),
                          (["f" * 201, "a", 1], "200 bytes"), (["f", "a\n", 1], "control")]:
        error = api.error("upsert", *params)
        assert error["code"] == -32602 and words in error["message"]
    assert "feed is unknown. There are: feed_id" in api.error("history", feed="f")["message"]


def test_a_version_is_stored_only_when_the_payload_differs(api):
    assert api.call("upsert", "f", 7, {"a": 1, "b": {"c": 2, "d": 3}}) == {"status": "created", "version": 1}
    assert api.call("upsert", "f", "7", {"b": {"d": 3, "c": 2}, "a": 1}) == {"status": "unchanged", "version": 1}
    assert api.call("push", {"feed_id": "f", "prod_id": "7", "payload": [1]}) == {"status": "updated", "version": 2}
    assert api.call("delete", "f", "7") == {"status": "deleted", "version": 3}
    assert api.call("delete", "f", "7") == {"status": "unchanged", "version": 3}
    assert api.call("query", "f", "7")["deleted"] and api.call("query", "f", "7", 2)["payload"] == [1]
    assert api.call("upsert", "f", "7", [1]) == {"status": "created", "version": 4}
    assert [(one["version"], one["deleted"]) for one in api.call("history", "f", "7")] == [
        (1, False), (2, False), (3, True), (4, False)]
    assert api.error("query", "f", "7", 5)["code"] == api.error("query", "g", "7")["code"] == -32001
    assert api.site.json("status") == api.site.json("export") == []


def test_numbers_keep_their_digits_and_a_feed_id_is_no_path(api):
    payload = '{"big":123456789012345678901234567890,"price":19.90}'
    api.send(b'{"jsonrpc":"2.0","method":"upsert","params":["../../x","a",%s]}' % payload.encode())
    assert payload in api.send(request("query", "../../x", "a"))[0]
    assert not (api.site.folder / "x").exists()


def test_a_back_dated_record_joins_the_history_and_replaces_nothing(api):
    api.call("upsert", "f", "a", "first", 100)
    api.call("upsert", "f", "a", "third", 300)
    _, cursor = api.changes("f")
    assert api.call("upsert", "f", "a", "second", 200) == {"status": "updated", "version": 3, "current": False}
    assert api.call("upsert", "f", "a", "second", 200)["status"] == "unchanged"
    assert api.call("upsert", "f", "a", "third", 500)["status"] == "unchanged"
    assert api.call("push", {"feed_id": "f", "prod_id": "a", "payload": "stale"}, 400)["current"] is False
    assert api.changes("f", cursor)[0] == [] and api.call("query", "f", "a")["payload"] == "third"
    assert api.call("query", "f", "a", 3)["payload"] == "second"
    assert api.call("delete", "f", "a")["version"] == 5
    assert api.call("upsert", "f", "a", "before the delete", 600)["current"] is False
    assert [one["payload"] for one in api.call("history", "f", "a")] == [
        "first", "second", "third", "stale", "before the delete", None]


def test_changes_since_a_time_are_each_records_newest_with_the_deletions(api):
    for name, payload, stamp in [("a", 1, 100), ("b", 1, 200), ("c", 1, 150), ("c", 2, 250), ("d", 1, 100)]:
        api.call("upsert", "f", name, payload, stamp)
    api.call("delete", "f", "d")
    changes, cursor = api.changes("f", from_time=200, limit=1)
    assert [(one["prod_id"], one["payload"]) for one in changes] == [("b", 1), ("c", 2), ("d", None)]
    assert [one["prod_id"] for one in api.changes("f", limit=3)[0]] == list("abcd")
    assert [one["prod_id"] for one in api.changes("f", prod_ids=["c", "a", "z"], limit=1)[0]] == ["a", "c"]
    assert [one["prod_id"] for one in api.changes("f", from_time=0, prod_ids=["b"])[0]] == ["b"]
    api.call("upsert", "f", "old but new", 1, 50)
    assert [one["prod_id"] for one in api.changes("f", cursor)[0]] == ["old but new"]
    assert api.error("get_changes_to_HEAD", feed_id="g", cursor=cursor)["code"] == -32002
    assert api.error("get_changes_to_HEAD", feed_id="f", cursor="1.2")["code"] == -32602


def test_a_cursor_misses_nothing_of_writers_that_go_on_meanwhile(api):
    def write(writer):
        api.ask([request("upsert", "f", f"{writer}-{turn % 20}", turn) for turn in range(60)])

    copy, cursor = {}, None
    with ThreadPoolExecutor(3) as pool:
        writers = [pool.submit(write, writer) for writer in range(3)]
        for last in iter(lambda: all(writer.done() for writer in writers), None):
            changes, cursor = api.changes("f", cursor, limit=7)
            copy.update((change["prod_id"], change["payload"]) for change in changes)
            if last:
                break
    assert copy == {f"{writer}-{turn % 20}": turn for writer in range(3) for turn in range(40, 60)}


def test_a_shop_cannot_take_the_id_of_a_free_feed(api):
    api.call("upsert", "acme", "a", 1)
    assert "taken by a feed" in api.site.deliver(offers(3))["reasons"][0]["message"]
    assert api.call("query", "acme", "a")["payload"] == 1
    (api.site.folder / "shops/acme.toml").unlink()
    api.call("delete", "acme", "a")
    assert api.site.deliver(offers(3))["outcome"] == "published"


def test_a_history_past_its_limit_is_refused_and_its_versions_are_still_there(api):
    for letter in "abc":
        api.call("upsert", "f", "a", letter * (12 << 20))
    assert api.error("history", "f", "a")["code"] == -32004 and api.call("query", "f", "a", 1)["payload"][0] == "a"


def test_the_example_client_goes_on_where_it_stopped(site, tmp_path_factory):
    def follow():
        done = subprocess.run([sys.executable, ROOT / "docs/examples/follow.py", path, "acme", site.folder / "cursor"],
                              check=True, capture_output=True)
        return [json.loads(line)["payload"] for line in done.stdout.splitlines()]

    path = tmp_path_factory.mktemp("s") / "s"
    site.deliver(offers(1200))
    with Api(site, f'[rpc]\nsocket = "{path}"'):
        assert follow() == site.json("export") and follow() == []
        site.deliver(offers(1201))
        assert [offer["id"] for offer in follow()] == ["A1200"]
        site.write("cursor", "1" + (site.folder / "cursor").read_text())
        assert len(follow()) == 1201
    assert not path.exists()


def test_http_needs_a_token_that_is_neither_expired_nor_revoked(api):
    def status(token):
        return api.http("POST", "/rpc", json.dumps(request("echo")), token).status

    site = api.site
    token, = site.json("token", "create", "--admin", "--name", "search")
    head, claims, signature = token["token"].split(".")
    unsigned = f"eyJhbGciOiJub25lIn0.{claims}."
    forged = f"{head}.{claims}.{signature[::-1]}"
    assert [status(one) for one in (token["token"], None, "x", unsigned, forged)] == [200] + [401] * 4
    assert status(site.token("--admin", "--expires", "0s")) == 401
    assert "search" in site.run("token", "list", status=0).stdout
    site.run("token", "revoke", token["id"], status=0)
    assert (status(token["token"]), status(api.admin)) == (401, 200)
    site.run("token", "revoke", api.admin, status=0)
    assert status(api.admin) == 401
    for words in (["create"], ["create", "--shop", "nobody"], ["revoke", "x"], ["revoke"]):
        site.run("token", *words, status=2)
    assert (site.state / "tokens/key").stat().st_mode & 0o777 == 0o600


def test_a_shops_token_reaches_that_shop_alone(site):
    site.write("shops/acme.toml", "push = true")
    site.write("shops/rival.toml", "push = true")
    with Api(site) as api:
        def codes(feed):
            calls = [request("upsert", feed, "a", {"price": 1}), request("query", feed, "a"), request("history", feed, "a"),
                     request("push", {"feed_id": feed, "prod_id": "a", "payload": {"price": 2}}),
                     request("get_changes_to_HEAD", feed), request("delete", feed, "a")]
            return {answer.get("error", {}).get("code")
                    for answer in api.http("POST", "/rpc", json.dumps(calls), token).json()}

        token = site.token("--shop", "acme")
        assert [codes(feed) for feed in ("acme", "rival", "catalog", "free")] == [{None}] + [{-32003}] * 3
        assert api.push(offers(1), token=token)["status"]["code"] == 200
        assert api.push(offers(1), "rival", token)["status"]["code"] == api.submit([], token=token)["status"]["code"] == 403
        assert site.offers("rival") == {}


@pytest.mark.parametrize("path", ["/rpc", "/submitter/data?entity_type=/P&origin_code=S:id&vocab_prefix=p"])
def test_the_token_and_the_size_are_checked_before_the_body_is_read(api, path):
    for token, size, status in (("x", 1000, b" 401 "), (api.admin, (256 << 20) + 1, b" 413 ")):
        with socket.create_connection(("127.0.0.1", api.port), 20) as connection:
            head = f"POST {path} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {token}\r\nContent-Length: {size}\r\n\r\n"
            connection.sendall(head.encode())
            assert status in connection.recv(100)


def test_a_chunked_body_has_the_same_limit(api):
    assert api.http("POST", "/rpc", iter([b" " * (1 << 20)] * 17), api.admin).status == 413
    assert api.http("POST", "/rpc", iter([b'{"jsonrpc": "2.0",', b'"method": "echo"}']), api.admin).status == 204
