"""The admin site. Each module registers its own pages."""

from reviewer.admin import definitions, logs, users, versions

__all__ = ["definitions", "logs", "users", "versions"]
