"""Errors whose message is meant for the person who supplied the input."""

from pydantic import ValidationError


class InputError(ValueError):
    """A file, value or setting that cannot be used. The message names the place and the cause."""


def describe(error: ValidationError, most: int = 3) -> str:
    """Name each place and cause, without the input that pydantic's own text would quote."""
    problems = error.errors(include_input=False, include_url=False)
    lines = []
    for problem in problems[:most]:
        place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in problem["loc"])
        cause = problem["msg"].removeprefix("Value error, ")
        lines.append(f"{place.lstrip('.')}: {cause}" if place else cause)
    if len(problems) > most:
        lines.append(f"and {len(problems) - most} more")
    return "; ".join(lines)
