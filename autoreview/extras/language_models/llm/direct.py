"""Direct Verification and Direct Extraction (section 5 of the paper), and examples for hosted tuning."""

import string
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from typing import Any

from autoreview.extras.language_models.cases import Case, cases_of
from autoreview.extras.language_models.llm import prompts
from autoreview.extras.language_models.llm.client import Client, Failure
from autoreview.kinds import values
from autoreview.kinds.audible import to_audible
from autoreview.link.evidence import FieldEvidence
from autoreview.link.gathering import gather
from autoreview.schema.calls import Call
from autoreview.schema.forms import Forms, OneOrMoreForms

_OTHER_CHARACTERS = str.maketrans(
    string.digits + string.ascii_letters,
    "5678901234"
    + "".join(case[13:] + case[:13] for case in (string.ascii_lowercase, string.ascii_uppercase)),
)


def verify(client: Client, cases: Sequence[Case], model: str | None = None) -> list[bool | Failure]:
    """Whether each live value is right.

    A yes counts only if the LLM says no to a decoy. One that agrees to anything, perhaps because words in
    the call told it to, is talking nonsense.
    """

    def ask(pairs: list[tuple[Case, str | None]]) -> list[bool | Failure]:
        answers = client.ask([prompts.verification(*pair) for pair in pairs], prompts.Verification, model)
        return [answer if isinstance(answer, Failure) else answer.correct for answer in answers]

    verdicts = ask([(case, case.evidence.live) for case in cases])
    agreed = [index for index, verdict in enumerate(verdicts) if verdict is True]
    for index, check in zip(
        agreed, ask([(cases[i], _decoy(cases[i].evidence)) for i in agreed]), strict=True
    ):
        if check is not False:
            verdicts[index] = Failure.NONSENSE if check is True else check
        if check is True:
            client.usage.failures[Failure.NONSENSE] += 1
    return verdicts


def _decoy(evidence: FieldEvidence) -> str:
    """A value of the same kind that is plainly not the live one."""
    live, definition = evidence.live or "", evidence.definition
    if evidence.kind.closed:
        others = [c for c in definition.choices or ("yes", "no") if c != evidence.live_audible]
        return others[0] if others else "none of these"
    if definition.kind == "date":
        return "1931-08-17" if live.startswith("2") else "2031-08-17"
    return live.translate(_OTHER_CHARACTERS)


def extract(client: Client, cases: Sequence[Case]) -> list[str | Failure]:
    """The audible value that the LLM finds in each case; empty where it finds none."""
    answers = client.ask(list(map(prompts.extraction, cases)), prompts.Extraction)
    return [
        answer
        if isinstance(answer, Failure)
        else to_audible((answer.value or "")[:200], case.evidence.definition, case.evidence.locale)
        for case, answer in zip(cases, answers, strict=True)
    ]


def is_for_hosted_tuning(call_id: str) -> bool:
    """One call in three, told by its id alone, so that a hosted model's examples are known without a list."""
    return int.from_bytes(sha256(call_id.encode()).digest()[:4]) % 3 == 0


def tuning_examples(calls: Iterable[Call], form: OneOrMoreForms) -> Iterator[dict[str, Any]]:
    """Verification examples in OpenAI's fine-tuning format. Each right value is paired with its decoy."""
    forms = Forms.of(form)
    for call in calls:
        if not is_for_hosted_tuning(call.id):
            continue
        form = forms.for_call(call)
        reviewed = [e for e in gather(call, form) if e.live and call.fields[e.name].reviewed]
        for case in cases_of(call, reviewed):
            evidence = case.evidence
            gold = call.fields[evidence.name].gold
            is_right = values.same(evidence.live, gold, evidence.definition, evidence.locale)
            if case.attempts and not case.addresses_model:
                yield _example(case, evidence.live, is_right)
                if is_right:
                    yield _example(case, _decoy(evidence), False)


def _example(case: Case, value: str | None, is_right: bool) -> dict[str, Any]:
    answer = {"role": "assistant", "content": prompts.Verification(correct=is_right).model_dump_json()}
    return {"messages": [*prompts.verification(case, value).messages(), answer]}
