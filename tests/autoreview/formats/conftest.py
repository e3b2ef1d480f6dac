import json

import pytest

from autoreview.formats.joining import on_disk, read_sources
from autoreview.formats.records import Entry, Notice, Options, Problem
from autoreview.schema.forms import Form

FORM = Form.model_validate(
    {
        "fields": {
            "group_number": {"kind": "code", "triggers": ["group number"]},
            "effective_date": {"kind": "date", "triggers": ["effective date"]},
            "copay": {"kind": "money", "triggers": ["copay"]},
            "prior_auth": {"kind": "boolean", "triggers": ["prior authorization"], "label": "Needs approval"},
        }
    }
)


class Outcome:
    def __init__(self, records):
        self.calls = [record.call for record in records if isinstance(record, Entry)]
        self.problems = [str(record) for record in records if isinstance(record, Problem)]
        self.notices = [str(record) for record in records if isinstance(record, Notice)]

    @property
    def call(self):
        assert self.problems == []
        [call] = self.calls
        return call

    @property
    def said(self):
        return [(turn.speaker, *(one.text for one in turn.heard)) for turn in self.call.turns]

    @property
    def fields(self):
        assert self.problems == []
        return {call.id: call.model_dump(exclude_unset=True).get("fields") for call in self.calls}


@pytest.fixture
def load(tmp_path):
    """Reads files given as `name_suffix=content`, or one JSON document."""

    def load(document=None, *, form=FORM, bot=None, gold=False, name_ids=False, most_bytes=None, **files):
        paths = []
        for name, content in (files or {"call7_json": json.dumps(document, indent=1)}).items():
            paths.append(tmp_path / name.replace("_", "."))
            paths[-1].write_bytes(content if isinstance(content, bytes) else content.encode())
        return Outcome(list(read_sources(on_disk(paths), Options(form, bot, gold, name_ids, most_bytes))))

    return load
