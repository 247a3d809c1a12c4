"""Clients of the daemon's socket and HTTP server."""

import contextlib
import http.client
import json
import os
import socket
import time
from dataclasses import dataclass

from service import ALWAYS, Daemon
from smtp import free_port

PERSON = "entity_type=/Person&origin_code=Salesforce:id&vocab_prefix=person.sample"


def request(method, *positional, id=1, **named):
    return {"jsonrpc": "2.0", "id": id, "method": method, "params": named or list(positional)}


def apply(changes, copy):
    for change in changes:
        if change["deleted"]:
            copy.pop(change["prod_id"], None)
        else:
            copy[change["prod_id"]] = change["payload"]
    return copy


@dataclass
class Answer:
    status: int
    text: str
    headers: object

    def json(self):
        return json.loads(self.text)


class Api(Daemon):
    """The daemon with HTTP on. It imports nothing by itself unless `rounds` is set."""

    def __init__(self, site, settings="", rounds=False, currency="EUR", http=""):
        self.port = free_port()
        hour = 9 if time.gmtime().tm_hour in (2, 3) else 3
        hours = ALWAYS if rounds else f'[schedule]\nstart = "0{hour}:00"\nstop = "0{hour}:01"\n'
        site.configure(f'{settings}\n{hours}[http]\nlisten = "127.0.0.1:{self.port}"\n{http}', currency)
        self.origin = f"http://127.0.0.1:{self.port}"
        self.admin = site.token("--admin")
        super().__init__(site)

    @contextlib.contextmanager
    def connect(self):
        folder = os.open(self.site.state, os.O_RDONLY)
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(f"/proc/self/fd/{folder}/rpc.sock")
            os.close(folder)
            connection.settimeout(60)
            yield connection

    def send(self, message):
        """The lines that answer it."""
        with self.connect() as connection:
            connection.sendall(message if isinstance(message, bytes) else json.dumps(message).encode() + b"\n")
            connection.shutdown(socket.SHUT_WR)
            return connection.makefile(encoding="utf-8", newline="\n").readlines()

    def ask(self, message):
        line, = self.send(message)
        return json.loads(line)

    def call(self, method, *positional, **named):
        answer = self.ask(request(method, *positional, **named))
        assert "error" not in answer, answer
        return answer["result"]

    def error(self, method, *positional, **named):
        return self.ask(request(method, *positional, **named))["error"]

    def changes(self, feed, cursor=None, **named):
        """All that there are, and the cursor after them."""
        changes, more = [], True
        while more:
            page = self.call("get_changes_to_HEAD", feed_id=feed, cursor=cursor, **named)
            changes, cursor, more = changes + page["changes"], page["cursor"], page["more"]
        return changes, cursor

    def http(self, method, path, body=None, token=None, **headers):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)) as connection:
            connection.request(method, path, body, {**({"Authorization": f"Bearer {token}"} if token else {}), **headers})
            response = connection.getresponse()
            return Answer(response.status, response.read().decode(), response.headers)

    def submit(self, records, query=PERSON, token=None):
        body = records if isinstance(records, bytes) else json.dumps(records)
        answer = self.http("POST", f"/submitter/data?{query}", body, token or self.admin)
        receipt = answer.json()
        assert receipt["status"]["code"] == answer.status
        return receipt

    def push(self, records, shop="acme", token=None):
        return self.submit(records, f"entity_type=/Offer&origin_code={shop}:id&vocab_prefix=offer", token)
