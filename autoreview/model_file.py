"""What a saved model must look like before anything is built from it."""

import json
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, FailFast, Field

from autoreview.schema.certificates import Certificate
from autoreview.schema.errors import InputError
from autoreview.schema.forms import Form

FORMAT_VERSION = 2
MAX_MODEL_BYTES = 256 << 20
MAX_MODEL_CONTAINERS = 5_000_000

Built = TypeVar("Built")
_Count = Annotated[int, Field(gt=0, lt=10**12)]
_Weight = Annotated[float, Field(ge=0, lt=10**12)]


class Saved(BaseModel, defer_build=True):
    """A model file's shape, so that a damaged one is refused now and does not fail on some later call."""

    forms: Annotated[list[Form], FailFast()]
    certificate: Certificate | None
    policy: int
    listener: str = ""
    label_count: int
    pseudo_label_count: int
    channel: Annotated[list[tuple[str, str, str, _Weight]], FailFast()]
    history: Annotated[list[tuple[str, str, str, Annotated[str, Field(min_length=1)], _Count]], FailFast()]
    lexicon: dict[str, dict[str, _Count]] | None
    heads: Any = None
    words: Any
    verifier: Any
    cascade: Any = None
    baselines: dict[str, str] = {}
    trained_on: Annotated[frozenset[str], FailFast()] = frozenset()


def read(path: Path) -> bytes:
    """No further than just past the limit."""
    with path.open("rb") as file:
        return b"".join(islice(iter(lambda: file.read(1 << 20), b""), (MAX_MODEL_BYTES >> 20) + 1))


def parse(text: str | bytes, build: Callable[[Saved], Built]) -> Built:
    """Whatever `build` trips over counts as damage too."""
    if _is_too_large(text):
        raise InputError(
            f"a model has at most {MAX_MODEL_BYTES >> 20} MB and {MAX_MODEL_CONTAINERS:,} objects and lists"
        )
    try:
        saved = json.loads(text)
        version = saved["format_version"]
        if version == 1:  # there was only one policy, and one form
            saved, version = saved | {"policy": 1, "forms": [saved["form"]]}, 2
        if version == FORMAT_VERSION:
            return build(Saved.model_validate(saved))
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError):
        raise InputError("not an Auto Review model, or a damaged one") from None
    raise InputError(
        f"the model has format {str(version)[:20]}, and this version reads up to {FORMAT_VERSION}; "
        "upgrade Auto Review"
    )


def _is_too_large(text: str | bytes) -> bool:
    if len(text) > MAX_MODEL_BYTES:
        return True
    content = text.encode(errors="replace") if isinstance(text, str) else text
    return content.count(b"{") + content.count(b"[") > MAX_MODEL_CONTAINERS
