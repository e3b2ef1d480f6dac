"""Field definitions: what each field is, and how the bot asks for it."""

import re
import tomllib
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, StringConstraints, ValidationError, field_validator, model_validator

from autoreview.calls import Id
from autoreview.errors import InputError, describe

Kind = Literal[
    "code", "name", "date", "boolean", "money", "percent", "number", "phone", "email", "choice", "text"
]
Locale = Literal["en-US", "en-GB"]
Phrase = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"\w", max_length=200)]
Precision = Annotated[float, Field(ge=0.5, lt=1)]

DEFAULT_PRECISION = 0.99


class FieldDefinition(BaseModel, frozen=True, extra="forbid"):
    kind: Kind
    triggers: tuple[Phrase, ...] = ()
    qualifiers: tuple[Phrase, ...] = ()
    pattern: str | None = None
    choices: tuple[Phrase, ...] = ()
    label: str = ""
    help: str = ""
    critical: bool = False
    precision: Precision | None = None
    optional: bool = False

    @field_validator("kind", mode="before")
    @classmethod
    def _in_any_case(cls, kind: object) -> object:
        return kind.strip().lower() if isinstance(kind, str) else kind

    @field_validator("triggers", "qualifiers", mode="before")
    @classmethod
    def _one_or_many(cls, phrases: object) -> object:
        return [phrases] if isinstance(phrases, str) else phrases

    @field_validator("pattern")
    @classmethod
    def _compiles(cls, pattern: str | None) -> str | None:
        try:
            re.compile(pattern or "")
        except re.error as error:
            raise ValueError(f"not a regular expression ({error})") from None
        return pattern or None

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.kind == "choice" and not self.choices:
            raise ValueError("a choice field needs choices")
        if self.precision is not None and not self.critical:
            raise ValueError("only a critical field has its own precision; add critical = true")
        return self

    def reads_like(self, other: "FieldDefinition") -> bool:
        """Whether a certificate earned under `other` still covers this definition."""
        cosmetic = {"label", "help", "optional"}
        return self.model_dump(exclude=cosmetic) == other.model_dump(exclude=cosmetic)


class Form(BaseModel, frozen=True, extra="forbid"):
    """Every field that the bot may collect: the content of a `fields.toml`."""

    locale: Locale = "en-US"
    fields: dict[Id, FieldDefinition]

    @field_validator("locale", mode="before")
    @classmethod
    def _in_any_case(cls, locale: object) -> object:
        return {"en-us": "en-US", "en-gb": "en-GB"}.get(str(locale).lower().replace("_", "-"), locale)

    def label(self, name: str) -> str:
        return self.fields[name].label or name.replace("_", " ").capitalize()


def parse_form(content: bytes, source: str = "fields") -> Form:
    """Read a TOML file's bytes; raises `InputError` naming `source`, the place and the cause."""
    try:
        return Form.model_validate(tomllib.loads(content.decode("utf-8-sig")))
    except UnicodeDecodeError:
        raise InputError(f"{source}: not UTF-8 text; save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        pasted = any(mark.encode() in content for mark in "“”\xa0")
        hint = "; look for curly quotes or no-break spaces" if pasted else ""
        raise InputError(f"{source}: not valid TOML: {error}{hint}") from None
    except ValidationError as error:
        raise InputError(f"{source}: {describe(error)}") from None


def load_form(path: Path) -> Form:
    try:
        return parse_form(path.read_bytes(), str(path))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
