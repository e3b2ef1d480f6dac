from autoreview.extras.cold_start.tagger import Tagger, shipped

__all__ = ["Tagger", "shipped"]
