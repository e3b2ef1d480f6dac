import os
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from autoreview.schema.errors import InputError
from reviewer.services.retention.backups import backup_write


class Command(BaseCommand):
    help = "Write the database and the recordings to one file. The app may keep running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--overwrite", action="store_true", help="replace FILE once the new one is whole")

    def handle(self, *args: Any, file: Path, overwrite: bool, **options: Any) -> None:
        if os.path.exists(file) and not os.path.isfile(file):
            raise CommandError(f"{file} is not a plain file. Name the file to write, such as backup.zip.")
        if os.path.exists(file) and not overwrite:
            raise CommandError(f"{file} exists. Choose another name, or add --overwrite.")
        try:
            manifest = backup_write(Path(os.path.realpath(file)))
        except InputError as error:
            raise CommandError(error) from None
        except OSError as error:
            raise CommandError(f"{file} was not written: {error.strerror}.") from None
        self.stdout.write(f"Wrote {manifest.contents} to {file}. It holds health data and keys, unencrypted.")
        if missing := manifest.missing_recordings:
            raise CommandError(
                f"Recordings missing from the storage, and so from the backup: {missing:,}. "
                "Run this where the recordings are, with the web server's settings."
            )
