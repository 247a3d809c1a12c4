#!/usr/bin/env python3
"""Prints each change of a feed as a line of JSON, and goes on from there the next time.

Usage: follow.py SOCKET FEED CURSOR_FILE
"""

import json
import socket
import sys
from pathlib import Path
from typing import Any

START_AGAIN = -32002


class RpcError(Exception):
    def __init__(self, error: dict[str, Any]) -> None:
        super().__init__(error["message"])
        self.code: int = error["code"]


class Client:
    def __init__(self, path: str) -> None:
        connection = socket.socket(socket.AF_UNIX)
        connection.connect(path)
        self.stream = connection.makefile("rwb")

    def call(self, method: str, **params: Any) -> Any:
        self.stream.write(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode() + b"\n")
        self.stream.flush()
        response = json.loads(self.stream.readline())
        if "error" in response:
            raise RpcError(response["error"])
        return response["result"]


def follow(client: Client, feed: str, saved: Path) -> None:
    cursor = saved.read_text() if saved.exists() else None
    more = True
    while more:
        try:
            page = client.call("get_changes_to_HEAD", feed_id=feed, cursor=cursor)
        except RpcError as error:
            if error.code != START_AGAIN:
                raise
            print(f"{error} All records follow; drop those that are not among them.", file=sys.stderr)
            cursor = None
            continue
        for change in page["changes"]:
            print(json.dumps(change), flush=True)
        # Saved after the work, so that a crash repeats a page and never skips one.
        cursor, more = page["cursor"], page["more"]
        partial = saved.with_name(saved.name + ".partial")
        partial.write_text(page["cursor"])
        partial.replace(saved)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    follow(Client(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
