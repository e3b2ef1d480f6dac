"""The names of the judges, kept apart so that listing them imports none."""

from enum import StrEnum


class Method(StrEnum):
    LIGHT = "light"
    EMBEDDINGS = "embeddings"
    LORA = "lora"
    LLM = "llm"
