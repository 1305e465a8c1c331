"""neleval's table: docid, start, inclusive end, then (id, score, type) triples."""

import re
from collections.abc import Iterator
from typing import Any

import orjson

from nereval.files import json_stream
from nereval.files.delimited import tab_line
from nereval.files.source import Source
from nereval.formats.shared.contents import is_number
from nereval.formats.shared.format import Batch, Format, Writer, by_lines
from nereval.model.annotations import Annotations
from nereval.model.columns import columns_of
from nereval.model.notice import notice
from nereval.model.problems import InputError, brief
from nereval.model.span import EXTENT
from nereval.model.span_table import ATTRIBUTES
from nereval.model.values import to_score
from nereval.options.settings import Reading
from nereval.tags import is_tag

_SCORE = re.compile(r"\s*(?:[-+]?[0-9.]+(?:[eE][-+]?[0-9]+)?)?\s*").fullmatch


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.rstrip().split("\t")]


def sniff(source: Source, reading: Reading) -> bool:
    if json_stream.is_json(source) or not source.sample:
        return False
    rows = [_cells(line) for _, line in source.sample]
    first = rows[0]
    shaped = len(first) >= 3 and all(map(is_number, first[1:3])) and all(map(_SCORE, first[4::3]))
    has_tags = len(first) > 3 and any(all(is_tag(row[index]) for row in rows) for index in (0, -1))
    return shaped and not has_tags and not reading.fields.get("start", "").isdecimal()


def read(source: Source, reading: Reading) -> Iterator[Batch]:
    tabs = most = 0
    fourths = {cells[3] if len(cells := _cells(line)) == 4 else "" for _, line in source.sample}
    if (
        fourths - {"NIL"}
        and all(re.fullmatch(r"[A-Z_]{3,}", cell) for cell in fourths)
        and not reading.format
    ):
        flags = reading.argument("field", {name: str(n) for n, name in enumerate((*EXTENT, "type"), 1)})
        message = (
            "The fourth column was read as neleval's id, after an inclusive end. If it is a type, "
            f"pass {flags}."
        )
        yield Batch(notices=notice("likely-id-mismatch", None, message))
    for numbers, lines in source.filled_batches():
        spans, errors = [], []
        for number, line in zip(numbers, lines, strict=True):
            cells, tabs, most = _cells(line), line.count("\t"), max(most, tabs)
            try:
                if len(cells) < 3 or (len(cells) > 6 and len(cells) % 3 == 1):
                    raise _incomplete(len(cells))
                spans.append(dict(zip(EXTENT, cells, strict=False), line=number) | _best(cells[3:]))
            except InputError as error:
                errors.append(error.at(None, number))
        yield Batch(spans=columns_of(spans), errors=errors)
    # A short row is valid, but as the last after longer ones it is what a cut leaves.
    if 2 <= tabs < min(most, 5):
        yield Batch(errors=[_incomplete(tabs + 1).at(None, number)])


def _incomplete(columns: int) -> InputError:
    remedy = "Write docid, start and end, then id, score and type, and check that the file is not cut off."
    return InputError(f"the row has {columns} columns.", remedy)


def _best(cells: list[str]) -> dict[str, Any]:
    cells = cells + [""] * (-len(cells) % 3)
    triples = [(cells[i], to_score(cells[i + 1]), cells[i + 2]) for i in range(0, len(cells), 3)]
    if not triples:
        return {}
    triples.sort(key=lambda triple: float("inf") if triple[1] is None else -triple[1])
    best = dict(zip(("entity_id", "score", "type"), triples[0], strict=True))
    best |= _type_in(best["type"])
    return best | ({"candidates": [triple[0] for triple in triples]} if len(triples) > 1 else {})


def _type_in(cell: Any) -> dict[str, Any]:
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
    needs = {"entity_id": 1, "score": 2, "votes": 2, "type": 3, "candidates": 3}
    width = max((count for name, count in needs.items() if given.spans.has(name)), default=0)
    for span in given.spans.records():
        ranked = span.get("candidates", (span.get("entity_id"),))
        if ranked[0] != span.get("entity_id"):
            raise InputError(
                "neleval's id is its first candidate, and here they differ.", "Pass --drop candidates."
            )
        score = span.get("score", span.get("votes", 1.0))
        cells: list[object] = []
        for entity in ranked:
            if entity and re.match(r"NIL(?![0-9]*$|[_-].)", entity):
                raise InputError(
                    f"neleval would read the id {brief(entity)} as NIL.", "Convert to jsonl instead."
                )
            # Ties keep their order, so the other candidates need no scores of their own.
            cells += [entity or "NIL", score, span.get("type")]
        yield tab_line(
            span["docid"], span["start"], span["end"] - 1, *(cells if width == 3 else cells[:width])
        )


_HOLDS = frozenset(("type", "entity_id", "score", "candidates", "votes as score"))
FORMAT = Format(
    "neleval",
    sniff,
    read,
    inclusive=True,
    nil_pattern="NIL.*",
    writer=Writer(by_lines(lines), _HOLDS, nil=("NIL", "NIL.*")),
)
