"""Inputs that grow along one dimension, and inputs past each limit."""

import gzip
import io
import json
import random
import zipfile
from collections.abc import Callable, Iterable
from itertools import chain, repeat
from typing import Any, NamedTuple

import openpyxl

from benchmarks._ingest_files import SAMPLE, new_calls

Json = dict[str, Any]
MB = 1 << 20
FIELDS = (SAMPLE / "fields.toml").read_text(encoding="utf-8")
QUESTION = {"speaker": "bot", "text": "What is the group number?"}
TALK = "well the plan covers that visit so we have it on file for this member and I can see more here"
MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
_rng = random.Random(0)


class Input(NamedTuple):
    content: bytes
    name: str = "calls.jsonl"
    fields: str = FIELDS


def talk(chars: int) -> str:
    """Different every time, so that no cache knows it."""
    return " ".join(_rng.choices(TALK.split(), k=chars // 3 + 1))[:chars]


def code(size: int = 6) -> str:
    return "".join(_rng.choices("0123456789", k=size))


def answer(alternatives: int = 5, chars: int = 0) -> Json:
    texts = (f"it is {' '.join(code())}, {talk(chars)}"[: max(chars, 17)] for _ in range(alternatives))
    return {"speaker": "human", "alternatives": [{"text": text} for text in texts]}


def chat(turns: int, chars: int = 60) -> list[Json]:
    return [{"speaker": ("bot", "human")[index % 2], "text": talk(chars)} for index in range(turns)]


def as_line(document: Json) -> bytes:
    return json.dumps(document, separators=(",", ":")).encode()


def call(turns: list[Json], form: str = FIELDS, **more: Any) -> Input:
    """Of its fields, one is asked for. The others are searched for in all that the human says."""
    fields = {"group_number": code(), "agent_name": "Jane T", "copay": "25.00"}
    return Input(as_line({"id": "c1", "turns": turns, "fields": fields} | more), fields=form)


def form_of(count: int, trigger: str = "item {}") -> str:
    return FIELDS + "".join(
        f'[fields.f{n}]\nkind = "code"\ntriggers = ["{trigger.format(n)}"]\nqualifiers = ["tier {n}"]\n'
        if "{}" not in trigger
        else f'[fields.f{n}]\nkind = "code"\ntriggers = ["{trigger.format(n)}"]\n'
        for n in range(count)
    )


def many_fields(count: int, question: str = "What is item {}?", trigger: str = "item {}") -> Input:
    turns = [
        turn for n in range(count) for turn in ({"speaker": "bot", "text": question.format(n)}, answer())
    ]
    return call(turns, form_of(count, trigger), fields={f"f{n}": code() for n in range(count)})


def unasked_fields(count: int) -> Input:
    return call(chat(count * 5 // 2), form_of(count), fields={f"f{n}": code() for n in range(count)})


def timed_words(count: int) -> Input:
    turns = [QUESTION]
    for start in range(0, count, 5000):
        words = [{"word": digit, "confidence": 0.9} for digit in code(min(5000, count - start))]
        heard = {"text": " ".join(str(word["word"]) for word in words), "words": words}
        turns += [{"speaker": "human", "alternatives": [heard]}, QUESTION]  # type: ignore[dict-item]
    return call(turns)


def vendor_words(count: int, every: int = 20, alternatives: int = 1) -> Input:
    said = _rng.choices(TALK.split(), k=count)
    words = [
        {"word": word, "start": n / 4, "end": n / 4 + 0.2, "confidence": 0.9, "speaker": n // every % 2}
        for n, word in enumerate(said)
    ]
    heard = [{"transcript": " ".join(said), "words": words}] * alternatives
    return Input(
        as_line({"metadata": {"request_id": "c1"}, "results": {"channels": [{"alternatives": heard}]}})
    )


def long_value(chars: int) -> Input:
    value = code(chars - 1)
    form = FIELDS.replace('["group number"]', '["group number"]\npattern = "([0-9]+-?)+"')
    return call(
        [QUESTION, {"speaker": "human", "text": " ".join(value)}], form, fields={"group_number": value + "X"}
    )


def table(rows: int, columns: int, name: str) -> Input:
    header = ["id", "transcript", *(f"f{n}" for n in range(columns))]
    cells = ([f"c{row}", "Bot: Hello", *(code() for _ in range(columns))] for row in range(rows))
    if name.endswith(".csv"):
        return Input("\n".join(map(",".join, chain([header], cells))).encode(), name)
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in chain([header], cells):
        sheet.append(row)
    book.save(content := io.BytesIO())
    return Input(content.getvalue(), name)


def swarm(template: str, piece: str, count: int) -> Input:
    return Input((template % ",".join([piece] * count)).encode())


_HEARD = '{"alternatives":[%s]}' % ",".join(f'{{"transcript":"{n}","words":[]}}' for n in range(50))  # noqa: UP031
_WORDS = '{"words":[%s]}' % ",".join(['{"word":"ab","start":1.5,"end":2.5}'] * 4_900)  # noqa: UP031

# What grows, the usual size, a size near the limit, and the input of a size.
DIMENSIONS: list[tuple[str, int, int, Callable[[int], Input]]] = [
    ("turns", 50, 5000, lambda n: call([QUESTION, answer(), *chat(n - 2)])),
    (
        "alternatives, in 50 turns",
        5,
        50,
        lambda n: call([t for _ in range(25) for t in (QUESTION, answer(n))]),
    ),
    ("characters a text", 60, 20_000, lambda n: call([QUESTION, answer(5, n), *chat(48, n)])),
    (
        "MB of answers",
        0,
        30,
        lambda n: call([t for _ in range(n * 80) for t in (QUESTION, answer(12, 1050))]),
    ),
    ("MB of talk", 0, 30, lambda n: call(chat(n * 52, 20_000))),
    (
        "turns of 50 alternatives",
        0,
        5000,
        lambda n: call([QUESTION, *(answer(50, 100) for _ in range(n - 1))]),
    ),
    ("words with confidences", 600, 300_000, timed_words),
    ("words from Deepgram", 600, 100_000, vendor_words),
    ("words from Whisper", 0, 490_000, lambda n: swarm('{"segments":[%s]}', _WORDS, n // 4900)),
    ("alternatives from Google", 0, 240_000, lambda n: swarm('{"results":[%s]}', _HEARD, n // 50)),
    ("attempts at a field", 2, 2500, lambda n: call([t for _ in range(n) for t in (QUESTION, answer())])),
    ("turns of one answer", 2, 4999, lambda n: call([QUESTION, *(answer() for _ in range(n))])),
    ("fields, defined and asked", 10, 1990, many_fields),
    ("fields never asked, and turns", 10, 1990, unasked_fields),
    ("fields of one trigger", 4, 1990, lambda n: many_fields(n, "The item for tier {}?", "item")),
    ("definitions", 10, 1990, lambda n: call([QUESTION, answer(), *chat(48)], form_of(n))),
    ("characters a value, with a pattern", 10, 1000, long_value),
    ("metadata entries", 5, 5000, lambda n: call([QUESTION, answer()], metadata=dict.fromkeys(range(n), 0))),
    ("calls a file", 100, 3000, lambda n: Input(b"\n".join(map(as_line, new_calls("c", n))))),
    ("CSV rows", 1000, 50_000, lambda n: table(n, 6, "calls.csv")),
    ("CSV columns, 20 rows", 10, 2000, lambda n: table(20, n, "calls.csv")),
    ("Excel rows", 500, 10_000, lambda n: table(n, 6, "calls.xlsx")),
    ("Excel columns, 20 rows", 10, 2000, lambda n: table(20, n, "calls.xlsx")),
]


def gzipped(piece: bytes, megabytes: int, head: bytes = b"", name: str = "calls.jsonl.gz") -> Input:
    """A gzip file may be several in a row, so one megabyte is compressed only once."""
    return Input(gzip.compress(head) + gzip.compress(piece * (MB // len(piece))) * megabytes, name)


def workbook(part: str, pieces: Iterable[str], strings: str = "") -> Input:
    """A small workbook with one part replaced."""
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    listed = f'<Override PartName="/xl/strings.xml" ContentType="{kind}"/>'
    with zipfile.ZipFile(io.BytesIO(table(1, 1, "a.xlsx").content)) as small:
        parts: dict[str, Iterable[str]] = {name: [small.read(name).decode()] for name in small.namelist()}
    types = "".join(parts["[Content_Types].xml"]).replace("<Default", listed + "<Default", 1)
    parts |= {"[Content_Types].xml": [types], "xl/strings.xml": [f'<sst xmlns="{MAIN}">{strings}</sst>']}
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, texts in (parts | {part: pieces}).items():
            with archive.open(name, "w") as member:
                member.writelines(text.encode() for text in texts)
    return Input(content.getvalue(), "calls.xlsx")


def sheet(rows: Iterable[str], strings: str = "") -> Input:
    header = "".join(f'<c t="inlineStr"><is><t>{name}</t></is></c>' for name in ("id", "transcript"))
    start = f'<worksheet xmlns="{MAIN}"><dimension ref="A1:XFD1048576"/><sheetData><row>{header}</row>'
    return workbook("xl/worksheets/sheet1.xml", chain([start], rows, ["</sheetData></worksheet>"]), strings)


# What is wrong with it, words of the refusal, and the input.
PAST_LIMITS: list[tuple[str, str, Callable[[], Input]]] = [
    ("5,001 turns", "at most 5,000", lambda: call(chat(5001))),
    ("a call of 33 MB", "32 MB", lambda: call(chat(2), note="x" * 33 * MB)),
    ("100,000 levels", "32 levels", lambda: Input(b"[" * 100_000)),
    ("10 million empty objects", "500,000 objects", lambda: swarm('[{"text":"","words":[%s]}]', "{}", 10**7)),
    ("499,000 empty words", "100,000 entries", lambda: swarm('{"text":"","words":[%s]}', "{}", 499_000)),
    ("2 million bad turns", "turns[0]", lambda: swarm('{"id":"a","turns":[%s]}', "1", 1_999_000)),
    ("100,000 changes of speaker", "5,000 turns", lambda: vendor_words(100_000, 1, 3)),
    ("gzip: a line of 4 GB", "no end", lambda: gzipped(b"x", 4096, b'{"id": "')),
    ("gzip: 4 GB of blank lines", "blanks", lambda: gzipped(b"\n", 4096, b"\n")),
    ("gzip: 4 GB of spaces in an array", "blanks", lambda: gzipped(b" ", 4096, b"[")),
    ("gzip: 4 GB of bad lines", "errors in a row", lambda: gzipped(b"{}\n", 4096, b"{}\n")),
    ("gzip: 4 GB of empty rows", "empty rows", lambda: gzipped(b",\n", 4096, b"id,a\n", "calls.csv.gz")),
    ("CSV: 500,000 columns", "4,096 columns", lambda: Input(b"id" + b",a" * 500_000, "calls.csv")),
    ("CSV: a million open quotes", "quotes", lambda: Input(b"id,a\n" + b'x","y\n' * 10**6, "calls.csv")),
    (
        "CSV: a call of 100 MB",
        "32 MB",
        lambda: gzipped(b"c," + b"x" * 1021 + b"\n", 100, b"id,text\n", "a.csv.gz"),
    ),
    ("Excel: 600 MB", "512 MB", lambda: sheet(repeat(" " * MB, 600))),
    ("Excel: a row of 400 MB", "4 MB", lambda: sheet(chain(["<row>"], repeat("<c/>" * (MB // 4), 400)))),
    ("Excel: a cell in column XFD", "4,096 columns", lambda: sheet(['<row><c r="XFD2"><v>1</v></c></row>'])),
    (
        "Excel: 400 MB of shared strings",
        "different texts",
        lambda: workbook(
            "xl/strings.xml", [f'<sst xmlns="{MAIN}">', *repeat(f"<si><t>{'x' * MB}</t></si>", 400)]
        ),
    ),
    (
        "Excel: one string shown as 10 GB",
        "512 MB",
        lambda: sheet(
            repeat('<row><c><v>1</v></c><c t="s"><v>0</v></c></row>', 10**4), f"<si><t>{'x' * 10**6}</t></si>"
        ),
    ),
    (
        "Excel: 20 million styles",
        "200,000 elements",
        lambda: workbook("xl/styles.xml", ["<styleSheet>", *repeat("<xf/>" * 200_000, 100)]),
    ),
    ("fields: a key of 400,000 parts", "32 levels", lambda: call([], "a." * 400_000 + "a = 1")),
    ("fields: 2 MB", "1 MB", lambda: call([], "#" * 2 * MB)),
]
