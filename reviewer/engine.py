"""The app's one door to the engine."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from autoreview.extras.language_models.cascade.extras import Extra, Extras
from autoreview.extras.recognition.utterances import Utterance, word_details
from autoreview.formats import read_calls
from autoreview.formats.files import read_stream
from autoreview.formats.joining import Source, read_sources
from autoreview.formats.records import OPTION_HELP, Entry, Notice, Options, Problem, Record, Remark
from autoreview.schema.calls import (
    MAX_CALL_BYTES,
    MAX_FIELDS,
    MAX_ID_CHARS,
    MAX_VALUE_CHARS,
    Alternative,
    Call,
    FieldValue,
    Turn,
)
from autoreview.schema.certificates import CONFIDENCE, Certificate
from autoreview.schema.drafting import draft_fields
from autoreview.schema.errors import InputError, describe
from autoreview.schema.forms import (
    DEFAULT_PRECISION,
    FieldDefinition,
    Form,
    Kind,
    Locale,
    load_form,
    parse_form,
)
from autoreview.schema.values import normalize, same
from autoreview.schema.verdicts import Suggestion, Verdict
from autoreview.verify.drift import FALSE_ALARM, Share, collapsed, interval, jumped, promise_broken

__all__ = [
    "CONFIDENCE",
    "DEFAULT_PRECISION",
    "FALSE_ALARM",
    "MAX_CALL_BYTES",
    "MAX_FIELDS",
    "MAX_ID_CHARS",
    "MAX_VALUE_CHARS",
    "OPTION_HELP",
    "Alternative",
    "Call",
    "Certificate",
    "Entry",
    "Extra",
    "Extras",
    "FieldDefinition",
    "FieldValue",
    "Form",
    "InputError",
    "Kind",
    "Locale",
    "Notice",
    "Options",
    "Problem",
    "Record",
    "Remark",
    "Share",
    "Source",
    "Suggestion",
    "Turn",
    "Utterance",
    "Verdict",
    "collapsed",
    "describe",
    "draft_fields",
    "interval",
    "jumped",
    "load_form",
    "normalize",
    "parse_form",
    "promise_broken",
    "read_calls",
    "read_sources",
    "read_stream",
    "same",
    "word_details",
]

# Only workers need these, and importing them would add half a second to every command.
if TYPE_CHECKING:
    from autoreview.extras.language_models.llm.client import Client as Client
    from autoreview.extras.recognition.report import Report as Report
    from autoreview.extras.recognition.report import make_report as make_report
    from autoreview.extras.recognition.report import samples_of as samples_of
    from autoreview.extras.recognition.significance import train_judge as train_judge
    from autoreview.link.answers import asked_fields as asked_fields
    from autoreview.link.answers import find_answers as find_answers
    from autoreview.model import Model as Model
    from autoreview.model_file import FORMAT_VERSION as FORMAT_VERSION
    from autoreview.training import train as train
else:
    _ON_FIRST_USE = {
        "FORMAT_VERSION": "model_file",
        "Client": "extras.language_models.llm.client",
        "Model": "model",
        "asked_fields": "link.answers",
        "find_answers": "link.answers",
        "make_report": "extras.recognition.report",
        "samples_of": "extras.recognition.report",
        "train": "training",
        "train_judge": "extras.recognition.significance",
    }

    def __getattr__(name: str) -> Any:
        if name not in _ON_FIRST_USE:
            raise AttributeError(name)
        return getattr(import_module(f"autoreview.{_ON_FIRST_USE[name]}"), name)
