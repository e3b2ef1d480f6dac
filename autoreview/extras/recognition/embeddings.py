"""Sentence embeddings. Needs the `neural` extra, and downloads its model on first use."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
import transformers

from autoreview.extras.environment import EmbeddingVariables
from autoreview.schema.errors import InputError

_BATCH = 64
_MAX_TOKENS = 256


class Embedder:
    def __init__(self, name: str) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.name = name
        self._known: dict[tuple[str, str], float] = {}  # a judge learns from the pairs that it then scores
        try:
            self._model: Any = transformers.AutoModel.from_pretrained(name, use_safetensors=True).eval()
            self._tokenizer: Any = transformers.AutoTokenizer.from_pretrained(name)
        except (OSError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(f"The embedding model {name} cannot be loaded: {cause}") from None

    def distances(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """The cosine distance within each pair."""
        new = [pair for pair in pairs if pair not in self._known]
        texts = sorted({text for pair in new for text in pair}, key=lambda text: (len(text), text))
        vectors: dict[str, np.ndarray] = {}
        for start in range(0, len(texts), _BATCH):
            batch = texts[start : start + _BATCH]
            vectors.update(zip(batch, self._embed(batch), strict=True))
        self._known.update({(a, b): max(0.0, 1 - float(vectors[a] @ vectors[b])) for a, b in new})
        return [self._known[pair] for pair in pairs]

    def _embed(self, texts: list[str]) -> np.ndarray:
        inputs = self._tokenizer(
            texts, padding=True, truncation=True, max_length=_MAX_TOKENS, return_tensors="pt"
        )
        with torch.inference_mode():
            states = self._model(**inputs).last_hidden_state * inputs["attention_mask"][..., None]
        return torch.nn.functional.normalize(states.sum(dim=1).float()).numpy()


def embedder() -> Embedder:
    return Embedder(EmbeddingVariables.read().model)
