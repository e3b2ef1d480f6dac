"""Drafts of the fields that the calls hold and the forms lack, for the set-up guide."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from pydantic import ValidationError

from autoreview.schema.calls import Call
from autoreview.schema.errors import InputError, explain
from autoreview.schema.forms import IN_A_ROW, MAX_NAME_CHARS, NAME_PATTERN, FieldDefinition, Form, Forms
from reviewer import engine
from reviewer.models import Installation

CallsByForm = dict[str, list[Call]]


@dataclass(frozen=True)
class Draft:
    form: str
    name: str
    definition: FieldDefinition
    in_group: bool = False  # the one that its name begins with
    is_key: bool = False
    is_sent: bool = True  # the bot sends values under this name; otherwise it is our guess, from a question


def calls_by_form(calls: Iterable[Call], forms: Forms) -> CallsByForm:
    """A call that names an unknown form wants it, unless the default one knows most of its fields."""
    by_form: CallsByForm = {}
    for call in calls:
        form, named = forms.for_call(call), call.tag("form")
        fits = 2 * sum(bool(form.place(name)) for name in call.fields) >= len(call.fields) and form.fields
        by_form.setdefault(named if _is_name(named) and not fits else form.name, []).append(call)
    return by_form


def _is_name(text: str) -> bool:
    return len(text) <= MAX_NAME_CHARS and bool(re.fullmatch(NAME_PATTERN, text))


def drafts(by_form: CallsByForm, forms: Forms) -> Iterator[Draft]:
    for name, calls in by_form.items():
        yield from _drafts(calls, _form(name, forms))


def _form(name: str, forms: Forms) -> Form:
    return forms.by_name.get(name) or Form(form=name, locale=forms.default.locale, fields={})


def _drafts(calls: Sequence[Call], form: Form) -> Iterator[Draft]:
    sent = dict.fromkeys(name for call in calls for name in call.fields)
    lacking = {name: _field_of(name) for name in sent if not form.place(name)}
    if sent and not lacking:
        return
    grouped = {field for name, field in lacking.items() if name != field}
    taken = {trigger for definition in form.fields.values() for trigger in definition.triggers}
    # One row of each call is enough to tell a field's kind.
    flat = [
        call.model_copy(update={"fields": {lacking[n]: v for n, v in call.fields.items() if n in lacking}})
        for call in calls
    ]
    for name, definition in engine.draft_fields(flat, form.locale).items():
        if name not in form.fields and (sent or not taken.intersection(definition.triggers)):
            label = engine.draft_label(name if name in grouped else name.replace(".", " "))
            yield Draft(
                form.name,
                name,
                definition.model_copy(update={"label": label}),
                name in grouped,
                is_sent=bool(sent),
            )


@transaction.atomic
def drafts_decline(field_ids: Collection[str]) -> None:
    """They are still offered, but unticked."""
    installation = Installation.lock()
    installation.declined_drafts = sorted({*installation.declined_drafts, *field_ids})
    installation.save(update_fields=["declined_drafts"])


def _field_of(name: str) -> str:
    in_a_row = IN_A_ROW.fullmatch(name)
    return f"{in_a_row[1]}.{in_a_row[3]}" if in_a_row and _is_name(in_a_row[1]) else name


def with_drafts(chosen: Iterable[Draft], forms: Forms) -> Forms:
    """The forms as they would be. Raises `InputError` if the drafts contradict them or each other."""
    contents: dict[str, dict[str, Any]] = {form.name: form.model_dump() for form in forms}
    for draft in chosen:
        content = contents.setdefault(draft.form, _form(draft.form, forms).model_dump())
        content["fields"][draft.name] = draft.definition
        if draft.in_group:
            name, _, member = draft.name.partition(".")
            group = content["groups"].setdefault(name, {"key": None})
            if draft.is_key and group["key"] not in (None, member):
                raise InputError(f"Only one field can name the rows of {name}.")
            group["key"] = member if draft.is_key else group["key"]
    try:
        return Forms(map(Form.model_validate, contents.values()))
    except ValidationError as error:
        raise InputError(" ".join(sentence for _, sentence in explain(error))) from None
