"""Readers for vendors' transcripts and call reports, recognised by their structure."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from autoreview.formats.transcripts import Transcript
from autoreview.formats.vendors import amazon, assemblyai, azure, deepgram, google, retell, vapi, whisper
from autoreview.formats.vendors.schema import Document


@dataclass(frozen=True)
class Vendor:
    name: str
    matches: Callable[[Document], bool]
    read: Callable[[Document], Transcript]
    parts: Callable[[Document], Iterable[Document]] = lambda document: [document]


VENDORS = (
    Vendor("Vapi", vapi.matches, vapi.read),
    Vendor("Retell", retell.matches, retell.read),
    Vendor("Amazon Transcribe", amazon.matches, amazon.read),
    Vendor("Deepgram", deepgram.matches, deepgram.read),
    Vendor("Azure", azure.matches, azure.read),
    Vendor("AssemblyAI", assemblyai.matches, assemblyai.read),
    Vendor("Google", google.matches, google.read, google.parts),
    Vendor("Whisper", whisper.matches, whisper.read),
)


def recognise(document: Document) -> Vendor | None:
    return next((vendor for vendor in VENDORS if vendor.matches(document)), None)
