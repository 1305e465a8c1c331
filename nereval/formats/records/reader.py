"""Spans and documents from parsed records, whether JSON, table rows or Python objects."""

from collections.abc import Mapping, Sequence
from typing import Any

from nereval.formats.builder import Builder
from nereval.formats.records import lists
from nereval.formats.records.layout import Layout, follow
from nereval.formats.records.lists import Found, is_list, is_number
from nereval.formats.records.spans import TUPLE, SpanReader, span_fields
from nereval.model.corpus import UNITS
from nereval.model.problems import InputError, brief, listed
from nereval.model.span import Span
from nereval.model.values import to_whole
from nereval.tags import is_tag

MASKED = -100
_SCALARS = (str, int, float, bool)
_SHAPES = (
    'Write a span as {"docid": "d", "start": 0, "end": 3, "type": "PER"}, or name your keys with --field.'
)


class RecordReader:
    """Feeds records to a builder: span lines, document lines and their tuple forms."""

    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        self._fields = builder.fields
        self._reading = builder.reading
        self._spans = SpanReader(builder)
        self._has_lists: bool | None = None
        self._unnamed: InputError | None = None

    def feed(self, lines: Sequence[int], records: list[Any]) -> None:
        """Read one batch."""
        self._fields.prime(records)
        if self._has_lists is None:
            self._has_lists = any(isinstance(r, dict) and self._names_a_list(r) for r in records[:200])
        if records and not self._feed_columns(lines, records):
            for line, record in zip(lines, records, strict=True):
                try:
                    self._record(line, record)
                except InputError as error:
                    self._spans.flush()
                    self._builder.fail(error, line)
            self._spans.flush()
        self._builder.on_batch()

    def feed_spans(self, lines: Sequence[int], records: list[Any]) -> bool:
        """Read a later batch if it holds nothing but plain span lines. Otherwise nothing is read."""
        if self._has_lists is not False or not self._feed_columns(lines, records):
            return False
        self._builder.on_batch()
        return True

    def finish(self) -> None:
        """Refuse a file whose documents are all empty only because their annotations have another name."""
        if self._unnamed and not (self._has_lists or any(map(self._fields.chosen, ("spans", "tags")))):
            self._builder.fail(self._unnamed)

    def _feed_columns(self, lines: Sequence[int], records: list[Any]) -> bool:
        """The fast path, for a batch of nothing but plain span lines."""
        if self._has_lists or self._reading.role == "texts":
            return False
        if is_list(records[0]) and (self._reading.tag_names or not self._is_span_tuple(records[0])):
            return False
        columns = self._spans.columns(records, TUPLE)
        return columns is not None and "docid" in columns and self._builder.columns(lines, columns)

    def _names_a_list(self, record: Mapping[Any, Any]) -> bool:
        if any(self._fields.own_path(kind, record) for kind in ("spans", "tags")):
            return True
        rest = self._fields.layout(tuple(record), on_span=False).rest
        return any(lists.is_annotation_list(name, record[key]) for key, name in rest)

    def _record(self, line: int, record: Any) -> None:
        if isinstance(record, Span):
            self._builder.span(line, span_fields(record))
        elif isinstance(record, Mapping):
            self._object(line, record)
        elif is_list(record):
            self._array(line, record)
        else:
            raise InputError(f"{brief(record)} is neither a span nor a document.", _SHAPES)

    def _object(self, line: int, record: Mapping[Any, Any]) -> None:
        self._fields.note(record)
        layout = self._fields.layout(tuple(record), on_span=True)
        paths = layout.paths
        placed = "start" in paths or "end" in paths or "span" in paths or "fragments" in paths
        if self._reading.role == "texts" or self._names_a_list(record):
            self._document(line, record)
        elif placed or self._is_string_line(record, layout):
            self._spans.one(line, record, layout, {})
        else:
            self._document(line, record)

    def _is_string_line(self, record: Mapping[Any, Any], layout: Layout) -> bool:
        """Whether a record with no offsets names an entity, and is not a document with a class label."""
        if self._has_lists or "tokens" in self._fields.layout(tuple(record), on_span=False).paths:
            return False
        raw = layout.values(record)
        return "docid" in raw and (isinstance(raw.get("type"), str) or "entity_id" in raw)

    def _is_span_tuple(self, row: Any) -> bool:
        if len(row) < 3 or not isinstance(row[0], str | int | float) or not any(map(is_number, row[1:3])):
            return False
        if isinstance(row[0], str) and is_tag(row[0]) and not all(map(is_number, row[1:3])):
            return False
        numbers = all(type(item) is int for item in row)
        return not numbers or (len(row) == 3 and not self._reading.tag_names and 0 <= row[1] < row[2])

    def _array(self, line: int, row: Any) -> None:
        if len(row) == 2 and isinstance(row[0], str) and isinstance(row[1], Mapping):
            self._document(line, {"text": row[0], **row[1]})
        elif self._is_span_tuple(row):
            if len(row) > len(TUPLE):
                raise InputError(f"the span has {len(row)} items.", f"Write [{', '.join(TUPLE)}].")
            self._builder.span(line, dict(zip(TUPLE, row, strict=False)))
        elif not row:
            self._builder.document(None, line=line)
        elif not lists.holds_records(row):
            self._builder.document(None, tags=self._tags(row), line=line)
        elif all(map(_is_tagged_token, row)):
            self._document(line, {"tokens": [token for token, _ in row], "tags": [tag for _, tag in row]})
        else:
            self._spans.within(line, self._builder.document(None, line=line), row)

    def _document(self, line: int, record: Mapping[Any, Any]) -> None:
        """Read a document record, with its spans or tags."""
        layout = self._fields.layout(tuple(record), on_span=False)
        raw = layout.values(record)
        items = [(key, name, record[key]) for key, name in layout.rest]
        if isinstance(raw.get("text"), Mapping):
            items.append((str(layout.paths["text"][0][0]), "data", raw["text"]))
        text = _text(raw.get("text"))
        tokens = _tokens(raw.get("tokens"), text)
        found = None if self._reading.role == "texts" else self._annotations(record, items, tokens)
        if not (raw or found or any(name in lists.ONLY_ANNOTATIONS for _, name, _ in items)):
            raise InputError(f"none of the keys ({listed(record)}) is a known one.", _SHAPES)
        if not (found or self._has_lists or self._unnamed) and self._reading.role != "texts":
            doubt = lists.overlooked(raw, items, None if tokens is None else len(tokens))
            self._unnamed = doubt and doubt.at(self._builder.file, line)
        tags = self._tags(found.value) if found and found.kind == "tags" else None
        if tags is not None and tokens is not None and len(tags) != len(tokens):
            raise InputError(
                f"there are {len(tokens)} tokens and {len(tags)} tags.", "Give each token a tag."
            )
        meta = self._metadata(items, found)
        if meta.get("offsets") in UNITS:
            self._builder.set_unit(meta.pop("offsets"))
        document = self._builder.document(
            raw.get("docid"),
            text=text,
            tokens=tokens,
            tags=tags,
            meta=meta,
            annotator=raw.get("annotator"),
            skipped=meta.get("answer") in ("reject", "ignore"),
            line=line,
        )
        if found and found.kind == "spans":
            self._spans.within(line, document, found.value)

    def _metadata(self, items: list[tuple[Any, str, Any]], found: Found | None) -> dict[str, Any]:
        meta = {}
        for key, name, value in items:
            if isinstance(value, _SCALARS):
                meta[str(key)] = value
            elif name == "meta" and isinstance(value, Mapping):
                meta |= {str(inner): item for inner, item in value.items() if isinstance(item, _SCALARS)}
                if any(isinstance(item, list | dict) for item in value.values()):
                    self._builder.unread.add("lists and objects under meta")
            elif hasattr(value, "isoformat"):
                meta[str(key)] = value.isoformat()
            elif value and not (found and found.key.partition(".")[0] == key):
                self._builder.unread.add(name)
        return meta

    def _annotations(
        self, record: Mapping[Any, Any], items: list[tuple[Any, str, Any]], tokens: Any
    ) -> Found | None:
        for kind in ("spans", "tags"):
            path = self._fields.own_path(kind, record)
            if path and (value := follow(record, path)) is not None:
                self._has_lists = True
                return Found(str(path[0]), kind, value, True)
        if self._fields.chosen("spans") or self._fields.chosen("tags"):
            return None
        for key, name, value in items:
            if isinstance(value, str) and name in lists.ONLY_ANNOTATIONS:
                raise InputError(f"{brief(key)} is the string {brief(value)}.", "Parse it into a list first.")
        length = None if tokens is None else len(tokens)
        found = lists.choose(list(lists.candidates(items, length)), self._reading.flag("field"))
        if found:
            self._has_lists = True
        return found

    def _tags(self, row: Any) -> list[str | None]:
        if not is_list(row):
            raise InputError(f"the tags are {brief(row)}, not a list.", "Give one tag a token.")
        if set(map(type, row)) <= {str} and not (self._reading.tag_names and all(map(is_number, row))):
            return list(map(str.strip, row))
        return [self._tag(item) for item in row]

    def _tag(self, item: Any) -> str | None:
        names = self._reading.tag_names
        if isinstance(item, str) and not is_number(item):
            return item.strip()
        if not is_number(item):
            raise InputError(
                f"{brief(item)} is not a tag.", "Write tags as strings, with O outside entities."
            )
        number = to_whole(item, "a tag")
        if number == MASKED:
            return None
        if names is None and self._reading.plain_labels:
            return str(number)
        if names is None:
            raise InputError("the tags are numbers.", "Name them in order, as in --tag-names O,B-PER,I-PER.")
        if not 0 <= number < len(names):
            raise InputError(f"tag {number} has no name.", f"--tag-names has only {len(names)} names.")
        return names[number]


def _is_tagged_token(item: Any) -> bool:
    return (
        is_list(item) and len(item) == 2 and all(isinstance(part, str) for part in item) and is_tag(item[1])
    )


def _text(value: Any) -> str | None:
    if isinstance(value, Mapping):
        value = follow(value, ["text"])
    if value is not None and not isinstance(value, str):
        raise InputError(f"the text is {brief(value)}, not a string.", "Name its key with --field text=KEY.")
    return value


def _tokens(value: Any, text: str | None) -> list[str] | None:
    if value is None or type(value) is int:
        return None
    if not is_list(value):
        raise InputError(f"the tokens are {brief(value)}, not a list.", "Name them with --field tokens=KEY.")
    if set(map(type, value)) <= {str}:
        return list(value)
    return [_token(item, text) for item in value]


def _token(item: Any, text: str | None) -> str:
    if isinstance(item, Mapping):
        if "text" not in item and text is not None and item.keys() >= {"start", "end"}:
            return text[to_whole(item["start"], "start") : to_whole(item["end"], "end")]
        item = item.get("text", item)
    if not isinstance(item, str | int | float):
        raise InputError(f"{brief(item)} is not a token.", "Write tokens as strings.")
    return str(item)
