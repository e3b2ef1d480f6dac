"""Access that was taken away since a backup stays away when that backup replaces its own installation."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

from allauth.mfa.models import Authenticator
from allauth.socialaccount.models import SocialAccount
from django.db.models import Model, QuerySet

from reviewer.models import Access, Installation, SignOnGroup, Token, User, VendorKey, Webhook
from reviewer.services.accounts import sign_on

ACCOUNT = (
    *("password", "role", "clients", "is_active", "is_staff", "is_superuser"),
    *("sign_on_groups", "awaits_group"),
)
RECEIVER = ("url", "secret", "clients", "active")


@dataclass(frozen=True)
class Grants:
    """Who may do what, read just before a restore."""

    origin: Any
    users: list[User]
    second_factors: list[Authenticator]
    tokens: list[Token]
    webhooks: list[Webhook]
    vendor_keys: list[str]
    groups: list[SignOnGroup]
    barred: list[SocialAccount]
    second_factor_required: bool

    @classmethod
    def read(cls) -> Self:
        barred = SocialAccount.objects.filter(user__is_active=False, user__awaits_group=False)
        return cls(
            origin=_origin(),
            users=list(User.objects.all()),
            second_factors=list(Authenticator.objects.all()),
            tokens=list(Token.objects.all()),
            webhooks=list(Webhook.objects.all()),
            vendor_keys=list(VendorKey.objects.values_list("key", flat=True)),
            groups=list(SignOnGroup.objects.all()),
            barred=list(barred.select_related("user")),
            second_factor_required=Installation.objects.filter(second_factor_required=True).exists(),
        )

    def keep(self) -> None:
        """Bring the restored rows in line. Those made since the backup are gone with it."""
        for user in self.users:
            if User.objects.filter(pk=user.pk, date_joined=user.date_joined).update(**_of(user, ACCOUNT)):
                theirs = [factor for factor in self.second_factors if factor.user_id == user.pk]
                _replace(Authenticator.objects.filter(user=user), theirs)
        for token in self.tokens:
            Token.objects.filter(digest=token.digest).update(**_of(token, ("scopes", "revoked_at")))
        if self.origin is None or self.origin != _origin():  # then a row's absence says nothing
            return
        Webhook.objects.exclude(pk__in=[webhook.pk for webhook in self.webhooks]).delete()
        for webhook in self.webhooks:
            Webhook.objects.filter(pk=webhook.pk).update(**_of(webhook, RECEIVER))
        VendorKey.objects.exclude(key__in=self.vendor_keys).delete()
        self._keep_sign_in_rules()

    def _keep_sign_in_rules(self) -> None:
        _replace(SignOnGroup.objects.all(), self.groups)
        for link in self.barred:  # without an account, their next login would make them a new one
            sign_on.account_bar(link.provider, link.uid, link.user.username)
        if self.second_factor_required:
            Installation.objects.update_or_create(pk=1, defaults={"second_factor_required": True})


def _replace(restored: QuerySet, rows: Iterable[Model]) -> None:
    """Under new keys, since the sequences have gone back too."""
    restored.delete()
    for row in rows:
        row.pk = None
        row.save(force_insert=True)


def _origin() -> Any:
    """The access log never changes, so its first entry tells one installation from another."""
    return Access.objects.order_by("pk").values_list("pk", "created_at").first()


def _of(row: Any, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: getattr(row, name) for name in names}
