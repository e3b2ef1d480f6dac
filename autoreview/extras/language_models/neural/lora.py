"""Tunes and runs LoRA adapters (Hu et al., 2022) on an encoder-decoder or a causal language model."""

import random
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any

import peft
import safetensors.torch
import torch
import transformers
from transformers.utils.hub import cached_file, extract_commit_hash

from autoreview.schema.errors import InputError

RANK = 8
MAX_PROMPT_TOKENS = 192
MAX_ANSWER_TOKENS = 64
_TUNING_BATCH = 8
_IGNORED = -100  # a label that the loss leaves out

Tokens = list[int]


class Tuner:
    """One base model. Adapters come and go as safetensors bytes, so that nothing is ever unpickled."""

    def __init__(self, name: str, revision: str | None = None) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self._device = "cuda" if torch.cuda.is_available() else "cpu"
        self._dtype = torch.bfloat16 if _has_bfloat16() else torch.float32
        try:
            # A name may later stand for other weights; a folder has no revision.
            revision = extract_commit_hash(cached_file(name, "config.json", revision=revision), None)
            config = transformers.AutoConfig.from_pretrained(name, revision=revision)
            self._is_causal = not config.is_encoder_decoder
            kind = (
                transformers.AutoModelForCausalLM if self._is_causal else transformers.AutoModelForSeq2SeqLM
            )
            base = kind.from_pretrained(name, revision=revision, dtype=self._dtype, use_safetensors=True)
            self._tokenizer: Any = transformers.AutoTokenizer.from_pretrained(name, revision=revision)
        except (OSError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(f"The base model {name} cannot be loaded: {cause}") from None
        self.revision: str | None = revision
        self._end = self._tokenizer.eos_token_id
        self._pad = self._end if self._tokenizer.pad_token_id is None else self._tokenizer.pad_token_id
        task = "CAUSAL_LM" if self._is_causal else "SEQ_2_SEQ_LM"
        lora = peft.LoraConfig(task_type=task, r=RANK, lora_alpha=2 * RANK, target_modules="all-linear")
        with torch.random.fork_rng():
            torch.manual_seed(0)
            # Evaluation mode throughout: one pass cannot overfit, and dropout is slow on a CPU.
            self._model: Any = peft.get_peft_model(base, lora).to(self._device).eval()
        self._blank = self._loaded = self._saved()
        self.learning_rate = 3e-4 if self._is_causal else 2e-3
        self._batch = 8 if self._is_causal else 32

    def tune(
        self,
        examples: Sequence[tuple[str, str]],
        progress: Callable[[float], None] = lambda done: None,
        start: bytes = b"",
    ) -> bytes:
        """A new adapter, from one pass over prompts and their answers. It may `start` from another."""
        self._load(start or self._blank)
        self._loaded = b""
        pairs = [(self._prompt(prompt), self._answer(answer)) for prompt, answer in examples]
        batches = _shuffled_batches(pairs)
        weights = [weight for weight in self._model.parameters() if weight.requires_grad]
        optimizer = torch.optim.AdamW(weights, lr=self.learning_rate, fused=True)
        schedule = transformers.get_linear_schedule_with_warmup(optimizer, len(batches) // 20, len(batches))
        for step, batch in enumerate(batches):
            progress(step / len(batches))
            with self._precision():
                loss = self._model(**self._lesson(batch), use_cache=False).loss
            loss.backward()
            torch.nn.utils.clip_grad_norm_(weights, 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
        return self._saved()

    def write(self, adapter: bytes, prompts: Sequence[str], longest: Sequence[str]) -> list[str]:
        """The greedy answer to each prompt, cut off a little past the length of its text in `longest`."""
        answers, lengths = [""] * len(prompts), [len(self._answer(text)) for text in longest]
        for indexes, inputs in self._batches(adapter, prompts, lengths):
            made = self._generate(inputs, max(lengths[index] for index in indexes) + 6).sequences
            new = made[:, inputs["input_ids"].shape[1] :] if self._is_causal else made
            for index, text in zip(
                indexes, self._tokenizer.batch_decode(new, skip_special_tokens=True), strict=True
            ):
                answers[index] = text.strip()
        return answers

    def odds(self, adapter: bytes, prompts: Sequence[str]) -> list[float]:
        """For each prompt, the log odds that the answer is "yes" rather than "no"."""
        odds, yes, no = [0.0] * len(prompts), self._answer("yes")[0], self._answer("no")[0]
        for indexes, inputs in self._batches(adapter, prompts, [0] * len(prompts)):
            logits = self._generate(inputs, 1).logits[0]
            for index, value in zip(indexes, (logits[:, yes] - logits[:, no]).tolist(), strict=True):
                odds[index] = value
        return odds

    def _generate(self, inputs: dict[str, torch.Tensor], tokens: int) -> Any:
        with torch.no_grad(), self._precision():
            return self._model.generate(
                **inputs,
                max_new_tokens=tokens,
                do_sample=False,
                pad_token_id=self._pad,
                return_dict_in_generate=True,
                output_logits=tokens == 1,
            )

    def _batches(
        self, adapter: bytes, prompts: Sequence[str], answer_lengths: Sequence[int]
    ) -> Iterator[tuple[list[int], dict[str, torch.Tensor]]]:
        """Like lengths go together, so that little is padding."""
        self._load(adapter)
        rows = list(map(self._prompt, prompts))
        order = sorted(range(len(rows)), key=lambda index: (answer_lengths[index] // 8, len(rows[index])))
        for start in range(0, len(order), self._batch):
            indexes = order[start : start + self._batch]
            yield indexes, self._inputs([rows[index] for index in indexes], left=self._is_causal)

    def _lesson(self, batch: list[tuple[Tokens, Tokens]]) -> dict[str, torch.Tensor]:
        prompts = [prompt + answer if self._is_causal else prompt for prompt, answer in batch]
        labels = [[_IGNORED] * len(prompt) * self._is_causal + answer for prompt, answer in batch]
        return self._inputs(prompts) | {"labels": self._padded(labels, _IGNORED)}

    def _inputs(self, rows: list[Tokens], left: bool = False) -> dict[str, torch.Tensor]:
        masks = [[1] * len(row) for row in rows]
        return {
            "input_ids": self._padded(rows, self._pad, left),
            "attention_mask": self._padded(masks, 0, left),
        }

    def _padded(self, rows: list[Tokens], filler: int, left: bool = False) -> torch.Tensor:
        tensors, side = list(map(torch.tensor, rows)), "left" if left else "right"
        return torch.nn.utils.rnn.pad_sequence(tensors, True, filler, side).to(self._device)

    def _prompt(self, text: str) -> Tokens:
        tokens = self._tokens(text)[:MAX_PROMPT_TOKENS]
        if not self._is_causal:
            return [*tokens, self._end]
        if not self._tokenizer.chat_template:
            return tokens + self._tokens("\nAnswer:\n")
        chat = [{"role": "user", "content": self._tokenizer.decode(tokens, skip_special_tokens=True)}]
        return list(self._tokenizer.apply_chat_template(chat, add_generation_prompt=True, return_dict=False))

    def _answer(self, text: str) -> Tokens:
        return [*self._tokens(text)[:MAX_ANSWER_TOKENS], self._end]

    def _tokens(self, text: str) -> Tokens:
        return list(self._tokenizer.encode(text, add_special_tokens=False))

    def _precision(self) -> torch.autocast:
        return torch.autocast(self._device, torch.bfloat16, enabled=self._dtype == torch.bfloat16)

    def _saved(self) -> bytes:
        weights = peft.get_peft_model_state_dict(self._model, save_embedding_layers=False)
        return safetensors.torch.save({name: w.to("cpu", torch.bfloat16) for name, w in weights.items()})

    def _load(self, adapter: bytes) -> None:
        if adapter != self._loaded:
            peft.set_peft_model_state_dict(self._model, safetensors.torch.load(adapter))
            self._loaded = adapter


@lru_cache(maxsize=1)
def tuner_for(name: str, revision: str | None) -> Tuner:
    """A worker keeps its base model loaded."""
    return Tuner(name, revision)


def _has_bfloat16() -> bool:
    """Where the processor has instructions for it, it is over twice as fast; elsewhere it is far slower."""
    if torch.cuda.is_available():
        return torch.cuda.is_bf16_supported()
    return bool(torch.cpu._is_avx512_bf16_supported())


def _shuffled_batches(pairs: list[tuple[Tokens, Tokens]]) -> list[list[tuple[Tokens, Tokens]]]:
    """Batches of like length, in random order."""
    rng = random.Random(0)
    ordered = sorted(pairs, key=lambda pair: len(pair[0]) * rng.uniform(0.85, 1.15))
    batches = [ordered[start : start + _TUNING_BATCH] for start in range(0, len(ordered), _TUNING_BATCH)]
    rng.shuffle(batches)
    return batches
