"""Evidence put into words for a reviewer. It never tells of scores or routing."""

from rapidfuzz.distance import Levenshtein

from autoreview.correct.history import FieldHistory
from autoreview.correct.shapes import shape_of
from autoreview.kinds.audible import from_audible, identity
from autoreview.link.evidence import FieldEvidence
from autoreview.link.rehearing import sound_key
from autoreview.spoken.census import is_name

_CLOSE = -1.5


def evidence_for(audible: str, evidence: FieldEvidence, scope: FieldHistory) -> tuple[str, ...]:
    if evidence.source:
        return ("The speaker's name and the date of the call",)
    if not audible:
        return (
            "The speaker says that there is none" if evidence.said_absent > 0.5 else "No answer was heard",
        )
    read_back = evidence.read_back
    is_agreed = read_back and read_back.agreed and read_back.value == identity(audible)
    agreed = ["The speaker agreed when the bot read it back"] if is_agreed else []
    return (_where_heard(audible, evidence), *agreed, *_from_history(audible, evidence, scope))


def what_was_heard(evidence: FieldEvidence) -> tuple[str, ...]:
    """In the recording, at the last attempt that gives a whole value."""
    for one in reversed(evidence.rehearings_of(identity(evidence.live_audible)) or evidence.reheard):
        close = [value for value in one.values[:2] if one.gap(value) > _CLOSE]
        close = [_as_transcribed(value, evidence) for value in close]
        if whole := [evidence.written_form(value) for value in close if evidence.kind.is_complete(value)]:
            return (f"The recording sounds like {' or '.join(whole)}",)
    return ()


def _as_transcribed(audible: str, evidence: FieldEvidence) -> str:
    """Sound cannot tell O from zero, so the recording must not seem to contradict the transcript there."""
    alike = (read for read in evidence.audible.values() if sound_key(read) == sound_key(audible))
    return next(alike, audible)


def _where_heard(audible: str, evidence: FieldEvidence) -> str:
    key, shown = identity(audible), from_audible(audible, evidence.definition, evidence.locale)
    shares = evidence.support.get(key)
    if shares is None and any(key in claim.values for claim in evidence.claims):
        return f"{shown} is said, but perhaps not for this field"
    is_by_ear = evidence.reheard and evidence.gap_by_ear(key) > _CLOSE
    if shares is None and is_by_ear and _as_transcribed(audible, evidence) == audible:
        return f"No alternative reads {shown}, but the recording sounds like it"
    if shares is None:
        nearest = min(
            evidence.audible.values(), key=lambda value: Levenshtein.distance(value, audible), default=None
        )
        if nearest is None:
            return "No answer was heard"
        nearest = from_audible(nearest, evidence.definition, evidence.locale)
        return f"No alternative reads {shown}; the nearest is {nearest}"
    attempts = [index for index, share in enumerate(shares) if share]
    if len(attempts) > 1:
        return f"Heard in {len(attempts)} of {len(shares)} attempts"
    everything = evidence.attempts[attempts[0]]
    ranks = [heard.rank for heard in everything if key in map(identity, heard.reading.values)]
    number = 1 + sum(turns < evidence.turns[attempts[0]] for turns in evidence.shown)
    which = f" of attempt {number}" if len(evidence.shown) > 1 else ""
    if len(ranks) == len(everything):
        return f"{'Every alternative' + which if len(ranks) > 1 or which else 'The answer'} reads {shown}"
    return f"Alternative {ranks[0] + 1}{which} reads {shown}"


def _from_history(audible: str, evidence: FieldEvidence, scope: FieldHistory) -> list[str]:
    kind, key = evidence.kind, identity(audible)
    if not kind.identifies:
        return []
    whose = "this payer" if evidence.payer else "this client" if evidence.client else "this field"
    if count := scope.known.get(key):
        return [f"Confirmed {'once' if count == 1 else f'{count} times'} before for {whose}"]
    if kind.is_name:
        return [] if is_name(audible.split()[0]) else ["An uncommon first name"]
    if kind.alphanumeric and scope.size >= 10:
        chance = scope.formats.shape_chance(shape_of(audible))
        return [f"Fits {whose}'s format"] if chance > 0.05 else [f"Unlike {whose}'s usual formats"]
    return []
