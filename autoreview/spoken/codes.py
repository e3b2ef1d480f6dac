"""Codes and phone numbers: runs of spoken characters."""

import re
from dataclasses import replace
from string import digits

from autoreview.schema.reasons import Reason
from autoreview.spoken.characters import SpokenCharacter, items
from autoreview.spoken.readings import Asking, Mention, Reading, weigh
from autoreview.spoken.sounds import (
    ALPHABET,
    Manner,
    Sound,
    Sounds,
    bare,
    mark_repeats,
    spellings,
    word_sounds,
)
from autoreview.spoken.tokens import PAUSE, Tokens
from autoreview.spoken.words import CODE_BREAKS, CODE_LINKS, CODE_OPENERS, FRAME, HOMOPHONES

MAX_SOUNDS = 48

_LOOP = re.compile(r"(.{1,4}?)\1{9}")


def read_code(tokens: Tokens, asking: Asking) -> Reading:
    mentions = _mentions(tokens, ALPHABET)
    names = {word.upper() for word in asking.label.split() if word.isalpha() and len(word) > 2}
    return weigh([*mentions, *filter(None, (_without_its_name(one, names, tokens) for one in mentions))])


def _without_its_name(mention: Mention, names: set[str], tokens: Tokens) -> Mention | None:
    """In "EFT 4417", for a field labelled "EFT number", the letters are more likely its name."""
    for end in range(mention.start + 1, min(mention.start + 6, mention.end)):
        if "".join(tokens[mention.start : end]).upper() in names:
            rest = _mentions((PAUSE,) * end + tokens[end : mention.end], ALPHABET)
            return replace(rest[0], weight=3 * rest[0].weight) if rest else None
    return None


def read_phone(tokens: Tokens, asking: Asking) -> Reading:
    mentions = _mentions(tokens, digits)
    for mention in mentions:
        mention.values = {national(value, asking): p for value, p in mention.values.items()}
        spoken = next(iter(spellings(mention.sounds[0][0], digits)), "")
        if spoken not in mention.values:  # the decoder must not hear the country code either
            mention.sounds = tuple((bare(value), p) for value, p in mention.values.items())
    return weigh(mentions)


def national(number: str, asking: Asking) -> str:
    """Digits as people say them at home: no country code, and in Britain the leading zero."""
    if asking.locale == "en-US":
        return number[1:] if len(number) == 11 and number[0] == "1" else number
    return "0" + number[2:].removeprefix("0") if number.startswith("44") and len(number) > 10 else number


def breaks_off(tokens: Tokens) -> bool:
    return [token for token in tokens[-4:] if token != PAUSE][-2:] == ["as", "in"]


def is_runaway(sounds: Sounds) -> bool:
    return len(sounds) > MAX_SOUNDS or (
        len(sounds) > 9 and bool(_LOOP.search("".join(s.symbol for s in sounds)))
    )


def _mentions(tokens: Tokens, alphabet: str) -> list[Mention]:
    found = items(tuple(token.lower() if token == "ID" and _is_noun(tokens, i) else token
                        for i, token in enumerate(tokens)) if "ID" in tokens else tokens)  # fmt: skip
    mentions = [_mention(found, first, last, tokens, alphabet) for first, last in _runs(found)]
    if mentions and breaks_off(tokens):
        mentions[-1].doubt = Reason.BROKEN_OFF
    return [mention for mention in mentions if mention.values]


def _is_noun(tokens: Tokens, index: int) -> bool:
    """The "ID" of "the member ID is", rather than two letters of the code."""
    before, after = tokens[index - 1] if index else "", tokens[index + 1 : index + 2]
    return after in (("is",), ("number",)) or (
        len(before) > 2 and before.isalpha() and before not in CODE_OPENERS
    )


def _runs(found: list[SpokenCharacter]) -> list[tuple[int, int]]:
    """First and last index of each stretch of characters that no real talk interrupts."""
    runs: list[tuple[int, int]] = []
    for index, item in enumerate(found):
        if not item.sounds:
            continue
        if runs and (
            runs[-1][1] == index - 1 or _is_bridge([i.word for i in found[runs[-1][1] + 1 : index]])
        ):
            runs[-1] = (runs[-1][0], index)
        else:
            runs.append((index, index))
    return runs


def _is_bridge(words: list[str]) -> bool:
    if all(word in CODE_LINKS for word in words):
        return True
    talk = sum(word not in HOMOPHONES and word not in CODE_LINKS for word in words)
    return talk <= 2 and CODE_BREAKS.isdisjoint(words) and not (talk == 2 and words[-1] in CODE_OPENERS)


