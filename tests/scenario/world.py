"""An installation in a scratch folder, driven through the real program."""

import contextlib
import glob
import json
import os
import sqlite3
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("PRICEFEED", str(ROOT / "build" / "pricefeed"))
EFFORT = int(os.environ.get("EFFORT", "1"))  # Multiplies the faults and the rounds.
SANITIZED = "SANITIZED" in os.environ


def gtin(number):
    body = f"871{number:09}"
    return body + str(-sum(int(digit) * (3 if place % 2 else 1) for place, digit in enumerate(body)) % 10)


def offers(count, start=0, **fields):
    """Rows of a feed. A field is text, or a function of the row's number."""
    fields = {"id": lambda n: f"A{n:03}", "title": lambda n: f"Article {n:03}", "price": "10.00", **fields}
    return [{name: value(n) if callable(value) else value for name, value in fields.items()}
            for n in range(start, start + count)]


def csv(rows):
    return "".join(",".join(cells) + "\n" for cells in [rows[0].keys(), *(row.values() for row in rows)])


def xml(rows):
    items = ("".join(f"<{name}>{value}</{name}>" for name, value in row.items()) for row in rows)
    return "<products>\n" + "".join(f"<product>{item}</product>\n" for item in items) + "</products>\n"


def codes(report, kind="reasons"):
    return [entry["code"] for entry in report[kind]]


def verdict(report):
    return (report["outcome"], *codes(report))


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


class Site:
    def __init__(self, folder):
        self.folder = folder
        self.config = folder / "pricefeed.toml"
        self.state = folder / "state"
        self.environment = {**os.environ, "TZ": "UTC", "PRICEFEED_CONFIG": str(self.config)}
        self.is_tampered_with = False
        (folder / "shops").mkdir(parents=True)
        self.configure("")

    def configure(self, settings, currency="EUR"):
        self.config.write_text('state_dir = "state"\n' + f'currency = "{currency}"\n' * bool(currency) + f"{settings}\n")

    def write(self, name, content):
        path = self.folder / name
        scratch = path.with_name("." + path.name)
        scratch.write_bytes(content if isinstance(content, bytes) else content.encode())
        return scratch.rename(path)

    def shop(self, settings="", name="acme", url=None):
        self.write(f"shops/{name}.toml", f'url = "{url or f"../{name}.feed"}"\n{settings}\n')

    def catalog(self, rows, settings=""):
        self.configure(f'[catalog]\nurl = "catalog.csv"\n{settings}')
        self.write("catalog.csv", rows if isinstance(rows, str) else csv(rows))

    def set_clock(self, utc):
        library, = glob.glob("/usr/lib/*/faketime/libfaketimeMT.so.1")
        self.environment.update(LD_PRELOAD=library, FAKETIME=f"@{utc}", FAKETIME_DONT_FAKE_MONOTONIC="1",
                                NO_FAKE_STAT="1")

    def stop_clock(self, seconds):
        self.set_clock(time.strftime("%F %T", time.gmtime(seconds)))
        self.environment["FAKETIME"] = self.environment["FAKETIME"].removeprefix("@")

    def start(self, *words, **options):
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        return subprocess.Popen([PROGRAM, *map(str, words)], env=self.environment, encoding="utf-8", **options)

    def run(self, *words, status=None, **options):
        with self.start(*words, **options) as process:
            try:
                out, err = process.communicate(timeout=120)
            finally:
                process.kill()
        assert status in (None, process.returncode), (out, err)
        return subprocess.CompletedProcess(words, process.returncode, out, err)

    @staticmethod
    def lines(done):
        return [json.loads(line) for line in done.stdout.split("\n") if line]

    def json(self, *words):
        done = self.run(*words, "--json")
        lines = self.lines(done)
        if words[0] in ("import", "approve"):
            troubled = any(line["outcome"] in ("held", "rejected", "failed") for line in lines)
            assert done.returncode == int(troubled), done.stderr
        else:
            assert done.returncode == 0, done.stderr
        return lines

    def fetch(self, *flags, name="acme"):
        """Imports one shop, and returns its report."""
        report, = (line for line in self.json("import", name, *flags) if line["shop"] == name)
        return report

    def deliver(self, content, *flags, name="acme"):
        """Imports this as the shop's local feed."""
        if not (self.folder / "shops" / f"{name}.toml").exists():
            self.shop(name=name)
        self.write(f"{name}.feed", csv(content) if isinstance(content, list) else content)
        return self.fetch(*flags, name=name)

    def approve(self, *flags, name="acme"):
        report, = self.json("approve", name, *flags)
        return report

    def token(self, *flags):
        return self.run("token", "create", *flags, status=0).stdout.strip()

    def status(self, name="acme"):
        status, = self.json("status", name)
        return status

    def offers(self, name="acme"):
        return {offer["id"]: offer for offer in self.json("export", "--shop", name)}

    def column(self, field, name="acme"):
        return {key: offer[field] for key, offer in self.offers(name).items()}

    def prices(self, name="acme"):
        return self.column("price", name)

    def connect(self):
        return contextlib.closing(sqlite3.connect(f"file:{self.state}/pricefeed.db?mode=ro", uri=True))

    def sql(self, query):
        with self.connect() as database:
            return database.execute(query).fetchall()

    def sql_by_its_clock(self, *queries):
        """The rows of each query, as the views give them at the time that the site's clock is set to."""
        script = "".join(f"{query};\n.print ;\n" for query in queries)
        done = subprocess.run(["sqlite3", "-readonly", "-bail", "-json", self.state / "pricefeed.db"], input=script,
                              env=self.environment, capture_output=True, encoding="utf-8", check=True)
        return [[tuple(row.values()) for row in json.loads(part or "[]")] for part in done.stdout.split(";\n")[:-1]]

    def tamper(self, script):
        """Changes the database behind the program's back."""
        self.is_tampered_with = True
        with contextlib.closing(sqlite3.connect(self.state / "pricefeed.db", timeout=30)) as database:
            database.executescript(script)

    def kept_files(self, name="acme"):
        return sorted(path.read_bytes() for path in (self.state / "feeds" / name).iterdir() if path.suffix != ".lock")
