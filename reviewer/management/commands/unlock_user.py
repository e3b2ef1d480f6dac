from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from reviewer.management.arguments import user_named
from reviewer.services.accounts.logins import user_unlock


class Command(BaseCommand):
    help = "Lift the lock that wrong passwords or codes have put on an account."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")

    def handle(self, *args: Any, name: str, **options: Any) -> None:
        user = user_named(name)
        self.stdout.write(f"{user} is unlocked." if user_unlock(user) else f"{user} was not locked.")
