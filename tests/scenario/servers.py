"""Real servers on loopback."""

import asyncio
import contextlib
import http.server
import re
import ssl
import subprocess
import threading
import time
from dataclasses import dataclass, field

import asyncssh
from pyftpdlib.authorizers import DummyAuthorizer
from pyftpdlib.handlers import FTPHandler, TLS_DTPHandler, TLS_FTPHandler
from pyftpdlib.ioloop import IOLoop
from pyftpdlib.servers import FTPServer

USER, PASSWORD = "shop", "open-sesame"


def certificate(folder, address="127.0.0.1"):
    """Makes a self-signed certificate, and returns the file that holds it and its key."""
    path = folder / f"{address}.pem"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                    "-subj", "/CN=test", "-addext", f"subjectAltName=IP:{address}", "-keyout", path, "-out", path],
                   check=True, capture_output=True)
    return path


def tls_context(pem):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    return context


@dataclass
class Reply:
    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)

    def __call__(self, request):
        body = self.body.encode() if isinstance(self.body, str) else self.body
        conditions = (("ETag", "If-None-Match"), ("Last-Modified", "If-Modified-Since"))
        fresh = any(ours in self.headers and request.headers[theirs] == self.headers[ours]
                    for ours, theirs in conditions)
        request.answered = 304 if fresh else self.status
        request.send_response(request.answered)
        for name, value in {"Content-Length": len(body), **self.headers}.items():
            request.send_header(name, str(value))
        request.end_headers()
        if not fresh:
            request.wfile.write(body)


def redirect(location):
    return Reply(status=302, headers={"Location": location})


class WebServer(http.server.ThreadingHTTPServer):
    """Answers each path with its scripted replies in turn, and with the last from then on."""

    request_queue_size = 128

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.time = time.monotonic()
            self.server.requests.append(self)
            path = re.sub("%..", lambda code: code[0].upper(), self.path)
            replies = self.server.scripts.get(path, [Reply(status=404)])
            with contextlib.suppress(OSError):
                (replies.pop(0) if len(replies) > 1 else replies[0])(self)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    def __init__(self, address="127.0.0.1", pem=None):
        super().__init__((address, 0), self.Handler)
        if pem:
            self.socket = tls_context(pem).wrap_socket(self.socket, server_side=True)
        self.origin = f"{'https' if pem else 'http'}://{address}:{self.server_port}"
        self.scripts, self.requests, self.closing = {}, [], threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def serve(self, *replies, path="/feed"):
        self.scripts[path] = [reply if callable(reply) else Reply(reply) for reply in replies]
        return self.origin + path

    def hang(self, request):
        self.closing.wait()

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


@contextlib.contextmanager
def ftp_server(folder, pem=None, implicit=False, is_open=False):
    """Yields its port. With a certificate it insists on TLS."""
    class EarlyHandshake(TLS_DTPHandler):
        def readable(self):  # pyftpdlib hangs up on a client that, like curl, starts TLS before it sends RETR.
            return self._ssl_accepting

    class Handler(TLS_FTPHandler if pem else FTPHandler):
        dtp_handler = EarlyHandshake if pem else FTPHandler.dtp_handler
        authorizer = DummyAuthorizer()
        auth_failed_timeout = 0.01
        certfile = str(pem)
        tls_control_required = tls_data_required = True

        def handle(self):
            if implicit:
                self.secure_connection(self.ssl_context)
            else:
                super().handle()

        def handle_ssl_established(self):
            if implicit:
                super().handle()

    Handler.authorizer.add_user(USER, PASSWORD, str(folder))
    Handler.authorizer.add_anonymous(str(folder)) if is_open else None
    server = FTPServer(("127.0.0.1", 0), Handler, ioloop=IOLoop())
    stop = threading.Event()

    def serve():
        while not stop.is_set():
            server.ioloop.loop(0.01, blocking=False)
        server.close_all()

    thread = threading.Thread(target=serve)
    thread.start()
    try:
        yield server.address[1]
    finally:
        stop.set()
        thread.join()


@contextlib.contextmanager
def sftp_server(folder, host_key, client_key=None, **options):
    """Yields its port, and the list of passwords that it was sent."""
    passwords = []

    class Server(asyncssh.SSHServer):
        def password_auth_supported(self):
            return True

        def validate_password(self, username, password):
            passwords.append(password)
            return (username, password) == (USER, PASSWORD)

        def public_key_auth_supported(self):
            return client_key is not None

        def validate_public_key(self, username, key):
            return key.public_data == client_key.public_data

    async def listen():
        return await asyncssh.listen("127.0.0.1", 0, server_host_keys=[host_key], server_factory=Server, **options,
                                     sftp_factory=lambda channel: asyncssh.SFTPServer(channel, chroot=bytes(folder)))

    loop = asyncio.new_event_loop()
    server = loop.run_until_complete(listen())
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    try:
        yield server.sockets[0].getsockname()[1], passwords
    finally:
        loop.call_soon_threadsafe(server.close)
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
