"""A vendor's or a spreadsheet's transcript into a call."""

from typing import Any

from autoreview.formats.extracted import drop_prose, live_values
from autoreview.formats.records import Options
from autoreview.formats.redaction import black_out
from autoreview.formats.speakers import as_turn, find_bot, mend_sentences, named_roles, speaker_labels
from autoreview.formats.transcripts import Stretch, Transcript, check_turns
from autoreview.schema.calls import Call


def assemble(transcript: Transcript, call_id: str, options: Options) -> tuple[Call, list[str]]:
    """The call, and any warnings. Raises `InputError` or pydantic's `ValidationError`."""
    options = options.for_form(transcript.metadata.get("form"))
    check_turns(len(transcript.stretches))
    warnings: list[str] = []
    if transcript.roles_known:
        turns = [as_turn(stretch, stretch.speaker or "human") for stretch in transcript.stretches]
    else:
        turns, warnings = as_turns(transcript.stretches, options)
    if not any(stretch.text for stretch in transcript.stretches):
        warnings.append(f"call {call_id}: its transcript is empty")
    values = live_values(transcript.extracted, transcript.gathered, options.form)
    warnings += [f"{name} is too long to be a value; left out" for name in drop_prose(values, options.form)]
    extras = {
        "fields": values,
        "metadata": transcript.metadata,
        "started_at": transcript.started_at,
        "audio": transcript.audio,
    }
    content = {"id": call_id, "turns": turns} | {key: value for key, value in extras.items() if value}
    call = Call.model_validate(content)
    if transcript.may_be_redacted:
        black_out(call, may_be_redacted=True)
    return call, warnings


def as_turns(stretches: list[Stretch], options: Options) -> tuple[list[dict[str, Any]], list[str]]:
    """Turns from stretches under any labels, and any warnings."""
    if roles := named_roles(stretches):
        return [as_turn(stretch, roles.get(stretch.speaker or "", "human")) for stretch in stretches], []
    return guess_turns(stretches, options)


def guess_turns(stretches: list[Stretch], options: Options) -> tuple[list[dict[str, Any]], list[str]]:
    """Turns from stretches whose labels do not say who the bot is, and a warning if nothing else does."""
    bot = find_bot(stretches, options.form, options.bot)
    if bot is not None:
        mended = mend_sentences(stretches, bot)
        return [as_turn(one, "bot" if one.speaker == bot else "human") for one in mended], []
    labels = ", ".join(speaker_labels(stretches)[:10])
    naming = f"name it {options.bot_option} (the speakers are {labels})"
    advice = naming if labels else "the file names no speakers"
    warnings = [f"cannot tell which speaker is the bot, so all turns are human; {advice}"]
    return [as_turn(one, "human") for one in stretches], warnings if stretches else []
