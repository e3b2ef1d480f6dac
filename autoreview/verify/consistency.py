"""Live values that are never approved because they disagree with another value, whatever was said."""

from autoreview.kinds.values import same
from autoreview.link.evidence import FieldEvidence
from autoreview.schema.reasons import Reason


def inconsistency(evidence: FieldEvidence) -> Reason | None:
    """Agreement proves nothing: the bot may have copied the other source, or worked the value out."""
    if evidence.broken_rules:
        return Reason.BREAKS_RULE
    return Reason.UNEXPECTED if is_unexpected(evidence) else None


def is_unexpected(evidence: FieldEvidence) -> bool:
    expected = evidence.expected
    return expected is not None and not same(evidence.live, expected, evidence.definition, evidence.locale)


def disagreements(evidence: FieldEvidence) -> list[str]:
    """Each of them in words, for a reviewer."""
    broken = [f"{Reason.BREAKS_RULE.wording}: {check}" for check in evidence.broken_rules]
    return [*broken, Reason.UNEXPECTED.wording] if is_unexpected(evidence) else broken
