"""The values that a layout's paths lead to, a level at a time: records, their sections, their spans."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from nereval.files.xml_objects import XmlObject
from nereval.formats.shared.contents import is_list
from nereval.formats.stated.steps import Absence, StepError, described, opened, take_each, take_step
from nereval.layouts.paths import Each, Path, Place, Step, spelt
from nereval.model.columns import rows_where, take

Steps = tuple[Step, ...]


class MisfitError(Exception):
    """A value that does not fit a path of the layout."""

    def __init__(self, path: Path, cause: StepError, line: int, place: str, depth: int) -> None:
        super().__init__(cause.found)
        self.path, self.cause, self.line = path, cause, line
        self.place = place
        """The way to the value, with the keys and indexes at which it stands."""
        self.depth = depth
        """That of the level at which the path starts."""


@dataclass(frozen=True, slots=True)
class Level:
    """The values at one level, each with its row in the level above."""

    values: Sequence[Any]
    keys: Callable[[], Sequence[Any] | None]
    """The key or index at which each stands. Few layouts ask, so they are found on demand."""
    file: str
    """The file's name, less its extension."""
    parent: "Level | None" = None
    owners: Sequence[int] = ()
    own_lines: Sequence[int] | None = None
    """Without them, each value has the line of the one that it is in."""
    way: Steps = ()
    """The steps that lead here from where reading starts."""
    read: set[Steps] = field(default_factory=set)
    """The paths that have been followed from here, each up to its first `*`. The audit skips them."""
    described: set[Steps] = field(default_factory=set)
    """Those that have been followed for metadata. That scores nothing, so the audit still looks at them."""

    def __len__(self) -> int:
        return len(self.values)

    @property
    def depth(self) -> int:
        return self.parent.depth + 1 if self.parent is not None else 0

    def lines(self) -> Sequence[int]:
        if self.own_lines is not None or self.parent is None:
            return self.own_lines or ()
        inherited = take(self.parent.lines(), self.owners)
        if self.values and isinstance(self.values[0], XmlObject):
            return [getattr(value, "line", line) for value, line in zip(self.values, inherited, strict=True)]
        return inherited

    def rows_in(self, ancestor: "Level") -> Sequence[int]:
        """For each value, the row of the value that it is in at a level above."""
        return self._above(self.depth - ancestor.depth)[1]

    def _above(self, ups: int) -> tuple["Level", Sequence[int]]:
        """A level above, and the row there of each of this level's values."""
        if ups == 0:
            return self, range(len(self))
        assert self.parent is not None, "a layout's check lets no path go past the top"
        if ups == 1:
            return self.parent, self.owners
        level, rows = self.parent._above(ups - 1)
        return level, take(rows, self.owners)

    def for_metadata(self) -> "Level":
        """The same level, noting the paths that are followed as `described`."""
        parent = self.parent.for_metadata() if self.parent is not None else None
        return replace(self, read=self.described, parent=parent)

    def where(self, mask: Sequence[object]) -> "Level":
        """The values for which the mask is true."""
        return self if all(mask) else self.take(rows_where(mask))

    def take(self, rows: Sequence[int]) -> "Level":
        def keys() -> Sequence[Any] | None:
            own = self.keys()
            return None if own is None else take(own, rows)

        return replace(
            self,
            values=take(self.values, rows),
            keys=keys,
            owners=take(self.owners, rows) if self.parent is not None else (),
            own_lines=None if self.own_lines is None else take(self.own_lines, rows),
        )

    def _start_of(self, path: Path) -> tuple["Level", Sequence[Any]]:
        """The level at which a path starts, and the value there for each of this level's."""
        level, rows = self._above(path.ups)
        level.read.add(_up_to_each(path.steps))
        return level, take(level.values, rows) if path.ups else self.values

    def _misfit(self, path: Path, error: StepError, start: "Level") -> MisfitError:
        place = self._place_of(error.row)
        return MisfitError(path, error, self.lines()[error.row], spelt(place) if place else "", start.depth)

    def _place_of(self, row: int) -> Steps:
        """The steps to one value from where reading starts, with its keys and indexes for the `*`s."""
        if self.parent is None:
            return ()
        own = self.way[len(self.parent.way) :]
        keys = self.keys()
        if own and isinstance(own[-1], Each) and keys is not None:
            own = (*own[:-1], keys[row])
        return self.parent._place_of(self.owners[row]) + own

    def follow(self, path: Path, absence: Absence | None = None) -> Sequence[Any]:
        """For each value, the one that a path without a `*` leads to."""
        if path.place:
            return self._places(path, absence or _absence_of(path))
        start, values = self._start_of(path)
        try:
            for step in path.steps:
                assert not isinstance(step, Each)
                values = take_step(values, step, absence or _absence_of(path))
        except StepError as error:
            raise self._misfit(path, error, start) from None
        return values

    def _places(self, path: Path, absence: Absence) -> Sequence[Any]:
        if path.place is Place.FILE:
            return [self.file] * len(self)
        level, rows = self._above(path.ups)
        keys = level.keys()
        if keys is not None:
            return take(keys, rows)
        if absence is Absence.ERROR and self.values:
            raise self._misfit(path, StepError(0, "the file's one value stands at no key"), level)
        return [None] * len(self)

    def gather(self, path: Path, absence: Absence | None = None) -> list[list[Any] | None]:
        """For each value, the list that a path leads to, or all that its `*`s lead to."""
        if not path.has_each:
            return [self._as_list(path, value, row) for row, value in enumerate(self.follow(path, absence))]
        *_, last = self.descend(path, absence)
        lists: list[list[Any]] = [[] for _ in self.values]
        for row, value in zip(last.rows_in(self), last.values, strict=True):
            lists[row].append(value)
        return [items or None for items in lists]

    def _as_list(self, path: Path, value: Any, row: int) -> list[Any] | None:
        items = opened(value)
        if items is None or is_list(items):
            return list(items) if items else None
        start, _ = self._above(path.ups)
        raise self._misfit(path, StepError(row, f"a list is needed, and there is {described(items)}"), start)

    def descend(self, path: Path, absence: Absence | None = None) -> Iterator["Level"]:
        """The levels that a path adds below this one: one for each `*`, and one for a last key or index."""
        if not path.steps:
            return
        absence = absence or _absence_of(path)
        start, values = self._start_of(path)
        level, way = self, start.way
        for at, step in enumerate(path.steps, 1):
            way += (step,)
            try:
                if isinstance(step, Each):
                    level = level._below(*take_each(values, step, absence), way)
                    if rest := path.steps[at:]:
                        level.read.add(_up_to_each(rest))
                    values = level.values
                    yield level
                else:
                    values = take_step(values, step, absence)
            except StepError as error:
                raise level._misfit(path, error, start) from None
        if path.steps and not isinstance(path.steps[-1], Each):
            yield level.beside(values, path.steps[-1], way)

    def _below(self, values: list[Any], owners: list[int], groups: list[Any], way: Steps) -> "Level":
        def keys() -> list[Any]:
            return [key for group in groups for key in _keys_of(group)]

        return Level(values, keys, self.file, self, owners, way=way)

    def items(self, lists: list[list[Any]]) -> "Level":
        """The level below that has the items of a list for each of this one's values."""
        return self._below(*take_each(lists, Each.ITEM, Absence.ERROR), (*self.way, Each.ITEM))

    def beside(self, values: Sequence[Any], key: object, way: Steps) -> "Level":
        """The level below that has one value for each of this one's, all under the same key."""
        return Level(values, lambda: [key] * len(values), self.file, self, range(len(values)), way=way)


def _absence_of(path: Path) -> Absence:
    return Absence.NULL if path.optional else Absence.ERROR


def _up_to_each(steps: Steps) -> Steps:
    return steps[: next((at for at, step in enumerate(steps) if isinstance(step, Each)), None)]


def _keys_of(group: Any) -> Any:
    return group if isinstance(group, Mapping) else range(len(group))
