"""Forms: what each field is, which fields repeat in rows, and the rules across them."""

import codecs
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, wraps
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    Field,
    StringConstraints,
    ValidationError,
    field_validator,
    model_validator,
)

from autoreview.schema import patterns
from autoreview.schema.calls import (
    MAX_FIELDS,
    MAX_ID_CHARS,
    MAX_NESTING,
    MAX_TEXT_CHARS,
    TOO_DEEP,
    Call,
    Id,
    check_storable,
)
from autoreview.schema.errors import InputError, Mistake, describe
from autoreview.schema.rules import MAX_RULE_CHARS, ParsedRule, parse_rule

T = TypeVar("T")
# Each has a module of the same name in `autoreview.kinds`. New ones go last: saved baselines count them.
KindName = Literal[
    "code",
    "name",
    "date",
    "boolean",
    "money",
    "percent",
    "number",
    "phone",
    "email",
    "choice",
    "text",
    "address",
]
Locale = Literal["en-US", "en-GB"]


def _holding(pattern: str, wanted: str) -> AfterValidator:
    """pydantic's own check would quote the pattern to the user."""

    def check(text: str) -> str:
        if not re.search(pattern, text):
            raise ValueError(wanted)
        return text

    return AfterValidator(check)


Phrase = Annotated[
    str,
    StringConstraints(strip_whitespace=True, max_length=200),
    _holding(r"\w", "it needs at least one letter or digit"),
]
Precision = Annotated[float, Field(ge=0.5, lt=1)]

DEFAULT_FORM = "default"
DEFAULT_PRECISION = 0.99
MAX_FIELDS_FILE_BYTES = 1_000_000
MAX_PHRASES = 100  # triggers or qualifiers of one field
MAX_CHOICES = 1_000
MAX_NAME_CHARS = 60  # of a form or a group
MAX_FIELD_ID_CHARS = MAX_NAME_CHARS + 1 + MAX_ID_CHARS
MAX_RULES = 200
MAX_ROWS = 200  # of one group in one call
NAME_PATTERN = r"^\w[\w \-]*$"
Name = Annotated[
    str,
    StringConstraints(strip_whitespace=True, max_length=MAX_NAME_CHARS),
    _holding(NAME_PATTERN, "a name takes only letters, digits, spaces, hyphens and underscores"),
]
TOO_MANY_FIELDS = f"at most {MAX_FIELDS:,} fields can be defined"
_KEPT_FORMS = 64
IN_A_ROW = re.compile(r"([^.]+)\.(0|[1-9][0-9]{0,3})\.(.+)", re.DOTALL)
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
            raise Mistake(
                "a choice field needs choices",
                plainly="This kind needs choices, one per line.",
                about="choices",
            )
        if self.precision is not None and not self.critical:
            raise Mistake(
                "only a critical field has its own precision; add critical = true",
                plainly="Only a critical field has its own target. Tick Critical, or leave this empty.",
                about="precision",
            )
        return self

    def reads_like(self, other: "FieldDefinition") -> bool:
        """Whether a certificate earned under `other` still covers this definition."""
        cosmetic = {"label", "help", "optional"}
        return self.model_dump(exclude=cosmetic) == other.model_dump(exclude=cosmetic)


class Group(BaseModel, frozen=True, extra="forbid"):
    """Fields that repeat, row by row. Their names begin with the group's: `claims.paid`."""

    key: Id | None = None  # the member that names a row; known beforehand, so neither scored nor reviewed


class Rule(BaseModel, frozen=True, extra="forbid"):
    check: Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_RULE_CHARS)]


class Place(NamedTuple):
    """Where a value belongs in its form."""

    field: str
    row: int | None


