"""The options of one call, checked, and as they apply to each of its inputs."""

import dataclasses
import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

from pydantic import BeforeValidator, ConfigDict, TypeAdapter, ValidationError

from nereval.files.source import Progress
from nereval.model.annotations import Repair, Unit
from nereval.model.arguments import Argument, where_options_are_listed
from nereval.model.habits import HABITS
from nereval.model.problems import InputError, UnknownOptionError, suggest
from nereval.options.schema import KEYWORD_TYPES, OPTIONS, End, TextNeed
from nereval.tags import MASKED

if TYPE_CHECKING:
    from nereval.layouts.loading import StatedLayout

T = TypeVar("T")
Role = Literal["gold", "pred", "only", "texts"]
"""`only` is an input that stands alone, as in `check`: the options of either side apply to it."""
CONTAINERS = ("jsonl", "csv", "xlsx", "parquet")
"""The formats that say only what holds the records, and so may be named beside a layout."""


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
    layout: "StatedLayout | None" = None
    plain_labels: bool = False
    """Accept arbitrary labels, with no `O` among them, as `tokens` does."""
    column: int | None = None
    """Which of a file's two tag columns to read."""
    most_errors: int = 1
    labels_seen: set[str] = dataclasses.field(default_factory=set, compare=False)
    """The labels that `label` has been asked for, which show whether `--map-tag` had anything to map."""
    gives_advice: bool = True
    """Messages point to `inspect` or to a bundled layout. `inspect` itself has no use for that."""
    version: str | None = None
    """`old` or `new` in `diff`, where each version can have fields and a layout of its own."""
    span_keys: tuple[str, ...] = ()
    """The keys of spans that scores are sliced by, and whose values are therefore kept."""

    def argument(self, name: str, value: object = None) -> Argument:
        """The argument that sets an option, such as `end` or `scheme`, for this input alone."""
        if self.role == "texts":
            return Argument("input_format" if name == "format" else name, value)
        if self.version and name in ("field", "layout"):
            return Argument(f"{self.version}_{name}", value)
        side = "pred" if self.role == "pred" else "gold"
        return Argument(f"{side}_{name}", value)

    def field_argument(self, name: str, key: str) -> Argument:
        """The argument that reads a key of this input as the field `name`."""
        return self.argument("field", {name: key})

    def label(self, written: str) -> str | None:
        """A tag after `--map-tag`, or None for one that masks its position."""
        self.labels_seen.add(written)
        label = self.tag_map.get(written, written)
        return None if label == str(MASKED) else label

    def is_inclusive(self, by_format: bool) -> bool:
        """Whether the input's ends are inclusive. An option overrides the layout and the format."""
        end = self.end or (self.layout.layout.ends if self.layout else None)
        return by_format if end is None else end == "inclusive"

    @property
    def layout_name(self) -> str | None:
        return self.layout.name if self.layout else None

    @property
    def stated_unit(self) -> Unit | None:
        """What the offsets count, if an option or else the layout says."""
        return self.unit or (self.layout.layout.unit if self.layout else None)


@cache
def _validator(name: str) -> TypeAdapter[Any]:
    option = OPTIONS[name]
    kind: Any = option.checked_as or KEYWORD_TYPES[name]
    if option.parse:
        kind = Annotated[Any, BeforeValidator(option.parse)]
    return TypeAdapter(kind, config=ConfigDict(allow_inf_nan=False))


def checked(name: str, value: Any, given_as: str | None = None) -> Any:
    """An option's value in the form that `Settings` has. `given_as` is the keyword that an error names."""
    if value is None:
        return OPTIONS[name].default
    try:
        return _validator(name).validate_python(value)
    except ValidationError as error:
        first = error.errors()[0]
        from_parser = first.get("ctx", {}).get("error")
        if isinstance(from_parser, InputError) and from_parser.file:
            raise from_parser from None
        cause = " ".join(str(from_parser or first["msg"]).split("\n"))
        raise InputError(f"{Argument(given_as or name)}: {cause}", where_options_are_listed()) from None


