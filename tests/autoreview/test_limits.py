"""Exactly at each limit passes, one past it is refused by name, and neither takes much memory."""

import io
import json
import subprocess
import sys

import pytest

from autoreview import budget, caches
from autoreview import model as models
from autoreview.formats import documents, pieces
from autoreview.formats.files import read_stream
from autoreview.formats.records import Options, Problem
from autoreview.formats.sheets import archives, tables
from autoreview.link import gathering, reader
from autoreview.link.triggers import triggers_of
from autoreview.model import Model
from autoreview.schema import patterns
from autoreview.schema.calls import Call
from autoreview.schema.errors import InputError
from autoreview.schema.forms import FieldDefinition, Form, parse_form
from autoreview.schema.reasons import Reason
from benchmarks import _limit_inputs as inputs
from tests.autoreview.speech import answer, call_of, form_of, veto_of

MB = 1 << 20
TURN = {"speaker": "human", "text": "a"}


def call(**more):
    return inputs.as_line({"id": "c", "turns": [TURN], **more})


def heard(**more):
    return call(turns=[{"speaker": "human", "alternatives": [{"text": "a", **more}]}])


def nested(depth):
    return json.loads("[" * depth + "]" * depth)


def retell(**more):
    return inputs.as_line({"call_id": "c", "agent_id": "a", **more})


def channels(count):
    one = {"alternatives": [{"transcript": "a", "words": [{"word": "a"}]}]}
    return inputs.as_line({"results": {"channels": [one] * count}})


def columns(count):
    return ",".join(["id", "speaker", "text", *(f"x{n}" for n in range(count - 3))]).encode() + b"\nc,bot,a"


def excel_column(number):
    from openpyxl.utils import get_column_letter

    return inputs.sheet([f'<row r="2"><c r="{get_column_letter(number)}2"><v>1</v></c></row>']).content


def problems(content, **options):
    records = read_stream(io.BytesIO(content), "a", Options(**options))
    return [str(record) for record in records if isinstance(record, Problem)]


AT_LIMITS = {
    "bytes": (32 * MB, "32 MB", lambda n: call(note="x" * (n - len(call(note="")))) + b"\n"),
    "bytes in an array": (32 * MB, "32 MB", lambda n: b"[%s]" % call(note="x" * (n - len(call(note=""))))),
    "containers": (500_000, "500,000 objects", lambda n: call(note=[[]] * (n - 4))),
    "commas": (2_000_000, "2,000,000 commas", lambda n: call(note=[0] * (n - 2))),
    "turns": (5000, "turns: at most 5,000", lambda n: call(turns=[TURN] * n)),
    "alternatives": (
        50,
        "turns[0].alternatives: at most 50",
        lambda n: call(turns=[{"speaker": "human", "alternatives": [{"text": "a"}] * n}]),
    ),
    "text": (20_000, "alternatives[0].text: String should have at most 20000", lambda n: heard(text="é" * n)),
    "words": (10_000, "words: at most 10,000", lambda n: heard(words=[{"word": "a"}] * n)),
    "fields": (2000, "2,000 fields", lambda n: call(fields=dict.fromkeys(range(n)))),
    "value": (1000, "fields.a.value: String should have at most 1000", lambda n: call(fields={"a": "x" * n})),
    "id": (200, "id: String should have at most 200", lambda n: call(id="x" * n)),
    "metadata": (65_536, "metadata: at most 64 KB", lambda n: call(metadata={"a": "x" * (n - 8)})),
    "nesting": (32, "32 levels", lambda n: call(metadata={"a": nested(n)})),
    "last year": (2999, "due_at: the year", lambda n: call(due_at=f"{n}-12-31T23:59:59-12:00")),
    "first year": (0, "started_at: the year", lambda n: call(started_at=f"{1900 - n}-01-01T00:00:00Z")),
    "zone": (15, "15 hours", lambda n: call(started_at=f"2026-01-01T00:00:00+{n}:00")),
    "vendor's turns": (5000, "5,000 turns", lambda n: retell(transcript="User: a\n" * n)),
    "vendor's speaker changes": (5000, "5,000 turns", lambda n: inputs.vendor_words(n, 1).content),
    "vendor's list": (20_000, "20,000 entries", lambda n: retell(transcript_object=[{}] * n)),
    "vendor's channels": (32, "32 channels", channels),
    "vendor's fields": (
        2000,
        "2,000 fields",
        lambda n: retell(call_analysis={"custom_analysis_data": dict.fromkeys(range(n))}),
    ),
    "columns": (4096, "line 1: a row has more than 4,096 columns", columns),
    "cell": (
        131_072,
        "line 2: a cell is longer than 131,072",
        lambda n: b"id,speaker,text,x\nc,bot,a," + b"x" * n,
    ),
    "value in a cell": (1000, "line 2: a: a value has at most 1,000", lambda n: b"id,a\nc," + b"x" * n),
    "turns in rows": (5000, "5,000 turns", lambda n: b"id,speaker,text\n" + b"c,bot,a\n" * n),
}


