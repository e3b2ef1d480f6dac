"""Hostile values, and ways to damage a good input with them.

`FUZZ=100 ./run test -k fuzz` tries a hundred times as many examples, and other ones each time.
"""

import copy
import json
import os

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

TIMES = int(os.environ.get("FUZZ") or 0)


def fuzz(examples):
    return settings(
        max_examples=examples * (TIMES or 1),
        derandomize=not TIMES,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


ODD_TEXTS = [
    *[
        "",
        " ",
        "\0",
        "a\0b",
        "\ud800",
        "\udfff\n",
        "\x1f",
        "\u2028",
        "\ufeff",
        "é",
        "İ",
        "ß",
        "ǅ",
        "ﬁ",
        "\u0301",
    ],
    *[
        "²",
        "½",
        "①",
        "٣",
        "٢٠٢٦-٠١-٣١",
        "１２",
        "Ⅷ",
        "李",
        "😀",
        "ﷺ",
        "_",
        "'",
        '"',
        "=1+1",
        "%s",
        "{0}",
        "../x",
    ],
    *["NaN", "nan", "inf", "-inf", "1e999", "1E+99", "-1", "0", "9" * 30, "9" * 400, "9" * 5000, "1:2:3:4"],
    *["0001-01-01", "9999-12-31", "0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59-12:00", "31/02/2026"],
    *["1900-01-01T00:00:00+15:00", "2026-01-01T00:00:00+23:59", "2026-01-01 10:00 +9999", "9999999999"],
    *["x" * 201, "x" * 1001, "https://", "http://[", "https://" + "a" * 300 + "/x", "not given", "bot"],
]
ODD_NUMBERS = [0, -1, 1, 0.5, -0.0, 2**31, 2**63, -(2**63), 10**30, 10**400, 1e308, -1e308, 5e-324, 1e11 + 1]
texts = st.sampled_from(ODD_TEXTS) | st.text(max_size=12)
scalars = texts | st.sampled_from([None, True, False, *ODD_NUMBERS, *map(float, ["nan", "inf", "-inf"])])
values = scalars | st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=4,
)


def _places(value):
    if isinstance(value, dict | list):
        for key in list(value if isinstance(value, dict) else range(len(value))):
            yield value, key
            yield from _places(value[key])


@st.composite
def mutated(draw, document):
    """The document with a few parts replaced, removed, renamed, repeated or moved."""
    document = copy.deepcopy(document)
    for _ in range(draw(st.integers(1, 3))):
        if not (places := list(_places(document))):
            break
        place = st.integers(0, len(places) - 1).map(places.__getitem__)
        parent, key = draw(place)
        match draw(st.sampled_from(["replace", "alike", "alike", "remove", "again", "move"])):
            case "replace":
                parent[key] = draw(values)
            case "alike":
                old = parent[key]
                empty = st.just(type(old)()) if isinstance(old, dict | list) else st.sampled_from(ODD_NUMBERS)
                parent[key] = draw(texts if isinstance(old, str) else empty)
            case "remove":
                del parent[key]
            case "again" if isinstance(parent, list):
                parent.insert(0, copy.deepcopy(parent[key]))
            case "again":
                parent[draw(texts)] = parent.pop(key)
            case "move":
                other, other_key = draw(place)
                parent[key] = copy.deepcopy(other[other_key])
    return document


@st.composite
def damaged(draw, content, pieces=()):
    """The bytes with a few stretches cut out, or overwritten by noise or by one of `pieces`."""
    noise = st.binary(max_size=4) | st.sampled_from([*pieces, *map(encoded, ODD_TEXTS)])
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(content)))
        content = content[:at] + draw(noise) + content[at + draw(st.sampled_from([0, 0, 1, 2, 9, 10**6])) :]
    return content


def encoded(text):
    return text.encode(errors="surrogatepass")


def as_json(document):
    return json.dumps(document).encode()


CALL = {
    "id": "c1",
    "started_at": "2026-06-24T10:04:00-05:00",
    "due_at": "2026-06-25T10:04:00Z",
    "priority": 1,
    "audio": "c1.mp3",
    "metadata": {"payer": "Harborline", "client": "Alder", "recognizer": "x", "more": {"a": [1.5]}},
    "turns": [
        {
            "speaker": "bot",
            "text": "Your name, the group number and the effective date?",
            "start": 0,
            "end": 2,
        },
        {
            "speaker": "human",
            "reference": "Jane, A D 0156",
            "start": 2.5,
            "alternatives": [
                {
                    "text": "Jane, 8 D 0156",
                    "confidence": 0.7,
                    "words": [{"word": "Jane,", "confidence": 0.9, "start": 2.5}],
                },
                {"text": "Jane, A D 0156", "lexical": "jane a d zero one five six", "confidence": 0.2},
            ],
        },
        {"speaker": "bot", "text": "The reference number?"},
        {"speaker": "human", "text": "my name and today's date"},
    ],
    "fields": {
        "agent_name": {"value": "Jane", "gold": "Jane"},
        "group_number": "8D0156",
        "reference_number": "Jane 06242026",
        "effective_date": {"value": "2026-01-31"},
    },
}
TABLES = [
    [
        [
            "id",
            "payer",
            "started_at",
            "priority",
            "transcript",
            "group_number",
            "effective_date",
            "copay (gold)",
        ],
        [
            "c1",
            "Harborline",
            "2026-01-31 10:00",
            "1",
            "Bot: Group number?\nRep: 12",
            "0012",
            "1/2/2026",
            "$5",
        ],
    ],
    [
        ["call_id", "turn", "speaker", "text", "rank", "start", "end", "confidence", "reference"],
        ["c1", "1", "bot", "The group number?", "", "0", "1.5", "", ""],
        ["c1", "2", "human", "one two", "1", "0:02", "3", "90%", "one two"],
        ["c1", "2", "human", "one too", "2", "0:02", "3", "0.1", ""],
    ],
    [
        ["id", "field", "value", "gold"],
        ["c1", "copay", "1,5", "5"],
        ["c1", "effective_date", "", "2026-01-31"],
    ],
]


@st.composite
def tables(draw):
    rows = copy.deepcopy(draw(st.sampled_from(TABLES)))
    for _ in range(draw(st.integers(1, 3))):
        row = draw(st.sampled_from([*rows, *rows[1:] * 2]))
        row[draw(st.integers(0, len(row) - 1))] = draw(texts)
    return rows


def as_csv(rows):
    return encoded("\n".join(",".join('"' + cell.replace('"', '""') + '"' for cell in row) for row in rows))
