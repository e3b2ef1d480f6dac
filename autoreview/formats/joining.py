"""Reads several files as one, joining spreadsheets of values to their calls by id."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO, Any

from autoreview.formats.bundles import NOTHING_TO_READ, Source, files_in, unzip
from autoreview.formats.files import JSON_SUFFIXES, cut_stream, suffix_of
from autoreview.formats.pieces import Piece, Reader, read_files, read_one_by_one
from autoreview.formats.records import Entry, Notice, Options, Problem, Record
from autoreview.formats.spool import Spool
from autoreview.kinds.values import same
from autoreview.schema.calls import Call, FieldValue
from autoreview.schema.errors import InputError
from autoreview.schema.forms import Form, OneOrMoreForms

NO_TRANSCRIPT = "values for a call whose transcript is in none of the files"

log = logging.getLogger(__name__)


def read_calls(
    path: Path | str, form: OneOrMoreForms | None = None, bot: str | None = None
) -> Iterator[Call | Problem]:
    """The file's calls in order, with a `Problem` for each part that cannot be read. Never raises."""
    return read_all([path], form, bot)


def read_all(
    paths: Iterable[Path | str], form: OneOrMoreForms | None = None, bot: str | None = None
) -> Iterator[Call | Problem]:
    """Like `read_calls` for several files, some of which may hold only values. Warnings are logged."""
    return (one.call if isinstance(one, Entry) else one for one in read_entries(paths, form, bot))


def read_entries(
    paths: Iterable[Path | str], form: OneOrMoreForms | None = None, bot: str | None = None
) -> Iterator[Entry | Problem]:
    """As `read_all`, with the place of each call."""
    for record in whole_calls(read_sources(on_disk(paths), Options(form, bot))):
        if isinstance(record, Notice):
            log.warning("%s", record)
        else:
            yield record


def on_disk(paths: Iterable[Path | str]) -> list[Source]:
    return [(str(path), partial(_open_bytes, path)) for path in files_in(paths)]


def _open_bytes(path: Path | str) -> IO[bytes]:
    return open(path, "rb")


def whole_calls(records: Iterable[Record]) -> Iterator[Record]:
    """For callers with no stored calls that values could be added to."""
    for record in records:
        lonely = isinstance(record, Entry) and record.values_only
        yield Problem(record.source, record.line, NO_TRANSCRIPT) if lonely else record


def read_sources(
    sources: list[Source], options: Options, reader: Reader = read_one_by_one
) -> Iterator[Record]:
    """Every record. Values that match no call among the sources come last, with `values_only` set."""
    with ExitStack() as archives:
        files, problems = unzip(sources, options.most_bytes, archives)
        yield from problems
        yield from _read_joined(files, options, reader)


def _read_joined(sources: list[Source], options: Options, reader: Reader) -> Iterator[Record]:
    tables = [source for source in sources if suffix_of(source[0]) not in JSON_SUFFIXES]
    others = [source for source in sources if suffix_of(source[0]) in JSON_SUFFIXES]
    if not tables or (len(sources) == 1 and suffix_of(sources[0][0]) != ".xlsx"):
        yield from _read(sources, options, reader)
        return
    with closing(Spool()) as calls, closing(Spool()) as values:
        joiner = _Joiner(values, options)
        for record in _read(tables, options, read_one_by_one):
            if isinstance(record, Entry):
                (values if record.values_only else calls).add(record.call.id, _pack(record))
                continue
            if isinstance(record, Problem) and record.call:
                joiner.spoiled.add(record.call)
            yield record
        yield from (joiner.join(_unpack(packed)) for call_id in calls for packed in calls.get(call_id))
        for record in _read(others, options, reader):
            yield joiner.join(record) if isinstance(record, Entry) else record
        for call_id in values:
            if call_id not in joiner.used:
                yield joiner.join(_unpack(values.get(call_id)[0]))


def _read(sources: list[Source], options: Options, reader: Reader) -> Iterator[Record]:
    return read_files(((source[0], _cut(source, options)) for source in sources), options, reader)


def _cut(source: Source, options: Options) -> Iterator[Piece]:
    name, open_file = source
    try:
        with open_file() as file:
            yield from cut_stream(file, name, options)
    except IsADirectoryError:
        yield Problem(name, None, NOTHING_TO_READ)
    except OSError as error:
        yield Problem(name, None, error.strerror or "cannot be read")


def _pack(entry: Entry) -> list[Any]:
    call = entry.call.model_dump(mode="json", exclude_unset=True)
    return [entry.source, entry.line, call, entry.values_only, entry.format, entry.size, entry.not_given]


def _unpack(packed: list[Any]) -> Entry:
    source, line, call, *rest = packed
    return Entry(source, line, Call.model_validate(call), *rest)


class _Joiner:
    def __init__(self, values: Spool, options: Options) -> None:
        self.values, self.options = values, options
        self.used: set[str] = set()
        self.spoiled: set[str] = set()

    def join(self, entry: Entry) -> Entry | Problem:
        call = entry.call
        extras = [_unpack(packed) for packed in self.values.get(call.id)]
        if extras:
            self.used.add(call.id)
        if call.id in self.spoiled:
            return Problem(
                entry.source, entry.line, f"call {call.id} is left out until its bad row is mended"
            )
        for extra in extras:
            try:
                call = self._merged(call, extra.call)
            except InputError as error:
                return Problem(extra.source, extra.line, f"{error} differs from the one in {entry.source}")
        return replace(entry, call=call, not_given=[n for one in (entry, *extras) for n in one.not_given])

    def _merged(self, call: Call, extra: Call) -> Call:
        """`call`, with whatever only `extra` has."""
        fields = dict(call.fields)
        form = self.options.for_form(call.tag("form") or extra.tag("form")).form
        for name, added in extra.fields.items():
            fields[name] = _merged_field(name, fields[name], added, form) if name in fields else added
        absent = extra.model_fields_set - call.model_fields_set
        update = {key: getattr(extra, key) for key in absent} | {"fields": fields}
        if extra.metadata:
            update["metadata"] = extra.metadata | call.metadata
        return call.model_copy(update=update)


def _merged_field(name: str, known: FieldValue, added: FieldValue, form: Form | None) -> FieldValue:
    definition = form.definition(name) if form else None

    def differ(a: str | None, b: str | None) -> bool:
        return not (same(a, b, definition, form.locale) if form and definition else a == b)

    if known.value and added.value and differ(known.value, added.value):
        raise InputError(f"the live value of {name}")
    if known.expected and added.expected and differ(known.expected, added.expected):
        raise InputError(f"the expected value of {name}")
    if known.reviewed and added.reviewed and differ(known.gold, added.gold):
        raise InputError(f"the gold value of {name}")
    more = {"gold": (known if known.reviewed else added).gold} if known.reviewed or added.reviewed else {}
    if expected := known.expected or added.expected:
        more["expected"] = expected
    return FieldValue(value=known.value or added.value, **more)
