"""Reading on several cores gives just what reading on one does."""

import json
import multiprocessing
import subprocess
import sys
from dataclasses import replace

import psutil
import pytest

from autoreview.formats import parallel, pieces
from autoreview.formats.joining import on_disk, read_sources
from autoreview.formats.records import Entry, Options, Problem
from autoreview.schema.packing import PackedTurns
from tests.autoreview.formats import vendor_documents as vendors
from tests.autoreview.formats.conftest import FORM

REDACTED = {"id": "hidden", "turns": [{"speaker": "human", "text": "It is [PII]"}]}
BAD_WORD = vendors.deepgram([(0, "a", 0, 1), (0, "b", -1, 2)])
KILLED_MIDWAY = """
import os, sys
from autoreview.formats import parallel
from autoreview.formats.joining import on_disk, read_sources
from autoreview.formats.records import Options

parallel.ALONE_CHARS, parallel.BUNDLE_CHARS, parallel.cores = 0, 1, lambda: 2
records = read_sources(on_disk(sys.argv[1:]), Options(), parallel.read_packed)
print(bool(next(records)), flush=True)
input()
"""


@pytest.fixture
def files(tmp_path, monkeypatch):
    """Small as they are, they are shared out."""
    for name, value in {"ALONE_CHARS": 5_000, "BUNDLE_CHARS": 5_000, "AHEAD_CHARS": 40_000}.items():
        monkeypatch.setattr(parallel, name, value)
    monkeypatch.setattr(parallel, "cores", lambda: 2)
    monkeypatch.setattr(pieces, "MAX_PROBLEMS_IN_A_ROW", 3)
    lines = [json.dumps(document()) for document in vendors.EVERY]
    contents = {
        "a.jsonl": "\n".join([*lines, "{oops", "", json.dumps(BAD_WORD), json.dumps(REDACTED)]).encode(),
        "b.jsonl": b"{}\n" * 50 + lines[0].encode(),
        "c.json": json.dumps([REDACTED, 7, BAD_WORD, vendors.retell()]).encode()[:-1],
        "d.jsonl": b'{"id": "\xff"}\n' + lines[-1].encode(),
        "e.csv": b"id,payer,copay\nhidden,Harborline,20\nlonely,Other,30\n",
    }
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
    return [*sorted(tmp_path.iterdir()), tmp_path / "missing.json"]


def read(files, *reader):
    return read_sources(on_disk(files), Options(FORM), *reader)


def unpacked(record):
    if not isinstance(record, Entry) or record.values_only:
        return record
    call = record.packed.put_back(record.call)
    assert (record.call.turns, record.packed) == ([], PackedTurns.of(call))
    return replace(record, call=call, packed=None)


@pytest.mark.slow
def test_calls_warnings_and_errors_are_the_same_and_in_order(files):
    expected, found, processes = list(read(files)), [], set()
    for record in read(files, parallel.read_packed):
        found.append(unpacked(record))
        processes.update(multiprocessing.active_children())
    assert found == expected
    assert [one.exitcode for one in processes] == [0, 0]
    hopeless = [one.line for one in found if isinstance(one, Problem) and one.source.endswith("b.jsonl")]
    assert hopeless == [1, 2, 3, 4, 4]


@pytest.mark.slow
def test_nothing_is_lost_when_a_reading_process_is_killed(files):
    found, killed = [], 0
    for record in read(files, parallel.read_packed):
        found.append(unpacked(record))
        for process in multiprocessing.active_children()[:1]:
            process.kill()
            killed += 1
    assert killed
    assert found == list(read(files))


@pytest.mark.parametrize(("name", "value"), [("cores", lambda: 1), ("ALONE_CHARS", 1 << 20)])
def test_one_core_or_a_small_input_starts_no_process(files, monkeypatch, name, value):
    monkeypatch.setattr(parallel, name, value)
    monkeypatch.setattr(parallel, "ProcessPoolExecutor", None)
    assert list(map(unpacked, read(files, parallel.read_packed))) == list(read(files))


@pytest.mark.slow
def test_the_reading_processes_end_when_their_parent_is_killed(files):
    command = [sys.executable, "-c", KILLED_MIDWAY, files[0]]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        assert parent.stdout.readline() == b"True\n"
        assert len(psutil.Process(parent.pid).children()) >= 2
        parent.kill()
        parent.communicate(timeout=60)  # they share its output, which closes with the last of them
