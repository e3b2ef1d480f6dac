"""A field as the cascade's training sees it."""

from dataclasses import dataclass, field

from autoreview.extras.language_models.cascade.components import Name, Output
from autoreview.extras.language_models.cases import Case
from autoreview.training.folds import Block, HeldOut
from autoreview.verify.scoring import Score


@dataclass(eq=False)
class Row:
    case: Case
    scores: list[Score]  # held out: in each `View`, and first as it came
    block: int
    settled: bool
    right: bool
    gold: str  # audible
    outputs: dict[Name, Output] = field(default_factory=dict)  # from components that never saw its call

    @property
    def call(self) -> str:
        return self.case.evidence.call


def rows_of(blocks: list[Block], held_out: list[HeldOut]) -> list[Row]:
    fields = [(i, x, case) for i, block in enumerate(blocks) for x in block.examples for case in x.cases]
    return [
        Row(
            case,
            [s for _, s in pairs],
            i,
            case.evidence.name in x.gold,
            x.is_right(case.evidence),
            x.audible_gold(case.evidence),
        )
        for (i, x, case), *pairs in zip(fields, *held_out, strict=True)
    ]
