"""Models that learned from calls since erased. Their files hold those calls' gold values and words."""

from django.db import transaction
from django.db.models import BooleanField, Exists, Func, OuterRef, QuerySet

from autoreview.schema.errors import InputError
from reviewer.models import ErasedCall, Installation, ModelFile, ModelVersion
from reviewer.services.scoring.scorer import calls_rescan

State = ModelVersion.State


def models_to_retire() -> QuerySet[ModelVersion]:
    """Worked out afresh and never stored, so that it covers a call erased while its model was training."""
    # Not the array's `contains`, which would compare every erased call with every call that trained.
    among = Func(
        "call_pk",
        OuterRef("file__trained_on"),
        template="%(expressions)s)",
        arg_joiner=" = ANY(",
        output_field=BooleanField(),
    )
    return ModelVersion.objects.filter(Exists(ErasedCall.objects.filter(among)), state=State.READY)


def retirement_notice() -> str:
    """Empty unless a retrain is due."""
    if not (pks := sorted(models_to_retire().values_list("pk", flat=True))):
        return ""
    names = f"Model {pks[0]}" if len(pks) == 1 else f"Models {', '.join(map(str, pks))}"
    return f"{names} learned from calls since erased, and will be retired at the next retrain."


@transaction.atomic
def models_retire_inactive() -> None:
    Installation.lock()
    _retire(list(models_to_retire().filter(active=False).values_list("pk", flat=True)))


@transaction.atomic
def model_retire(version: ModelVersion) -> None:
    """Without waiting for a retrain. If it is the active one, every value goes to review from now on."""
    Installation.lock()
    if not (due := models_to_retire().filter(pk=version.pk).first()):
        raise InputError(f"{version} holds nothing of an erased call, so it was left as it is.")
    _retire([due.pk])
    if due.active:
        calls_rescan()


def certificates_forget_erased() -> None:
    """A certificate names the first and last call of its window, and outlives its model's file."""
    windows = ModelVersion.objects.filter(certificate_json__window__0__isnull=False)
    ends = dict(windows.values_list("pk", "certificate_json__window"))
    erased = ErasedCall.among(id for pair in ends.values() for id in pair)
    for version in windows.filter(pk__in=[pk for pk, pair in ends.items() if erased.intersection(pair)]):
        version.certificate_json = {**(version.certificate_json or {}), "window": None}
        version.save(update_fields=["certificate_json"])


def _retire(pks: list[int]) -> None:
    ModelVersion.objects.filter(pk__in=pks).update(state=State.RETIRED, active=False)
    ModelFile.objects.filter(pk__in=pks).delete()
