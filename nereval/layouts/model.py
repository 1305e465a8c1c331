"""The keys of a layout, and the rules between them."""

import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, model_validator

from nereval.layouts.fields import Condition, Field, Joined, paths_in, to_conditions, to_field, to_path
from nereval.layouts.paths import Path, Place
from nereval.model.annotations import Unit
from nereval.model.problems import brief

VERSION = 1
DOCUMENT_FIELDS = ("docid", "text", "tokens", "tags", "annotator", "error", "reply")
SPAN_FIELDS = (
    *("start", "end", "length", "indices", "fragments", "base"),
    *("type", "entity_id", "text", "score", "votes", "candidates", "annotator", "optional"),
)
_NO_EACH = "has a *, which only records, each, indices and candidates take"


def _checked_way(written: str) -> str:
    if to_path(written).place:
        raise ValueError(f"{brief(written)} gives a name, and leads to no value in the file")
    return written


def _checked_id(written: Any) -> Any:
    for path in paths_in(to_field(written)):
        if path.has_each:
            raise ValueError(f"{brief(str(path))} {_NO_EACH}")
    return written


def _checked_list(written: Any) -> Any:
    if isinstance(to_field(written), Joined):
        raise ValueError(
            "only docid may be a list of paths. For the first that is there, write { first = [...] }"
        )
    return written


def _checked_conditions(table: dict[str, Any]) -> dict[str, Any]:
    for condition in to_conditions(table):
        if condition.path.has_each:
            raise ValueError(f"{brief(str(condition.path))} {_NO_EACH}")
    return table


def _checked_pattern(written: str) -> str:
    try:
        re.compile(written, re.MULTILINE)
    except (re.error, RecursionError, OverflowError) as error:
        raise ValueError(f"this is not a regular expression ({error})") from None
    return written


def _as_list(written: Any) -> Any:
    return [written] if isinstance(written, str | Mapping | BaseModel) else written


_Way = Annotated[str, AfterValidator(_checked_way)]
_Id = Annotated[Any, AfterValidator(_checked_id)]
_List = Annotated[Any, AfterValidator(_checked_list)]
_Value = Annotated[_List, AfterValidator(_checked_id)]
_Conditions = Annotated[dict[str, Any], AfterValidator(_checked_conditions)]
_Pattern = Annotated[str, AfterValidator(_checked_pattern)]


class _Table(BaseModel):
    """A table of a layout. Its values stay as they were written, and are parsed when they are asked for."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nones(cls, table: Any) -> Any:
        """In Python, None stands for a key that is left out."""
        if isinstance(table, Mapping):
            return {key: value for key, value in table.items() if value is not None}
        return table

    def _parsed(self, names: tuple[str, ...]) -> dict[str, Field]:
        written = {name: getattr(self, name) for name in names}
        return {name: to_field(value) for name, value in written.items() if value is not None}


class DocumentTable(_Table):
    """`[document]`: where a record has what belongs to its document."""

    docid: _Id = None
    text: _Value = None
    tokens: _Value = None
    tags: _Value = None
    annotator: _Value = None
    error: _Value = None
    reply: _Value = None
    meta: dict[str, _Value] = {}

    def fields(self) -> dict[str, Field]:
        """The fields that are given, without the metadata."""
        return self._parsed(DOCUMENT_FIELDS)

    def meta_fields(self) -> dict[str, Field]:
        return {name: to_field(written) for name, written in self.meta.items()}

    def paths(self) -> Iterator[tuple[str, Path]]:
        """Every path, with its key."""
        named = self.fields() | {f"meta.{name}": field for name, field in self.meta_fields().items()}
        for name, field in named.items():
            yield from ((name, path) for path in paths_in(field))


class SpansTable(_Table):
    """`[spans]`: where one list of spans is, and where each span has its fields."""

    each: _Way | None = None
    pattern: _Pattern | None = None
    nothing: _Pattern | None = None
    start: _Value = None
    end: _Value = None
    length: _Value = None
    indices: _List = None
    fragments: _Value = None
    base: _Value = None
    type: _Value = None
    entity_id: _Value = None
    text: _Value = None
    score: _Value = None
    votes: _Value = None
    candidates: _List = None
    annotator: _Value = None
    optional: _Value = None
    where: _Conditions = {}
    unless: _Conditions = {}

    def way(self) -> Path:
        """The path from the record, or from its reply, to each span."""
        return to_path(self.each) if self.each else Path()

    def fields(self) -> dict[str, Field]:
        """The fields that are given. A group of `pattern` that has a field's name needs no path."""
        groups = re.compile(self.pattern).groupindex if self.pattern else {}
        return {name: Path((name,)) for name in SPAN_FIELDS if name in groups} | self._parsed(SPAN_FIELDS)

    def conditions(self, name: Literal["where", "unless"]) -> list[Condition]:
        return to_conditions(self.where if name == "where" else self.unless)

    def paths(self) -> Iterator[tuple[str, Path]]:
        """Every path that starts from a span, with its key."""
        for name, field in self.fields().items():
            yield from ((name, path) for path in paths_in(field))
        yield from (("where", condition.path) for condition in self.conditions("where"))
        yield from (("unless", condition.path) for condition in self.conditions("unless"))

    @model_validator(mode="after")
    def _has_one_place(self) -> Self:
        given = self.fields().keys()
        if self.each and self.pattern:
            raise ValueError("it has both each and pattern. Keep one")
        if not given & {"start", "indices", "fragments", "text"}:
            raise ValueError("it has no start, indices, fragments or text, so nothing says where a span is")
        if given >= {"end", "length"}:
            raise ValueError("it has both end and length. Keep one")
        if "indices" in given and given & {"start", "fragments"}:
            raise ValueError("indices stands in place of start, end and fragments. Keep one way")
        if "start" not in given and given & {"end", "length"}:
            raise ValueError("it has an end or a length, and no start")
        if "start" in given and not given & {"end", "length", "text", "fragments"}:
            raise ValueError("it has a start, and no end, length or text from which the end would follow")
        return self

    @model_validator(mode="after")
    def _names_its_groups(self) -> Self:
        if self.pattern:
            groups = re.compile(self.pattern).groupindex
            for name, path in self.paths():
                first = path.steps[0] if path.steps and not path.ups else None
                if first is not None and first not in groups:
                    raise ValueError(
                        f"{name} is {brief(str(path))}, and the pattern has no group of that name"
                    )
        return self


