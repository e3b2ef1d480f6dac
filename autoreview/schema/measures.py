"""What a report on recognition needs of each utterance. It is slow to work out, and quick to add up."""

from typing import NamedTuple


class Measure(NamedTuple):
    """One utterance beside its reference."""

    call: str
    fields: tuple[str, ...]  # those that it answers
    payer: str
    recognizer: str
    is_pseudo: bool  # its reference was made from gold values
    words: int  # in the reference
    errors: int
    is_preserved: bool  # its meaning
    confusions: tuple[tuple[str, str], ...]  # what was said and what was heard, each pair once
    misheard: tuple[str, ...]  # the words and phrases among them that a vendor could be taught
