"""Which turns answer which field."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from autoreview.budget import MATCHED, SKIMMED, Budget, Exhausted
from autoreview.caches import make_room, text_cache
from autoreview.kinds import kind_of
from autoreview.link import dialogue
from autoreview.link.dialogue import Move
from autoreview.link.triggers import Triggers
from autoreview.schema.calls import Call, Turn
from autoreview.schema.forms import Form, per_form
from autoreview.spoken.facets import FOLLOWED_BY, plain_words, wanted_by

Questions = dict[int, str]  # turn index to the question in full

_CLAUSE = re.compile(r"[.?!;]|, and\b")


@dataclass(slots=True)
class Attempt:
    """One try at giving the value. Attempts are independent evidence; their alternatives are not."""

    question: str
    turns: list[int] = field(default_factory=list)
    replaces: bool = False  # if it gives a value, earlier attempts no longer count
    unnamed: bool = False  # a late correction that names no field: it counts only if it is like the answer
    denies: bool = False  # earlier attempts no longer count, even if it gives none
    tagged: bool = False  # the value is where the entity tagger finds it


@dataclass(slots=True)
class Answer:
    questions: list[int] = field(default_factory=list)
    attempts: list[Attempt] = field(default_factory=list)
    confirmed: list[int] = field(default_factory=list)  # read-backs that the human agreed to
    denied: list[int] = field(default_factory=list)
    untied: bool = False  # neither asked nor named: the attempts are merely all that the human said
    unread: bool = False  # the budget ran out, so it has only a question, if there is one


class _Talk:
    """One call, while its answers are being found."""

    def __init__(self, turns: list[Turn]) -> None:
        self.turns, self.budget = turns, Budget()
        self.spoken = [(i, turn.best.lower()) for i, turn in enumerate(turns) if turn.speaker == "human"]
        self.chars = sum([len(text) for _, text in self.spoken])

    @cached_property
    def plain(self) -> list[tuple[int, str]]:
        self.budget.spend(self.chars / MATCHED)
        return [(index, plain_words(text)) for index, text in self.spoken]

    def skim(self, phrases: int) -> None:
        """Pay for looking through all that the human said."""
        self.budget.spend((1 + phrases) * (self.chars / SKIMMED + len(self.spoken) / MATCHED))

    def match(self, text: str) -> str:
        self.budget.spend(1 + len(text) / MATCHED)
        return text


class AnswerFinder:
    """Finds answers for one form; build it once and use it for many calls."""

    def __init__(self, form: Form) -> None:
        self.form = form
        self._kinds = {name: kind_of(definition) for name, definition in form.fields.items()}
        self.wanted = wanted_by(form, {d.kind: kind_of(d).jargon for d in form.fields.values()})
        self._triggers = {name: tuple(map(plain_words, d.triggers)) for name, d in form.fields.items()}
        self._index = Triggers(self._triggers)
        self._order = {name: place for place, name in enumerate(form.fields)}
        self._asks = text_cache(10_000)(self._fields_asked)
        self._held = text_cache(10_000)(self._triggers_held)

    def asked(self, call: Call) -> list[str]:
        texts = [turn.best for turn in call.turns if turn.speaker == "bot"]
        try:
            found = {name for names in self.asked_in(texts) for name in names}
        except Exhausted:
            found = set(self._first_mentions(call.turns))
        return sorted(found, key=self._order.__getitem__)

    def asked_in(self, texts: Sequence[str]) -> Iterator[tuple[str, ...]]:
        """The fields that each text of one call asks for. Raises `Exhausted` where its budget ends."""
        make_room(texts)
        budget = Budget()
        return (self._asks(self._paid(text, budget))[0] for text in texts)

    def find(self, call: Call, names: Sequence[str]) -> dict[str, Answer]:
        make_room([turn.best for turn in call.turns])
        talk = _Talk(call.turns)
        answers: dict[str, Answer] = {}
        try:
            own, of_siblings = self._questions(talk)
            for name, questions in own.items():
                answers[name] = self._listen(talk, name, questions)
            taken = {i for answer in answers.values() for attempt in answer.attempts for i in attempt.turns}
            for name in (name for name in names if name not in answers):
                answers[name] = self._search(talk, name, of_siblings.get(name, {}), taken)
        except Exhausted:
            first = self._first_mentions(call.turns)
            unread = (name for name in names if name not in answers)
            answers |= {name: Answer([first[name]] if name in first else [], unread=True) for name in unread}
        return {name: answers[name] for name in names}

    def _questions(self, talk: _Talk) -> tuple[dict[str, Questions], dict[str, Questions]]:
        """Each field's own questions, and those put for its siblings."""
        own: dict[str, Questions] = {}
        of_siblings: dict[str, Questions] = {}
        question = ""
        for index, turn in enumerate(talk.turns):
            if turn.speaker == "bot":
                question = self._in_full(self._paid(turn.best, talk.budget), question)
                if question != turn.best:
                    self._paid(question, talk.budget)
                for fields, found in zip(self._asks(question), (own, of_siblings), strict=True):
                    for name in fields:
                        found.setdefault(name, {})[index] = question
        return own, of_siblings

    def _paid(self, question: str, budget: Budget) -> str:
        """Each field whose trigger it holds reads it again, and is compared with the others."""
        triggers = self._held(question)
        fields = sum([len(self._index.fields[trigger]) for trigger in triggers])
        budget.spend((1 + fields) * (len(question) + len(triggers)) / MATCHED)
        return question

    def _triggers_held(self, text: str) -> set[str]:
        return self._index.found_in(plain_words(text))

    def _first_mentions(self, turns: list[Turn]) -> dict[str, int]:
        """Where the bot first says a trigger of each field: all that is known of a call past its budget."""
        first: dict[str, int] = {}
        seen: set[str] = set()
        for index, turn in enumerate(turns):
            for trigger in self._triggers_held(turn.best) - seen if turn.speaker == "bot" else ():
                seen.add(trigger)
                first |= {name: index for name in self._index.fields[trigger] if name not in first}
        return first

    def _in_full(self, text: str, previous: str) -> str:
        """A follow-up such as "And for the family?" takes its subject from the question before it."""
        if len(text) > 60 or any(self._asks(text)) or not any(self._asks(previous)):
            return text
        words = plain_words(text)
        wanted = self.wanted[next(name for names in self._asks(previous) for name in names)]
        is_follow_up = (
            wanted.siblings
            and wanted.found_in(words)
            and dialogue.is_bare(wanted.vocabulary.pattern.sub("", words))
        )
        return f"{previous[-400:]}{FOLLOWED_BY}{text}" if is_follow_up else text

    def _fields_asked(self, text: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The fields that a bot turn asks for, and those whose trigger it holds for a sibling's sake."""
        words = f" {plain_words(text)} "
        held, holders = self._held(text), self._index.fields
        asked: list[str] = []
        for_sibling: list[str] = []
        for name in sorted({name for t in held for name in holders[t]}, key=self._order.__getitem__):
            matched = [t for t in self._triggers[name] if t in held]
            longer = [t for t in held if holders[t] != [name]]
            # "Family deductible" holds "deductible", but asks for the other field.
            shadowed = all(
                any(t != s and t in s and words.count(t) == words.count(s) for s in longer) for t in matched
            )
            (for_sibling if shadowed or self._is_for_sibling(name, text, matched) else asked).append(name)
        return tuple(asked), tuple(for_sibling)

    def _is_for_sibling(self, name: str, text: str, triggers: list[str]) -> bool:
        wanted = self.wanted[name]
        if FOLLOWED_BY in text:
            return wanted.excluded_by(wanted.asked_in(text))
        clauses = [
            words for words in map(plain_words, _CLAUSE.split(text)) if any(t in words for t in triggers)
        ]
        found = [wanted.found_in(words) for words in clauses]
        if "state=total" not in wanted.facets:  # "…, and how much has been met?" asks for this field too
            found.append(wanted.found_in(plain_words(text)))
        return bool(found) and all(map(wanted.excluded_by, found))

    def _listen(self, talk: _Talk, name: str, questions: Questions) -> Answer:
        turns, answer, heard_to = talk.turns, Answer(), -1
        # A bot that states "the date of birth is…" is not asking for it.
        real = [i for i in questions if "?" in turns[i].best or not _is_reply(turns, i)] or list(questions)
        for index in real:
            if index <= heard_to:
                continue
            transferred = heard_to >= 0 and any(
                dialogue.is_transfer(talk.match(t.best)) for t in turns[heard_to:index]
            )
            heard_to = self._follow(
                talk, name, index, Attempt(questions[index], replaces=transferred), answer
            )
        self._add_afterthoughts(talk, name, answer, real[0])
        answer.attempts = sorted(
            (a for a in answer.attempts if a.turns), key=lambda attempt: attempt.turns[0]
        )
        return answer

    def _follow(self, talk: _Talk, name: str, start: int, attempt: Attempt, answer: Answer) -> int:
        """Gather attempts from the question at `start` until the talk moves on; returns where it stopped."""
        answer.questions.append(start)
        turns, question = talk.turns, talk.match(attempt.question)
        is_boolean = self._kinds[name].yes_or_no
        answer.attempts.append(attempt)
        last, asked_at = "", start
        move = (
            Move.READ_BACK if not is_boolean and dialogue.bot_move(question) is Move.READ_BACK else Move.AGAIN
        )
        for index in range(start + 1, len(turns)):
            turn, text = turns[index], talk.match(turns[index].best)
            if turn.speaker == "bot":
                move, asked_at = self._move(name, text, last), index
                if move is Move.OTHER:
                    return index - 1
                if name in self._asks(text)[0]:
                    answer.questions.append(index)
                if move in (Move.AGAIN, Move.READ_BACK):
                    attempt = Attempt(
                        text if name in self._asks(text)[0] else f"{talk.match(question)} {text}"
                    )
                    answer.attempts.append(attempt)
            elif turn.speaker == "human" and (turn.alternatives or text):
                if move is Move.THANKS and not dialogue.corrects(text):
                    return index - 1
                if move is Move.READ_BACK and dialogue.denies(text):
                    answer.denied.append(asked_at)
                    attempt.denies = True
                elif move is Move.READ_BACK and dialogue.agrees(text):
                    answer.confirmed.append(asked_at)
                if not (move is Move.PRESENCE and is_boolean and not self._names_field(name, text.lower())):
                    attempt.turns.append(index)
                if last and dialogue.is_transfer(text):
                    return index
                move, last = Move.WAIT, text
        return len(turns) - 1

    def _move(self, name: str, text: str, last: str) -> Move:
        asked, _ = self._asks(text)
        kind = self._kinds[name]
        if asked and name not in asked:
            return Move.OTHER
        move = dialogue.bot_move(text, last if len(text) < 80 else "")
        if name in asked:
            return move if move is Move.READ_BACK and not kind.yes_or_no else Move.AGAIN
        wanted = self.wanted[name]
        if move is Move.MORE and not kind.is_name:
            return Move.OTHER
        if move in (Move.AGAIN, Move.READ_BACK) and wanted.excluded_by(wanted.found_in(plain_words(text))):
            return Move.OTHER
        if "?" not in text and move in (Move.THANKS, Move.OTHER, Move.READ_BACK):
            waiting = dialogue.asks_back(last) or (move is Move.THANKS and dialogue.is_hold(last[-40:]))
            if waiting:
                return Move.WAIT
        return Move.OTHER if move is Move.READ_BACK and kind.yes_or_no else move

    def _names_field(self, name: str, text: str) -> bool:
        for trigger in self._triggers[name]:
            if trigger in text or (trigger.startswith("your ") and f"my{trigger[4:]}" in text):
                return True
        return False

    def _add_afterthoughts(self, talk: _Talk, name: str, answer: Answer, asked_at: int) -> None:
        """Later words that overrule the answer: a correction, or a new representative's name."""
        own_name = self._kinds[name].is_name and any("your" in t for t in self._triggers[name])
        heard = {index for attempt in answer.attempts for index in attempt.turns}
        transferred = False
        talk.skim(len(self._triggers[name]))
        for index, text in talk.spoken[bisect(talk.spoken, (asked_at,)) :]:
            if index not in heard and (
                (self._names_field(name, text) and dialogue.corrects(talk.match(text)))
                or (transferred and dialogue.introduces(talk.match(text)))
            ):
                answer.attempts.append(Attempt("", [index], replaces=True))
            elif index not in heard and dialogue.owns_up(text):
                answer.attempts.append(Attempt("", [index], replaces=True, unnamed=True))
            transferred = transferred or (own_name and ("transfer" in text or "connect" in text))

    def _search(self, talk: _Talk, name: str, of_siblings: Questions, taken: set[int]) -> Answer:
        """With no question, look where the field is named, in answers to its siblings, or else everywhere."""
        turns, spoken = talk.turns, talk.spoken
        talk.skim(len(self._triggers[name]) + MATCHED)  # and for an attempt made of each turn
        named = {index for index, words in talk.plain if self._names_field(name, words)}
        beside = {i + 1 for i in of_siblings if i + 1 < len(turns) and turns[i + 1].speaker == "human"}
        attempts = [Attempt(of_siblings.get(index - 1, ""), [index]) for index in sorted(named | beside)]
        if attempts and (self.wanted[name].siblings or not beside) and not self._kinds[name].yes_or_no:
            return Answer(attempts=attempts)
        if self._kinds[name].yes_or_no:
            return Answer(attempts=attempts, untied=True)
        return Answer(
            attempts=attempts or [Attempt("", [i]) for i, _ in spoken if i not in taken], untied=True
        )


def _is_reply(turns: list[Turn], index: int) -> bool:
    return index > 0 and turns[index - 1].speaker == "human" and " is " in turns[index].best


@per_form
def finder_for(form: Form) -> AnswerFinder:
    return AnswerFinder(form)


def asked_fields(call: Call, form: Form) -> list[str]:
    """The fields whose question the bot puts in this call."""
    return finder_for(form).asked(call)


def find_answers(call: Call, form: Form) -> dict[str, Answer]:
    """An answer for every field of the form; its `questions` are empty where the bot never asked."""
    return finder_for(form).find(call, list(form.fields))
