"""Values that are never approved, however often their like was right in training."""

import re

from rapidfuzz.distance import Levenshtein

from autoreview.kinds import values
from autoreview.kinds.audible import identity
from autoreview.link.evidence import FieldEvidence
from autoreview.link.hearing import Heard
from autoreview.schema.errors import InputError
from autoreview.schema.reasons import Reason
from autoreview.spoken.census import is_name, sound_of
from autoreview.spoken.name_parts import likeness
from autoreview.spoken.sounds import GAP, Manner, is_clean, spellings
from autoreview.spoken.words import CUE_WORDS, FRAME, HOMOPHONES, SOUND_ALIKES, THREE_LETTER_TALK

_LONG_RUN = re.compile(r"(.)\1\1+")
_RHYMING_LETTERS = frozenset(SOUND_ALIKES[0])
_LETTER_BY_LETTER = frozenset({Manner.BARE, Manner.REPEATED, Manner.CUED, Manner.GAP})
_DOUBLE = re.compile(r"(.)\1")
_HAS_CUE = re.compile(r"\b(?:as in|like|for)\b")
_TENS_AND_UNIT = re.compile(r"ty[ -](?:one|two|three|four|five|six|seven|eight|nine)\b")


def veto(evidence: FieldEvidence, is_believed: bool) -> Reason | None:
    """Why the live value may not be approved, if there is such a reason."""
    if evidence.live is None:
        return evidence.unread or _against_null(evidence, is_believed)
    if not _is_well_formed(evidence.live, evidence):
        return Reason.MALFORMED
    if evidence.unread:
        return evidence.unread
    if evidence.source:
        return evidence.doubt if is_believed else Reason.UNBELIEVED  # else it stands or falls with its source
    live = identity(evidence.live_audible)
    if live in evidence.taken_back:
        return Reason.TAKEN_BACK
    if (read_back := evidence.read_back) and read_back.value == live and not read_back.agreed:
        return Reason.NOT_AGREED
    if not evidence.attempts or not live:
        return Reason.UNHEARD
    if not is_believed:
        return Reason.UNBELIEVED
    if not any(claim.is_attempt for claim in evidence.claims_for(live)):
        return Reason.UNBELIEVED if evidence.kind.register else None
    if evidence.doubt:
        return evidence.doubt
    kind = evidence.kind
    check = _against_name if kind.is_name else _against_code if kind.register else _against_whole
    return check(evidence, live) or (None if kind.is_name else _against_rival(evidence, live))


def _against_null(evidence: FieldEvidence, is_believed: bool) -> Reason | None:
    if evidence.left_out:
        return Reason.LEFT_OUT
    return None if is_believed and not evidence.source else Reason.NULL


def _is_well_formed(live: str, evidence: FieldEvidence) -> bool:
    try:
        values.normalize(live, evidence.definition, evidence.locale)
    except InputError:
        return False
    if not evidence.kind.alphanumeric or evidence.source:
        return True
    # Dots and slashes are part of a code but not of its audible form, so they have to be in the transcript.
    unspoken = re.search(r"[^A-Za-z0-9\s\-]", live)
    return not unspoken or any(live.lower() in attempt[0].text.lower() for attempt in evidence.attempts)


def _against_rival(evidence: FieldEvidence, live: str) -> Reason | None:
    """Heard once, with a rival of the same form about as likely, or more: $16 or $60."""
    if len(evidence.attempts) > 1:
        return None
    own = evidence.support.get(live, [0.0])[0]
    is_code = evidence.kind.register
    for key, (share,) in evidence.support.items():
        if key != live and share > max(0.33, own / 2) and (not is_code or _is_digit_swap(key, live, own)):
            return Reason.CONTRADICTED if share > 2 * own else Reason.TOSS_UP
    return None


def _is_digit_swap(rival: str, live: str, own: float) -> bool:
    return (
        own > 0
        and len(rival) == len(live)
        and all(a == b or (a + b).isdigit() for a, b in zip(rival, live, strict=True))
    )


def _against_whole(evidence: FieldEvidence, live: str) -> Reason | None:
    if live in evidence.support:
        return None
    parts = evidence.kind.parts
    heard = list(zip(*map(parts, evidence.support), strict=True))
    missing = [column for part, column in zip(parts(live), heard, strict=False) if part not in column]
    if not missing:
        return None if len(evidence.attempts) > 1 else Reason.UNHEARD
    return Reason.INCOMPLETE if all("?" in part for part in missing[0]) else Reason.UNHEARD


