"""An import is all or nothing: the real program is killed, or its disk fails, at seeded moments."""

import os
import random
import shutil
import signal
from pathlib import Path

import pytest

from world import EFFORT, PROGRAM, codes, csv, gtin, offers, wait_until

SHIM = str(Path(PROGRAM).with_name("libfaults.so"))


def view(site):
    return site.sql("SELECT id, price_e4, product_id FROM published_offers ORDER BY id")


def contents(site):
    """What must be the same once a job is done, however often it was broken off before."""
    tables = [site.sql(f"SELECT count(*) FROM {table}") for table in ("versions", "batches", "heads", "product_keys")]
    files = sorted(str(path.relative_to(site.state)) for path in site.state.rglob("*") if "hashes" not in path.parts[-2:]
                   if ".db-" not in path.name and not path.is_socket())
    return view(site), tables, files


class Job:
    """Work on a prepared state folder, which can be done again and again with a fault."""

    def __init__(self, site, *words):
        self.site, self.words, self.saved = site, words, site.folder / "saved"
        shutil.copytree(site.state, self.saved)
        self.old = view(site)
        log = site.write("calls", "")
        self.attempt(FAULT_LOG=str(log))
        self.calls, self.new, self.done = log.stat().st_size, view(site), contents(site)

    def moments(self, count):
        """Half of them lie in the last calls, around the commit."""
        chance = random.Random(os.environ.get("SEED", "1"))
        return [chance.randint(1 if turn % 2 else max(1, self.calls - 60), self.calls) for turn in range(count * EFFORT)]

    def attempt(self, **fault):
        shutil.rmtree(self.site.state)
        shutil.copytree(self.saved, self.site.state)
        usual = self.site.environment
        self.site.environment = {**usual, **fault, "LD_PRELOAD": f"{SHIM} {usual.get('LD_PRELOAD', '')}"}
        try:
            return self.run()
        finally:
            self.site.environment = usual

    def run(self):
        return self.site.run(*self.words)

    def finish(self):
        if view(self.site) != self.new:
            self.site.run(*self.words, status=0)
        self.site.run("import", status=0)

    def check_and_finish(self, moment):
        """Whether the job had taken effect."""
        found = view(self.site)
        assert found in (self.old, self.new), moment
        assert self.site.sql("PRAGMA integrity_check") == [("ok",)], moment
        self.finish()
        assert contents(self.site) == self.done, moment
        return found == self.new


class Pruning(Job):
    def run(self):
        with self.site.start("daemon") as daemon:
            try:
                wait_until(lambda: daemon.poll() is not None or self.is_pruned())
                daemon.terminate()
                daemon.communicate(timeout=30)
            finally:
                daemon.kill()
        return daemon

    def is_pruned(self):
        """Half of the offers keep an old row for its texts."""
        return self.site.sql("SELECT count(*), (SELECT count(*) FROM runs) FROM versions") == [(3000, 2)]

    def finish(self):
        assert self.is_pruned() or self.run().returncode == 0


def importing(site, **fields):
    site.catalog(offers(300, gtin=gtin))
    site.deliver(offers(300, gtin=gtin, **fields))
    site.write("acme.feed", csv(offers(300, start=20, gtin=gtin, price="11.00", **fields)))
    return Job(site, "import", "acme")


def importing_in_parts(site):
    """So much that its versions are staged on the second thread."""
    return importing(site, description="words " * 2500)


def rematching(site):
    site.catalog(offers(300, gtin=gtin))
    site.deliver(offers(300, gtin=gtin))
    site.catalog(offers(300, start=20, gtin=gtin))
    return Job(site, "import", "catalog")


def approving(site):
    site.deliver(offers(600))
    assert site.deliver(offers(200, start=500, price="11.00"))["outcome"] == "held"
    return Job(site, "approve", "acme")


def pruning(site):
    site.configure('[history]\nkeep = "10d"\n[schedule]\nstart = "03:00"\nstop = "03:01"')
    for day, price in (("01", "10.00"), ("02", "11.00"), ("03", "12.50"), ("20", "12.50")):
        site.set_clock(f"2099-03-{day} 12:00:00")
        site.deliver(offers(2000, price=price, description=lambda n: price * (n % 2)))
    return Pruning(site)


@pytest.mark.parametrize("prepare, count", [(importing, 70), (importing_in_parts, 20), (rematching, 30), (approving, 60)])
def test_a_kill_leaves_the_old_offers_or_the_new_and_nothing_else(site, prepare, count):
    job, took_effect = prepare(site), set()
    for moment in job.moments(count):
        assert job.attempt(FAULT="kill", FAULT_AT=str(moment)).returncode == -signal.SIGKILL, moment
        took_effect.add(job.check_and_finish(moment))
    assert took_effect == {False, True}


def test_a_kill_while_pruning_changes_no_offer_and_the_next_start_finishes_it(site):
    job, statuses = pruning(site), set()
    for moment in job.moments(6):
        statuses.add(job.attempt(FAULT="kill", FAULT_AT=str(moment)).returncode)
        assert job.check_and_finish(moment)
    assert -signal.SIGKILL in statuses and len(job.new) == 2000


@pytest.mark.parametrize("fault", ["full", "error"])
@pytest.mark.parametrize("prepare", [importing, importing_in_parts, approving])
def test_a_failing_disk_is_named_keeps_the_old_offers_and_needs_no_help_afterwards(site, prepare, fault):
    job, failures = prepare(site), 0
    for moment in job.moments(10):
        done = job.attempt(FAULT=fault, FAULT_AT=str(moment))
        said, took_effect = done.stdout + done.stderr, job.check_and_finish(moment)
        failures += done.returncode != 0
        if done.returncode == 0:
            assert took_effect, (moment, said)
        else:
            assert done.returncode == 1 and ("storage_failed" in said or "disk" in said), (moment, said)
            # A commit whose last sync fails may have reached the disk all the same.
            assert not took_effect or fault == "error", (moment, said)
    assert failures > 0


def test_a_full_disk_during_a_download_is_not_blamed_on_the_shop(site, web):
    site.shop(url=web.serve(csv(offers(3)), csv(offers(50_000, price="11.00"))))
    site.fetch()
    site.environment.update(LD_PRELOAD=SHIM, FAULT="full", FAULT_AT="20")
    assert codes(site.fetch()) == ["storage_failed"] and len(view(site)) == 3
    del site.environment["FAULT"]
    assert site.fetch()["outcome"] == "published"
