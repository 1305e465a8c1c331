"""What both kinds of export are read into: an annotator's work on a task, with its regions."""

from dataclasses import dataclass, field
from typing import Any, TypeVar

from nereval.model.problems import InputError, brief

T = TypeVar("T")
JsonObject = dict[str, Any]

WORK_KEYS = ("annotations", "completions", "predictions")
"""Where a full export lists the work on a task."""
LABEL_KEYS = ("labels", "hypertextlabels", "taxonomy")
"""Where a region lists its labels."""
ID_CONTROL = "entity_id"
"""The control in which entity ids are typed, unless `--field` names another."""
OTHER_CONTROLS = "nereval:controls"
"""In a region, what was entered for it in the controls that scores are sliced by."""
AUTHORS_KEY = "annotators"
"""In a task's `meta`, who made each annotation. `completed_by` would have to be a user of the server."""


@dataclass
class Work:
    """One person's, or one model's, pass over one task."""

    line: int
    data: JsonObject
    author: object = None
    regions: list[JsonObject] = field(default_factory=list)
    skipped: bool = False
    position: int | None = None
    """Its place among the task's passes that name no author, counting from 1."""
    is_prediction: bool = False


def expect(value: object, kind: type[T], what: str) -> T:
    """The value, if it has that type."""
    if not isinstance(value, kind):
        cause = f"{brief(value)} is not {what} as Label Studio writes it."
        raise InputError(cause, "Export the project again.")
    return value


def is_region(item: object) -> bool:
    """Whether a value is a labelled stretch of text."""
    if not isinstance(item, dict) or "start" not in item:
        return False
    return any(isinstance(item.get(key), list) for key in LABEL_KEYS)


def region_of(value: object) -> JsonObject:
    """A region with its offsets. In hypertext they are kept apart, and `start` and `end` name elements."""
    region: JsonObject = expect(value, dict, "a region")
    offsets = region.get("globalOffsets")
    return region | offsets if isinstance(offsets, dict) else region


def is_cancelled(entry: JsonObject) -> bool:
    return bool(entry.get("was_cancelled") or entry.get("skipped"))
