"""Every setting that says how input is read and prepared. A flag's name is its keyword's name."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from nereval.model.corpus import Repair, Unit
from nereval.model.problems import InputError, UnknownOptionError, brief, suggest
from nereval.model.values import to_id, to_type

Role = Literal["gold", "pred", "only", "texts"]
"""`only` is an input that stands alone, as in `check`: the options of either side apply to it."""
End = Literal["exclusive", "inclusive"]

FIELD_NAMES = (
    *("docid", "start", "end", "span", "type", "entity_id", "spans", "tokens", "tags"),
    *("text", "score", "votes", "annotator", "candidates", "fragments"),
)
SCHEMES = ("IOB1", "BIO", "IOE1", "IOE2", "BIOES", "BILOU", "BMES", "IO")
_SCHEME_ALIASES = {"IOB2": "BIO", "IOBES": "BIOES", "BILUO": "BILOU", "BIOUL": "BILOU", "BMEOS": "BMES"}

T = TypeVar("T")


def many(value: Any) -> list[Any]:
    """One value or several, as a list."""
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _pairs(value: Any, convert: Callable[[Any], Any] = str) -> dict[str, Any]:
    """A mapping, or strings of the form `OLD=NEW`."""
    if isinstance(value, Mapping):
        items = list(value.items())
    else:
        items = [str(item).partition("=")[::2] for item in many(value)]
    pairs: dict[str, Any] = {}
    for old, new in items:
        name, target = convert(old), convert(new)
        if not name or not target:
            raise ValueError(f"{brief(old)} is not of the form NAME=NAME")
        if pairs.setdefault(name, target) != target:
            raise ValueError(f"{brief(old)} is given twice")
    return pairs


def _fields(value: Any) -> dict[str, str]:
    pairs = _pairs(value)
    for name in pairs.keys() - FIELD_NAMES:
        raise ValueError(f"there is no field {name!r}. {suggest(name, FIELD_NAMES)}")
    return pairs


def to_scheme(value: Any) -> str | None:
    """A tag scheme's usual name."""
    if value is None:
        return None
    name = _SCHEME_ALIASES.get(str(value).upper(), str(value).upper())
    if name not in SCHEMES:
        raise InputError(f"there is no tag scheme {brief(value)}.", suggest(name, SCHEMES))
    return name


def _tag_names(value: Any) -> list[str] | None:
    if isinstance(value, Mapping):
        by_number = {int(number): name for number, name in value.items()}
        if sorted(by_number) != list(range(len(by_number))):
            raise ValueError("the tag numbers must count from 0 without gaps")
        return [by_number[number] for number in range(len(by_number))]
    return [name.strip() for name in value.split(",")] if isinstance(value, str) else many(value) or None


_Fields = Annotated[dict[str, str], BeforeValidator(_fields)]
_Scheme = Annotated[str | None, BeforeValidator(to_scheme)]
_Types = Annotated[tuple[str, ...], BeforeValidator(lambda value: [to_type(name) for name in many(value)])]
_Ids = Annotated[tuple[str, ...], BeforeValidator(lambda value: [to_id(name, "id") for name in many(value)])]


@dataclass(frozen=True, slots=True)
class Reading:
    """The options as they apply to one input."""

    role: Role
    format: str | None
    fields: Mapping[str, str]
    own_fields: frozenset[str]
    """Fields named for this input alone, which it therefore must have."""
    scheme: str | None
    repair: Repair
    tag_names: tuple[str, ...] | None
    unit: Unit | None
    end: End | None
    shift: int
    plain_labels: bool = False
    """Accept a file of arbitrary labels, one a line."""
    column: int | None = None
    """Which of a file's two tag columns to read."""
    most_errors: int = 1

    def flag(self, name: str) -> str:
        """The flag that sets `name` for this input."""
        return f"--{'pred' if self.role == 'pred' else 'gold'}-{name}"


class Options(BaseModel):
    """How to read and prepare the inputs. The command-line page describes each."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    input_format: str | None = None
    gold_format: str | None = None
    pred_format: str | None = None
    field: _Fields = {}
    gold_field: _Fields = {}
    pred_field: _Fields = {}
    annotator: Annotated[str | None, BeforeValidator(lambda v: v if v is None else to_id(v))] = None
    documents: Literal["all", "gold", "common"] = "all"
    scheme: _Scheme = None
    gold_scheme: _Scheme = None
    pred_scheme: _Scheme = None
    repair: Repair = "conlleval"
    tag_names: Annotated[tuple[str, ...] | None, BeforeValidator(_tag_names)] = None
    gold_offsets: Unit | None = None
    pred_offsets: Unit | None = None
    gold_end: End | None = None
    pred_end: End | None = None
    pred_shift: int = Field(default=0, gt=-(2**31), lt=2**31)
    texts: Any = None
    trim: bool = False
    map_type: Annotated[dict[str, str], BeforeValidator(lambda value: _pairs(value, to_type))] = {}
    only_type: _Types = ()
    ignore_type: _Types = ()
    nil: _Ids = ()
    no_default_nil: bool = False
    strip_id_prefix: _Ids = ()
    map_ids: Any = None
    min_score: float | None = None
    min_votes: int | None = Field(default=None, ge=1)
    min_iou: float = Field(default=0.0, ge=0, le=1)

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> "Options":
        """Validate keyword arguments. None stands for the default."""
        for name in keywords.keys() - cls.model_fields.keys():
            raise UnknownOptionError(f"there is no option {name!r}.", suggest(name, cls.model_fields))
        try:
            return cls(**{name: value for name, value in keywords.items() if value is not None})
        except ValidationError as error:
            problem = error.errors()[0]
            cause = problem["msg"].removeprefix("Value error, ").replace("\n", " ")
            raise InputError(f"{flag_of(str(problem['loc'][0]))}: {cause}", "See --help.") from None

    def given(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        values = ((name, getattr(self, name), field.default) for name, field in Options.model_fields.items())
        return {n: v for n, v, default in values if (v is not None if default is None else v != default)}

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
            fields=self.field | fields,
            own_fields=frozenset(fields),
            scheme=own("scheme") or self.scheme,
            repair=self.repair,
            tag_names=self.tag_names,
            unit=own("offsets"),
            end=own("end"),
            shift=self.pred_shift if "pred" in sides else 0,
        )


def flag_of(keyword: str) -> str:
    """`--map-type` for `map_type`."""
    return "--" + keyword.replace("_", "-")


def is_path(value: object) -> bool:
    """Whether an input names a file rather than being the data."""
    return isinstance(value, str | os.PathLike)


def choice(name: str, value: str, choices: Mapping[str, T]) -> T:
    """Look a name up, or say which names there are."""
    if value not in choices:
        raise InputError(f"there is no {name} {brief(value)}.", suggest(str(value), choices))
    return choices[value]
