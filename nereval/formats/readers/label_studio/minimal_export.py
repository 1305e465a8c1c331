"""The minimal export: a flat record for each annotation, with its regions under the name of their control."""

from nereval.formats.detection import lists
from nereval.formats.detection.field_names import FieldNames
from nereval.formats.readers.label_studio.work import (
    JsonObject,
    Work,
    expect,
    is_cancelled,
    is_region,
    region_of,
)
from nereval.formats.shared.format import Batch
from nereval.options.settings import Reading

_BOOKKEEPING = ("annotation_id", "created_at", "updated_at", "lead_time")


def is_task(record: JsonObject) -> bool:
    return bool(_region_lists(record)) or record.keys() >= {"annotation_id", "lead_time"}


def _region_lists(task: JsonObject) -> list[str]:
    return [key for key, value in task.items() if isinstance(value, list) and any(map(is_region, value))]


def read_task(task: JsonObject, line: int, names: FieldNames, reading: Reading, batch: Batch) -> Work:
    """The one annotation of a record."""
    candidates = [
        lists.Candidate(key, "spans", filled=bool(task[key]), known=True) for key in _spans_keys(task, names)
    ]
    chosen = lists.choose(candidates, reading)
    regions = []
    if chosen:
        regions = expect(task[chosen.key] or [], list, "a list of regions")
        batch.fields["spans"] = chosen.key
    never_done = not regions and "annotation_id" in task and task["annotation_id"] in (None, "")
    data = {key: value for key, value in task.items() if key not in _BOOKKEEPING}
    return Work(line, data, regions=list(map(region_of, regions)), skipped=never_done or is_cancelled(task))


def _spans_keys(task: JsonObject, names: FieldNames) -> list[str]:
    """The key that `--field spans=` names, or else those that list regions."""
    if path := names.own_path("spans", task):
        return [path[0]]
    if names.replaces("spans"):
        return []
    return _region_lists(task)
