"""`[document]`'s columns, for a level of records."""

from collections.abc import Callable, Sequence
from types import NoneType
from typing import Any

from nereval.formats.shared.cells import list_in_cell
from nereval.formats.shared.contents import SCALARS, is_an_error, types_in, without_empty_strings
from nereval.formats.shared.document_values import read_texts, read_tokens
from nereval.formats.shared.tag_lists import read_tag_lists
from nereval.formats.stated.columns import column
from nereval.formats.stated.levels import Level
from nereval.formats.stated.steps import Absence, described
from nereval.layouts.fields import paths_in
from nereval.layouts.model import DocumentTable
from nereval.model.columns import Columns, present
from nereval.model.problems import InputError
from nereval.options.settings import Reading


class DocumentReader:
    """Reads what a layout says of documents."""

    def __init__(self, table: DocumentTable, reading: Reading) -> None:
        self.fields = table.fields()
        self._meta = table.meta_fields()
        self._reading = reading

    @property
    def has_content(self) -> bool:
        """Whether a record has more of its document than an id and an annotator."""
        return bool(self._meta or self.fields.keys() & {"text", "tokens", "tags", "reply"})

    def errors(self, records: Level) -> Sequence[Any]:
        """What each record has in place of annotations if its request failed, and else None."""
        if "error" not in self.fields:
            return [None] * len(records)
        return [
            value if is_an_error(value) else None
            for value in column(records, self.fields["error"], Absence.ANY)
        ]

    def identity(self, records: Level) -> Columns:
        """The columns `line` and, if the layout gives one, `docid`."""
        columns: Columns = {"line": records.lines()}
        if field := self.fields.get("docid"):
            docids = columns["docid"] = without_empty_strings(column(records, field))
            is_optional = all(path.optional for path in paths_in(field))
            if not is_optional and not all(present(docids)):
                line = columns["line"][list(docids).index(None)]
                raise InputError(
                    f"the docid ({field}) is null or empty.", "Give every record its id.", line=line
                )
        return columns

    def content(self, records: Level, absence: Absence | None = None) -> Columns:
        """The columns `annotator`, `text`, `tokens`, `tags` and `meta`, where the layout gives them."""
        names = [name for name in ("annotator", "text", "tokens", "tags") if name in self.fields]
        raw: Columns = {name: column(records, self.fields[name], absence) for name in names}
        columns = _with_the_line_of_an_error(self._converted, raw, records)
        return columns | {"meta": self._metadata(records, absence)}

    def _converted(self, raw: Columns) -> Columns:
        columns = dict(raw)
        nothing = [None] * len(next(iter(raw.values()), ()))
        if "text" in raw:
            columns["text"] = read_texts(list(raw["text"]), self._reading.layout_name)
        if "tokens" in raw:
            lists = [list_in_cell("tokens", cell, "tokens", is_named=True) for cell in raw["tokens"]]
            columns["tokens"] = [
                read_tokens(tokens, text, self._reading.layout_name)
                for tokens, text in zip(lists, columns.get("text", nothing), strict=True)
            ]
        if "tags" in raw:
            lists = [list_in_cell("tags", cell, "tags", is_named=True) for cell in raw["tags"]]
            columns["tags"] = read_tag_lists(lists, columns.get("tokens", nothing), self._reading)
        return columns

    def _metadata(self, records: Level, absence: Absence | None) -> list[dict[str, Any]]:
        metas: list[dict[str, Any]] = [{} for _ in records.values]
        for name, field in self._meta.items():
            values = column(records.for_metadata(), field, absence)
            if not types_in(values) <= {*SCALARS, NoneType}:
                values = [
                    _simple(name, value, line) for value, line in zip(values, records.lines(), strict=True)
                ]
            for meta, value in zip(metas, values, strict=True):
                if value is not None:
                    meta[name] = value
        return metas


def _simple(name: str, value: Any, line: int) -> Any:
    if value is None or isinstance(value, SCALARS):
        return value
    if hasattr(value, "isoformat"):
        return value.isoformat()
    cause = f"meta.{name} is {described(value)}."
    raise InputError(cause, "Give the path to a string, a number, or true or false.", line=line)


def _with_the_line_of_an_error(
    convert: Callable[[Columns], Columns], raw: Columns, records: Level
) -> Columns:
    """Columns are converted whole. Only if that fails is each row tried, to find the line to blame."""
    try:
        return convert(raw)
    except InputError:
        for row, line in enumerate(records.lines()):
            try:
                convert({name: values[row : row + 1] for name, values in raw.items()})
            except InputError as error:
                raise error.at(None, line) from None
        raise
