"""ELEVANT's benchmarks and runs: a document a line, with gold in `labels` and a run in `entity_mentions`."""

from collections.abc import Iterator, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any

from nereval.files import json_stream
from nereval.files.source import Parsed, Source
from nereval.formats.shared.asked_keys import asked_values
from nereval.formats.shared.format import Batch, Format
from nereval.model.columns import columns_of
from nereval.model.document import ABSENT_PARENT, Label
from nereval.model.problems import InputError, brief, listed
from nereval.model.values import many, to_optional_id, to_whole
from nereval.options.settings import Reading

_GOLD = "labels"
_RUN = "entity_mentions"
_NUMERIC = frozenset(("QUANTITY", "DATETIME"))
_DEEPEST = 50
_EMPTY_ID = "<EMPTY>"
"""To ELEVANT an empty id is an id, while everywhere else a blank is none."""


def sniff(source: Source, reading: Reading) -> bool:
    return any(map(_is_article, json_stream.first_records(source)[:50]))


def _is_article(record: object) -> bool:
    if not isinstance(record, dict) or not record.keys() >= {"id", "text"}:
        return False
    mentions = record.get(_RUN)
    is_run = isinstance(mentions, list) and any(
        isinstance(one, dict) and {"span", "recognized_by"} <= one.keys() for one in mentions
    )
    return is_run or "evaluation_span" in record


def read(source: Source, reading: Reading) -> Iterator[Batch]:
    batches = list(json_stream.records(source))
    named = reading.fields.get("spans")
    if named in (_GOLD, _RUN):
        key = named
        yield Batch(fields_found={"spans"})
    else:
        key = _usual_key(batches, reading)
    for parsed in batches:
        yield _read_articles(parsed, key, reading)


def _usual_key(batches: Sequence[Parsed], reading: Reading) -> str:
    """A run's file has gold's labels too, so the input's role decides what is read."""
    records = (record for parsed in batches for record in parsed.records)
    is_run = any(isinstance(record, dict) and _RUN in record for record in records)
    if reading.role == "pred" and not is_run:
        cause = f"no document has {_RUN}, and a run's {_GOLD} are only a copy of gold."
        labels = reading.field_argument("spans", _GOLD)
        raise InputError(cause, f"Name the linker's output. To score the labels themselves, pass {labels}.")
    return _RUN if is_run and reading.role != "gold" else _GOLD


def _read_articles(parsed: Parsed, key: str, reading: Reading) -> Batch:
    batch = Batch.of(parsed)
    # Only a run that is scored needs its candidates, and few formats could hold them in a conversion.
    candidates_key = reading.fields.get("candidates", "candidates" if reading.role == "pred" else "")
    documents: list[dict[str, Any]] = []
    spans: list[dict[str, Any]] = []
    for line, record in zip(parsed.lines, parsed.records, strict=True):
        try:
            document, own_spans = _article(record, key, candidates_key)
        except InputError as error:
            batch.errors.append(error.at(None, line))
            continue
        if reading.span_keys:
            items = zip(own_spans, record.get(key) or [], strict=True)
            own_spans = [span | asked_values(item, reading.span_keys) for span, item in items]
        message = "Labels whose parent is not in their document are not counted, as in ELEVANT's scorer."
        batch.skipped += [(message, line) for label in document["labels"] if label.parent == ABSENT_PARENT]
        spans += [span | {"line": line, "owner": len(documents)} for span in own_spans]
        documents.append(document | {"line": line})
    batch.documents = columns_of(documents)
    batch.spans = columns_of(spans)
    batch.fields = {"docid": "id", "spans": key}
    batch.unread = {"hyperlinks", "candidates" if key == _RUN else "type"} - {candidates_key}
    if any(span.get("candidates") for span in spans):
        batch.fields["candidates"] = candidates_key
        batch.fields_found = {"candidates"}
    return batch


def _extent(value: object) -> tuple[int, int]:
    if not isinstance(value, list) or len(value) != 2 or None in value or "" in value:
        raise InputError(f"{brief(value)} is not a span.", "Write [start, end].")
    start, end = value
    return to_whole(start, "start"), to_whole(end, "end")


def _article(record: Any, key: str, candidates_key: str) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """A record's document, and its spans."""
    if not _has_text_and_items(record, key):
        cause = f"{brief(record)} is not one of ELEVANT's documents."
        raise InputError(cause, f"Give it an id, a text and {key}.")
    items = record.get(key) or []
    meta = {name: record[name] for name in ("title", "url") if isinstance(record.get(name), str)}
    document = {"docid": record.get("id"), "text": record["text"], "meta": meta, "labels": ()}
    if key == _RUN:
        return document, [_span_of_mention(item, candidates_key) for item in items]
    labels = _labels(items)
    region = record.get("evaluation_span")
    document["labels"] = labels
    document["region"] = None if region is None else _extent(region)
    return document, list(map(_span_of_label, labels))