class Layout(_Table):
    """Where the annotations are in a file of records. With a layout, nothing about the file is guessed.

    It has the keys of a layout file, and any function that takes `layout`, `gold_layout` or `pred_layout`
    takes one. A fault in it raises pydantic's `ValidationError`, which is a `ValueError`.

    Attributes:
        version: The version of the syntax, which is 1.
        records: The path from where reading starts to each record. Without it, that value is the record.
        unit: What the offsets count: `char`, `utf16`, `byte` or `token`. Without it, that is unstated.
        ends: Whether an end is `exclusive` or `inclusive`.
        ignore: Names of keys, at any depth, that are known to hold nothing to score.
        document: The paths from a record to its `docid`, `text` and so on.
        spans: The path to `each` span and from there to its fields; or a list of such tables.

    >>> import nereval
    >>> layout = Layout(spans={"each": "found[*]", "start": "at", "length": "size", "type": "kind"})
    >>> nereval.read([{"found": [{"at": 4, "size": 3, "kind": "PER"}]}], layout=layout).spans
    [Span('0', 4, 7, 'PER')]
    """

    version: Literal[1] = 1
    records: _Way | None = None
    unit: Unit | None = None
    ends: Literal["exclusive", "inclusive"] = "exclusive"
    ignore: Annotated[list[str], BeforeValidator(_as_list)] = []
    document: DocumentTable = DocumentTable.model_construct()
    spans: Annotated[list[SpansTable], BeforeValidator(_as_list)] = []

    @model_validator(mode="after")
    def _has_annotations(self) -> Self:
        if self.document.tags is None and not self.spans:
            raise ValueError("it has no [spans], and no tags under [document]")
        if self.document.tags is not None and (self.spans or self.document.reply is not None):
            raise ValueError("it has tags, and also spans or a reply. Keep one kind")
        if self.document.reply is None and any(table.pattern or table.nothing for table in self.spans):
            raise ValueError("pattern and nothing are about a model's reply, and [document] names no reply")
        return self

    @model_validator(mode="after")
    def _stays_within_its_levels(self) -> Self:
        for key, path, depth in _paths_by_depth(self):
            if path.ups > depth:
                raise ValueError(
                    f"{key} is {brief(str(path))}, which goes up past where reading starts. "
                    f"It can have {depth} ^ at most"
                )
        return self


def way_to_records(layout: Layout) -> Path:
    """The path from where reading starts to each record."""
    return to_path(layout.records) if layout.records else Path()


def has_a_span_a_record(layout: Layout) -> bool:
    """Whether the records are spans themselves."""
    return bool(layout.spans) and layout.document.reply is None and not any(one.each for one in layout.spans)


def _paths_by_depth(layout: Layout) -> Iterator[tuple[str, Path, int]]:
    """Every path with its key, and how many levels there are above the one that it starts from."""
    if layout.records:
        yield "records", way_to_records(layout), 0
    depth = way_to_records(layout).new_levels
    for name, path in layout.document.paths():
        yield f"document.{name}", path, depth
    if layout.document.reply is not None:
        depth += 1
    for table in layout.spans:
        if table.each:
            yield "spans.each", table.way(), depth
        span_depth = depth + (1 if table.pattern else table.way().new_levels)
        for name, path in table.paths():
            yield f"spans.{name}", path, span_depth


def paths_from_the_start(layout: Layout) -> dict[str, list[Path]]:
    """The paths that are followed from the value at which reading starts, by their keys."""
    found: dict[str, list[Path]] = {}
    for key, path, depth in _paths_by_depth(layout):
        if path.ups == depth and path.place is not Place.FILE:
            found.setdefault(key, []).append(path)
    return found
