"""BioC, as XML or JSON: documents of passages, with annotations at offsets into the whole document."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, repeat
from typing import Any

from nereval.files import json_stream, xml_stream
from nereval.files.source import Source
from nereval.files.xml_stream import Element
from nereval.formats.readers import pubtator
from nereval.formats.shared.contents import holds_links
from nereval.formats.shared.format import Batch
from nereval.formats.shared.passages import Passage, Quote, TextBuilder
from nereval.formats.shared.vocabulary import names_an_answer
from nereval.model.annotations import Unit
from nereval.model.columns import Columns, coalesce, columns_of
from nereval.model.notice import notice
from nereval.model.problems import InputError, brief
from nereval.model.unread import Unread
from nereval.model.values import to_whole
from nereval.options.settings import Reading

_ROOT = re.compile(
    r"(?:\s|<\?[^>]*>|<!--.*?-->|<!DOCTYPE[^>\[]*(?:\[.*?\]\s*)?>)*+<collection[\s>/]", re.DOTALL
).match
_INFONS = {"type": ("type",), "entity_id": ("identifier", "mesh"), "score": ("score",), "annotator": ()}
"""The usual infons of each field. An `annotator` infon mostly says who added to one shared set."""
_NAMES_AN_ID = re.compile(r"(?:\b|_)(?:id|gene|taxonomy|concept)$", re.IGNORECASE).search
_LINE = "nereval:line"


@dataclass
class _Collection:
    documents: list[dict[str, Any]] = field(default_factory=list)
    passages: list[list[Passage]] = field(default_factory=list)
    spans: list[dict[str, Any]] = field(default_factory=list)
    infons: list[dict[str, Any]] = field(default_factory=list)
    """Each span's."""


def sniff(source: Source, reading: Reading) -> bool:
    if source.opening.startswith("<"):
        return bool(_ROOT("".join(line for _, line in source.sample)[:20_000]))
    return any(next(_json_documents(record), None) for record in json_stream.first_records(source)[:1])


def _json_documents(record: Any) -> Iterator[Any]:
    """A record is a document, or a collection; PubTator 3 names the list of documents after itself."""
    if not isinstance(record, dict):
        return
    if isinstance(passages := record.get("passages"), list):
        if all(isinstance(passage, dict) and "offset" in passage for passage in passages):
            yield record
    elif isinstance(documents := record.get("documents", record.get("PubTator3")), list):
        yield from documents if any(isinstance(one, dict) and "passages" in one for one in documents) else ()


def _as_json(element: Element) -> dict[str, Any]:
    """An element as BioC's JSON has it."""
    lists = {
        f"{name}s": list(map(_as_json, element.all(name))) for name in ("passage", "sentence", "annotation")
    }
    return {
        _LINE: element.line,
        **{name: element.text_of(name) for name in ("id", "offset", "text")},
        "infons": {infon.attributes.get("key", ""): infon.text for infon in element.all("infon")},
        "locations": [location.attributes for location in element.all("location")],
        "relations": element.all("relation"),
        **lists,
    }


def _documents(source: Source, batch: Batch) -> Iterator[tuple[int, Any]]:
    if source.opening.startswith("<"):
        elements = xml_stream.children_of_root(source)
        yield from ((element.line, _as_json(element)) for element in elements if element.name == "document")
        return
    for parsed in json_stream.records(source):
        batch.errors += parsed.errors
        for line, record in zip(parsed.lines, parsed.records, strict=True):
            yield from ((line, document) for document in list(_json_documents(record)) or [record])


def read(source: Source, reading: Reading) -> Iterator[Batch]:
    batch, found = Batch(), _Collection()
    for line, document in _documents(source, batch):
        try:
            _add_document(document, line, reading, found, batch)
        except InputError as error:
            batch.errors.append(error.at(None, line))
        if len(batch.errors) >= reading.most_errors:
            break
    if not batch.errors:
        texts = _texts(found, reading, batch)
        batch.documents, batch.spans = columns_of(found.documents) | {"text": texts}, columns_of(found.spans)
        batch.spans |= _labels(columns_of(found.infons), reading, batch)
    yield batch


def _parts(holder: Any, key: str) -> list[Any]:
    parts = holder.get(key) or []
    if not isinstance(parts, list) or not all(isinstance(part, dict) for part in parts):
        raise InputError(f"{key} is {brief(parts)}.", "Write a list of objects, as BioC does.")
    return parts


def _infons(holder: Mapping[str, Any]) -> dict[str, Any]:
    if not isinstance(infons := holder.get("infons") or {}, dict):
        raise InputError(f"infons is {brief(infons)}.", "Write an object, as BioC does.")
    return infons


