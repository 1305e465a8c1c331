"""Trying a flag on the start of an input, before a message suggests it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from typing import Any

from nereval.files import folders
from nereval.formats.collecting.collector import Collector
from nereval.formats.collecting.suspects import FieldTrial
from nereval.formats.detect import format_of
from nereval.formats.shared.format import Batch, open_source
from nereval.model.columns import size_of
from nereval.model.problems import LAYOUT_REMEDY, InputError, UnnamedFieldError
from nereval.options.settings import Reading

_SAMPLE = 2000
"""A trial ends with the batch that brings its documents and spans to this many."""

_Read = Callable[[Reading, Collector], None]
"""Gives a collector the start of an input."""


def on_file(file: Any, reading: Reading) -> FieldTrial | None:
    """The trial on one of an input's files, or None for a pipe, which cannot be read again."""
    if reading.layout or not folders.can_be_read_again(file):
        return None

    def read(tried: Reading, collector: Collector) -> None:
        with open_source(file, tried) as source:
            found = format_of(source, tried)
            collector.adopt(found)
            collector.add(_first_of(found.read(source, tried)), source.name)

    return lambda fields: _reads_well(read, reading, fields)


def in_memory(data: Any, reading: Reading) -> FieldTrial | None:
    """The trial on objects, or None if reading uses them up."""
    if isinstance(data, Iterator):
        return None

    def read(tried: Reading, collector: Collector) -> None:
        from nereval.formats import memory

        collector.add(_first_of(memory.read(data, tried)), "sample")

    return lambda fields: _reads_well(read, reading, fields)


@contextmanager
def of_remedies(trial: FieldTrial | None) -> Iterator[None]:
    """Within this, an error suggests a layout in place of naming fields, unless that works."""
    try:
        yield
    except InputError as error:
        proposals = [one for one in (error, *error.others) if isinstance(one, UnnamedFieldError)]
        works = cache(lambda fields: trial is not None and trial(dict(fields)))
        for one in proposals:
            if not works(tuple(one.fields.items())):
                one.remedy = LAYOUT_REMEDY
        raise


def _first_of(batches: Iterable[Batch]) -> Iterator[Batch]:
    size = 0
    for batch in batches:
        yield batch
        size += size_of(batch.documents) + size_of(batch.spans) + size_of(batch.strings)
        if size >= _SAMPLE:
            return


def _reads_well(read: _Read, reading: Reading, fields: Mapping[str, str]) -> bool:
    """Whether the fields lead to spans, and leave nothing unread that could hold or change any."""
    tried = replace(
        reading,
        fields={**reading.fields, **fields},
        own_fields=reading.own_fields.union(fields),
        # Tags that are numbers have been found. The next message says how to name them.
        plain_labels=reading.plain_labels or "tags" in fields,
        progress=None,
        most_errors=1,
        labels_seen=set(),
    )
    # A reader reports the name of the list of documents only at the end of the file.
    collector = Collector(replace(tried, own_fields=frozenset(fields) - {"documents"}))
    try:
        read(tried, collector)
        sample = collector.finish("sample")
    except InputError:
        return False
    return sample.has_annotations and not sample.provenance.suspects
