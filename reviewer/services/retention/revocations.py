"""Access that was taken away since a backup stays away when that backup replaces its own installation."""

from dataclasses import dataclass
from typing import Any, Self

from reviewer.models import Access, Token, User, VendorKey, Webhook

ACCOUNT = ("password", "role", "clients", "is_active", "is_staff", "is_superuser")
RECEIVER = ("url", "secret", "clients", "active")


@dataclass(frozen=True)
class Grants:
    """Who may do what, read just before a restore."""

    origin: Any
    users: list[User]
    tokens: list[Token]
    webhooks: list[Webhook]
    vendor_keys: list[str]

    @classmethod
    def read(cls) -> Self:
        keys = list(VendorKey.objects.values_list("key", flat=True))
        return cls(_origin(), [*User.objects.all()], [*Token.objects.all()], [*Webhook.objects.all()], keys)

    def keep(self) -> None:
        """Bring the restored rows in line. Those made since the backup are gone with it."""
        for user in self.users:
            User.objects.filter(pk=user.pk, date_joined=user.date_joined).update(**_of(user, ACCOUNT))
        for token in self.tokens:
            Token.objects.filter(digest=token.digest).update(**_of(token, ("scopes", "revoked_at")))
        if self.origin is None or self.origin != _origin():  # then a row's absence says nothing
            return
        Webhook.objects.exclude(pk__in=[webhook.pk for webhook in self.webhooks]).delete()
        for webhook in self.webhooks:
            Webhook.objects.filter(pk=webhook.pk).update(**_of(webhook, RECEIVER))
        VendorKey.objects.exclude(key__in=self.vendor_keys).delete()


def _origin() -> Any:
    """The access log never changes, so its first entry tells one installation from another."""
    return Access.objects.order_by("pk").values_list("pk", "created_at").first()


def _of(row: Any, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: getattr(row, name) for name in names}
