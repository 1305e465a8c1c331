"""What all results share."""

from abc import abstractmethod
from collections.abc import Iterator
from html import escape
from typing import Any, ClassVar, Protocol, TypedDict

from pydantic import ConfigDict, field_validator

from nereval.model.annotations import Annotations
from nereval.model.counts import Score
from nereval.model.described import Described
from nereval.model.display import Table, wrapped
from nereval.model.flat import Number, flat, numbers_in
from nereval.model.notice import MAX_PLACES, Notice, reported, said_once
from nereval.model.problems import require

SCHEMA = 1


class Model(Described):
    """A frozen part of a result. Its validator is built on first use, which keeps start-up short."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, populate_by_name=True)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A field that a pickle from an earlier release lacks takes its default."""
        optional = {name: field for name, field in type(self).model_fields.items() if not field.is_required()}
        defaults = {
            name: field.get_default() for name, field in optional.items() if name not in state["__dict__"]
        }
        super().__setstate__(state | {"__dict__": state["__dict__"] | defaults})


class Input(Model):
    """How one input was read.

    Attributes:
        role: `gold`, `pred`, `texts`, `old`, `new`, or `input` where there is no gold.
        file: The input's name.
        format: The name of its format.
        documents: How many documents it has.
        spans: How many spans it has.
        unit: What its offsets count, if that is known.
        fields: Our names to the input's.
        unread: The keys and columns that could hold annotations and were not read.
        layout: The name of the layout that was stated for it.
        mapped_ids: How many of its spans got another id from `--map-ids`, if that was given.
    """

    role: str
    file: str
    format: str | None
    documents: int
    spans: int
    unit: str | None
    fields: dict[str, str]
    unread: list[str]
    layout: str | None = None
    mapped_ids: int | None = None

    @classmethod
    def of(
        cls, role: str, given: Annotations, unit: str | None = None, mapped_ids: int | None = None
    ) -> "Input":
        provenance = given.provenance
        return cls(
            role=role,
            file=given.name,
            format=provenance.format,
            documents=len(given.docids),
            spans=len(given.spans),
            unit=unit or given.unit,
            fields=dict(sorted(provenance.fields.items())),
            unread=[found.key for found in provenance.suspects],
            layout=provenance.layout,
            mapped_ids=mapped_ids,
        )

    def __str__(self) -> str:
        counts = [_counted(self.documents, "document")]
        if self.role != "texts":
            counts.append(_counted(self.spans, "span"))
        summary = [self.format, *counts] if self.format else counts
        if self.unit:
            summary.append(f"{self.unit} offsets")
        parts = [", ".join(summary)]
        if self.layout:
            parts.append(f"layout {self.layout}")
        elif renamed := [f"{name}={key}" for name, key in self.fields.items() if name != key]:
            parts.append(" ".join(renamed))
        if self.mapped_ids is not None:
            parts.append(f"{_counted(self.mapped_ids, 'id')} mapped")
        if self.unread:
            parts.append(f"unread: {', '.join(self.unread)}")
        return f"{self.role} {self.file}: {'; '.join(parts)}"


def _counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


class Heading(TypedDict):
    """The fields of a result that say how to get it again."""

    signature: str
    inputs: list[Input]


class _HasMicro(Protocol):
    @property
    def micro(self) -> Score: ...


class MicroRates:
    """The short names that scikit-learn's and spaCy's users expect of a result with a micro score."""

    @property
    def precision(self: _HasMicro) -> float:
        """The same as `micro.precision`."""
        return self.micro.precision

    @property
    def recall(self: _HasMicro) -> float:
        """The same as `micro.recall`."""
        return self.micro.recall

    @property
    def f1(self: _HasMicro) -> float:
        """The same as `micro.f1`."""
        return self.micro.f1


class Result(Model):
    """The answer of one command.

    Attributes:
        signature: The version, the settings and a hash of gold: what it takes to get these numbers again.
        notices: What was repaired, skipped or assumed, or looks wrong.
        inputs: How each input was read.
    """

    kind: ClassVar[str]
    """The command's name, by which `load_result` knows a stored result."""
    is_for_comments: ClassVar[bool] = False
    """Its Markdown is meant to be posted, where a name after an @ would notify someone."""

    signature: str
    notices: list[Notice]
    inputs: list[Input] = []
    most_places: ClassVar[int] = MAX_PLACES

    @field_validator("notices")
    @classmethod
    def _one_for_each_code_and_file(cls, notices: list[Notice]) -> list[Notice]:
        return reported(notices, cls.most_places)

    def to_dict(self) -> dict[str, Any]:
        """The result as `--json` prints it."""
        return {"schema": SCHEMA, "kind": self.kind, **self.model_dump(mode="json", by_alias=True)}

    def to_flat(self, prefix: str = "") -> dict[str, float]:
        """The numbers under keys such as `ner/f1`, for MLflow, Weights & Biases and TensorBoard.

        Args:
            prefix: What every key starts with, such as `test/`.
        """
        return flat(self._numbers(), prefix)

    def _numbers(self) -> Iterator[Number]:
        return numbers_in(self)

    def to_pandas(self) -> Any:
        """The CSV's table, as a `pandas.DataFrame`."""
        table = self.records()
        return require("pandas", "to_pandas").DataFrame(table.rows, columns=list(table.columns))

    @abstractmethod
    def tables(self) -> list[Table]:
        """The result for people to read."""

    @abstractmethod
    def records(self) -> Table:
        """The result as one table of unrounded values, as CSV holds it."""

    def input_lines(self, width: int) -> list[str]:
        """A line for each input, which says how it was read."""
        return [wrapped(str(given), width, "", "  ") for given in self.inputs]

    def __str__(self) -> str:
        notices = [wrapped(f"notice: {notice}", 80, "", "  ") for notice in said_once(self.notices)]
        paragraphs = [*map(str, self.tables()), "\n".join(self.input_lines(80)), *notices]
        return "\n\n".join(paragraph for paragraph in paragraphs if paragraph)

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        notices = "".join(f"<p>notice: {escape(notice)}</p>" for notice in said_once(self.notices))
        inputs = "".join(f"<p>{escape(str(given))}</p>" for given in self.inputs)
        return "".join(table._repr_html_() for table in self.tables()) + inputs + notices
