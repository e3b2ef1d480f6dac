import gzip
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autoreview.formats import Problem, read_calls
from autoreview.schema.calls import Call

SECRET = "ZQ7781"


def call(id="c1", **more):
    return {"id": id, "turns": [{"speaker": "human", "text": f"It is {SECRET}, José"}], **more}


def lines(*calls):
    return "".join(json.dumps(one, ensure_ascii=False) + "\n" for one in calls)


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "calls.json"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_calls(path))

    return read


MANY = [call(f"c{number}", metadata={"pad": "x" * number}) for number in range(1200)]


@pytest.mark.parametrize(
    "content",
    [
        lines(*MANY),
        lines(*MANY).rstrip(),
        "\ufeff\n" + lines(*MANY).replace("\n", "\r\n\r\n"),
        "".join("\ufeff" + lines(one) for one in MANY),
        gzip.compress(lines(*MANY).encode()),
        json.dumps(MANY),
        json.dumps(MANY, indent=2),
        gzip.compress(json.dumps(MANY).encode()),
        "\n".join(json.dumps(one, indent=2) for one in MANY),
    ],
    ids=["lines", "no-end", "windows", "joined", "gzip", "array", "pretty", "gzip-array", "jq"],
)
def test_every_layout_gives_the_same_calls(read, content):
    assert read(content) == [Call.model_validate(one) for one in MANY]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (json.dumps(call())[:-4], "not valid JSON"),
        (json.dumps({"id": "x", "turns": [{"speaker": SECRET, "text": ""}]}), "turns[0].speaker"),
        (json.dumps(call(fields={"a": SECRET + "\0"})), "fields.a.value: holds a NUL"),
        (json.dumps(call(metadata={"a": [float("nan")]})), "NaN"),
        (json.dumps(call(metadata={"a": "\ud83d"})), "not valid JSON"),
        (json.dumps(call(metadata={"a": json.loads("[" * 40 + "]" * 40)})), "nested"),
        ('{"id": ' + "[" * 100_000, "nested"),
        (json.dumps(call(fields={"a": SECRET * 200})), "at most 1000"),
        (json.dumps(call(fields=dict.fromkeys(map(str, range(2001))))), "2,000 fields"),
        (json.dumps(call(), ensure_ascii=False).encode("cp1252"), "UTF-8"),
    ],
    ids=lambda value: str(value)[:12],
)
@pytest.mark.parametrize("line", [1, 2])
def test_a_bad_line_is_named_and_the_rest_load(read, bad, cause, line):
    parts = [lines(call("a")).encode(), lines(call("b")).encode()]
    parts.insert(line - 1, (bad if isinstance(bad, bytes) else bad.encode()) + b"\n")
    records = read(b"".join(parts))
    message = str(records.pop(line - 1))
    assert [record.id for record in records] == ["a", "b"]
    assert f"calls.json, line {line}: " in message
    assert cause in message
    assert SECRET not in message


def test_null_stands_for_an_absent_part(read):
    [given] = read(lines(call(fields=None, metadata=None, priority=None, audio=None)))
    assert (given.fields, given.metadata, given.priority) == ({}, {}, 0)


def test_a_line_past_the_limit_is_skipped(read):
    problem, good = read(lines(call(metadata={"a": "x" * (33 << 20)}), call("b")))
    assert "32 MB" in problem.cause
    assert good.id == "b"


@pytest.mark.parametrize("layout", ["%s", "[%s]"])
def test_a_swarm_of_tiny_objects_is_refused(read, layout):
    [problem] = read(layout % ('{"text": "", "words": [' + "{}," * 3_000_000 + "{}]}"))
    assert "objects and lists" in problem.cause


def test_a_cut_array_gives_its_whole_calls_and_says_so(read):
    first, problem = read(json.dumps([call("a"), call("b")], indent=1)[:-20])
    assert first.id == "a"
    assert "nothing after it was read" in problem.cause


def test_a_cut_gzip_file_says_so(read):
    assert "cut short" in read(gzip.compress(lines(*MANY).encode())[:-50])[-1].cause


def test_a_missing_file_is_a_problem(tmp_path):
    [problem] = read_calls(tmp_path / "gone.jsonl")
    assert "gone.jsonl: No such file" in str(problem)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.data())
def test_damage_anywhere_never_raises(tmp_path_factory, data):
    content = data.draw(st.sampled_from([lines(call(), call()), json.dumps([call()], indent=1)])).encode()
    at = data.draw(st.integers(0, len(content)))
    path = tmp_path_factory.getbasetemp() / "damaged.json"
    path.write_bytes(content[:at] + data.draw(st.binary(max_size=4)) + content[at + 2 :])
    assert all(isinstance(record, Call | Problem) for record in read_calls(path))
