"""Tasks for Label Studio to import, with one annotation for each annotator."""

from collections.abc import Iterator

import orjson

from nereval.formats.readers.label_studio.work import AUTHORS_KEY, ID_CONTROL, JsonObject
from nereval.formats.shared.passes import Pass, passes_with_text
from nereval.model.annotations import Annotations
from nereval.model.span_table import SpanTable


def lines(given: Annotations) -> Iterator[str]:
    """A JSON array, with a task on each line."""
    tasks = (_task(given.spans, text, passes) for text, passes in passes_with_text(given, "label-studio"))
    yield "["
    yield ",\n".join(orjson.dumps(task).decode() for task in tasks)
    yield "]"


def _task(spans: SpanTable, text: str, passes: list[Pass]) -> JsonObject:
    first = passes[0].document
    authors = [document.annotator for document, _ in passes]
    return {
        "data": first.meta | {"docid": first.docid, "text": text},
        "meta": {AUTHORS_KEY: authors} if any(authors) else {},
        "annotations": [
            {"result": list(_results(spans, rows, text)), "was_cancelled": document.skipped}
            for document, rows in passes
        ],
    }


def _results(spans: SpanTable, rows: list[int], text: str) -> Iterator[JsonObject]:
    """A result for each span's label, and another with the same id for its entity id."""
    for row in rows:
        start, end, kind = spans.start[row], spans.end[row], spans.type[row]
        region: JsonObject = {"id": f"r{row}", "to_name": "text"}
        offsets: JsonObject = {"start": start, "end": end}
        value = offsets | {"text": text[start:end], "labels": [kind] if kind else []}
        labelled = region | {"from_name": "label", "type": "labels", "value": value}
        if spans.score[row] is not None:
            labelled["score"] = spans.score[row]
        yield labelled
        if entity_id := spans.entity_id[row]:
            value = offsets | {"text": [entity_id]}
            yield region | {"from_name": ID_CONTROL, "type": "textarea", "value": value}
