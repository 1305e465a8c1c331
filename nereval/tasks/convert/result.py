"""The result of `convert`."""

from pydantic import Field

from nereval.model.display import Table
from nereval.model.result import Result


class Converted(Result):
    """What was written.

    Attributes:
        format: The format that was written.
        documents: How many documents were written.
        spans: How many spans were written.
        content: The converted file, which a stored result does not hold.
        files: In place of `content`, for a format that is a folder.
    """

    kind = "convert"

    format: str
    documents: int
    spans: int
    content: str = Field("", exclude=True)
    files: dict[str, str] = Field({}, exclude=True)

    def tables(self) -> list[Table]:
        return [self.records()]

    def records(self) -> Table:
        return Table("", ("Format", "Documents", "Spans"), [[self.format, self.documents, self.spans]])
