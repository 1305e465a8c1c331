"""Layouts that an SQL engine can follow itself: a span a record, with a plain key for each field."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from nereval.formats.detection.field_names import FieldNames, KeyMap
from nereval.formats.shared.vocabulary import normal
from nereval.layouts.model import Layout, has_a_span_a_record
from nereval.layouts.paths import Path
from nereval.model.columns import Columns
from nereval.model.span import EXTENT
from nereval.options.settings import Reading


@dataclass(frozen=True, slots=True)
class FlatLayout:
    """A flat layout, which answers what the engines otherwise ask of `FieldNames`."""

    paths: dict[str, Path]
    ignored: Sequence[str]

    @classmethod
    def of(cls, layout: Layout) -> "FlatLayout | None":
        """The layout's keys, or None if it is not flat."""
        if layout.records or len(layout.spans) != 1 or not has_a_span_a_record(layout):
            return None
        [spans] = layout.spans
        document = layout.document.fields()
        if spans.where or spans.unless or layout.document.meta or document.keys() != {"docid"}:
            return None
        fields = document | spans.fields()
        paths = {name: field for name, field in fields.items() if isinstance(field, Path) and field.key}
        has_one_key_each = len({path.key for path in paths.values()}) == len(fields)
        is_flat = has_one_key_each and paths.keys() >= set(EXTENT) and "base" not in paths
        return cls(paths, layout.ignore) if is_flat else None

    def missing(self, keys: Iterable[Any]) -> list[str]:
        """The keys that every record must have, and that are not among these."""
        present = set(keys)
        return [
            str(path.key) for path in self.paths.values() if not path.optional and path.key not in present
        ]

    def key_map(self, keys: Iterable[Any], *, on_span: bool) -> KeyMap:
        """The fields of a record with these keys. One that does not fit has none."""
        keys = list(keys)
        read = {} if self.missing(keys) else {name: path.key for name, path in self.paths.items()}
        rest = [(key, normal(key)) for key in keys if key not in read.values() and key not in self.ignored]
        return KeyMap({name: [(key,)] for name, key in read.items() if key in keys}, rest)

    def found_in(self, columns: Columns) -> set[str]:
        """No option names a field beside a layout."""
        return set()


Names = FieldNames | FlatLayout


def names_for(reading: Reading, records: Sequence[Any]) -> Names | None:
    """Which key is which field, or None under a layout that only the Python reader can follow."""
    if reading.layout:
        return FlatLayout.of(reading.layout.layout)
    return FieldNames.of(reading, records)


def shown_fields(names: Names, found: dict[str, str]) -> dict[str, str]:
    """Each field's key as a result shows it: as it was found, or as the layout spells it."""
    if isinstance(names, FlatLayout):
        return {name: str(path) for name, path in names.paths.items()}
    return found
