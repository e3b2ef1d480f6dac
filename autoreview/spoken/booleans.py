"""Yes and no: from the particles, and from statements such as "it doesn't need one"."""

import re

from autoreview.caches import text_cache
from autoreview.schema.reasons import Reason
from autoreview.spoken.facets import plain_words
from autoreview.spoken.owners import settle
from autoreview.spoken.readings import Asking, Mention, Reading
from autoreview.spoken.tokens import Tokens
from autoreview.spoken.words import (
    AGREEMENTS,
    CLAUSE_FILLERS,
    FRAME,
    HEDGE_ON_YES_OR_NO,
    NEGATIONS,
    NO,
    OPPOSITES,
    PLAIN_YES,
    QUESTION_OPENERS,
    REPAIR,
    SUBJECTS,
    WHOLE_HOLD,
    YES,
    any_of,
)

_AUXILIARY = re.compile(
    r"(?:is|are|was|were|do|does|did|will|wo|would|has|have|ca|can)(?:n't)?|it's|that's|they're"
)
_NEED = ("need", "requi", "neces", "must", "manda")

# Talk that holds a yes or a no without answering: "yes, let me check", "no problem", "yes, I'm here".
_ASIDE = re.compile(
    rf"\b(?:(?:{any_of(PLAIN_YES)}|no|sure|okay|right) (?:, )?)*(?:(?:what|which)\b[^,]*"
    r"|(?:i'm|i am) (?:still )?(?:here|there|with you)|still here"
    rf"|i can (?:hear you|help|check|look)|{WHOLE_HOLD}|no (?:problem|worries))\b"
    r"|\byeah (?:, )?(?=so |no )"
)
_UNSURE = re.compile(rf"\b(?:{HEDGE_ON_YES_OR_NO})\b")
_CONDITION = re.compile(
    r"\b(?:only|unless|depend\w*|except|sometimes|usually|if|as long as|after the first"
    r"|used to|anymore|(?:last|next) year|but .* now|on file)\b"
)
_REPAIR = re.compile(rf"\b(?:(?:no|yes) (?:, )?)?(?:wait(?= (?:, )?no\b)|{REPAIR})\b")
_ADJUNCT = re.compile(
    r"\b(?:(?:for|on|in|with|under) (?:this|that|the|these|those)(?: \w+){0,2}$|at (?:all|this time)"
    r"|(?:un)?fortunately"
    r"|(?:it )?(?:looks like|appears)|i'm afraid|i'm|i am|in fact|currently|really|here)\b"
)
_BARE_CONTRACTION = re.compile(r"\b(it(?=s\b)|that(?=s\b)|(?:is|does|do|wo|ca|are)n(?=t\b))([st])\b")
_BREAK = re.compile(r" ?(?:,|\bbut\b|\band\b|\bhowever\b) ?")


def read_boolean(tokens: Tokens, asking: Asking) -> Reading:
    words = _ASIDE.sub(",", _BARE_CONTRACTION.sub(r"\1'\2", " ".join(tokens).lower()))
    *earlier, last = _REPAIR.split(words)
    votes, before = _votes(last, asking), _votes(" , ".join(earlier), asking)
    if not votes:
        votes, before = before, {}
    if not votes:
        return Reading()
    total = sum(votes.values())
    values = {value: weight / total for value, weight in votes.items()}
    reading = settle([Mention(0, 0, values)], (), asking)
    reading.span = (0, len(tokens))
    reading.taken_back = tuple(value for value in before if value not in votes)
    if _UNSURE.search(words):
        reading.doubt = Reason.HEDGED
    elif _CONDITION.search(words):
        reading.doubt = Reason.CONDITIONAL
    elif len(votes) > 1:
        reading.doubt = Reason.YES_AND_NO
    return reading


