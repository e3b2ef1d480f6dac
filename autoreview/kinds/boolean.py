"""Yes or no."""

from autoreview.kinds.base import Kind
from autoreview.schema.errors import InputError
from autoreview.schema.forms import FieldDefinition, Locale
from autoreview.spoken.booleans import read_boolean
from autoreview.spoken.fillers import read_past_fillers
from autoreview.spoken.readings import Asking, Reading, Role
from autoreview.spoken.tokens import Tokens

_TYPED = {"yes": "yes", "y": "yes", "true": "yes", "no": "no", "n": "no", "false": "no"}


class Boolean(Kind):
    family = 3
    written_as = "yes or no"
    closed = True
    roles = (Role.YES, Role.NO)
    gap = 1
    margin = 0

    def normalize(self, text: str, definition: FieldDefinition, locale: Locale) -> str:
        if text.lower() not in _TYPED:
            raise InputError("Type yes or no.")
        return _TYPED[text.lower()]

    def read(self, text: str, tokens: Tokens, asking: Asking) -> Reading:
        return read_past_fillers(read_boolean, tokens, asking)

    def implied(self, role: Role) -> str | None:
        return {Role.YES: "yes", Role.NO: "no"}.get(role)

    def candidates(self, heard: list[str]) -> list[str]:
        return [*heard, "yes", "no"]


KIND = Boolean()
