"""Plain questions and answers over a written form. They teach telling siblings apart."""

import re
from datetime import date
from functools import cache
from random import Random

from autoreview.extras.cold_start.grammar import expand
from autoreview.extras.cold_start.inventing import name_part
from autoreview.extras.cold_start.speaking import spell
from autoreview.link.pieces import WEIGHTS
from autoreview.spoken.readings import Role
from teaching.corpus import Field, Label, Line, Script, Stretch, Topic
from teaching.frames import Composer, question_for
from teaching.variation import garbled, noun_of, spoken_value

# X and Y are labels, and 1 and 2 their values.
_ONE = (
    "(||||It's |That's |Sure, |Okay, it would be |Um, |I have |Yes, that is |The <X> is |"
    "So the <X> is |Let me see. )"
    "<1>(||||.|.|.|. Is that all?|, anything more?|. Did you get that?|. What else do you need?|, okay?)"
)
_BESIDE = (
    "(<1>(,|.|, and|. And| with) (the |)<Y> (is |of |)<2>|(It's |)<2> for (the |)<Y>(,| and|"
    ", and) <1> for (the |)<X>|"
    "(It's |)<1> for (the |)<X>(,| and|, and) <2> for (the |)<Y>|(The |)<Y> is <2>(,|.|, and) (the |"
    ")<X> is <1>|"
    "<1>(,| with) <2> <Y>|<X> <1>, <Y> <2>)(.|)"
)
_IN_ORDER = "(<1>(,| and|, and|.) <2>(.|))"
_ASK_BOTH = "((What are|Can I get|I need|Could you give me) the <X>(,| and| and the) <Y>?|<X> and <Y>?)"
_ASK_OPEN = "(What else can you tell me?|Go ahead.|What do you show?|Please read me what you have.|Okay.)"
_ONLY_OTHER = (
    "((I only see|All I have is|It just lists|I show) the <Y>(,| at|, which is) <2>.|"
    "(The |So the |)<Y> is <2>.|(For|On) (the |)<Y>(,| it's|, that's| I have) <2>.|"
    "(It's |That's |)<2> for (the |)<Y>.)"
)
_ONLY_OWN = _ONLY_OTHER.replace("<Y>", "<X>").replace("<2>", "<1>")
# S is the subject of a yes or no field, V its verb and P the rest.
_HOLDS = "(|||Yes, |So |Well, |It looks like )<1>."
_STATEMENTS = {Role.YES: "(<S> <V> <P>)", Role.NO: "(<S> <V> not <P>|<S> <V>n't <P>|no <S> <V> <P>)"}
_ASK_SPELLING = "((Could|Can|Would) you spell|Please spell|How do you spell) (the|your) <X>?"
_UNKNOWN = "(I don't have that|That isn't listed|I can't see that one|That doesn't apply|It's blank here)"
_YES = "(Yes|Yes|Yeah|Yep|It is|It does|Yes, it is|That's right|Correct|They do|Sure is|Yes ma'am)"
_NO = "(No|No|Nope|It is not|It doesn't|No, it isn't|Not on this one|They don't|No sir|I'm afraid not)"
_NAME_AND_DATE = (
    "((my|my first|my full) name( and last initial|)(,| and| plus| with| followed by) "
    "(today's date|the date|the current date|the date today|the day of this call))"
)
_INTRODUCTION = (
    "((Hi|Hello|Good morning), (this is|my name is|I'm|it's) <X>(,| here,) (a|an automated|"
    "the virtual|an AI) "
    "(assistant|agent|representative) (calling for|with|from|on behalf of) <Y> (Clinic|Group|Services).)"
)
_ASK_OWN_NAME = (
    "((May|Can|Could) I (have|get|take) your (name|first name|full name)(| and last initial|"
    ", with the initial)"
    "(, please|)?|(And |)(who|whom) am I (speaking|talking) (with|to)?|(And |)what('s|"
    " is) your name?|Your name?)"
)
_OWN_NAME = re.compile(r"(?i)\b(?:rep|representative|agent|spoke|spoken|speaking|answered)\b")
_SLOT = re.compile(r"<(\w)>")


def introduction(rng: Random) -> Line:
    """The bot's own name is nobody's answer."""
    return line_of("bot", _INTRODUCTION, {"X": name_part(True, rng), "Y": name_part(False, rng)}, rng)


def drill(topic: Topic, composer: Composer, rng: Random) -> Topic:
    fields = [own for own in topic.fields.values() if not own.name.endswith("@")] or list(
        topic.fields.values()
    )
    kind = rng.choice(fields).kind
    fields.sort(key=lambda own: rng.random() - 0.5 * (own.kind == kind))
    count = rng.randint(3, 10)
    fields = [own for n, own in enumerate(fields) if n < count or (own.kind == "name" and rng.random() < 0.5)]
    waiting = rng.sample(fields, max(1, round(len(fields) * rng.uniform(0.6, 1))))
    lines = [introduction(rng)] * (rng.random() < 0.4)
    while waiting:
        own = waiting.pop()
        other = next((one for one in waiting if _is_stated(one) and rng.random() < 0.8), None)
        if other and _is_stated(own) and rng.random() < (0.5 if other.kind == own.kind else 0.2):
            waiting.remove(other)
            lines += _two(own, other, composer, rng)
        elif own.kind == "boolean" and rng.random() < 0.5:
            about = next((one for one in waiting if one.kind == "boolean" and rng.random() < 0.6), own)
            lines += _stated(own, about, rng) or _one(own, composer, rng)
            waiting = [one for one in waiting if one is not about]
        else:
            lines += _one(own, composer, rng)
    return Topic("drill", {own.name: own for own in fields}, [Script(date.today(), (), lines)])


