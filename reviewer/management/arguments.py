"""What several commands take."""

from django.core.management.base import CommandError

from reviewer.models import User


def user_named(name: str) -> User:
    user = User.objects.filter(username=User.normalize_username(name)).first()
    if user is None:
        raise CommandError(f"No user is named {name}.")
    return user
