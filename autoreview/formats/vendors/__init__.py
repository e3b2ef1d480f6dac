"""Readers for vendors' transcripts and call reports, recognised by their structure."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from autoreview.formats.transcripts import Transcript
from autoreview.formats.vendors import (
    amazon,
    amazon_analytics,
    assemblyai,
    azure,
    azure_fast,
    bland,
    deepgram,
    elevenlabs,
    google,
    livekit,
    retell,
    scribe,
    twilio,
    vapi,
    whisper,
)
from autoreview.formats.vendors.schema import Document


@dataclass(frozen=True)
class Vendor:
    name: str
    matches: Callable[[Document], bool]
    read: Callable[[Document], Transcript]
    parts: Callable[[Document], Iterable[Document]] = lambda document: [document]


VENDORS = (
    Vendor("Vapi", vapi.matches, vapi.read),
    Vendor("Bland", bland.matches, bland.read),
    Vendor("Retell", retell.matches, retell.read),
    Vendor("ElevenLabs Scribe", scribe.matches, scribe.read),
    Vendor("ElevenLabs", elevenlabs.matches, elevenlabs.read),
    Vendor("LiveKit", livekit.matches, livekit.read),
    Vendor("Twilio", twilio.matches, twilio.read),
    Vendor("Amazon Call Analytics or Contact Lens", amazon_analytics.matches, amazon_analytics.read),
    Vendor("Amazon Transcribe", amazon.matches, amazon.read),
    Vendor("Deepgram", deepgram.matches, deepgram.read),
    Vendor("Azure", azure.matches, azure.read),
    Vendor("Azure fast transcription", azure_fast.matches, azure_fast.read),
    Vendor("AssemblyAI", assemblyai.matches, assemblyai.read),
    Vendor("Google", google.matches, google.read, google.parts),
    Vendor("Whisper", whisper.matches, whisper.read),
)
KNOWN_FORMATS = (
    'the formats are: calls as JSON with "id" and "turns"; CSV or Excel with an id column; WebVTT; SRT; '
    f"and JSON from {', '.join(sorted(vendor.name for vendor in VENDORS))}"
)


def recognise(document: Document) -> Vendor | None:
    return next((vendor for vendor in VENDORS if vendor.matches(document)), None)
