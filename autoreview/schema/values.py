"""Written values: the canonical form of each kind, and when two are equal."""

import re
import unicodedata
from collections.abc import Callable
from datetime import date, datetime
from decimal import Decimal

from autoreview.schema import patterns
from autoreview.schema.calls import MAX_VALUE_CHARS
from autoreview.schema.errors import InputError
from autoreview.schema.forms import FieldDefinition, Locale

DIALLING_CODE: dict[Locale, str] = {"en-US": "1", "en-GB": "44"}
_GAPS = re.compile(r"[\s\-‐-―−]+")
_AMOUNT = re.compile(r"(\d{1,3}(,\d{3}){1,4}|\d{1,15})(\.\d{1,6})?|\.\d{1,6}")
_UNSTORABLE = re.compile(r"[\0\ud800-\udfff]")
_BOOLEANS = {"yes": "yes", "y": "yes", "true": "yes", "no": "no", "n": "no", "false": "no"}


def normalize(text: str, definition: FieldDefinition, locale: Locale) -> str:
    """The canonical form of a typed value; raises `InputError` saying why it does not fit the field."""
    # The canonical form can be the longer one, as a ligature becomes its letters.
    if len(text) > MAX_VALUE_CHARS or len(value := _canonical(text, definition, locale)) > MAX_VALUE_CHARS:
        raise InputError(f"A value has at most {MAX_VALUE_CHARS:,} characters.")
    if _UNSTORABLE.search(value):
        raise InputError("A value cannot hold a NUL character or half of a surrogate pair.")
    if not fits_pattern(value, definition):
        raise InputError(f"This does not fit the field's pattern, {definition.pattern}.")
    return value


def fits_pattern(value: str, definition: FieldDefinition) -> bool:
    if not definition.pattern:
        return True
    forms = [value, _GAPS.sub("", value).upper()] if definition.kind == "code" else [value]
    return any(patterns.matches(definition.pattern, form) for form in forms)


def key(text: str, definition: FieldDefinition, locale: Locale) -> str:
    """Equal for values that their kind treats as equal. A malformed value equals only itself."""
    try:
        value = _canonical(text, definition, locale)
    except InputError:
        value = _tidy(text)
    match definition.kind:
        case "code":
            return _GAPS.sub("", value).upper()
        case "name":
            return re.sub(r"[\s.,]", "", value).casefold()
    return value.casefold()


def same(a: str | None, b: str | None, definition: FieldDefinition, locale: Locale) -> bool:
    if a is None or b is None or a == b:
        return a == b
    return key(a, definition, locale) == key(b, definition, locale)


def plain_number(number: Decimal) -> str:
    return f"{number.normalize():f}"


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).replace("’", "'").split())


def _canonical(text: str, definition: FieldDefinition, locale: Locale) -> str:
    text = _tidy(text)
    if not text:
        raise InputError("Type a value.")
    if definition.kind == "choice":
        return _choice(text, definition.choices)
    return _BY_KIND[definition.kind](text, locale)


def _code(text: str, locale: Locale) -> str:
    if not re.fullmatch(r"[\w ./'\-‐-―]+", text) or not re.search(r"[^\W_]", text):
        raise InputError("A code holds letters and digits, with spaces, dashes, dots or slashes between.")
    # A reference such as "Jane T 06242026" keeps the capitals of its name.
    return text if re.match(r"[A-Z][a-z]", text) else text.upper()


def _name(text: str, locale: Locale) -> str:
    if not re.fullmatch(r"[^\W\d_](?:[^\W\d_]|[ .,'\-])*", text):
        raise InputError("A name holds letters, with spaces, hyphens or apostrophes between.")
    return text.title() if text.islower() or text.isupper() else text


def _date(text: str, locale: Locale) -> str:
    if re.fullmatch(r"\d{4}-\d\d-\d\d([T ]00:00(:00(\.0+)?)?Z?)?", text):
        try:
            return _plausible(date.fromisoformat(text[:10]))
        except ValueError:
            raise InputError("There is no such date.") from None
    words = " ".join(re.findall(r"[a-z]+|\d+", re.sub(r"(?<=\d)(st|nd|rd|th)\b|\bof\b", "", text.lower())))
    numeric = "%m %d %Y" if locale == "en-US" else "%d %m %Y"
    if re.fullmatch(r"\d{8}", words):
        words = f"{words[:2]} {words[2:4]} {words[4:]}"
    for layout in (numeric, "%Y %m %d", "%B %d %Y", "%b %d %Y", "%d %B %Y", "%d %b %Y"):
        try:
            return _plausible(datetime.strptime(words.replace("sept ", "sep "), layout).date())
        except ValueError:
            continue
    example = "01/31/2026" if locale == "en-US" else "31/01/2026"
    raise InputError(f"Type a real date with a four-digit year, such as 2026-01-31 or {example}.")


def _plausible(day: date) -> str:
    if day.year < 1800:
        raise ValueError("a slip in the year")
    return day.isoformat()


def _boolean(text: str, locale: Locale) -> str:
    if text.lower() not in _BOOLEANS:
        raise InputError("Type yes or no.")
    return _BOOLEANS[text.lower()]


def _decimal(text: str, example: str) -> Decimal:
    if not _AMOUNT.fullmatch(text):
        raise InputError(f"Type a figure such as {example}.")
    return Decimal(text.replace(",", ""))


def _money(text: str, locale: Locale) -> str:
    amount = _decimal(text.lstrip("$£ "), "25.00 or 1,500")
    if re.search(r"\.\d{3}$", text) or amount != round(amount, 2):  # 1.500 may mean 1,500
        raise InputError("An amount has at most two decimal places.")
    return f"{amount:.2f}"


def _percent(text: str, locale: Locale) -> str:
    share = _decimal(text.rstrip("% "), "20 or 12.5")
    if share > 100:
        raise InputError("A percentage is at most 100.")
    return plain_number(share)


def _phone(text: str, locale: Locale) -> str:
    digits = re.sub(r"\D", "", text.replace("(0)", ""))
    if re.fullmatch(r"\+?[\d ().\-‐-―]+", text):
        if text.startswith("+") and 8 <= len(digits) <= 15:
            return f"+{digits}"
        national = re.fullmatch(r"1?(\d{10})" if locale == "en-US" else r"(?:0|44)(\d{9,10})", digits)
        if national:
            return f"+{DIALLING_CODE[locale]}{national[1]}"
    raise InputError("Type the whole number with its area code, or start with + and the country code.")


def _email(text: str, locale: Locale) -> str:
    if not re.fullmatch(r"[\w.+'%\-]+@[\w\-]+(\.[\w\-]+)+", text):
        raise InputError("Type an address such as name@example.org.")
    return text.lower()


def _choice(text: str, choices: tuple[str, ...]) -> str:
    for simplify in (str.casefold, lambda words: _GAPS.sub("", words).casefold()):
        for choice in choices:
            if simplify(choice) == simplify(text):
                return choice
    raise InputError(f"Choose one of: {', '.join(choices)}.")


_BY_KIND: dict[str, Callable[[str, Locale], str]] = {
    "code": _code,
    "name": _name,
    "date": _date,
    "boolean": _boolean,
    "money": _money,
    "percent": _percent,
    "number": lambda text, locale: plain_number(_decimal(text, "30 or 2.5")),
    "phone": _phone,
    "email": _email,
    "text": lambda text, locale: text,
}
