import os
import sys
from argparse import ArgumentParser
from contextlib import closing
from typing import Any, cast

from django.core.management.base import BaseCommand, CommandError

from reviewer.forms.exports import STATUSES, TimesForm
from reviewer.services.delivery import exports


class Command(BaseCommand):
    help = "Write the current result of every field to standard output."
    requires_system_checks = []  # they would load every page's code

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--format", choices=list(exports.FORMATS), default="csv")
        parser.add_argument("--status", choices=list(dict(STATUSES)), action="append", help="may be repeated")
        for name in ("field", "payer", "client"):
            parser.add_argument(f"--{name}", help=f"only this {name}")
        parser.add_argument("--since", metavar="TIME", help="decided at or after this ISO date or time")
        parser.add_argument("--before", metavar="TIME", help="decided before this ISO date or time")
        parser.add_argument("--arrived-since", metavar="TIME", help="of calls that arrived at or after this")
        parser.add_argument("--arrived-before", metavar="TIME", help="of calls that arrived before this")
        parser.add_argument(
            "--no-history", action="store_true", help="leave out values that were imported already reviewed"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        form = TimesForm(options)
        if not form.is_valid():
            raise CommandError(
                " ".join(f"--{name.replace('_', '-')}: {errors[0]}" for name, errors in form.errors.items())
            )
        given = {name: options[name] for name in exports.Filters.__annotations__}
        filters = cast(exports.Filters, given | form.cleaned_data)
        if not exports.items_matching(filters).exists():
            self.stderr.write("No result matches. Names must match in spelling and case.")
        try:
            with closing(exports.results_export(options["format"], filters)) as pieces:
                for piece in pieces:
                    self.stdout.write(piece.decode(), ending="")
            self.stdout.flush()
        except BrokenPipeError:  # the reader, such as `head`, has seen enough
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
