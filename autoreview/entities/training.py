from autoreview.extras.cold_start.training import train_tagger

__all__ = ["train_tagger"]
