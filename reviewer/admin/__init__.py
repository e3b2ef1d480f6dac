"""The admin site. Each module registers its own pages."""

from reviewer.admin import credentials, definitions, logs, outgoing, users, versions

__all__ = ["credentials", "definitions", "logs", "outgoing", "users", "versions"]
