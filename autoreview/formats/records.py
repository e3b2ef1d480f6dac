"""What a reader yields besides calls."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Problem:
    """A part of a file that could not be read. It never quotes a transcript or a value."""

    source: str
    line: int | None
    cause: str

    def __str__(self) -> str:
        place = self.source if self.line is None else f"{self.source}, line {self.line}"
        return f"{place}: {self.cause}"