def _mention(found: list[SpokenCharacter], first: int, last: int, tokens: Tokens, alphabet: str) -> Mention:
    run = found[first : last + 1]
    skipped = CODE_LINKS if any(item.word in CODE_LINKS - {"and", "the"} for item in run) else ()
    sounds = [
        s for item in run for s in item.sounds or (() if item.word in skipped else word_sounds(item.word))
    ]
    solid = sum(len(item.sounds) for item in run)
    if sounds[0] == Sound(Manner.BARE, "A") and first and found[first - 1].word in CODE_OPENERS:
        sounds[0] = Sound(Manner.AT_RIM, word="a")
    leading = _rim(found[max(first - 4, 0) : first][::-1], run[0], tokens, leading=True)
    trailing = _rim(found[last + 1 : last + 5], run[-1], tokens, leading=False)
    heard = mark_repeats([sound for sound, _ in leading[::-1]] + sounds + [sound for sound, _ in trailing])
    doubt = Reason.RUNAWAY if is_runaway(heard) else None
    variants = _variants(heard[:MAX_SOUNDS], mark_repeats(sounds)[:MAX_SOUNDS])
    values: dict[str, float] = {}
    for variant, weight in variants:
        for value, p in spellings(variant, alphabet).items():
            values[value] = values.get(value, 0.0) + p * weight
    start = min([run[0].start, *(item.start for sound, item in leading if sound.manner is not Manner.TALK)])
    end = max([run[-1].end, *(item.end for sound, item in trailing if sound.manner is not Manner.TALK)])
    return Mention(start, end, values, min(solid, 4) ** 3 / 64, variants, doubt=doubt)


def _rim(
    outward: list[SpokenCharacter], edge: SpokenCharacter, tokens: Tokens, leading: bool
) -> list[tuple[Sound, SpokenCharacter]]:
    """The words next to a run, nearest first, as sounds: each may be one more character or just talk."""
    rim: list[SpokenCharacter] = []
    for item in outward:
        if item.sounds or item.word in CODE_BREAKS or (item.word in FRAME and item.word not in HOMOPHONES):
            break
        rim.append(item)
    beyond = outward[len(rim)] if len(rim) < len(outward) else None
    if rim and beyond and (beyond.word, rim[-1].word) in (("would", "be"), ("will", "be"), ("should", "be")):
        rim.pop()
    if not rim:  # even plain talk may be a misheard character, as "hello" is for L; the channel learns which
        return [
            (Sound(Manner.TALK, word=item.word), item)
            for item in outward[:1]
            if item.word and item.word not in CODE_OPENERS
        ]
    far = rim[-1]
    if leading:
        closed = (
            beyond is None or beyond.word in CODE_OPENERS | {"would", "so"} or tokens[far.start - 1] == PAUSE
        )
        closed = closed and not (far.word in ("oh", "okay") and tokens[far.end] == PAUSE and beyond is None)
    else:
        closed = beyond is None or tokens[far.end] == PAUSE or beyond.word == "anything"
    # "…seven for records": only when nothing but sound-alikes follow are they likely to be characters.
    likely = closed and (len(rim) == 1 or all(item.word in HOMOPHONES for item in rim))
    if likely and len(rim) == 1 and len(far.word) <= 2 and far.word not in HOMOPHONES:
        return [(sound, far) for sound in word_sounds(far.word)[:: -1 if leading else 1]]
    return [(Sound(Manner.AT_RIM if likely else Manner.TALK, word=item.word), item) for item in rim[:3]]


def _variants(heard: Sounds, sounds: Sounds) -> tuple[tuple[Sounds, float], ...]:
    """A value said twice over is more likely that value than one twice as long.

    `heard` has the words at the rim, and `sounds` is without them.
    """
    half, odd = divmod(len(sounds), 2)
    heads = [sound.symbol for sound in sounds]
    if half >= 3 and not odd and heads[:half] == heads[half:]:
        weight = 0.85 if half > 3 else 0.4
        return (sounds[:half], weight), (heard, 1 - weight)
    for size in range(min(half, 6), 2, -1):  # recognisers also repeat the last group
        if heads[-size:] == heads[-2 * size : -size] and len(set(heads[-size:])) > 1:
            return (heard, 0.6), (sounds[:-size], 0.4)
    return ((heard, 1.0),)
