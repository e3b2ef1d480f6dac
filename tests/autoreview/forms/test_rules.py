import pytest

from autoreview.forms.rules import BrokenRule, broken_rules
from autoreview.schema.errors import InputError
from autoreview.schema.forms import parse_form

FIELDS = """
groups = {claims = {key = "served"}, calls = {}}
[fields]
deductible = {kind = "money"}
met = {kind = "money"}
left = {kind = "money"}
share = {kind = "percent"}
starts = {kind = "date"}
ends = {kind = "date"}
active = {kind = "boolean"}
plan = {kind = "choice", choices = ["PPO", "HMO"]}
"claims.served" = {kind = "date"}
"claims.paid" = {kind = "money"}
"claims.allowed" = {kind = "money"}
"calls.count" = {kind = "number"}
"""


def form_with(check):
    return parse_form(f"{FIELDS}[[rules]]\ncheck = '''{check}'''".encode())


@pytest.mark.parametrize(
    ("check", "values", "is_broken"),
    [
        ("met + left == deductible", {"deductible": "500", "met": "1,400", "left": "$2100"}, True),
        ("met + left == deductible", {"deductible": "0.30", "met": "0.10", "left": "0.20"}, False),
        ("met == 0.1 * 3", {"met": "0.30"}, False),
        ("met <= deductible", {"deductible": None, "met": "5"}, False),
        ("met <= deductible", {"met": "5"}, False),
        ("met >= deductible", {"deductible": "Unlimited", "met": "5"}, False),
        ("met <= deductible", {"deductible": "lots", "met": "5"}, False),
        ("met / deductible < 1", {"deductible": "0", "met": "5"}, False),
        ("0 <= share <= 50", {"share": "80%"}, True),
        ("-share > -50", {"share": "80"}, True),
        ("starts < ends", {"starts": "2/1/2026", "ends": "2026-01-31"}, True),
        ("ends - starts <= 365", {"starts": "2026-01-01", "ends": "2027-01-02"}, True),
        ("starts + 30 == ends", {"starts": "2026-01-01", "ends": "2026-01-31"}, False),
        ('starts >= "2020-01-01"', {"starts": "2019-12-31"}, True),
        ('plan != "hmo" or met == 0', {"plan": "HMO", "met": "5"}, True),
        ('not active or plan == "PPO"', {"active": "no", "plan": "HMO"}, False),
        ('active == "yes" and met > 0', {"active": "true", "met": "0"}, True),
    ],
)
def test_a_rule_is_broken_only_by_values_that_it_can_judge(check, values, is_broken):
    assert bool(broken_rules(values, form_with(check))) == is_broken


def test_a_rule_of_a_group_goes_row_by_row():
    check = "claims.paid <= claims.allowed - met"
    values = {"met": "5", "claims.0.paid": "90", "claims.0.allowed": "100"}
    values |= {"claims.2.paid": "20", "claims.2.allowed": "10"}
    names = ("claims.2.paid", "claims.2.allowed", "met")
    assert broken_rules(values, form_with(check)) == [BrokenRule(check, names)]


@pytest.mark.parametrize(
    ("check", "mistake"),
    [
        ("met <= deductable", "no field deductable; did you mean deductible"),
        ("paid > 0", "did you mean claims.paid"),
        ("met = deductible", "write == to compare"),
        ("met <=", "cannot be read"),
        ("", "cannot be read"),
        ("met + left", "must compare something"),
        ("1 < 2", "names no field"),
        ("met < starts", "met is a figure, but starts is a date"),
        ("starts + ends > starts", "cannot be worked out"),
        ('plan == "EPO"', "one of PPO, HMO"),
        ('plan < "PPO"', "only == and !="),
        ('met == "unlimited"', "is a figure"),
        ('starts > "soon"', "is no date"),
        ("met and active", "where yes or no is needed"),
        ("claims.paid > calls.count", "mixes the rows of calls and claims"),
        ("met ** 99 > 1", "is not allowed"),
        ("abs(met) > 1", "is not allowed"),
        ("met.real > 1", "no field met.real"),
        ("met < 1e999", "is not allowed"),
        ("-" * 400 + "met > 1", "too long"),
    ],
)
def test_a_mistake_is_named_on_loading(check, mistake):
    with pytest.raises(InputError, match=f'the rule ".*": .*{mistake}'):
        form_with(check)
