"""Errors whose message is meant for the person who supplied the input."""

from pydantic import ValidationError
from pydantic_core import ErrorDetails

_WORDINGS = {
    # pydantic's own words for these name our classes.
    **dict.fromkeys(["model_type", "dataclass_type"], "Input should be an object"),
    "extra_forbidden": "this name is not known; check its spelling",
}


class InputError(ValueError):
    """A file, value or setting that cannot be used. The message names the place and the cause."""


class TooLarge(InputError):
    """Input past a limit. The message names the limit."""


class Mistake(ValueError):
    """Its message is for the author of a file, and `plainly` for somebody who filled in a web form."""

    def __init__(self, message: str, *, plainly: str, about: str = "") -> None:
        super().__init__(message)
        self.plainly, self.about = plainly, about


def describe(error: ValidationError, most: int = 3) -> str:
    """Name each place and cause, without the input that pydantic's own text would quote."""
    problems = error.errors(include_input=False, include_url=False)
    lines = []
    for problem in problems[:most]:
        place = "".join(f"[{part}]" if isinstance(part, int) else f".{part[:200]}" for part in problem["loc"])
        cause = _cause(problem)
        lines.append(f"{place.lstrip('.')}: {cause}" if place else cause)
    if len(problems) > most:
        lines.append(f"and {len(problems) - most} more")
    return "; ".join(lines)


def explain(error: ValidationError) -> list[tuple[str, str]]:
    """For a web form: the member that each problem is about, if any, and a sentence."""
    sentences = []
    for problem in error.errors(include_url=False):
        place, cause = problem["loc"], _cause(problem)
        if isinstance(mistake := problem.get("ctx", {}).get("error"), Mistake):
            sentences.append((mistake.about, mistake.plainly))
        elif place and isinstance(place[-1], int):
            sentences.append((str(place[0]), f"“{problem['input']}” cannot be used: {cause}."))
        else:
            sentences.append((str(place[0]) if place else "", f"{cause[:1].upper()}{cause[1:]}."))
    return sentences


def _cause(problem: ErrorDetails) -> str:
    if problem["type"] == "too_long":
        return f"at most {problem['ctx']['max_length']:,} entries are allowed"
    return _WORDINGS.get(problem["type"]) or problem["msg"].removeprefix("Value error, ")
