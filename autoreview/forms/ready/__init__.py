"""Forms for the usual calls to insurers, to use as they are or to start from."""

from functools import cache
from importlib.resources import files

from autoreview.schema.forms import Form, parse_form

TITLES = {
    "benefits": "Benefits and eligibility",
    "claims": "Claim status",
    "prior_auth": "Prior authorisation",
}


def ready_text(name: str) -> str:
    return files(__name__).joinpath(f"{name}.toml").read_text()


@cache
def ready_form(name: str) -> Form:
    return parse_form(ready_text(name).encode(), name)
