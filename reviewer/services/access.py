"""The access log."""

from reviewer.models import Access, User


def access_log(
    kind: Access.Kind,
    *,
    user: User | None = None,
    via: str = "",
    call_pk: int | None = None,
    count: int | None = None,
) -> None:
    Access.objects.create(kind=kind, user=user, via=via, call_id=call_pk, count=count)
