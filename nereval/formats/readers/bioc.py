"""BioC, as XML or JSON: documents of passages, with annotations at offsets into the whole document."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, repeat
from typing import Any

from nereval.files import json_stream, xml_stream
from nereval.files.source import Source
from nereval.files.xml_stream import Element
from nereval.formats.readers import pubtator
from nereval.formats.shared.asked_keys import asked_columns
from nereval.formats.shared.contents import holds_links
from nereval.formats.shared.format import Batch
from nereval.formats.shared.passages import Fitted, Passage, Quote, TextBuilder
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
"""The key under which an XML element keeps its line, once it has the form of BioC's JSON."""


@dataclass
class _Collection:
    """What has been read. The texts come last, since the whole file decides what the offsets count."""

    documents: list[dict[str, Any]] = field(default_factory=list)
    passages: list[list[Passage]] = field(default_factory=list)
    """Each document's."""
    spans: list[dict[str, Any]] = field(default_factory=list)
    infons: list[dict[str, Any]] = field(default_factory=list)
    """Each span's."""


def sniff(source: Source, reading: Reading) -> bool:
    if source.opening.startswith("<"):
        return bool(_ROOT("".join(line for _, line in source.sample)[:20_000]))
    records = json_stream.first_records(source)
    documents = _json_documents(records[0]) if records else []
    return bool(documents and documents[0])


def _json_documents(record: object) -> list[Any]:
    """A record is a document, or a collection; PubTator 3 names the list of documents after itself."""
    if not isinstance(record, dict):
        return []
    passages = record.get("passages")
    if isinstance(passages, list):
        have_offsets = all(isinstance(passage, dict) and "offset" in passage for passage in passages)
        return [record] if have_offsets else []
    documents = record.get("documents", record.get("PubTator3"))
    if isinstance(documents, list) and any(map(_is_document, documents)):
        return documents
    return []


def _is_document(value: object) -> bool:
    return isinstance(value, dict) and "passages" in value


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
            for document in _json_documents(record) or [record]:
                yield line, document


def read(source: Source, reading: Reading) -> Iterator[Batch]:
    batch = Batch()
    found = _Collection()
    for line, document in _documents(source, batch):
        try:
            _add_document(document, line, found, batch)
        except InputError as error:
            batch.errors.append(error.at(None, line))
        if len(batch.errors) >= reading.most_errors:
            break
    if not batch.errors:
        batch.documents = columns_of(found.documents) | {"text": _texts(found, reading, batch)}
        batch.spans = columns_of(found.spans) | _labels(columns_of(found.infons), reading, batch)
    yield batch


def _parts(holder: Any, key: str) -> list[Any]:
    parts = holder.get(key) or []
    if not isinstance(parts, list) or not all(isinstance(part, dict) for part in parts):
        raise InputError(f"{key} is {brief(parts)}.", "Write a list of objects, as BioC does.")
    return parts


def _infons(holder: Mapping[str, Any]) -> dict[str, Any]:
    infons = holder.get("infons") or {}
    if not isinstance(infons, dict):
        raise InputError(f"infons is {brief(infons)}.", "Write an object, as BioC does.")
    return infons


def _add_document(document: Any, line: int, found: _Collection, batch: Batch) -> None:
    if not _is_document(document):
        raise InputError(f"{brief(document)} is not a BioC document.", "Give it an id and passages.")
    passages = _parts(document, "passages")
    sentences = [sentence for passage in passages for sentence in _parts(passage, "sentences")]
    texts = list(_passages_with_text(passages, line))
    for holder in (document, *passages, *sentences):
        if holder.get("relations"):
            batch.skipped.append(("Relations were left out.", holder.get(_LINE, line)))
        for annotation in _parts(holder, "annotations"):
            _add_annotation(annotation, annotation.get(_LINE, line), found, batch)
    meta = {key: value for key, value in _infons(document).items() if isinstance(value, str | int | float)}
    found.documents.append({"line": line, "docid": document.get("id") or None, "meta": meta})
    found.passages.append(texts)


def _passages_with_text(passages: list[Any], line: int) -> Iterator[Passage]:
    """A passage has a text of its own, or else its sentences may."""
    for passage in passages:
        parts = [passage] if passage.get("text") else _parts(passage, "sentences")
        for part in parts:
            if part.get("text"):
                offset = to_whole(part.get("offset"), "offset")
                yield Passage(offset, str(part["text"]), part.get(_LINE, line))


