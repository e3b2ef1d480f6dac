"""Which model is tuned, and on how much."""

from dataclasses import dataclass
from importlib.util import find_spec
from typing import Self

NOT_INSTALLED = (
    "Tuning needs the neural extra, which is not installed. Add it with pip install '.[neural]', "
    "or with any ./run command given --with lora."
)


def is_installed() -> bool:
    return all(map(find_spec, ("torch", "transformers", "peft")))


@dataclass(frozen=True)
class Tuning:
    base_model: str = "google/flan-t5-small"  # a name on the Hugging Face hub, or a folder
    examples: int = 1200  # for each adapter; this bounds the time that tuning takes

    @classmethod
    def from_environment(cls) -> Self:
        from autoreview.extras.environment import LoraVariables  # slow to import, and seldom needed

        given = LoraVariables.read()
        return cls(given.model or cls.base_model, given.examples or cls.examples)
