"""Finds mistaken settings before they are used, since later errors reach the log without their messages.

No error here quotes a value, which may hold a password.
"""

import os
import zoneinfo
from urllib.parse import SplitResult, urlsplit

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from reviewer.runtime.home import Home, SetupError

ENCODE = " Percent-encode any of @ : / ? # % in the password."


def check_variables(home: Home) -> None:
    """Call before the settings are loaded."""
    database = "postgres://USER:PASSWORD@HOST/NAME." + ENCODE
    if (url := _parts(home, "DATABASE_URL", "postgres postgresql pgsql", database)) and not url.path[1:]:
        raise SetupError(f"DATABASE_URL names no database. It must look like {database}")
    _parts(home, "REDIS_URL", "redis rediss unix", "redis://:PASSWORD@HOST:6379/0." + ENCODE)
    _parts(home, "AUTOREVIEW_SMTP_URL", "smtp smtps", "smtp://USER:PASSWORD@HOST:587." + ENCODE)
    public = "https://review.example.org, with nothing after the host and port."
    url = _parts(home, "AUTOREVIEW_URL", "https http", public)
    if url and (not url.hostname or url.path.strip("/") or url.query or url.username):
        raise SetupError(f"AUTOREVIEW_URL must look like {public}")
    try:
        zoneinfo.ZoneInfo(os.environ.get("AUTOREVIEW_TIME_ZONE") or "UTC")
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        raise SetupError("AUTOREVIEW_TIME_ZONE must name a time zone, such as America/Denver.") from None


def _parts(home: Home, variable: str, schemes: str, example: str) -> SplitResult | None:
    if not (text := home.external_url(variable)):
        return None
    try:
        parts = urlsplit(text)
        # A bare / or # in a password ends the address early, and leaves the host in what follows.
        whole = parts.port != 0 and "@" not in parts.path and "#" not in text
    except ValueError:
        whole = False
    if not whole or text.partition("://")[0] not in schemes.split():
        raise SetupError(f"{variable} must look like {example}")
    return parts


def check_queue(home: Home) -> None:
    """A queue that refuses us will go on refusing. One that is only away is waited for by the workers."""
    if not (url := home.external_url("REDIS_URL")):
        return
    try:
        with redis.Redis.from_url(url, socket_timeout=3, retry=Retry(NoBackoff(), 0)) as client:
            client.ping()
    except (redis.AuthenticationError, redis.ResponseError) as error:
        raise SetupError(f"The queue refused the connection; check REDIS_URL. {error}") from None
    except redis.RedisError:
        return
