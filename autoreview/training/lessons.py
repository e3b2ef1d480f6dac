"""Which words of reviewed calls were misheard: what the lexicon and the word-error model learn from."""

from collections.abc import Iterable, Sequence

from autoreview.link.evidence import FieldEvidence
from autoreview.schema.calls import Call
from autoreview.training.references import transcribed
from autoreview.transcript.comparison import compare
from autoreview.transcript.lexicon import Lexicon, cues
from autoreview.transcript.utterances import MAX_WORDS, Lesson, Utterance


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
