"""The form for bringing calls in."""

from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile

from autoreview.schema.calls import MAX_CALL_BYTES
from reviewer.runtime.limits import UPLOAD_TOO_LARGE


class FilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    widget = FilesInput

    def clean(self, data: Any, initial: Any = None) -> list[UploadedFile]:
        files = [forms.FileField.clean(self, file) for file in data or [None]]
        if sum(file.size for file in files) > MAX_CALL_BYTES:
            raise forms.ValidationError(UPLOAD_TOO_LARGE)
        return files


class UploadForm(forms.Form):
    uploads = FilesField(
        label="Files",
        allow_empty_file=True,
        help_text="Choose transcripts and their spreadsheets of values together, and they are joined by id. "
        "A recording joins the call that names it, or whose id or file has its name.",
    )
    bot = forms.CharField(
        label="The bot's speaker label",
        required=False,
        max_length=100,
        help_text="Such as spk_0 or A. Left empty, the bot is whoever asks for the fields.",
    )
    gold = forms.BooleanField(label="The spreadsheets hold gold values, not live ones", required=False)
    name_ids = forms.BooleanField(label="Use each transcript's file name as its id", required=False)
    fair = forms.BooleanField(
        label="A fair sample: not picked for looking right or wrong, so it may certify a model",
        required=False,
    )
