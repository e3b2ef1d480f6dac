"""The language of rules across fields. A rule is checked whole on loading, so that it cannot fail on a call.

Only arithmetic, comparisons, `and`, `or` and `not` pass. `forms.rules` evaluates what comes out.
"""

import ast
import difflib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from enum import StrEnum
from itertools import pairwise
from typing import Protocol

MAX_RULE_CHARS = 500
_MAX_PARTS = 200


class Sort(StrEnum):
    """What an expression stands for."""

    FIGURE = "a figure"
    DATE = "a date"
    TRUTH = "yes or no"
    TEXT = "text"


class Defined(Protocol):
    @property
    def kind(self) -> str: ...

    @property
    def choices(self) -> Sequence[str]: ...


@dataclass(frozen=True)
class Operand:
    """A field's value, or a quoted one that is read as that field's would be."""

    field: str
    quoted: str | None = None


@dataclass(frozen=True)
class ParsedRule:
    text: str
    tree: ast.expr
    operands: dict[str, Operand]  # by their names in the tree

    @property
    def fields(self) -> list[str]:
        return list(dict.fromkeys(operand.field for operand in self.operands.values()))


_SORTS = dict.fromkeys(["money", "percent", "number"], Sort.FIGURE) | {
    "date": Sort.DATE,
    "boolean": Sort.TRUTH,
}
_ARITHMETIC = {
    (sign, Sort.FIGURE, Sort.FIGURE): Sort.FIGURE for sign in (ast.Add, ast.Sub, ast.Mult, ast.Div)
} | {
    (ast.Sub, Sort.DATE, Sort.DATE): Sort.FIGURE,  # in days, like the next three
    (ast.Sub, Sort.DATE, Sort.FIGURE): Sort.DATE,
    (ast.Add, Sort.DATE, Sort.FIGURE): Sort.DATE,
    (ast.Add, Sort.FIGURE, Sort.DATE): Sort.DATE,
}
_EQUALITIES = (ast.Eq, ast.NotEq)
_COMPARISONS = (*_EQUALITIES, ast.Lt, ast.LtE, ast.Gt, ast.GtE)


def sort_of(kind: str) -> Sort:
    return _SORTS.get(kind, Sort.TEXT)


def parse_rule(text: str, fields: Mapping[str, Defined]) -> ParsedRule:
    """Raises `ValueError` naming the mistake."""
    try:
        tree = ast.parse(" ".join(text.split()), mode="eval").body
    except (SyntaxError, ValueError, MemoryError, RecursionError):
        hint = (
            "write == to compare" if "=" in text and not set("<>!") & set(text) and "==" not in text else ""
        )
        raise ValueError(
            f"it cannot be read; {hint or 'look for a missing sign, bracket or quote'}"
        ) from None
    if sum(isinstance(node, ast.expr) for node in ast.walk(tree)) > _MAX_PARTS:
        raise ValueError("it is too long; split it into several rules")
    checker = _Checker(fields)
    tree, sort = checker.check(tree)
    if sort is not Sort.TRUTH:
        raise ValueError(f"it gives {sort}, and must compare something")
    if not checker.operands:
        raise ValueError("it names no field")
    return ParsedRule(text, tree, checker.operands)


