"""Files into calls."""

from autoreview.formats.files import read_calls
from autoreview.formats.records import Problem

__all__ = ["Problem", "read_calls"]
