"""Data that is already in memory. Other libraries' objects are known by what they can do, never imported."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from nereval.formats.detection.field_names import FieldNames
from nereval.formats.detection.record_kinds import RecordKinds
from nereval.formats.objects import plain, rows_of
from nereval.formats.records.reader import read_records
from nereval.formats.records.rewritten import with_origins
from nereval.formats.rows import accounted, in_batches, numbered, read_rows
from nereval.formats.shared.contents import types_in
from nereval.formats.shared.decisions import ITSELF
from nereval.formats.shared.format import Batch
from nereval.formats.shared.vocabulary import TAG_LISTS, normal
from nereval.formats.wrappers import Contents, unwrap
from nereval.model.annotations import Tagging
from nereval.model.problems import InputError, listed
from nereval.options.settings import Reading
from nereval.tags import MASKED, PLAIN, is_tag


def _with_tag_names(data: Any, reading: Reading) -> Reading:
    """A Hugging Face dataset knows the names of its integer tags."""
    features = getattr(data, "features", None)
    if reading.tag_names or not isinstance(features, Mapping):
        return reading
    for wanted in (normal(reading.fields.get("tags", "")), *TAG_LISTS):
        for key, feature in features.items():
            names = getattr(getattr(feature, "feature", None), "names", None)
            if normal(key) == wanted and names:
                return replace(reading, tag_names=tuple(names))
    return reading


def read(data: Any, reading: Reading) -> Iterable[Batch]:
    """Read spans, tuples, dicts, tag sequences, a data frame, a dataset or spaCy documents."""
    if isinstance(data, Mapping):
        return _read_mapping(data, reading)
    reading = _with_tag_names(data, reading)
    kinds = RecordKinds.of(reading)
    records: Iterator[Any] = map(plain, rows_of(data))
    head = list(islice(records, 1))
    records = chain(head, records)
    if kinds.names.is_reply:
        return read_records(numbered(records), reading)
    if head and isinstance(head[0], str | int | float):
        return _read_values(list(records), reading)
    if kinds.are_one_texts_spans(head):
        records = iter([list(records)])
    elif reading.plain_labels:
        records = ({"ner_tags": row} if _are_labels(row) else row for row in records)
        if any(map(_are_labels, head)):
            return with_origins(read_rows(numbered(records), reading), {"ner_tags": ITSELF})
    return read_rows(numbered(records), reading)


def _read_values(values: list[Any], reading: Reading) -> Iterable[Batch]:
    """A flat list: texts, class labels, or one document's tags."""
    if reading.role == "texts":
        return _read_under(["text"], zip(values), reading)
    if reading.plain_labels and not reading.tag_names and not all(is_tag(str(value)) for value in values):
        return [Batch(documents={"line": [None], "tags": [list(map(str, values))]}, tagging=Tagging(PLAIN))]
    return _read_under(["ner_tags"], [[values]], reading)


def _read_under(keys: list[str], rows: Iterable[Iterable[Any]], reading: Reading) -> Iterable[Batch]:
    """Values that have no keys, read as if they had these."""
    records = (dict(zip(keys, row, strict=True)) for row in rows)
    return with_origins(read_rows(numbered(records), reading), dict.fromkeys(keys, ITSELF))


def _are_labels(row: Any) -> bool:
    """Whether a list is a sentence's labels, though its numbers could be a span's offsets."""
    if not isinstance(row, list):
        return False
    kinds = types_in(row)
    return kinds == {int} or (kinds == {int, str} and MASKED in row)


def _read_split(splits: Mapping[Any, Any], reading: Reading) -> Iterable[Batch]:
    """The only table of several by name, or the one that the user names."""
    chosen = next(iter(splits)) if len(splits) == 1 else reading.fields.get("documents")
    if chosen not in splits:
        cause = f"there are several tables here: {listed(splits)}."
        raise InputError(cause, f"Pass one, as in data[{list(splits)[-1]!r}].")
    return chain([accounted(Contents((chosen,), ()), reading)], read(splits[chosen], reading))


def _read_mapping(data: Mapping[Any, Any], reading: Reading) -> Iterable[Batch]:
    """Splits by name, documents by id, a table by column, or one record."""
    if data and all(hasattr(split, "features") or hasattr(split, "columns") for split in data.values()):
        return _read_split(data, reading)
    value = plain(data)
    are_strings_by_id = all(isinstance(item, str | None) for item in value.values())
    if are_strings_by_id and reading.role == "texts":
        return _read_under(["docid", "text"], value.items(), reading)
    if are_strings_by_id and FieldNames.of(reading).is_reply:
        fields = {**reading.fields, "response": "response"}
        return _read_under(["docid", "response"], value.items(), replace(reading, fields=fields))
    contents = unwrap(value, reading)
    if contents is None:
        return read_rows(numbered(iter([value])), reading)
    batches = in_batches(contents, range(1, len(contents.records) + 1))
    return chain([accounted(contents, reading)], with_origins(read_rows(batches, reading), contents.origins))