def _add_document(document: Any, line: int, reading: Reading, found: _Collection, batch: Batch) -> None:
    if not isinstance(document, dict) or "passages" not in document:
        raise InputError(f"{brief(document)} is not a BioC document.", "Give it an id and passages.")
    passages = _parts(document, "passages")
    sentences = [sentence for passage in passages for sentence in _parts(passage, "sentences")]
    with_text = [part for p in passages for part in ([p] if p.get("text") else _parts(p, "sentences"))]
    own = [
        Passage(to_whole(part.get("offset"), "offset"), str(part["text"]), part.get(_LINE, line))
        for part in with_text
        if part.get("text")
    ]
    for holder in (document, *passages, *sentences):
        if holder.get("relations"):
            batch.skipped.append(("Relations were left out.", holder.get(_LINE, line)))
        for annotation in _parts(holder, "annotations"):
            at, infons = annotation.get(_LINE, line), dict(_infons(annotation))
            if infons.pop("CompositeRole", None) == "IndividualMention":
                batch.skipped.append(("The parts of composite mentions were left out.", at))
            elif not (locations := _parts(annotation, "locations")):
                batch.skipped.append(("Annotations without a location were left out.", at))
            else:
                span = {"line": at, "owner": len(found.documents), "text": annotation.get("text")}
                found.spans.append(span | {"fragments": _pieces(locations, at)})
                found.infons.append(infons)
    meta = {key: value for key, value in _infons(document).items() if isinstance(value, str | int | float)}
    found.documents.append({"line": line, "docid": document.get("id") or None, "meta": meta})
    found.passages.append(own)


def _pieces(locations: list[Any], line: int) -> list[tuple[int, int]]:
    try:
        places = [
            [to_whole(location.get(name), name) for name in ("offset", "length")] for location in locations
        ]
    except InputError as error:
        raise InputError(error.cause, "Give each location an offset and a length.", line=line) from None
    return [(offset, offset + length) for offset, length in places]


def _labels(infons: Columns, reading: Reading, batch: Batch) -> Columns:
    """The fields that the annotations' infons give. The other infons are accounted for."""
    labels: Columns = {}
    for name, usual in _INFONS.items():
        named = [key for key in infons if key.lower() == reading.fields.get(name, "").lower()]
        batch.fields_found |= {name} if named else set()
        for key in named or [key for word in usual for key in infons if key.lower() == word]:
            labels[name] = coalesce(labels.get(name), infons.pop(key))
            batch.fields.setdefault(name, key)
    for key, column in infons.items():
        batch.unread.add(key)
        values = [value for value in column if value is not None]
        if (holds_links(key, values) or _NAMES_AN_ID(key)) and "entity_id" not in batch.fields_found:
            # An id from another database, beside the one that was read, is no further annotation.
            pairs = zip(column, labels.get("entity_id", repeat(None)), strict=False)
            if lacking := sum(bool(value) and not read for value, read in pairs):
                batch.suspects.append(Unread(key, "entity_id", lacking))
        elif "type" not in labels or (names_an_answer(key) and "type" not in batch.fields_found):
            batch.suspects.append(Unread(key, "type", len(values), differs=names_an_answer(key)))
    return labels


def _texts(found: _Collection, reading: Reading, batch: Batch) -> list[str | None]:
    """BioC's specification counts bytes, and most files count code points. The stated texts tell which."""
    units: list[Unit] = [reading.unit if reading.unit in ("byte", "utf16") else "char"]
    if reading.unit is None and not all(passage.text.isascii() for passage in chain(*found.passages)):
        units.append("byte")
    quotes: list[list[Quote]] = [[] for _ in found.documents]
    for span in found.spans:
        if isinstance(span["text"], str) and len(span["fragments"]) == 1:
            [(start, end)] = span["fragments"]
            quotes[span["owner"]].append(Quote(start, end, span["text"]))
    attempts = {units[0]: list(map(TextBuilder(units[0]).fitted, found.passages, quotes))}
    for unit in units[1:]:
        with suppress(InputError):
            attempts[unit] = list(map(TextBuilder(unit).fitted, found.passages, quotes))
    unit = max(attempts, key=lambda unit: sum(text.quoted for text in attempts[unit]))
    batch.units.append((unit, 1))
    pairs = zip(found.documents, attempts[unit], strict=True)
    moved = [f"line {document['line']}" for document, text in pairs if text.moved]
    message = "The annotations show that passages follow each other after one space, whatever their offsets."
    batch.notices += notice("realigned", None, message, moved, len(moved))
    return [text.text or None for text in attempts[unit]]


FORMAT = replace(pubtator.FORMAT, name="bioc", sniff=sniff, read=read, unit=None)
