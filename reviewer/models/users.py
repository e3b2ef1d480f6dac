"""People, their roles, and the one rule for what each may see."""

from typing import Any, Self, TypeVar

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import AbstractUser
from django.contrib.postgres.fields import ArrayField
from django.contrib.sessions.models import Session
from django.core.exceptions import ValidationError
from django.db import models

Row = TypeVar("Row", bound=models.Model)
ADMIN_UNLIMITED = "An admin sees every client, and cannot be limited to some."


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
    # What the provider said at their last login. A local account has None.
    sign_on_groups = ArrayField(models.TextField(), null=True, blank=True, editable=False)
    awaits_group = models.BooleanField(
        "reactivate with their groups",
        default=False,
        help_text="They are inactive because no group of theirs is mapped, and may log in again once one is. "
        "Untick this to keep them out even then.",
    )

    owes_second_factor = False  # not stored: `AccountBackend` works it out for each request

    def save(self, *args: Any, **kwargs: Any) -> None:
        if self._state.adding and self.is_superuser:  # made by Django's createsuperuser
            self.role = Role.ADMIN
        self.is_staff = self.is_superuser = self.is_admin
        if User.objects.filter(pk=self.pk, is_active=not self.is_active).exists():
            self.end_logins()  # Django only ignores them, so they would work again on reactivation
        super().save(*args, **kwargs)

    def end_logins(self, *, but: str | None = None) -> None:
        """`but` is the key of a session to spare."""
        for session in Session.objects.exclude(pk=but).iterator():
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

    @property
    def is_local(self) -> bool:
        """Whether they log in with a password, and not by single sign-on."""
        return self.sign_on_groups is None


class SignOnGroup(models.Model):
    """What the members of one of the provider's groups may do."""

    name = models.CharField(
        max_length=500, unique=True, help_text="Exactly as the provider sends it. Some send an id."
    )
    role = models.CharField(
        max_length=20,
        choices=Role,
        default=Role.REVIEWER,
        help_text="Of several groups, those with the highest role count.",
    )
    clients = ArrayField(
        models.CharField(max_length=200),
        default=list,
        blank=True,
        help_text="Limits its members to these clients' calls. Leave empty for all.",
    )

    class Meta:
        verbose_name = "sign-on group"

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        if self.clients and self.role == Role.ADMIN:
            raise ValidationError({"clients": ADMIN_UNLIMITED})


class ClientQuerySet(models.QuerySet[Row]):
    """Rows that belong to a client. Every read made for a person starts with `visible_to`."""

    client_path = "client"

    def visible_to(self, user: User) -> Self:
        if not user.is_active:
            return self.none()
        return self.filter(**{f"{self.client_path}__in": user.clients}) if user.is_limited else self.all()
