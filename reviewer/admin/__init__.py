"""The admin site. Each module registers its own pages."""

from reviewer.admin import credentials, definitions, forms, logs, outgoing, users, versions

__all__ = ["credentials", "definitions", "forms", "logs", "outgoing", "users", "versions"]
