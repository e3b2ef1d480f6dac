"""Matches the names that other systems give to columns and fields with our own."""

import re
from collections.abc import Sequence

from autoreview.schema.forms import Form, per_form

TAGS = ("payer", "client", "recognizer", "bot_version")
_MARKS = re.compile(r"[\W_]+")


def squash(name: str) -> str:
    """The same for `groupNumber`, `Group number` and `GROUP_NUMBER`."""
    return _MARKS.sub("", name.casefold())


def snake_case(name: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def defined_field(path: Sequence[str], form: Form | None) -> str | None:
    """The one field whose name or label is `path`, or failing that its longest ending."""
    if form is None:
        return None
    if (exact := ".".join(path)) in form.fields:
        return exact
    for start in range(len(path)):
        if found := _by_squashed_name(form).get(squash("".join(path[start:]))):
            return found
    return None


@per_form
def _by_squashed_name(form: Form) -> dict[str, str | None]:
    """None where two fields share a name or label."""
    index: dict[str, str | None] = {}
    for name, field in form.fields.items():
        for key in {squash(name), squash(field.label)} - {""}:
            index[key] = None if key in index else name
    return index
