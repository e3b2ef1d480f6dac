"""What `--with` may ask for."""

from enum import StrEnum


class Extra(StrEnum):
    AUDIO = "audio"
    LLM = "llm"
    LORA = "lora"
