"""Whatever comes in, the outcome is a clear refusal or something that the rest of the engine can use."""

import gzip
import io
import json
import re
import tomllib
import zipfile
from contextlib import suppress
from datetime import date
from functools import cache

import openpyxl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from autoreview.extras.cold_start.tagger import shipped
from autoreview.formats.convert import as_json as call_as_json
from autoreview.formats.files import read_stream
from autoreview.formats.records import Entry, Options
from autoreview.kinds import values
from autoreview.model import Model
from autoreview.schema import patterns
from autoreview.schema.calls import Call, check_storable
from autoreview.schema.errors import InputError
from autoreview.schema.forms import Form, parse_form
from autoreview.spoken import words
from autoreview.training import train
from tests import fuzzing
from tests.autoreview.formats import vendor_documents as vendors
from tests.autoreview.speech import TRIGGERS, form_of
from tests.fuzzing import CALL, as_csv, as_json, damaged, fuzz, mutated, tables, texts

FIELDS = b"""locale = "en-US"
[fields.agent_name]
kind = "name"
triggers = ["your name"]
[fields.group_number]
kind = "code"
triggers = ["group number"]
qualifiers = ["medical"]
pattern = "[A-Z0-9]{4,12}"
critical = true
precision = 0.995
[fields.reference_number]
kind = "code"
triggers = ["reference number"]
[fields.effective_date]
kind = "date"
label = "Start"
triggers = ["effective date"]
[fields.copay]
kind = "money"
[fields.plan]
kind = "choice"
triggers = "group number"
choices = ["HMO", "PPO"]
"""
FORM = parse_form(FIELDS)


def assert_usable(call, model):
    check_storable(call.model_dump())
    assert Call.model_validate_json(call_as_json(call)).turns == call.turns
    for verdict in model.shade([call], model.check([call])):
        json.dumps(verdict.line(), allow_nan=False, ensure_ascii=False).encode()
        assert 0 <= verdict.probability <= 1


def assert_read_safely(content, name):
    for record in read_stream(io.BytesIO(content), name, Options(FORM)):
        if isinstance(record, Entry):
            assert_usable(record.call, Model.untrained(FORM))
        else:
            assert 0 < len(record.cause) < 20_000


@fuzz(150)
@given(mutated(CALL))
def test_fuzz_calls(document):
    assert_read_safely(as_json(document), "a.json")


@pytest.mark.parametrize("vendor", vendors.EVERY)
@fuzz(25)
@given(st.data())
def test_fuzz_vendors(vendor, data):
    assert_read_safely(as_json(data.draw(mutated(vendor()))), "a.json")


LAYOUTS = [as_json(CALL) + b"\n" + as_json(CALL), as_json([CALL, CALL]), json.dumps(CALL, indent=1).encode()]
MARKS = [b"[", b"]", b"{", b"}", b'"', b",", b"\n", b"\r", b"\\", b"\\u0000", b"\\ud800", b";", b"\t"]


@fuzz(150)
@given(
    st.sampled_from([*LAYOUTS, *map(as_csv, fuzzing.TABLES)]).flatmap(
        lambda good: (
            damaged(good, MARKS) | damaged(gzip.compress(good, mtime=0)) | damaged(good).map(gzip.compress)
        )
    )
)
def test_fuzz_streams(content):
    assert_read_safely(content, "a")


@fuzz(200)
@given(tables())
def test_fuzz_tables(rows):
    assert_read_safely(as_csv(rows), "a.csv")


@cache
def workbook():
    book = openpyxl.Workbook()
    book.active.append(fuzzing.TABLES[0][0])
    book.active.append(["c1", True, date(2026, 1, 31), 1, "Bot: Hello", 12, date(2026, 1, 2), 5.5])
    book.save(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.filterwarnings("ignore::UserWarning")
@fuzz(80)
@given(st.data())
def test_fuzz_workbooks(data):
    with (
        zipfile.ZipFile(io.BytesIO(workbook())) as good,
        zipfile.ZipFile(bad := io.BytesIO(), "w") as archive,
    ):
        chosen = data.draw(st.sampled_from([*good.namelist(), *["xl/worksheets/sheet1.xml"] * 8]))
        for name in good.namelist():
            pieces = re.split(rb'((?<==")[^"]*|(?<=>)[^<]+)', good.read(name))  # odd ones are values
            if name == chosen:
                pieces[data.draw(st.sampled_from(range(1, len(pieces), 2)))] = fuzzing.encoded(
                    data.draw(texts)
                )
            archive.writestr(name, b"".join(pieces))
    assert_read_safely(data.draw(st.just(bad.getvalue()) | damaged(workbook())), "a.xlsx")


def as_toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {as_toml(item)}" for key, item in value.items()) + "}"
    return "[" + ", ".join(map(as_toml, value)) + "]" if isinstance(value, list) else json.dumps(value)


