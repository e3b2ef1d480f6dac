"""Works out which speaker is the bot, and turns stretches of speech into turns."""

import re
from collections import Counter
from collections.abc import Sequence

from autoreview.formats.names import squash
from autoreview.formats.transcripts import Stretch
from autoreview.link.triggers import triggers_of
from autoreview.schema.calls import MAX_TEXT_CHARS, Alternative
from autoreview.schema.errors import InputError
from autoreview.schema.forms import Form

# "Agent" is absent: it is the bot to a voice platform, and the human to an insurer.
ROLES = {
    **dict.fromkeys(["bot", "assistant", "ai"], "bot"),
    **dict.fromkeys(["human", "user", "rep", "representative"], "human"),
    **dict.fromkeys(["other", "ivr", "menu"], "other"),
}


def named_roles(stretches: Sequence[Stretch]) -> dict[str, str] | None:
    """Each label's role, where the labels themselves say who the bot is."""
    roles = {name: ROLES.get(squash(name)) for name in speaker_labels(stretches)}
    unknown = [name for name, role in roles.items() if role is None]
    if "bot" not in roles.values() and "human" in roles.values() and list(map(squash, unknown)) == ["agent"]:
        roles[unknown.pop()] = "bot"
    if not roles or (unknown and "bot" not in roles.values()):
        return None
    return {name: role or "human" for name, role in roles.items()}


def find_bot(stretches: Sequence[Stretch], form: Form | None, named: str | None) -> str | None:
    """The bot's label: the one that was named, or else whoever raises most fields first."""
    labels = speaker_labels(stretches)
    if named is not None and labels:
        return _named(named, labels)
    if form is None or len(labels) < 2:
        return None
    ranked = Counter(_askers(stretches, form).values()).most_common(2)
    if not ranked or (len(ranked) == 2 and ranked[0][1] == ranked[1][1]):
        return None
    return ranked[0][0]


def speaker_labels(stretches: Sequence[Stretch]) -> list[str]:
    return sorted({stretch.speaker for stretch in stretches if stretch.speaker is not None})


def _named(named: str, labels: list[str]) -> str:
    found = [label for label in labels if squash(label) == squash(named)]
    if not found and (number := re.findall(r"\d+", named)):  # "0" for "spk_0"
        found = [label for label in labels if re.findall(r"\d+", label) == number]
    if len(found) != 1:
        raise InputError(f"the bot was named as {named}, but the speakers are {', '.join(labels[:10])}")
    return found[0]


def _askers(stretches: Sequence[Stretch], form: Form) -> dict[str, str | None]:
    """Who first names each field. An answer often repeats the trigger, but only after the question."""

    ordered = sorted(stretches, key=lambda stretch: "?" not in stretch.text)
    first = triggers_of(form).first_in(enumerate(stretch.text for stretch in ordered))
    return {name: ordered[number].speaker for name, number in first.items()}


def mend_sentences(stretches: Sequence[Stretch], speaker: str) -> list[Stretch]:
    """Rejoin what a recogniser cut in mid-sentence, so that no trigger is split over two turns."""
    mended: list[Stretch] = []
    for stretch in stretches:
        last = mended[-1] if mended else None
        if (
            last is not None
            and last.speaker == stretch.speaker == speaker
            and not last.text.endswith((".", "?", "!"))
            and len(last.text) + len(stretch.text) < MAX_TEXT_CHARS
        ):
            words = [
                word for part in (last, stretch) for one in part.alternatives[:1] for word in one.words or ()
            ]
            joined = Alternative(text=f"{last.text} {stretch.text}", words=words or None)
            mended[-1] = Stretch(speaker, [joined], last.start, stretch.end)
        else:
            mended.append(stretch)
    return mended


def as_turn(stretch: Stretch, role: str) -> dict[str, object]:
    """A turn's content, left for the call to validate, so that an error names its place."""
    turn = {"speaker": role, "start": stretch.start, "end": stretch.end, "reference": stretch.reference}
    match stretch.alternatives:
        case [Alternative(text=text, lexical=None, confidence=None, words=None)]:
            return turn | {"text": text}
    return turn | {"alternatives": stretch.alternatives}
