"""Debian's PostgreSQL, run from its unpacked package on loopback."""

import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import psycopg2

from smtp import free_port
from world import wait_until


class Postgres:
    """It refuses to run as root, so root runs a copy of it as `nobody`."""

    def __init__(self, settings=("fsync=off", "shared_buffers=16MB")):
        self.folder, self.port = Path(tempfile.mkdtemp()), free_port()
        self.url = f"postgresql://site@127.0.0.1:{self.port}/postgres"
        self.settings, self.process = settings, None
        package, self.user = Path(os.environ["POSTGRESQL"]), {}
        if os.geteuid() == 0:
            package = shutil.copytree(package, self.folder / "package", symlinks=True,
                                      ignore=shutil.ignore_patterns("bitcode", "doc", "locale", "man"))
            shutil.chown(self.folder, "nobody")
            self.user = {"user": "nobody", "group": "nogroup", "extra_groups": []}
        self.programs, = package.glob("usr/lib/postgresql/*/bin")

    def __enter__(self):
        subprocess.run([self.programs / "initdb", "--no-sync", "--no-locale", "-Eutf8", "-Atrust", "-Usite", "data"],
                       cwd=self.folder, check=True, stdout=subprocess.DEVNULL, **self.user)
        self.start()
        return self

    def __exit__(self, *_):
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()
        shutil.rmtree(self.folder)

    def start(self):
        def is_up():
            if self.process is None or self.process.poll() is not None:  # It gives up while a killed one has not gone.
                self.process = subprocess.Popen(
                    [self.programs / "postgres", "-Ddata", "-h127.0.0.1", f"-p{self.port}", "-k", "",
                     "--log_min_messages=panic", *(f"--{setting}" for setting in self.settings)],
                    cwd=self.folder, **self.user)
            with contextlib.suppress(psycopg2.OperationalError), self.connect():
                return True

        wait_until(is_up, 120)

    def kill(self):
        pid = self.process.pid
        self.process.send_signal(signal.SIGSTOP)
        for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            os.kill(int(child), signal.SIGKILL)
        self.process.kill()
        self.process.wait()

    @contextlib.contextmanager
    def pooler(self, mode):
        """Runs PgBouncer in front of it, and gives its port."""
        port = free_port()
        (self.folder / "users").write_text('"site" ""\n')
        (self.folder / "pool.ini").write_text(
            f"[databases]\npostgres = host=127.0.0.1 port={self.port}\n[pgbouncer]\nlisten_addr = 127.0.0.1\n"
            f"listen_port = {port}\nunix_socket_dir =\nauth_type = trust\nauth_file = users\npool_mode = {mode}\n")
        with subprocess.Popen([self.programs.parents[3] / "sbin/pgbouncer", "pool.ini"], cwd=self.folder,
                              **self.user) as process:
            try:
                yield port
            finally:
                process.kill()

    def connect(self):
        connection = psycopg2.connect(self.url, options="-c search_path=pricefeed")
        connection.autocommit = True
        return contextlib.closing(connection)

    def sql(self, query, parameters=None):
        """Gives None while the sink has not made its schema."""
        with self.connect() as connection, connection.cursor() as cursor:
            with contextlib.suppress(psycopg2.errors.UndefinedTable):
                cursor.execute(query, parameters)
                return cursor.fetchall() if cursor.description else []

    def sink(self, settings=""):
        return f'[sinks.site]\ntype = "postgresql"\nurl = "{self.url}"\n{settings}\n'
