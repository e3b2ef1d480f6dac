from autoreview.extras.recognition.significance import train_judge

__all__ = ["train_judge"]
