"""What all results share."""

from abc import abstractmethod
from html import escape
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict, field_validator

from nereval.model.display import Table, wrapped
from nereval.model.notice import MAX_PLACES, Notice, reported

SCHEMA = 1


class Model(BaseModel):
    """A frozen part of a result. Its validator is built on first use, which keeps start-up short."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, populate_by_name=True)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A field that a pickle from an earlier release lacks takes its default."""
        optional = {name: field for name, field in type(self).model_fields.items() if not field.is_required()}
        defaults = {
            name: field.get_default() for name, field in optional.items() if name not in state["__dict__"]
        }
        super().__setstate__(state | {"__dict__": state["__dict__"] | defaults})


class Result(Model):
    """The answer of one command."""

    signature: str
    """The version, the settings and a hash of gold: what it takes to get these numbers again."""
    notices: list[Notice]
    most_places: ClassVar[int] = MAX_PLACES

    @field_validator("notices")
    @classmethod
    def _one_for_each_code_and_file(cls, notices: list[Notice]) -> list[Notice]:
        return reported(notices, cls.most_places)

    def to_dict(self) -> dict[str, Any]:
        """The result as `--json` prints it."""
        return {"schema": SCHEMA, **self.model_dump(mode="json", by_alias=True)}

    @abstractmethod
    def tables(self) -> list[Table]:
        """The result for people to read."""

    @abstractmethod
    def records(self) -> Table:
        """The result as one table of unrounded values, as CSV holds it."""

    def __str__(self) -> str:
        notices = [wrapped(f"notice: {notice}", 80, "", "  ") for notice in self.notices]
        return "\n\n".join([*map(str, self.tables()), *notices])

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        notices = "".join(f"<p>notice: {escape(str(notice))}</p>" for notice in self.notices)
        return "".join(table._repr_html_() for table in self.tables()) + notices
