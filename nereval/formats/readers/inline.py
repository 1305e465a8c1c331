"""A document a line, with its entities marked in the text."""

import re
from collections.abc import Iterator
from typing import Any

from nereval.files import delimited, json_stream
from nereval.files.source import Source
from nereval.formats.shared.asked_keys import asked_columns
from nereval.formats.shared.contents import holds_links
from nereval.formats.shared.format import Batch, Format
from nereval.formats.shared.marks import Marked, unmark
from nereval.formats.shared.vocabulary import TEXT_TABLE_COLUMNS, TYPE_ATTRIBUTES, normal
from nereval.model.columns import Columns, coalesce, columns_of, present
from nereval.model.notice import notice
from nereval.model.problems import InputError, brief
from nereval.model.unread import Unread
from nereval.options.settings import Reading

_AROUND_DOCUMENTS = re.compile(r"\s*(?:</?(?:DOC|TEXT|TXT|p|s)\b[^<>]*>|<(DOC\w+)>[^<>]*</\1>)\s*").fullmatch
"""The lines that MUC's and OntoNotes' files have between their sentences."""
_HAS_A_TAG = re.compile(r"[\s,;](?:O|[BIESLU]-\S+)\s*$|\t(?:O|[BI]-\S+)\t").search
"""A token of a tag file may hold marks too."""
_OTHER_LANGUAGE = re.compile(r"<[?!]|<html|version:|nlu:|## intent:", re.IGNORECASE).match
"""How an XML document, a web page or one of Rasa's training files opens."""
_is_count = re.compile("[0-9]{1,9}").fullmatch
_CUTS = ("s_off", "e_off")
"""How many characters at the start, and at the end, of one of OntoNotes' marks are not the entity's."""


def sniff(source: Source, reading: Reading) -> bool:
    if json_stream.is_json(source) or _OTHER_LANGUAGE(source.opening):
        return False
    lines = [unmark(line) for _, line in source.sample if not _AROUND_DOCUMENTS(line)]
    if not any(line.spans for line in lines) or _are_other_xml(lines):
        return False
    if 2 * sum(1 for line in lines if _HAS_A_TAG(line.text)) > len(lines):
        return False
    return bool(lines[0].spans) or not _opens_with_header(source)


def _are_other_xml(lines: list[Marked]) -> bool:
    """In XML of another kind, each element fills its line, and others stay open across lines."""
    has_prose = any(_has_unmarked_text(line) for line in lines if line.spans)
    return not has_prose and any(line.unpaired for line in lines)


def _has_unmarked_text(line: Marked) -> bool:
    longest_span = max(end - start for start, end, _ in line.spans)
    return len(line.text.strip()) > longest_span


def _opens_with_header(source: Source) -> bool:
    header = delimited.find_header(
        source, lambda names: not TEXT_TABLE_COLUMNS.isdisjoint(map(normal, names)), spaces=False
    )
    first_line, _ = source.sample[0]
    return header is not None and header.line == first_line


def read(source: Source, reading: Reading) -> Iterator[Batch]:
    closed: set[str] = set()
    unpaired: list[tuple[int, str]] = []
    for numbers, lines in source.filled_batches():
        batch = Batch()
        documents: list[dict[str, Any]] = []
        spans = []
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
        batch.documents = columns_of(documents)
        batch.spans = columns_of(spans)
        _apply_cuts(attributes, batch)
        _read_attributes(columns_of(attributes), reading, batch)
        yield batch
    yield _unpaired(unpaired, closed)


def _apply_cuts(attributes: list[dict[str, str]], batch: Batch) -> None:
    """OntoNotes marks whole tokens, and says with `S_OFF` and `E_OFF` which part of them is meant."""
    starts, ends = list(batch.spans.get("start", ())), list(batch.spans.get("end", ()))
    places = []
    for row, own in enumerate(attributes):
        cuts = [own.get(name, "0") for name in _CUTS]
        if cuts == ["0", "0"]:
            continue
        line = batch.spans["line"][row]
        if all(map(_is_count, cuts)) and sum(map(int, cuts)) < ends[row] - starts[row]:
            starts[row] += int(cuts[0])
            ends[row] -= int(cuts[1])
            places.append(f"line {line}")
        else:
            cause = f"S_OFF and E_OFF are {brief(cuts[0])} and {brief(cuts[1])}, which do not fit the mark."
            remedy = "Give how many characters at its start and at its end are not part of the entity."
            batch.errors.append(InputError(cause, remedy, line=line))
    if places:
        batch.spans |= {"start": starts, "end": ends}
    message = "Marks were narrowed by the characters that their S_OFF and E_OFF leave out."
    batch.notices += notice("realigned", None, message, places, len(places))


def _read_attributes(attributes: Columns, reading: Reading, batch: Batch) -> None:
    """`--field` may name one as the type or the id. Any other could be either."""
    batch.spans |= asked_columns(attributes, reading.span_keys)
    has_types = not attributes.keys().isdisjoint(TYPE_ATTRIBUTES)
    classes = zip(attributes.get("class", ()), batch.spans.get("type", ()), strict=False)
    are_classes_types = all(not own or own.strip() == kind for own, kind in classes)
    known = {*TYPE_ATTRIBUTES, *_CUTS, "id", *(["class"] if are_classes_types else [])}
    for name in ("type", "entity_id"):
        key = reading.fields.get(name, "").lower()
        if key in attributes:
            own = attributes.pop(key)
            batch.spans[name] = coalesce(own, batch.spans.get(name) or own)
            batch.fields[name] = key
            batch.fields_found.add(name)
    for key in sorted(attributes.keys() - known):
        batch.unread.add(key)
        field = "entity_id" if holds_links(key, attributes[key]) else "type"
        is_settled = field in batch.fields_found or (field == "type" and has_types)
        if not is_settled:
            batch.suspects.append(Unread(key, field, sum(present(attributes[key]))))


def _unpaired(marks: list[tuple[int, str]], closed: set[str]) -> Batch:
    """A tag that closes nowhere in the file is a word, such as `<URL>`. Any other lacks its partner."""
    batch = Batch()
    places = []
    for number, mark in marks:
        is_word = mark.startswith("<") and _tag_name(mark) not in closed
        if not is_word:
            cause = f"the mark {brief(mark)} has no partner on its line."
            remedy = "Close each mark, and keep a document on one line."
            batch.errors.append(InputError(cause, remedy, line=number))
        else:
            places.append(f"line {number}: {brief(mark)}")
    message = "Tags that are never closed mark nothing, and were read as text."
    batch.notices += notice("skipped-record", None, message, places, len(places))
    return batch


def _tag_name(tag: str) -> str:
    return tag.strip("</>").split()[0]


FORMAT = Format("inline", sniff, read, unit="char")
