"""Data that is already in memory. Other libraries' objects are known by what they can do, never imported."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import is_dataclass, replace
from itertools import chain, islice
from typing import Any

from nereval.formats.detection.field_names import FieldNames
from nereval.formats.detection.record_kinds import is_one_texts_output
from nereval.formats.objects import plain
from nereval.formats.records.reader import read_records
from nereval.formats.rows import accounted, in_batches, numbered, read_rows
from nereval.formats.shared.format import Batch
from nereval.formats.shared.spacy_records import is_spacy_doc
from nereval.formats.shared.vocabulary import TAG_LISTS, normal
from nereval.formats.wrappers import Contents, unwrap
from nereval.model.annotations import Tagging
from nereval.model.problems import InputError, brief, listed
from nereval.options.settings import Reading
from nereval.tags import MASKED, PLAIN, is_tag


def _rows(data: Any, reading: Reading) -> Iterable[Any]:
    if hasattr(data, "iloc") and hasattr(data, "columns"):
        frame = data.reset_index() if any(n and n not in data.columns for n in data.index.names) else data
        return frame.astype(object).where(frame.notna(), None).to_dict("records")  # type: ignore[no-any-return]
    if hasattr(data, "iter_rows"):
        return data.iter_rows(named=True)  # type: ignore[no-any-return]
    if hasattr(data, "to_pylist"):
        return data.to_pylist()  # type: ignore[no-any-return]
    if is_spacy_doc(data) or hasattr(data, "model_dump") or is_dataclass(data):
        return [data]
    if isinstance(data, bytes) or not isinstance(data, Iterable):
        raise InputError(
            f"{brief(data)} is not annotations.", "Pass a path, or a list of spans or documents."
        )
    return data


def _with_tag_names(features: Mapping[str, Any], reading: Reading) -> Reading:
    """A Hugging Face dataset knows the names of its integer tags."""
    for wanted in () if reading.tag_names else (normal(reading.fields.get("tags", "")), *TAG_LISTS):
        for key, feature in features.items():
            names = getattr(getattr(feature, "feature", None), "names", None)
            if normal(key) == wanted and names:
                return replace(reading, tag_names=tuple(names))
    return reading


def read(data: Any, reading: Reading) -> Iterable[Batch]:
    """Read spans, tuples, dicts, tag sequences, a data frame, a dataset or spaCy documents."""
    if isinstance(data, Mapping):
        return _read_mapping(data, reading)
    if isinstance(features := getattr(data, "features", None), Mapping):
        reading = _with_tag_names(features, reading)
    records: Iterator[Any] = map(plain, _rows(data, reading))
    head = list(islice(records, 1))
    records = chain(head, records)
    if FieldNames.of(reading).is_reply:
        return read_records(numbered(records), reading)
    if head and isinstance(head[0], str | int | float):
        labels = list(records)
        if reading.role == "texts":
            records = ({"text": text} for text in labels)
        elif reading.plain_labels and not reading.tag_names and not all(is_tag(str(x)) for x in labels):
            return [
                Batch(documents={"line": [None], "tags": [list(map(str, labels))]}, tagging=Tagging(PLAIN))
            ]
        else:
            records = iter([{"ner_tags": labels}])
    elif is_one_texts_output(head, reading):
        records = iter([list(records)])
    elif reading.plain_labels:
        records = ({"ner_tags": row} if _are_labels(row) else row for row in records)
    return read_rows(numbered(records), reading)


def _are_labels(row: Any) -> bool:
    """Whether a list is a sentence's labels, though its numbers could be a span's offsets."""
    kinds = set(map(type, row)) if isinstance(row, list) else set()
    return kinds == {int} or (kinds == {int, str} and MASKED in row)


def _read_mapping(data: Mapping[Any, Any], reading: Reading) -> Iterable[Batch]:
    """Splits by name, documents by id, a table by column, or one record."""
    if data and all(hasattr(split, "features") or hasattr(split, "columns") for split in data.values()):
        chosen = next(iter(data)) if len(data) == 1 else reading.fields.get("documents")
        if chosen not in data:
            cause = f"there are several tables here: {listed(data)}."
            raise InputError(cause, f"Pass one, as in data[{list(data)[-1]!r}].")
        return chain([accounted(Contents((chosen,), ()), reading)], read(data[chosen], reading))
    value = plain(data)
    if reading.role == "texts" and all(isinstance(text, str | None) for text in value.values()):
        return read_rows(numbered({"docid": docid, "text": text} for docid, text in value.items()), reading)
    if FieldNames.of(reading).is_reply and all(isinstance(reply, str | None) for reply in value.values()):
        fields = {**reading.fields, "response": "response"}
        records = ({"docid": docid, "response": reply} for docid, reply in value.items())
        return read_records(numbered(records), replace(reading, fields=fields))
    if (contents := unwrap(value, reading)) is None:
        return read_rows(numbered(iter([value])), reading)
    batches = in_batches(contents, range(1, len(contents.records) + 1))
    return chain([accounted(contents, reading)], read_rows(batches, reading))
