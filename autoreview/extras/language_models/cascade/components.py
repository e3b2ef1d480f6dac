"""The language models that a trained model has, and what each says about a field."""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from autoreview.extras.language_models.cases import Case
from autoreview.extras.language_models.llm import direct
from autoreview.extras.language_models.llm.client import Client, Failure
from autoreview.extras.language_models.neural import prompts
from autoreview.extras.language_models.neural.settings import NOT_INSTALLED, is_installed
from autoreview.kinds.audible import identity
from autoreview.schema.errors import InputError

Name = Literal[
    "aed", "tuned-verification", "aec", "llm-extraction", "llm-verification", "hosted-verification"
]
# Cheapest first, which is the order in which they get their chance to help.
TITLES: dict[Name, str] = {
    "aed": "Error detection (AED)",
    "tuned-verification": "Tuned local verification",
    "aec": "Error correction (AEC)",
    "llm-extraction": "LLM extraction",
    "llm-verification": "LLM verification",
    "hosted-verification": "Tuned hosted verification",
}
_SURE_ODDS = 4.0

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outage:
    """Why a component has nothing to say about a field, which must therefore go to review."""

    reason: str


# AEC gives the corrected answer, and extraction an audible value. AED gives the log odds that the best
# alternative is wrong, and verification those that the live value is right.
Output = str | float | Outage

ADDRESSED = Outage("The answer holds words that address a language model")
NO_LLM = Outage("The model needs an LLM, and none is configured")
OTHER_LLM = Outage("The configured LLM is not the one that the model was certified with")
NO_BASE = Outage("The tuned model could not be run; the log has the cause")


class Adapter(BaseModel, frozen=True, ser_json_bytes="base64", val_json_bytes="base64"):
    weights: bytes  # safetensors
    shift: float = 0.0  # added to its log odds, since it was tuned on more errors than there really are


class Components(BaseModel, frozen=True):
    base_model: str = ""
    revision: str | None = None
    adapters: dict[Name, Adapter] = {}
    llm_model: str | None = None
    hosted_model: str | None = None

    @property
    def names(self) -> list[Name]:
        return [name for name in TITLES if name in self.adapters or self._llm_for(name)]

    def run(self, name: Name, cases: Sequence[Case], llm: Client | None) -> list[Output]:
        """One output for each case. A component that is down gives outages, and raises nothing."""
        settled = [_without_asking(name, case) for case in cases]
        asked = [case for case, output in zip(cases, settled, strict=True) if output is None]
        if not asked:
            outputs: Sequence[Output] = []
        else:
            outputs = self._run_local(name, asked) if name in self.adapters else self._ask(name, asked, llm)
        answers = iter(outputs)
        return [next(answers) if output is None else output for output in settled]

    def _llm_for(self, name: Name) -> str | None:
        return (
            self.hosted_model
            if name.startswith("hosted")
            else self.llm_model
            if name.startswith("llm")
            else None
        )

    def _ask(self, name: Name, cases: list[Case], llm: Client | None) -> list[Output]:
        if llm is None:
            return [NO_LLM] * len(cases)
        model = llm.settings.tuned_model if name == "hosted-verification" else llm.settings.model
        if model != self._llm_for(name):
            return [OTHER_LLM] * len(cases)
        answers = direct.extract(llm, cases) if name == "llm-extraction" else direct.verify(llm, cases, model)
        return list(map(_output, answers))

    def _run_local(self, name: Name, cases: list[Case]) -> Sequence[Output]:
        if not is_installed():
            return [Outage(NOT_INSTALLED)] * len(cases)
        adapter = self.adapters[name]
        try:
            from autoreview.extras.language_models.neural.lora import tuner_for

            tuner = tuner_for(self.base_model, self.revision)
            if name == "aec":
                return tuner.write(
                    adapter.weights, list(map(prompts.correction, cases)), [c.best for c in cases]
                )
            prompt = prompts.detection if name == "aed" else prompts.verification
            odds = tuner.odds(adapter.weights, list(map(prompt, cases)))
        except InputError as error:
            logger.error("%s", error)
            return [NO_BASE] * len(cases)
        except Exception:  # memory, a damaged adapter: torch and its kin raise many kinds
            logger.exception("%s failed", TITLES[name])
            return [NO_BASE] * len(cases)
        return [value + adapter.shift if math.isfinite(value) else NO_BASE for value in odds]


def _without_asking(name: Name, case: Case) -> Output | None:
    if case.addresses_model:
        return ADDRESSED
    if name in ("aec", "aed") and not case.is_correctable:
        return case.best if name == "aec" else -_SURE_ODDS
    if not case.attempts or (name.endswith("verification") and not case.evidence.live):
        return "" if name == "llm-extraction" else -_SURE_ODDS
    return None


def _output(answer: bool | str | Failure) -> Output:
    if isinstance(answer, Failure):
        return Outage(answer.value)
    return answer if isinstance(answer, str) else _SURE_ODDS if answer else -_SURE_ODDS


def signal(name: Name, case: Case, output: Output) -> float | Outage:
    """From -1 to 1, how much the output speaks for the live value."""
    if isinstance(output, Outage):
        return output
    live = case.evidence.live_audible
    if isinstance(output, str):
        return 1.0 if identity(case.reading(output) if name == "aec" else output) == identity(live) else -1.0
    strength = max(-1.0, min(output / _SURE_ODDS, 1.0))
    return -strength if name == "aed" and case.reads_as(case.best, live) else strength
