"""Which model is tuned, and on how much."""

import os
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Self

from autoreview.schema.errors import InputError

NOT_INSTALLED = (
    "LoRA needs the neural extra. `./run` installs it for any command given --with lora; "
    "or run `pip install '.[neural]'`."
)


def is_installed() -> bool:
    return all(map(find_spec, ("torch", "transformers", "peft")))


@dataclass(frozen=True)
class Tuning:
    base_model: str = "google/flan-t5-small"  # a name on the Hugging Face hub, or a folder
    examples: int = 1200  # for each adapter; this bounds the time that tuning takes

    @classmethod
    def from_environment(cls) -> Self:
        examples = os.environ.get("AUTOREVIEW_LORA_EXAMPLES", "").strip() or str(cls.examples)
        if not examples.isdecimal() or not int(examples):
            raise InputError("AUTOREVIEW_LORA_EXAMPLES: must be a whole number above 0")
        return cls(os.environ.get("AUTOREVIEW_LORA_MODEL", "").strip() or cls.base_model, int(examples))
