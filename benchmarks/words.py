"""Finding wrong words, on unseen callers of dstc2 and unseen calls of earnings21 and the sample."""

import json
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

import autoreview
from autoreview.extras.recognition.words import WordModel
from autoreview.link.gathering import gather
from autoreview.schema.calls import Call
from autoreview.schema.forms import load_form
from autoreview.training.lessons import lessons_of
from autoreview.transcript.utterances import Lesson, Utterance
from benchmarks._recognition import Row, auc, blocks, bootstrap, held_out, options, read_rows

SPEAKER = {"dstc2": "caller", "earnings21": "call"}
BLOCKS = 10
SAMPLE = Path(autoreview.__file__).parent / "sample" / "benefits"


def utterance(row: Row) -> Utterance:
    words = row["words"] if "words" in row else row["text"].split()
    confidences = [math.nan if c is None else c for c in row.get("conf") or [None] * len(words)]
    alternatives = [(text, math.exp(min(score, 0))) for text, score in row.get("nbest") or []]
    acts = sorted({act.split("=")[0] for act in row.get("prompt_acts") or []})
    topic = ",".join(act for act in acts if not act.startswith(("inform", "impl-conf")))
    return Utterance(words, confidences, alternatives, row.get("prompt") or "", topic)


def train(rows: Sequence[Row], speaker: str) -> WordModel:
    return WordModel.fit([
        [Lesson(utterance(row), [not right for right in row["correct"]], row["ref"]) for row in block]
        for block in blocks(rows, speaker, BLOCKS)
    ])  # fmt: skip


def without_confidences(heard: Utterance) -> Utterance:
    unscored = [(text, math.nan) for text, _ in heard.alternatives]
    return replace(heard, confidences=[math.nan] * len(heard.words), alternatives=unscored)


def predictions(model: WordModel, heard: list[Utterance]) -> dict[str, list[list[float]]]:
    bare = list(map(without_confidences, heard))
    found = {
        "every word is right": [[0.0] * len(each.words) for each in heard],
        "confidence alone": WordModel().doubts(heard),
        "auto-review": model.doubts(heard),
        "  given no confidences": model.doubts(bare),
    }
    if any(each.alternatives for each in heard):
        found["  nor alternatives"] = model.doubts([replace(each, alternatives=()) for each in bare])
    return found


def report(name: str, splits: list[tuple[list[Row], list[Row]]]) -> None:
    scored = [predictions(train(known, SPEAKER[name]), list(map(utterance, new))) for known, new in splits]
    rows = [row for _, new in splits for row in new]
    wrong = [not right for row in rows for right in row["correct"]]
    show(name, scored, wrong, [row[SPEAKER[name]] for row in rows for _ in row["correct"]])


def report_sample() -> None:
    """The model as a retrain fits it, taught and scored by pseudo-labels."""
    form = load_form(SAMPLE / "fields.toml")
    known, new = (
        [(call.id, lesson) for call in calls for lesson in lessons_of(call, gather(call, form))]
        for calls in (map(Call.model_validate, read_rows(SAMPLE / f"{s}.jsonl.gz")) for s in ("train", "dev"))
    )
    scored = predictions(
        WordModel.from_lessons([lesson for _, lesson in known]), [lesson.utterance for _, lesson in new]
    )
    wrong = [label for _, lesson in new for label in lesson.wrong]
    show("benefits (synthetic)", [scored], wrong, [call for call, lesson in new for _ in lesson.wrong])


def show(name: str, scored: list[dict[str, list[list[float]]]], wrong: list[bool], groups: list[str]) -> None:
    print(f"{name}: {len(wrong):,} words of {len(set(groups))} callers or calls, with 95% intervals")
    print(f"  {'':24}{'accuracy':24}AUC")
    for method in scored[0]:
        doubts = np.array([*chain.from_iterable(chain.from_iterable(part[method] for part in scored))])
        figures = [bootstrap(score, groups, 200) for score in _scores(np.array(wrong), doubts)]
        print(f"  {method:24}{'  '.join(figures)}", flush=True)


def _scores(wrong: np.ndarray, doubts: np.ndarray) -> list[Callable[[np.ndarray], float]]:
    return [lambda i: float(np.mean((doubts[i] > 0.5) == wrong[i])), lambda i: auc(wrong[i], doubts[i])]


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--only", choices=[*SPEAKER, "benefits"], help="one data set")
    given = parser.parse_args()
    if given.predict:
        heard = list(map(utterance, read_rows(given.predict)))
        model = train(read_rows(given.data / "dstc2" / "train.jsonl.gz"), "caller")
        for doubts in model.doubts(heard):
            print(json.dumps({"p_wrong": [round(doubt, 5) for doubt in doubts]}))
        return
    for name in [name for name in SPEAKER if given.only in (name, None)]:
        known = read_rows(given.data / name / "train.jsonl.gz")
        if given.folds:
            report(name, held_out(known, SPEAKER[name], 3))
        else:
            report(name, [(known, read_rows(given.data / name / "dev.jsonl.gz"))])
    if given.only in ("benefits", None) and not given.folds:
        report_sample()


if __name__ == "__main__":
    main()
