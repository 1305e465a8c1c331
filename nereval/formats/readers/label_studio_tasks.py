"""Tasks for Label Studio to import, with one annotation for each annotator."""

from collections.abc import Iterator
from typing import Any

import orjson

from nereval.formats.shared.format import Writer, by_lines
from nereval.formats.shared.passes import passes_with_text
from nereval.model.annotations import Annotations
from nereval.model.document import Document
from nereval.model.span_table import SpanTable

ID_CONTROL = "entity_id"
NAMES = "annotators"
"""In a task's `meta`, who made each annotation. `completed_by` would have to be a user of the server."""


def _results(spans: SpanTable, rows: list[int], text: str) -> Iterator[dict[str, Any]]:
    for row in rows:
        start, end, kind, score = spans.start[row], spans.end[row], spans.type[row], spans.score[row]
        region, place = {"id": f"r{row}", "to_name": "text"}, {"start": start, "end": end}
        value = place | {"text": text[start:end], "labels": [kind] if kind else []}
        scored = {} if score is None else {"score": score}
        yield region | {"from_name": "label", "type": "labels", "value": value} | scored
        if entity_id := spans.entity_id[row]:
            yield region | {
                "from_name": ID_CONTROL,
                "type": "textarea",
                "value": place | {"text": [entity_id]},
            }


def _task(given: Annotations, text: str, passes: list[tuple[Document, list[int]]]) -> dict[str, Any]:
    first, names = passes[0][0], [document.annotator for document, _ in passes]
    return {
        "data": first.meta | {"docid": first.docid, "text": text},
        "meta": {NAMES: names} if any(names) else {},
        "annotations": [
            {"result": list(_results(given.spans, rows, text)), "was_cancelled": document.skipped}
            for document, rows in passes
        ],
    }


def _lines(given: Annotations) -> Iterator[str]:
    tasks = (_task(given, text, passes) for text, passes in passes_with_text(given, "label-studio"))
    yield from ("[", ",\n".join(orjson.dumps(task).decode() for task in tasks), "]")


_HOLDS = ("type", "entity_id", "score", "annotator", "text", "document_text", "meta", "empty", "skipped")
WRITER = Writer(by_lines(_lines), frozenset(_HOLDS), "char")
