"""Remembers, in a signed cookie, who has logged in from a browser. It lets nobody in: see `logins`."""

import secrets
from dataclasses import dataclass
from datetime import timedelta
from typing import Self

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import salted_hmac

from reviewer.models import User

REMEMBERED_FOR = timedelta(days=365)
MOST_PEOPLE = 50  # on a shared computer


@dataclass(frozen=True)
class Browser:
    id: str
    marks: tuple[str, ...]  # one for each person, the latest first

    @classmethod
    def of(cls, request: HttpRequest) -> Self:
        cookie = request.get_signed_cookie(settings.KNOWN_BROWSER_COOKIE_NAME, "", max_age=REMEMBERED_FOR)
        id, *marks = (cookie or secrets.token_hex(16)).split(".")
        return cls(id, tuple(marks))

    def knows(self, user: User) -> bool:
        return self._mark(user) in self.marks

    def remember(self, user: User, response: HttpResponse) -> None:
        marks = list(dict.fromkeys([self._mark(user), *self.marks]))[:MOST_PEOPLE]
        response.set_signed_cookie(
            settings.KNOWN_BROWSER_COOKIE_NAME,
            ".".join([self.id, *marks]),
            max_age=REMEMBERED_FOR,
            secure=settings.SESSION_COOKIE_SECURE,
            httponly=True,
            samesite="Lax",
        )

    def _mark(self, user: User) -> str:
        """With the date, since a restore can give the number to somebody else."""
        person = f"{self.id} {user.pk} {user.date_joined.timestamp()}"
        return salted_hmac(__name__, person, algorithm="sha256").hexdigest()[:16]
