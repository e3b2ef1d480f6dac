"""Bounds the work on one call. It is counted rather than timed, so a call always gets the same verdicts."""

from dataclasses import dataclass

# The unit is a character that a reader takes apart. Finding answers and reading them each have a budget.
CALL_WORK = 2_000_000
FIELD_WORK = 300_000
# What the lighter steps cost, in characters that they get through for one unit.
MATCHED = 5
SKIMMED = 100


class Exhausted(Exception):
    pass


@dataclass(slots=True)
class Budget:
    left: float = CALL_WORK

    def spend(self, work: float) -> None:
        """Raises `Exhausted`, and spends nothing, if it has not that much left."""
        if work > self.left:
            raise Exhausted
        self.left -= work
