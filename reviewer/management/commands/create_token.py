from argparse import ArgumentParser
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError

from reviewer.models import Token
from reviewer.services.access import change_log
from reviewer.services.accounts.tokens import token_create


class Command(BaseCommand):
    help = "Create an API token, and print it on the last line. Revoke it in the admin site."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", help="which system will use it")
        parser.add_argument(
            "--scope",
            choices=Token.Scope.values,
            action="append",
            default=[],
            help="ingest and read, unless any is named; repeat it for several",
        )

    def handle(self, *args: Any, name: str, scope: list[str], **options: Any) -> None:
        try:
            token, secret = token_create(name, scope)
        except ValidationError as error:
            raise CommandError(f"name: {' '.join(error.messages)}") from None
        change_log(f"API token {token.pk} “{token}”: Added. scopes: {', '.join(token.scopes)}")
        self.stdout.write(f"The token for {name} ({', '.join(token.scopes)}), shown only once:\n{secret}")