def _is_stated(own: Field) -> bool:
    return own.kind not in ("boolean", "name")


def _one(own: Field, composer: Composer, rng: Random) -> list[Line]:
    slots: dict[str, str | Stretch] = {"X": noun_of(own, rng), "1": value_of(own, composer, rng)}
    question, answer = line_of("bot", "<X>", {"X": question_for(own, rng)}, rng), _ONE
    if rng.random() < 0.07:
        slots["1"], answer = _marked(expand(_UNKNOWN, rng), own, Role.ABSENT), "<1>."
    elif own.kind == "boolean":
        role = rng.choice([Role.YES, Role.NO])
        slots["1"], answer = _marked(expand(_YES if role is Role.YES else _NO, rng), own, role), "<1>."
    elif own.kind == "name" and _OWN_NAME.search(" ".join(own.descriptions)):
        question = line_of("bot", _ASK_OWN_NAME, slots, rng)
        answer = "(|||Sure, |It's |This is |My name is |Of course, it's |You're speaking with )<1>(.|)"
    elif own.kind in ("name", "text") and rng.random() < 0.25:
        question = line_of("bot", _ASK_SPELLING, slots, rng)
        slots["1"] = _marked(garbled(spell(name_part(False, rng), "apart", rng), rng), own)
    elif own.kind == "code" and "ref" in " ".join(own.descriptions).lower() and rng.random() < 0.25:
        slots["1"], answer = (
            _marked(expand(_NAME_AND_DATE, rng), own),
            "(Just use |It's |That is |You can put |)<1>.",
        )
    reply = line_of("human", answer, slots, rng)
    return [question, _misheard(reply, rng) if own.kind != "boolean" and rng.random() < 0.4 else reply]


def _stated(own: Field, about: Field, rng: Random) -> list[Line]:
    """The reply is a whole sentence, perhaps about another field than was asked for."""
    parts = re.fullmatch(r"(?:an? |the )?(.+?) (is|are|was|has) (.+)", noun_of(about, rng))
    if not parts or parts[1] == "there":
        return []
    role = rng.choice(list(_STATEMENTS))
    words = line_of("human", _STATEMENTS[role], dict(zip("SVP", parts.groups(), strict=True)), rng).text
    reply = _HOLDS if role is Role.YES else _HOLDS.replace("Yes", "No")
    question = line_of("bot", "<X>", {"X": question_for(own, rng)}, rng)
    return [question, line_of("human", reply, {"1": _marked(words, about, role)}, rng)]


def _misheard(reply: Line, rng: Random) -> Line:
    """Nonsense around a value is the recogniser's doing, and leaves it the answer."""

    def nonsense(most: int) -> str:
        return " ".join(rng.choice(_common_words()) for _ in range(rng.randint(0, most)))

    value = next(stretch for stretch in reply.stretches if stretch.labels)
    before, after = expand("(It|It's|There is|The|That's|Yes,|Sure|)", rng), expand("(a|is|for|of||)", rng)
    return Line("human", (Stretch(f"{before} {nonsense(2)} {after} "), value, Stretch(f" {nonsense(3)}.")))


@cache
def _common_words() -> list[str]:
    words = (WEIGHTS / "vocabulary.txt").read_text(encoding="utf-8").split()[2_500:14_000]
    return [word for word in words if word.isalpha() and word.isascii()]


def _two(own: Field, other: Field, composer: Composer, rng: Random) -> list[Line]:
    slots: dict[str, str | Stretch] = {"X": noun_of(own, rng), "Y": noun_of(other, rng)}
    slots |= {"1": value_of(own, composer, rng), "2": value_of(other, composer, rng)}
    asked = line_of("bot", "<X>", {"X": question_for(own, rng)}, rng)
    question, answer = rng.choices(
        [(asked, _BESIDE), (asked, _ONLY_OTHER), (asked, _ONLY_OWN), (None, _IN_ORDER), (None, _BESIDE)],
        [5, 3, 2, 2, 2],
    )[0]
    is_named = answer is _BESIDE and question is None and rng.random() < 0.3
    if is_named:
        return [
            line_of("bot", _ASK_OPEN, slots, rng),
            line_of("human", "<X>(,| is|) <1>, <Y>(,| is|) <2>.", slots, rng),
        ]
    return [question or line_of("bot", _ASK_BOTH, slots, rng), line_of("human", answer, slots, rng)]


def value_of(own: Field, composer: Composer, rng: Random) -> Stretch:
    if own.choices:
        choice = rng.choice(own.choices)
        return Stretch(choice, (Label(own.name, 0, Role.VALUE, choice),))
    if own.kind == "boolean":
        return Stretch("")
    if own.kind in ("name", "code") and rng.random() < 0.6:
        return _marked(garbled(spoken_value(own.kind, rng), rng), own)
    return _marked(composer.value(own.kind, rng), own)


def _marked(words: str, own: Field, role: Role = Role.VALUE) -> Stretch:
    return Stretch(words, (Label(own.name, 0, role),))


def line_of(speaker: str, pattern: str, slots: dict[str, str | Stretch], rng: Random) -> Line:
    parts = _SLOT.split(expand(pattern, rng))
    filled = [slots[part] if index % 2 else part for index, part in enumerate(parts)]
    return Line(
        speaker, tuple(part if isinstance(part, Stretch) else Stretch(part) for part in filled if part)
    )
