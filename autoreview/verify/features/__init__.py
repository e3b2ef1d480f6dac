"""Numbers that describe the evidence for a candidate. None names a field, so new fields gain too.

Each module is one source of evidence. A feature is a function there, and a saved model knows it by its name.
"""

from autoreview.verify.features import answer, beliefs, ranking, readings, recording, spelling

SOURCES = (answer.source, ranking.source, readings.source, spelling.source, beliefs.source, recording.source)
