"""What each column of a spreadsheet holds, judged by its heading."""

import re
from dataclasses import dataclass, field

from autoreview.formats.names import TAGS, defined_field, snake_case, squash
from autoreview.formats.records import Options
from autoreview.schema.errors import InputError

HEADER_ROWS = 30  # how far down a title and notes may push the header
ID = ("callid", "call", "conversationid", "id")  # the first of these that is present wins

Roles = dict[str, tuple[str, ...]]  # each role, and the headings that mean it

ABOUT_CALL: Roles = {
    "started_at": ("startedat", "calldate", "callstart"),
    "due_at": ("dueat",),
    "priority": ("priority",),
    "revision": ("revision",),
    "audio": ("audio", "audiourl", "recording", "recordingurl"),
    **{tag: (squash(tag),) for tag in TAGS},
}
ABOUT_TURN: Roles = {
    "speaker": ("speaker", "role", "speakerlabel", "channel"),
    "text": ("text", "utterance", "transcript", "message", "content"),
    "turn": ("turn", "turnindex", "turnnumber"),
    "rank": ("rank", "alternative"),
    "start": ("start", "starttime"),
    "end": ("end", "endtime"),
    "confidence": ("confidence",),
    "reference": ("reference",),
}
WHOLE_TRANSCRIPT: Roles = {"script": ("transcript",)}
ABOUT_FIELD: Roles = {
    "field": ("field", "fieldname"),
    "value": ("value", "live", "livevalue"),
    "gold": ("gold", "goldvalue"),
    "expected": ("expected", "expectedvalue"),
}
PARTS = ("value", "gold", "expected")
_SUFFIXED = re.compile(r"(?P<name>.+?)_(?P<part>gold|live|expected)(_value)?")
_PREFIXED = re.compile(r"(?P<part>gold|live|expected)_(?P<name>.+)")


@dataclass
class Columns:
    headings: list[str]
    id: int
    roles: dict[str, int] = field(default_factory=dict)
    values: dict[tuple[str, str], int] = field(default_factory=dict)  # by field, and one of `PARTS`
    ignored: list[str] = field(default_factory=list)


def is_header(cells: list[str]) -> bool:
    names = [squash(cell) for cell in cells if cell]
    return len(names) > 1 and any(name in ID for name in names)


def read_header(headings: list[str], options: Options) -> Columns:
    """Raises `InputError` where two columns claim the same thing."""
    keys = [squash(heading) for heading in headings]
    id_key = next(key for key in ID if key in keys)
    if keys.count(id_key) > 1:
        raise InputError(f"two columns are headed {headings[keys.index(id_key)]}")
    columns = Columns(headings, keys.index(id_key))
    layout = _layout(set(keys))
    roles = ABOUT_CALL | (layout or WHOLE_TRANSCRIPT)
    for index, (heading, key) in enumerate(zip(headings, keys, strict=True)):
        role = next((role for role, names in roles.items() if key in names), None)
        defined = layout is not ABOUT_FIELD and defined_field([heading], options.form)
        if key == "channel" and layout is ABOUT_TURN and {"speaker", "role"} & set(keys):
            continue
        if not key or (key in ID and (index == columns.id or not defined)):
            continue
        if role and not (defined and role in ABOUT_CALL):
            _claim(columns, columns.roles, "gold" if options.gold and role == "value" else role, index)
        elif defined or (layout is None and key not in ABOUT_TURN["text"]):
            _claim(columns, columns.values, _field_and_part(heading, options), index)
        else:
            columns.ignored.append(heading)
    order = {name: place for place, name in enumerate(options.form.fields if options.form else ())}
    columns.values = dict(sorted(columns.values.items(), key=lambda pair: order.get(pair[0][0], len(order))))
    if layout is ABOUT_FIELD and columns.roles.keys().isdisjoint(PARTS):
        raise InputError("a sheet with a field column needs a value or a gold column")
    if "speaker" in columns.roles and "text" not in columns.roles:
        raise InputError("a sheet with a speaker column needs a text column")
    return columns


def _layout(keys: set[str]) -> Roles | None:
    """The columns of a sheet with a row for each field or turn; None for a row for each call."""
    if keys.intersection(ABOUT_FIELD["field"]):
        return ABOUT_FIELD
    # A "Message" alone is somebody's note. It is speech only where a column says whose, or which turn.
    texts = keys.intersection(ABOUT_TURN["text"])
    is_placed = keys.intersection(["speakerlabel", "role", *ABOUT_TURN["turn"]])
    if "speaker" in keys or (texts and is_placed) or ("channel" in keys and texts & {"text", "utterance"}):
        return ABOUT_TURN
    return None


def _field_and_part(heading: str, options: Options) -> tuple[str, str]:
    name, part = snake_case(heading), "gold" if options.gold else "value"
    if defined := defined_field([heading], options.form):
        return defined, part
    if marked := _SUFFIXED.fullmatch(name) or _PREFIXED.fullmatch(name):
        if marked["part"] != "expected":
            name, part = marked["name"], "gold" if marked["part"] == "gold" else "value"
        elif defined_field([marked["name"]], options.form):  # otherwise a field such as `expected_date`
            name, part = marked["name"], "expected"
    return defined_field([name], options.form) or name, part


def _claim(columns: Columns, claims: dict, what: str | tuple[str, str], index: int) -> None:
    if what in claims:
        first, second = columns.headings[claims[what]], columns.headings[index]
        raise InputError(f"the columns {first} and {second} mean the same; remove or rename one")
    claims[what] = index
