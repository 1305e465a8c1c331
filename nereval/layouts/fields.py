"""What a layout says of one field, and of the spans to keep."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from nereval.layouts.paths import Path, parse_path
from nereval.model.problems import brief

Scalar = str | int | float | bool


@dataclass(frozen=True, slots=True)
class Constant:
    """`{ value = "PER" }`: the same for every item."""

    value: Scalar

    def __str__(self) -> str:
        return repr(self.value)


@dataclass(frozen=True, slots=True)
class First:
    """`{ first = ["a", "b"] }`: the first that is there and not null."""

    paths: tuple[Path, ...]

    def __str__(self) -> str:
        return "|".join(map(str, self.paths))


@dataclass(frozen=True, slots=True)
class Joined:
    """`["a", "b"]`: an id of several parts. One that is absent is left out."""

    parts: tuple[Path | Constant | First, ...]

    def __str__(self) -> str:
        return "/".join(map(str, self.parts))


Field = Path | Constant | First | Joined


def to_path(written: Any) -> Path:
    """A path from its text. Here and below, what is wrong raises `ValueError`."""
    if not isinstance(written, str):
        raise ValueError(f"{brief(written)} is not a path in quotes")
    try:
        return parse_path(written)
    except ValueError as error:
        raise ValueError(f"{brief(written)} is not a path: {error}") from None


def to_field(written: Any) -> Field:
    """A field from its TOML value."""
    if isinstance(written, list | tuple) and written:
        return Joined(tuple(map(_to_part, written)))
    return _to_part(written)


def _to_part(written: Any) -> Path | Constant | First:
    if isinstance(written, str):
        return to_path(written)
    if isinstance(written, Mapping) and len(written) == 1:
        if isinstance(written.get("value"), Scalar):
            return Constant(written["value"])
        if isinstance(written.get("first"), list | tuple) and written["first"]:
            return First(tuple(map(to_path, written["first"])))
    raise ValueError(
        f'{brief(written)} is none of "a.path", {{ value = "PER" }} and {{ first = ["a", "b"] }}'
    )


def paths_in(field: Field) -> Iterator[Path]:
    """Every path that a field may follow."""
    if isinstance(field, Path):
        yield field
    elif isinstance(field, First):
        yield from field.paths
    elif isinstance(field, Joined):
        for part in field.parts:
            yield from paths_in(part)


@dataclass(frozen=True, slots=True)
class Condition:
    """An entry of `where` or `unless`: a path, and the values that meet it."""

    path: Path
    values: tuple[Scalar, ...]

    def is_met_by(self, found: object) -> bool:
        """A string is compared with each value as TOML spells it, since a table has nothing but strings."""
        return any(_equals(found, value) for value in self.values)

    def is_nearly_met_by(self, found: Scalar) -> bool:
        """Whether a value fails only by how it is written, as `1.0` does for 1."""
        return not self.is_met_by(found) and _loosely(found) in map(_loosely, self.values)


def _loosely(value: Scalar) -> str:
    written = str(value).strip().lower().removesuffix(".0")
    return {"true": "1", "yes": "1", "false": "0", "no": "0"}.get(written, written)


def _equals(found: object, value: Scalar) -> bool:
    if isinstance(found, str):
        return found.lower() == str(value).lower() if isinstance(value, bool) else found == str(value)
    return isinstance(found, bool) == isinstance(value, bool) and found == value


def to_conditions(table: Mapping[str, Any], prefix: str = "") -> list[Condition]:
    """TOML reads an unquoted `a.b = 1` as a table within a table, which is the path `a.b` here."""
    conditions = []
    for key, wanted in table.items():
        if isinstance(wanted, Mapping) and wanted:
            conditions += to_conditions(wanted, f"{prefix}{key}.")
            continue
        values = tuple(wanted) if isinstance(wanted, list | tuple) else (wanted,)
        if not values or not all(isinstance(value, Scalar) for value in values):
            raise ValueError(f"{brief(wanted)} is not a string, a number, true or false, or a list of those")
        conditions.append(Condition(to_path(f"{prefix}{key}"), values))
    return conditions
