"""Debian's RabbitMQ, run from its unpacked packages on loopback."""

import contextlib
import json
import os
import re
import signal
import subprocess
import time
from pathlib import Path

import pika

from smtp import free_port
from world import wait_until


class Broker:
    def __init__(self, folder):
        root = Path(os.environ["RABBITMQ"]) / "usr/lib"
        self.folder, self.port = folder, free_port()
        self.url = f"amqp://guest:guest@127.0.0.1:{self.port}"
        self.script, = root.glob("rabbitmq/lib/rabbitmq_server-*/sbin/rabbitmq-server")
        self.epmd, = root.glob("erlang/erts-*/bin/epmd")
        folder.mkdir()
        (folder / "rabbitmq.conf").write_text(
            f"listeners.tcp.1 = 127.0.0.1:{self.port}\ndistribution.listener.interface = 127.0.0.1\n")
        (folder / "erl").write_text((root / "erlang/bin/erl").read_text().replace("/usr/lib/", f"{root}/"))
        (folder / "erl").chmod(0o755)
        self.environment = {
            "PATH": f"{folder}:/usr/bin:/bin", "HOME": str(folder),
            "ERL_EPMD_ADDRESS": "127.0.0.1", "ERL_EPMD_PORT": str(free_port()), "LANG": "C.UTF-8",
            "RABBITMQ_NODENAME": "test@localhost", "RABBITMQ_DIST_PORT": str(free_port()),
            "RABBITMQ_CONFIG_FILE": str(folder / "rabbitmq.conf"), "RABBITMQ_CONF_ENV_FILE": str(folder / "none"),
            "RABBITMQ_MNESIA_BASE": str(folder), "RABBITMQ_LOG_BASE": str(folder),
            "RABBITMQ_ENABLED_PLUGINS_FILE": str(folder / "plugins"),
        }

    def __enter__(self):
        self.names = subprocess.Popen([self.epmd], env=self.environment)
        self.process = None
        return self

    def __exit__(self, *_):
        self.kill()
        self.names.kill()
        self.names.wait()

    def start(self):
        def is_up():
            assert self.process.poll() is None
            with contextlib.suppress(pika.exceptions.AMQPError, OSError), self.channel():
                return True

        self.process = subprocess.Popen([self.script], env=self.environment, cwd=self.folder, start_new_session=True,
                                        stdin=subprocess.DEVNULL)
        wait_until(is_up, 180)

    def kill(self):
        if self.process and self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    @contextlib.contextmanager
    def channel(self):
        with pika.BlockingConnection(pika.URLParameters(self.url)) as connection:
            yield connection.channel()

    def has_saved_queue(self):
        """It writes a new queue's definition some seconds late, and a crash before that loses the queue whole."""
        log = self.folder / "test@localhost/LATEST.LOG"
        has_queue = re.search(rb"rabbit_durable_queue.{0,100}pricefeed", log.read_bytes(), re.S)
        return has_queue and time.time() - log.stat().st_mtime > 3  # Else the last record may be half written.

    def count(self, queue="pricefeed"):
        with self.channel() as channel:
            return channel.queue_declare(queue, durable=True).method.message_count

    def take(self, queue="pricefeed"):
        messages = []
        with self.channel() as channel:
            while (message := channel.basic_get(queue, auto_ack=True))[0]:
                assert message[1].delivery_mode == 2
                messages.append(json.loads(message[2]))
        return messages
