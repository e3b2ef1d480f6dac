"""Teaching the word-error model from reviewed calls."""

from collections.abc import Iterable, Sequence

from autoreview.extras.recognition.comparison import compare
from autoreview.extras.recognition.lexicon import Lexicon, cues
from autoreview.extras.recognition.references import transcribed
from autoreview.extras.recognition.utterances import MAX_WORDS, Utterance
from autoreview.extras.recognition.word_features import Lesson
from autoreview.extras.recognition.words import WordModel
from autoreview.link.evidence import FieldEvidence
from autoreview.schema.calls import Call

RECENT_LESSONS = 2_000  # the trees learn from no more, which bounds a retrain's time and a model's size
_BLOCKS = 5


def lessons_of(call: Call, fields: Sequence[FieldEvidence]) -> list[Lesson]:
    """One for each turn that has a reference, or a pseudo-label of its own."""
    lessons = []
    for each in transcribed(call, fields):
        utterance = Utterance.of(call.turns, each.turns[0], each.fields[0] if each.fields else "")
        if len(each.turns) > 1 or len(utterance.words) > MAX_WORDS:
            continue
        text = " ".join(utterance.words)
        if each.reference == each.hypothesis:
            lessons.append(Lesson(utterance, [False] * len(utterance.words), text))
        else:
            lessons.append(Lesson(utterance, compare(each.reference, text).wrong_words(), each.reference))
    return lessons


def lexicon_of(lessons: Iterable[Lesson]) -> Lexicon:
    lexicon = Lexicon()
    for lesson in lessons:
        lexicon.add(cues(lesson.utterance.words, lesson.utterance.confidences), lesson.wrong)
    return lexicon


def word_model(lessons: Sequence[Lesson]) -> WordModel:
    """`lessons` come in order of time, so that a block holds whole calls but for its edges."""
    recent = lessons[-RECENT_LESSONS:]
    size = len(recent) // _BLOCKS + 1
    return WordModel.fit([recent[start : start + size] for start in range(0, len(recent), size)])
