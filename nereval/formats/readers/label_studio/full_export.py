"""The full export, and the old one: each task with its data, its annotations and its predictions."""

from collections import Counter
from collections.abc import Iterator

from nereval.formats.detection.field_names import FieldNames
from nereval.formats.readers.label_studio.work import (
    AUTHORS_KEY,
    ID_CONTROL,
    OTHER_CONTROLS,
    WORK_KEYS,
    JsonObject,
    Work,
    expect,
    is_cancelled,
    is_region,
    region_of,
)
from nereval.formats.shared.contents import holds_links
from nereval.formats.shared.dotted_paths import follow
from nereval.formats.shared.format import Batch
from nereval.formats.shared.vocabulary import normal
from nereval.model.problems import InputError
from nereval.model.unread import Unread
from nereval.model.values import many
from nereval.options.settings import Reading

Regions = dict[str, list[JsonObject]]
"""An annotation's regions, by the id of their result."""


def is_task(record: JsonObject) -> bool:
    listed = [entry for key in WORK_KEYS if isinstance(record.get(key), list) for entry in record[key]]
    entries = [entry for entry in listed if type(entry) is not int]  # An export may hold only their ids.
    if entries:
        return any(isinstance(entry, dict) and "result" in entry for entry in entries)
    return isinstance(record.get("data"), dict) and not record.keys().isdisjoint(WORK_KEYS)


def predictions_of(task: JsonObject) -> list[JsonObject]:
    """A task's predictions, unless the export has only their ids."""
    found = task.get("predictions")
    return [entry for entry in found if isinstance(entry, dict)] if isinstance(found, list) else []


def read_task(
    task: JsonObject, line: int, names: FieldNames, reading: Reading, batch: Batch
) -> Iterator[Work]:
    """Each annotation of a task, or each prediction if `--field spans=` says so."""
    data = _data(task, names, reading)
    named = reading.fields.get("spans", "").partition(".")[0]
    key = _work_key(task, named)
    batch.fields["spans"] = key
    if named in task:
        batch.fields_found.add("spans")
    if not named and reading.role == "pred" and predictions_of(task):
        _report_unread_predictions(task, key, line, reading, batch)
    is_prediction = key == "predictions"
    if not task.get(key):
        yield Work(line, data, skipped=not is_prediction)
        return
    if is_prediction and not predictions_of(task):
        remedy = "Export them with their results, or through the API."
        raise InputError("the predictions are only ids.", remedy)
    entries_by_author: Counter[str] = Counter()
    for entry in sorted(_entries(task, key, data), key=is_cancelled):
        author = _author(entry)
        if is_cancelled(entry) and entries_by_author[str(author)]:
            batch.skipped.append(("Cancelled annotations that their author did again were left out.", line))
            continue
        entries_by_author[str(author)] += 1
        number = entries_by_author[str(author)]
        regions = _regions(entry, line, reading, batch)
        work = Work(line, data, regions=regions, skipped=is_cancelled(entry), is_prediction=is_prediction)
        if author in (None, ""):
            work.position = number
        else:
            work.author = author if number == 1 else f"{author}#{number}"
        yield work


def _data(task: JsonObject, names: FieldNames, reading: Reading) -> JsonObject:
    """A task's metadata, data and id, and any other value that `--field` names as its id or text."""
    meta = expect(task.get("meta") or {}, dict, "metadata")
    data: JsonObject = meta | expect(task.get("data", {}), dict, "data")
    if "id" in task:
        data["id"] = task["id"]
    for name in ("docid", "text"):
        path = names.own_path(name, task)
        value = follow(task, path) if path else None
        if value is not None:
            data[reading.fields[name]] = value
    return data


def _work_key(task: JsonObject, named: str) -> str:
    if named in WORK_KEYS:
        return named
    return "completions" if "completions" in task else "annotations"


def _report_unread_predictions(task: JsonObject, key: str, line: int, reading: Reading, batch: Batch) -> None:
    remedy = reading.field_argument("spans", "predictions")
    batch.skipped.append((f"Annotations were read, not predictions: {remedy}.", line))
    differs = _result_values(predictions_of(task)) != _result_values(task.get(key))
    batch.suspects.append(Unread("predictions", "spans", differs=differs))


