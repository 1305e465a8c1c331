"""Span or document? Every reader of records asks here.

The answer rests on what a reader has to go by: a table's header, a batch of records, or a value that was
found inside an object.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from nereval.formats.detection.field_names import FieldNames, KeyMap
from nereval.formats.detection.token_lists import is_token_list, is_word_piece
from nereval.formats.shared.contents import (
    holds_records,
    holds_spans,
    is_container,
    is_list,
    is_number,
    types_in,
)
from nereval.formats.shared.dotted_paths import follow
from nereval.formats.shared.shapes import Shape
from nereval.formats.shared.vocabulary import (
    CLASSES_OR_ANNOTATIONS,
    ON_SPAN,
    ONLY_ANNOTATIONS,
    USUAL_LISTS,
    names_an_answer,
    names_sentences,
    normal,
)
from nereval.model.arguments import Argument
from nereval.model.problems import UnknownShapeError, brief
from nereval.model.span import IDENTITY, Span
from nereval.options.settings import Reading
from nereval.tags import OUTSIDE, is_tag, looks_like_tag

_GLINER_KEYS = frozenset(("start", "end", "text", "label"))
_PRESIDIO_KEYS = frozenset(("entity_type", "start", "end", "score"))


class Form(Enum):
    """How a record is written."""

    OBJECT = auto()
    """A span or a document, as its keys show."""
    SPAN = auto()
    """A `Span`."""
    SPAN_TUPLE = auto()
    SPAN_LIST = auto()
    """A document that is a list of spans."""
    TAG_LIST = auto()
    """A document that is a list of tags."""
    TOKEN_LIST = auto()
    """A document that is a list of tagged tokens."""
    TEXT_AND_OBJECT = auto()
    """A document as spaCy's `[text, {...}]`."""
    REPLY = auto()
    """A document that is a model's reply."""


def usual_shape() -> str:
    """The remedy for a record that is neither a span nor a document."""
    example = '{"docid": "d", "start": 0, "end": 3, "type": "PER"}'
    return f"Write a span as {example}, or name your keys with {Argument('field')}."


