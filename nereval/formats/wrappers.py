"""Finding the records in one object: a list in it, its values by document, or a data frame's columns."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from nereval.formats.detection import token_lists
from nereval.formats.detection.field_names import ANSWERS
from nereval.formats.detection.record_kinds import RecordKinds, are_annotations, are_sentence_tags
from nereval.formats.shared.contents import is_container, is_list, is_number, types_in
from nereval.formats.shared.decisions import ITSELF, Origins
from nereval.formats.shared.dotted_paths import KeyPath, dotted, follow, steps_along
from nereval.formats.shared.vocabulary import names_a_base, names_an_answer
from nereval.formats.token_tables.headed import are_token_records
from nereval.layouts.paths import Each, Path, Place, Step
from nereval.model.problems import InputError, UnknownShapeError, UnnamedFieldError, brief, listed
from nereval.model.unread import Unread
from nereval.options.settings import Reading

_LOOKED_AT = 50
"""How many items of a list show what it holds."""
_DEEPEST = 12
_AT_KEY = Path(place=Place.KEY)

Object = Mapping[Any, Any]


@dataclass(frozen=True, slots=True)
class Contents:
    """The records that were found, and where."""

    path: KeyPath
    records: Sequence[Any]
    listed_at: KeyPath | None = None
    """The keys that lead to the list or object with one value for each record, if there is one."""
    suspects: Sequence[Unread] = ()
    each: Each | None = Each.ITEM
    """The step from there to each record. None leads to the rows of a data frame."""
    origins: Origins = field(default_factory=dict)
    steps: tuple[Step, ...] | None = None
    """The path as a layout has it, where the user may have spelt it otherwise."""

    @property
    def name(self) -> str:
        return dotted(self.path)


def unwrap(value: Any, reading: Reading, *, is_a_line: bool = False) -> Contents | None:
    """The records in an object, or None if it is a record itself, or holds none.

    `is_a_line` says that it is from a file that has a record on each line.
    """
    if not isinstance(value, Mapping):
        return None
    kinds = RecordKinds.of(reading)
    if named := _named(value, kinds):
        return named
    if kinds.is_one_record(value):
        return None
    found = list(_search(value, (), kinds))
    if not found and _is_empty_run(value, kinds):
        found = [_by_document(value, (), kinds)]
    if not found or any(_are_parts_of(value, contents, kinds, is_a_line) for contents in found):
        return None
    if len(found) > 1:
        raise _several_lists([contents.name for contents in found], reading)
    if not reading.fields.keys().isdisjoint(ANSWERS):
        return found[0]
    return replace(found[0], suspects=list(_answers_beside(value, found[0].path)))


def _are_parts_of(value: Object, contents: Contents, kinds: RecordKinds, is_a_line: bool) -> bool:
    """Whether what was found is no documents, but the sections of the one that the object is."""
    docid_key = kinds.as_document(value).top_keys().get("docid")
    if docid_key is None or not isinstance(value[docid_key], str | int):
        return False
    parts = [part for part in contents.records[:_LOOKED_AT] if isinstance(part, Mapping)]
    if contents.each is not Each.ITEM or any(kinds.as_document(part).has("docid") for part in parts):
        return False
    return is_a_line or any(names_a_base(key) for part in parts for key in part)


def _several_lists(names: list[str], reading: Reading) -> InputError:
    is_run = reading.role == "pred"
    likely = max(names, key=lambda name: (names_an_answer(name) == is_run, "test" in name))
    return UnnamedFieldError(
        f"the object holds several lists of records: {listed(names)}.",
        f"Choose one, as in {reading.field_argument('documents', likely)}.",
        {"documents": likely},
    )


def _answers_beside(value: Object, path: KeyPath) -> Iterator[Unread]:
    for depth, step in enumerate(path):
        for key, other in value.items():
            if key != step and names_an_answer(key) and isinstance(other, list | Mapping) and other:
                yield Unread(dotted((*path[:depth], key)), "documents", len(other), differs=True)
        value = value[step]


def _named(value: Object, kinds: RecordKinds) -> Contents | None:
    """The records at the path that the user names as `documents`."""
    written = kinds.reading.fields.get("documents")
    if not written:
        return None
    path = (written,) if written in value else tuple(written.split("."))
    inner = follow(value, path)
    if inner is None:
        return None
    if is_list(inner):
        contents = Contents(path, inner, path)
    elif isinstance(inner, Mapping):
        contents = _frame(inner, path, kinds) or _by_document(inner, path, kinds)
    else:
        raise UnknownShapeError(
            f"{brief(written)} is {brief(inner)}, not records.", "Name a list, or an object."
        )
    return replace(contents, steps=steps_along([value], path)[0])


def _search(value: Any, path: KeyPath, kinds: RecordKinds) -> Iterator[Contents]:
    if is_list(value) and any(map(kinds.is_listed_record, value[:_LOOKED_AT])):
        yield Contents(path, value, path)
    elif not isinstance(value, Mapping) or len(path) > _DEEPEST:
        return
    elif frame := _frame(value, path, kinds):
        yield frame
    elif _is_by_document(value, kinds):
        yield _by_document(value, path, kinds)
    else:
        for key, inner in value.items():
            yield from _search(inner, (*path, key), kinds)


# An object whose keys are the ids of documents.


def _has_list_key(value: Object, kinds: RecordKinds) -> bool:
    return any(kinds.is_list_key(key) or names_an_answer(key) for key in value)


def _is_by_document(value: Object, kinds: RecordKinds) -> bool:
    if kinds.reading.role == "texts" and types_in(value.values()) == {str}:
        return True
    if _has_list_key(value, kinds) or not all(
        inner is None or is_container(inner) for inner in value.values()
    ):
        return False
    filled = [(key, inner) for key, inner in value.items() if inner][:_LOOKED_AT]
    return any(_is_one_document(key, inner, kinds) for key, inner in filled)


def _is_empty_run(value: Object, kinds: RecordKinds) -> bool:
    """Whether an object has nothing but empty lists, under keys that are no names of ours."""
    if not value or kinds.as_document(value).paths or _has_list_key(value, kinds):
        return False
    return all(inner == [] for inner in value.values())


def _is_one_document(key: Any, inner: Any, kinds: RecordKinds) -> bool:
    """Whether the value under a key is all of one document, whose id that key would be."""
    if isinstance(inner, Mapping):
        if any(is_list(items) and items and kinds.is_document(items[0]) for items in inner.values()):
            return False
        return kinds.is_listed_record(inner) or _are_strings_by_type(inner)
    first = inner[0]
    if isinstance(first, Mapping) and (docid_key := kinds.as_span(first).top_keys().get("docid")):
        return str(first[docid_key]) == str(key)
    return not kinds.is_document(first) and are_annotations(inner)


def _are_strings_by_type(value: Object) -> bool:
    return all(is_list(items) and types_in(items) <= {str} for items in value.values()) and any(
        value.values()
    )


def _is_default_index(index: Any) -> bool:
    """Whether keys only count from 0, as those of pandas' default index do."""
    return list(map(str, index)) == list(map(str, range(len(index))))


