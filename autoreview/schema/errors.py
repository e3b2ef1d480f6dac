"""Errors whose message is meant for the person who supplied the input."""

from pydantic import ValidationError

# pydantic's own words for these name our classes.
_WORDINGS = dict.fromkeys(["model_type", "dataclass_type"], "Input should be an object")


class InputError(ValueError):
    """A file, value or setting that cannot be used. The message names the place and the cause."""


class TooLarge(InputError):
    """Input past a limit. The message names the limit."""


def describe(error: ValidationError, most: int = 3) -> str:
    """Name each place and cause, without the input that pydantic's own text would quote."""
    problems = error.errors(include_input=False, include_url=False)
    lines = []
    for problem in problems[:most]:
        place = "".join(f"[{part}]" if isinstance(part, int) else f".{part[:200]}" for part in problem["loc"])
        cause = _WORDINGS.get(problem["type"]) or problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "too_long":
            cause = f"at most {problem['ctx']['max_length']:,} entries are allowed"
        lines.append(f"{place.lstrip('.')}: {cause}" if place else cause)
    if len(problems) > most:
        lines.append(f"and {len(problems) - most} more")
    return "; ".join(lines)