@dataclass(frozen=True, slots=True)
class RecordKinds:
    """The decisions for one input."""

    names: FieldNames
    reading: Reading

    @classmethod
    def of(cls, reading: Reading) -> "RecordKinds":
        """The decisions before any record has been seen."""
        return cls(FieldNames.of(reading), reading)

    def as_span(self, keys: Iterable[Any]) -> KeyMap:
        return self.names.key_map(keys, on_span=True)

    def as_document(self, keys: Iterable[Any]) -> KeyMap:
        return self.names.key_map(keys, on_span=False)

    # By the keys alone, as in a table's header.

    def has_start(self, keys: Iterable[Any]) -> bool:
        """Whether one of the keys is a span's start."""
        return self.as_span(keys).has("start")

    def is_header_of_spans(self, keys: Sequence[str]) -> bool:
        """Whether a header is that of a span a row."""
        span = self.as_span(keys)
        has_place = sum(map(span.has, ("docid", "start", "end"))) >= 2 or span.has("docid", "span")
        has_string = span.has("docid", "text") and span.has_any("type", "entity_id")
        return has_place or has_string

    def could_be_spans_rather_than_tokens(self, keys: Sequence[str]) -> bool:
        """Whether rows with a label each could be spans, or strings with their documents and types."""
        span = self.as_span(keys)
        return span.has("start", "end") or span.has("docid", "text", "type")

    def could_be_header_of_documents(self, keys: Sequence[str]) -> bool:
        """Whether a header could be that of a document a row."""
        document = self.as_document(keys)
        has_lists = any(name in USUAL_LISTS or names_an_answer(key) for key, name in document.rest)
        return self.names.has_answer(keys) or (has_lists and bool(document.paths))

    # By a batch of records.

    def form_of(self, record: Any) -> Form:
        """How a record is written. One of no known form is an error."""
        if isinstance(record, Mapping):
            return Form.OBJECT
        if self.names.is_reply:
            return Form.REPLY
        if isinstance(record, Span):
            return Form.SPAN
        if not is_list(record):
            raise UnknownShapeError(f"{brief(record)} is neither a span nor a document.", usual_shape())
        if _is_text_and_object(record):
            return Form.TEXT_AND_OBJECT
        if self._is_span_tuple(record):
            if len(record) > len(IDENTITY):
                raise UnknownShapeError(
                    f"the span has {len(record)} items.", f"Write [{', '.join(IDENTITY)}]."
                )
            return Form.SPAN_TUPLE
        if not record:
            return Form.SPAN_LIST
        if not holds_records(record):
            return Form.TAG_LIST
        return Form.TOKEN_LIST if is_token_list(record) else Form.SPAN_LIST

    def _is_span_tuple(self, row: Sequence[Any]) -> bool:
        if len(row) < 3 or not isinstance(row[0], (str, int, float)):
            return False
        docid, start, end = row[:3]
        if type(start) is not int or type(end) is not int:
            if isinstance(docid, str) and is_tag(docid):
                return is_number(start) and is_number(end)
            return is_number(start) or is_number(end)
        if type(docid) is not int or types_in(row) != {int}:
            return True
        # A row of nothing but integers may be tags too.
        return len(row) == 3 and not self.reading.tag_names and 0 <= start < end

    def have_lists(self, shape: Shape) -> list[bool]:
        """Which objects have a list of spans or tags, and so are documents whatever else they have."""
        found = [self.names.has_answer(shape.columns)] * len(shape.positions)
        for key, name in self.as_document(shape.columns).rest:
            values = shape.columns[key]
            if name in USUAL_LISTS and types_in(values) & {list, tuple, dict}:
                found = [
                    has_list or _is_annotation_list(name, value)
                    for has_list, value in zip(found, values, strict=True)
                ]
        return found

    def are_spans(self, shape: Shape, *, file_has_lists: bool) -> list[bool]:
        """Which objects are spans: those with offsets, and those that name an entity and are no document."""
        size = len(shape.positions)
        if self.reading.role == "texts":
            return [False] * size
        span = self.as_span(shape.columns)
        if span.has_any("start", "end", "span", "fragments"):
            return [not has_list for has_list in self.have_lists(shape)]
        if file_has_lists or self.as_document(shape.columns).has("tokens"):
            return [False] * size
        have_lists = self.have_lists(shape)
        if all(have_lists):
            return [False] * size
        fields = span.values(shape.columns)
        docids, types, ids = (fields.get(name, [None] * size) for name in ("docid", "type", "entity_id"))
        return [
            not has_list and docid is not None and (isinstance(kind, str) or entity_id is not None)
            for has_list, docid, kind, entity_id in zip(have_lists, docids, types, ids, strict=True)
        ]

    def are_one_texts_spans(self, records: Sequence[Any]) -> bool:
        """Whether a list is what a Hugging Face pipeline, GLiNER or Presidio returns for a single text."""
        first = records[0] if records else None
        if not isinstance(first, dict) or self.names.own_path("docid", first):
            return False
        if first.keys() - {"score"} == _GLINER_KEYS:
            return True
        has_their_keys = "entity_group" in first or is_word_piece(first) or first.keys() >= _PRESIDIO_KEYS
        return has_their_keys and set(map(normal, first)).isdisjoint(ON_SPAN["docid"])

    # By one value inside an object, which may be no record at all.

    def is_list_key(self, key: Any) -> bool:
        """Whether a key is a usual one for a document's spans or tags, or the user's own."""
        is_own = any(self.names.own_path(kind, [key]) for kind in ("spans", "tags"))
        return is_own or normal(key) in USUAL_LISTS

    def field_keys(self, record: Mapping[Any, Any]) -> dict[str, Any]:
        """The key of each field that an object would have as a span or as a document."""
        return self.as_span(record).top_keys() | self.as_document(record).top_keys()

    def is_one_record(self, value: Mapping[Any, Any]) -> bool:
        """Whether an object is itself one span or one document, and no wrapper around records."""
        if not self.names.is_reply and self.names.own_path("response", value):
            return True
        if any(self._leads_to_a_list(kind, value) for kind in ("spans", "tags")):
            return True
        fields = {name: value[key] for name, key in self.field_keys(value).items()}
        if is_number(fields.get("start")) or isinstance(fields.get("text"), str):
            return True
        if "docid" in fields and is_list(fields.get("fragments")) and not is_container(fields["docid"]):
            return True
        if is_list(fields.get("tokens")) and not holds_records(fields["tokens"]):
            # With a sentence's number for each token, these are the columns of a token table.
            return not any(is_list(inner) and names_sentences(normal(key)) for key, inner in value.items())
        lists = [inner for key, inner in value.items() if self.is_list_key(key) and is_list(inner)]
        return any(holds_spans(inner) and not self.is_document(inner[0]) for inner in lists)

    def _leads_to_a_list(self, kind: str, value: Mapping[Any, Any]) -> bool:
        """Whether the user's own path for the spans or tags leads on from one of an object's keys."""
        path = self.names.own_path(kind, value)
        return path is not None and len(path) > 1 and is_list(follow(value, path))

    def is_document(self, item: Any) -> bool:
        """Whether a value is a document object."""
        if not isinstance(item, Mapping):
            return False
        document = self.as_document(item)
        if document.has("tokens") or any(self._holds_annotations(*pair) for pair in item.items()):
            return True
        if not document.paths or self.as_span(item).has_any("start", "type", "entity_id"):
            return False
        return self.reading.role == "texts" or self.names.has_answer(item) or any(map(names_an_answer, item))

    def _holds_annotations(self, key: Any, value: Any) -> bool:
        if self.is_list_key(key) and _is_annotation_list(normal(key), value):
            return True
        return is_list(value) and (holds_spans(value) or are_sentence_tags(value))

    def is_listed_record(self, item: Any) -> bool:
        """Whether a list's item is a document, in any form, or a span that names its document."""
        if isinstance(item, Mapping):
            span = self.as_span(item)
            return self.is_document(item) or (span.has("docid") and span.has_any("start", "span", "text"))
        if not is_list(item) or not item:
            return False
        if _is_text_and_object(item):
            return True
        is_typed_span = len(item) > 3 and all(map(is_number, item[1:3])) and isinstance(item[3], str)
        are_numbered_tags = bool(self.reading.tag_names) and types_in(item) == {int}
        return is_typed_span or are_numbered_tags or are_annotations(item)


