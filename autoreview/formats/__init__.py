"""Files into calls: our own format, vendors' transcripts and spreadsheets."""

from autoreview.formats.joining import read_all, read_calls
from autoreview.formats.records import Problem

__all__ = ["Problem", "read_all", "read_calls"]
