from autoreview.extras.recognition.comparison import compare

__all__ = ["compare"]