def may_be_more_than_a_span(key: Any) -> bool:
    """Whether a key could make a row with offsets a document, a rejected span, or one of two answers."""
    return normal(key) in USUAL_LISTS or names_an_answer(key)


def _is_text_and_object(row: Sequence[Any]) -> bool:
    return len(row) == 2 and isinstance(row[0], str) and isinstance(row[1], Mapping)


def _is_annotation_list(name: str, value: Any) -> bool:
    """Whether a key and its value mark a record as a document, even one that also has a start and an end."""
    if name in CLASSES_OR_ANNOTATIONS:
        return is_list(value) and (not value or holds_records(value))
    return name in ONLY_ANNOTATIONS and isinstance(value, list | tuple | dict)


def are_sentence_tags(items: Sequence[Any]) -> bool:
    """Whether a list is one document's tags."""
    if types_in(items) != {str}:
        return False
    labels = set(items)
    return all(map(looks_like_tag, labels)) and any(label == OUTSIDE or len(label) > 2 for label in labels)


def are_annotations(items: Sequence[Any]) -> bool:
    """Whether a list is one document's tags, tagged tokens or spans."""
    first = items[0]
    is_string_and_type = is_list(first) and len(first) == 2 and types_in(first) == {str}
    return are_sentence_tags(items) or holds_spans(items) or is_string_and_type or is_token_list(items)
