"""API tokens, and the signatures of voice platforms."""

import hmac
import re
import secrets
import time
from collections.abc import Sequence
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from reviewer.models import Token, VendorKey

TOLERANCE_S = 300
ELEVENLABS_TOLERANCE_S = 1800  # as in its own library


def token_issue(token: Token) -> str:
    """Save a new token and return its secret, which is never seen again."""
    secret = f"ar_{secrets.token_hex(24)}"
    token.digest, token.hint = Token.hash(secret), secret[:9]
    token.full_clean()
    token.save()
    return secret


def token_create(name: str, scopes: Sequence[str] = ()) -> tuple[Token, str]:
    token = Token(name=name, scopes=sorted(set(scopes or Token.USUAL_SCOPES)))
    return token, token_issue(token)


def token_find(secret: str) -> Token | None:
    token = Token.objects.filter(digest=Token.hash(secret.strip()), revoked_at=None).first()
    now = timezone.now()
    if token and (token.used_at is None or now - token.used_at > timedelta(minutes=1)):
        Token.objects.filter(pk=token.pk).update(used_at=now)
    return token


def tokens_revoke(tokens: QuerySet[Token]) -> int:
    return tokens.filter(revoked_at=None).update(revoked_at=timezone.now())


def retell_signer(header: str, body: bytes) -> VendorKey | None:
    """`header` is `v=<epoch ms>,d=<hex>`, over the body followed by the time."""
    parts = re.fullmatch(r"v=([0-9]{1,16}),d=(.+)", header.strip())
    if not parts or _is_stale(int(parts[1]) / 1000):
        return None
    return _signer(VendorKey.Vendor.RETELL, [body, parts[1].encode()], parts[2])


def vapi_signer(signature: str, stamp: str, body: bytes) -> VendorKey | None:
    """Vapi does not say which unit its time is in, and its size tells."""
    if not re.fullmatch(r"[0-9]{1,16}", stamp):
        return None
    if _is_stale(int(stamp) / (1000 if len(stamp) > 11 else 1)):
        return None
    return _signer(VendorKey.Vendor.VAPI, [f"{stamp}.".encode(), body], signature)


def elevenlabs_signer(header: str, body: bytes) -> VendorKey | None:
    """`header` is `t=<epoch seconds>,v0=<hex>`, over the time, a full stop and the body."""
    parts = dict(part.strip().partition("=")[::2] for part in header.split(","))
    stamp = parts.get("t", "")
    if not re.fullmatch(r"[0-9]{1,16}", stamp) or _is_stale(int(stamp), ELEVENLABS_TOLERANCE_S):
        return None
    return _signer(VendorKey.Vendor.ELEVENLABS, [f"{stamp}.".encode(), body], parts.get("v0", ""))


def bland_signer(signature: str, body: bytes) -> VendorKey | None:
    """Bland signs no time. A replay can only send a call again, which changes nothing."""
    return _signer(VendorKey.Vendor.BLAND, [body], signature)


def _is_stale(signed_at: float, tolerance_s: int = TOLERANCE_S) -> bool:
    return abs(time.time() - signed_at) > tolerance_s


def _signer(vendor: str, message: list[bytes], signature: str) -> VendorKey | None:
    given = signature.strip().lower().removeprefix("sha256=").encode()
    for key in VendorKey.objects.filter(vendor=vendor).exclude(key=""):
        digest = hmac.new(key.key.encode(), digestmod="sha256")
        for part in message:  # joining them would copy a body that anyone may send
            digest.update(part)
        if hmac.compare_digest(digest.hexdigest().encode(), given):
            return key
    return None
