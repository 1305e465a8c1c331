"""Span records: one at a time in any shape, or a batch of plain ones by column."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, repeat
from typing import Any

from nereval.formats.builder import Builder
from nereval.formats.records.layout import SPAN_LISTS, TAG_LISTS, Layout
from nereval.formats.records.lists import is_list, is_number
from nereval.model.corpus import Document
from nereval.model.problems import InputError, brief
from nereval.model.span import FIELDS, Span
from nereval.model.values import to_text
from nereval.tags import is_tag

TUPLE = FIELDS[:5]
TELLING = frozenset((*SPAN_LISTS, *TAG_LISTS, "answer"))
"""Keys that may make a record something other than a plain span."""


def span_fields(span: Span) -> dict[str, Any]:
    """A span's values by field."""
    return {name: value for name in FIELDS[:-1] if (value := getattr(span, name)) is not None}


class SpanReader:
    """Hands spans to a builder. Those inside documents wait for `flush`, so that they too come in batches."""

    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        self._fields = builder.fields
        self._waiting: list[tuple[int, Document, Any]] = []

    def columns(self, records: list[Any], names: Sequence[str]) -> dict[str, list[Any]] | None:
        """Plain objects, or tuples of those fields, by column. None if they are anything else."""
        kinds = set(map(type, records))
        if kinds == {dict}:
            return self._object_columns(records)
        sizes = set(map(len, records)) if kinds <= {list, tuple} else set()
        if len(sizes) != 1 or not names.index("end") < min(sizes) <= len(names):
            return None
        return dict(zip(names, map(list, zip(*records, strict=True)), strict=False))

    def _object_columns(self, records: list[dict[Any, Any]]) -> dict[str, list[Any]] | None:
        keys, written = list(records[0]), list(chain.from_iterable(records))
        uniform = written == keys * len(records)
        keys = keys if uniform else list(dict.fromkeys(written))
        layout = self._fields.layout(tuple(keys), on_span=True)
        fields = {name: layout.column(name) for name in layout.paths}
        rest = {name for _, name in layout.rest}
        if None in fields.values() or "span" in fields or not fields.keys() >= {"start", "end"}:
            return None
        if not rest.isdisjoint(TELLING) or rest >= {"entity", "index"}:
            return None
        self._builder.unread.update(rest)
        if not uniform:
            return {name: list(map(dict.get, records, repeat(key))) for name, key in fields.items()}
        values = list(chain.from_iterable(map(dict.values, records)))
        return {name: values[keys.index(key) :: len(keys)] for name, key in fields.items()}

    def within(self, line: int, document: Document, value: Any) -> None:
        """Take a document's spans: a list, or lists by type."""
        if not is_list(value) and not isinstance(value, Mapping):
            raise InputError(
                f"the spans are {brief(value)}, not a list.", "Name the list with --field spans=KEY."
            )
        if value:
            self._waiting.append((line, document, value))

    def flush(self) -> None:
        """Read the spans that wait."""
        waiting, self._waiting = self._waiting, []
        if waiting and not self._flush_columns(waiting):
            for line, document, value in waiting:
                inherited = {"docid": document.docid, "annotator": document.annotator}
                try:
                    for kind, items in value.items() if isinstance(value, Mapping) else [(None, value)]:
                        group = [] if items is None else items if is_list(items) else [items]
                        self._items(line, group, inherited | {"type": kind})
                except InputError as error:
                    self._builder.fail(error, line)

    def _flush_columns(self, waiting: list[tuple[int, Document, Any]]) -> bool:
        columns = self.columns([item for _, _, value in waiting for item in value], TUPLE[1:])
        if columns is None or "annotator" in columns:
            return False
        owners = [(line, d.docid, d.annotator) for line, d, value in waiting for _ in value]
        lines, columns["docid"], annotators = map(list, zip(*owners, strict=True))
        return self._builder.columns(lines, columns | ({"annotator": annotators} if any(annotators) else {}))

    def _items(self, line: int, items: Iterable[Any], inherited: dict[str, Any]) -> None:
        for item in items:
            if isinstance(item, Span):
                item = span_fields(item)
            if isinstance(item, Mapping):
                self._fields.note(item)
                self.one(line, item, self._fields.layout(tuple(item), on_span=True), inherited)
            elif isinstance(item, str):
                self._builder.mention(line, inherited | {"text": item})
            elif is_list(item) and len(item) == 2 and isinstance(item[1], str) and not is_number(item[1]):
                self._builder.mention(line, inherited | {"text": item[0], "type": item[1]})
            elif is_list(item) and 2 <= len(item) <= 4:
                self._builder.span(line, inherited | dict(zip(TUPLE[1:], item, strict=False)))
            else:
                raise InputError(f"{brief(item)} is not a span.", "Write [start, end, type], or an object.")

    def one(self, line: int, record: Mapping[Any, Any], layout: Layout, inherited: dict[str, Any]) -> None:
        """Read one span object, which may be a string without offsets."""
        raw = inherited | layout.values(record)
        if "docid" in inherited:
            raw["docid"] = inherited["docid"]
        for key, name in layout.rest:
            if name == "answer" and record[key] in ("reject", "ignore"):
                self._builder.skip("Spans that were rejected or ignored were left out.", line)
                return
            self._builder.unread.add(name)
            if name == "entity" and "index" in record and not raw.get("type") and is_tag(str(record[key])):
                raise InputError(
                    "these are a pipeline's word pieces, not entities.",
                    'Run the pipeline with aggregation_strategy="simple" or "first".',
                )
        if (extent := raw.pop("span", None)) is not None and "start" not in raw:
            if is_list(extent) and len(extent) == 2:
                raw["start"], raw["end"] = extent
            else:
                raw.setdefault("text", extent)
        kinds = raw.pop("type", None)
        unplaced = not raw.keys() & {"start", "end", "fragments"} and to_text(raw.get("text"))
        add = self._builder.mention if unplaced else self._builder.span
        for kind in (kinds or [None]) if is_list(kinds) else [kinds]:
            add(line, raw | {"type": kind})
