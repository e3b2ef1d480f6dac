"""The sentences of a Twilio Conversational Intelligence transcript."""

import re

from autoreview.formats.transcripts import Stretch, Transcript, in_time_order
from autoreview.formats.vendors.schema import Confidence, Document, Label, Many, Schema, Words, word_schema
from autoreview.schema.calls import Alternative, Word
from autoreview.schema.errors import InputError


@word_schema
class _Word:
    word: str | None = None
    start_time: float | None = None
    end_time: float | None = None


class _Sentence(Schema):
    sentence_index: int = 0
    media_channel: Label | None = None
    transcript: str = ""
    confidence: Confidence | None = None
    start_time: float | None = None
    end_time: float | None = None
    words: Words[_Word] = []

    def stretch(self) -> Stretch:
        words = [Word(one.word or "", None, one.start_time, one.end_time) for one in self.words]
        heard = Alternative(text=self.transcript, confidence=self.confidence, words=words or None)
        return Stretch(self.media_channel, [heard], self.start_time, self.end_time)


class _Meta(Schema):
    page: int = 0
    url: str = ""
    next_page_url: str = ""


class _Page(Schema):
    sentences: Many[_Sentence]
    meta: _Meta | None = None


def matches(document: Document) -> bool:
    match document:
        case {"sentences": [{"media_channel": _}, *_]} | {"meta": {"key": "sentences"}}:
            return True
    return "transcript_sid" in document


def read(document: Document) -> Transcript:
    if "sentences" not in document:
        raise InputError("this is only the webhook's notice; fetch the transcript's sentences and send those")
    page = _Page.model_validate(document)
    meta = page.meta or _Meta()
    if meta.page or meta.next_page_url:
        raise InputError("this is one page of several; fetch the sentences with PageSize=5000")
    sentences = sorted(page.sentences, key=lambda sentence: sentence.sentence_index)
    sid = re.search(r"/Transcripts/(\w+)/", meta.url)
    return Transcript(
        in_time_order(sentence.stretch() for sentence in sentences if sentence.transcript),
        sid[1] if sid else None,
        metadata={"recognizer": "twilio"},
        may_be_redacted=True,  # it is by default, and the page does not say
    )
