"""The engine: calls and field definitions in, verdicts out. It never imports Django."""

from autoreview.schema.plugins import Slot, register

register(Slot.WORD_MODEL, "autoreview.extras.recognition.words:WordModel")
register(Slot.SECOND_STAGE, "autoreview.extras.language_models.cascade.cascade:Cascade")