def _has_text_and_items(record: object, key: str) -> bool:
    if not isinstance(record, dict) or not isinstance(record.get("text"), str):
        return False
    items = record.get(key) or []
    return isinstance(items, list) and all(isinstance(item, dict) for item in items)


def _span_of_mention(mention: dict[str, Any], candidates_key: str) -> dict[str, Any]:
    start, end = _extent(mention.get("span"))
    own, candidates = _entity_id(mention.get("id")), mention.get(candidates_key)
    if candidates and isinstance(candidates, list):
        # ELEVANT's candidates are a set. All that is known of their ranks is that the linker's choice won.
        candidates = [own, *(other for other in candidates if other != mention.get("id"))]
    return {"start": start, "end": end, "entity_id": own, "candidates": candidates or None}


def _entity_id(value: object) -> str | None:
    return _EMPTY_ID if value == "" else to_optional_id(value)


def _span_of_label(label: Label) -> dict[str, Any]:
    """A label that has a parent is an alternative to it, so a run need not find it."""
    optional = label.optional or label.parent is not None
    return {"start": label.start, "end": label.end, "entity_id": label.entity_id, "optional": optional}


def _labels(items: Sequence[dict[str, Any]]) -> list[Label]:
    if any(item.get("id") in (None, "") for item in items):
        raise InputError("a label has no id.", 'Number the labels of each document, as in "id": 0.')
    numbers = [to_whole(item.get("id"), "a label's id") for item in items]
    places = {number: place for place, number in enumerate(numbers)}
    is_tree = any(item.get("parent") is not None or item.get("children") for item in items)
    if is_tree and len(places) < len(items):
        raise InputError("two labels have one id.", "Give each label of a document its own.")
    labels = [_label(item, number, places) for item, number in zip(items, numbers, strict=True)]
    _require_parents_of_children(labels, numbers)
    _require_no_cycle(labels, numbers)
    return labels


def _label(item: dict[str, Any], number: int, places: dict[int, int]) -> Label:
    """`places` has the place of each of the document's labels, by its number in the file."""

    def place_of(other: object, relation: str) -> int:
        if type(other) is not int or other not in places:
            cause = f"label {number} has the {relation} {brief(other)}, and there is no such label."
            raise InputError(cause, "Add that label, or remove the reference.")
        return places[other]

    parent = item.get("parent")
    children = many(item.get("children"))
    if type(parent) is int and parent not in places:
        parent = ABSENT_PARENT
        # ELEVANT never visits this label, so its children may be absent too.
        children = [child for child in children if type(child) is int and child in places]
    elif parent is not None:
        parent = place_of(parent, "parent")
    start, end = _extent(item.get("span"))
    is_numeric = not _NUMERIC.isdisjoint(str(item.get("type")).split("|"))
    return Label(
        start,
        end,
        entity_id=None if is_numeric else _entity_id(item.get("entity_id")),
        optional=bool(item.get("optional") or item.get("desc") or is_numeric),
        numeric=is_numeric,
        parent=parent,
        children=tuple(place_of(child, "child") for child in children),
    )


def _require_parents_of_children(labels: Sequence[Label], numbers: Sequence[int]) -> None:
    for label, number in zip(labels, numbers, strict=True):
        for child in label.children:
            if labels[child].parent == ABSENT_PARENT:
                cause = f"label {numbers[child]} is a child of {number}, and names a parent that is absent."
                raise InputError(cause, "Correct its parent.")


def _require_no_cycle(labels: Sequence[Label], numbers: Sequence[int]) -> None:
    below = {place: set(label.children) for place, label in enumerate(labels)}
    for place, label in enumerate(labels):
        if label.parent is not None and label.parent != ABSENT_PARENT:
            below[label.parent].add(place)
    depths: dict[int, int] = {}
    try:
        for place in TopologicalSorter(below).static_order():
            depths[place] = 1 + max((depths[child] for child in below[place]), default=0)
    except CycleError as error:
        _, cycle = error.args  # It starts with the label that it ends with.
        cause = f"the labels {listed(numbers[place] for place in cycle[1:])} are their own descendants."
        raise InputError(cause, "Correct their parents and children.") from None
    if max(depths.values(), default=0) > _DEEPEST:
        raise InputError(f"the labels are nested more than {_DEEPEST} deep.", "Correct their children.")


FORMAT = Format("elevant", sniff, read, unit="char", nil_pattern="<NIL>|<NO_MAPPING>", own_measure="elevant")
