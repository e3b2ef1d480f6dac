"""Names: spoken, spelled or both. A spelling beats the spoken name."""

import re
from itertools import zip_longest

from autoreview.schema.reasons import Reason
from autoreview.spoken.census import is_name, shares, sound_of
from autoreview.spoken.characters import SpokenCharacter, items
from autoreview.spoken.codes import MAX_SOUNDS, breaks_off, is_runaway
from autoreview.spoken.name_hints import apply_hint, mark_initial, take_hint
from autoreview.spoken.name_parts import MAX_PARTS, assemble, likeness, pieces
from autoreview.spoken.readings import Asking, Reading
from autoreview.spoken.sounds import GAP, Manner, Sound, Sounds, letters_in, mark_repeats, word_sounds
from autoreview.spoken.tokens import Tokens
from autoreview.spoken.words import (
    ALSO_NAMES,
    CUE_WORDS,
    HOMOPHONES,
    NAME_DIVIDERS,
    NAME_OPENERS,
    NAME_STOPS,
    NAME_TALK,
    NATO,
)

_CONTRACTIONS = ("'ve", "'re", "'ll", "'d", "'m", "n't")


def read_name(tokens: Tokens, asking: Asking) -> Reading:
    tokens, hint = take_hint(mark_initial(tokens))
    said: list[str] = []
    sounds: list[Sound] = []
    used: list[SpokenCharacter] = []
    for is_initial, segment in _segments(items(tokens)):
        words, letters, kept = _initial(segment) if is_initial else _part(segment, "spell" in asking.question)
        if (letters and (said or sounds or is_initial) and not (sounds and sounds[-1] == GAP)) or (
            len(letters) == 1 and words
        ):
            sounds.append(GAP)
        said += words
        sounds += letters
        used += kept
    if not used:
        return Reading()
    if not said and _ends_in_initial(sounds):
        sounds.insert(-1, GAP)
    heard = mark_repeats(sounds)
    if len(said) > 1 and sounds[-2:-1] == [GAP]:
        said = _first_names(said, pieces(heard))
    doubt = Reason.RUNAWAY if is_runaway(heard) else Reason.BROKEN_OFF if breaks_off(tokens) else None
    heard, spoken = heard[:MAX_SOUNDS], tuple(said[:MAX_PARTS])
    reading = Reading(doubt=doubt, span=(used[0].start, used[-1].end))
    if hint and spoken:
        spoken, wrong = apply_hint(spoken, hint)
        reading.ruled_out = tuple(" ".join(assemble(old, pieces(heard))) for old in wrong)
    reading.said, reading.spelled = spoken, pieces(heard)
    reading.sounds = ((heard, 1.0),) if heard else ()
    if doubt and spoken:
        reading.spelled, reading.sounds = (), ()
    parts = assemble(spoken, reading.spelled)
    reading.values = {" ".join(parts): 1.0} if parts else {}
    return reading


def _first_names(words: list[str], spelled: tuple[str, ...]) -> list[str]:
    """Before a last initial there is only a first name, so other words are talk that no table knows."""
    kept = [w for w in words if w in shares(True) or any(likeness(w, piece) > 0.6 for piece in spelled)]
    return kept or words


def _ends_in_initial(sounds: list[Sound]) -> bool:
    """In "T I A, B for boy" only the last letter has a cue word, and the others make a name without it."""
    if (
        len(sounds) < 4
        or not sounds[-1].is_cued
        or any(sound.manner is not Manner.BARE for sound in sounds[:-1])
    ):
        return False
    letters = "".join(sound.symbol for sound in sounds)
    return letters[:-1] in shares(True) and letters not in shares(True)


def _segments(found: list[SpokenCharacter]) -> list[tuple[bool, list[SpokenCharacter]]]:
    """Split at "last name" and "last initial", and where a second name starts to be spelled."""
    segments: list[tuple[bool, list[SpokenCharacter]]] = [(False, [])]
    for index, item in enumerate(found):
        current = segments[-1][1]
        following = found[index + 1] if index + 1 < len(found) else None
        if item.word.startswith("initial"):
            if any(is_initial for is_initial, _ in segments):
                break  # the recogniser, or the speaker, is saying it all again
            _drop_lead_in(current)
            segments.append((True, []))
        elif item.word in NAME_DIVIDERS or (
            item.word == "last" and following and following.word.startswith("name")
        ):
            _drop_lead_in(current)
            segments.append((False, []))
        elif _starts_second_name(item, following, current, found[index + 1 : index + 12]):
            segments.append((False, [item]))
        else:
            current.append(item)
    return segments[: 2 * MAX_PARTS]


def _drop_lead_in(segment: list[SpokenCharacter]) -> None:
    """Remove "and my last" from the end. A lone "and" after a spelling stays, since it may be an N."""
    previous = ""
    while segment and not segment[-1].sounds:
        word = segment[-1].word
        if word in ALSO_NAMES:
            return
        if word in ("and", "in"):
            if previous not in ("my", "the") and len(segment) > 1 and segment[-2].sounds:
                return
        elif not (
            (word in NAME_TALK and word not in HOMOPHONES)
            or word == "the"
            or (
                not previous
                and sound_of(word).endswith(("ST", "FT"))
                and len(segment) > 1
                and not is_name(word.upper())
            )
        ):
            return
        previous = segment.pop().word


