"""The phrases and word lists in `data/*.txt`, and random sentences made from them.

`== name` starts a rule, and each line under it is an option. A line without round brackets may hold
several, with `|` between. Within an option, `(a|b|)` is a choice and `{name}` is another rule.
"""

import re
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from random import Random

DATA = Path(__file__).with_name("data")

_CHOICE = re.compile(r"\(([^()]*)\)")
_REFERENCE = re.compile(r"\{(\w+)\}")


@cache
def rules() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in sorted(DATA.glob("*.txt")):
        for section in path.read_text("utf-8").split("\n== ")[1:]:
            name, *lines = filter(None, section.splitlines())
            found[name] = [
                option for line in lines for option in ([line] if "(" in line else line.split("|"))
            ]
    return found


def expand(template: str, rng: Random, makers: Mapping[str, Callable[[], str]] | None = None) -> str:
    """One random wording of `template`. `makers` supply the rules that are code rather than lists."""

    def refer(match: re.Match[str]) -> str:
        if makers and match[1] in makers:
            return makers[match[1]]()
        return expand(rng.choice(rules()[match[1]]), rng, makers)

    while "(" in template:
        template = _CHOICE.sub(lambda match: rng.choice(match[1].split("|")), template)
    return " ".join(_REFERENCE.sub(refer, template).split())
