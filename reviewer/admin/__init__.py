"""The admin site. Each module registers its own pages."""

from reviewer.admin import (
    credentials,
    definitions,
    due_times,
    forms,
    logs,
    outgoing,
    sign_on,
    users,
    versions,
)

__all__ = [
    "credentials",
    "definitions",
    "due_times",
    "forms",
    "logs",
    "outgoing",
    "sign_on",
    "users",
    "versions",
]