def _by_document(value: Object, path: KeyPath, kinds: RecordKinds) -> Contents:
    origins: dict[Any, Path] = {}
    records = [_with_id(key, inner, kinds, origins) for key, inner in value.items()]
    if _is_default_index(value) and all(map(kinds.is_document, value.values())):
        records, origins = list(value.values()), {}
    return Contents(path, records, path, each=Each.VALUE, origins=origins)


def _with_id(docid: Any, inner: Any, kinds: RecordKinds, origins: dict[Any, Path]) -> Any:
    """The record for the value under a document's id. `origins` takes the keys that are made up for it."""
    if isinstance(inner, Mapping) and (kinds.as_document(inner).has("docid") or kinds.has_start(inner)):
        return inner
    reading = kinds.reading
    id_key = reading.fields["docid"] if "docid" in reading.own_fields else "docid"
    origins[id_key] = _AT_KEY
    return {id_key: docid, **_as_document(inner, kinds, origins)}


def _as_document(inner: Any, kinds: RecordKinds, origins: dict[Any, Path]) -> Object:
    if isinstance(inner, str) and kinds.reading.role == "texts":
        key = "text"
    elif isinstance(inner, Mapping):
        if kinds.as_document(inner).paths or any(map(kinds.is_list_key, inner)) or kinds.is_document(inner):
            return inner
        key = "spans"
    elif not inner:
        return {}
    elif is_list(inner) and token_lists.is_token_list(inner):
        return token_lists.as_document(inner, kinds.reading.fields.get("tags"), origins)
    elif is_list(inner) and (are_sentence_tags(inner) or types_in(inner) == {int}):
        key = "tags"
    else:
        key = "spans"
    origins[key] = ITSELF
    return {key: inner}


