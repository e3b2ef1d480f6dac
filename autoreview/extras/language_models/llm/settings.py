"""Where the LLM is, and how much may be asked of it."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from pydantic import AnyHttpUrl, BaseModel, Field, SecretStr, ValidationError

from autoreview.schema.errors import InputError

PREFIX = "AUTOREVIEW_LLM_"
NOT_CONFIGURED = f"No LLM is configured: set {PREFIX}URL and {PREFIX}MODEL."


class Settings(BaseModel, frozen=True):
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
    def from_environment(cls, environment: Mapping[str, str] = os.environ) -> Self | None:
        """None when no LLM is configured. Raises `InputError` naming a setting that is missing or wrong."""
        values = {name: environment.get(PREFIX + name.upper(), "").strip() for name in cls.model_fields}
        if not (values["url"] or values["model"]):
            return None
        try:
            return cls.model_validate({name: value for name, value in values.items() if value})
        except ValidationError as error:
            problem = error.errors(include_input=False)[0]
            raise InputError(f"{PREFIX}{str(problem['loc'][0]).upper()}: {problem['msg']}") from None