def _votes(words: str, asking: Asking) -> dict[str, float]:
    topic, negative_question = _question(asking.question, asking.definition.triggers)
    wanted = asking.wanted.narrowed_by(asking.question)
    votes: dict[str, float] = {}
    for position, clause in enumerate(filter(None, _BREAK.split(words))):
        if wanted.excluded_by(wanted.found_in(clause)):
            continue
        clause = _ADJUNCT.sub(" ", re.sub(r"\b(?:afraid|believe|seems) so\b", "yes", clause))
        for answer, weight in _clause_votes(clause.split(), topic, negative_question, position):
            value = "yes" if answer else "no"
            votes[value] = votes.get(value, 0.0) + weight
    return votes


@text_cache(4096)
def _question(question: str, triggers: tuple[str, ...]) -> tuple[frozenset[str], bool]:
    """Stems of what is being asked about, and whether the question is put in the negative."""
    words = plain_words(question).split()
    asked = [word for trigger in triggers for word in plain_words(trigger).split()]
    stems = {word[:4] for word in words + asked if len(word) > 3 and word not in FRAME}
    if any(word.startswith(_NEED) for word in words + asked):
        stems |= {stem[:4] for stem in _NEED}
    is_about = any(word[:4] in stems and word in asked for word in words)
    negated = any(word in NEGATIONS or word.endswith("n't") for word in words) and "or" not in words
    return frozenset(stems), negated and is_about


def _clause_votes(
    words: list[str], topic: frozenset[str], negative_question: bool, position: int
) -> list[tuple[bool, float]]:
    while words and words[0] in CLAUSE_FILLERS:
        words = words[1:]
    if not words or (len(words) > 2 and words[0] in QUESTION_OPENERS):
        return []
    votes: list[tuple[bool, float]] = []
    if words[-1] in AGREEMENTS and len(words) <= 3 and NEGATIONS.isdisjoint(words) and position == 0:
        return [(not negative_question, 1.0)]
    for edge in {0, len(words) - 1}:
        word = words[edge]
        # "No authorization is needed" is a statement; in "no it is needed" the no stands alone.
        alone = (
            word in YES
            or len(words) == 1
            or edge > 0
            or words[1] in SUBJECTS | NO | {"it's", "not", "that's", "for"}
        )
        if word in YES | NO and alone and not (negative_question and word in YES):
            votes.append((word in YES, 1.0))
    rest = words[1:] if votes and words[0] in YES | NO else words
    statement = _statement([word for word in rest if word not in YES], topic)
    return votes if statement is None else [*votes, (statement, 1.5)]


def _statement(words: list[str], topic: frozenset[str]) -> bool | None:
    """Whether a clause affirms or denies what was asked; None when it is about something else."""
    negations = sum(word in NEGATIONS or word.endswith("n't") for word in words)
    opposite = any(word in OPPOSITES and word[:4] not in topic for word in words)
    content = [w for w in words if w not in SUBJECTS and w not in NEGATIONS and not _AUXILIARY.fullmatch(w)]
    has_verb = any(_AUXILIARY.fullmatch(word) and "'s" not in word for word in words)
    elliptical = not content and (has_verb or "not" in words)
    on_topic = any(word[:4] in topic for word in content) and not _about_something_else(words, topic)
    if not (elliptical or on_topic or opposite):
        return None
    if on_topic and not (
        negations or has_verb or any(word.startswith(_NEED) for word in words) or "it's" in words
    ):
        return None
    return (negations > 0) == opposite


def _about_something_else(words: list[str], topic: frozenset[str]) -> bool:
    """ "A referral is required" does not answer a question about authorization."""
    on_topic = [word for word in words if word[:4] in topic]
    if not all(word.startswith(_NEED) for word in on_topic):
        return False
    at = words.index(on_topic[0])
    subject, rest = words[:at], words[at + 1 : at + 3]
    named_subject = "is" in subject and any(len(word) > 4 and word not in FRAME for word in subject)
    named_object = len(rest) > 1 and rest[0] in ("a", "an", "to") and rest[1] not in ("get", "obtain", "have")
    return named_subject or named_object