class Form(BaseModel, frozen=True, extra="forbid", serialize_by_alias=True):
    """Every field that the bot may collect on one sort of call: the content of a `fields.toml`."""

    name: Name = Field(default=DEFAULT_FORM, alias="form")
    locale: Locale = "en-US"
    fields: dict[Id, FieldDefinition]
    groups: dict[Name, Group] = {}
    rules: Annotated[tuple[Rule, ...], Field(max_length=MAX_RULES)] = ()

    @field_validator("locale", mode="before")
    @classmethod
    def _in_any_case(cls, locale: object) -> object:
        return {"en-us": "en-US", "en-gb": "en-GB"}.get(str(locale).lower().replace("_", "-"), locale)

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        filled = set(map(self.group_of, self.fields)) if self.groups else set()
        for group in self.groups:
            if group not in filled:
                raise Mistake(
                    f'groups.{group}: it has no field; define one as [fields."{group}.NAME"]',
                    plainly=f"The group {group} needs a field whose name begins with “{group}.”.",
                )
            if (key := self.key_of(group)) and key not in self.fields:
                raise Mistake(
                    f'groups.{group}: its key is not defined; add [fields."{key}"]',
                    plainly=f"The group {group} needs a field called {key}, to name its rows.",
                )
        for field in self.fields if self.groups else ():
            if (found := IN_A_ROW.fullmatch(field)) and found[1] in self.groups:
                cause = f"a group's field has no row number; write {found[1]}.{found[3]}"
                raise Mistake(f"fields.{field}: {cause}", plainly=f"{field} cannot be a name: {cause}.")
        self.parsed_rules  # noqa: B018
        return self

    @property
    def parsed_rules(self) -> list[ParsedRule]:
        return _parsed_rules(self) if self.rules else []

    def label(self, field: str) -> str:
        own = field.partition(".")[2] if self.group_of(field) else field
        return self.fields[field].label or own.replace("_", " ").capitalize()

    def value_label(self, name: str) -> str:
        """With its row, counted from 1. A name that the form does not define stays as it is."""
        if not (place := self.place(name)):
            return name
        return self.label(place.field) + ("" if place.row is None else f", row {place.row + 1}")

    def field_id(self, field: str) -> str:
        """Tells the field from its namesakes in other forms."""
        return field_id(self.name, field)

    def group_of(self, field: str) -> str | None:
        group, dot, _ = field.partition(".")
        return group if dot and group in self.groups else None

    def key_of(self, group: str) -> str | None:
        """The field that names the group's rows."""
        key = self.groups[group].key
        return key and f"{group}.{key.removeprefix(f'{group}.')}"

    def is_key(self, field: str) -> bool:
        group = self.group_of(field)
        return group is not None and field == self.key_of(group)

    def place(self, name: str) -> Place | None:
        """`claims.0.paid` is row 0 of `claims.paid`. None for a name that the form does not define."""
        if not self.group_of(name):
            return Place(name, None) if name in self.fields else None
        found = IN_A_ROW.fullmatch(name)
        if found and int(found[2]) < MAX_ROWS and (field := f"{found[1]}.{found[3]}") in self.fields:
            return Place(field, int(found[2]))
        return None

    def definition(self, name: str) -> FieldDefinition | None:
        """That of a value, by its name in a call."""
        place = self.place(name)
        return self.fields[place.field] if place else None

    def value_name(self, field: str, row: int | None) -> str:
        """The inverse of `place`. A field outside any group has the same name in every row."""
        return field.replace(".", f".{row}.", 1) if row is not None and self.group_of(field) else field

    def rows(self, names: Iterable[str]) -> dict[str, list[int]]:
        """Each group's rows among the values with these names, in order."""
        rows: dict[str, set[int]] = {group: set() for group in self.groups}
        for place in filter(None, map(self.place, names)) if rows else ():
            if place.row is not None:
                rows[place.field.partition(".")[0]].add(place.row)
        return {group: sorted(numbers) for group, numbers in rows.items()}

    def worded_as(self, frozen: "Form") -> "Form":
        """With the labels and help of `frozen`. The reader reads them, so a certificate rests on them."""
        fields = dict(self.fields)
        for name in fields.keys() & frozen.fields.keys():
            old = frozen.fields[name]
            if fields[name] != old and fields[name].reads_like(old):
                fields[name] = fields[name].model_copy(update={"label": old.label, "help": old.help})
        return self if fields == self.fields else self.model_copy(update={"fields": fields})

    def reads_like(self, frozen: "Form", field: str) -> bool:
        """Whether a certificate earned under `frozen` still covers the field. It rests on its rules too."""
        if field not in frozen.fields or self.locale != frozen.locale:
            return False
        group, checks = self.group_of(field), {rule.check for rule in self.rules}
        return (
            self.fields[field].reads_like(frozen.fields[field])
            and group == frozen.group_of(field)
            and (group is None or self.key_of(group) == frozen.key_of(group))
            and all(rule.text in checks for rule in frozen.parsed_rules if field in rule.fields)
        )


