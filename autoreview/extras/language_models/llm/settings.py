"""Where the LLM is, and how much may be asked of it."""

from pathlib import Path
from typing import Self

from pydantic import AnyHttpUrl, Field, SecretStr

from autoreview.extras.environment import Variables

PREFIX = "AUTOREVIEW_LLM_"
NOT_CONFIGURED = f"No LLM is configured: set {PREFIX}URL and {PREFIX}MODEL."


class Settings(Variables, env_prefix=PREFIX, frozen=True):
    """Each is an environment variable: `timeout_s` is AUTOREVIEW_LLM_TIMEOUT_S."""

    url: AnyHttpUrl
    model: str
    key: SecretStr = SecretStr("none")
    tuned_model: str | None = None  # a hosted model tuned on the exported verification examples
    timeout_s: float = Field(20, gt=0, allow_inf_nan=False)
    retries: int = Field(2, ge=0, le=10)
    concurrency: int = Field(4, ge=1, le=256)
    reply_tokens: int = Field(512, ge=1)
    daily_tokens: int = Field(5_000_000, ge=0)  # the spending cap, for each day in UTC
    cache: Path | None = None  # for the command line; the web app keeps replies in Postgres

    @classmethod
    def from_environment(cls) -> Self | None:
        """None when no LLM is configured. Raises `InputError` naming a setting that is missing or wrong."""
        return cls.read() if cls.given().keys() & {"url", "model"} else None
