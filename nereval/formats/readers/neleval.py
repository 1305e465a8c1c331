"""neleval's table: docid, start, inclusive end, then (id, score, type) triples."""

import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import orjson

from nereval.files import json_stream
from nereval.files.delimited import tab_line
from nereval.files.source import Source
from nereval.formats.shared.asked_keys import asked_in_each
from nereval.formats.shared.contents import is_number
from nereval.formats.shared.format import Batch, Format, Writer, by_lines
from nereval.model.annotations import Annotations
from nereval.model.arguments import Argument
from nereval.model.columns import columns_of
from nereval.model.notice import Notice, notice
from nereval.model.problems import InputError, brief
from nereval.model.span import EXTENT
from nereval.model.span_table import ATTRIBUTES
from nereval.model.values import to_score
from nereval.options.settings import Reading
from nereval.tags import is_tag

_SCORE = re.compile(r"\s*(?:[-+]?[0-9.]+(?:[eE][-+]?[0-9]+)?)?\s*").fullmatch
_FULL_WIDTH = 6
"""The cells of a row with one whole triple."""
_CELLS_NEEDED = {"entity_id": 1, "score": 2, "votes": 2, "type": 3, "candidates": 3}
"""How many cells of a triple must be written to hold each field."""


class _Triple(NamedTuple):
    entity_id: str
    score: float | None
    type: str


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.rstrip().split("\t")]


def sniff(source: Source, reading: Reading) -> bool:
    if json_stream.is_json(source) or not source.sample or reading.fields.get("start", "").isdecimal():
        return False
    rows = [_cells(line) for _, line in source.sample]
    if len(rows[0]) < len(EXTENT):
        return False
    _docid, start, end, *triples = rows[0]
    scores = triples[1::3]
    if not (is_number(start) and is_number(end) and all(map(_SCORE, scores))):
        return False
    return not (triples and _have_a_tag_column(rows))


def _have_a_tag_column(rows: list[list[str]]) -> bool:
    return all(is_tag(cells[0]) for cells in rows) or all(is_tag(cells[-1]) for cells in rows)


def read(source: Source, reading: Reading) -> Iterator[Batch]:
    if not reading.format and _could_have_types_for_ids(source):
        yield Batch(notices=_notice_of_types_for_ids(reading))
    width = 0
    widest = 0
    for numbers, lines in source.filled_batches():
        spans, errors = [], []
        for number, line in zip(numbers, lines, strict=True):
            width = line.count("\t") + 1
            widest = max(widest, width)
            try:
                spans.append(_span(_cells(line), number))
            except InputError as error:
                errors.append(error.at(None, number))
        columns = columns_of(spans)
        if ATTRIBUTES in columns:
            columns |= asked_in_each(columns[ATTRIBUTES], reading.span_keys)
        yield Batch(spans=columns, errors=errors)
    # A short row is valid, but as the last after longer ones it is what a cut leaves.
    if len(EXTENT) <= width < min(widest, _FULL_WIDTH):
        yield Batch(errors=[_incomplete(width).at(None, number)])


def _could_have_types_for_ids(source: Source) -> bool:
    """Whether the first rows have four cells, and the last is a word in capitals, such as `PER`."""
    rows = [_cells(line) for _, line in source.sample]
    if any(len(cells) != 4 for cells in rows):
        return False
    ids = {cells[-1] for cells in rows} - {"NIL"}
    return bool(ids) and all(re.fullmatch(r"[A-Z_]{3,}", cell) for cell in ids)


def _notice_of_types_for_ids(reading: Reading) -> list[Notice]:
    columns = {name: str(number) for number, name in enumerate((*EXTENT, "type"), 1)}
    message = (
        "The fourth column was read as neleval's id, after an inclusive end. "
        f"If it is a type, pass {reading.argument('field', columns)}."
    )
    return notice("likely-id-mismatch", None, message)


def _incomplete(columns: int) -> InputError:
    remedy = "Write docid, start and end, then id, score and type, and check that the file is not cut off."
    return InputError(f"the row has {columns} columns.", remedy)


def _span(cells: list[str], line: int) -> dict[str, Any]:
    """A row's span has the id, score and type of its best triple."""
    last_lacks_score = len(cells) > _FULL_WIDTH and len(cells) % 3 == 1
    if len(cells) < len(EXTENT) or last_lacks_score:
        raise _incomplete(len(cells))
    docid, start, end, *rest = cells
    span: dict[str, Any] = {"docid": docid, "start": start, "end": end, "line": line}
    if not rest:
        return span
    ranked = _triples(rest)
    if len(ranked) > 1:
        ranked.sort(key=lambda triple: math.inf if triple.score is None else -triple.score)
        span["candidates"] = [triple.entity_id for triple in ranked]
    best = ranked[0]
    span.update(entity_id=best.entity_id, score=best.score, type=best.type)
    span.update(_type_in(best.type))
    return span


def _triples(cells: list[str]) -> list[_Triple]:
    """The last one may lack its score and its type."""
    padded = [*cells, "", ""]
    triples = []
    for first in range(0, len(cells), 3):
        entity_id, score, kind = padded[first : first + 3]
        triples.append(_Triple(entity_id, to_score(score), kind))
    return triples


def _type_in(cell: str) -> dict[str, Any]:
    """A type cell may be a JSON object of attributes, of which `type` is one."""
    if not cell.startswith("{"):
        return {}
    try:
        attributes = orjson.loads(cell)
    except orjson.JSONDecodeError:
        raise InputError(
            f"the type {brief(cell)} is not valid JSON.", 'Write PER, or {"type": "PER"}.'
        ) from None
    return {
        "type": attributes.get("type"),
        ATTRIBUTES: {key: str(value) for key, value in attributes.items()},
    }


def lines(given: Annotations) -> Iterator[str]:
    needed = max((count for name, count in _CELLS_NEEDED.items() if given.spans.has(name)), default=0)
    for span in given.spans.records():
        cells = _cells_of_triples(span)
        if needed < 3:
            cells = cells[:needed]
        yield tab_line(span["docid"], span["start"], span["end"] - 1, *cells)


def _cells_of_triples(span: dict[str, Any]) -> list[object]:
    ranked = span.get("candidates", (span.get("entity_id"),))
    if ranked[0] != span.get("entity_id"):
        cause = "neleval's id is its first candidate, and here they differ."
        raise InputError(cause, f"Pass {Argument('drop', 'candidates')}.")
    score = span.get("score", span.get("votes", 1.0))
    cells: list[object] = []
    for entity in ranked:
        if entity and re.match(r"NIL(?![0-9]*$|[_-].)", entity):
            raise InputError(
                f"neleval would read the id {brief(entity)} as NIL.", "Convert to jsonl instead."
            )
        # Ties keep their order, so the other candidates need no scores of their own.
        cells += [entity or "NIL", score, span.get("type")]
    return cells


_HOLDS = frozenset(("type", "entity_id", "score", "candidates", "votes as score"))
FORMAT = Format(
    "neleval",
    sniff,
    read,
    inclusive=True,
    nil_pattern="NIL.*",
    writer=Writer(by_lines(lines), _HOLDS, nil=("NIL", "NIL.*")),
)
