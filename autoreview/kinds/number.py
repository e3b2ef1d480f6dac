"""A count or a plain figure, and what money and percentages share with it."""

import re
from decimal import Decimal
from functools import partial

from autoreview.kinds.base import Kind
from autoreview.schema.errors import InputError
from autoreview.schema.forms import FieldDefinition, Locale
from autoreview.spoken.amounts import read_amount
from autoreview.spoken.characters import is_character
from autoreview.spoken.fillers import read_past_fillers
from autoreview.spoken.numbers import plain_number, teens_and_tens
from autoreview.spoken.readings import Asking, Reading, Role
from autoreview.spoken.tokens import Tokens

UNLIMITED = "unlimited"
_AMOUNT = re.compile(r"(\d{1,3}(,\d{3}){1,4}|\d{1,15})(\.\d{1,6})?|\.\d{1,6}")


class Number(Kind):
    family = 4
    unit = "number"
    runs_on = re.compile(
        r"(?:dollars? )?(?:and a half(?: thousand| million)?|(?:, and|,|and) \w+(?: \w+)? cents|, 0\d\d)\b"
    )
    roles: tuple[Role, ...] = (Role.VALUE, Role.ZERO, Role.UNLIMITED)

    def normalize(self, text: str, definition: FieldDefinition, locale: Locale) -> str:
        return UNLIMITED if is_unlimited(text) else plain_number(parse_figure(text, "30 or 2.5"))

    def read(self, text: str, tokens: Tokens, asking: Asking) -> Reading:
        if UNLIMITED in tokens and Role.UNLIMITED in self.roles and not any(map(is_character, tokens)):
            return Reading({UNLIMITED: 1.0}, span=(0, len(tokens)))
        return read_past_fillers(partial(read_amount, self.unit), tokens, asking)

    def implied(self, role: Role) -> str | None:
        return {Role.ZERO: "0.00" if self.unit == "money" else "0", Role.UNLIMITED: UNLIMITED}.get(role)

    def candidates(self, heard: list[str]) -> list[str]:
        return [*heard, *teens_and_tens(heard[0])]


def is_unlimited(text: str) -> bool:
    return text.lower() in (UNLIMITED, "no limit", "no max", "no maximum")


def parse_figure(text: str, example: str) -> Decimal:
    if not _AMOUNT.fullmatch(text):
        raise InputError(f"Type a figure such as {example}.")
    return Decimal(text.replace(",", ""))


KIND = Number()
