"""Sample calls, and replies for a fake LLM that knows their gold values."""

import json
from functools import cache
from pathlib import Path

import autoreview
from autoreview.extras.language_models.cases import cases_of
from autoreview.extras.language_models.llm import prompts
from autoreview.formats import read_calls
from autoreview.link.gathering import gather
from autoreview.schema.forms import load_form

SAMPLE = Path(autoreview.__file__).parent / "sample" / "benefits"
FORM = load_form(SAMPLE / "fields.toml")


@cache
def sample(split):
    return list(read_calls(SAMPLE / f"{split}.jsonl.gz", FORM))


def cases_in(call, form=FORM):
    return cases_of(call, [evidence for evidence in gather(call, form) if not evidence.left_out])


def oracle(calls):
    gold = {
        json.dumps(prompts.extraction(case).data): call.fields[case.evidence.name].gold
        for call in calls
        for case in cases_in(call)
    }

    def reply(data, request):
        if "gold" in data:
            return {"choice": 1} if "alternatives" in data else {"corrected": f"It is {data['gold']}"}
        if "value" in data:
            return {"correct": data.pop("value") == gold.get(json.dumps(data))}
        return {"value": gold.get(json.dumps(data))}

    return reply
