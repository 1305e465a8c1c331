"""Data that is already in memory. Other libraries' objects are known by what they can do, never imported."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, count, islice
from typing import Any

from nereval.files.delimited import BATCH
from nereval.files.source import Parsed
from nereval.formats.format import UNANNOTATED, Batch
from nereval.formats.records.jsonl import is_one_texts_output
from nereval.formats.records.layout import TAG_LISTS, normal
from nereval.formats.records.reader import read_records
from nereval.model.problems import InputError, brief
from nereval.model.span import Span
from nereval.options.settings import Reading
from nereval.tags import PLAIN, is_tag

_PLAIN = frozenset((str, int, float, bool, type(None), Span))


def _is_spacy_doc(value: object) -> bool:
    return hasattr(value, "ents") and hasattr(value, "vocab")


def _require_characters(text: str) -> None:
    if not text.isascii() and (found := re.search("[\ud800-\udfff]", text)):
        near = brief(text[max(0, found.start() - 20) : found.end()])
        raise InputError(
            f"{near} ends in half of a surrogate pair, which is no character.", "Decode the text again."
        )


def _spacy_record(doc: Any) -> dict[str, Any]:
    """As in spaCy's scorer, a `Doc` or token whose entities were never set is not one without entities."""
    ents, *groups = (
        [(span.start_char, span.end_char, span.label_, span.kb_id_) for span in spans]
        for spans in (doc.ents, *doc.spans.values())
    )
    record = {"text": doc.text, "tokens": [token.text for token in doc], "ents": ents, "offsets": "char"}
    if groups:
        return record | {"groups": dict(zip(doc.spans, groups, strict=True))}
    if not doc.has_annotation("ENT_IOB"):
        return record | {"answer": "ignore"}
    return record | {
        UNANNOTATED: [(token.idx, token.idx + len(token)) for token in doc if token.ent_iob == 0]
    }


def _plain(value: Any, depth: int = 0) -> Any:
    """Arrays and tensors as lists, their scalars as Python's, and NaN as missing."""
    if type(value) is str and not value.isascii():
        _require_characters(value)
    if type(value) in _PLAIN or depth > 4:
        return None if type(value) is float and value != value else value
    if isinstance(value, Mapping):
        return {key: _plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        if set(map(type, value)) <= {str, int}:
            _require_characters("".join(item for item in value if type(item) is str))
            return value
        return [_plain(item, depth + 1) for item in value]
    if _is_spacy_doc(value):
        return _spacy_record(value)
    return _plain(value.tolist(), depth + 1) if hasattr(value, "tolist") else value


def _rows(data: Any, reading: Reading) -> Iterable[Any]:
    if hasattr(data, "iloc") and hasattr(data, "columns"):
        frame = data.reset_index() if any(n and n not in data.columns for n in data.index.names) else data
        return frame.astype(object).where(frame.notna(), None).to_dict("records")  # type: ignore[no-any-return]
    if hasattr(data, "iter_rows"):
        return data.iter_rows(named=True)  # type: ignore[no-any-return]
    if hasattr(data, "to_pylist"):
        return data.to_pylist()  # type: ignore[no-any-return]
    if isinstance(data, Mapping):
        if reading.role == "texts":
            return ({"docid": docid, "text": text} for docid, text in data.items())
        return [data]
    if _is_spacy_doc(data):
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
    if isinstance(features := getattr(data, "features", None), Mapping):
        reading = _with_tag_names(features, reading)
    records: Iterator[Any] = map(_plain, _rows(data, reading))
    head = list(islice(records, 1))
    records = chain(head, records)
    if head and isinstance(head[0], str | int | float):
        labels = list(records)
        if reading.role == "texts":
            records = ({"text": text} for text in labels)
        elif reading.plain_labels and not reading.tag_names and not all(is_tag(str(x)) for x in labels):
            return [Batch(documents={"line": [None], "tags": [list(map(str, labels))]}, scheme=PLAIN)]
        else:
            records = iter([{"ner_tags": labels}])
    elif is_one_texts_output(head, reading):
        records = iter([list(records)])
    batches = zip(count(1, BATCH), iter(lambda: list(islice(records, BATCH)), []))
    return read_records((Parsed(range(first, first + len(b)), b) for first, b in batches), reading)
