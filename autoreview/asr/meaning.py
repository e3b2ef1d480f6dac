from autoreview.extras.recognition.meaning import Effect

__all__ = ["Effect"]
