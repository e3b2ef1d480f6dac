"""Pseudo-labels: answers aligned with their gold values, so that nobody has to correct a transcript."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from autoreview.correct.alignment import MAX_TARGET, Hearings, align
from autoreview.correct.channel import Channel
from autoreview.link.evidence import FieldEvidence
from autoreview.link.hearing import Heard
from autoreview.spoken.sounds import NOTHING, Register, Sounds
from autoreview.spoken.tokens import offsets


@dataclass
class PseudoLabels:
    """What a set of pseudo-labels teaches the channel."""

    count: int = 0
    heard: Counter[tuple[str, str, str]] = field(default_factory=Counter)


def register_of(evidence: FieldEvidence) -> Register | None:
    return None if evidence.source else evidence.kind.register


def pseudo_labels(labelled: Sequence[tuple[FieldEvidence, str]]) -> PseudoLabels:
    """Align each answer with its audible gold value. An answer unlike its gold value teaches nothing."""
    labels, untrained = PseudoLabels(), Channel()
    for register in ("code", "name"):
        pairs = [
            (e, gold) for e, gold in labelled if register_of(e) == register and 0 < len(gold) <= MAX_TARGET
        ]
        if not pairs:
            continue
        hearings = Hearings([evidence for evidence, _ in pairs], register)
        alignment = align(hearings, hearings.costs(untrained), [[gold] for _, gold in pairs], trace=True)
        credible = (alignment.score > -0.25 * hearings.lengths) & (hearings.lengths > 0)
        labels.count += len(set(alignment.target[credible].tolist()))
        for pair in credible.nonzero()[0].tolist():
            gold = pairs[alignment.target[pair]][1]
            for sound, char in _events(hearings.sounds[pair], gold, alignment.source[pair].tolist()):
                labels.heard[register, sound, char] += float(hearings.weights[pair])  # type: ignore[assignment]
    return labels


def _events(sounds: Sounds, gold: str, source: list[int]) -> list[tuple[str, str]]:
    meant, events = [NOTHING] * len(sounds), []
    for position, (char, index) in enumerate(zip(gold, source, strict=False)):
        place = "gap" if char == " " else "double" if gold[position - 1 : position] == char else "single"
        if index >= 0:
            meant[index] = char
        if index >= -1:
            events.append((f"{'=' if index >= 0 else '-'}{place}", char))
    return [*events, *((sound.notation, char) for sound, char in zip(sounds, meant, strict=True))]


def rewrite(heard: Heard, value: str) -> str:
    """The alternative with `value` in place of the words that gave its reading."""
    start, end = heard.reading.span
    if start >= end:
        return f"{heard.text} {value}"
    places = offsets(heard.text)
    return heard.text[: places[start][0]] + value + heard.text[places[end - 1][1] :]