def _against_code(evidence: FieldEvidence, live: str) -> Reason | None:
    leads = [attempt[0] for attempt in evidence.attempts]
    last = leads[-1].reading.best or ""
    if (
        len(leads) > 1
        and _is_clean(leads[-1])
        and not leads[-1].reading.doubt
        and abs(len(last) - len(live)) < 2
        and Levenshtein.normalized_distance(last, live) > 0.5
    ):
        return Reason.CONTRADICTED  # asked again, the speaker gave another code altogether
    if evidence.kind.alphanumeric and any(_leaves_out_letters(live, heard) for heard in leads):
        return Reason.LOOSE_LETTERS
    if live in evidence.support:
        return None
    if len(leads) > 1 and all(
        _is_clean(heard) and heard.reading.best == leads[0].reading.best for heard in leads
    ):
        return Reason.CONTRADICTED
    if all(_is_misreading(live, heard) for heard in leads):
        return Reason.CONTRADICTED
    for attempt in evidence.attempts:
        for heard in attempt:
            allowed = min(_allowed_edits(heard, len(leads)), max(1, len(live) // 2))
            for value in heard.reading.values:
                # Recognisers lose count in a long run of one digit, which is one slip however far off.
                if Levenshtein.distance(live, value) <= allowed or _LONG_RUN.sub(
                    r"\1\1", live
                ) == _LONG_RUN.sub(r"\1\1", value):
                    return None
    nearest = min(Levenshtein.normalized_distance(live, key) for key in evidence.support)
    return Reason.CONTRADICTED if nearest <= 0.6 else Reason.UNHEARD


def _leaves_out_letters(live: str, heard: Heard) -> bool:
    """Whether the live value is the 1199 of "plu eleven ninety nine", with nothing for the word beside it."""
    for sounds, _ in heard.reading.sounds:
        inner = [index for index, sound in enumerate(sounds) if not sound.is_beside]
        if not inner:
            continue
        start, end = inner[0], inner[-1] + 1
        # A recogniser makes a word of a whole group of letters, so a figure comes next to it.
        edges = ((sounds[:start][-1:], sounds[start]), (sounds[end:][:1], sounds[end - 1]))
        beside = [
            sound for outer, edge in edges if not edge.char.isalpha() or edge.char == "O" for sound in outer
        ]
        if any(_may_be_letters(sound.word) for sound in beside) and live in spellings(sounds[start:end]):
            return True
    return False


def _may_be_letters(word: str) -> bool:
    is_talk = word in FRAME or word in HOMOPHONES or word in CUE_WORDS or word in THREE_LETTER_TALK
    return len(word) == 3 and word.isalpha() and not is_talk


def _is_misreading(live: str, heard: Heard) -> bool:
    """Whether the live value is what careless reading makes of these words, rather than better hearing."""
    best = heard.reading.best
    if best is None:
        return False
    sounds = heard.reading.sounds[0][0]
    spoken = [sound for sound in sounds if sound.manner is not Manner.TALK]
    talk = [
        HOMOPHONES.get(sound.word, {}) if sound.manner is Manner.TALK else {}
        for sound in (sounds[0], sounds[-1])
    ]
    if len(live) == len(best) == len(spoken):  # a letter that its cue word overrules
        return any(
            a != b and s.is_cued and b.isalpha() and _HAS_CUE.search(heard.text)
            for a, b, s in zip(live, best, spoken, strict=True)
        )
    if len(live) > len(best):
        took_talk = (live[1:] == best and live[0] in talk[0]) or (live[:-1] == best and live[-1] in talk[1])
        return took_talk or (
            live.replace("0", "") == best.replace("0", "") and bool(_TENS_AND_UNIT.search(heard.text))
        )
    stopped_early = best.startswith(live) and best[-1] != live[-1] and _is_clean(heard)
    return stopped_early or best.lstrip("0") == live


def _allowed_edits(heard: Heard, attempts: int) -> int:
    """One slip of the recogniser, one for each garbled word, and one that other attempts can fill in."""
    garbled = sum(not is_clean(sound) for sounds, _ in heard.reading.sounds[:1] for sound in sounds)
    return 1 + garbled + (attempts > 1)


def _is_clean(heard: Heard) -> bool:
    return all(is_clean(sound) for sounds, _ in heard.reading.sounds for sound in sounds)


def _against_name(evidence: FieldEvidence, live: str) -> Reason | None:
    parts = evidence.live_audible.split()
    everything = [heard for attempt in evidence.attempts for heard in attempt]
    if re.search(rf"\bnot {parts[0]}\b", evidence.attempts[-1][0].text, re.IGNORECASE):
        return Reason.TAKEN_BACK
    if _is_spelled_otherwise(parts, evidence):
        return Reason.SPELLED_OTHERWISE
    if any(_is_cut_short(part, evidence.attempts[-1][0]) for part in parts):
        return Reason.INCOMPLETE
    if len(parts) == 1 and all(
        GAP in sounds for sounds, _ in evidence.attempts[-1][0].reading.sounds or [((), 0)]
    ):
        return Reason.CONTRADICTED  # a last name or initial was given, and the bot left it out
    if live in evidence.support:
        return None
    if _is_said_twice_otherwise(parts, evidence):
        return Reason.CONTRADICTED
    if all(
        len(value.split()) > len(parts) and value.split()[: len(parts)] == parts
        for value in evidence.audible.values()
    ):
        return Reason.CONTRADICTED  # the bot left out the last name or initial
    words = {word for heard in everything for word in (*heard.reading.said, *heard.reading.spelled)}
    words |= {part for value in evidence.audible.values() for part in value.split()}
    if not all(
        len(part) == 1 or any(likeness(part, word) >= 0.5 or part in word for word in words) for part in parts
    ):
        return Reason.UNHEARD
    cued = {
        sounds[-1] for heard in everything for sounds, _ in heard.reading.sounds if sounds[-2:-1] == (GAP,)
    }
    if len(parts[-1]) == 1 and cued and all(sound.is_cued and sound.char != parts[-1] for sound in cued):
        return Reason.SPELLED_OTHERWISE
    if len(parts[-1]) == 1 and not any(heard.reading.sounds for heard in everything) and len(words) < 2:
        return Reason.INCOMPLETE
    return None


def _is_said_twice_otherwise(parts: list[str], evidence: FieldEvidence) -> bool:
    """The same other name was spelled cleanly twice, or both spoken and spelled."""
    leads = [
        attempt[0] for attempt in evidence.attempts if attempt[0].reading.spelled and _is_clean(attempt[0])
    ]
    spelled = [piece for heard in leads for piece in heard.reading.spelled if len(piece) > 1]
    said = {word for attempt in evidence.attempts for word in attempt[0].reading.said}
    return any(
        piece not in "".join(parts) or (piece in said and piece not in parts)
        for piece in spelled
        if piece in said or spelled.count(piece) > 1
    )


def _is_spelled_otherwise(parts: list[str], evidence: FieldEvidence) -> bool:
    """A part was spelled out as another plausible name, and no alternative spells it the bot's way."""
    spelled = [heard for attempt in evidence.attempts for heard in attempt if heard.reading.spelled]
    leads = [attempt[0] for attempt in evidence.attempts if attempt[0].reading.spelled]
    if not leads or not _is_clean(leads[-1]) or leads[-1].reading.doubt:
        return False
    ours = [part for part in parts if len(part) > 1]
    for piece in (leads[-1].reading.best or "").split():
        if (
            len(piece) < 3
            or piece in ours
            or not any(piece in letters for letters in leads[-1].reading.spelled)
        ):
            continue
        part = max(ours, key=lambda part: likeness(part, piece), default="")
        if any(part in (heard.reading.best or "").split() for heard in spelled):
            continue
        lengthened = piece.startswith(part) and len(piece) > len(part) + 1
        if not all(
            sound.manner in _LETTER_BY_LETTER for sound in leads[-1].reading.sounds[0][0]
        ) and not is_name(piece):
            continue  # letters run together in the transcript are too unsure to prove an odd spelling
        if part.startswith(piece) and len(piece) < len(part) - 1:
            continue  # the recording cut the spelling short
        agreed = sum(heard.weight for heard in spelled if piece in (heard.reading.best or "")) > 0.9
        is_odd_spelling = agreed and _is_variant(piece, part)
        if (is_name(piece) or lengthened or is_odd_spelling) and likeness(piece, part) > 0.5:
            return True
    return False


def _is_variant(piece: str, part: str) -> bool:
    """Whether the spelling is another way to write the name, rather than a letter lost or misheard."""
    edits = [
        op
        for op in Levenshtein.editops(part, piece)
        if op.tag != "replace" or not {part[op.src_pos], piece[op.dest_pos]} <= _RHYMING_LETTERS
    ]
    if edits and sound_of(piece.replace("CH", "K").replace("KH", "K")) == sound_of(part.replace("CH", "K")):
        return any(op.tag != "delete" for op in edits) or _DOUBLE.sub(r"\1", part) == piece
    changes = sum(op.tag != "delete" for op in edits)
    if sound_of(piece) == sound_of(part):
        return changes >= 1
    return changes >= 2 and abs(len(piece) - len(part)) < 2  # more letters are other words, misheard


def _is_cut_short(part: str, heard: Heard) -> bool:
    """ "Dorran, D O R" was interrupted; the name is not Dor."""
    return (
        len(part) > 1
        and part not in heard.reading.said
        and any(word.startswith(part) and len(word) >= len(part) + 3 for word in heard.reading.said)
    )
