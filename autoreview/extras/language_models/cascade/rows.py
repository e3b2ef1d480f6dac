"""A field as the cascade's training sees it."""

from dataclasses import dataclass, field

from autoreview.extras.language_models.cascade.cases import Case
from autoreview.extras.language_models.cascade.components import Name, Output
from autoreview.verify.scoring import Score


@dataclass(eq=False)
class Row:
    case: Case
    scores: list[Score]  # held out: as it came, then as if its payer were new
    block: int
    settled: bool
    right: bool
    gold: str  # audible
    outputs: dict[Name, Output] = field(default_factory=dict)  # from components that never saw its call

    @property
    def call(self) -> str:
        return self.case.evidence.call
