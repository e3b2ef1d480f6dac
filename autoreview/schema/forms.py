"""Field definitions: what each field is, and how the bot asks for it."""

import codecs
import re
import tomllib
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BaseModel, Field, StringConstraints, ValidationError, field_validator, model_validator

from autoreview.schema import patterns
from autoreview.schema.calls import MAX_FIELDS, MAX_NESTING, MAX_TEXT_CHARS, TOO_DEEP, Id, check_storable
from autoreview.schema.errors import InputError, describe

T = TypeVar("T")
# Each has a module of the same name in `autoreview.kinds`. New ones go last: saved baselines count them.
KindName = Literal[
    "code", "name", "date", "boolean", "money", "percent", "number", "phone", "email", "choice", "text"
]
Locale = Literal["en-US", "en-GB"]
Phrase = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"\w", max_length=200)]
Precision = Annotated[float, Field(ge=0.5, lt=1)]

DEFAULT_PRECISION = 0.99
MAX_FIELDS_FILE_BYTES = 1_000_000
MAX_PHRASES = 100  # triggers or qualifiers of one field
MAX_CHOICES = 1_000
TOO_MANY_FIELDS = f"at most {MAX_FIELDS:,} fields can be defined"
_KEPT_FORMS = 16
# tomllib's time and memory grow with the square of the parts of a dotted key.
_DEEP_KEY = re.compile(
    rb"""(?m)(?:^|[{,])[ \t\[]*+(?:(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+){%d}"""
    % MAX_NESTING
)


class FieldDefinition(BaseModel, frozen=True, extra="forbid"):
    kind: KindName
    triggers: Annotated[tuple[Phrase, ...], Field(max_length=MAX_PHRASES)] = ()
    qualifiers: Annotated[tuple[Phrase, ...], Field(max_length=MAX_PHRASES)] = ()
    pattern: Annotated[str, Field(max_length=patterns.MAX_PATTERN_CHARS)] | None = None
    choices: Annotated[tuple[Phrase, ...], Field(max_length=MAX_CHOICES)] = ()
    label: Annotated[str, Field(max_length=MAX_TEXT_CHARS)] = ""
    help: Annotated[str, Field(max_length=MAX_TEXT_CHARS)] = ""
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
        if pattern:
            patterns.compiled(pattern)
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


def per_form(derive: Callable[[Form], T]) -> Callable[[Form], T]:
    """Keeps the results for the last few forms, which cannot be hashed. Equal forms share one."""
    kept: list[tuple[Form, T]] = []

    @wraps(derive)
    def cached(form: Form) -> T:
        nonlocal kept
        known = kept  # another thread may replace it
        for other, result in known:
            if other is form:
                return result
        twin = next((k for k in known if k[0] == form and list(k[0].fields) == list(form.fields)), None)
        result = twin[1] if twin else derive(form)
        kept = [(form, result), *(entry for entry in known if entry is not twin)][:_KEPT_FORMS]
        return result

    return cached


def parse_form(content: bytes, source: str = "fields") -> Form:
    """Read a TOML file's bytes; raises `InputError` naming `source`, the place and the cause."""
    try:
        return Form.model_validate(_parsed(content))
    except UnicodeDecodeError:
        raise InputError(f"{source}: not UTF-8 text; save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        pasted = any(mark.encode() in content for mark in "“”\xa0")
        hint = "; look for curly quotes or no-break spaces" if pasted else ""
        raise InputError(f"{source}: not valid TOML: {error}{hint}") from None
    except ValidationError as error:
        raise InputError(f"{source}: {describe(error)}") from None
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    except ValueError:
        raise InputError(f"{source}: not valid TOML: a number has too many digits") from None


def _parsed(content: bytes) -> dict[str, Any]:
    if len(content) > MAX_FIELDS_FILE_BYTES:
        raise InputError(f"a fields file has at most {MAX_FIELDS_FILE_BYTES // 10**6} MB")
    if _DEEP_KEY.search(content.removeprefix(codecs.BOM_UTF8)):
        raise InputError(TOO_DEEP)
    try:
        given = tomllib.loads(content.decode("utf-8-sig"))
    except RecursionError:
        raise InputError(TOO_DEEP) from None
    check_storable(given)
    if isinstance(given.get("fields"), dict) and len(given["fields"]) > MAX_FIELDS:
        raise InputError(TOO_MANY_FIELDS)
    return given


def load_form(path: Path) -> Form:
    try:
        with path.open("rb") as file:
            return parse_form(file.read(MAX_FIELDS_FILE_BYTES + 1), str(path))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
