"""Choices and free text."""

from functools import lru_cache

from rapidfuzz.distance import Indel

from autoreview.schema.calls import MAX_VALUE_CHARS
from autoreview.spoken.numbers import cardinal
from autoreview.spoken.readings import Asking, Mention, Reading, weigh
from autoreview.spoken.tokens import PAUSE, Tokens, tokenize
from autoreview.spoken.words import HESITATIONS, LETTER_NAMES

_LONGEST = 8  # tokens that one choice may take, spelled out


def read_choice(tokens: Tokens, asking: Asking) -> Reading:
    choices = _squeezed(asking.definition.choices)
    mentions: list[Mention] = []
    index = 0
    while index < len(tokens):
        mention = None if tokens[index] == PAUSE else _choice_at(tokens, index, choices)
        if mention:
            mentions.append(mention)
        index = mention.end if mention else index + 1
    return weigh(mentions)


@lru_cache(maxsize=256)
def _squeezed(choices: tuple[str, ...]) -> dict[str, str]:
    return {"".join(map(_letters, tokenize(choice))): choice for choice in choices}


def _letters(token: str) -> str:
    number = cardinal((token,), 0)
    return "" if token == PAUSE else str(number[0]) if number else LETTER_NAMES.get(token, token).lower()


def _choice_at(tokens: Tokens, start: int, choices: dict[str, str]) -> Mention | None:
    """The longest choice that starts here; "P P O" is PPO, and a long word may be a letter off."""
    exact, near, letters = None, None, ""
    for end in range(start + 1, min(start + _LONGEST, len(tokens)) + 1):
        letters += _letters(tokens[end - 1])
        if tokens[end - 1] == PAUSE:
            continue
        if letters in choices:
            exact = Mention(start, end, {choices[letters]: 1.0})
        elif len(letters) > 5 and near is None:
            alike = [
                c
                for key, c in choices.items()
                if key[:2] == letters[:2] and Indel.distance(key, letters) <= 2
            ]
            near = Mention(start, end, {alike[0]: 0.6}, 0.5) if len(alike) == 1 else None
    return exact or near


def read_text(tokens: Tokens, asking: Asking) -> Reading:
    words = text_key(tokens)
    return Reading({words: 1.0}, span=(0, len(tokens))) if 0 < len(words) <= MAX_VALUE_CHARS else Reading()


def text_key(tokens: Tokens) -> str:
    words = " ".join(token for token in tokens if token != PAUSE and token not in HESITATIONS).lower()
    return words.removeprefix("the ")  # which is said before a name whether or not it belongs to it
