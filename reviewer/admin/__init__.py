"""The admin site. Each module registers its own pages."""

from reviewer.admin import definitions, integration, logs, users, versions

__all__ = ["definitions", "integration", "logs", "users", "versions"]
