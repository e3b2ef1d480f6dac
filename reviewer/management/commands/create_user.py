from argparse import ArgumentParser
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError

from reviewer.models import Role
from reviewer.services.access import change_log, listed
from reviewer.services.accounts.users import user_create


class Command(BaseCommand):
    help = "Create an account, and print its generated password on the last line."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--role", choices=Role.values, required=True)
        parser.add_argument("--email", default="", help="where an admin's alerts go")
        parser.add_argument(
            "--client", action="append", default=[], help="show only this client's calls; may be repeated"
        )

    def handle(self, *args: Any, name: str, role: str, email: str, client: list[str], **options: Any) -> None:
        try:
            user, password = user_create(name, Role(role), email=email, clients=client)
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from None
        change_log(f"User {user.pk} “{user}”: Added. {listed({'role': role, 'clients': user.clients})}")
        self.stdout.write(f"Created the {role} {user.username}, whose password is:\n{password}")
