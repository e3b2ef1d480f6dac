"""Results as JSON Lines, from the lines of Postgres's COPY.

`to_json` would nearly double Postgres's work, while the app waits. COPY's text format already has most of
JSON's escapes, so the app sets its cells into a template instead, a thousand lines at a time.
"""

import re
from collections.abc import Sequence
from typing import get_type_hints

from reviewer.services.delivery.results import Result

_IS_TEXT = {name: hint in (str, str | None) for name, hint in get_type_hints(Result).items()}
# What to select. Numbers, truth values and the metadata are JSON as they are.
CELLS = ", ".join(
    f'"{name}"' if is_text else f"""coalesce("{name}"::text, 'null')""" for name, is_text in _IS_TEXT.items()
)
_PAIRS = (f'"{name}":"%b"' if is_text else f'"{name}":%b' for name, is_text in _IS_TEXT.items())
_TEMPLATE = ("{" + ",".join(_PAIRS) + "}\n").encode()
_METADATA = slice(list(_IS_TEXT).index("metadata"), None, len(_IS_TEXT))
_CONTROLS = bytes(set(range(32)) - set(b"\t\n"))  # those two part cells and lines
_NOT_JSON = re.compile(rb"(\\\\)|\\v|[%b]" % _CONTROLS)


def json_lines(lines: Sequence[bytes]) -> bytes:
    text = b"".join(lines).replace(b'"', b'\\"')
    if b"\\v" in text or len(text.translate(None, _CONTROLS)) < len(text):
        text = _NOT_JSON.sub(_escaped, text)
    cells = text[:-1].replace(b"\n", b"\t").split(b"\t")
    metadata = b"\t".join(cells[_METADATA])  # escaped twice by now
    cells[_METADATA] = metadata.replace(b'\\"', b'"').replace(b"\\\\", b"\\").split(b"\t")
    # No text looks like COPY's null, since its own backslashes are doubled.
    return (_TEMPLATE * len(lines) % tuple(cells)).replace(b'"\\N"', b"null")


def _escaped(found: re.Match[bytes]) -> bytes:
    return found[1] or b"\\u%04x" % ord(b"\v" if found[0] == b"\\v" else found[0])
