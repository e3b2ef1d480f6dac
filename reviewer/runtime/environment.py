"""Every environment variable that the app reads. Nothing here needs Django.

A mistaken one is named at once, since later errors reach the log without their messages. No error quotes
a value, which may hold a password: `SetupError` passes through pydantic as it is.
"""

import re
import zoneinfo
from pathlib import Path
from typing import Any, Self
from urllib.parse import SplitResult, urlsplit

from pydantic import Field, field_validator, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

BUCKET_URL = re.compile(r"s3://(?P<bucket>[A-Za-z0-9][\w.-]{1,254})(?P<prefix>(?:/[\w=-][\w.=-]*)*)/?", re.A)
MAX_ISSUER_CHARS = 200  # as in the column that ties an account to it
ENCODE = " Percent-encode any of @ : / ? # % in the password."


class SetupError(Exception):
    """The app cannot start as configured. The message says what to change."""


class _Variables(BaseSettings):
    """Making one reads the environment. An empty variable counts as unset."""

    model_config = SettingsConfigDict(
        case_sensitive=True, env_ignore_empty=True, frozen=True, hide_input_in_errors=True
    )

    @classmethod
    def _whole_number(cls, name: str, text: str, least: int, most: int) -> int:
        field = cls.model_fields[name]
        text = text.strip() or str(field.default)
        if not (re.fullmatch(r"[0-9]{1,18}", text) and least <= int(text) <= most):
            raise SetupError(f"{field.validation_alias} must be a whole number from {least:,} to {most:,}.")
        return int(text)


def _variable(name: str, default: Any = "") -> Any:
    return Field(default, validation_alias=name, validate_default=False, repr=False)


class Folders(_Variables):
    home: Path | None = _variable("AUTOREVIEW_HOME", None)
    user_data: Path | None = _variable("XDG_DATA_HOME", None)
    user_cache: Path | None = _variable("XDG_CACHE_HOME", None)


class Preferences(_Variables):
    secret_key: str = _variable("AUTOREVIEW_SECRET_KEY")
    time_zone: str = _variable("AUTOREVIEW_TIME_ZONE", "UTC")
    idle_minutes: int = _variable("AUTOREVIEW_IDLE_MINUTES", 15)
    train_timeout_s: int = _variable("AUTOREVIEW_TRAIN_TIMEOUT_S", 4 * 3600)
    email_from: str = _variable("AUTOREVIEW_EMAIL_FROM")
    log_messages: bool = _variable("AUTOREVIEW_LOG_MESSAGES", False)

    @field_validator("time_zone")
    @classmethod
    def _names_a_zone(cls, name: str) -> str:
        try:
            zoneinfo.ZoneInfo(name)
        except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
            raise SetupError("AUTOREVIEW_TIME_ZONE must name a time zone, such as America/Denver.") from None
        return name

    @field_validator("idle_minutes", mode="before")
    @classmethod
    def _within_a_day(cls, text: str) -> int:
        return cls._whole_number("idle_minutes", text, 3, 24 * 60)

    @field_validator("train_timeout_s", mode="before")
    @classmethod
    def _within_a_month(cls, text: str) -> int:
        return cls._whole_number("train_timeout_s", text, 1, 30 * 24 * 3600)

    @field_validator("log_messages", mode="before")
    @classmethod
    def _only_for_one(cls, text: str) -> bool:
        return text == "1"


