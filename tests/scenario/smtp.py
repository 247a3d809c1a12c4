"""A real SMTP server on loopback."""

import contextlib
import email.policy
import random
import socket

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from servers import PASSWORD, USER, tls_context
from world import wait_until

OPERATOR = "ops@site.example"


def free_port():
    """Below the ports that the kernel hands out, so that it stays free while its server restarts."""
    while True:
        with socket.socket() as probe, contextlib.suppress(OSError):
            probe.bind(("127.0.0.1", random.SystemRandom().randrange(10_000, 32_000)))
            return probe.getsockname()[1]


class Mailbox:
    """With a certificate it insists on TLS and a login. It refuses addresses that start with "gone",
    those in `greylisted` once, and mails about the shop "spam"."""

    def __init__(self, pem=None, implicit=False):
        self.mails, self.port, self.controller = [], free_port(), None
        self.settings = (f'[alert]\nsmtp = "{"smtps" if implicit else "smtp"}://127.0.0.1:{self.port}"\n'
                         f'from = "pricefeed@site.example"\nto = ["{OPERATOR}"]\nmin_free = 0\n')
        self.options, self.greylisted = {}, set()
        if pem:
            def check(_server, _session, _envelope, _mechanism, login):
                return AuthResult(success=login == (USER.encode(), PASSWORD.encode()), handled=False)

            self.options = {"authenticator": check, "auth_required": True, **(
                {"ssl_context": tls_context(pem), "auth_require_tls": False} if implicit else
                {"tls_context": tls_context(pem), "require_starttls": True})}

    async def handle_RCPT(self, _server, _session, envelope, address, _options):
        if address.startswith("gone"):
            return "550 No such user"
        if address in self.greylisted:
            self.greylisted.remove(address)
            return "451 Try again"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, _server, _session, envelope):
        mail = email.message_from_bytes(envelope.content, policy=email.policy.default)
        mail.recipients, mail.raw, mail.text = envelope.rcpt_tos, envelope.content, " ".join(mail.get_content().split())
        if "spam" in mail["Subject"]:
            return "554 Spam"
        self.mails.append(mail)
        return "250 OK"

    def to(self, address=OPERATOR):
        return [mail for mail in self.mails if address in mail.recipients]

    def wait_for(self, count, address=OPERATOR):
        wait_until(lambda: len(self.to(address)) >= count, 60)
        assert len(self.to(address)) == count
        return self.to(address)[-1]

    def __enter__(self):
        self.controller = Controller(self, hostname="127.0.0.1", port=self.port, ready_timeout=30, **self.options)
        self.controller.start()
        return self

    def __exit__(self, *_):
        self.controller.stop()
