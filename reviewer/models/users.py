"""People, their roles, and the one rule for what each may see."""

from typing import Any, Self, TypeVar

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import AbstractUser
from django.contrib.postgres.fields import ArrayField
from django.contrib.sessions.models import Session
from django.db import models

Row = TypeVar("Row", bound=models.Model)


class Role(models.TextChoices):
    """Each role may do everything that the ones before it may."""

    REVIEWER = "reviewer"
    SUPERVISOR = "supervisor"
    ADMIN = "admin"


class User(AbstractUser):
    role = models.CharField(max_length=20, choices=Role, default=Role.REVIEWER)
    clients = ArrayField(
        models.CharField(max_length=200),
        default=list,
        blank=True,
        help_text="Limits this person to these clients' calls. Leave empty for all. Admins always see all.",
    )

    def save(self, *args: Any, **kwargs: Any) -> None:
        if self._state.adding and self.is_superuser:  # made by Django's createsuperuser
            self.role = Role.ADMIN
        self.is_staff = self.is_superuser = self.is_admin
        if User.objects.filter(pk=self.pk, is_active=not self.is_active).exists():
            self._end_logins()
        super().save(*args, **kwargs)

    def _end_logins(self) -> None:
        """Django only ignores an inactive user's sessions, so they would work again on reactivation."""
        for session in Session.objects.iterator():
            if session.get_decoded().get(SESSION_KEY) == str(self.pk):
                session.delete()

    def has_role(self, role: Role) -> bool:
        return Role.values.index(self.role) >= Role.values.index(role)

    @property
    def is_supervisor(self) -> bool:
        return self.has_role(Role.SUPERVISOR)

    @property
    def is_admin(self) -> bool:
        return self.has_role(Role.ADMIN)

    @property
    def is_limited(self) -> bool:
        return bool(self.clients) and not self.is_admin


class ClientQuerySet(models.QuerySet[Row]):
    """Rows that belong to a client. Every read made for a person starts with `visible_to`."""

    client_path = "client"

    def visible_to(self, user: User) -> Self:
        if not user.is_active:
            return self.none()
        return self.filter(**{f"{self.client_path}__in": user.clients}) if user.is_limited else self.all()
