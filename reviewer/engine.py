"""What the app asks of the engine. Its plain types come straight from `autoreview.schema`.

The model and the extras are imported on first use: they would add half a second to every command.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from autoreview.extras.language_models.cascade.extras import Extras
from autoreview.extras.names import Extra
from autoreview.formats.bundles import Source, files_in
from autoreview.formats.drafting import draft_fields, draft_label
from autoreview.formats.files import read_stream
from autoreview.formats.joining import read_sources
from autoreview.formats.parallel import read_packed
from autoreview.forms.ready import TITLES as READY_FORMS
from autoreview.forms.ready import ready_form, ready_text
from autoreview.forms.rules import BrokenRule, broken_rules
from autoreview.kinds.audible import to_audible
from autoreview.kinds.values import normalize, same
from autoreview.link.triggers import first_questions
from autoreview.schema.calls import Call, Turn, Word
from autoreview.schema.forms import FieldDefinition, Form, Forms, OneOrMoreForms
from autoreview.schema.measures import Measure
from autoreview.schema.outlines import FairCount, Outline
from autoreview.spoken.census import is_name
from autoreview.spoken.derived import begins_with, with_name
from autoreview.transcript.utterances import Utterance, word_details
from autoreview.verify import drift
from autoreview.verify.drift import Share
from autoreview.verify.probation import Audit, Progress
from autoreview.verify.probation import progress as probation_progress

if TYPE_CHECKING:
    from autoreview.extras.language_models.llm.client import Client as Client
    from autoreview.extras.language_models.llm.store import Store
    from autoreview.extras.listening.listener import Listener as Listener
    from autoreview.extras.recognition.report import Report as Report
    from autoreview.model import Model as Model

# Operations that the engine has in just this form, and the types of their arguments.
__all__ = [
    "READY_FORMS",
    "Audit",
    "BrokenRule",
    "Extra",
    "Extras",
    "Progress",
    "Share",
    "Source",
    "begins_with",
    "broken_rules",
    "draft_fields",
    "draft_label",
    "files_in",
    "first_questions",
    "normalize",
    "probation_progress",
    "read_packed",
    "read_sources",
    "read_stream",
    "ready_form",
    "ready_text",
    "same",
    "with_name",
]

# Models


def train(
    calls: Iterable[Call],
    forms: Forms,
    *,
    precision: float,
    fair: Collection[str],
    progress: Callable[[str, float], None],
    extras: Extras | None,
    auto_correct: bool,
) -> "Model":
    """Only the calls whose ids are in `fair` may certify it."""
    from autoreview import training

    return training.train(
        calls,
        forms,
        precision=precision,
        fair=fair,
        progress=progress,
        extras=extras,
        auto_correct=auto_correct,
    )


def count_fair(calls: Sequence[Outline]) -> FairCount:
    """The labels of these calls that would certify, without training on them."""
    from autoreview.training import window

    return window.count_fair(calls)


def model_file(model: "Model") -> tuple[int, str]:
    """The version of the file's format, and its content."""
    from autoreview.model_file import FORMAT_VERSION

    return FORMAT_VERSION, model.dumps()


def open_model(content: str) -> "Model":
    """Raises `ValueError` for a damaged file. It leaves unlike calls to the app's probation."""
    from autoreview.model import Model

    return Model.loads(content).for_any_call()


def untrained_model(form: OneOrMoreForms) -> "Model":
    """It makes suggestions, and approves nothing."""
    from autoreview.model import Model

    return Model.untrained(form)


def connect_llm(store: "Store") -> "Client | None":
    """None if no LLM is set up. Raises `InputError` if its settings are wrong."""
    from autoreview.extras.language_models.llm.client import Client

    return Client.from_environment(store)


def extras_named(names: Collection[str], store: "Store") -> Extras | None:
    """The language models among them, if any. Raises `InputError` if one of them is not set up."""
    if Extra.AUDIO in names:
        listener()
    return Extras.named(names, lambda: connect_llm(store))


def listener() -> "Listener":
    """Raises `InputError` if listening is not installed."""
    from autoreview.extras.listening.listener import Listener

    return Listener.from_environment()


# Transcripts


def asked_fields(call: Call, form: Form) -> list[str]:
    asked = first_questions(call, form)
    return [name for name in form.fields if name in asked]


def read_words(words: str, name: str, form: Form, started_at: datetime | None) -> str:
    """What some words of a transcript give for the value called `name`, or else the words themselves."""
    from autoreview.link import quoted

    return quoted.read_words(words, name, form, started_at)


def rare_names(text: str) -> set[str]:
    """Its words that are no common name, in capitals. The engine can suggest one only by having met it."""
    words = to_audible(text, FieldDefinition(kind="name"), "en-US").split()
    return {word for word in words if len(word) > 1 and not is_name(word)}


def heard_words(turn: Turn, doubts: Sequence[float] | None) -> Iterable[tuple[Word | None, float]]:
    """Each word's times and its doubt, which without `doubts` is the recogniser's own."""
    return zip(word_details(turn), doubts or Utterance.of([turn], 0).plain_doubts(), strict=False)


def recognition_measures(calls: Iterable[Call], forms: Forms) -> list[Measure]:
    """By a judge that learns from no report, so that a call counts the same in every one."""
    from autoreview.extras.recognition.measuring import measures_of, samples_of
    from autoreview.extras.recognition.significance import train_judge

    return measures_of(samples_of(calls, forms), train_judge())


def recognition_report(measures: Sequence[Measure], others: Sequence[Measure]) -> "Report":
    """`others` add to the confusions and the phrases, and to no rate."""
    from autoreview.extras.recognition.report import make_report
    from autoreview.extras.recognition.significance import train_judge

    return make_report(measures, train_judge().name, others)


# Watching a model at work


def promise_broken(audits: Sequence[Share], targets: Sequence[float], promises: int) -> bool:
    """`audits` holds each call's errors. The chance of a false alarm is shared among all `promises`."""
    return drift.promise_broken(audits, targets, drift.FALSE_ALARM / promises)


def interval(hits: int, total: int) -> tuple[float, float]:
    return drift.interval(Share(hits, total))


def shift(before: Share, now: Share) -> int:
    """1 if the rate has surely jumped, -1 if it has surely collapsed, and otherwise 0."""
    return drift.jumped(before, now) - drift.collapsed(before, now)
