import time
from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from autoreview.schema.errors import InputError
from reviewer import engine
from reviewer.models import ModelVersion
from reviewer.services.access import change_log
from reviewer.services.enqueuing import Job, has_worker
from reviewer.services.scoring import claims, fair_reviews, listening, scorer, training

POLL_S = 0.3
PATIENCE_S = 3  # a worker that was killed stays on the queue's list for minutes


class Command(BaseCommand):
    help = "Train a model on the gold values, certify it and make it the active one."
    stage = ""

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--precision", type=float, metavar="P", help="the precision target from now on, such as 0.99"
        )
        parser.add_argument(
            "--with",
            dest="extras",
            action="append",
            default=[],
            choices=[extra.value for extra in engine.Extra],
            help="listen to the recordings, or try language models",
        )
        parser.add_argument(
            "--wait",
            action="store_true",
            help="return when it is active and has rescanned the queue; with no worker, do that here",
        )

    def handle(
        self, *args: Any, precision: float | None, extras: list[str], wait: bool, **options: Any
    ) -> None:
        try:
            version = training.retrain_request(precision=precision, extras=extras)
        except InputError as error:
            raise CommandError(error) from None
        change_log(f"{version}: Retrain requested, at a target of {version.precision * 100:g}%")
        if not wait:
            idle = "" if has_worker(Job.RETRAIN) else " No worker is running: start `serve`, or add --wait."
            self.stdout.write(f"{version} is queued for training.{idle}")
            return
        self._await_training(version)
        if version.state == ModelVersion.State.FAILED:
            raise CommandError(f"{version} failed, and the active model is unchanged. {version.error}")
        self._report("Rescanning the waiting fields")
        hears = not has_worker(Job.LISTEN)
        while scorer.score_batch() or (hears and listening.hear_next()) or claims.calls_unscored().exists():
            if not claims.calls_due().exists():  # a worker has the last of them, unless it has died
                claims.claims_free_abandoned()
                time.sleep(POLL_S)
        self.stdout.write(
            f"{version} is active. It learned from {version.label_count:,} gold values in "
            f"{version.call_count:,} calls, with {version.pseudo_label_count:,} pseudo-labels."
        )
        if certificate := version.certificate:
            self.stdout.write(certificate.summary())
        for line in version.findings:
            self.stdout.write(line)
        for line in () if version.certified else fair_reviews.fair_reviews().advice:
            self.stdout.write(line)

    def _await_training(self, version: ModelVersion) -> None:
        take_over_at = time.monotonic() + (PATIENCE_S if has_worker(Job.RETRAIN) else 0)
        while version.is_running:
            if time.monotonic() < take_over_at or not training.retrain_run(version.pk, self._report):
                time.sleep(POLL_S)
            version.refresh_from_db()
            self._report(version.stage)

    def _report(self, stage: str, share: float = 0) -> None:
        if stage not in ("", self.stage):
            self.stage = stage
            self.stderr.write(f"{stage}…", style_func=str)
