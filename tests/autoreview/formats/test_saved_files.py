"""Files as people save them."""

import gzip
import io
import json
import zipfile
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autoreview.formats import read_calls
from autoreview.formats.decoding import BLOCK_BYTES, _encoding_of
from autoreview.formats.sheets.centuries import with_century
from autoreview.schema.errors import InputError
from autoreview.schema.forms import Form

NAME = "José Muñoz-O’Neil"
CALL = {"id": "a", "turns": [{"speaker": "bot", "text": NAME}]}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("rows_before", [0, 9])
def test_a_sheet_is_read_in_any_of_excels_encodings(load, encoding, rows_before):
    padding = f"a\thuman\t{'x' * (BLOCK_BYTES // 4)}\r\n" * rows_before
    content = f"id\tspeaker\ttext\r\n{padding}a\tbot\t{NAME}\r\n".encode(encoding)
    assert load(a_txt=content).said[-1] == load(a_csv_gz=gzip.compress(content)).said[-1] == ("bot", NAME)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text("aZ 0,é’ñÜ€–£®\xa0", min_size=1).filter(lambda text: not text.isascii()), st.booleans())
def test_the_encoding_is_told_from_very_little(text, is_windows):
    row = f"id,name\na,{text}\n"
    content = row.encode("cp1252" if is_windows else "utf-8")
    if not is_windows or "\ufffd" in content.decode(errors="replace"):  # else both readings are possible
        assert content.decode(_encoding_of(content)) == row


@pytest.mark.parametrize("shift", range(3))
def test_a_character_across_two_blocks_is_whole(load, shift):
    head = "id,speaker,text\n".ljust(BLOCK_BYTES - len("a,bot,") - shift, "\n")
    assert load(a_csv=f"{head}a,bot,’é\n").said == [("bot", "’é")]


def test_a_sheet_in_two_encodings_is_refused(load):
    outcome = load(a_csv="id,name\na,José\n".encode() + "b,José\n".encode("cp1252"))
    assert (outcome.calls, "part of it is UTF-8" in outcome.problems[0]) == ([], True)


def test_json_from_powershell_is_read(load):
    assert load(a_json=json.dumps(CALL, ensure_ascii=False).encode("utf-16")).said == [("bot", NAME)]


@pytest.mark.parametrize(("speaker", "role"), [("Bot", "bot"), ("HUMAN ", "human"), ("IVR", "other")])
def test_a_speaker_may_be_written_as_in_a_sheet(load, speaker, role):
    assert load({"id": "a", "turns": [{"speaker": speaker, "text": "Hi"}]}).said == [(role, "Hi")]


def test_an_agent_could_be_either_speaker(load):
    [problem] = load({"id": "a", "turns": [{"speaker": "Agent", "text": "Hi"}]}).problems
    assert "turns[0].speaker: Input should be 'bot', 'human' or 'other'" in problem


BUNDLE = {
    "june/a.json": json.dumps(CALL),
    "values.csv": "id,group_number\na,15\n",
    "june/a.mp3": "ID3",
    "__MACOSX/june/._a.json": "x",
    "~$values.xlsx": "x",
}


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def test_the_files_of_a_zip_or_a_folder_are_joined(load, tmp_path):
    call = load(calls_zip=zipped(BUNDLE)).call
    assert (call.turns[0].text, call.fields["group_number"].value) == (NAME, "15")
    zipfile.ZipFile(tmp_path / "calls.zip").extractall(tmp_path / "folder")
    assert list(read_calls(tmp_path / "folder")) == [call]


def test_an_empty_folder_says_so(tmp_path):
    [problem] = read_calls(tmp_path)
    assert "holds no file that ends in .json" in str(problem)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (zipped({"a.mp3": "ID3"}), "holds no file"),
        (zipped(BUNDLE)[:-30], "damaged or cut short"),
        (zipped({"a.json": "{12}"}).replace(b"{12}", b"{13}"), "a.json: the zip is damaged"),
        (zipped({"a.json": "x" * (1 << 20), "b.json": "x"}), "larger than 1 MB"),
        (zipped({"b.zip": zipped(BUNDLE)}), "b.zip"),
    ],
    ids=range(5),
)
def test_an_unusable_zip_names_the_cause(load, content, cause):
    outcome = load(calls_zip=content, most_bytes=1 << 20)
    assert (outcome.calls, cause in outcome.problems[0]) == ([], True)


def test_a_column_of_messages_leaves_the_transcript_alone(load):
    outcome = load(a_json=json.dumps(CALL), values_csv="id,group_number,Message\na,15,Call back\n")
    assert outcome.said == [("bot", NAME)]
    assert "columns not used: Message" in outcome.notices[0]


@pytest.mark.parametrize(
    ("definition", "cell", "gold"),
    [
        ({"kind": "code"}, "77812.0", "77812"),
        ({"kind": "phone"}, "3035550108.0", "3035550108"),
        ({"kind": "code"}, "77812.01", "77812.01"),
        ({"kind": "code", "pattern": r"\d{3}\.\d"}, "250.0", "250.0"),
        ({"kind": "code", "pattern": "[A-Z]{2}"}, "OK", "OK"),
        ({"kind": "choice", "choices": ["OK", "TX"]}, "OK", "OK"),
        ({"kind": "date", "label": "Date of birth"}, "3/14/55", "1955-03-14"),
    ],
)
def test_the_definition_says_what_a_cell_means(load, definition, cell, gold):
    form = Form.model_validate({"fields": {"it": definition | {"triggers": ["it"]}}})
    assert load(a_csv=f"id,gold_it\na,{cell}", form=form).call.fields["it"].gold == gold


@pytest.mark.parametrize(
    ("cell", "is_birthday", "whole"),
    [
        ("1/15/26 9:30", False, "1/15/2026 9:30"),
        ("15-Jan-98", False, "15-Jan-1998"),
        ("1/15/55", False, None),
        ("1/15/05", True, "1/15/2005"),
        ("1/15/30", True, "1/15/1930"),
        ("1/15/99", True, "1/15/1999"),
        ("1/15/26", True, None),
    ],
)
def test_a_short_year_is_read_only_where_its_century_is_plain(cell, is_birthday, whole):
    if whole:
        assert with_century(cell, date(2027, 1, 1), is_birthday=is_birthday) == whole
    else:
        with pytest.raises(InputError, match="two digits"):
            with_century(cell, date(2027, 1, 1), is_birthday=is_birthday)