class _Checker:
    """Rebuilds a tree from the allowed parts, with plain names for operands and exact figures."""

    def __init__(self, fields: Mapping[str, Defined]) -> None:
        self.fields = fields
        self.operands: dict[str, Operand] = {}

    def check(self, node: ast.expr) -> tuple[ast.expr, Sort]:
        match node:
            case ast.Name() | ast.Attribute():
                name = self._field(node)
                return self._named(Operand(name)), sort_of(self.fields[name].kind)
            case ast.Constant(value) if type(value) in (int, float) and abs(value) < 1e15:  # type: ignore[arg-type]
                return ast.Constant(Decimal(repr(value))), Sort.FIGURE  # type: ignore[arg-type]
            case ast.Constant(str()):
                raise ValueError(f"{ast.unparse(node)} must be compared with a field")
            case ast.UnaryOp(ast.Not() | ast.USub() as sign, operand):
                sort = Sort.TRUTH if isinstance(sign, ast.Not) else Sort.FIGURE
                return ast.UnaryOp(sign, self._expect(operand, sort)), sort
            case ast.BoolOp(word, parts):
                return ast.BoolOp(word, [self._expect(part, Sort.TRUTH) for part in parts]), Sort.TRUTH
            case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Mult() | ast.Div() as sign, right):
                (left, first), (right, second) = self.check(left), self.check(right)
                if (result := _ARITHMETIC.get((type(sign), first, second))) is None:
                    raise ValueError(f"{ast.unparse(node)} cannot be worked out from {first} and {second}")
                return ast.BinOp(left, sign, right), result
            case ast.Compare(first_side, signs, sides) if all(isinstance(s, _COMPARISONS) for s in signs):
                pairs = zip(signs, pairwise([first_side, *sides]), strict=True)
                return ast.BoolOp(ast.And(), [self._compare(sign, *pair) for sign, pair in pairs]), Sort.TRUTH
        raise ValueError(f"{ast.unparse(node)} is not allowed; use + - * /, comparisons, and, or, not")

    def _expect(self, node: ast.expr, wanted: Sort) -> ast.expr:
        checked, sort = self.check(node)
        if sort is not wanted:
            raise ValueError(f"{ast.unparse(node)} is {sort}, where {wanted} is needed")
        return checked

    def _compare(self, sign: ast.cmpop, left: ast.expr, right: ast.expr) -> ast.expr:
        (one, first), (other, second) = self._side(left, right), self._side(right, left)
        if first is not second:
            raise ValueError(f"{ast.unparse(left)} is {first}, but {ast.unparse(right)} is {second}")
        if first in (Sort.TEXT, Sort.TRUTH) and not isinstance(sign, _EQUALITIES):
            raise ValueError(f"{ast.unparse(left)} is {first}, which takes only == and !=")
        return ast.Compare(one, [sign], [other])

    def _side(self, node: ast.expr, opposite: ast.expr) -> tuple[ast.expr, Sort]:
        match node, opposite:
            case ast.Constant(str(quoted)), ast.Name() | ast.Attribute():
                name = self._field(opposite)
                _check_quoted(quoted, name, self.fields[name])
                return self._named(Operand(name, quoted)), sort_of(self.fields[name].kind)
        return self.check(node)

    def _field(self, node: ast.expr) -> str:
        if (name := ast.unparse(node)) in self.fields:
            return name
        members = [field for field in self.fields if field.endswith(f".{name}")]
        near = members or difflib.get_close_matches(name, self.fields, n=1)
        hint = f"did you mean {near[0]}?" if near else "put a value in quotes"
        raise ValueError(f"there is no field {name}; {hint}")

    def _named(self, operand: Operand) -> ast.expr:
        name = f"operand_{len(self.operands)}"
        self.operands[name] = operand
        return ast.Name(name, ast.Load())


def _check_quoted(quoted: str, name: str, field: Defined) -> None:
    choices = ("yes", "no") if field.kind == "boolean" else field.choices if field.kind == "choice" else ()
    if choices and quoted.casefold() not in map(str.casefold, choices):
        raise ValueError(f"{name} is never {quoted!r}; it is one of {', '.join(choices)}")
    if sort_of(field.kind) is Sort.FIGURE:
        raise ValueError(f"{name} is a figure, so compare it with one that has no quotes")
    if field.kind == "date" and not _is_date(quoted):
        raise ValueError(f'{quoted!r} is no date; write one such as "2026-01-31"')


def _is_date(text: str) -> bool:
    try:
        return date.fromisoformat(text).isoformat() == text
    except ValueError:
        return False