def _starts_second_name(
    item: SpokenCharacter,
    following: SpokenCharacter | None,
    current: list[SpokenCharacter],
    ahead: list[SpokenCharacter],
) -> bool:
    if (
        len(item.word) < 3
        or item.word in NAME_TALK
        or item.word in NATO
        or sum(len(i.sounds) for i in current) < 2
    ):
        return False
    letters = "".join(sound.symbol for i in ahead for sound in i.sounds)
    word = item.word.upper()
    if not letters:
        return item.word not in CUE_WORDS and item.word not in HOMOPHONES and len(word) > 3 and is_name(word)
    return len(letters) > 2 and likeness(word, letters[: len(word) + 1]) > 0.7


def _initial(segment: list[SpokenCharacter]) -> tuple[list[str], list[Sound], list[SpokenCharacter]]:
    """The letter after "last initial", and any sounds around it that could be that letter instead."""
    sure = next((item for item in segment if item.sounds and item.sounds[-1].is_cued), None)
    letter = sure or next((item for item in segment[:4] if item.sounds), None)
    if letter:
        return [], letter.sounds[-1:], [letter]
    words = [item for item in segment[:3] if item.word not in ("is", "it's", "would")]
    return [], [Sound(Manner.AMID, word=item.word) for item in words[:2]], words[:2]


def _part(
    segment: list[SpokenCharacter], asked_to_spell: bool
) -> tuple[list[str], list[Sound], list[SpokenCharacter]]:
    """The words spoken and the letters spelled in a stretch that holds at most one spelling."""
    solid = [i for i, item in enumerate(segment) if item.sounds and not _is_spoken(segment, i)]
    first, last = (solid[0], solid[-1]) if solid else (len(segment), len(segment) - 1)
    spoken = _spoken_words(segment[:first])
    run = segment[first : last + 1]
    if len(solid) > 1 or (solid and len(run[0].sounds) > 1):
        for item in segment[last + 1 : last + 3]:
            if item.word in NAME_TALK and item.word not in HOMOPHONES:
                break
            run.append(
                SpokenCharacter(item.start, item.end, [Sound(Manner.AT_RIM, word=item.word)])
                if item.word in NAME_TALK
                else item
            )
        if len(spoken) > 1 and likeness(spoken[-1].word.upper(), "SPELLED") > 0.5:
            spoken.pop()
        letters = "".join(
            sound.symbol for item in run for sound in item.sounds if sound.manner is not Manner.AT_RIM
        )
        # "Jos e Phi n e": a leading word that the letters do not repeat is the start of the spelling.
        before = segment[first - 1] if first else None
        is_verb = first > 1 and segment[first - 2].word in ("would", "will", "should")
        if before and before.word in HOMOPHONES and before.word not in ("and", "the", "okay") and not is_verb:
            run.insert(0, before)
            spoken = [item for item in spoken if item is not before]
        if asked_to_spell and spoken and all(_is_chunk(item.word, letters) for item in spoken):
            run, spoken = [item for item in spoken if item not in run] + run, []
    elif not spoken:
        spoken = _spoken_words(segment[last + 1 :])
        if spoken and run and run[0].sounds == [Sound(Manner.BARE, "A")]:
            run = []
    sounds = [sound for item in run for sound in item.sounds or _letter_sounds(item.word, asked_to_spell)]
    spoken = [item for item, after in zip_longest(spoken, spoken[1:]) if not after or after.word != item.word]
    words = [re.sub(r"'S$|[^A-Z]", "", item.word.upper())[:MAX_SOUNDS] for item in spoken]
    return list(filter(None, words)), sounds, sorted(spoken + run, key=lambda item: item.start)


def _is_chunk(word: str, letters: str) -> bool:
    return len(word) <= 4 and likeness(word.upper(), letters[: len(word) + 1]) < 0.4


def _is_spoken(segment: list[SpokenCharacter], index: int) -> bool:
    """Mike, Victor and Kay are names unless more of the spelling alphabet stands beside them."""
    item = segment[index]
    if item.sounds[0].char.isdigit():
        return not any(other.sounds and other.sounds[0].char.isalpha() for other in segment[:index])
    if not item.word or not is_name(item.word.upper()):
        return False
    near = segment[max(index - 2, 0) : index + 3]
    spelling = sum(other.word in CUE_WORDS for other in near) >= 3
    return not spelling and not any(other.sounds and not other.word for other in segment[:index])


def _spoken_words(segment: list[SpokenCharacter]) -> list[SpokenCharacter]:
    is_bare = len(segment) == 2 and all(item.word and item.word not in NAME_OPENERS for item in segment)
    if is_bare and any(item.word not in NAME_TALK for item in segment):
        return segment  # in "call Clark" the everyday word is a misheard name
    words: list[SpokenCharacter] = []
    for item in segment:
        if words and item.word in NAME_STOPS:
            break
        if item.word in ("is", "it's", "i'm", "name's") and not any(
            w.word.upper() in shares(True) for w in words
        ):
            words = []  # what led up to "this is" was a greeting
        if item.word and item.word not in NAME_TALK and not item.word.endswith(_CONTRACTIONS):
            words.append(item)
    return words or [item for item in segment[-2:] if item.word in ALSO_NAMES]


def _letter_sounds(word: str, asked_to_spell: bool) -> Sounds:
    if word in NAME_TALK and word not in HOMOPHONES and len(word) > 2:
        return ()
    if asked_to_spell and 3 < len(word) < 7 and word.isalpha() and word.isascii() and word not in CUE_WORDS:
        return letters_in(word)
    return word_sounds(word)
