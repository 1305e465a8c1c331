"""ELEVANT's benchmarks and runs: a document a line, with gold in `labels` and a run in `entity_mentions`."""

from collections.abc import Iterator, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any

from nereval.files import json_stream
from nereval.files.source import Source
from nereval.formats.shared.format import Batch, Format
from nereval.model.columns import columns_of
from nereval.model.document import Label
from nereval.model.problems import InputError, brief, listed
from nereval.model.values import many, to_optional_id, to_whole
from nereval.options.settings import Reading

_GOLD, _RUN = "labels", "entity_mentions"
_NUMERIC = ("QUANTITY", "DATETIME")
_DEEPEST = 50


def sniff(source: Source, reading: Reading) -> bool:
    return any(map(_is_article, json_stream.first_records(source)[:50]))


def _is_article(record: Any) -> bool:
    if not isinstance(record, dict) or not record.keys() >= {"id", "text"}:
        return False
    mentions = record.get(_RUN)
    is_run = isinstance(mentions, list) and any(
        isinstance(one, dict) and {"span", "recognized_by"} <= one.keys() for one in mentions
    )
    return is_run or "evaluation_span" in record


def read(source: Source, reading: Reading) -> Iterator[Batch]:
    batches = list(json_stream.records(source))
    is_run = any(
        isinstance(record, dict) and _RUN in record for parsed in batches for record in parsed.records
    )
    key = named if (named := reading.fields.get("spans")) in (_GOLD, _RUN) else None
    if key is None and reading.role == "pred" and not is_run:
        cause = f"no document has {_RUN}, and a run's {_GOLD} are only a copy of gold."
        raise InputError(
            cause,
            f"Name the linker's output. To score the labels themselves, pass --pred-field spans={_GOLD}.",
        )
    yield Batch(fields_found={"spans"} if key else set())
    key = key or (_RUN if is_run and reading.role != "gold" else _GOLD)
    for parsed in batches:
        batch, documents, spans = Batch.of(parsed), list[dict[str, Any]](), list[dict[str, Any]]()
        for line, record in zip(parsed.lines, parsed.records, strict=True):
            try:
                document, own = _article(record, key)
            except InputError as error:
                batch.errors.append(error.at(None, line))
                continue
            spans += (span | {"line": line, "owner": len(documents)} for span in own)
            documents.append(document | {"line": line})
        batch.documents, batch.spans = columns_of(documents), columns_of(spans)
        batch.fields, batch.unread = (
            {"docid": "id", "spans": key},
            {"hyperlinks", "candidates" if key == _RUN else "type"},
        )
        yield batch


def _extent(value: Any) -> tuple[int, int]:
    if not isinstance(value, list) or len(value) != 2:
        raise InputError(f"{brief(value)} is not a span.", "Write [start, end].")
    return to_whole(value[0], "start"), to_whole(value[1], "end")


def _article(record: Any, key: str) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    items = (record.get(key) or []) if isinstance(record, dict) else None
    if (
        not isinstance(items, list)
        or not all(isinstance(item, dict) for item in items)
        or not isinstance(record.get("text"), str)
    ):
        raise InputError(
            f"{brief(record)} is not one of ELEVANT's documents.", f"Give it an id, a text and {key}."
        )
    meta = {name: record[name] for name in ("title", "url") if isinstance(record.get(name), str)}
    document = {"docid": record.get("id"), "text": record["text"], "meta": meta, "labels": ()}
    if key == _RUN:
        places = (dict(zip(("start", "end"), _extent(item.get("span")), strict=True)) for item in items)
        return document, [
            place | {"entity_id": item.get("id")} for place, item in zip(places, items, strict=True)
        ]
    labels = _labels(items)
    region = record.get("evaluation_span")
    spans = [
        {
            "start": one.start,
            "end": one.end,
            "entity_id": one.entity_id,
            "optional": one.optional or one.parent is not None,
        }
        for one in labels
    ]
    return document | {"labels": labels, "region": None if region is None else _extent(region)}, spans


def _labels(items: Sequence[dict[str, Any]]) -> list[Label]:
    numbers = [to_whole(item.get("id"), "a label's id") for item in items]
    places = {number: place for place, number in enumerate(numbers)}
    is_tree = any(item.get("parent") is not None or item.get("children") for item in items)
    if is_tree and len(places) < len(items):
        raise InputError("two labels have one id.", "Give each label of a document its own.")

    def place_of(number: Any, what: str, of: int) -> int:
        if type(number) is not int or number not in places:
            cause = f"label {of} has the {what} {brief(number)}, and there is no such label."
            raise InputError(cause, "Add that label, or remove the reference.")
        return places[number]

    labels = []
    for number, item in zip(numbers, items, strict=True):
        is_numeric = not set(_NUMERIC).isdisjoint(str(item.get("type")).split("|"))
        labels.append(
            Label(
                *_extent(item.get("span")),
                None if is_numeric else to_optional_id(item.get("entity_id")),
                optional=bool(item.get("optional") or item.get("desc") or is_numeric),
                numeric=is_numeric,
                parent=None if item.get("parent") is None else place_of(item["parent"], "parent", number),
                children=tuple(place_of(child, "child", number) for child in many(item.get("children"))),
            )
        )
    _require_no_cycle(labels, numbers)
    return labels


def _require_no_cycle(labels: Sequence[Label], numbers: Sequence[int]) -> None:
    below = {place: set(label.children) for place, label in enumerate(labels)}
    for place, label in enumerate(labels):
        if label.parent is not None:
            below[label.parent].add(place)
    depths: dict[int, int] = {}
    try:
        for place in TopologicalSorter(below).static_order():
            depths[place] = 1 + max(map(depths.__getitem__, below[place]), default=0)
    except CycleError as error:
        cause = (
            f"the labels {listed(numbers[place] for place in error.args[1][1:])} are their own descendants."
        )
        raise InputError(cause, "Correct their parents and children.") from None
    if max(depths.values(), default=0) > _DEEPEST:
        raise InputError(f"the labels are nested more than {_DEEPEST} deep.", "Correct their children.")


FORMAT = Format("elevant", sniff, read, unit="char", nil_pattern="<NIL>|<NO_MAPPING>", own_measure="elevant")
