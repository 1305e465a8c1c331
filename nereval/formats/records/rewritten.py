"""Formats whose records are ordinary documents once some keys are renamed or reshaped."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from nereval.files.source import Parsed
from nereval.formats.records.reader import read_records
from nereval.formats.shared.format import Batch
from nereval.formats.shared.vocabulary import normal
from nereval.model.problems import InputError
from nereval.options.settings import Reading

Reshape = Callable[[dict[str, Any], list[str]], dict[str, Any]]
"""Takes a record, and a list to which it adds a sentence for each kind of thing that it leaves out."""


def read_rewritten(
    batches: Iterable[Parsed], reading: Reading, renamed: Mapping[str, str], reshape: Reshape | None = None
) -> Iterator[Batch]:
    """Read records under our names for the format's keys. A key that `--field` names keeps its own."""
    own = set(map(normal, reading.fields.values()))
    names = {key: name for key, name in renamed.items() if key not in own}
    written = {name: key for key, name in names.items()}
    for batch in read_records((_rewritten(parsed, names, reshape) for parsed in batches), reading):
        yield replace(batch, fields={name: written.get(key, key) for name, key in batch.fields.items()})


def _rewritten(parsed: Parsed, names: Mapping[str, str], reshape: Reshape | None) -> Parsed:
    lines, records, errors, skipped = [], [], list(parsed.errors), list(parsed.skipped)
    for line, record in zip(parsed.lines, parsed.records, strict=True):
        left_out: list[str] = []
        if isinstance(record, dict):
            try:
                record = reshape(record, left_out) if reshape else record
            except InputError as error:
                errors.append(error.at(None, line))
                continue
            record = {names.get(normal(key), key): value for key, value in record.items()}
        lines.append(line)
        records.append(record)
        skipped += [(what, line) for what in dict.fromkeys(left_out)]
    return Parsed(lines, records, errors, skipped)
