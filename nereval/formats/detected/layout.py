"""Making a layout of detection's decisions, and checking that it reads the same."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from nereval.formats.collecting.collector import Collector
from nereval.formats.detected.differences import first_difference, left_out_documents
from nereval.formats.detected.places import AllPlaces
from nereval.formats.detected.refusal import NoLayoutError
from nereval.formats.detected.tables import Table, layout_tables
from nereval.formats.load import load
from nereval.formats.shared.format import Batch
from nereval.formats.stated.reader import PathError
from nereval.layouts.loading import load_layout
from nereval.layouts.model import Layout, way_to_records
from nereval.layouts.paths import Path
from nereval.model.annotations import Annotations
from nereval.model.problems import InputError
from nereval.options.settings import CONTAINERS, Reading

_OF_RECORDS = (None, *CONTAINERS, "gliner", "cluener", "langextract", "dygie", "openai-batch")
"""The formats whose readers report their decisions. Data in memory has none."""


def detected_layout(data: Any, reading: Reading, name: str = "input") -> Layout:
    """The layout under which an input reads as it does without one.

    It needs none of the options for keys, the unit and the ends. The input is read more than once, so a pipe
    has to be held in a `Replay`.

    Raises:
        NoLayoutError: No layout can say how the input is read.
        InputError: It cannot be read at all.
    """
    if isinstance(data, Iterator):
        data = list(data)
    reading = replace(reading, layout=None)
    collector = _PlaceCollector(reading)
    detected = load(data, reading, name, collector)
    try:
        if detected.provenance.format not in _OF_RECORDS:
            raise NoLayoutError(f"it is in the format {detected.provenance.format}, which has its own reader")
        if why := left_out_documents(detected):
            raise NoLayoutError(why)
        layout, stated = _fitted(collector.places, _conventions(detected), data, reading)
        if why := first_difference(detected, stated):
            raise NoLayoutError(why)
    except NoLayoutError as error:
        raise error.at(detected.name) from None
    return layout


class _PlaceCollector(Collector):
    """Also keeps where the readers found each field."""

    def __init__(self, reading: Reading) -> None:
        super().__init__(reading)
        self.places = AllPlaces()

    def add(self, batches: Iterable[Batch], file: str, *, one_of_several: bool = False) -> None:
        for batch in batches:
            self.places.add(batch.decisions)
            super().add([batch], file, one_of_several=one_of_several)


def _conventions(detected: Annotations) -> Table:
    """Tags have neither a unit nor ends to state."""
    if any(document.tags is not None for document in detected.documents):
        return {}
    return {"unit": detected.unit, "ends": "inclusive" if detected.provenance.inclusive else "exclusive"}


def _fitted(places: AllPlaces, conventions: Table, data: Any, reading: Reading) -> tuple[Layout, Annotations]:
    """The layout, and what it reads. A path gets its `?` only once an item has been found to lack it."""
    misfits: set[tuple[Path, bool]] = set()
    while True:
        layout = _valid(layout_tables(places, misfits) | conventions)
        try:
            return layout, load(data, _only_under(layout, reading), "input")
        except PathError as error:
            misfit = error.path, error.depth > way_to_records(layout).new_levels
            if misfit in misfits:
                raise _unreadable(error) from None
            misfits.add(misfit)
        except InputError as error:
            raise _unreadable(error) from None


def _valid(table: Table) -> Layout:
    try:
        return load_layout(table).layout
    except InputError as error:
        raise NoLayoutError(f"the nearest layout is not valid ({error.cause.rstrip('.')})") from None


def _only_under(layout: Layout, reading: Reading) -> Reading:
    """The options without those that a layout stands in for."""
    container = reading.format if (reading.format or "").lower() in CONTAINERS else None
    return replace(
        reading,
        layout=replace(load_layout(layout), name="the layout"),
        format=container,
        fields={},
        own_fields=frozenset(),
        unit=None,
        end=None,
        progress=None,
        most_errors=1,
    )


def _unreadable(error: InputError) -> NoLayoutError:
    where = f" on line {error.line}" if error.line else ""
    return NoLayoutError(f"the nearest layout fails{where} ({error.cause.rstrip('.')})")
