"""The places of an input's fields as the tables of a layout."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from nereval.formats.detected.places import ANSWER, META, AllPlaces, Places
from nereval.formats.detected.refusal import NoLayoutError
from nereval.formats.shared.contents import NOT_DONE
from nereval.formats.shared.decisions import Part
from nereval.layouts.model import DOCUMENT_FIELDS, SPAN_FIELDS
from nereval.layouts.paths import Each, Path, Place

Table = dict[str, Any]
Misfits = Collection[tuple[Path, bool]]
"""The paths that some items do not fit, each with whether it starts from a span in a list."""


def layout_tables(places: AllPlaces, misfits: Misfits) -> Table:
    """A layout's `records`, `document` and `spans`."""
    _require_one_kind(places)
    if of_records := places.of.get(Part.SPAN_RECORD):
        document = {name: paths for name, paths in of_records.items() if name == "docid"}
        spans = [_spans_table(of_records, misfits, is_listed=False)]
    else:
        document = places.of[Part.DOCUMENT]
        spans = [_list_table(way, places, misfits) for way in document.get("spans", ())]
    if not spans and "tags" not in document:
        raise NoLayoutError(
            "no record has a span or a tag that would show its keys", "Take a file that has some."
        )
    return {
        "records": _written(places.records[0], misfits) if places.records else None,
        "document": _document_table(document, misfits),
        "spans": spans,
    }


def _require_one_kind(places: AllPlaces) -> None:
    if places.obstacles:
        raise NoLayoutError(places.obstacles[0])
    if Part.SPAN_RECORD in places.of and Part.DOCUMENT in places.of:
        raise NoLayoutError("some records are spans, and others are documents")
    if Part.SPAN_RECORD not in places.of and Part.DOCUMENT not in places.of:
        raise NoLayoutError("it has no records that are spans or documents")
    if len(places.records) > 1:
        raise NoLayoutError(f"the records are both at {places.records[0]} and at {places.records[1]}")
    document = places.of.get(Part.DOCUMENT, {})
    if any(path.has_each for name in ("tags", "tokens") for path in document.get(name, ())):
        raise NoLayoutError("each token has its own tag, and a layout takes one list of a document's tags")
    if "tags" in document and Part.LISTED_SPAN in places.of:
        raise NoLayoutError("some documents have tags, and others have spans")


def _document_table(places: Places, misfits: Misfits) -> Table:
    table = {name: _field(places[name], misfits) for name in DOCUMENT_FIELDS if name in places}
    names = [name for name in places if name.startswith(META)]
    return table | {"meta": {name.removeprefix(META): _field(places[name], misfits) for name in names}}


def _list_table(way: Path, places: AllPlaces, misfits: Misfits) -> Table:
    fields = dict(places.of.get(Part.LISTED_SPAN, {}))
    if way in places.by_type:
        listed_under = Path(ups=1 if way.steps[-1] is Each.ITEM else 0, place=Place.KEY)
        fields["type"] = [*fields.get("type", ()), listed_under]
    return {"each": _written(way, misfits)} | _spans_table(fields, misfits, is_listed=True)


def _spans_table(places: Places, misfits: Misfits, *, is_listed: bool) -> Table:
    table = {name: _field(places[name], misfits, is_listed) for name in SPAN_FIELDS if name in places}
    return table | {"unless": {str(path): list(NOT_DONE) for path in places.get(ANSWER, ())}}


def _field(paths: list[Path], misfits: Misfits, is_listed: bool = False) -> Any:
    if len(paths) > 1:
        return {"first": list(map(str, paths))}
    written = _written(paths[0], misfits, is_listed)
    # Only `first` passes over an item of another kind, such as a string among objects.
    has_other_kinds = (replace(paths[0], optional=True), is_listed) in misfits
    return {"first": [written]} if has_other_kinds else written


def _written(path: Path, misfits: Misfits, is_listed: bool = False) -> str:
    return str(replace(path, optional=(path, is_listed) in misfits))
