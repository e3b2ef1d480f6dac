"""Matches the names that other systems give to columns and fields with our own."""

import re
from collections.abc import Sequence

from autoreview.fields import Form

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
        key = squash("".join(path[start:]))
        found = [name for name, field in form.fields.items() if key in (squash(name), squash(field.label))]
        if key and len(found) == 1:
            return found[0]
    return None
