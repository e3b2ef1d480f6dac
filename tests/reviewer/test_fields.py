import pytest

from autoreview.schema.forms import parse_form
from reviewer.models import Field, Form, Installation, Item, Status
from reviewer.services.intake import fields
from tests.reviewer.factories import make_call, queue

OTHER_KIND = b"fields.copay.kind = 'money'\nfields.agent_name = {kind = 'text', triggers = ['your name']}"


def current():
    return Installation.load().form()


def test_definitions_survive_storage_and_loading_twice(form):
    assert current() == form
    assert str(fields.fields_load(form)) == "Fields: unchanged."


@pytest.mark.parametrize(
    ("content", "cause"), [(OTHER_KIND, r"agent_name \(kind\)"), (b"locale = 'en-GB'\nfields = {}", "locale")]
)
def test_a_file_that_contradicts_the_stored_definitions_changes_nothing(form, content, cause):
    with pytest.raises(fields.Differs, match=cause):
        fields.fields_load(parse_form(content))
    assert current() == form


def test_replacing_says_what_it_did_and_drops_nothing(form):
    loaded = fields.fields_load(parse_form(OTHER_KIND), replace=True)
    assert str(loaded) == (
        "Fields: added copay; changed agent_name; also kept group_number, reference_number, effective_date."
    )
    assert current().fields["agent_name"].kind == "text"


def test_the_first_file_sets_the_locale_and_one_that_names_none_keeps_it(db):
    fields.fields_load(parse_form(b"locale = 'en-GB'\nfields.born.kind = 'date'"))
    fields.fields_load(parse_form(b"fields.copay.kind = 'money'"))
    assert current().locale == "en-GB"


def test_deleting_a_definition_takes_its_fields_out_of_the_queue(form):
    queue(make_call())
    Field.objects.filter(name="group_number").delete()
    fields.fields_changed()
    assert Item.objects.get().status == Status.UNDEFINED


def test_a_name_is_taken_only_within_its_form(form, admin_client):
    Form.objects.create(name="claims").fields.create(name="group_number", kind="text")
    assert Installation.load().form() == form
    assert Installation.load().form("claims").fields["group_number"].kind == "text"
    again = admin_client.post("/admin/reviewer/field/add/", {"name": "group_number", "kind": "code"})
    assert "already exists" in again.text
