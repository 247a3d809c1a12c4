"""The real daemon, with this end of systemd's notify socket."""

import contextlib
import signal
import socket
import threading
import uuid

from world import wait_until

ALWAYS = '[schedule]\nstart = "00:00"\nstop = "00:00"\nmin_interval = "0s"\n'


class Daemon:
    def __init__(self, site, **options):
        self.site, self.notices = site, []
        self.log_file = site.folder / "daemon.log"
        name = uuid.uuid4().hex
        self.socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self.socket.bind("\0" + name)
        threading.Thread(target=self.listen, daemon=True).start()
        environment = dict(site.environment)
        site.environment.update(NOTIFY_SOCKET="@" + name, WATCHDOG_USEC="400000", JOURNAL_STREAM="1:1")
        with open(self.log_file, "a") as log:
            self.process = site.start("daemon", stdout=log, stderr=log, **options)
        site.environment = environment

    def listen(self):
        with contextlib.suppress(OSError):
            while notice := self.socket.recv(4096):
                self.notices.append(notice.decode())

    def __enter__(self):
        wait_until(lambda: "READY=1" in self.notices or self.process.poll() is not None)
        assert self.process.poll() is None, self.log()
        return self

    def __exit__(self, failure, *_):
        try:
            if self.process.poll() is None and not failure:
                self.stop()
        finally:
            self.process.kill()
            self.process.wait()
            self.socket.shutdown(socket.SHUT_RDWR)
            self.socket.close()
            print(self.log())

    def log(self):
        return self.log_file.read_text()

    def stop(self):
        self.process.terminate()
        assert self.process.wait(5) == 0

    def reload(self):
        ready = self.notices.count("READY=1")
        self.process.send_signal(signal.SIGHUP)
        wait_until(lambda: self.notices.count("READY=1") > ready)

    def status(self):
        return next((notice for notice in reversed(self.notices) if notice.startswith("STATUS=")), "")

    def rounds(self, count, name="acme"):
        """Waits until the shop has been imported that many more times, from start to end."""
        def runs():
            return {run for run, in self.site.sql(f"SELECT run FROM runs JOIN feeds USING (feed) WHERE name='{name}'")}

        before = max(runs(), default=0)
        wait_until(lambda: sum(run > before for run in runs()) > count, 60)

    def turns(self, count):
        """Waits until the scheduler has shown that many more signs of life."""
        before = self.notices.count("WATCHDOG=1")
        wait_until(lambda: self.notices.count("WATCHDOG=1") >= before + count)
