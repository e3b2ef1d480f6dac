"""A call in free conversation, from the real engine to the review screen."""

import gzip

from playwright.sync_api import expect

from autoreview.schema.calls import Call
from autoreview.schema.forms import parse_form
from reviewer.services.demo import TALK
from reviewer.services.intake import fields
from reviewer.services.scoring import scorer
from tests.browser.desk import cell, see
from tests.reviewer.factories import store


def test_the_words_that_the_reader_relied_on_are_marked(transactional_db, open_page, reviewer):
    fields.fields_define(parse_form((TALK / "claims.toml").read_bytes()))
    with gzip.open(TALK / "claims-dev.jsonl.gz") as calls:
        call = Call.model_validate_json(calls.readline()).model_dump(exclude_unset=True)
    call["fields"] = {name: field["value"] for name, field in call["fields"].items()}
    items = {item.field: item for item in store(Call.model_validate(call))}
    scorer.score_all()

    page = open_page(reviewer)
    see(page, "Philippa D")
    for name, words in [("reference_number", "1908462."), ("appeal_fax", "844-555-0163.")]:  # one turn
        cell(page, items[name]).click()
        expect(page.locator("#turns .answer mark")).to_have_text([words])
