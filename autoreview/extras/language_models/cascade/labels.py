"""Corrected answers for tuning AEC, made from gold values (Algorithm 1 of the paper)."""

from collections.abc import Sequence
from itertools import chain, zip_longest

from rapidfuzz.distance import Levenshtein

from autoreview.correct.labels import rewrite
from autoreview.extras.language_models.cases import MAX_ALTERNATIVES, MAX_CHARS, Case
from autoreview.extras.language_models.llm import prompts
from autoreview.extras.language_models.llm.client import Client, Failure
from autoreview.kinds.audible import from_audible

Labelled = tuple[Case, str]  # with its audible gold value


def aligned_label(case: Case, gold: str) -> str | None:
    """The closest alternative that reads as `gold`, as it is or once `gold` is written into it."""
    if case.reads_as(case.best, gold):
        return case.best
    options = sorted(
        map(case.hear, _alternatives(case)), key=lambda h: Levenshtein.distance(h.reading.best or "", gold)
    )
    written = _written(case, gold)
    texts = chain((options[0].text,), (rewrite(heard, written) for heard in options), (written,))
    return next((text for text in texts if case.reads_as(text, gold)), None)


def llm_labels(client: Client, labelled: Sequence[Labelled]) -> list[str | None]:
    """The LLM chooses an alternative, then corrects it. None where the result does not read as gold."""
    options = [_alternatives(case) for case, _ in labelled]
    golds = [_written(case, gold) for case, gold in labelled]
    chosen = {index: texts[0] for index, texts in enumerate(options) if len(texts) == 1}
    several = [index for index in range(len(options)) if index not in chosen]
    questions = [prompts.choice(labelled[i][0], options[i], golds[i]) for i in several]
    for index, answer in zip(several, client.ask(questions, prompts.Choice), strict=True):
        if not isinstance(answer, Failure) and 1 <= answer.choice <= len(options[index]):
            chosen[index] = options[index][answer.choice - 1]
    labels: list[str | None] = [None] * len(labelled)
    questions = [prompts.correction(labelled[i][0], text, golds[i]) for i, text in chosen.items()]
    for index, reply in zip(chosen, client.ask(questions, prompts.Correction), strict=True):
        case, gold = labelled[index]
        if not isinstance(reply, Failure) and case.reads_as(reply.corrected[:MAX_CHARS], gold):
            labels[index] = reply.corrected[:MAX_CHARS]
    return labels


def _alternatives(case: Case) -> list[str]:
    """The best of each attempt, latest first, then the second best of each, and so on."""
    ranks = zip_longest(*(attempt.alternatives for attempt in reversed(case.attempts)), fillvalue="")
    return list(dict.fromkeys(filter(None, chain.from_iterable(ranks))))[:MAX_ALTERNATIVES]


def _written(case: Case, gold: str) -> str:
    return from_audible(gold, case.evidence.definition, case.evidence.locale)
