"""Label Studio's full, minimal and old exports."""

import shlex
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from operator import ne
from typing import Any

from nereval.files import json_stream
from nereval.files.source import Source
from nereval.formats.detection import lists
from nereval.formats.detection.field_names import FieldNames
from nereval.formats.readers.label_studio_tasks import ID_CONTROL, NAMES, WRITER
from nereval.formats.shared.contents import holds_links
from nereval.formats.shared.dotted_paths import follow
from nereval.formats.shared.format import Batch, Format
from nereval.formats.shared.unknown import unknown_field
from nereval.model.columns import Columns, columns_of
from nereval.model.notice import notice
from nereval.model.problems import InputError, brief, listed
from nereval.model.unread import Unread
from nereval.model.values import many
from nereval.options.settings import Reading

_WORK = ("annotations", "completions", "predictions")
_LABELS = ("labels", "hypertextlabels", "taxonomy")
_BOOKKEEPING = ("annotation_id", "created_at", "updated_at", "lead_time")


@dataclass
class _Work:
    """One person's, or one model's, pass over one task."""

    line: int
    data: dict[str, Any]
    author: Any = None
    regions: list[dict[str, Any]] = field(default_factory=list)
    skipped: bool = False
    position: int | None = None
    """Its place among the task's passes that name no author."""
    is_prediction: bool = False


def _is_region(item: Any) -> bool:
    return (
        isinstance(item, dict) and "start" in item and any(isinstance(item.get(key), list) for key in _LABELS)
    )


def _is_full(task: dict[str, Any]) -> bool:
    passes = [item for key in _WORK if isinstance(task.get(key), list) for item in task[key]]
    passes = [item for item in passes if type(item) is not int]  # an export may hold only their ids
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
    has_predictions = False
    for parsed in json_stream.records(source):
        batch = Batch.of(parsed)
        for line, task in zip(parsed.lines, parsed.records, strict=True):
            try:
                batch.fields_found |= names.found_in(_as_columns(_expect(task, dict, "a task")))
                full, has_predictions = _is_full(task), has_predictions or bool(_predictions(task))
                passes += (
                    _full(task, line, names, reading, batch)
                    if full
                    else [_minimal(task, line, names, reading, batch)]
                )
            except InputError as error:
                batch.errors.append(error.at(None, line))
        yield batch
    if passes and all(work.skipped for work in passes):
        remedy = f"To read predictions, pass {reading.field_argument('spans', 'predictions')}."
        raise InputError(
            "no task has an annotation.",
            remedy if has_predictions else "Export the project once it has some.",
        )
    _require_one_model(passes, reading)
    if any((work.position or 0) > 1 for work in passes):
        for work in passes:
            work.author = f"annotation#{work.position}" if work.position else work.author
    batch = Batch()
    _choose_control(passes, reading, batch)
    text_key = _text_key(passes)
    batch.fields["text"] = reading.fields.get("text", text_key)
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
    chosen = reading.fields.get("spans", "").partition(".")[0]
    key = chosen if chosen in _WORK else "completions" if "completions" in task else "annotations"
    batch.fields["spans"] = key
    batch.fields_found |= {"spans"} if chosen in task else set()
    if not chosen and reading.role == "pred" and (predictions := _predictions(task)):
        message = "Annotations were read, not predictions: --pred-field spans=predictions."
        batch.skipped.append((message, line))
        values = (
            [
                [one.get("value") for one in many(e.get("result")) if isinstance(one, dict)]
                for e in many(found)
                if isinstance(e, dict)
            ]
            for found in (predictions, task.get(key))
        )
        batch.suspects.append(Unread("predictions", "spans", differs=ne(*values)))
    if not task.get(key):
        yield _Work(line, data, skipped=key != "predictions")
    elif key == "predictions" and not _predictions(task):
        raise InputError(
            "the predictions are only ids.", "Export them with their results, or through the API."
        )
    authors: Counter[str] = Counter()
    entries = [_expect(e, dict, "an annotation") for e in _expect(task.get(key) or [], list, "a list")]
    if key == "annotations" and isinstance(people := data.get(NAMES), list) and len(people) == len(entries):
        entries = [{"completed_by": name} | entry for name, entry in zip(people, entries, strict=True)]
    for entry in sorted(entries, key=_is_cancelled):
        author, skipped = entry.get("completed_by", entry.get("model_version")), _is_cancelled(entry)
        if isinstance(author, dict):
            author = author.get("email") or author.get("id")
        if skipped and authors[str(author)]:
            batch.skipped.append(("Cancelled annotations that their author did again were left out.", line))
            continue
        authors[str(author)] += 1
        number, unnamed = authors[str(author)], author in (None, "")
        author = None if unnamed else f"{author}#{number}" if number > 1 else author
        regions = _regions(entry, line, reading, batch)
        yield _Work(line, data, author, regions, skipped, number if unnamed else None, key == "predictions")


def _predictions(task: dict[str, Any]) -> list[Any]:
    """A task's predictions, unless the export has only their ids."""
    found = task.get("predictions")
    return [entry for entry in found if isinstance(entry, dict)] if isinstance(found, list) else []


def _placed(value: dict[str, Any]) -> dict[str, Any]:
    """A hypertext region's start and end are paths to elements, and its offsets are kept apart."""
    return value | offsets if isinstance(offsets := value.get("globalOffsets"), dict) else value


