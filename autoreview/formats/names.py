"""Matches the names that other systems give to columns and fields with our own."""

import re
from collections.abc import Sequence

from autoreview.schema.calls import MAX_ID_CHARS
from autoreview.schema.forms import Form, per_form

TAGS = ("payer", "client", "recognizer", "bot_version", "form")
_NUMBERED = re.compile(r"(.+?)[\W_]+([0-9]{1,4})[\W_]+(.+)")
_MARKS = re.compile(r"[\W_]+")


def squash(name: str) -> str:
    """The same for `groupNumber`, `Group number` and `GROUP_NUMBER`."""
    return _MARKS.sub("", name.casefold())


def snake_case(name: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def defined_field(path: Sequence[str], form: Form | None) -> str | None:
    """The one field whose name or label is `path`, or failing that its longest ending.

    A path through a list of a group's rows gives a value's name, such as `claims.0.paid`.
    """
    if form is None:
        return None
    if (exact := ".".join(path)) in form.fields or form.place(exact):
        return exact
    if form.groups and (in_row := _in_a_row(path, form)):
        group, row, rest = in_row
        field = _longest_ending(rest, _by_squashed_name(form)[group])
        return field and form.value_name(field, row)
    indexes = _by_squashed_name(form)
    if not (found := _longest_ending(path, indexes[None])) and len(path) == 1:
        members = [field for group in form.groups if (field := _longest_ending(path, indexes[group]))]
        return members[0] if len(members) == 1 else None
    return found


def defined_group(name: str, form: Form) -> str | None:
    """The group that a list called `claims`, `Claim` or `claimList` holds."""
    stem = re.sub(r"s?(list|array|rows|items|details)?$", "", squash(name), count=1)
    exact = [group for group in form.groups if squash(group) == squash(name)]
    found = exact or [group for group in form.groups if squash(group).removesuffix("s") == stem]
    return found[0] if len(found) == 1 else None


def _in_a_row(path: Sequence[str], form: Form) -> tuple[str, int, Sequence[str]] | None:
    if len(path) == 1 and (heading := _NUMBERED.fullmatch(path[0][:MAX_ID_CHARS])):  # "claims[0].paid"
        path = heading.groups()
    for at in range(1, len(path) - 1):
        if re.fullmatch(r"[0-9]{1,4}", path[at]) and (group := defined_group(path[at - 1], form)):
            return group, int(path[at]), path[at + 1 :]
    return None


def _longest_ending(path: Sequence[str], index: dict[str, str | None]) -> str | None:
    return next(filter(None, (index.get(squash("".join(path[start:]))) for start in range(len(path)))), None)


@per_form
def _by_squashed_name(form: Form) -> dict[str | None, dict[str, str | None]]:
    """For each group, and under None for the other fields. None where two share a name or label."""
    indexes: dict[str | None, dict[str, str | None]] = {group: {} for group in [None, *form.groups]}
    for name, field in form.fields.items():
        group = form.group_of(name)
        index, member = indexes[group], name.partition(".")[2] if group else ""
        for key in {squash(name), squash(member), squash(field.label)} - {""}:
            index[key] = None if key in index else name
    return indexes
