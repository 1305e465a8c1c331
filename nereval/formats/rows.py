"""Records from any source: a token each, or spans and documents; as they come, or wrapped in an object."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from nereval.files.source import BATCH, Parsed
from nereval.formats.records.reader import read_records
from nereval.formats.shared.decisions import Decisions
from nereval.formats.shared.format import Batch
from nereval.formats.token_tables.headed import are_token_records, read_token_records
from nereval.formats.wrappers import Contents
from nereval.layouts.paths import Each, Path
from nereval.options.settings import Reading


def read_rows(batches: Iterable[Parsed], reading: Reading) -> Iterator[Batch]:
    """The first records show whether each is a token."""
    batches = iter(batches)
    opening: list[Parsed] = []
    for parsed in batches:
        opening.append(parsed)
        if parsed.records or parsed.errors:
            break
    records = opening[-1].records if opening else ()
    if are_token_records(records, reading):
        by_token = Batch(decisions=Decisions(obstacle="each record is a token"))
        return chain(read_token_records(chain(opening, batches), list(records[0]), reading), [by_token])
    return read_records(chain(opening, batches), reading)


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
    if contents.each is None:
        batch.decisions.obstacle = "the records are put together from a data frame's columns"
    else:
        batch.decisions.records = Path((*(contents.steps or map(str, contents.path)), contents.each))
    # A name that is looked for in a list's items gives an empty list even if none of them has it.
    leads_nowhere = not contents.records and Each.ITEM in (contents.steps or ())
    if contents.path and not leads_nowhere:
        batch.fields["documents"] = contents.name
    if contents.path and contents.name == reading.fields.get("documents"):
        batch.fields_found.add("documents")
    return batch


def numbered(records: Iterator[Any]) -> Iterator[Parsed]:
    """Records that have no lines, in batches, counting from 1."""
    first = 1
    while batch := list(islice(records, BATCH)):
        yield Parsed(range(first, first + len(batch)), batch)
        first += len(batch)
