import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.template.defaultfilters import pluralize

from reviewer.models import Call, ErasedCall
from reviewer.services.access import COMMAND
from reviewer.services.retention import erasure, loose_recordings
from reviewer.services.scoring import retirement


class Command(BaseCommand):
    help = "Erase calls for good, with their recordings, values and deliveries, and refuse their ids after."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("ids", nargs="*", metavar="ID", help="a call's id, as its sender gave it")
        parser.add_argument(
            "--from", dest="file", metavar="FILE", help="a text file with one id a line; - is standard input"
        )

    def handle(self, *args: Any, ids: list[str], file: str | None, **options: Any) -> None:
        ids = list(dict.fromkeys([*ids, *(_read_ids(file) if file else ())]))
        if not ids:
            raise CommandError("Name the calls: give their ids, or a file of them with --from.")
        if not all(map(_is_text, ids)):
            raise CommandError("The ids are not plain UTF-8 text, and nothing was erased.")
        self.erased = self.unknown = 0
        try:
            for start in range(0, len(ids), erasure.BATCH_SIZE):
                self._erase(ids[start : start + erasure.BATCH_SIZE])
        except erasure.Busy as error:
            raise CommandError(error) from None
        finally:
            self.stdout.write(f"Erased {self.erased:,} call{pluralize(self.erased)}.")
        erasure.messages_forget()
        erasure.erasures_finish()
        self._report_remains()

    def _erase(self, ids: list[str]) -> None:
        erased = set(erasure.calls_erase(Call.objects.filter(external_id__in=ids), via=COMMAND))
        self.erased += len(erased)
        others = [id for id in ids if id not in erased]
        earlier = ErasedCall.among(others)
        self.unknown += len(others) - len(earlier)
        for id in others:
            self.stderr.write(f"{id!r}: {'already erased' if id in earlier else 'no call has this id'}")

    def _report_remains(self) -> None:
        if notice := retirement.retirement_notice():
            self.stdout.write(notice)
        faults = [loose_recordings.undeleted_notice()]
        if self.unknown:
            faults.append(f"{self.unknown:,} id{pluralize(self.unknown)} matched no call.")
        if any(faults):
            raise CommandError(" ".join(filter(None, faults)))


def _read_ids(file: str) -> list[str]:
    try:
        content = sys.stdin.buffer.read() if file == "-" else Path(file).read_bytes()
        text = content.decode("utf-16" if content.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig")
    except OSError as error:
        raise CommandError(f"{file}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise CommandError(f"{file}: not a UTF-8 text file of ids") from None
    return [line.strip() for line in text.splitlines() if line.strip()]


def _is_text(id: str) -> bool:
    return "\0" not in id and id == id.encode(errors="replace").decode()
