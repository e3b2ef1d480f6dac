"""Why a value is held back for review: each reason's code, with its wording beside it."""

from enum import StrEnum
from typing import Self

_FACT = True


class Reason(StrEnum):
    wording: str
    is_fact: bool  # it tells of the call, and not of scores or routing, so an auditor may see it

    def __new__(cls, code: str, wording: str, is_fact: bool = False) -> Self:
        reason = str.__new__(cls, code)
        reason._value_, reason.wording, reason.is_fact = code, wording, is_fact
        return reason

    # Not all of the call was read.
    UNREAD = "unread", "The call holds too much to read all that bears on this field", _FACT
    REDACTED = "redacted", "Parts of the call are redacted, and may bear on this field", _FACT
    TOO_LONG = "too_long", "The answer is too long to read whole", _FACT

    # The words leave a doubt.
    FRAGMENT = "fragment", "The speaker corrected only part of the value", _FACT
    HEDGED = "hedged", "The speaker was unsure", _FACT
    REVERSIBLE = "reversible", "The words may mean the opposite", _FACT
    SECOND_THOUGHTS = "second_thoughts", "The speaker then corrected something, which may be this", _FACT
    RUNAWAY = "runaway", "The recogniser repeated itself, so the transcript cannot be trusted here", _FACT
    BROKEN_OFF = "broken_off", "The spelling breaks off", _FACT
    RUN_ON = "run_on", "The address may have run into the words before it", _FACT
    ODDLY_DERIVED = (
        "oddly_derived",
        "The speaker built it from a name and a date in a way that needs a person",
        _FACT,
    )

    # Facts against the live value.
    TAKEN_BACK = "taken_back", "The speaker took this value back", _FACT
    NOT_AGREED = "not_agreed", "The speaker did not agree when the bot read this back", _FACT
    SPELLED_OTHERWISE = "spelled_otherwise", "The speaker spelled it otherwise", _FACT
    INCOMPLETE = "incomplete", "Part of the value was never said", _FACT
    MALFORMED = "malformed", "The value does not fit the field's kind or pattern", _FACT
    LOOSE_LETTERS = "loose_letters", "A word beside the code may be some of its letters", _FACT

    # The live value disagrees with another.
    BREAKS_RULE = "breaks_rule", "The values break a rule", _FACT
    UNEXPECTED = "unexpected", "Another source gives a different value", _FACT

    # Rules of approval, whatever the score.
    NULL = "null", "The bot wrote down no value, but the call may give one"
    LEFT_OUT = "left_out", "The bot left this field out"
    UNBELIEVED = "unbelieved", "The words do not clearly give this value for this field"
    UNHEARD = "unheard", "Nothing in the answer resembles the value"
    CONTRADICTED = "contradicted", "The answer plainly reads otherwise"
    TOSS_UP = "toss_up", "The answer could as well be another value"
    NOT_EXTRACTED = "not_extracted", "A critical field must match the value that is read without it"
    NOT_DERIVED = "not_derived", "The value is not the speaker's name and the date of the call"
    SOURCE_IN_DOUBT = "source_in_doubt", "The name that it is built from needs review"
    OUTAGE = "outage", "A language model could not judge it"

    # No certificate covers the field.
    UNTRAINED = "untrained", "No model has been trained yet"
    OUTDATED = "outdated", "The model was certified by another version of Auto Review, and needs retraining"
    REDEFINED = "redefined", "The field's definition is newer than the model"
    NULLS_UNCERTIFIED = "nulls_uncertified", "Settling this field as not given is not certified"
    UNCERTIFIED = "uncertified", "This field is not certified"
    UNLIKE = "unlike", "The call is unlike those that certified the model"

    # The score is below the certified threshold.
    WEAK = "weak", "The evidence is too weak for the certified precision"
    WEAK_UNHEARD = "weak_unheard", "The evidence is too weak for a call whose recording was not heard"
    WEAK_FOR_NEW_PAYER = "weak_for_new_payer", "The evidence is too weak for a payer with so little history"
