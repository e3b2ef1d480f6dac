"""The app's style sheets for a downloaded file, which can fetch nothing."""

import re
from base64 import b64encode
from functools import cache
from pathlib import Path

from django.contrib.staticfiles import finders

SHEETS = ("base.css", "supervising.css")


@cache
def report_styles() -> str:
    """With the fonts inside them."""
    styles = "".join(_read(name).decode() for name in SHEETS)
    return re.sub(r'url\("([^"]+\.woff2)"\)', _embedded, styles)


def _embedded(link: re.Match[str]) -> str:
    return f'url("data:font/woff2;base64,{b64encode(_read(link[1])).decode()}")'


def _read(name: str) -> bytes:
    return Path(str(finders.find(f"reviewer/{name}"))).read_bytes()
