"""Tunes AEC, AED and a local verifier on reviewed fields."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from autoreview.extras.language_models.cascade.components import TITLES, Adapter, Name
from autoreview.extras.language_models.cascade.labels import aligned_label, llm_labels
from autoreview.extras.language_models.cascade.rows import Row
from autoreview.extras.language_models.llm.client import Client
from autoreview.extras.language_models.neural import prompts
from autoreview.extras.language_models.neural.lora import Tuner

Item = TypeVar("Item")


@dataclass
class Teacher:
    tuner: Tuner
    examples: int
    llm: Client | None
    asked: int = 0  # answers that the LLM was asked to label
    kept: int = 0

    def tune(self, rows: Sequence[Row], progress: Callable[[str, float], None]) -> dict[Name, Adapter]:
        usable = [row for row in rows if row.settled and row.case.attempts and not row.case.addresses_model]
        answers = [row for row in usable if row.gold and row.case.is_correctable]
        is_misheard = {row: not row.case.reads_as(row.case.best, row.gold) for row in answers}
        is_right = {row: row.right for row in usable if row.case.evidence.live}
        progress("Building corrected answers", 0)
        lessons: dict[Name, tuple[list[tuple[str, str]], float]] = {
            "aec": (self._corrections(_balanced(is_misheard, self.examples), is_misheard), 0.0),
            "aed": self._questions({prompts.detection(r.case): yes for r, yes in is_misheard.items()}),
            "tuned-verification": self._questions(
                {prompts.verification(r.case): yes for r, yes in is_right.items()}
            ),
        }
        adapters = {}
        for index, (name, (examples, shift)) in enumerate(lessons.items()):

            def report(done: float, name: Name = name, index: int = index) -> None:
                progress(f"Tuning: {TITLES[name]}", (index + done) / len(lessons))

            adapters[name] = Adapter(weights=self.tuner.tune(examples, report), shift=shift)
        return adapters

    def _corrections(self, rows: list[Row], is_misheard: dict[Row, bool]) -> list[tuple[str, str]]:
        """An answer that already reads as gold is its own label, and costs no request."""
        labels = {row: aligned_label(row.case, row.gold) for row in rows}
        if self.llm:
            misheard = [row for row in rows if is_misheard[row]]
            written = llm_labels(self.llm, [(row.case, row.gold) for row in misheard])
            kept = {row: label for row, label in zip(misheard, written, strict=True) if label}
            labels |= kept
            self.asked, self.kept = self.asked + len(misheard), self.kept + len(kept)
        return [(prompts.correction(row.case), label) for row, label in labels.items() if label]

    def _questions(self, answers: dict[str, bool]) -> tuple[list[tuple[str, str]], float]:
        """Yes-or-no examples, and the shift in log odds that undoes their balancing."""
        chosen = _balanced(answers, math.ceil(self.examples * 2 / 3))
        shift = _log_odds(list(answers.values())) - _log_odds([answers[prompt] for prompt in chosen])
        return [(prompt, "yes" if answers[prompt] else "no") for prompt in chosen], shift


def _balanced(answers: dict[Item, bool], most: int) -> list[Item]:
    """The latest items, with the rarer answer making up as much as half of them."""
    sides = ([item for item in reversed(answers) if answers[item] is side] for side in (True, False))
    rare, common = sorted(sides, key=len)
    rare = rare[: most // 2]
    return rare + common[: most - len(rare)]


def _log_odds(answers: list[bool]) -> float:
    return math.log((sum(answers) + 1) / (len(answers) - sum(answers) + 1))