class Addresses(_Variables):
    """Where the app and the systems around it are. Ask `Home.addresses`, since the demo ignores them."""

    public_url: str = _variable("AUTOREVIEW_URL")
    database_url: str = _variable("DATABASE_URL")
    redis_url: str = _variable("REDIS_URL")
    smtp_url: str = _variable("AUTOREVIEW_SMTP_URL")
    bucket_url: str = _variable("AUTOREVIEW_S3_URL")
    # boto reads these for itself, and would find their faults only when the first recording arrives.
    aws_endpoint: str = _variable("AWS_ENDPOINT_URL")
    aws_s3_endpoint: str = _variable("AWS_ENDPOINT_URL_S3")
    aws_key_id: str = _variable("AWS_ACCESS_KEY_ID")
    aws_secret: str = _variable("AWS_SECRET_ACCESS_KEY")

    @field_validator("public_url")
    @classmethod
    def _is_an_origin(cls, text: str) -> str:
        example = "https://review.example.org, with nothing after the host and port."
        url = _parts("AUTOREVIEW_URL", text, "https http", example)
        if not url.hostname or url.path.strip("/") or url.query or url.username:
            raise SetupError(f"AUTOREVIEW_URL must look like {example}")
        return text.rstrip("/")

    @field_validator("database_url")
    @classmethod
    def _names_a_database(cls, text: str) -> str:
        example = "postgres://USER:PASSWORD@HOST/NAME." + ENCODE
        if not _parts("DATABASE_URL", text, "postgres postgresql pgsql", example).path[1:]:
            raise SetupError(f"DATABASE_URL names no database. It must look like {example}")
        return text

    @field_validator("redis_url")
    @classmethod
    def _names_a_queue(cls, text: str) -> str:
        _parts("REDIS_URL", text, "redis rediss unix", "redis://:PASSWORD@HOST:6379/0." + ENCODE)
        return text

    @field_validator("smtp_url")
    @classmethod
    def _names_a_mail_server(cls, text: str) -> str:
        _parts("AUTOREVIEW_SMTP_URL", text, "smtp smtps", "smtp://USER:PASSWORD@HOST:587." + ENCODE)
        return text

    @model_validator(mode="after")
    def _reach_the_bucket(self) -> Self:
        if not self.bucket_url:
            return self
        keys = {"AWS_ACCESS_KEY_ID": self.aws_key_id, "AWS_SECRET_ACCESS_KEY": self.aws_secret}
        if not BUCKET_URL.fullmatch(self.bucket_url):
            raise SetupError(
                "AUTOREVIEW_S3_URL must be s3://BUCKET or s3://BUCKET/PREFIX, in letters, digits and "
                ". _ - /. The server's address goes in AWS_ENDPOINT_URL, "
                f"and the keys in {' and '.join(keys)}."
            )
        endpoints = {"AWS_ENDPOINT_URL": self.aws_endpoint, "AWS_ENDPOINT_URL_S3": self.aws_s3_endpoint}
        for name, endpoint in endpoints.items():
            if endpoint and not _is_endpoint(endpoint):
                raise SetupError(f"{name} must be an address such as https://s3.example.org:9000.")
        if len(missing := [name for name, key in keys.items() if not key]) == 1:
            raise SetupError(f"{missing[0]} is not set, though the other half of the key is.")
        return self


class SingleSignOn(_Variables):
    """The OpenID Connect provider. There is none without an issuer."""

    issuer: str = _variable("AUTOREVIEW_OIDC_ISSUER")
    client_id: str = _variable("AUTOREVIEW_OIDC_CLIENT_ID")
    client_secret: str = _variable("AUTOREVIEW_OIDC_CLIENT_SECRET")
    name: str = _variable("AUTOREVIEW_OIDC_NAME", "single sign-on")
    scopes: str = _variable("AUTOREVIEW_OIDC_SCOPES", "openid profile email")
    groups_claim: str = _variable("AUTOREVIEW_OIDC_GROUPS_CLAIM", "groups")
    login_minutes: int = _variable("AUTOREVIEW_OIDC_LOGIN_MINUTES", 8 * 60)

    @field_validator("issuer")
    @classmethod
    def _is_an_issuer(cls, text: str) -> str:
        example = "https://id.example.org/realms/staff, without /.well-known/. Only localhost may use http."
        url = _parts("AUTOREVIEW_OIDC_ISSUER", text, "https http", example)
        protected = url.scheme == "https" or url.hostname in ("localhost", "127.0.0.1", "::1")
        too_much = url.query or url.username or "/.well-known/" in text or len(text) > MAX_ISSUER_CHARS
        if too_much or not (url.hostname and protected):
            raise SetupError(f"AUTOREVIEW_OIDC_ISSUER must look like {example}")
        return text.rstrip("/")

    @field_validator("login_minutes", mode="before")
    @classmethod
    def _within_a_day(cls, text: str) -> int:
        return cls._whole_number("login_minutes", text, 5, 24 * 60)

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        needed = ("issuer", "client_id", "client_secret")
        missing = [name for name in needed if not getattr(self, name)]
        if 0 < len(missing) < len(needed):
            raise SetupError(f"Single sign-on also needs AUTOREVIEW_OIDC_{missing[0].upper()}.")
        return self


def _parts(variable: str, text: str, schemes: str, example: str) -> SplitResult:
    try:
        parts = urlsplit(text)
        # A bare / or # in a password ends the address early, and leaves the host in what follows.
        whole = parts.port != 0 and "@" not in parts.path and "#" not in text
    except ValueError:
        whole = False
    if not whole or text.partition("://")[0] not in schemes.split():
        raise SetupError(f"{variable} must look like {example}")
    return parts


def _is_endpoint(url: str) -> bool:
    from botocore.utils import is_valid_endpoint_url, is_valid_ipv6_endpoint_url

    try:
        parts = urlsplit(url)
        plain = parts.scheme in ("http", "https") and parts.username is None and parts.port != 0
    except ValueError:
        return False
    return plain and bool(is_valid_endpoint_url(url) or is_valid_ipv6_endpoint_url(url))
