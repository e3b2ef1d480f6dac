"""Excel's short dates, such as 1/15/26 and 15-Jan-26, where only one century makes sense."""

import re
from datetime import date

from autoreview.schema.errors import InputError
from autoreview.schema.forms import FieldDefinition

YEARS_AHEAD = 10  # of a plan's end, say
YEARS_BACK = 60
OLDEST_AGE = 110
_SHORT_YEAR = re.compile(r"(\d\d?([/.\- ]+)(\d\d?|[A-Za-z]{3,9})[/.\- ]+)(\d\d)(?![\d:])")
_BIRTH = re.compile(r"birth|born|(?<![a-z])dob(?![a-z])", re.IGNORECASE)


def is_birthday(name: str, definition: FieldDefinition) -> bool:
    return bool(_BIRTH.search(" ".join([name, definition.label, *definition.triggers])))


def with_century(cell: str, today: date, *, is_birthday: bool = False) -> str:
    """Any other text stays as it is."""
    short = _SHORT_YEAR.match(cell)
    if short is None:
        return cell
    first, last = (-OLDEST_AGE, 0) if is_birthday else (-YEARS_BACK, YEARS_AHEAD)
    years = [
        year for year in (1900 + int(short[4]), 2000 + int(short[4])) if first <= year - today.year <= last
    ]
    may_be_year_first = "-" in short[2] and short[3].isdigit()
    may_be_never = short[4] == "99" and not is_birthday  # 12/31/99 often stands for 2099 or 9999
    if len(years) != 1 or may_be_year_first or may_be_never:
        raise InputError("the year has only two digits, and is not plain; write dates as 2026-01-31")
    return f"{short[1]}{years[0]}{cell[short.end() :]}"
