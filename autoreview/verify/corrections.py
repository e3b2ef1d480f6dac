"""The proposals that may be settled in place of a live value, if they are as sure as an approval."""

from dataclasses import replace

from autoreview.kinds.audible import identity
from autoreview.kinds.values import fits_pattern, same
from autoreview.verify.scoring import Score
from autoreview.verify.vetoes import veto


def as_corrected(entry: Score) -> Score | None:
    """The score of the proposal, as if the bot had written it; None if it may never be settled.

    It must pass every rule that a live value must. "Not given" is never a correction: no words give it.
    Nor is a value that another source or a rule has a say in: a person weighs those against the call.
    """
    evidence, (audible, probability) = entry.evidence, next(iter(entry.ranked), ("", 0.0))
    if not audible or probability <= entry.probability or entry.outage:
        return None
    if evidence.definition.critical or evidence.left_out or evidence.is_ruled or evidence.expected:
        return None
    written = evidence.written_form(audible)
    if identity(audible) == identity(evidence.live_audible) or same(
        written, evidence.live, evidence.definition, evidence.locale
    ):
        return None
    proposed = replace(evidence, live=written, live_audible=audible)
    if veto(proposed, identity(audible) in entry.believed) or not fits_pattern(written, evidence.definition):
        return None
    return replace(entry, evidence=proposed, probability=probability, veto=None)


def to_settle(entry: Score) -> Score:
    """What may be settled where corrections are allowed: the proposal, or failing that the live value."""
    return as_corrected(entry) or entry
