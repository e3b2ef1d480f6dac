import pytest

from reviewer.services.intake import fields
from tests.reviewer.forms.claims import CLAIMS


@pytest.fixture
def claims(form):
    """The form `claims`, beside the default one."""
    fields.fields_define(CLAIMS)
    return CLAIMS
