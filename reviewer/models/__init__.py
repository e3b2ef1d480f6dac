from autoreview.schema.forms import DEFAULT_FORM
from reviewer.models.calls import Call, ErasedCall, Fairness, Scan, Transcript
from reviewer.models.credentials import Token, VendorKey
from reviewer.models.due_times import DueTime
from reviewer.models.forms import Field, FieldGroup, Form, FormRule
from reviewer.models.hearings import Hearing
from reviewer.models.installation import Installation
from reviewer.models.items import OPEN, SETTLED, Item, Reason, Source, Status, StoredVerdict
from reviewer.models.language import LlmReply, LlmSpending, Outage
from reviewer.models.logs import Access, Action, Decision, DecisionText
from reviewer.models.measurements import Measurement
from reviewer.models.outbox import Delivery, DeliveryAttempt, FeedEntry, Webhook
from reviewer.models.probation import Probation
from reviewer.models.recordings import LooseRecording, RecordingCopy, RecordingHost
from reviewer.models.revisions import EarlierRevision
from reviewer.models.second_reviews import SecondReview
from reviewer.models.supervision import Alert, Mode, Pause, Switch, SwitchScope
from reviewer.models.tallies import StaleDay, Tally, TallyMark
from reviewer.models.traces import Recollection, RecordingPlace
from reviewer.models.users import Role, SignOnGroup, User
from reviewer.models.versions import ModelFile, ModelVersion

__all__ = [
    "DEFAULT_FORM",
    "OPEN",
    "SETTLED",
    "Access",
    "Action",
    "Alert",
    "Call",
    "Decision",
    "DecisionText",
    "Delivery",
    "DeliveryAttempt",
    "DueTime",
    "EarlierRevision",
    "ErasedCall",
    "Fairness",
    "FeedEntry",
    "Field",
    "FieldGroup",
    "Form",
    "FormRule",
    "Hearing",
    "Installation",
    "Item",
    "LlmReply",
    "LlmSpending",
    "LooseRecording",
    "Measurement",
    "Mode",
    "ModelFile",
    "ModelVersion",
    "Outage",
    "Pause",
    "Probation",
    "Reason",
    "Recollection",
    "RecordingCopy",
    "RecordingHost",
    "RecordingPlace",
    "Role",
    "Scan",
    "SecondReview",
    "SignOnGroup",
    "Source",
    "StaleDay",
    "Status",
    "StoredVerdict",
    "Switch",
    "SwitchScope",
    "Tally",
    "TallyMark",
    "Token",
    "Transcript",
    "User",
    "VendorKey",
    "Webhook",
]
