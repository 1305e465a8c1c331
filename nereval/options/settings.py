"""The options of one call, checked, and as they apply to each of its inputs."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, Literal

from pydantic import ConfigDict, TypeAdapter, ValidationError

from nereval.model.annotations import Repair, Unit
from nereval.model.problems import InputError, UnknownOptionError, suggest
from nereval.options.schema import KEYWORD_TYPES, OPTIONS, End, Progress, flag_of
from nereval.tags import MASKED

Role = Literal["gold", "pred", "only", "texts"]
"""`only` is an input that stands alone, as in `check`: the options of either side apply to it."""


@dataclass(frozen=True, slots=True)
class Reading:
    """The options as they apply to one input."""

    role: Role
    format: str | None
    encoding: str | None
    fields: Mapping[str, str]
    own_fields: frozenset[str]
    """Fields named for this input alone, which it therefore must have."""
    scheme: str | None
    repair: Repair | None
    """None unless it was asked for."""
    annotator: str | None
    id_prefixes: tuple[str, ...]
    tag_map: Mapping[str, str]
    tag_names: tuple[str, ...] | None
    unit: Unit | None
    end: End | None
    shift: int
    progress: Progress | None
    plain_labels: bool = False
    """Accept arbitrary labels, with no `O` among them, as `tokens` does."""
    column: int | None = None
    """Which of a file's two tag columns to read."""
    most_errors: int = 1

    def flag(self, name: str) -> str:
        """The flag that sets `name` for this input."""
        return (
            f"--{name}" if self.role == "texts" else f"--{'pred' if self.role == 'pred' else 'gold'}-{name}"
        )

    def field_flag(self, name: str, key: str) -> str:
        """The flag that reads a key as the field `name`, as a user would type it."""
        return f"{self.flag('field')} {shlex.quote(f'{name}={key}')}"

    def label(self, written: str) -> str | None:
        """A tag after `--map-tag`, or None for one that masks its position."""
        label = self.tag_map.get(written, written)
        return None if label == str(MASKED) else label

    def is_inclusive(self, by_format: bool) -> bool:
        """Whether the input's ends are inclusive. The user's word overrides the format's."""
        return by_format if self.end is None else self.end == "inclusive"


@cache
def _validator(name: str) -> TypeAdapter[Any]:
    kind = OPTIONS[name].checked_as or KEYWORD_TYPES[name]
    return TypeAdapter(kind, config=ConfigDict(allow_inf_nan=False))


def _checked(name: str, value: Any) -> Any:
    try:
        return _validator(name).validate_python(value)
    except ValidationError as error:
        cause = error.errors()[0]["msg"].removeprefix("Value error, ").replace("\n", " ")
        raise InputError(f"{flag_of(name)}: {cause}", "See --help.") from None


class Settings:
    """Each option of the schema as an attribute, with its checked value or its default."""

    def __init__(self, keywords: Mapping[str, Any], *, plain_labels: bool = False) -> None:
        for name in keywords.keys() - OPTIONS.keys():
            raise UnknownOptionError(f"there is no option {name!r}.", suggest(name, OPTIONS))
        self._repair_given, self._plain_labels = keywords.get("repair") is not None, plain_labels
        for name, option in OPTIONS.items():
            value = keywords.get(name)
            setattr(self, name, option.default if value is None else _checked(name, value))

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    def given(self) -> dict[str, Any]:
        """The flags that differ from their defaults."""
        flags = (
            (name, getattr(self, name), option.default) for name, option in OPTIONS.items() if option.help
        )
        # A data frame of texts cannot be compared with None by `!=`.
        return {n: v for n, v, default in flags if (v is not None if default is None else v != default)}

    def reading(self, role: Role) -> Reading:
        """The options of one input."""
        sides = {"only": ("gold", "pred"), "texts": ()}.get(role, (role,))

        def own(name: str) -> Any:
            values = [value for side in sides if (value := getattr(self, f"{side}_{name}"))]
            if len(values) == 2 and values[0] != values[1]:
                raise InputError(f"--gold-{name} and --pred-{name} name the same input here.", "Pass one.")
            return values[0] if values else None

        fields = own("field") or {}
        return Reading(
            role=role,
            format=own("format") or (self.input_format if sides else None),
            encoding=own("encoding") or self.encoding,
            fields=self.field | fields,
            own_fields=frozenset(fields),
            scheme=own("scheme") or self.scheme,
            repair=self.repair if self._repair_given else None,
            annotator=self.annotator,
            id_prefixes=self.strip_id_prefix,
            tag_map=self.map_tag,
            tag_names=self.tag_names,
            unit=own("offsets"),
            end=own("end"),
            shift=self.pred_shift if "pred" in sides else 0,
            progress=self.progress,
            plain_labels=self._plain_labels and role != "texts",
        )
