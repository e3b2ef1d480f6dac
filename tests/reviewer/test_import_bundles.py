"""Folders, zips and redacted calls, from the file to the stored values."""

import io
import json
import shutil
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from reviewer.models import Field, Item
from reviewer.services.scoring import scorer
from tests.autoreview.formats import vendor_documents as vendors

pytestmark = pytest.mark.usefixtures("form")


@pytest.mark.parametrize("way", ["folder", "zip", "page"])
def test_a_folder_or_a_zip_is_imported_whole(admin_client, tmp_path, way):
    (folder := tmp_path / "june").mkdir()
    (folder / "job.json").write_text(json.dumps(vendors.amazon_speakers()))
    (folder / "values.csv").write_bytes("id,payer,group_number\njob-1,Peña’s,15\n".encode("cp1252"))
    archive = Path(shutil.make_archive(str(folder), "zip", folder))
    if way == "page":
        chosen = SimpleUploadedFile(archive.name, archive.read_bytes())
        admin_client.post("/import/", {"uploads": chosen, "store": "1"})
    else:
        call_command("import_calls", folder if way == "folder" else archive, stdout=io.StringIO())
    assert Item.objects.values_list("payer", "live_value").get() == ("Peña’s", "15")


@pytest.mark.parametrize(("text", "status"), [("Hello.", "not_given"), ("Hello [PII].", "needs_review")])
def test_an_optional_null_is_not_settled_in_a_redacted_call(api, text, status):
    Field.objects.update(optional=True)
    api.send({"id": "a", "turns": [{"speaker": "human", "text": text}], "fields": {"group_number": None}})
    scorer.score_all()
    assert Item.objects.get().status == status