def field_id(form_name: str, field: str) -> str:
    return field if form_name == DEFAULT_FORM else f"{form_name}:{field}"


class Forms:
    """The forms that one model or installation serves."""

    def __init__(self, forms: Iterable[Form]) -> None:
        self.by_name: dict[str, Form] = {}
        for form in forms:
            if self.by_name.setdefault(form.name, form) is not form:
                raise InputError(f'two forms are called "{form.name}"; name each with form = "…" in its file')
        if len(self.fields) < sum(len(form.fields) for form in self):
            raise InputError("a field of the default form is named as one of another form is, FORM:FIELD")

    @classmethod
    def of(cls, forms: "OneOrMoreForms") -> "Forms":
        return forms if isinstance(forms, Forms) else cls([forms] if isinstance(forms, Form) else forms)

    def __iter__(self) -> Iterator[Form]:
        return iter(self.by_name.values())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Forms) and self.by_name == other.by_name

    @cached_property
    def fields(self) -> dict[str, tuple[Form, str]]:
        """Each field's form and name, by its id."""
        return {form.field_id(field): (form, field) for form in self for field in form.fields}

    @cached_property
    def scored(self) -> dict[str, FieldDefinition]:
        """The definitions of all fields but the keys, by id."""
        return {id: form.fields[field] for id, (form, field) in self.fields.items() if not form.is_key(field)}

    @cached_property
    def default(self) -> Form:
        """It has no fields where every form has a name."""
        locale = next((form.locale for form in self), "en-US")
        return self.by_name.get(DEFAULT_FORM) or Form(locale=locale, fields={})

    @cached_property
    def merged(self) -> Form:
        """For values whose form is not known: every field, less those that two forms read otherwise."""
        if len(self.by_name) == 1:
            return next(iter(self))
        fields: dict[str, FieldDefinition] = {}
        named = [(name, definition) for form in self for name, definition in form.fields.items()]
        disputed = {name for name, one in named if fields.setdefault(name, one).kind != one.kind}
        return Form.model_construct(
            locale=self.default.locale,
            fields={name: definition for name, definition in fields.items() if name not in disputed},
            groups={name: group for form in self for name, group in form.groups.items()},
        )

    def named(self, name: str) -> Form:
        """The form of that name, or else the default one. With no name given, a lone form is the default."""
        if not name and len(filled := [form for form in self if form.fields]) == 1:
            return filled[0]
        return self.by_name.get(name) or self.default

    def label(self, field_id: str) -> str:
        """With its form's name, where there are several. An unknown id stays as it is."""
        if field_id not in self.fields:
            return field_id
        form, field = self.fields[field_id]
        is_plain = form.name == DEFAULT_FORM or sum(bool(other.fields) for other in self) == 1
        return form.label(field) if is_plain else f"{form.label(field)} ({form.name})"

    def for_call(self, call: Call) -> Form:
        return self.named(call.tag("form"))


OneOrMoreForms = Form | Forms | list[Form] | tuple[Form, ...]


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


@per_form
def _parsed_rules(form: Form) -> list[ParsedRule]:
    parsed = []
    for rule in form.rules:
        try:
            parsed.append(parse_rule(rule.check, form.fields))
            if len(groups := sorted(set(filter(None, map(form.group_of, parsed[-1].fields))))) > 1:
                raise ValueError(f"it mixes the rows of {' and '.join(groups)}")
        except ValueError as error:
            raise ValueError(f'the rule "{rule.check}": {error}') from None
    return parsed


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


def load_forms(paths: Iterable[Path]) -> Forms:
    return Forms(map(load_form, paths))
