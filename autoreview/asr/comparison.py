from autoreview.transcript.comparison import compare

__all__ = ["compare"]
