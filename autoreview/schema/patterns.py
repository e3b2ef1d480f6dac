"""A field's `pattern`, matched in time that grows only in line with the value.

Python's own matcher backtracks, so `([A-Z0-9]+-?)+` would never finish on a long value that nearly fits.
pydantic's does not. It has no look-around, so look-aheads that open a pattern are matched one by one.
"""

import re
import warnings
from functools import lru_cache

from pydantic_core import SchemaError, SchemaValidator, core_schema

MAX_PATTERN_CHARS = 1_000
UNSUPPORTED = (
    "a pattern may hold no back-reference, look-behind or possessive count, look-aheads only at its start, "
    r"no -- inside brackets, and no long count of \w (write [A-Za-z0-9_])"
)
# Where the two matchers differ: escapes, sets, possessive counts, and counts with no minimum.
_DIALECT = re.compile(
    r"\\.|(?P<set>\[\^?\]?(?:\\.|[^\]\\])*\])|(?P<possessive>(?:[*+?]|\{[\d,]+\})\+)|\{,(?=\d+\}(?!\+))",
    re.DOTALL,
)
_IN_SET = re.compile(r"\\.|[\[&~]|--", re.DOTALL)
_RESPELLED = {r"\Z": r"\z", r"\<": "<", r"\>": ">", "{,": "{0,"}


def matches(pattern: str, value: str) -> bool:
    """Whether the whole value fits."""
    return all(test.isinstance_python(value) == wanted for test, wanted in compiled(pattern))


@lru_cache(maxsize=2_000)
def compiled(pattern: str) -> list[tuple[SchemaValidator, bool]]:
    """Tests, each with the outcome that a fitting value has. Raises `ValueError` for an unusable pattern."""
    if fault := _fault(pattern):
        raise ValueError(f"this is not a regular expression ({fault})")
    tests, rest = [], pattern
    while rest.removeprefix("^").startswith(("(?=", "(?!")):
        rest = rest.removeprefix("^")
        end = _outermost(")", rest, included=True)
        tests.append((_test(f"^(?:{rest[3:end]})"), rest[2] == "="))
        rest = rest[end + 1 :]
    if tests and _outermost("|", rest, included=False) < len(rest):
        raise ValueError("after a look-ahead, put the alternatives in brackets: (?=…)(A|B)")
    return [*tests, (_test(f"^(?:{rest})$"), True)]


def _fault(pattern: str) -> str | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        return str(error)
    return None


def _outermost(mark: str, pattern: str, *, included: bool) -> int:
    """Where `mark` first stands outside all brackets, which is where the text before it is a pattern too."""
    places = (index for index, char in enumerate(pattern) if char == mark)
    return next((index for index in places if not _fault(pattern[: index + included])), len(pattern))


def _test(pattern: str) -> SchemaValidator:
    pattern = _DIALECT.sub(_respelled, pattern)
    try:
        return SchemaValidator(core_schema.str_schema(pattern=pattern, regex_engine="rust-regex"))
    except SchemaError:
        raise ValueError(UNSUPPORTED) from None


def _respelled(match: re.Match[str]) -> str:
    if match["possessive"]:
        raise ValueError(UNSUPPORTED)
    return "[" + _IN_SET.sub(_literal, match[0][1:]) if match["set"] else _RESPELLED.get(match[0], match[0])


def _literal(match: re.Match[str]) -> str:
    """Inside a set, the other matcher takes these for operators."""
    if match[0] == "--":
        raise ValueError(UNSUPPORTED)
    return "\\" + match[0] if len(match[0]) == 1 else _RESPELLED.get(match[0], match[0])
