"""Candidates for a batch of fields, from a channel and a history."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from autoreview.correct.alignment import Hearings
from autoreview.correct.candidates import Candidate
from autoreview.correct.channel import Channel
from autoreview.correct.codes import decode_codes
from autoreview.correct.history import FieldHistory, History
from autoreview.correct.labels import register_of
from autoreview.correct.names import decode_names
from autoreview.correct.wholes import decode_whole
from autoreview.kinds.audible import identity
from autoreview.link.evidence import FieldEvidence
from autoreview.link.heads import Heads
from autoreview.spoken.sounds import Register
from autoreview.transcript.lexicon import Lexicon

_EAR_WEIGHT = 2.0  # of the recording, beside the transcript


class Batch:
    """Fields packed for decoding. Training decodes one batch with several correctors."""

    def __init__(self, fields: Sequence[FieldEvidence]) -> None:
        self.fields = fields
        self.spelled: dict[Register, tuple[list[int], Hearings]] = {}
        for register in ("code", "name"):
            if indexes := [i for i, evidence in enumerate(fields) if register_of(evidence) == register]:
                self.spelled[register] = indexes, Hearings([fields[i] for i in indexes], register)


@dataclass(frozen=True)
class Corrector:
    channel: Channel = field(default_factory=Channel)
    history: History = field(default_factory=History)
    lexicon: Lexicon = field(default_factory=Lexicon)
    heads: Heads = field(default_factory=Heads)

    def scope(self, evidence: FieldEvidence, as_stranger: bool = False) -> FieldHistory:
        return self.history.scope(evidence.field_id, evidence.payer, evidence.client, as_stranger)

    def decode(self, batch: Batch, scopes: Sequence[FieldHistory]) -> list[list[Candidate]]:
        """Each field's candidates, the live value among them. A value built from a name has none here."""
        fields = batch.fields
        decoded = [
            [] if evidence.source or register_of(evidence) else decode_whole(evidence, scope)
            for evidence, scope in zip(fields, scopes, strict=True)
        ]
        for register, (indexes, hearings) in batch.spelled.items():
            decode = decode_names if register == "name" else decode_codes
            results = decode(
                [fields[i] for i in indexes], hearings, self.channel, [scopes[i] for i in indexes]
            )
            for index, candidates in zip(indexes, results, strict=True):
                decoded[index] = candidates
        for evidence, candidates in zip(fields, decoded, strict=True):
            for candidate in candidates if evidence.reheard else ():
                candidate.likelihood += _EAR_WEIGHT * evidence.gap_by_ear(identity(candidate.audible))
        return decoded