def _regions(entry: dict[str, Any], line: int, reading: Reading, batch: Batch) -> list[dict[str, Any]]:
    """An annotation's labelled regions. Results that share a region's id describe that region."""
    results = [
        _expect(result, dict, "a result")
        for result in _expect(entry.get("result") or [], list, "a list of results")
    ]
    wanted, regions = reading.fields.get("entity_id", ID_CONTROL), dict[str, list[dict[str, Any]]]()
    for position, result in sorted(enumerate(results), key=lambda pair: pair[1].get("type") == "taxonomy"):
        value, control = result.get("value"), str(result.get("from_name", ""))
        name = str(result.get("id", position))
        describes = control == wanted or (result.get("type") == "taxonomy" and name in regions)
        if _is_region(value) and not describes:
            own = {
                "score": result.get("score", entry.get("score")),
                "control": control,
                "to": result.get("to_name"),
            }
            regions.setdefault(name, []).append(own | _placed(_expect(value, dict, "a region")))
            results[position] = {"id": name, "meta": result.get("meta"), "read": True}
    for result in results:
        value, control = result.get("value"), str(result.get("from_name", ""))
        described = regions.get(str(result.get("id")), [])
        said = (
            follow(result, ["meta", "text"])
            if wanted == "meta"
            else _said(value)
            if control == wanted
            else None
        )
        if said and described:
            batch.fields_found.add("entity_id")
            batch.fields["entity_id"] = wanted
            for region in described:
                region["entity_id"] = "|".join(sorted(map(str, many(said))))
        elif "read" not in result:
            batch.skipped.append(
                ("Results that are not labelled spans, such as relations, were left out.", line)
            )
            if described and "entity_id" not in reading.fields and holds_links(control, many(_said(value))):
                batch.suspects.append(Unread(control, "entity_id"))
    return [region for found in regions.values() for region in found]


def _said(value: Any) -> Any:
    """What was typed or chosen in a per-region control."""
    if not isinstance(value, dict):
        return None
    paths = [path[-1] for path in many(value.get("taxonomy")) if isinstance(path, list) and path]
    return paths or value.get("choices") or value.get("number") or value.get("text")


def _require_one_model(passes: list[_Work], reading: Reading) -> None:
    versions = sorted({str(work.author) for work in passes if work.is_prediction and work.author is not None})
    if len(versions) > 1 and reading.role != "only" and reading.annotator not in versions:
        cause = f"the predictions are of several model versions: {listed(versions)}."
        raise InputError(cause, f"Choose one, as in --annotator {shlex.quote(versions[-1])}.")


def _choose_control(passes: list[_Work], reading: Reading, batch: Batch) -> None:
    """Keep the regions of the control that `--field spans=` names. Several that are all read get a notice."""
    regions = [region for work in passes for region in work.regions if "control" in region]
    controls = Counter(region["control"] for region in regions)
    named = reading.fields.get("spans", "")
    within, _, control = named.rpartition(".") if named.partition(".")[0] in _WORK else ("", "", named)
    if control in controls and control not in ("", *_WORK):
        batch.fields_found.add("spans")
        for work in passes:
            work.regions = [region for region in work.regions if region.get("control") == control]
        return
    if within and regions:
        raise unknown_field("spans", named, None)
    prefix = f"{named}." if named in _WORK else ""
    flags = " or ".join(str(reading.field_argument("spans", f"{prefix}{name}")) for name in controls)
    if len(texts := {str(region["to"]) for region in regions if region["to"]}) > 1:
        raise InputError(
            f"the regions are in several texts: {listed(sorted(texts))}.",
            f"Choose one control, with {flags}.",
        )
    if len(controls.keys() - {""}) > 1:
        message = (
            f"The regions of the controls {listed(controls)} were all read as entities. To read one, "
            f"pass {flags}."
        )
        batch.notices += notice("unread-field", None, message, count=len(controls))


def _minimal(task: dict[str, Any], line: int, names: FieldNames, reading: Reading, batch: Batch) -> _Work:
    path = names.own_path("spans", task)
    keys = [path[0]] if path else [] if names.replaces("spans") else _region_lists(task)
    found = lists.choose([lists.Candidate(key, "spans", bool(task[key]), True) for key in keys], reading)
    regions = _expect(task[found.key] or [] if found else [], list, "a list of regions")
    batch.fields |= {"spans": found.key} if found else {}
    data = {key: value for key, value in task.items() if key not in _BOOKKEEPING}
    never_done = not regions and "annotation_id" in task and task["annotation_id"] in (None, "")
    regions = [_placed(_expect(region, dict, "a region")) for region in regions]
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
    layout = names.key_map(tuple(work.data), on_span=False)
    raw = {name: value for name, [value] in layout.values(_as_columns(work.data)).items()}
    text = raw.get("text") if names.own_path("text", work.data) else work.data.get(text_key, raw.get("text"))
    others = ((key, work.data[key]) for key, _ in layout.rest)
    return {
        "line": work.line,
        "docid": raw.get("docid"),
        # A hypertext region counts in the text as it was rendered, which the export does not hold.
        "text": text
        if isinstance(text, str) and not any("globalOffsets" in r for r in work.regions)
        else None,
        "meta": {
            key: value for key, value in others if isinstance(value, str | int | float) and value is not text
        },
        "annotator": raw.get("annotator") if work.author is None else work.author,
        "skipped": work.skipped,
    }


def _spans(work: _Work) -> Iterator[dict[str, Any]]:
    for region in work.regions:
        given = {name: region.get(name) for name in ("start", "end", "text", "score", "entity_id")}
        if isinstance(given["text"], str):
            given["text"] = given["text"].replace("\\n", "\n")  # the editor escapes line breaks in its quote
        labels = next((region[key] for key in _LABELS if key in region), None)
        for label in _expect(labels, list, "a list of labels") or [None]:
            # A taxonomy's label is a path.
            yield given | {"type": "/".join(map(str, label)) if isinstance(label, list) else label}


FORMAT = Format("label-studio", sniff, read, unit="char", writer=WRITER)
