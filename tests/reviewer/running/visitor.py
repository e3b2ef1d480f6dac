"""A person at a running server, with no browser."""

import re
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener


class Visitor:
    def __init__(self, url, name, password):
        self.url, self.opener = url, build_opener(ProxyHandler({}), HTTPCookieProcessor())
        token = re.search(r'csrfmiddlewaretoken" value="(\w+)', self.page("/login/"))[1]
        form = {"username": name, "password": password, "csrfmiddlewaretoken": token}
        self.fetch("/login/", urlencode(form).encode())

    def fetch(self, path, body=None):
        with self.opener.open(self.url + path, body, timeout=60) as reply:
            return reply.read()

    def page(self, path):
        return self.fetch(path).decode()
