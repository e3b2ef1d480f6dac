"""The answer as a whole: how often it was given, how clearly, and how sure the recogniser was."""

from autoreview.correct.candidates import NAN
from autoreview.spoken.sounds import Sound, is_clean
from autoreview.spoken.words import FRAME
from autoreview.verify.features.table import Source
from autoreview.verify.shortlist import Shortlist

source = Source()


@source.of_field
def kind(field: Shortlist) -> float:
    return field.evidence.kind.family


@source.of_field
def attempts(field: Shortlist) -> float:
    return len(field.evidence.attempts)


@source.of_field
def alternatives(field: Shortlist) -> float:
    return len(field.evidence.support)


@source.of_field
def agreement(field: Shortlist) -> float:
    return field.support(field.readings[0])


@source.of_field
def garbled(field: Shortlist) -> float:
    sounds = _sounds(field)
    return 1 - sum(map(is_clean, sounds)) / len(sounds) if sounds else NAN


@source.of_field
def stray_words(field: Shortlist) -> float:
    return sum(sound.is_beside and sound.word not in FRAME for sound in _sounds(field))


@source.of_field
def same_length(field: Shortlist) -> float:
    """The support for readings as long as the best one."""
    evidence, length = field.evidence, len(field.readings[0])
    alike = [sum(shares) for key, shares in evidence.support.items() if len(key) == length]
    return sum(alike) / (len(evidence.attempts) or 1)


@source.of_field
def answer_confidence(field: Shortlist) -> float:
    return field.evidence.confidences[0]


@source.of_field
def least_word_confidence(field: Shortlist) -> float:
    return field.evidence.confidences[1]


@source.of_field
def mean_word_confidence(field: Shortlist) -> float:
    return field.evidence.confidences[2]


@source.of_field
def misheard_words(field: Shortlist) -> float:
    return field.misheard_words


def _sounds(field: Shortlist) -> list[Sound]:
    leads = [attempt[0].reading for attempt in field.evidence.attempts]
    return [sound for lead in leads for sounds, _ in lead.sounds[:1] for sound in sounds]