def _result_values(entries: object) -> list[list[object]]:
    """What some annotations or predictions say, without their ids, dates and authors."""
    return [
        [result.get("value") for result in many(entry.get("result")) if isinstance(result, dict)]
        for entry in many(entries)
        if isinstance(entry, dict)
    ]


def _entries(task: JsonObject, key: str, data: JsonObject) -> list[JsonObject]:
    """The annotations or predictions. Annotations get the authors that `convert` wrote into the task."""
    entries = [expect(entry, dict, "an annotation") for entry in expect(task[key], list, "a list")]
    authors = data.get(AUTHORS_KEY)
    if key == "annotations" and isinstance(authors, list) and len(authors) == len(entries):
        return [{"completed_by": author} | entry for author, entry in zip(authors, entries, strict=True)]
    return entries


def _author(entry: JsonObject) -> object:
    author = entry.get("completed_by", entry.get("model_version"))
    if isinstance(author, dict):
        return author.get("email") or author.get("id")
    return author


def _regions(entry: JsonObject, line: int, reading: Reading, batch: Batch) -> list[JsonObject]:
    """An annotation's labelled regions. Results that share a region's id describe that region."""
    listed = expect(entry.get("result") or [], list, "a list of results")
    results = [expect(result, dict, "a result") for result in listed]
    id_control = reading.fields.get("entity_id", ID_CONTROL)
    regions, region_ids = _labelled_regions(results, entry.get("score"), id_control)
    for position, result in enumerate(results):
        is_labelled = position in region_ids
        if is_labelled and id_control != "meta":
            continue
        described = regions.get(region_ids.get(position, str(result.get("id"))), [])
        entity_ids = _entity_ids(result, id_control)
        if entity_ids and described:
            batch.fields_found.add("entity_id")
            batch.fields["entity_id"] = id_control
            for region in described:
                region["entity_id"] = "|".join(sorted(map(str, many(entity_ids))))
        elif described and normal(_control(result)) in map(normal, reading.span_keys):
            for region in described:
                region.setdefault(OTHER_CONTROLS, {})[_control(result)] = _entered(result)
        elif not is_labelled:
            message = "Results that are not labelled spans, such as relations, were left out."
            batch.skipped.append((message, line))
            if described and "entity_id" not in reading.fields:
                batch.suspects += _unread_links(result)
    return [region for found in regions.values() for region in found]


def _labelled_regions(
    results: list[JsonObject], score: object, id_control: str
) -> tuple[Regions, dict[int, str]]:
    """The regions, and the id of each result that is one, by its position. `score` is the annotation's."""
    regions: Regions = {}
    region_ids = {}
    # Taxonomies come last: one with a region's id describes that region, and any other is a region itself.
    for position in sorted(range(len(results)), key=lambda position: _is_taxonomy(results[position])):
        result = results[position]
        region_id = str(result.get("id", position))
        describes_a_region = _control(result) == id_control or (_is_taxonomy(result) and region_id in regions)
        if is_region(result.get("value")) and not describes_a_region:
            own = {
                "score": result.get("score", score),
                "control": _control(result),
                "to": result.get("to_name"),
            }
            regions.setdefault(region_id, []).append(own | region_of(result["value"]))
            region_ids[position] = region_id
    return regions, region_ids


def _is_taxonomy(result: JsonObject) -> bool:
    return result.get("type") == "taxonomy"


def _control(result: JsonObject) -> str:
    return str(result.get("from_name", ""))


def _entity_ids(result: JsonObject, id_control: str) -> object:
    """What a result has in the control for ids. `meta` stands for the notes that any region can have."""
    if id_control == "meta":
        return follow(result, ["meta", "text"])
    return _entered(result) if _control(result) == id_control else None


def _unread_links(result: JsonObject) -> list[Unread]:
    control = _control(result)
    return [Unread(control, "entity_id")] if holds_links(control, many(_entered(result))) else []


def _entered(result: JsonObject) -> object:
    """What was typed or chosen in a per-region control."""
    value = result.get("value")
    if not isinstance(value, dict):
        return None
    leaves = [path[-1] for path in many(value.get("taxonomy")) if isinstance(path, list) and path]
    return leaves or value.get("choices") or value.get("number") or value.get("text")