@fuzz(150)
@given(
    damaged(FIELDS, MARKS)
    | mutated(tomllib.loads(FIELDS.decode())).map(
        lambda form: "\n".join(f"{json.dumps(key)} = {as_toml(item)}" for key, item in form.items()).encode()
    )
)
@example(b"a = " + b"9" * 5000)
@example(b"a = " + b"[" * 5000)
@example(b'[fields.a]\nkind = "code"\npattern = "a{99999999999999999999}"')
@example(b'[fields.a]\nkind = "code"\nlabel = "\\u0000"')
def test_fuzz_fields_files(content):
    try:
        form = parse_form(content)
    except InputError:
        return
    check_storable(form.model_dump(mode="json"))
    assert Form.model_validate_json(form.model_dump_json()) == form
    assert_usable(Call.model_validate(CALL), Model.untrained(form))


PATTERN_PIECES = (
    r"A B 1 - . \d \w \s \D \- \. [A-Z] [^A] [A\-1] [-A] [A-] [ [ ] ] && ~~ "
    r"( ( ) ) (?: (?= (?! | * + ? {2} {1,2} {,2} ^ $ \Z \b"
)


@pytest.mark.filterwarnings("ignore::FutureWarning")
@fuzz(300)
@given(
    st.lists(st.sampled_from(PATTERN_PIECES.split()), min_size=1, max_size=7).map("".join),
    st.lists(st.text("AAB1- .&[]", min_size=1, max_size=4), min_size=5, max_size=5),
)
def test_fuzz_patterns_mean_what_they_do_in_python(pattern, candidates):
    try:
        patterns.compiled(pattern)
    except ValueError:
        return
    for value in candidates:
        assert patterns.matches(pattern, value) == bool(re.fullmatch(pattern, value))


@cache
def saved_model():
    calls = [
        CALL | {"id": str(n), "fields": {"group_number": {"value": "8D0156", "gold": "AD0156"}}}
        for n in range(3)
    ]
    return json.loads(train(map(Call.model_validate, calls), FORM).dumps())


@fuzz(100)
@given(st.data())
def test_fuzz_models(data):
    saved = saved_model()
    part = data.draw(st.sampled_from(sorted(saved)))
    try:
        model = Model.loads(json.dumps(saved | data.draw(mutated({part: saved[part]}))))
    except InputError:
        return
    assert_usable(Call.model_validate(CALL), model)


TYPED = st.lists(
    texts | st.sampled_from([*"0123456789.,$%+-/@ ", "2026", "Jan", "yes", "T00:00"]), max_size=8
)


@pytest.mark.parametrize("kind", TRIGGERS)
@fuzz(30)
@given(TYPED.map("".join), st.sampled_from(["en-US", "en-GB"]))
def test_fuzz_typed_values(kind, text, locale):
    definition = form_of(kind).fields["value"]
    assert values.key(text, definition, locale) is not None
    with suppress(InputError):
        value = values.normalize(text, definition, locale)
        check_storable(value)
        value.encode()
        assert values.same(value, text, definition, locale)


SPOKEN = sorted(
    words.NUMBER_WORDS | words.FRAME | {*words.MONTHS, *words.ORDINALS, *words.REPEATS, *words.NATO}
)
TELLING = (
    "as in|like|no|sorry|point|dollars|cents|percent|at|dot|and|a|oh|to|"
    ",|?|$|%|A|T|AB|1st|1,000.5|12/31|with a"
)
storable = texts.filter(lambda text: "\0" not in text and not re.search("[\ud800-\udfff]", text))
piece = st.one_of(
    st.sampled_from(SPOKEN),
    st.sampled_from(sorted(words.NUMBER_WORDS)),
    st.sampled_from(TELLING.split("|")),
    storable,
)
speech = st.tuples(
    st.lists(piece, max_size=10), st.sampled_from([" ", " ", ""]), st.sampled_from([1, 1, 1, 3, 60])
).map(lambda drawn: (drawn[1].join(drawn[0] * drawn[2]))[:20_000])


@pytest.mark.parametrize("kind", TRIGGERS)
@fuzz(30)
@given(
    st.lists(st.lists(speech, min_size=1, max_size=2), min_size=1, max_size=2),
    speech.map(lambda text: text[:1000]),
    st.sampled_from(["What is the {}?", "Is the {} A 12, correct?", "Hello"]),
    st.sampled_from(["en-US", "en-GB"]),
)
def test_fuzz_speech(kind, attempts, live, question, locale):
    bot = {"speaker": "bot", "text": question.format(TRIGGERS[kind])}
    answers = [{"speaker": "human", "alternatives": [{"text": text} for text in heard]} for heard in attempts]
    turns = [turn for answer in answers for turn in (bot, answer)]
    call = Call.model_validate(CALL | {"turns": turns, "fields": {"value": live}})
    assert_usable(call, Model.untrained(form_of(kind, locale)))


@fuzz(100)
@given(speech)
def test_fuzz_tagger(text):
    entities = shipped().tag(text[:2000])
    edges = [0, *(edge for entity in entities for edge in (entity.start, entity.end)), len(text)]
    assert edges == sorted(edges)