@dataclass(frozen=True, kw_only=True, eq=False)
class Settings:
    """Each option of the schema, with its checked value or its default."""

    input_format: str | None
    gold_format: str | None
    pred_format: str | None
    encoding: str | None
    gold_encoding: str | None
    pred_encoding: str | None
    field: dict[str, str]
    gold_field: dict[str, str]
    pred_field: dict[str, str]
    layout: "StatedLayout | None"
    gold_layout: "StatedLayout | None"
    pred_layout: "StatedLayout | None"
    annotator: str | None
    scheme: str | None
    gold_scheme: str | None
    pred_scheme: str | None
    repair: Repair
    tag_names: tuple[str, ...] | None
    map_tag: dict[str, str]
    gold_offsets: Unit | None
    pred_offsets: Unit | None
    gold_end: End | None
    pred_end: End | None
    pred_shift: int
    progress: Progress | None
    documents: Literal["all", "gold", "common"]
    pair_by: Literal["id", "text"]
    texts: object
    trim: bool
    whole_words: bool
    occurrences: Literal["first", "all"]
    relocate: bool
    gold_map_type: dict[str, str]
    pred_map_type: dict[str, str]
    map_type: dict[str, str]
    merge_adjacent: bool
    only_type: tuple[str, ...]
    ignore_type: tuple[str, ...]
    nil: tuple[str, ...]
    no_default_nil: bool
    strip_id_prefix: tuple[str, ...]
    wikipedia_titles: bool
    map_ids: str | os.PathLike[str] | Mapping[Any, Any] | Iterable[tuple[Any, Any]] | None
    min_score: float | dict[str, float] | None
    min_votes: int | None
    normalize: bool
    type_weights: str | os.PathLike[str] | Mapping[tuple[str, str], float] | None
    min_iou: float

    repair_was_given: bool
    """An input that was read before keeps its own repair rule, unless one is given."""
    plain_labels: bool
    """The command accepts arbitrary labels, with no `O` among them, as `tokens` does."""

    @classmethod
    def of(cls, keywords: Mapping[str, Any], *, plain_labels: bool = False) -> "Settings":
        """Check a call's keywords. None stands for the default."""
        require_known(keywords, OPTIONS)
        values = {name: checked(name, keywords.get(name)) for name in OPTIONS}
        return cls(**values, repair_was_given=keywords.get("repair") is not None, plain_labels=plain_labels)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """In an `Accumulator` that 1.1 pickled, two fields have other names, and new options are absent."""
        renamed = {"_repair_given": "repair_was_given", "_plain_labels": "plain_labels"}
        vars(self).update({name: option.default for name, option in OPTIONS.items()})
        vars(self).update({renamed.get(name, name): value for name, value in state.items()})

    def given(self) -> dict[str, Any]:
        """The options that have a flag and differ from their defaults."""
        values = {name: getattr(self, name) for name, option in OPTIONS.items() if option.help}
        return {name: value for name, value in values.items() if not _is_default(name, value)}

    def text_needs(self) -> dict[str, TextNeed]:
        """The given options that work on the documents' text, each with what it needs."""
        needs = {name: OPTIONS[name].needs_text for name in self.given()}
        return {name: need for name, need in needs.items() if need}

    def needs_code_points(self, *, by_token: bool) -> bool:
        """Whether an option needs offsets in code points, given whether they all count tokens now."""
        return any(not (by_token and need.tokens_will_do) for need in self.text_needs().values())

    def renamings(self, role: str) -> dict[str, dict[str, str]]:
        """The options that rename an input's types, by name, in the order in which they apply."""
        found = {}
        if role in ("gold", "only"):
            found["gold_map_type"] = self.gold_map_type
        if role in ("pred", "only"):
            found["pred_map_type"] = self.pred_map_type
        return found | {"map_type": self.map_type}

    def reading(self, role: Role) -> Reading:
        """The options of one input."""
        own_fields = _own(role, "field", self.gold_field, self.pred_field) or {}
        own_format = _own(role, "format", self.gold_format, self.pred_format)
        shared_format = None if role == "texts" else self.input_format
        reading = Reading(
            role=role,
            format=own_format or shared_format,
            encoding=_own(role, "encoding", self.gold_encoding, self.pred_encoding) or self.encoding,
            fields=self.field | own_fields,
            own_fields=frozenset(own_fields),
            scheme=_own(role, "scheme", self.gold_scheme, self.pred_scheme) or self.scheme,
            repair=self.repair if self.repair_was_given else None,
            annotator=self.annotator,
            id_prefixes=self.strip_id_prefix,
            tag_map=self.map_tag,
            tag_names=self.tag_names,
            unit=_own(role, "offsets", self.gold_offsets, self.pred_offsets),
            end=_own(role, "end", self.gold_end, self.pred_end),
            shift=self.pred_shift if role in ("pred", "only") else 0,
            progress=self.progress,
            plain_labels=self.plain_labels and role != "texts",
        )
        stated = (
            None
            if role == "texts"
            else _own(role, "layout", self.gold_layout, self.pred_layout) or self.layout
        )
        return self._under(stated, reading, own_format) if stated else reading

    def _under(self, stated: "StatedLayout", reading: Reading, own_format: str | None) -> Reading:
        """The options of an input that has a layout."""
        self._refuse_guesses_beside(stated, reading, own_format)
        return replace(
            reading,
            layout=stated,
            format=reading.format if (reading.format or "").lower() in CONTAINERS else None,
            fields={},
        )

    def _refuse_guesses_beside(
        self, stated: "StatedLayout", reading: Reading, own_format: str | None
    ) -> None:
        layouts = {"gold_layout": self.gold_layout, "pred_layout": self.pred_layout, "layout": self.layout}
        layout = Argument(next(name for name, given in layouts.items() if given is stated))
        remedy = "Give the path in the layout."
        if reading.own_fields:
            field = Argument("gold_field" if self.gold_field and reading.role != "pred" else "pred_field")
            raise InputError(f"{field} and {layout} both say how one input is read.", remedy)
        # The shared option is also the only way to name the keys of the texts.
        if self.field and self.texts is None:
            other = Argument("gold_field" if reading.role == "pred" else "pred_field")
            if reading.role != "only" and stated is not self.layout:
                remedy += f" For the other side alone, pass {other}."
            raise InputError(f"{Argument('field')} and {layout} both say how one input is read.", remedy)
        if own_format and own_format.lower() not in CONTAINERS:
            cause = f"{reading.argument('format', own_format)} and {layout} both say how one input is read."
            raise InputError(cause, f"Beside a layout, a format can only be {', '.join(CONTAINERS)}.")


def require_known(keywords: Iterable[str], known: Collection[str]) -> None:
    """Refuse a misspelt keyword, and name the nearest."""
    if unknown := sorted(set(keywords).difference(known)):
        remedy = HABITS.get(unknown[0]) or suggest(unknown[0], known)
        raise UnknownOptionError(f"there is no option {unknown[0]!r}.", remedy)


def _is_default(name: str, value: Any) -> bool:
    default = OPTIONS[name].default
    # A data frame of texts cannot be compared with None by `==`.
    return value is None if default is None else bool(value == default)


def _own(role: Role, name: str, for_gold: T | None, for_pred: T | None) -> T | None:
    """An input's value of an option that gold and runs each have."""
    if role == "gold":
        return for_gold
    if role == "pred":
        return for_pred
    if role == "texts":
        return None
    if for_gold and for_pred and for_gold != for_pred:
        both = f"{Argument(f'gold_{name}')} and {Argument(f'pred_{name}')}"
        raise InputError(f"{both} name the same input here.", "Pass one.")
    return for_gold or for_pred
