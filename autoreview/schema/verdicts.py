"""What the engine concludes about one field of one call, with its evidence."""

import dataclasses
from dataclasses import dataclass
from typing import Any, Literal

from autoreview.schema.reasons import Reason


@dataclass(frozen=True)
class Suggestion:
    value: str
    probability: float
    evidence: tuple[str, ...] = ()
    recalled_from: str | None = None  # an earlier call's gold value that supplied what this call did not say


@dataclass(frozen=True)
class Verdict:
    call: str
    field: str
    value: str | None  # the live value, as given
    decision: Literal["approve", "correct", "flag"]
    probability: float  # that the live value is right; only a rough guide without a trained model
    suggestions: tuple[Suggestion, ...]  # best first
    reasons: tuple[str, ...]  # evidence only: says nothing of scores or routing, so an auditor may see it
    held_back: str | None = None  # why it was flagged; not for an auditor's eyes
    certified: bool = False  # a certificate covered this field, whatever the decision
    questions: tuple[int, ...] = ()  # indexes into the call's turns; empty when the bot never asked
    attempts: tuple[tuple[int, ...], ...] = ()  # the turns of each try at answering
    corrected: dict[int, str] = dataclasses.field(default_factory=dict)  # turn index to its corrected text
    derives_from: tuple[str, ...] = ()  # fields of the same call that this value is built from
    doubts: dict[int, tuple[float, ...]] = dataclasses.field(default_factory=dict)  # by turn, then word
    code: str | None = None  # the `Reason` for `held_back`; a stored verdict may outlive its member
    outage: str | None = None  # why a language model that this field needed had nothing to say
    proposal: str | None = None  # the engine's best answer; None: it thinks that the call gave none
    # The words that the reader relied on: a turn, and the start and end character in its best text.
    passages: tuple[tuple[int, int, int], ...] = ()
    broken_rules: tuple[str, ...] = ()  # those that the live value helps to break
    worth_hearing: bool = False  # listening would hear its answer, given a recording

    @property
    def finds_nothing(self) -> bool:
        """The bot never asked, and the call was read whole and gives no value."""
        is_cut = self.code in (Reason.TOO_LONG, Reason.UNREAD, Reason.REDACTED)
        return not self.questions and self.proposal is None and not is_cut

    @property
    def settling_probability(self) -> float:
        """Of the value that would be delivered."""
        return self.suggestions[0].probability if self.decision == "correct" else self.probability

    def line(self) -> dict[str, Any]:
        """The JSON object that `autoreview check` prints."""
        return {
            "call": self.call,
            "field": self.field,
            "value": self.value,
            "decision": self.decision,
            "probability": round(self.probability, 4),
            "suggestions": [
                {"value": suggestion.value, "probability": round(suggestion.probability, 4)}
                for suggestion in self.suggestions
            ],
            "reasons": [*dict.fromkeys(filter(None, [*self.reasons, self.held_back]))],
            "proposal": self.proposal,
        }
