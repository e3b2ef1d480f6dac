"""Blacks out the marks that vendors leave where they have removed words, so that none is read as speech."""

import re
from itertools import accumulate

from autoreview.schema.calls import REDACTED, Alternative, Call

WARNING = (
    "its text is redacted, so all its values go to review; "
    "send the unredacted transcript to have them settled"
)
# Recognisers write sounds in capitals and brackets too.
_SOUND = (
    "(?:MUSIC|NOISE|BACKGROUND|SILENCE|PAUSE|BLANK|LAUGH|COUGH|SIGH|APPLAUSE|BEEP|RING|HOLD|SOUND|STATIC"
    "|INAUDIBLE|UNINTELLIGIBLE|CROSSTALK|UNK|SPEAKER|DTMF|END)(?:S|ING|TER)?(?![A-Z])"
)
_LABEL = (
    rf"(?!{_SOUND})[A-Z]{{2}}[A-Z0-9_ ]{{0,58}}"  # PII, PERSON_NAME, SSN_1
    r"|(?!speaker)[a-z][a-z_ ]{1,40}[_ ]\d{1,3}"  # person name 1
    r"|(?i:redacted|pii)[\w :-]{0,50}"
)
_MARK = re.compile(rf"\[(?:{_LABEL})\]|\{{(?:{_LABEL})\}}|<(?:{_LABEL})>|#(?:[ .,/-]?#)+|\*(?<!\w\*)\*\*+")
_ANY_MARK = re.compile(r"\[[^\[\]]{1,60}\]|\{[^{}]{1,60}\}|<[^<>]{1,60}>|[#*]+")


def black_out(call: Call, *, may_be_redacted: bool = False) -> None:
    """Where the vendor says that it redacts, anything in brackets is taken for a mark."""
    texts = [turn.text or "" for turn in call.turns] + [field.value or "" for field in call.fields.values()]
    texts += [one.text + (one.lexical or "") for turn in call.turns for one in turn.alternatives or ()]
    if not any(map("".join(texts).__contains__, "[{<#*")):  # true of most calls, and far quicker
        return
    mark = _ANY_MARK if may_be_redacted else _MARK
    for turn in call.turns:
        if _has_mark(turn.text, mark):
            turn.text = _without(turn.text or "", mark)
        for heard in turn.alternatives or ():
            if _has_mark(heard.text, mark) or _has_mark(heard.lexical, mark):
                _black_out_words(heard, mark)
    for field in call.fields.values():
        if _has_mark(field.value, mark):
            field.value = _without(field.value or "", mark)


def _has_mark(text: str | None, mark: re.Pattern[str]) -> bool:
    return text is not None and mark.search(text) is not None


def _without(text: str, mark: re.Pattern[str]) -> str:
    """The length and the spaces stay, so each word keeps its place."""
    return mark.sub(lambda found: re.sub(r"\S", REDACTED, found[0]), text)


def _black_out_words(heard: Alternative, mark: re.Pattern[str]) -> None:
    heard.text = _without(heard.text, mark)
    if heard.lexical:
        heard.lexical = _without(heard.lexical, mark)
    words = heard.words or []
    line = _without(" ".join(word.word for word in words), mark)  # a mark may span several
    for word, end in zip(words, accumulate(len(word.word) + 1 for word in words), strict=True):
        word.word = line[end - len(word.word) - 1 : end - 1]
