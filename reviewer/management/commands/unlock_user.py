from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from reviewer.models import User
from reviewer.services.accounts.logins import user_unlock


class Command(BaseCommand):
    help = "Lift the lock that wrong passwords have put on an account."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")

    def handle(self, *args: Any, name: str, **options: Any) -> None:
        user = User.objects.filter(username=User.normalize_username(name)).first()
        if user is None:
            raise CommandError(f"No user is named {name}.")
        self.stdout.write(f"{user} is unlocked." if user_unlock(user) else f"{user} was not locked.")
