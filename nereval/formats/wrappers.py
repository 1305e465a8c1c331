"""Finding the records in one object: a list in it, its values by document, or a data frame's columns."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from nereval.formats.detection import lists, token_lists
from nereval.formats.detection.field_names import ANSWERS, FieldNames
from nereval.formats.shared.contents import holds_records, holds_spans, is_list, is_number
from nereval.formats.shared.dotted_paths import follow
from nereval.formats.shared.vocabulary import USUAL_LISTS, names_an_answer, names_sentences, normal
from nereval.formats.token_tables.headed import are_token_records
from nereval.model.problems import InputError, brief, listed
from nereval.model.unread import Unread
from nereval.options.settings import Reading
from nereval.tags import OUTSIDE, looks_like_tag

_LOOKED_AT = 50
"""How many items of a list show what it holds."""
_DEEPEST = 12


@dataclass(frozen=True, slots=True)
class Contents:
    """The records that were found, and where."""

    path: tuple[Any, ...]
    records: Sequence[Any]
    listed_at: tuple[Any, ...] | None = None
    """The keys that lead to the list or object with one value for each record, if there is one."""
    suspects: Sequence[Unread] = ()

    @property
    def name(self) -> str:
        return ".".join(map(str, self.path))


def unwrap(value: Any, reading: Reading) -> Contents | None:
    """The records in an object, or None if it is a record itself, or holds none."""
    if not isinstance(value, Mapping):
        return None
    finder = _Finder(FieldNames.of(reading), reading)
    if (path := reading.fields.get("documents")) and (named := finder.named(value, path)):
        return named
    if finder.is_record(value):
        return None
    found = list(finder.search(value, ()))
    if not found and finder.is_empty_run(value):
        found = [finder.by_document(value, ())]
    if len(found) > 1:
        names = [contents.name for contents in found]
        likely = max(names, key=lambda n: (names_an_answer(n) == (reading.role == "pred"), "test" in n))
        raise InputError(
            f"the object holds several lists of records: {listed(names)}.",
            f"Choose one, as in {reading.field_argument('documents', likely)}.",
        )
    if not found:
        return None
    is_settled = not reading.fields.keys().isdisjoint(ANSWERS)
    beside = [] if is_settled else list(_answers_beside(value, found[0].path))
    return Contents(found[0].path, found[0].records, found[0].listed_at, beside)


def _answers_beside(value: Mapping[Any, Any], path: tuple[Any, ...]) -> Iterator[Unread]:
    for depth, step in enumerate(path):
        for key, other in value.items():
            if key != step and names_an_answer(key) and isinstance(other, list | Mapping) and other:
                yield Unread(".".join(map(str, (*path[:depth], key))), "documents", len(other), differs=True)
        value = value[step]


@dataclass(frozen=True, slots=True)
class _Finder:
    names: FieldNames
    reading: Reading

    def named(self, value: Mapping[Any, Any], dotted: str) -> Contents | None:
        path = (dotted,) if dotted in value else tuple(dotted.split("."))
        if (inner := follow(value, path)) is None:
            return None
        if is_list(inner):
            return Contents(path, inner, path)
        if isinstance(inner, Mapping):
            return self._frame(inner, path) or self.by_document(inner, path)
        raise InputError(f"{brief(dotted)} is {brief(inner)}, not records.", "Name a list, or an object.")

    def search(self, value: Any, path: tuple[Any, ...]) -> Iterator[Contents]:
        if is_list(value) and any(map(self._is_listed_record, value[:_LOOKED_AT])):
            yield Contents(path, value, path)
        elif not isinstance(value, Mapping) or len(path) > _DEEPEST:
            return
        elif frame := self._frame(value, path):
            yield frame
        elif self._is_by_document(value):
            yield self.by_document(value, path)
        else:
            for key, inner in value.items():
                yield from self.search(inner, (*path, key))

    def _fields(self, keys: Any, *, on_span: bool) -> dict[str, Any]:
        paths = self.names.key_map(tuple(keys), on_span=on_span).paths
        return {name: found[0][0] for name, found in paths.items()}

    def _is_list_key(self, key: Any) -> bool:
        return normal(key) in USUAL_LISTS or any(
            self.names.own_path(kind, [key]) for kind in ("spans", "tags")
        )

    def is_record(self, value: Mapping[Any, Any]) -> bool:
        """Whether an object is one span or one document."""
        if not self.names.is_reply and self.names.own_path("response", value):
            return True
        fields = self._fields(value, on_span=True) | self._fields(value, on_span=False)
        own = {name: value[key] for name, key in fields.items()}
        if is_number(own.get("start")) or isinstance(own.get("text"), str):
            return True
        if is_list(own.get("tokens")) and not holds_records(own["tokens"]):
            # With a sentence's number for each token, these are the columns of a token table.
            return not any(is_list(inner) and names_sentences(normal(key)) for key, inner in value.items())
        annotations = [inner for key, inner in value.items() if self._is_list_key(key) and is_list(inner)]
        return any(holds_spans(inner) and not self._is_document(inner[0]) for inner in annotations)

    def _is_document(self, item: Any) -> bool:
        if not isinstance(item, Mapping):
            return False
        if any(self._is_list_key(k) and lists.is_annotation_list(normal(k), v) for k, v in item.items()):
            return True
        fields = self._fields(item, on_span=False)
        if "tokens" in fields or any(
            is_list(v) and (holds_spans(v) or _are_sentence_tags(v)) for v in item.values()
        ):
            return True
        is_span = not self._fields(item, on_span=True).keys().isdisjoint(("start", "type", "entity_id"))
        has_content = (
            self.reading.role == "texts" or self.names.has_answer(item) or any(map(names_an_answer, item))
        )
        return bool(fields) and has_content and not is_span

    def _is_listed_record(self, item: Any) -> bool:
        """Whether an item is a document, in any form, or a span that names its document."""
        if isinstance(item, Mapping):
            fields = self._fields(item, on_span=True)
            return self._is_document(item) or (
                "docid" in fields and not fields.keys().isdisjoint(("start", "span", "text"))
            )
        if not is_list(item) or not item:
            return False
        if isinstance(item[0], str) and len(item) == 2 and isinstance(item[1], Mapping):
            return True
        is_tuple = len(item) > 3 and is_number(item[1]) and is_number(item[2]) and isinstance(item[3], str)
        is_numbered = bool(self.reading.tag_names) and set(map(type, item)) == {int}
        return is_tuple or is_numbered or _are_annotations(item)

    def _is_by_document(self, value: Mapping[Any, Any]) -> bool:
        """Whether an object's keys are the ids of documents."""
        if self.reading.role == "texts" and value and set(map(type, value.values())) == {str}:
            return True
        if any(self._is_list_key(key) or names_an_answer(key) for key in value):
            return False
        if not all(inner is None or isinstance(inner, list | tuple | Mapping) for inner in value.values()):
            return False
        filled = [(key, inner) for key, inner in value.items() if inner][:_LOOKED_AT]
        return any(self._is_one_document(key, inner) for key, inner in filled)

    def is_empty_run(self, value: Mapping[Any, Any]) -> bool:
        """Whether an object has nothing but empty lists, under keys that are no names of ours."""
        is_known = self._fields(value, on_span=False) or any(map(self._is_list_key, value))
        is_known = is_known or any(map(names_an_answer, value))
        return bool(value) and not is_known and all(inner == [] for inner in value.values())

    def _is_one_document(self, key: Any, inner: Any) -> bool:
        if isinstance(inner, Mapping):
            by_type = all(is_list(v) and set(map(type, v)) <= {str} for v in inner.values())
            has_records = any(is_list(v) and v and self._is_document(v[0]) for v in inner.values())
            return not has_records and (self._is_listed_record(inner) or (by_type and any(inner.values())))
        first = inner[0]
        if isinstance(first, Mapping) and (own := self._fields(first, on_span=True).get("docid")):
            return str(first[own]) == str(key)
        return not self._is_document(first) and _are_annotations(inner)

    def by_document(self, value: Mapping[Any, Any], path: tuple[Any, ...]) -> Contents:
        records = [self._with_id(key, inner) for key, inner in value.items()]
        # Rows under pandas' default index have no ids.
        is_default = list(map(str, value)) == list(map(str, range(len(value))))
        if is_default and all(map(self._is_document, value.values())):
            records = list(value.values())
        return Contents(path, records, path)

    def _with_id(self, docid: Any, inner: Any) -> Any:
        own = self.reading.fields["docid"] if "docid" in self.reading.own_fields else "docid"
        if isinstance(inner, str) and self.reading.role == "texts":
            return {own: docid, "text": inner}
        if isinstance(inner, Mapping):
            fields = self._fields(inner, on_span=False)
            if "docid" in fields or "start" in self._fields(inner, on_span=True):
                return inner
            is_document = fields or any(map(self._is_list_key, inner)) or self._is_document(inner)
            return {own: docid, **(inner if is_document else {"spans": inner})}
        if is_list(inner) and inner and token_lists.is_token_list(inner):
            return {own: docid, **token_lists.as_document(inner, self.reading.fields.get("tags"))}
        is_tagged = is_list(inner) and (_are_sentence_tags(inner) or set(map(type, inner)) == {int})
        return {own: docid, **({"tags" if is_tagged else "spans": inner} if inner else {})}

    def _frame(self, value: Mapping[Any, Any], path: tuple[Any, ...]) -> Contents | None:
        """The rows of pandas' `split`, `columns` and `list` orientations."""
        names, data = value.get("columns"), value.get("data")
        if is_list(names) and is_list(data) and all(isinstance(name, str | int) for name in names or ()):
            if not all(is_list(row) and len(row) == len(names or ()) for row in data or ()):
                raise InputError("a row of data is not as long as columns.", "Write the data frame again.")
            rows = [dict(zip(names or (), row, strict=True)) for row in data or ()]
            return Contents(path, self._with_index(rows, value.get("index")), (*path, "data"))
        columns, index = list(value.values()), None
        if len(columns) < 2:
            return None
        if all(isinstance(column, Mapping) and column.keys() == columns[0].keys() for column in columns):
            index = list(columns[0])
            rows = [{name: value[name][at] for name in value} for at in index]
        elif all(is_list(column) and len(column) == len(columns[0]) for column in columns):
            rows = [dict(zip(value, cells, strict=True)) for cells in zip(*columns, strict=True)]
        else:
            return None
        return Contents(path, self._with_index(rows, index)) if self._are_rows(rows) else None

    def _are_rows(self, rows: Sequence[Mapping[Any, Any]]) -> bool:
        """Whether the keys are names of fields, and the values are what those fields hold."""
        if not rows or not (
            fields := self._fields(rows[0], on_span=True) | self._fields(rows[0], on_span=False)
        ):
            return False
        if any(isinstance(rows[0][key], Mapping) for name, key in fields.items() if name != "type"):
            return False
        first = rows[:_LOOKED_AT]
        return any(map(self._is_listed_record, first)) or are_token_records(first, self.reading)

    def _with_index(self, rows: list[dict[Any, Any]], index: Any) -> list[dict[Any, Any]]:
        """An index of names gives the ids of rows that have none. One of numbers may only be their places."""
        if not (rows and is_list(index) and len(index) == len(rows)):
            return rows
        is_default = list(map(str, index)) == list(map(str, range(len(rows))))
        if is_default or "index" in rows[0] or "docid" in self._fields(rows[0], on_span=False):
            return rows
        key = "index" if all(map(is_number, index)) else "docid"
        return [{key: at, **row} for at, row in zip(index, rows, strict=True)]


def _are_sentence_tags(items: Sequence[Any]) -> bool:
    labels = set(items) if set(map(type, items)) == {str} else ()
    return all(map(looks_like_tag, labels)) and any(label == OUTSIDE or len(label) > 2 for label in labels)


def _are_annotations(items: Sequence[Any]) -> bool:
    """Whether a list is one document's tags, tokens or spans."""
    first = items[0]
    is_pair = is_list(first) and len(first) == 2 and set(map(type, first)) == {str}
    return _are_sentence_tags(items) or holds_spans(items) or is_pair or token_lists.is_token_list(items)
