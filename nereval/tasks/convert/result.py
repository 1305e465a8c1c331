"""The result of `convert`."""

from pydantic import Field

from nereval.model.display import Table
from nereval.model.result import Result


class Converted(Result):
    """What was written."""

    kind = "convert"

    format: str
    documents: int
    spans: int
    content: str = Field("", exclude=True)
    """The converted file, which a stored result does not hold."""
    files: dict[str, str] = Field({}, exclude=True)
    """In place of `content`, for a format that is a folder."""

    def tables(self) -> list[Table]:
        return [self.records()]

    def records(self) -> Table:
        return Table("", ("Format", "Documents", "Spans"), [[self.format, self.documents, self.spans]])
