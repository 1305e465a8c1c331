"""Formats whose records are ordinary documents once some keys are renamed or reshaped."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from nereval.files.source import Parsed
from nereval.formats.records.reader import read_records
from nereval.formats.shared.decisions import Origins, Part
from nereval.formats.shared.format import Batch
from nereval.formats.shared.vocabulary import normal
from nereval.layouts.paths import Path, Step
from nereval.model.problems import InputError, UnknownShapeError, brief
from nereval.options.settings import Reading

Record = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Rebuilt:
    """How a format's spans become a list of ordinary span objects."""

    reshape: Callable[[Record, list[str]], Record]
    """Takes a record, and a list to which it adds a sentence for each kind of thing that it leaves out."""
    origins: Origins
    """Where the file has each key of those objects, from the item that stands for a span."""
    to_lists: tuple[Step, ...] = ()
    """The steps from the record's key to the lists of those items."""
    obstacle: str | None = None
    """What else `reshape` does, if no layout can do it."""


def with_origins(batches: Iterable[Batch], origins: Origins) -> Iterator[Batch]:
    """The batches of records that were given keys which the file does not have."""
    for batch in batches:
        if origins and batch.decisions.keys:
            batch.decisions.add_origins(origins, Part.DOCUMENT, Part.SPAN_RECORD)
            batch.fields = batch.decisions.names()
        yield batch


def read_rewritten(
    batches: Iterable[Parsed], reading: Reading, renamed: Mapping[str, str], rebuilt: Rebuilt | None = None
) -> Iterator[Batch]:
    """Read records under our names for the format's keys. A key that `--field` names keeps its own."""
    own = set(map(normal, reading.fields.values()))
    rewriter = _Rewriter({key: name for key, name in renamed.items() if key not in own}, rebuilt)
    for batch in read_records(map(rewriter.rewritten, batches), reading):
        rewriter.add_origins(batch)
        yield batch


class _Rewriter:
    """Rewrites a batch of records at a time, and knows what it changed in the last."""

    def __init__(self, names: Mapping[str, str], rebuilt: Rebuilt | None) -> None:
        self._names, self._rebuilt = names, rebuilt
        self._renamed: dict[str, str] = {}
        """The file's key for each of ours."""
        self._reshaped: set[str] = set()
        """The file's keys whose values were replaced."""

    def rewritten(self, parsed: Parsed) -> Parsed:
        self._renamed, self._reshaped = {}, set()
        lines, records, errors, skipped = [], [], list(parsed.errors), list(parsed.skipped)
        for line, record in zip(parsed.lines, parsed.records, strict=True):
            left_out: list[str] = []
            try:
                records.append(self._record(record, left_out) if isinstance(record, dict) else record)
            except InputError as error:
                errors.append(error.at(None, line))
                continue
            lines.append(line)
            skipped += [(what, line) for what in dict.fromkeys(left_out)]
        return Parsed(lines, records, errors, skipped)

    def _record(self, written: Record, left_out: list[str]) -> Record:
        reshaped = self._rebuilt.reshape(written, left_out) if self._rebuilt else written
        record: Record = {}
        for key, value in reshaped.items():
            name = self._names.get(normal(key), key)
            if name in record and record[name] and value and record[name] != value:
                first = self._renamed.get(name, name)
                raise UnknownShapeError(
                    f"{brief(first)} and {brief(key)} both hold the {name}, and differ.",
                    "Remove one, or say in a layout which to read.",
                )
            if name in record and not value:
                continue
            if name != key or name in record:
                self._renamed[name] = key
            if value is not written.get(key):
                self._reshaped.add(key)
            record[name] = value
        return record

    def add_origins(self, batch: Batch) -> None:
        decisions = batch.decisions
        origins = {name: Path((key,)) for name, key in self._renamed.items()}
        if self._rebuilt:
            lists = {path[0] for keys in decisions.keys for path in keys.paths.get("spans", ())}
            for name in lists:
                if (key := self._renamed.get(name, name)) in self._reshaped:
                    origins[name] = Path((key, *self._rebuilt.to_lists))
                    decisions.add_origins(self._rebuilt.origins, Part.LISTED_SPAN)
            decisions.obstacle = decisions.obstacle or self._rebuilt.obstacle
        decisions.add_origins(origins, Part.DOCUMENT, Part.SPAN_RECORD)
        batch.fields = decisions.names()