@pytest.mark.parametrize("name", AT_LIMITS)
def test_a_limit_admits_its_size_and_refuses_one_more(name):
    limit, cause, make = AT_LIMITS[name]
    assert problems(make(limit)) == []
    [problem] = problems(make(limit + 1))
    assert cause in problem


def test_a_call_is_measured_in_bytes():
    assert documents.is_too_large("é" * (16 * MB + 1))
    assert not documents.is_too_large("é" * (16 * MB))


def test_a_cell_beyond_the_last_column_is_not_dropped_in_silence():
    assert "line 2: a row has more than 4,096 columns" in problems(excel_column(4097))[0]


def test_blank_lines_keep_the_lines_numbered():
    assert problems(call() + b"\n" * 300_000 + b"{}\n\n\n{}")[1].startswith("a, line 300004: ")


ROW = "<row><c><v>1</v></c></row>"


@pytest.mark.parametrize(
    ("module", "limit", "cause", "make"),
    [
        (tables, "MAX_ROWS", "empty rows", lambda n: b"id,a\n" + b",\n" * n + b"c,1"),
        (tables, "MAX_CALL_ROWS", "for one call", lambda n: b"id,a\n" + b"c,1\n" * n),
        (archives, "MAX_ROWS", "rows in a sheet", lambda n: inputs.sheet([ROW] * (n - 1)).content),
        (pieces, "MAX_PROBLEMS_IN_A_ROW", "errors in a row", lambda n: b"{}\n" * n),
    ],
)
def test_a_lowered_limit_holds_exactly(monkeypatch, module, limit, cause, make):
    monkeypatch.setattr(module, limit, 20)
    assert cause not in str(problems(make(20)))
    assert cause in problems(make(21))[-1]


def test_a_workbook_may_declare_no_entities():
    bomb = inputs.workbook("xl/strings.xml", ['<!DOCTYPE a [<!ENTITY b "c">]><sst>&b;</sst>'])
    assert "XML entities" in problems(bomb.content)[0]


def definition(**more):
    return "\n".join(['[fields.a]\nkind = "code"', *(f"{k} = {json.dumps(v)}" for k, v in more.items())])


@pytest.mark.parametrize(
    ("limit", "cause", "make"),
    [
        (1_000_000, "1 MB", lambda n: definition().ljust(n)),
        (2000, "2,000 fields", lambda n: "".join(f'fields.f{i}.kind = "code"\n' for i in range(n))),
        (100, "fields.a.triggers: at most 100", lambda n: definition(triggers=["a"] * n)),
        (1000, "fields.a.choices: at most 1,000", lambda n: definition(choices=["a"] * n)),
        (1000, "fields.a.pattern: String should have at most 1000", lambda n: definition(pattern="a" * n)),
    ],
)
def test_a_fields_file_has_limits(limit, cause, make):
    assert parse_form(make(limit).encode()).fields
    with pytest.raises(InputError, match=cause):
        parse_form(make(limit + 1).encode())


