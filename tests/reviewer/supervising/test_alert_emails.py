"""Alerts as a real mail server on loopback receives them, with the settings that an operator would give."""

import asyncio
import os
import runpy
import ssl
import threading
from email import message_from_bytes, policy

import pytest
import trustme
from aiosmtpd.smtp import SMTP, AuthResult

from reviewer import settings as app_settings
from reviewer.jobs import chores
from reviewer.models import Alert
from reviewer.services.supervision import alerts
from tests.reviewer.supervising.helpers import GOOD, arrive, review

# aiosmtpd does not see that a whole connection is encrypted, and reads a member that it has deprecated.
pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data", "ignore:Requiring AUTH")


class Mailbox:
    def __init__(self):
        self.received, self.logins, self.reply, self.password = [], [], "250 OK", b"p@ss:word"

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("gone@"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if self.reply.startswith("250"):
            self.received.append((envelope, message_from_bytes(envelope.content, policy=policy.default)))
        return self.reply

    def authenticate(self, server, session, envelope, mechanism, given):
        self.logins.append(given.login)
        return AuthResult(success=given.password == self.password, handled=False)


@pytest.fixture
def mail_server(settings, monkeypatch, tmp_path, make_user):
    """Starts one, and points the app at it through AUTOREVIEW_SMTP_URL."""
    make_user("ada", "admin", email="ada@example.org")
    loop, servers = asyncio.new_event_loop(), []
    thread = threading.Thread(target=loop.run_forever)
    thread.start()

    def start(scheme="smtp", trusted=True):
        box, tls = Mailbox(), None
        if scheme == "smtps":
            authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            authority.issue_cert("127.0.0.1").configure_cert(tls)
            (authority if trusted else trustme.CA()).cert_pem.write_to_path(tmp_path / "ca.pem")
            monkeypatch.setenv("SSL_CERT_FILE", os.fspath(tmp_path / "ca.pem"))
        options = {"authenticator": box.authenticate, "auth_required": True, "auth_require_tls": False}
        listening = loop.create_server(
            lambda: SMTP(box, hostname="localhost", loop=loop, **options), "127.0.0.1", 0, ssl=tls
        )
        servers.append(asyncio.run_coroutine_threadsafe(listening, loop).result())
        port = servers[-1].sockets[0].getsockname()[1]
        monkeypatch.setenv("AUTOREVIEW_SMTP_URL", f"{scheme}://app:p%40ss%3Aword@127.0.0.1:{port}")
        monkeypatch.setenv("AUTOREVIEW_URL", "https://review.example.org")
        monkeypatch.setattr("django.core.mail.utils.DNS_NAME._fqdn", "localhost", raising=False)
        for name, value in runpy.run_path(app_settings.__file__).items():
            if "EMAIL" in name or name == "PUBLIC_URL":
                setattr(settings, name, value)
        return box

    yield start
    for server in servers:
        loop.call_soon_threadsafe(server.close)
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    for task in (connections := asyncio.all_tasks(loop)):
        task.cancel()
    if connections:
        loop.run_until_complete(asyncio.wait(connections))
    loop.close()


@pytest.mark.parametrize("scheme", ["smtp", "smtps"])
def test_a_pause_reaches_each_admin_once_and_quotes_no_call(mail_server, scheme, model, reviewer, make_user):
    box = mail_server(scheme)
    make_user("bo", "admin", email="bo@example.org")
    make_user("left", "admin", email="gone@example.org")
    make_user("off", "admin", email="off@example.org", is_active=False)
    make_user("sue", "supervisor", email="sue@example.org")
    review(arrive(6, audit=True), reviewer, "XY1234")
    chores.monitor()
    chores.monitor()

    ((envelope, email),) = box.received
    assert sorted(envelope.rcpt_tos) == ["ada@example.org", "bo@example.org"]
    assert (envelope.mail_from, box.logins) == ("autoreview@review.example.org", [b"app"])
    assert email["Subject"] == "Auto Review: Approval is paused"
    body = email.get_content()
    assert "6 wrong among 6 values" in body
    assert "https://review.example.org/approval/" in body
    assert not any(secret in body for secret in (GOOD, "XY1234", "Alder", "Harborline"))


@pytest.mark.parametrize("fault", [{"reply": "451 Try later"}, {"password": b"changed"}])
def test_what_the_server_refuses_is_sent_once_it_takes_it(mail_server, fault):
    box = mail_server()
    Alert.objects.create(kind="webhook_off", message="“Zoë’s” answered 410.")
    with pytest.MonkeyPatch.context() as patch:
        for name, value in fault.items():
            patch.setattr(box, name, value)
        alerts.alerts_email()
    assert (box.received, Alert.objects.get().emailed_at) == ([], None)
    alerts.alerts_email()
    alerts.alerts_email()
    assert [email.get_content().splitlines()[0] for _, email in box.received] == ["“Zoë’s” answered 410."]


def test_a_server_with_an_untrusted_certificate_gets_neither_password_nor_alert(mail_server):
    box = mail_server("smtps", trusted=False)
    Alert.objects.create(kind="flag_rate", message="Up it went.")
    alerts.alerts_email()
    assert (box.logins, box.received, Alert.objects.get().emailed_at) == ([], [], None)
