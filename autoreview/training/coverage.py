"""Which profiles of calls a certificate speaks for. A few calls from a new bot do not hide in its average."""

from collections import Counter

from autoreview.model import Model
from autoreview.schema.certificates import Certificate
from autoreview.schema.profiles import Coverage, Profile, Promise
from autoreview.training.folds import HeldOut
from autoreview.verify.certify import perfect_run, proves
from autoreview.verify.corrections import to_settle


def with_coverage(certificate: Certificate, model: Model, held_out: HeldOut) -> Certificate:
    """A profile is covered if it met the target, on half of the approvals or on enough to have proved it."""
    targets = certificate.promises(model.forms)
    approved, errors = Counter[tuple[Profile, Promise]](), Counter[tuple[Profile, Promise]]()
    totals = Counter[Promise]()
    verdicts = model.verdicts(entry for _, entry in held_out)
    for (example, entry), verdict in zip(held_out, verdicts, strict=True):
        if verdict.decision != "flag":
            settled = (to_settle(entry) if verdict.decision == "correct" else entry).evidence
            promise = Promise.covering(settled.field_id, settled.live is None, targets)
            totals[promise] += 1
            approved[example.profile, promise] += 1
            errors[example.profile, promise] += not example.is_right(settled)
    coverage = []
    for (profile, promise), count in approved.items():
        wrong, target = errors[profile, promise], targets[promise]
        enough = count >= min(perfect_run(target), totals[promise] / 2)
        on_target = count - wrong >= count * target
        coverage.append(
            Coverage(
                profile=profile,
                promise=promise,
                approved=count,
                errors=wrong,
                covered=enough and on_target,
                missed=not on_target,
                proven=proves(count, wrong, target),
            )
        )
    return certificate.model_copy(update={"coverage": tuple(coverage)})
