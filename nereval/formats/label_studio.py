"""Label Studio's full, minimal and old exports."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from nereval.files import json_stream
from nereval.files.source import Source
from nereval.formats.format import Batch, Format
from nereval.formats.records import lists
from nereval.formats.records.layout import FieldNames, follow
from nereval.model.columns import Columns, columns_of
from nereval.model.problems import InputError, brief
from nereval.options.settings import Reading

_WORK = ("annotations", "completions", "predictions")
_BOOKKEEPING = ("annotation_id", "created_at", "updated_at", "lead_time")


@dataclass
class _Work:
    """One person's, or one model's, pass over one task."""

    line: int
    data: dict[str, Any]
    author: Any = None
    regions: list[dict[str, Any]] = field(default_factory=list)
    skipped: bool = False


def _is_region(item: Any) -> bool:
    return isinstance(item, dict) and "start" in item and isinstance(item.get("labels"), list)


def _is_full(task: dict[str, Any]) -> bool:
    passes = [item for key in _WORK if isinstance(task.get(key), list) for item in task[key]]
    if isinstance(task.get("data"), dict) and any(key in task for key in _WORK) and not passes:
        return True
    return any(isinstance(item, dict) and "result" in item for item in passes)


def _region_lists(task: dict[str, Any]) -> list[str]:
    return [key for key, value in task.items() if isinstance(value, list) and any(map(_is_region, value))]


def sniff(source: Source, reading: Reading) -> bool:
    tasks = [task for task in json_stream.first_records(source)[:200] if isinstance(task, dict)]
    return any(_is_full(t) or _region_lists(t) or t.keys() >= {"annotation_id", "lead_time"} for t in tasks)


def read(source: Source, reading: Reading) -> Iterator[Batch]:
    names = FieldNames.of(reading, json_stream.first_records(source))
    passes: list[_Work] = []
    for parsed in json_stream.records(source):
        batch = Batch.of(parsed)
        for line, task in zip(parsed.lines, parsed.records, strict=True):
            try:
                batch.fields_found |= names.found_in(_as_columns(_expect(task, dict, "a task")))
                full = _is_full(task)
                passes += _full(task, line, names, reading, batch) if full else [_minimal(task, line, names)]
            except InputError as error:
                batch.errors.append(error.at(None, line))
        yield batch
    if passes and all(work.skipped for work in passes):
        raise InputError("no task has an annotation.", "To read predictions, pass --field spans=predictions.")
    text_key, batch = _text_key(passes), Batch()
    documents: list[dict[str, Any]] = []
    spans: list[dict[str, Any]] = []
    for work in passes:
        try:
            batch.fields_found |= names.found_in(_as_columns(work.data))
            documents.append(_document(work, text_key, names))
            spans += [span | {"line": work.line, "owner": len(documents) - 1} for span in _spans(work)]
        except InputError as error:
            batch.errors.append(error.at(None, work.line))
    yield replace(batch, documents=columns_of(documents), spans=columns_of(spans))


def _as_columns(record: dict[str, Any]) -> Columns:
    return {key: [value] for key, value in record.items()}


def _expect(value: Any, kind: type, what: str) -> Any:
    if not isinstance(value, kind):
        raise InputError(
            f"{brief(value)} is not {what} as Label Studio writes it.", "Export the project again."
        )
    return value


def _is_cancelled(entry: dict[str, Any]) -> bool:
    return bool(entry.get("was_cancelled") or entry.get("skipped"))


def _full(
    task: dict[str, Any], line: int, names: FieldNames, reading: Reading, batch: Batch
) -> Iterator[_Work]:
    data = {
        **_expect(task.get("meta") or {}, dict, "metadata"),
        **_expect(task.get("data", {}), dict, "data"),
    }
    data |= {"id": task["id"]} if "id" in task else {}
    for name in ("docid", "text"):
        path = names.own_path(name, task)
        if path and (value := follow(task, path)) is not None:
            data[reading.fields[name]] = value
    path = names.own_path("spans", task)
    if path or names.replaces("spans"):
        key = path[0] if path else reading.fields["spans"]
    else:
        key = "completions" if "completions" in task else "annotations"
        if task.get("predictions") and reading.role == "pred":
            batch.skipped.append(
                ("Annotations were read, not predictions: --pred-field spans=predictions.", line)
            )
    if not task.get(key):
        yield _Work(line, data, skipped=key != "predictions")
    authors: Counter[str] = Counter()
    entries = [_expect(e, dict, "an annotation") for e in _expect(task.get(key) or [], list, "a list")]
    for entry in sorted(entries, key=_is_cancelled):
        author, skipped = entry.get("completed_by", entry.get("model_version")), _is_cancelled(entry)
        if isinstance(author, dict):
            author = author.get("email") or author.get("id")
        if skipped and authors[str(author)]:
            batch.skipped.append(("Cancelled annotations that their author did again were left out.", line))
            continue
        authors[str(author)] += 1
        if authors[str(author)] > 1:
            author = f"{author or 'annotation'}#{authors[str(author)]}"
        work = _Work(line, data, author, skipped=skipped)
        for result in _expect(entry.get("result") or [], list, "a list of results"):
            region = _expect(result, dict, "a result").get("value")
            if isinstance(region, dict) and "start" in region and "labels" in region:
                work.regions.append({"score": result.get("score", entry.get("score")), **region})
            else:
                batch.skipped.append(
                    ("Results that are not labelled spans, such as relations, were left out.", line)
                )
        yield work


def _minimal(task: dict[str, Any], line: int, names: FieldNames) -> _Work:
    path = names.own_path("spans", task)
    keys = [path[0]] if path else [] if names.replaces("spans") else _region_lists(task)
    found = lists.choose(
        [lists.Candidate(key, "spans", bool(task[key]), True) for key in keys], "--gold-field"
    )
    regions = _expect(task[found.key] or [] if found else [], list, "a list of regions")
    data = {key: value for key, value in task.items() if key not in _BOOKKEEPING}
    never_done = not regions and "annotation_id" in task and task["annotation_id"] in (None, "")
    regions = [_expect(region, dict, "a region") for region in regions]
    return _Work(line, data, None, regions, never_done or _is_cancelled(task))


def _text_key(passes: list[_Work]) -> str:
    """The field that was annotated: of several text-like ones, that which the regions quote."""
    quoted: Counter[str] = Counter({"text": 0})
    for work in passes:
        for region in work.regions:
            start, end = region.get("start"), region.get("end")
            if type(start) is int and type(end) is int:
                texts = ((key, text) for key, text in work.data.items() if isinstance(text, str))
                quoted.update(key for key, text in texts if text[start:end] == region.get("text"))
    return quoted.most_common(1)[0][0]


def _document(work: _Work, text_key: str, names: FieldNames) -> dict[str, Any]:
    layout = names.layout(tuple(work.data), on_span=False)
    raw = {name: value for name, [value] in layout.values(_as_columns(work.data)).items()}
    text = raw.get("text") if names.own_path("text", work.data) else work.data.get(text_key, raw.get("text"))
    others = ((key, work.data[key]) for key, _ in layout.rest)
    return {
        "line": work.line,
        "docid": raw.get("docid"),
        "text": text if isinstance(text, str) else None,
        "meta": {
            key: value for key, value in others if isinstance(value, str | int | float) and value is not text
        },
        "annotator": raw.get("annotator") if work.author is None else work.author,
        "skipped": work.skipped,
    }


def _spans(work: _Work) -> Iterator[dict[str, Any]]:
    for region in work.regions:
        given = {name: region.get(name) for name in ("start", "end", "text", "score")}
        if isinstance(given["text"], str):
            given["text"] = given["text"].replace("\\n", "\n")  # the editor escapes line breaks in its quote
        for label in _expect(region.get("labels"), list, "a list of labels") or [None]:
            yield given | {"type": label}


FORMAT = Format("label-studio", sniff, read, unit="char")