@pytest.mark.parametrize(
    ("pattern", "fitting", "other"),
    [
        ("([A-Z0-9]+-?)+", "A" * 1000, "A" * 999 + "!"),
        ("(a|aa)*(a*)*b", "a" * 999 + "b", "a" * 1000),
        (r"^(?=.*\d)(?!0)[A-Z0-9]{4}$", "AB1D", "0B1D"),
        (r"(?=.*[)|])(a\)|bb)", "a)", "bb"),
        (r"A|B\d{,2}\Z", "B", "AB"),
        ("[A&&B][[:a:]", "&:", "AB"),
        ("(?i)ab", "AB", "ABC"),
    ],
    ids=lambda text: text[:20],
)
def test_a_pattern_never_backtracks(pattern, fitting, other):
    assert (patterns.matches(pattern, fitting), patterns.matches(pattern, other)) == (True, False)


@pytest.mark.parametrize(
    "pattern", [r"(a)\1", "a(?=b)b", "(?<!a)b", "(?=a)a|b", "(a{1000}){1000}", "A?+", "[A-Z--B]"]
)
def test_a_pattern_that_would_need_to_is_refused(pattern):
    with pytest.raises(InputError, match=r"fields\.a\.pattern: .*look-ahead"):
        parse_form(definition(pattern=pattern).encode())


def test_a_model_file_has_a_limit(monkeypatch, tmp_path):
    monkeypatch.setattr("autoreview.model_file.MAX_MODEL_BYTES", MB)
    saved, path = Model.untrained(form_of("code")).dumps(), tmp_path / "model.json"
    path.write_text(saved.ljust(MB))
    assert Model.load(path).form == form_of("code")
    path.write_text(saved.ljust(MB + 1))
    with pytest.raises(InputError, match=r"model\.json: a model has at most 1 MB"):
        Model.load(path)


# A small process starts the command, whose peak memory would otherwise begin at this one's.
MEASURED = """
import resource, subprocess, sys
status = subprocess.call([sys.executable, "-c", "from autoreview.cli import app; app()", *sys.argv[1:]])
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(status, peak >> (20 if sys.platform == "darwin" else 10))
"""


def run(command, given, folder):
    """What the real command printed, its exit status and its peak megabytes."""
    (folder / given.name).write_bytes(given.content)
    (folder / "fields.toml").write_text(given.fields)
    arguments = [sys.executable, "-c", MEASURED, command, given.name, "--fields", "fields.toml"]
    output = subprocess.check_output(arguments, cwd=folder, stderr=subprocess.STDOUT, text=True)
    return output, *map(int, output.split()[-2:])


BOMBS = {name: (cause, make) for name, cause, make in inputs.PAST_LIMITS}


@pytest.mark.parametrize(
    "name",
    [
        "10 million empty objects",
        "gzip: a line of 4 GB",
        "gzip: 4 GB of blank lines",
        "CSV: a million open quotes",
        "Excel: 400 MB of shared strings",
        "Excel: 20 million styles",
        "fields: a key of 400,000 parts",
    ],
)
def test_a_bomb_is_refused_in_little_memory(tmp_path, name):
    cause, make = BOMBS[name]
    output, status, peak_mb = run("check", make(), tmp_path)
    assert (status, cause in output, "Traceback" in output) == (1, True, False)
    assert peak_mb < 300


def test_a_vendors_body_near_the_limits_is_checked_in_bounded_memory(tmp_path):
    segment = json.dumps({"words": [{"word": "a"}] * 4900})
    output, status, peak_mb = run("check", inputs.swarm('{"segments":[%s]}', segment, 100), tmp_path)
    assert (status, peak_mb < 450) == (0, True), output


