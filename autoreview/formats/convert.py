"""The `autoreview convert` command."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from pydantic_core import to_json

from autoreview.formats.joining import on_disk, read_sources, whole_calls
from autoreview.formats.records import OPTION_HELP, Entry, Options, Problem
from autoreview.schema.calls import Call
from autoreview.schema.errors import InputError
from autoreview.schema.forms import load_forms


def convert(
    files: Annotated[
        list[Path],
        typer.Argument(
            help="Vendor transcripts, call reports, CSV or Excel files; or folders or zips of them."
        ),
    ],
    fields: Annotated[
        list[Path] | None, typer.Option(help="Field definitions, one file a form; they show who the bot is.")
    ] = None,
    bot: Annotated[str | None, typer.Option(metavar="SPEAKER", help=OPTION_HELP["bot"])] = None,
    gold: Annotated[bool, typer.Option("--gold", help=OPTION_HELP["gold"])] = False,
    name_ids: Annotated[bool, typer.Option("--name-ids", help=OPTION_HELP["name_ids"])] = False,
) -> None:
    """Write vendor files and spreadsheets as calls, one JSON object a line, joining them by id."""
    try:
        options = Options(load_forms(fields) if fields else None, bot, gold, name_ids)
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        raise typer.Exit(1) from None
    failed = False
    for record in whole_calls(read_sources(on_disk(files), options)):
        if isinstance(record, Entry):
            sys.stdout.buffer.write(as_json(record.call) + b"\n")
        else:
            failed |= isinstance(record, Problem)
            print(f"{'error' if isinstance(record, Problem) else 'warning'}: {record}", file=sys.stderr)
    if failed:
        raise typer.Exit(1)


def as_json(call: Call) -> bytes:
    """Nulls are left out, except among the fields, where a null gold value means "not given"."""
    given = call.model_dump(mode="json", exclude_unset=True, exclude_none=True)
    return to_json(given | call.model_dump(include={"fields", "metadata"}, exclude_unset=True))
