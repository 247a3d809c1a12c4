"""What the benchmarks share."""

import contextlib
import http.server
import os
import re
import statistics
import tempfile
import threading
from pathlib import Path

from importers import Measure

OFFERS = int(os.environ.get("OFFERS", 1_000_000))
LAPS = int(os.environ.get("LAPS", 3))


@contextlib.contextmanager
def installed(importer, feeds, count):
    with tempfile.TemporaryDirectory(dir=feeds.folder) as folder:
        yield importer(Path(folder), feeds.catalog(count))


def median(measures):
    return Measure(statistics.median(one.seconds for one in measures), max(one.mib for one in measures), None)


def show(work, ours, baseline=None, name=""):
    line = f"{work:<32} {ours.seconds:6.2f} s {ours.mib:5.0f} MiB"
    if baseline:
        line += (f"   {name:<16} {baseline.seconds:6.2f} s {baseline.mib:5.0f} MiB"
                 f"   speed {baseline.seconds / max(ours.seconds, 0.01):.2f}x")
    print(line, flush=True)


@contextlib.contextmanager
def serving(file_of):
    """Sends no ETag and no date, so that every feed has to be fetched."""
    class Handler(http.server.BaseHTTPRequestHandler):
        protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

        def do_GET(self):
            with open(path := file_of(int(re.search(r"\d+", self.path)[0])), "rb") as file:
                self.wfile.write(f"HTTP/1.1 200 OK\r\nContent-Length: {path.stat().st_size}\r\n\r\n".encode())
                self.connection.sendfile(file)

    class Server(http.server.ThreadingHTTPServer):
        request_queue_size = 256

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
