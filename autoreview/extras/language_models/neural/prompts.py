"""What the tuned models read. They learn their task from examples, so the prompts are short."""

from rapidfuzz.distance import Postfix, Prefix

from autoreview.extras.language_models.cases import Case


def correction(case: Case) -> str:
    return f"Correct the {case.label}: {_answers(case)}"


def detection(case: Case) -> str:
    return f"Is the first {case.label} misheard? {_answers(case)}"


def verification(case: Case) -> str:
    source = f" (name {case.source_value}, date {case.evidence.day})" if case.evidence.source else ""
    return f"Is the {case.label} {case.evidence.live}{source}? {_answers(case)}"


def _answers(case: Case) -> str:
    """The latest attempt comes first, since a long prompt loses its end."""
    return " | ".join(_abridged(attempt.alternatives) for attempt in reversed(case.attempts))


def _abridged(alternatives: tuple[str, ...]) -> str:
    """The best alternative, then of each other one only the stretch where it differs."""
    best, stretches = _words(alternatives[0]), []
    for text in alternatives[1:]:
        words = _words(text)
        start = Prefix.similarity(best, words)
        end = Postfix.similarity(best[start:], words[start:])
        if words != best:
            stretches.append(" ".join(text.split()[max(start - 1, 0) : len(words) - end]))
    return " # ".join(dict.fromkeys([alternatives[0], *filter(None, stretches)]))


def _words(text: str) -> list[str]:
    return [word.strip(".,?!").lower() for word in text.split()]
