"""What detection decided about records: which key it read as which field.

A result names these keys, and a layout can be made of them. They hold the records' own columns, so that
noting them costs nothing for each record.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any

from nereval.formats.shared.dotted_paths import KeyPath, dotted, follow_column
from nereval.formats.shared.vocabulary import ON_DOCUMENT
from nereval.layouts.paths import Path
from nereval.model.columns import Columns, present

Origins = Mapping[Any, Path]
"""For each key that a reader made up, the way to its value in the record as the file has it."""
ITSELF = Path()


class Part(Enum):
    """What some keys are the keys of."""

    DOCUMENT = auto()
    SPAN_RECORD = auto()
    LISTED_SPAN = auto()
    """A span in a document's list."""


@dataclass(frozen=True, slots=True)
class Keys:
    """The keys that were read in some documents or spans of one shape."""

    part: Part
    paths: Mapping[str, Sequence[KeyPath]]
    """The places of each field. The first that is not null counts."""
    columns: Columns
    """The values under each key."""
    others: Sequence[Any] = ()
    """The keys that are no fields."""
    meta: Sequence[Mapping[str, Any]] = ()
    """Each document's metadata, which is from those keys."""
    origins: Origins = field(default_factory=dict)

    @classmethod
    def keyless(cls, part: Part, columns: Columns, origins: Mapping[str, Path]) -> "Keys":
        """Fields that stand under no key, as a tuple's do. There is a column for each."""
        paths = {name: [(name,)] for name in origins if name in columns}
        return cls(part, paths, dict(columns), origins=origins)

    @classmethod
    def of_tuples(cls, part: Part, columns: Columns, names: Sequence[str]) -> "Keys":
        return cls.keyless(part, columns, {name: Path((index,)) for index, name in enumerate(names)})

    def with_origins(self, origins: Origins) -> "Keys":
        return replace(self, origins={**origins, **self.origins})

    def fields(self) -> list[str]:
        """Inside a document, `text` and `docid` name the document's keys."""
        return [name for name in self.paths if self.part is not Part.LISTED_SPAN or name not in ON_DOCUMENT]

    def name_of(self, name: str) -> str:
        """The key or dotted path that a field has in the file. It is empty if there is none."""
        path = self.paths[name][0]
        key, *deeper = path
        is_plain = key not in self.origins and not deeper
        if not is_plain and not any(present(follow_column(self.columns, path))):
            return ""
        if key not in self.origins:
            return dotted(path)
        return dotted((*(step for step in self.origins[key].steps if isinstance(step, str)), *deeper))


@dataclass(slots=True)
class Decisions:
    """Those about one batch."""

    keys: list[Keys] = field(default_factory=list)
    records: Path | None = None
    """The way to the records, where they are inside an object."""
    obstacle: str | None = None
    """What was done to the records that no layout can do, as a clause."""

    def names(self) -> dict[str, str]:
        """Each field's key in the file, as a result shows it."""
        return {name: key for keys in self.keys for name in keys.fields() if (key := keys.name_of(name))}

    def add_origins(self, origins: Origins, *parts: Part) -> None:
        """Say which of the keys of some parts were made up."""
        self.keys = [keys.with_origins(origins) if keys.part in parts else keys for keys in self.keys]
