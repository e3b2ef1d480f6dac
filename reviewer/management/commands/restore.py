from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.db import Error as DatabaseError

from autoreview.schema.errors import InputError
from reviewer.models import Installation
from reviewer.services.retention import erasure, expiry, loose_recordings
from reviewer.services.retention.restoring import Restored, backup_restore


class Command(BaseCommand):
    help = "Load a backup into an empty installation, all or nothing. Stop the app first."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument(
            "--replace",
            action="store_true",
            help="discard what is here now; erasures, switches and a pause remain",
        )
        parser.add_argument(
            "--resume", action="store_true", help="leave webhooks and retention on, as for a real recovery"
        )

    def handle(self, *args: Any, file: Path, replace: bool, resume: bool, **options: Any) -> None:
        try:
            restored = backup_restore(file, replace=replace, resume=resume)
        except InputError as error:
            raise CommandError(error) from None
        except OSError as error:
            raise CommandError(f"Nothing was restored: {error.strerror}.") from None
        except DatabaseError as error:  # its message may quote a row
            cause = type(error.__cause__ or error).__name__
            raise CommandError(f"Nothing was restored: the database answered {cause}.") from None
        erasure.erasures_finish()
        self.stdout.write("\n".join(filter(None, _report(restored))))


def _report(restored: Restored) -> list[Any]:
    manifest, erased, stopped = restored.manifest, restored.erased_again, restored.webhooks_stopped
    days = Installation.load().retention_days
    expired = days and expiry.calls_expired(days).count()
    return [
        f"Restored {manifest.contents}, as of {manifest.taken_at:%Y-%m-%d %H:%M %Z}.",
        manifest.missing_recordings and f"Recordings that the backup lacks: {manifest.missing_recordings:,}.",
        erased and f"Calls erased since then, and now erased again: {erased:,}.",
        restored.reimposed.pause
        and "Approval was paused since then, and stays so until a model is certified on later calls.",
        *(f"Approval for {switch} stays set to {switch.mode}." for switch in restored.reimposed.switches),
        stopped
        and f"Webhooks switched off: {stopped}. Deliveries wait until you turn them on in the admin site.",
        restored.retention_lifted
        and f"The retention period of {restored.retention_lifted:,} days is lifted until you set it again.",
        expired and f"Calls past the retention period, to be erased once the app runs: {expired:,}.",
        loose_recordings.undeleted_notice(),
        "Repeat what was done elsewhere since: erasures, switches, revoked tokens, passwords and accounts, "
        "with their second factors and sign-on groups.",
    ]
