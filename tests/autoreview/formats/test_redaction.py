import json

import pytest

from autoreview.model import Model
from autoreview.schema.reasons import Reason
from tests.autoreview.formats import vendor_documents as vendors
from tests.autoreview.formats.conftest import FORM
from tests.autoreview.formats.vendor_documents import ANSWER, QUESTION, SAID


def ours(answer, live=None):
    turns = [{"speaker": "bot", "text": QUESTION}, {"speaker": "human", "text": answer}]
    return {"id": "a", "turns": turns, "fields": {"group_number": live}}


@pytest.mark.parametrize(
    "mark",
    [
        "[PII]",
        "[SSN_1]",
        "[HOLDER_NAME]",
        "{REDACTED}",
        "<PERSON>",
        "[person name 1]",
        "[redacted]",
        "##-###",
        "***",
    ],
)
def test_a_mark_is_blacked_out_with_a_warning(load, mark):
    outcome = load(ours(f"It is {mark}.", mark))
    assert set(outcome.call.turns[1].text.removeprefix("It is ")) <= set("█ .")
    assert set(outcome.call.fields["group_number"].value) <= set("█ ")
    assert "call a: its text is redacted" in outcome.notices[0]


@pytest.mark.parametrize(
    "text", ["Group # 15", "1234#", "[MUSIC]", "[BLANK_AUDIO]", "[laughs]", "<unk>", "d***", "a < B", "[A]"]
)
def test_other_signs_and_sounds_stay(load, text):
    outcome = load(ours(text))
    assert (outcome.call.turns[1].text, outcome.call.redacted, outcome.notices) == (text, False, [])


def test_amazons_words_are_blacked_out_with_its_text(load):
    document = json.loads(json.dumps(vendors.call_analytics()).replace("0156", "[PII]"))
    [heard] = load(document).call.turns[2].heard
    assert heard.text == " ".join(word.word for word in heard.words) == "The group number is 8D █████."


def test_a_spreadsheet_is_blacked_out_too(load):
    assert load(a_csv="id,speaker,text\na,human,It is [PII]").said == [("human", "It is █████")]


def test_retells_scrubbed_transcript_is_used_only_if_there_is_no_other(load):
    words = [{"word": word} for word in ("Is ", "[a ", "code]")]
    scrubbed = {
        "scrubbed_transcript_with_tool_calls": [{"role": "user", "content": "Is [a code]", "words": words}]
    }
    assert load(vendors.retell(**scrubbed)).said == SAID
    [heard] = load(vendors.retell(transcript_object=None, **scrubbed)).call.turns[0].heard
    assert (heard.text, [word.word for word in heard.words]) == ("Is ██ █████", ["Is", "██", "█████"])


def test_assemblyais_unredacted_utterances_are_preferred(load):
    whole = vendors.assemblyai_utterances()
    redacted = json.loads(json.dumps(whole).replace(ANSWER, "It is #.")) | {"redact_pii": True}
    assert load(redacted).said[-1] == ("human", "It is █.")
    assert load(redacted | {"unredacted_utterances": whole["utterances"]}).said == SAID


@pytest.mark.parametrize("answer", ["It is [PII].", "A D [PII] five six", "A D one five. Sorry, [PII]."])
def test_a_redacted_answer_is_neither_suggested_nor_approved(load, answer):
    [verdict] = Model.untrained(FORM).check([load(ours(answer, "AD15")).call])
    assert (verdict.decision, verdict.code, verdict.suggestions) == ("flag", Reason.REDACTED, ())


def test_a_mark_elsewhere_holds_a_value_back_but_leaves_its_suggestion(load):
    document = ours("A D one five", "AD15")
    document["turns"].insert(0, {"speaker": "human", "text": "This is [NAME]."})
    [verdict] = Model.untrained(FORM).check([load(document).call])
    assert (verdict.code, verdict.suggestions[0].value) == (Reason.REDACTED, "AD15")
