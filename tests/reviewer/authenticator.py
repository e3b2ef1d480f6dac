"""A person's authenticator app. Its codes come from another library than the one that checks them."""

import base64
import re
import time

from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP
from django.test import Client

from tests.reviewer.factories import PASSWORD


class Phone:
    def __init__(self, key):
        self.totp = TOTP(base64.b32decode(key), 6, SHA1(), 30)
        self.recovery_codes = []

    @classmethod
    def scanning(cls, page):
        return cls(re.search(r'id="key">(\w+)', page.text)[1])

    def code(self, steps_ahead=0):
        return self.totp.generate(time.time() + 30 * steps_ahead).decode()

    def unused_code(self):
        """The next one, since setting up has used the present one."""
        return self.code(1)


def log_in(name="rita", code=None, client=None, password=PASSWORD):
    """Returns the browser, with the last answer as `answer`."""
    client = client or Client()
    client.answer = client.post("/login/", {"username": name, "password": password})
    if code is not None and client.answer.status_code == 302:
        client.answer = client.post("/login/code/", {"code": code})
    return client


def is_in(client):
    return client.get("/calls/").status_code == 200


def enrol(client):
    phone = Phone.scanning(client.get("/account/second-factor/"))
    phone.first_code = phone.code()
    page = client.post("/account/second-factor/", {"code": phone.first_code}, follow=True)
    phone.recovery_codes = recovery_codes_on(page)
    return phone


def recovery_codes_on(page):
    return re.findall(r"<li>(\d{8})</li>", page.text)
