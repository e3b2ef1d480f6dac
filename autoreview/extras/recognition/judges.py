"""The judges of meaning that a report can use, from the lightest to the costliest."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel, StrictBool, ValidationError
from scipy.special import expit

from autoreview.extras.language_models.llm.client import Client, Failure, Question, Shape
from autoreview.extras.language_models.llm.settings import NOT_CONFIGURED
from autoreview.extras.language_models.neural.settings import Tuning, is_installed
from autoreview.extras.recognition.meaning import Effect
from autoreview.extras.recognition.methods import Method
from autoreview.extras.recognition.significance import Judge, Labelled, train_judge, weak_labels
from autoreview.schema.calls import Text
from autoreview.schema.errors import InputError, describe
from autoreview.transcript.comparison import compare

if TYPE_CHECKING:
    from autoreview.extras.recognition.embeddings import Embedder

_HUMAN_PASSES = 3  # as in the paper, where so few labels needed more than one
_INSTRUCTIONS = (
    "A speech recogniser transcribed a person's answer. `reference` is what they said, `hypothesis` is what "
    "it wrote, and `question` is what they had been asked. Would someone who acted on the hypothesis do the "
    "same as on the reference? Wording, fillers and repeats do not matter; a lost or changed fact does. "
    'Answer as JSON: {"meaning_preserved": true} or {"meaning_preserved": false}.'
)


class Label(BaseModel):
    """A line of a file of human labels."""

    reference: Text
    hypothesis: Text
    question: Text = ""
    significant: StrictBool


class Meaning(Shape):
    meaning_preserved: bool


def trainer(
    method: Method, labelled: Labelled, find_llm: Callable[[], Client | None]
) -> Callable[[Sequence[Effect]], Judge]:
    """What makes a judge from unlabelled pairs. Raises `InputError` at once if the method cannot be used."""
    if method is Method.LIGHT:
        return partial(train_judge, labelled=labelled)
    if method is Method.LLM:
        if labelled:
            raise InputError("The LLM is not trained, so it has no use for labels.")
        if not (client := find_llm()):
            raise InputError(NOT_CONFIGURED)
        return lambda unlabelled: llm_judge(client)
    if not is_installed():
        raise InputError(f"The {method} judge needs the neural extra: run `pip install '.[neural]'`.")
    from autoreview.extras.recognition.embeddings import embedder

    if method is Method.LORA:
        return partial(lora_judge, labelled=labelled, embedder=embedder(), tuning=Tuning.from_environment())
    return partial(train_judge, labelled=labelled, embedder=embedder())


def lora_judge(
    unlabelled: Sequence[Effect], labelled: Labelled, embedder: "Embedder | None", tuning: Tuning
) -> Judge:
    """A language model tuned on the confident weak labels, and then on the human ones."""
    from autoreview.extras.language_models.neural.lora import tuner_for

    stages = [weak_labels(unlabelled, embedder)[: tuning.examples], [*labelled] * _HUMAN_PASSES]
    if not any(stages):
        raise InputError("LoRA has nothing to learn from: it needs both harmless and significant errors.")
    tuner, adapter = tuner_for(tuning.base_model, None), b""
    for stage in filter(None, stages):
        adapter = tuner.tune([(_prompt(e), "yes" if label else "no") for e, label in stage], start=adapter)
    return Judge(
        f"{tuning.base_model}, tuned with LoRA",
        lambda effects: expit(tuner.odds(adapter, list(map(_prompt, effects)))).tolist(),
    )


def _prompt(effect: Effect) -> str:
    """The paper has the model write the explanation. Alignment gives it exactly, so here it is read."""
    pair = effect.comparison
    return (
        f"Does the meaning change? Misheard speech: {pair.explanation or 'none'}. "
        f"Original transcript: {pair.hypothesis} Correct transcript: {pair.reference}"
    )


def llm_judge(client: Client) -> Judge:
    """Asks only where no rule decides. A question left unanswered raises `InputError`."""

    def score(effects: Sequence[Effect]) -> list[float]:
        answers = client.ask([_question(effect) for effect in effects if not effect.critical], Meaning)
        preserved = iter([answer.meaning_preserved for answer in answers if isinstance(answer, Meaning)])
        if failures := [answer for answer in answers if isinstance(answer, Failure)]:
            raise InputError(f"{failures[0].value} ({len(failures):,} of {len(answers):,} questions).")
        return [float(bool(effect.critical) or not next(preserved)) for effect in effects]

    return Judge(f"the LLM {client.settings.model}", score)


def _question(effect: Effect) -> Question:
    pair = effect.comparison
    data = {"question": effect.question, "reference": pair.reference, "hypothesis": pair.hypothesis}
    return Question(_INSTRUCTIONS, data)


def read_labels(path: Path) -> Labelled:
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except (OSError, UnicodeError) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', 'is not UTF-8 text')}") from None
    labels = []
    for number, line in enumerate(lines, 1):
        try:
            labels += [Label.model_validate_json(line)] if line.strip() else []
        except ValidationError as error:
            raise InputError(f"{path}, line {number}: {describe(error)}") from None
    return [(Effect(compare(x.reference, x.hypothesis), x.question), x.significant) for x in labels]
