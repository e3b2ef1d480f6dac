"""How far a call is reviewed. That alone decides whether it certifies, so it needs no reading."""

from collections.abc import Set
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple, Protocol, TypeVar


class Outlined(Protocol):
    time: datetime | None
    fair: bool
    talk: str  # see `talk_of`

    @property
    def labels(self) -> int:
        """Its values with a gold value."""

    @property
    def waiting(self) -> int:
        """Its values without one."""

    @property
    def size(self) -> int:
        """Both, and any that only reading it has found."""

    @property
    def field_ids(self) -> Set[str]: ...


AnyOutlined = TypeVar("AnyOutlined", bound=Outlined)


@dataclass(eq=False)
class Outline:
    """Of a call that has not been read."""

    time: datetime | None
    fair: bool
    talk: str
    labels: int
    waiting: int
    field_ids: Set[str]

    @property
    def size(self) -> int:
        return self.labels + self.waiting


class FairCount(NamedTuple):
    labels: int  # those that would certify
    held_up: int  # those that would too, if their calls and the calls around them were finished
    repeated: int  # those in calls with the talk of another
