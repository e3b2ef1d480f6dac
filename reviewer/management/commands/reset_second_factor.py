from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from reviewer.management.arguments import user_named
from reviewer.services.accounts.second_factors import second_factor_reset


class Command(BaseCommand):
    help = "Remove an account's authenticator app and recovery codes, and end its logins."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")

    def handle(self, *args: Any, name: str, **options: Any) -> None:
        user = user_named(name)
        outcome = "no longer has a" if second_factor_reset(user) else "had no"
        self.stdout.write(f"{user} {outcome} second factor.")
