"""What a caller may add to training. The optional parts provide these."""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from autoreview.correct.history import FieldHistory
from autoreview.model import SecondStage
from autoreview.training.examples import CaseReader
from autoreview.training.folds import Block, HeldOut, Progress
from autoreview.verify.scoring import Score


@dataclass(frozen=True)
class FittedStage:
    stage: SecondStage
    scores: list[list[Score]]  # in place of the held-out scores, list for list
    spent: set[str]  # calls that chose or tuned a part of the stage, and so cannot certify
    rows: Sequence[Any]  # what the stage knows of each held-out field, for `Baselines`


class StageTrainer(Protocol):
    @property
    def read_cases(self) -> CaseReader:
        """Takes from each call what the stage will need, since training lets the call go."""

    def fit(
        self,
        blocks: list[Block],
        held_out: list[HeldOut],
        window: Container[str],
        sure: float,
        progress: Progress,
        for_baselines: bool,
    ) -> FittedStage:
        """`window` names the calls that may certify. From `sure` up, the verifier decides alone."""


# Fits other methods to compare with, from the held-out fields, their histories and `FittedStage.rows`.
Baselines = Callable[[HeldOut, list[FieldHistory], Sequence[Any]], dict[str, str]]
