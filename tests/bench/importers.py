"""pricefeed and its baselines at the same job: checksum, diff, match, history and a durable commit."""

import collections
import contextlib
import json
import os
import sqlite3
import subprocess
from pathlib import Path

from feeds import HEADER

PROGRAM = os.environ.get("PRICEFEED", Path(__file__).resolve().parents[2] / "build" / "pricefeed")
Measure = collections.namedtuple("Measure", "seconds mib output cpu", defaults=[0])


def measure(*command):
    os.sync()
    done = subprocess.run(["/usr/bin/time", "-f", "%e %M %U %S", *map(str, command)], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-1000:] + done.stderr[-1000:]
    seconds, kib, user, system = done.stderr.split()[-4:]
    return Measure(float(seconds), int(kib) / 1024, done.stdout, float(user) + float(system))


class Pricefeed:
    def __init__(self, folder, catalog):
        self.folder = folder
        (folder / "shops").mkdir()
        (folder / "pricefeed.toml").write_text(f'state_dir = "state"\ncurrency = "EUR"\n[catalog]\nurl = "{catalog}"\n')
        self.run("import", "catalog")

    def run(self, *words):
        return measure("env", f"PRICEFEED_CONFIG={self.folder}/pricefeed.toml", PROGRAM, *words)

    def start(self, *words):
        return subprocess.Popen([PROGRAM, "--config", self.folder / "pricefeed.toml", *words], stdout=subprocess.DEVNULL)

    def sql(self, query, *values):
        with contextlib.closing(sqlite3.connect(self.folder / "state/pricefeed.db", timeout=60)) as database, database:
            return database.execute(query, values).fetchall()

    def add_shop(self, name, url, settings=""):
        (self.folder / "shops" / f"{name}.toml").write_text(f'url = "{url}"\n{settings}')

    def load(self, feed):
        """The output is the number of offers that were added, changed and removed, and that are matched."""
        self.add_shop("shop", link := self.folder / "feed")
        link.unlink(missing_ok=True)
        link.symlink_to(feed)
        done = self.run("import", "shop", "--json")
        report = json.loads(done.output.splitlines()[-1])
        return done._replace(output=[report[count] for count in ("added", "changed", "removed", "matched")])

    def sizes(self):
        """Of the database, and of the kept feeds."""
        state = self.folder / "state"
        return [sum(path.stat().st_size for path in state.glob(pattern)) for pattern in ("*.db*", "feeds/*/*")]


class Baseline:
    """SQL in a database's own shell. It checks no value, and keeps no copy of the feed."""

    MATCHED = """SELECT new.*, coalesce(by_gtin.id, by_part.id) AS product FROM {} new
        LEFT JOIN products by_gtin ON by_gtin.gtin = new.gtin
        LEFT JOIN products by_part ON (by_part.brand, by_part.mpn) = (new.brand, new.mpn)"""

    def __init__(self, folder, catalog):
        self.database, self.is_empty = folder / "baseline.db", True
        measure(*self.shell(*self.prepare(catalog)))

    def load(self, feed):
        steps = self.first(feed) if self.is_empty else self.again(feed)
        self.is_empty = False
        done = measure("sh", "-c", 'openssl dgst -sha256 "$0" >/dev/null && exec "$@"', feed, *self.shell(*steps))
        return done._replace(output=[int(count) for count in done.output.split()[-1].split(",")])

    def publish_all(self, source):
        return f"{self.store_all} {self.MATCHED.format(source)}; SELECT count(*), 0, 0, count(product) FROM offers"

    def publish_changes(self):
        """From the tables `fresh`, of new and changed rows, and `stale`, of the ids of changed and removed ones."""
        return f"""BEGIN;
            INSERT INTO history SELECT * FROM offers WHERE id IN (SELECT id FROM stale);
            DELETE FROM offers WHERE id IN (SELECT id FROM stale);
            INSERT INTO offers {self.MATCHED.format("fresh")};
            COMMIT;
            SELECT (SELECT count(*) FROM fresh) - n, n, (SELECT count(*) FROM stale) - n, (SELECT count(product) FROM offers)
            FROM (SELECT count(*) AS n FROM fresh JOIN stale USING (id))"""


class DuckDB(Baseline):
    store_all = "CREATE TABLE offers AS"

    def shell(self, *steps):
        return "duckdb", "-bail", "-csv", "-noheader", self.database, "-c", ";".join(steps)

    def read(self, path):
        return f"""read_csv('{path}', all_varchar = true, header = true, delim = ',', quote = '"', escape = '"')"""

    def hashed(self, feed):
        return f"(SELECT *, hash({HEADER}) AS digest FROM {self.read(feed)})"

    def prepare(self, catalog):
        return [f"CREATE TABLE products AS FROM {self.read(catalog)}"]

    def first(self, feed):
        return [self.publish_all(self.hashed(feed))]

    def again(self, feed):
        return ["CREATE TABLE IF NOT EXISTS history AS FROM offers LIMIT 0",
                f"""CREATE TEMP TABLE differing AS SELECT new.*, old.id AS old_id FROM {self.hashed(feed)} new
                    FULL JOIN (SELECT id, digest FROM offers) old ON old.id = new.id
                    WHERE new.digest IS DISTINCT FROM old.digest""",
                "CREATE TEMP VIEW fresh AS SELECT * EXCLUDE (old_id) FROM differing WHERE id IS NOT NULL",
                "CREATE TEMP VIEW stale AS SELECT old_id AS id FROM differing WHERE old_id IS NOT NULL",
                self.publish_changes()]


class SQLite(Baseline):
    store_all = "INSERT INTO offers"

    def shell(self, *steps):
        return "sqlite3", "-bail", "-csv", self.database, "PRAGMA cache_size = -200000", *steps

    def prepare(self, catalog):
        return [f".import {catalog} products", "CREATE INDEX by_gtin ON products (gtin)",
                "CREATE INDEX by_part ON products (brand, mpn)", f"CREATE TABLE history ({HEADER}, product)",
                f"CREATE TABLE offers ({HEADER.replace('id', 'id TEXT PRIMARY KEY', 1)}, product)"]

    def first(self, feed):
        return [f".import --schema temp {feed} feed", self.publish_all("feed")]

    def again(self, feed):
        old, new = (",".join(f"{table}.{name}" for name in HEADER.split(",")) for table in ("offers", "feed"))
        return [f".import --schema temp {feed} feed",
                f"CREATE TEMP TABLE fresh AS SELECT feed.* FROM feed LEFT JOIN offers USING (id) "
                f"WHERE ({old}) IS NOT ({new})",
                "CREATE TEMP TABLE stale AS SELECT id FROM offers WHERE id IN (SELECT id FROM fresh) "
                "OR id NOT IN (SELECT id FROM feed)",
                self.publish_changes()]
