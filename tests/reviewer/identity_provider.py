"""An OpenID Connect provider on loopback, `oidc-provider-mock`, which a test can have misbehave."""

import json
import threading

import flask
import jinja2
import jwt
import oidc_provider_mock
import pytest
import requests
from cryptography.hazmat.primitives.asymmetric import rsa
from jwt.algorithms import RSAAlgorithm
from werkzeug.serving import make_server

from reviewer.runtime.environment import SingleSignOn

PLAIN_PAGE = "<!doctype html><title>Provider</title>{% block content %}{% endblock %}"


class Provider:
    def __init__(self):
        app = oidc_provider_mock.app(require_client_registration=True, require_nonce=True)
        plain = jinja2.DictLoader({"_base.html": PLAIN_PAGE})  # its own loads styles from a CDN
        app.jinja_loader = jinja2.ChoiceLoader([plain, app.jinja_loader])
        app.after_request(self._alter)
        self.server = make_server("127.0.0.1", 0, app, threaded=True)
        self.url = f"http://127.0.0.1:{self.server.port}"
        self.behave()

    def behave(self):
        self.claims = {}  # laid over the ID token's
        self.forges = False  # whether a key that it has not published signs the ID token
        self.replies = {}  # by path, laid over its JSON
        self.id_token = None  # the last one issued

    def knows(self, subject, *groups, **claims):
        claims = {"preferred_username": subject, "groups": groups, **claims}
        requests.put(f"{self.url}/users/{subject}", json=claims).raise_for_status()

    def register(self, app_url):
        """The variables for an app at this address."""
        wanted = {"redirect_uris": [f"{app_url}/login/sso/callback/"]}
        wanted["token_endpoint_auth_method"] = "client_secret_post"
        client = requests.post(f"{self.url}/oauth2/clients", json=wanted).json()
        return {
            "AUTOREVIEW_OIDC_ISSUER": self.url,
            "AUTOREVIEW_OIDC_CLIENT_ID": client["client_id"],
            "AUTOREVIEW_OIDC_CLIENT_SECRET": client["client_secret"],
            "AUTOREVIEW_OIDC_NAME": "Alder ID",
        }

    def _alter(self, response):
        if response.status_code != 200 or not response.is_json:
            return response
        reply = response.json
        if "id_token" in reply and (self.claims or self.forges):
            secret = flask.g.oidc_provider_mock_storage.jwk.as_dict(is_private=True)
            if self.forges:
                secret = RSAAlgorithm.to_jwk(rsa.generate_private_key(65537, 2048), as_dict=True)
            token = jwt.decode_complete(reply["id_token"], options={"verify_signature": False})
            claims, key = token["payload"] | self.claims, jwt.PyJWK(secret)
            reply["id_token"] = jwt.encode(claims, key, headers=token["header"])
        self.id_token = reply.get("id_token", self.id_token)
        response.data = json.dumps(reply | self.replies.get(flask.request.path, {}))
        return response


@pytest.fixture(scope="module")
def running_provider():
    provider = Provider()
    thread = threading.Thread(target=provider.server.serve_forever, args=[0.02])
    thread.start()
    yield provider
    provider.server.shutdown()
    thread.join()


@pytest.fixture
def provider(running_provider, request, settings, monkeypatch):
    """Set up as the app's, for the live server if the test has one."""
    monkeypatch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
    is_live = "live_server" in request.fixturenames
    app_url = request.getfixturevalue("live_server").url if is_live else "http://testserver"
    running_provider.behave()
    settings.SINGLE_SIGN_ON = SingleSignOn(**running_provider.register(app_url))
    return running_provider
