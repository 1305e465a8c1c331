"""Records from any source: a token each, or spans and documents; as they come, or wrapped in an object."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, islice
from typing import Any

from nereval.files.source import BATCH, Parsed
from nereval.formats.records.reader import read_records
from nereval.formats.shared.format import Batch
from nereval.formats.token_tables.headed import are_token_records, read_token_records
from nereval.formats.wrappers import Contents
from nereval.options.settings import Reading


def read_rows(batches: Iterable[Parsed], reading: Reading) -> Iterator[Batch]:
    """The first records show whether each is a token."""
    batches, first = iter(batches), list[Parsed]()
    for parsed in batches:
        first.append(parsed)
        if parsed.records or parsed.errors:
            break
    records = first[-1].records if first else ()
    if are_token_records(records, reading):
        return read_token_records(chain(first, batches), list(records[0]), reading)
    return read_records(chain(first, batches), reading)


def in_batches(contents: Contents, lines: Sequence[int]) -> Iterator[Parsed]:
    """Unwrapped records, each with its line."""
    for start in range(0, len(contents.records), BATCH):
        pairs = list(zip(lines[start : start + BATCH], contents.records[start : start + BATCH], strict=True))
        skipped = [("Nulls among the records were left out.", line) for line, one in pairs if one is None]
        kept = [(line, record) for line, record in pairs if record is not None]
        yield Parsed([line for line, _ in kept], [record for _, record in kept], skipped=skipped)


def accounted(contents: Contents, reading: Reading) -> Batch:
    """What a result says of the object around the records."""
    batch = Batch(suspects=list(contents.suspects))
    if contents.path:
        batch.fields["documents"] = contents.name
        batch.fields_found |= {"documents"} if contents.name == reading.fields.get("documents") else set()
    return batch


def numbered(records: Iterator[Any]) -> Iterator[Parsed]:
    """Records that have no lines, in batches, counting from 1."""
    batches = zip(count(1, BATCH), iter(lambda: list(islice(records, BATCH)), []))
    return (Parsed(range(first, first + len(batch)), batch) for first, batch in batches)
