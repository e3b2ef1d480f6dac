"""Finds the rules that a call's values break."""

import ast
import operator
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from simpleeval import SimpleEval

from autoreview.kinds import kind_of
from autoreview.kinds.number import UNLIMITED
from autoreview.schema.errors import InputError
from autoreview.schema.forms import Form
from autoreview.schema.rules import ParsedRule, Sort, sort_of

_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.USub: operator.neg,
    ast.Not: operator.not_,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


@dataclass(frozen=True)
class BrokenRule:
    check: str  # as the form writes it
    names: tuple[str, ...]  # of the values that it compares: `claims.0.paid`


def broken_rules(values: Mapping[str, str | None], form: Form) -> list[BrokenRule]:
    """`values` holds one call's, by name. A rule of a group is tried on each row.

    One with an operand that is absent, null, unlimited or malformed is skipped, as is one that divides by 0.
    """
    if not form.rules:
        return []
    rows, broken = form.rows(values), []
    for rule in form.parsed_rules:
        group = next(filter(None, map(form.group_of, rule.fields)), None)
        for row in rows[group] if group else [None]:
            names = {field: form.value_name(field, row) for field in rule.fields}
            if _is_broken(rule, {field: values.get(name) for field, name in names.items()}, form):
                broken.append(BrokenRule(rule.text, tuple(names.values())))
    return broken


def _is_broken(rule: ParsedRule, values: Mapping[str, str | None], form: Form) -> bool:
    if None in values.values():
        return False
    operands = {
        name: _operand(
            values[operand.field] if operand.quoted is None else operand.quoted, operand.field, form
        )
        for name, operand in rule.operands.items()
    }
    if None in operands.values():
        return False
    try:
        return not SimpleEval(_OPERATORS, functions={}, names=operands).eval(rule.text, rule.tree)
    except ArithmeticError:
        return False


def _operand(text: str | None, field: str, form: Form) -> Decimal | bool | str | None:
    definition = form.fields[field]
    kind = kind_of(definition)
    try:
        value = kind.canonical(text or "", definition, form.locale)
    except InputError:
        return None
    match sort_of(definition.kind):
        case Sort.FIGURE:
            return None if value == UNLIMITED else Decimal(value)
        case Sort.DATE:
            return Decimal(date.fromisoformat(value).toordinal())
        case Sort.TRUTH:
            return value == "yes"
    return kind.simplify(value)
