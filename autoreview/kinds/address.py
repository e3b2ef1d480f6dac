"""A postal address, written PO Box 30271, Salt Lake City, UT 84130."""

import re
from itertools import chain

from autoreview.kinds.base import Kind
from autoreview.kinds.text import chance_of_slips
from autoreview.schema.errors import InputError
from autoreview.schema.forms import FieldDefinition, Locale
from autoreview.spoken.addresses import address_key, written_address
from autoreview.spoken.readings import Asking, Reading
from autoreview.spoken.tokens import Tokens

_EXAMPLE = "PO Box 30271, Salt Lake City, UT 84130"
_MAX_CHARS = 300
_US_ENDING = re.compile(r", [A-Z]{2} \d{5}(-\d{4})?$")
_US_LAYOUT = re.compile(rf"(PO Box \d+|\d+ [^,]+(, [^,]+)?), [A-Za-z .]+{_US_ENDING.pattern}")
_STRAY = 4


class Address(Kind):
    family = 10
    written_as = f"an address such as {_EXAMPLE}"
    keeps_spelling = True
    identifies = True
    free_text = True
    gap = 3
    margin = 0
    comes_in_parts = True

    def normalize(self, text: str, definition: FieldDefinition, locale: Locale) -> str:
        """One that the usual layout cannot hold whole, such as a foreign one, stays as it was typed."""
        if not _is_address(written := written_address(text[:_MAX_CHARS])) or len(text) > _MAX_CHARS:
            raise InputError(f"Type an address with its number, such as {_EXAMPLE}.")
        is_laid_out = _US_ENDING.search(written) and written.count(",") >= max(2, text.count(",") - 1)
        return (
            written if is_laid_out and re.fullmatch(r"[A-Za-z\d ,.#\-]+", text) and _is_plain(text) else text
        )

    def simplify(self, value: str) -> str:
        return address_key(value[:_MAX_CHARS]).replace(" ", "") + value[_MAX_CHARS:]

    def read(self, text: str, tokens: Tokens, asking: Asking) -> Reading:
        """A few words at either end of `text` are left out, if that leaves an address in the usual layout."""
        words = re.sub(r"(?<=\d) in\b", ",", text[:_MAX_CHARS]).split()
        cuts = (words[start : len(words) - end] for end in range(_STRAY) for start in range(_STRAY))
        values = (self.to_audible(" ".join(cut), asking.definition, asking.locale) for cut in cuts)
        whole = next(values)
        value = next(filter(_US_LAYOUT.fullmatch, chain([whole], values)), whole)
        return Reading({value: 1.0}, span=(0, len(tokens))) if _is_address(value) else Reading()

    def to_audible(self, value: str, definition: FieldDefinition, locale: Locale) -> str:
        return written_address(address_key(value[:_MAX_CHARS]))

    def chance_misheard(self, value: str, heard: str) -> float:
        return chance_of_slips(value, heard)

    def log_chance(self, value: str) -> float:
        return -12.0


def _is_address(written: str) -> bool:
    return bool(re.search(r"\d", written) and re.search(r"[^\W\d_]{2}", written))


def _is_plain(text: str) -> bool:
    """Without a hyphen that belongs to a name or a number, as in Winston-Salem or 41-20 Main Street."""
    return "-" not in re.sub(r"\d{5}-\d{4}$", "", text)


KIND = Address()
