"""Document records of one shape as columns. Their lists of spans are left whole, in the column `spans`."""

from collections.abc import Mapping, Sequence
from typing import Any

from nereval.formats.audit.containers import ContainerKeys, keys_along
from nereval.formats.audit.document_keys import DocumentKeys
from nereval.formats.detection.field_names import FieldNames, Paths
from nereval.formats.detection.lists import OtherKey
from nereval.formats.detection.overlooked import overlooked
from nereval.formats.detection.record_kinds import usual_shape
from nereval.formats.records.answers import Answers, find_answers
from nereval.formats.shared.contents import SCALARS, has_failed, is_container, types_in
from nereval.formats.shared.decisions import Keys, Part
from nereval.formats.shared.document_values import read_region, read_texts, read_tokens
from nereval.formats.shared.format import UNANNOTATED, Batch
from nereval.formats.shared.shapes import POSITION, Shape
from nereval.formats.shared.tag_lists import read_tag_lists
from nereval.formats.shared.vocabulary import ERROR_KEYS, ONLY_ANNOTATIONS, snake_case
from nereval.model.columns import Columns, present, rows_where
from nereval.model.problems import LAYOUT_REMEDY, InputError, UnknownShapeError, listed
from nereval.options.settings import Reading

FAILURE = "failure"
"""The column of the errors that records have in place of annotations."""


def of_objects(shape: Shape, names: FieldNames, reading: Reading, batch: Batch) -> Columns:
    """The columns of document objects that have one set of keys."""
    size = len(shape.positions)
    fields, others = _fields_and_others(shape, names)
    special, others = _special_keys(others)
    fields |= special
    texts = read_texts(fields.get("text", [None] * size))
    tokens = list(map(read_tokens, fields["tokens"], texts)) if "tokens" in fields else [None] * size
    if reading.role == "texts":
        answers = Answers({}, {}, others)
    else:
        answers = find_answers(shape, names, others, tokens, reading)
        # Naming the list settles which one holds the annotations.
        if not names.names_the_answer:
            batch.leftovers.append(DocumentKeys(answers.others, texts, tokens, shape.positions))
        batch.leftovers += _container_keys(shape, answers)
    columns = fields | answers.columns
    if not any(other.name in ONLY_ANNOTATIONS for other in answers.others):
        _require_a_known_key(columns, shape)
    if "tags" in columns:
        columns["tags"] = read_tag_lists(columns["tags"], tokens, reading)
    meta = _metadata(answers.others, size, batch.unread)
    paths = _with_values(names.key_map(shape.columns, on_span=False).paths, fields, texts, tokens)
    other_keys = [other.key for other in answers.others]
    batch.decisions.keys.append(Keys(Part.DOCUMENT, paths | answers.paths, shape.columns, other_keys, meta))
    if reading.role != "texts":
        columns |= _failures(answers, size)
    return columns | {POSITION: shape.positions, "text": texts, "tokens": tokens, "meta": meta}


def _container_keys(shape: Shape, answers: Answers) -> list[ContainerKeys]:
    """The unread keys of the records, and of the objects between them and their lists."""
    paths = answers.paths.get("spans") or answers.paths.get("response") or []
    if not paths:
        return []
    nested = [keys for path in paths if len(path) > 1 for keys in keys_along(shape.columns, path)]
    others = {other.key: other.values for other in answers.others}
    return [ContainerKeys(others, are_nested=bool(nested)), *nested]


def _failures(answers: Answers, size: int) -> Columns:
    """The column of what records have in place of annotations, if any has an error key."""
    keys = [other for other in answers.others if snake_case(str(other.key)) in ERROR_KEYS]
    if not keys:
        return {}
    errors: list[Any] = [None] * size
    for row in range(size):
        if not any(column[row] for name, column in answers.columns.items() if name != "reply"):
            errors[row] = next((key.values[row] for key in keys if has_failed(key.values[row])), None)
    return {FAILURE: errors}


def _with_values(paths: Paths, fields: Columns, texts: Sequence[Any], tokens: Sequence[Any]) -> Paths:
    """Without the keys that were passed over: a count of tokens, and an object that has no text."""
    read = {"text": texts, "tokens": tokens}
    passed_over = [
        name for name in read if not any(present(read[name])) and any(present(fields.get(name, ())))
    ]
    return {name: found for name, found in paths.items() if name not in passed_over}


def first_overlooked(shape: Shape, names: FieldNames) -> tuple[int, InputError] | None:
    """The first of these empty documents that may have annotations under another name, with its error."""
    fields, others = _fields_and_others(shape, names)
    for row, position in enumerate(shape.positions):
        given = {name: column[row] for name, column in fields.items() if column[row] is not None}
        if error := overlooked(given, {other.key: other.values[row] for other in others}):
            return position, error
    return None


def _fields_and_others(shape: Shape, names: FieldNames) -> tuple[Columns, list[OtherKey]]:
    key_map = names.key_map(shape.columns, on_span=False)
    fields = key_map.values(shape.columns)
    others = [OtherKey(key, name, shape.columns[key]) for key, name in key_map.rest]
    # The text may be inside an object, as under Label Studio's `data`, which may hold more.
    if dict in types_in(fields.get("text", ())):
        objects = [value if isinstance(value, Mapping) else None for value in fields["text"]]
        others.append(OtherKey(key_map.top_keys()["text"], "data", objects))
    return fields, others


def _special_keys(others: list[OtherKey]) -> tuple[Columns, list[OtherKey]]:
    """The columns that say which parts of the documents were annotated, and the keys that are left."""
    columns: Columns = {}
    left = []
    for other in others:
        # A region that is a name, as in "region": "Europe", is metadata.
        regions = list(map(read_region, other.values)) if other.name == "region" else []
        if any(regions):
            columns["region"] = regions
        elif other.key == UNANNOTATED:
            columns[UNANNOTATED] = other.values
        else:
            left.append(other)
    return columns, left


def _require_a_known_key(columns: Columns, shape: Shape) -> None:
    """Refuse a record in which no field has a value."""
    if any(all(present(column)) for column in columns.values()):
        return
    if not columns or not all(any(present(row)) for row in zip(*columns.values(), strict=True)):
        is_nested = any(is_container(values[0]) for values in shape.columns.values())
        remedy = LAYOUT_REMEDY if is_nested else usual_shape()
        raise UnknownShapeError(f"none of the keys ({listed(shape.columns)}) is a known one.", remedy)


def _metadata(others: Sequence[OtherKey], size: int, unread_keys: set[str]) -> list[dict[str, Any]]:
    """Each document's simple values. The keys of other values go into `unread_keys`."""
    metas: list[dict[str, Any]] = [{} for _ in range(size)]
    for key, name, values in others:
        for row in rows_where(present(values)):
            value = values[row]
            if isinstance(value, SCALARS):
                metas[row][str(key)] = value
            elif name == "meta" and isinstance(value, Mapping):
                metas[row] |= {str(inner): item for inner, item in value.items() if isinstance(item, SCALARS)}
                if any(isinstance(item, list | dict) for item in value.values()):
                    unread_keys.add("lists and objects under meta")
            elif hasattr(value, "isoformat"):
                metas[row][str(key)] = value.isoformat()
            elif value:
                unread_keys.add(name)
    return metas
