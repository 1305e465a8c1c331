"""A document a line, with its entities marked in the text."""

import re
from collections.abc import Iterator
from typing import Any

from nereval.files import delimited, json_stream
from nereval.files.source import Source
from nereval.formats.shared.contents import holds_links
from nereval.formats.shared.format import Batch, Format
from nereval.formats.shared.marks import unmark
from nereval.formats.shared.vocabulary import TYPE_ATTRIBUTES, normal
from nereval.model.columns import Columns, coalesce, columns_of, present
from nereval.model.notice import notice
from nereval.model.problems import InputError, brief
from nereval.model.unread import Unread
from nereval.options.settings import Reading

_AROUND_DOCUMENTS = re.compile(r"\s*(?:</?(?:DOC|TEXT|TXT|p|s)\b[^<>]*>|<(DOC\w+)>[^<>]*</\1>)\s*").fullmatch
"""The lines that MUC's and OntoNotes' files have between their sentences."""
_HAS_A_TAG = re.compile(r"[\s,;](?:O|[BIESLU]-\S+)\s*$|\t(?:O|[BI]-\S+)\t").search
"""A token of a tag file may hold marks too."""
_COLUMN_NAMES = frozenset(("id", "docid", "text", "sentence", "input", "output", "response", "prediction"))


def sniff(source: Source, reading: Reading) -> bool:
    if json_stream.is_json(source) or re.match(
        r"<[?!]|<html|version:|nlu:|## intent:", source.opening, re.IGNORECASE
    ):
        return False
    lines = [unmark(line) for _, line in source.sample if not _AROUND_DOCUMENTS(line)]
    marked = [line for line in lines if line.spans]
    # In XML of another kind, each element fills its line, and others stay open across lines.
    has_prose = any(
        len(line.text.strip()) > max(end - start for start, end, _ in line.spans) for line in marked
    )
    if not marked or (not has_prose and any(line.unpaired for line in lines)):
        return False
    if 2 * sum(bool(_HAS_A_TAG(line.text)) for line in lines) > len(lines):
        return False
    header = delimited.find_header(
        source, lambda names: not _COLUMN_NAMES.isdisjoint(map(normal, names)), spaces=False
    )
    return header is None or header.line != source.sample[0][0] or bool(lines[0].spans)


def read(source: Source, reading: Reading) -> Iterator[Batch]:
    closed: set[str] = set()
    unpaired: list[tuple[int, str]] = []
    for numbers, lines in source.filled_batches():
        batch, documents, spans = Batch(), list[dict[str, Any]](), []
        attributes: list[dict[str, str]] = []
        for number, line in zip(numbers, lines, strict=True):
            if _AROUND_DOCUMENTS(line):
                batch.skipped.append(("Lines that only open or close a document were left out.", number))
                continue
            found = unmark(line)
            closed.update(re.findall(r"</([^<>\s]+)", line))
            unpaired += [(number, mark) for mark in found.unpaired]
            place = {"owner": len(documents), "line": number}
            spans += [place | {"start": start, "end": end, "type": kind} for start, end, kind in found.spans]
            attributes += found.attributes
            documents.append({"line": number, "text": found.text})
        batch.documents, batch.spans = columns_of(documents), columns_of(spans)
        _read_attributes(columns_of(attributes), reading, batch)
        yield batch
    yield _unpaired(unpaired, closed)


def _read_attributes(attributes: Columns, reading: Reading, batch: Batch) -> None:
    """`--field` may name one as the type or the id. Any other could be either."""
    has_types = not attributes.keys().isdisjoint(TYPE_ATTRIBUTES)
    for name in ("type", "entity_id"):
        if (key := reading.fields.get(name, "").lower()) in attributes:
            own = attributes.pop(key)
            batch.spans[name] = coalesce(own, batch.spans.get(name) or own)
            batch.fields[name] = key
            batch.fields_found.add(name)
    for key in sorted(attributes.keys() - {*TYPE_ATTRIBUTES, "id"}):
        batch.unread.add(key)
        field = "entity_id" if holds_links(key, attributes[key]) else None if has_types else "type"
        if field and field not in batch.fields_found:
            batch.suspects.append(Unread(key, field, sum(present(attributes[key]))))


def _unpaired(marks: list[tuple[int, str]], closed: set[str]) -> Batch:
    """A tag that closes nowhere in the file is a word, such as `<URL>`. Any other lacks its partner."""
    batch, places = Batch(), []
    for number, mark in marks:
        if not mark.startswith("<") or mark.strip("</>").split()[0] in closed:
            cause = f"the mark {brief(mark)} has no partner on its line."
            batch.errors.append(
                InputError(cause, "Close each mark, and keep a document on one line.", line=number)
            )
        else:
            places.append(f"line {number}: {brief(mark)}")
    message = "Tags that are never closed mark nothing, and were read as text."
    batch.notices += notice("skipped-record", None, message, places, len(places))
    return batch


FORMAT = Format("inline", sniff, read, unit="char")
