"""The sample calls, repeated under new ids, in each form that can be imported."""

import csv
import gzip
import json
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import chain, cycle
from pathlib import Path
from typing import Any

import openpyxl

import autoreview

SAMPLE = Path(autoreview.__file__).parent / "sample/benefits"
Json = dict[str, Any]


@cache
def _sample() -> list[bytes]:
    """Unparsed, since a child process's peak memory starts from its parent's."""
    with gzip.open(SAMPLE / "train.jsonl.gz") as lines:
        return list(lines)


def new_calls(prefix: str, count: int) -> Iterator[Json]:
    """As a bot would send them: with live values alone."""
    for number, call in zip(range(count), map(json.loads, cycle(_sample())), strict=False):
        fields = {name: field["value"] for name, field in call["fields"].items()}
        yield call | {"id": f"{prefix}-{number}", "fields": fields, "audio": None}


def _best(turn: Json) -> Json:
    return turn["alternatives"][0] if turn.get("alternatives") else {"text": turn.get("text") or ""}


def as_retell(call: Json) -> Json:
    spoken = [
        {"role": "agent" if turn["speaker"] == "bot" else "user", "content": _best(turn)["text"]}
        for turn in call["turns"]
    ]
    report = {"call_id": call["id"], "metadata": call["metadata"], "transcript_object": spoken}
    return {
        "event": "call_analyzed",
        "call": report | {"call_analysis": {"custom_analysis_data": call["fields"]}},
    }


def as_deepgram(call: Json) -> Json:
    """Word by word with speaker numbers, so that turns must be built and the bot worked out."""
    said = [
        (turn["speaker"] == "bot", word) for turn in call["turns"] for word in _best(turn)["text"].split()
    ]
    words = [
        {"word": word, "start": place / 4, "end": (place + 1) / 4, "confidence": 0.9, "speaker": int(is_bot)}
        for place, (is_bot, word) in enumerate(said)
    ]
    heard = {"transcript": " ".join(word for _, word in said), "words": words}
    return {"metadata": {"request_id": call["id"]}, "results": {"channels": [{"alternatives": [heard]}]}}


def write_lines(path: Path, documents: Iterable[Json]) -> None:
    opener: Callable[..., Any] = gzip.open if path.suffix == ".gz" else open
    with opener(path, "wt", encoding="utf-8") as file:
        file.writelines(json.dumps(document) + "\n" for document in documents)


def write_array(path: Path, calls: Iterable[Json]) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(("," if place else "[") + json.dumps(call) for place, call in enumerate(calls))
        file.write("]")


def write_turns(path: Path, calls: Iterable[Json]) -> None:
    rows = ([call["id"], turn["speaker"], _best(turn)["text"]] for call in calls for turn in call["turns"])
    _write_table(path, ["id", "speaker", "text"], rows)


def write_values(path: Path, calls: Iterable[Json]) -> None:
    names = list(json.loads(_sample()[0])["fields"])
    _write_table(path, ["id", *names], ([call["id"], *map(call["fields"].get, names)] for call in calls))


def _write_table(path: Path, header: list[str], rows: Iterable[list[Any]]) -> None:
    if path.suffix == ".csv":
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(chain([header], rows))
        return
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in chain([header], rows):
        sheet.append(row)
    book.save(path)