def repeated(times, last="4 4 8 1"):
    return call_of(
        "Bot: The group number? / 4 4 8 1 / " * times + f"Bot: The group number? / {last}", {"value": "4481"}
    )


@pytest.mark.parametrize(
    ("module", "limit", "size"), [(gathering, "MAX_CHARS", 300), (reader, "MAX_PIECES", 100)]
)
def test_a_field_that_is_read_in_part_is_flagged_but_gets_a_suggestion(monkeypatch, module, limit, size):
    form, long = form_of("code"), repeated(20)
    assert veto_of(long, form) is None
    monkeypatch.setattr(module, limit, size)
    [verdict] = Model.untrained(form).check([long])
    assert (verdict.code, verdict.suggestions[0].value) == (Reason.UNREAD, "4481")
    assert Reason.UNREAD.wording in verdict.reasons


def test_fields_past_what_the_reader_can_take_are_flagged_and_the_others_are_not(monkeypatch):
    form = Form(fields={**form_of("code").fields, "fax": FieldDefinition(kind="phone")})
    given = call_of("Bot: The group number? / 4 4 8 1", {"value": "4481", "fax": None})
    monkeypatch.setattr(reader, "MAX_POINTED", 15)
    assert (veto_of(given, form), veto_of(given, form, "fax")) == (None, Reason.UNREAD)


def test_past_the_budget_a_field_is_flagged_and_still_counts_as_asked(monkeypatch):
    monkeypatch.setattr(budget.Budget.__init__, "__defaults__", (1,))
    [verdict] = Model.untrained(form_of("code")).check([repeated(0)])
    assert (verdict.code, verdict.questions) == (Reason.UNREAD, (0,))


@pytest.mark.parametrize("between", ["Bot: Could you repeat that? / ", "let me check "])
def test_a_correction_at_the_end_of_a_long_turn_is_not_passed_over(between):
    script = f"4 4 8 1 / {between}{'well ' * 400} sorry, the group number is 5 5 9 2"
    assert veto_of(answer("code", script, "4481"), form_of("code"))


@pytest.mark.parametrize(
    ("said", "live", "veto"),
    [
        ("plu eleven ninety nine", "1199", Reason.LOOSE_LETTERS),
        ("it is the med 448120", "448120", Reason.LOOSE_LETTERS),
        ("4 4 8 1 2 0 gex", "448120", Reason.LOOSE_LETTERS),
        ("plu 1199 / Bot: Can you repeat that? / 1199", "1199", Reason.LOOSE_LETTERS),
        ("par 4 1 4 9 6", "P41496", None),  # "Papa", misheard
        ("hit I 195 01355", "I19501355", None),
        ("yep 448120 sir", "448120", None),
    ],
)
def test_a_code_without_the_short_word_beside_it_is_never_approved(said, live, veto):
    assert veto_of(answer("code", said, live), form_of("code")) == veto


def test_long_calls_make_smaller_batches_and_the_same_verdicts(monkeypatch):
    model, calls = Model.untrained(form_of("code")), [repeated(n, f"4 4 8 {n}") for n in range(5)]
    together = model.check(calls)
    monkeypatch.setattr(models, "BATCH_CHARS", 1)
    monkeypatch.setattr("autoreview.link.gathering._GROUP_SIZE", 1)
    stream = iter(calls)
    verdicts = model.check_each(stream)
    assert next(verdicts).line() == together[0].line()
    assert len(list(stream)) == 4


def test_long_texts_do_not_pile_up_in_the_caches():
    model = Model.untrained(form := form_of("code"))
    for number in range(3 * caches.MOST_LONG_CHARS // 20_000):
        turns = [
            {"speaker": "bot", "text": text} for text in ("The group number?", str(number).ljust(20_000))
        ]
        model.check([Call.model_validate({"id": "c", "turns": turns})])
    assert triggers_of(form)._held.cache_info().currsize <= caches.MOST_LONG_CHARS // 20_000 + 2