def _add_annotation(annotation: Mapping[str, Any], line: int, found: _Collection, batch: Batch) -> None:
    """Add a span to the document that is being read."""
    infons = dict(_infons(annotation))
    if infons.pop("CompositeRole", None) == "IndividualMention":
        batch.skipped.append(("The parts of composite mentions were left out.", line))
        return
    locations = _parts(annotation, "locations")
    if not locations:
        batch.skipped.append(("Annotations without a location were left out.", line))
        return
    fragments = [_fragment(location, line) for location in locations]
    owner = len(found.documents)
    found.spans.append({"line": line, "owner": owner, "text": annotation.get("text"), "fragments": fragments})
    found.infons.append(infons)


def _fragment(location: Mapping[str, Any], line: int) -> tuple[int, int]:
    try:
        offset = to_whole(location.get("offset"), "offset")
        length = to_whole(location.get("length"), "length")
    except InputError as error:
        raise InputError(error.cause, "Give each location an offset and a length.", line=line) from None
    return offset, offset + length


def _labels(infons: Columns, reading: Reading, batch: Batch) -> Columns:
    """The fields that the annotations' infons give. The other infons are accounted for."""
    labels: Columns = {}
    for name, usual in _INFONS.items():
        named = _keys_spelt([reading.fields.get(name, "").lower()], infons)
        if named:
            batch.fields_found.add(name)
        for key in named or _keys_spelt(usual, infons):
            labels[name] = coalesce(labels.get(name), infons.pop(key))
            batch.fields.setdefault(name, key)
    for key, column in infons.items():
        batch.unread.add(key)
        batch.suspects += _suspects(key, column, labels, named=batch.fields_found)
    return labels | asked_columns(infons, reading.span_keys)


def _keys_spelt(words: Sequence[str], infons: Columns) -> list[str]:
    return [key for word in words for key in infons if key.lower() == word]


def _suspects(key: str, column: Sequence[object], labels: Columns, named: set[str]) -> list[Unread]:
    """An infon that was not read, if it could be the id or the type."""
    values = [value for value in column if value is not None]
    if "entity_id" not in named and (holds_links(key, values) or _NAMES_AN_ID(key)):
        # An id from another database, beside the one that was read, is no further annotation.
        pairs = zip(column, labels.get("entity_id", repeat(None)), strict=False)
        unlinked = sum(1 for value, entity_id in pairs if value and not entity_id)
        return [Unread(key, "entity_id", unlinked)] if unlinked else []
    is_answer = names_an_answer(key)
    if "type" not in labels or (is_answer and "type" not in named):
        return [Unread(key, "type", len(values), differs=is_answer)]
    return []


def _texts(found: _Collection, reading: Reading, batch: Batch) -> list[str | None]:
    """Each document's text. The batch learns what the offsets count."""
    unit, texts = _best_fit(found, reading)
    batch.units.append((unit, 1))
    pairs = zip(found.documents, texts, strict=True)
    moved = [f"line {document['line']}" for document, fitted in pairs if fitted.moved]
    message = "The annotations show that passages follow each other after one space, whatever their offsets."
    batch.notices += notice("realigned", None, message, moved, len(moved))
    return [fitted.text or None for fitted in texts]


def _best_fit(found: _Collection, reading: Reading) -> tuple[Unit, list[Fitted]]:
    """BioC's specification counts bytes, and most files count code points. The quoted texts tell which."""
    quotes = _quotes(found)

    def texts_in(unit: Unit) -> list[Fitted]:
        return list(map(TextBuilder(unit).fitted, found.passages, quotes))

    unit: Unit = reading.unit if reading.unit in ("byte", "utf16") else "char"
    texts = texts_in(unit)
    if reading.unit is None and not all(passage.text.isascii() for passage in chain(*found.passages)):
        with suppress(InputError):
            in_bytes = texts_in("byte")
            if sum(text.quoted for text in in_bytes) > sum(text.quoted for text in texts):
                return "byte", in_bytes
    return unit, texts


def _quotes(found: _Collection) -> list[list[Quote]]:
    """What each document's annotations say is at their offsets."""
    quotes: list[list[Quote]] = [[] for _ in found.documents]
    for span in found.spans:
        if isinstance(span["text"], str) and len(span["fragments"]) == 1:
            [(start, end)] = span["fragments"]
            quotes[span["owner"]].append(Quote(start, end, span["text"]))
    return quotes


FORMAT = replace(pubtator.FORMAT, name="bioc", sniff=sniff, read=read, unit=None)