# A data frame that pandas wrote as JSON.


def _frame(value: Object, path: KeyPath, kinds: RecordKinds) -> Contents | None:
    """The rows of pandas' `split`, `columns` and `list` orientations."""
    if _is_split_frame(value):
        rows = _split_rows(value["columns"], value["data"])
        return _with_index(Contents(path, rows, (*path, "data"), each=None), value.get("index"), kinds)
    rows, index = _rows_of_columns(value)
    return _with_index(Contents(path, rows, each=None), index, kinds) if _are_rows(rows, kinds) else None


def _is_split_frame(value: Object) -> bool:
    if not is_list(value.get("columns")) or not is_list(value.get("data")):
        return False
    return all(isinstance(name, str | int) for name in value["columns"])


def _split_rows(names: Sequence[Any], data: Sequence[Any]) -> list[dict[Any, Any]]:
    if not all(is_list(row) and len(row) == len(names) for row in data):
        raise InputError("a row of data is not as long as columns.", "Write the data frame again.")
    return [dict(zip(names, row, strict=True)) for row in data]


def _rows_of_columns(value: Object) -> tuple[list[dict[Any, Any]], list[Any] | None]:
    """The rows and the index, if each of an object's values is a column."""
    columns = list(value.values())
    if len(columns) < 2:
        return [], None
    if all(isinstance(column, Mapping) and column.keys() == columns[0].keys() for column in columns):
        index = list(columns[0])
        return [{name: value[name][at] for name in value} for at in index], index
    if all(is_list(column) and len(column) == len(columns[0]) for column in columns):
        return [dict(zip(value, cells, strict=True)) for cells in zip(*columns, strict=True)], None
    return [], None


def _are_rows(rows: Sequence[Object], kinds: RecordKinds) -> bool:
    """Whether the keys are names of fields, and the values are what those fields hold."""
    fields = kinds.field_keys(rows[0]) if rows else {}
    if not fields or any(isinstance(rows[0][key], Mapping) for name, key in fields.items() if name != "type"):
        return False
    first = rows[:_LOOKED_AT]
    return any(map(kinds.is_listed_record, first)) or are_token_records(first, kinds.reading)


def _with_index(frame: Contents, index: Any, kinds: RecordKinds) -> Contents:
    """An index of names gives the ids of rows that have none. One of numbers may only be their places."""
    rows = frame.records
    if not rows or not is_list(index) or len(index) != len(rows):
        return frame
    if _is_default_index(index) or "index" in rows[0] or kinds.as_document(rows[0]).has("docid"):
        return frame
    key = "index" if all(map(is_number, index)) else "docid"
    indexed = [{key: at, **row} for at, row in zip(index, rows, strict=True)]
    return replace(frame, records=indexed, origins={key: _AT_KEY})
