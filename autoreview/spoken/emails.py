"""Email addresses, written out by the recogniser or dictated with "at" and "dot"."""

import re

from autoreview.schema.reasons import Reason
from autoreview.spoken.characters import items
from autoreview.spoken.readings import Asking, Reading
from autoreview.spoken.tokens import tokenize
from autoreview.spoken.words import EMAIL_LEAD_IN

_WRITTEN = re.compile(r"(?<![\w.+\-])[\w.+\-]{1,64}@[\w\-]{1,63}(?:\.[\w\-]{1,63}){1,4}")
_MARKS = {"dot": ".", "period": ".", "point": ".", "underscore": "_", "minus": "-", "plus": "+"}
_GLUED = re.compile(r"^(?:you|its|itis|my|our|the|email|write|send|please).*(?:to|is|at|us).{3}")


def read_email(text: str, asking: Asking) -> Reading:
    found = _addresses(text)
    reading = Reading({address: 1 / len(found) for address in found}, span=(0, len(tokenize(text))))
    if any(_GLUED.match(address.partition("@")[0]) for address in found):
        reading.doubt = Reason.RUN_ON
    return reading


def _addresses(text: str) -> list[str]:
    written = [address.lower().strip(".") for address in _WRITTEN.findall(text)]
    if written:
        return written[:4]
    text = re.sub(r"(?<=\w\w)\.(?=\w\w)", " dot ", text)
    text = re.sub(r"\b(dash|hyphen)\b", "minus", text, flags=re.IGNORECASE)
    # Mike and Victor are more often names than letters here.
    words = [
        item.word or "".join(sound.cue or sound.symbol for sound in item.sounds).lower()
        for item in items(tokenize(text))
    ]
    words = ["0" if w == "oh" and i and words[i - 1].isdigit() else w for i, w in enumerate(words)]
    at_signs = [index for index, word in enumerate(words) if word == "at"]
    return [address for at in at_signs[-8:] if (address := _dictated(words[:at], words[at + 1 :]))][:4]


def _dictated(before: list[str], after: list[str]) -> str | None:
    local: list[str] = []
    for word in reversed(before):
        is_mailbox = not local and word in ("contact", "mail", "help", "hello")
        if (
            word in EMAIL_LEAD_IN
            and len(word) > 1
            and not is_mailbox
            and not (local and local[0] in _MARKS.values())
        ):
            break
        local.insert(0, _MARKS.get(word, word))
    domain: list[str] = []
    for word in after:
        finished = "." in domain and domain[-1] != "." and len(domain[-1]) > 1
        if word == "at" or (finished and word not in _MARKS):
            break
        domain.append(_MARKS.get(word, word))
    address = f"{''.join(local)}@{''.join(domain)}".strip(".")
    return address if _WRITTEN.fullmatch(address) else None
