"""Simulated calls for any form, with gold values. Each is marked, so that it never certifies a model."""

from collections.abc import Iterator
from random import Random

from autoreview.extras.cold_start import noise
from autoreview.extras.cold_start.grammar import expand
from autoreview.extras.cold_start.inventing import invent
from autoreview.extras.cold_start.speaking import say
from autoreview.kinds.audible import from_audible, read
from autoreview.schema.calls import SIMULATED, Alternative, Call, FieldValue, Turn
from autoreview.schema.errors import InputError
from autoreview.schema.forms import DEFAULT_FORM, Form
from autoreview.spoken.readings import Asking

_LEAD_IN = "(Sure, it's|It's|That would be|That is|Okay, it is|Let me check. It's|||)"
_REPAIR = "(no wait|sorry, I mean|actually no, it's|scratch that, it's)"
_AGAIN = "(Could you repeat that?|Sorry, could you say that again?)"
_CORRECTED = 0.06  # of answers start with a wrong value
_VOLUNTEERED = 0.05
_UNDERSTOOD = 0.3  # how often the bot gets a value right whatever the transcript says
_SLIPPED = 0.03  # and how often it writes down something of its own


def simulate(form: Form, count: int, seed: int, noise_rate: float) -> Iterator[Call]:
    """`noise_rate` is the average share of words that are misheard. The same seed gives the same calls."""
    caller = _Caller(form, Random(seed), noise_rate)
    for number in range(1, count + 1):
        yield caller.call(f"simulated-{seed}-{number}")


class _Caller:
    def __init__(self, form: Form, rng: Random, noise_rate: float) -> None:
        self.form, self.rng, self.noise_rate = form, rng, noise_rate

    def call(self, call_id: str) -> Call:
        turns, fields = [], {}
        for name in self.form.fields:
            gold = self._invent(name)
            exchange = self._exchange(name, gold)
            turns += exchange
            live = gold if self.form.is_key(name) else self._live(name, gold, exchange)
            fields[self.form.value_name(name, row=0)] = FieldValue(value=live, gold=gold)
        named = {} if self.form.name == DEFAULT_FORM else {"form": self.form.name}
        return Call(id=call_id, turns=turns, fields=fields, metadata={SIMULATED: True, **named})

    def _invent(self, name: str) -> str:
        try:
            return invent(self.form.fields[name], self.form.locale, self.rng)
        except InputError as error:
            raise InputError(f"cannot simulate the field {name!r}: {error}") from None

    def _exchange(self, name: str, gold: str) -> list[Turn]:
        definition, rng = self.form.fields[name], self.rng
        trigger = rng.choice(definition.triggers or (self.form.label(name).lower(),))
        subject = " ".join([*definition.qualifiers, trigger])
        subject = subject if subject.startswith(("your ", "the ")) else f"the {subject}"
        if not definition.triggers or rng.random() < _VOLUNTEERED:
            lead_in = f"By the way, {subject.replace('your ', 'my ')} is"
            return [Turn(speaker="bot", text="Go ahead."), self._answer(name, gold, lead_in)]
        question = f"Does {subject} apply?" if definition.kind == "boolean" else f"What is {subject}?"
        turns = []
        for asked in [question, *(expand(_AGAIN, rng) for _ in range(rng.choice([0, 0, 0, 1, 2])))]:
            lead_in = "" if definition.kind == "boolean" else expand(_LEAD_IN, rng)
            turns += [Turn(speaker="bot", text=asked), self._answer(name, gold, lead_in)]
        return turns

    def _answer(self, name: str, gold: str, lead_in: str) -> Turn:
        definition, locale, rng = self.form.fields[name], self.form.locale, self.rng
        words = noise.hesitate(say(gold, definition, locale, rng), 0.03, rng, inside=True)
        if rng.random() < _CORRECTED:
            words = f"{say(self._invent(name), definition, locale, rng)}, {expand(_REPAIR, rng)} {words}"
        said = f"{noise.hesitate(lead_in, 0.08, rng)} {words}".strip()
        rate = self.noise_rate * 2 * rng.random()
        heard = [noise.mishear(said, rate, rng)]
        # A recogniser's alternatives share most of their mistakes.
        for _ in range(rng.choice([0, 4, 8])):
            heard.append(noise.mishear(rng.choice([said, heard[0], heard[0]]), rate, rng))
        texts = map(noise.unformat, heard) if rng.random() < 0.3 else heard
        return Turn(speaker="human", alternatives=[Alternative(text=text) for text in dict.fromkeys(texts)])

    def _live(self, name: str, gold: str, exchange: list[Turn]) -> str | None:
        definition, locale, luck = self.form.fields[name], self.form.locale, self.rng.random()
        if luck < _UNDERSTOOD:
            return gold
        text = self.rng.choice([turn.best for turn in exchange if turn.speaker == "human"])
        if luck > 1 - _SLIPPED:
            text = noise.mishear(text, self.noise_rate * 4, self.rng)
        audible = read(text, Asking(definition, locale)).best
        return from_audible(audible, definition, locale) if audible and "?" not in audible else None
