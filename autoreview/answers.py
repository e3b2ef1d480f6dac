"""Which turns answer which field."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from autoreview import dialogue
from autoreview.calls import Call, Turn
from autoreview.dialogue import Move
from autoreview.fields import Form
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


class AnswerFinder:
    """Finds answers for one form; build it once and use it for many calls."""

    def __init__(self, form: Form) -> None:
        self.form = form
        self.wanted = wanted_by(form)
        self._triggers = {name: tuple(map(plain_words, d.triggers)) for name, d in form.fields.items()}
        self._asks = lru_cache(maxsize=10_000)(self._fields_asked)

    def asked(self, call: Call) -> list[str]:
        found = {name for turn in call.turns if turn.speaker == "bot" for name in self._asks(turn.best)[0]}
        return [name for name in self.form.fields if name in found]

    def find(self, call: Call, names: Sequence[str]) -> dict[str, Answer]:
        own: dict[str, Questions] = {}
        of_siblings: dict[str, Questions] = {}
        question = ""
        spoken: list[tuple[int, str]] = []
        for index, turn in enumerate(call.turns):
            if turn.speaker == "human":
                spoken.append((index, turn.best.lower()))
            elif turn.speaker == "bot":
                question = self._in_full(turn.best, question)
                for fields, found in zip(self._asks(question), (own, of_siblings), strict=True):
                    for name in fields:
                        found.setdefault(name, {})[index] = question
        answers = {name: self._listen(call.turns, name, questions, spoken) for name, questions in own.items()}
        taken = {i for answer in answers.values() for attempt in answer.attempts for i in attempt.turns}
        return {
            name: answers.get(name)
            or self._search(call.turns, name, of_siblings.get(name, {}), spoken, taken)
            for name in names
        }

    def _in_full(self, text: str, previous: str) -> str:
        """A follow-up such as "And for the family?" takes its subject from the question before it."""
        if len(text) > 60 or any(self._asks(text)) or not any(self._asks(previous)):
            return text
        words = plain_words(text)
        wanted = self.wanted[next(name for names in self._asks(previous) for name in names)]
        is_follow_up = (
            wanted.siblings and wanted.found_in(words) and dialogue.is_bare(wanted.pattern.sub("", words))
        )
        return f"{previous[-400:]}{FOLLOWED_BY}{text}" if is_follow_up else text

    def _fields_asked(self, text: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The fields that a bot turn asks for, and those whose trigger it holds for a sibling's sake."""
        words = f" {plain_words(text)} "
        hits = {
            name: matched
            for name, triggers in self._triggers.items()
            if (matched := [t for t in triggers if f" {t} " in words or f" {t}s " in words])
        }
        asked: list[str] = []
        for_sibling: list[str] = []
        for name, matched in hits.items():
            longer = [t for other, found in hits.items() if other != name for t in found]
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

    def _listen(
        self, turns: list[Turn], name: str, questions: Questions, spoken: list[tuple[int, str]]
    ) -> Answer:
        answer, heard_to = Answer(), -1
        # A bot that states "the date of birth is…" is not asking for it.
        real = [i for i in questions if "?" in turns[i].best or not _is_reply(turns, i)] or list(questions)
        for index in real:
            if index <= heard_to:
                continue
            transferred = heard_to >= 0 and any(dialogue.is_transfer(t.best) for t in turns[heard_to:index])
            heard_to = self._follow(
                turns, name, index, Attempt(questions[index], replaces=transferred), answer
            )
        self._add_afterthoughts(name, answer, [(i, text) for i, text in spoken if i > real[0]])
        answer.attempts = sorted(
            (a for a in answer.attempts if a.turns), key=lambda attempt: attempt.turns[0]
        )
        return answer

    def _follow(self, turns: list[Turn], name: str, start: int, attempt: Attempt, answer: Answer) -> int:
        """Gather attempts from the question at `start` until the talk moves on; returns where it stopped."""
        answer.questions.append(start)
        question = attempt.question
        is_boolean = self.form.fields[name].kind == "boolean"
        answer.attempts.append(attempt)
        last, asked_at = "", start
        move = (
            Move.READ_BACK if not is_boolean and dialogue.bot_move(question) is Move.READ_BACK else Move.AGAIN
        )
        for index in range(start + 1, len(turns)):
            turn, text = turns[index], turns[index].best
            if turn.speaker == "bot":
                move, asked_at = self._move(name, text, last), index
                if move is Move.OTHER:
                    return index - 1
                if name in self._asks(text)[0]:
                    answer.questions.append(index)
                if move in (Move.AGAIN, Move.READ_BACK):
                    attempt = Attempt(text if name in self._asks(text)[0] else f"{question} {text}")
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
        kind = self.form.fields[name].kind
        if asked and name not in asked:
            return Move.OTHER
        move = dialogue.bot_move(text, last if len(text) < 80 else "")
        if name in asked:
            return move if move is Move.READ_BACK and kind != "boolean" else Move.AGAIN
        wanted = self.wanted[name]
        if move is Move.MORE and kind != "name":
            return Move.OTHER
        if move in (Move.AGAIN, Move.READ_BACK) and wanted.excluded_by(wanted.found_in(plain_words(text))):
            return Move.OTHER
        if "?" not in text and move in (Move.THANKS, Move.OTHER, Move.READ_BACK):
            waiting = dialogue.asks_back(last) or (move is Move.THANKS and dialogue.is_hold(last[-40:]))
            if waiting:
                return Move.WAIT
        return Move.OTHER if move is Move.READ_BACK and kind == "boolean" else move

    def _names_field(self, name: str, text: str) -> bool:
        for trigger in self._triggers[name]:
            if trigger in text or (trigger.startswith("your ") and f"my{trigger[4:]}" in text):
                return True
        return False

    def _add_afterthoughts(self, name: str, answer: Answer, spoken: list[tuple[int, str]]) -> None:
        """Later words that overrule the answer: a correction, or a new representative's name."""
        own_name = self.form.fields[name].kind == "name" and any("your" in t for t in self._triggers[name])
        heard = {index for attempt in answer.attempts for index in attempt.turns}
        transferred = False
        for index, text in spoken:
            if index not in heard and (
                (self._names_field(name, text) and dialogue.corrects(text))
                or (transferred and dialogue.introduces(text))
            ):
                answer.attempts.append(Attempt("", [index], replaces=True))
            elif index not in heard and dialogue.owns_up(text):
                answer.attempts.append(Attempt("", [index], replaces=True, unnamed=True))
            transferred = transferred or (own_name and ("transfer" in text or "connect" in text))

    def _search(
        self,
        turns: list[Turn],
        name: str,
        of_siblings: Questions,
        spoken: list[tuple[int, str]],
        taken: set[int],
    ) -> Answer:
        """With no question, look where the field is named, in answers to its siblings, or else everywhere."""
        named = {index for index, text in spoken if self._names_field(name, plain_words(text))}
        beside = {i + 1 for i in of_siblings if i + 1 < len(turns) and turns[i + 1].speaker == "human"}
        attempts = [Attempt(of_siblings.get(index - 1, ""), [index]) for index in sorted(named | beside)]
        if (
            attempts
            and (self.wanted[name].siblings or not beside)
            and self.form.fields[name].kind != "boolean"
        ):
            return Answer(attempts=attempts)
        if self.form.fields[name].kind == "boolean":
            return Answer(attempts=attempts, untied=True)
        return Answer(
            attempts=attempts or [Attempt("", [i]) for i, _ in spoken if i not in taken], untied=True
        )


def _is_reply(turns: list[Turn], index: int) -> bool:
    return index > 0 and turns[index - 1].speaker == "human" and " is " in turns[index].best


_finders: dict[str, AnswerFinder] = {}


def finder_for(form: Form) -> AnswerFinder:
    key = form.model_dump_json()
    if key not in _finders:
        if len(_finders) > 8:
            _finders.clear()
        _finders[key] = AnswerFinder(form)
    return _finders[key]


def asked_fields(call: Call, form: Form) -> list[str]:
    """The fields whose question the bot puts in this call."""
    return finder_for(form).asked(call)


def find_answers(call: Call, form: Form) -> dict[str, Answer]:
    """An answer for every field of the form; its `questions` are empty where the bot never asked."""
    return finder_for(form).find(call, list(form.fields))
