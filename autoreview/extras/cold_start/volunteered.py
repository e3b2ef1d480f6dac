"""Values that the speaker gave unasked, found by the tagger. Such a value is suggested, never approved."""

from autoreview.caches import text_cache
from autoreview.extras.cold_start.spans import Entity
from autoreview.extras.cold_start.tagger import shipped
from autoreview.kinds.audible import read
from autoreview.spoken.readings import Asking, Reading
from autoreview.spoken.tokens import tokenize

LABEL_OF = {"name": "NAME", "email": "EMAIL", "code": "CONTRACT_ID", "date": "ISSUE_DATE", "text": "PRODUCT"}

_UNBOUNDED = ("email", "text")  # their readers do not say where in a turn the value lies
_MAX_CHARS = 2_000  # about as far as the readers go


def tagged_reading(text: str, asking: Asking, whole: Reading) -> Reading | None:
    """The reading of what the tagger takes for the field's kind, or None if it finds no such span.

    That is `whole`, the reading of all the text, if it lies on a span: it has the spelling that follows too.
    """
    kind = asking.definition.kind
    spans = [e for e in _entities(text[:_MAX_CHARS]) if e.label == LABEL_OF[kind]] if kind in LABEL_OF else []
    places = [(len(tokenize(text[: span.start])), len(tokenize(text[: span.end]))) for span in spans]
    if kind not in _UNBOUNDED and any(start < whole.span[1] and whole.span[0] < end for start, end in places):
        return whole
    for span, (skipped, _) in zip(spans[::-1], places[::-1], strict=True):
        reading = read(text[span.start : span.end], asking)
        if reading.values:
            reading.span = (reading.span[0] + skipped, reading.span[1] + skipped)
            return reading
    return None


@text_cache(256)  # each of a call's unasked fields looks at the same turns
def _entities(text: str) -> list[Entity]:
    return shipped().tag(text)
