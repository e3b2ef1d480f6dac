"""Yes and no, as far as the particles go. What a statement answers is for the reader to say."""

from autoreview.spoken.readings import Asking, Reading
from autoreview.spoken.tokens import Tokens
from autoreview.spoken.words import NEGATIONS, NO, YES


def read_boolean(tokens: Tokens, asking: Asking) -> Reading:
    words = [token.lower() for token in tokens]
    if any(word in NO or word in NEGATIONS or word.endswith("n't") for word in words):
        return Reading({"no": 1.0}, span=(0, len(tokens)))
    return Reading() if YES.isdisjoint(words) else Reading({"yes": 1.0}, span=(0, len(tokens)))
