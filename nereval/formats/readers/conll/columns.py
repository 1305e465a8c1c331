"""Reading a tag file whose columns are separated by tabs or spaces."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any

import orjson

from nereval.files.source import Source
from nereval.formats.shared.format import Batch
from nereval.formats.token_tables.documents import read_table
from nereval.formats.token_tables.rows import (
    DOCSTART,
    NOTE,
    Remark,
    Stretch,
    TokenRows,
    columns_in,
    is_header,
)
from nereval.formats.token_tables.table import TokenTable, sentences_at
from nereval.model.annotations import Tagging
from nereval.model.columns import Columns, columns_of
from nereval.model.problems import InputError
from nereval.options.settings import Reading
from nereval.tags import OUTSIDE, PLAIN, is_tag

_GLOBAL_COLUMNS = "# global.columns ="
"""How CoNLL-U Plus gives a header."""
_NOTE_TYPES = {"docid": str, "text": str, "annotator": str, "meta": dict}


def read_columns(source: Source, reading: Reading) -> Iterator[Batch]:
    """A document for each sentence; or one in all, where each whole line is a class label."""
    pieces = list(source.whole_lines())
    if reading.plain_labels and (labels := _plain_labels("".join(pieces))):
        yield labels
        return
    problems = Batch()
    table = _table(TokenRows(pieces), reading, problems)
    del pieces  # The text's memory is freed before the documents are made.
    yield problems
    yield read_table(table, reading)


def _table(rows: TokenRows, reading: Reading, problems: Batch) -> TokenTable:
    builder = _TableBuilder(rows.width, reading, problems)
    for found in rows:
        if isinstance(found, Stretch):
            builder.add_tokens(found)
        elif isinstance(found, Remark):
            builder.add_remark(found)
        else:
            problems.errors.append(found)
            if len(problems.errors) == reading.most_errors:
                return builder.table()
    builder.end_sentence()
    return builder.table()


class _TableBuilder:
    """Gathers a file's token lines into sentences, with what the comments before each say."""

    def __init__(self, width: int, reading: Reading, problems: Batch) -> None:
        self._width = width
        self._reading = reading
        self._problems = problems
        self._header: list[str] = []
        self._texts: list[str] = []
        self._sentence_lines: list[Sequence[int]] = []
        self._open_lines: Sequence[int] = ()
        """The lines so far of a sentence that has not ended."""
        self._notes: dict[int, dict[str, Any]] = {}
        """By the row of their sentence."""
        self._article_starts: list[int] = []

    def add_tokens(self, stretch: Stretch) -> None:
        if not self._texts and is_header(stretch.first_row(), self._reading):
            self._header = stretch.first_row()
            stretch = stretch.without_first_line()
        self._texts.append(stretch.text)
        if not self._open_lines:
            # Most sentences are one stretch, and their lines stay a range, which takes little memory.
            self._open_lines = stretch.lines
        elif isinstance(self._open_lines, list):
            self._open_lines += stretch.lines
        else:
            self._open_lines = [*self._open_lines, *stretch.lines]
        if stretch.ends_sentence:
            self.end_sentence()

    def add_remark(self, remark: Remark) -> None:
        if remark.ends_sentence:
            self.end_sentence()
        row = len(self._sentence_lines)
        if remark.text.startswith(DOCSTART):
            self._article_starts.append(row)
        elif remark.text.startswith(NOTE):
            self._notes[row] = _read_note(remark)
        elif remark.text:
            self._add_comment(remark.text)

    def _add_comment(self, comment: str) -> None:
        self._problems.unread.add("comments")
        if comment.startswith(_GLOBAL_COLUMNS) and not self._texts:
            names = comment.removeprefix(_GLOBAL_COLUMNS).split()
            if len(names) == self._width:
                self._header = names

    def end_sentence(self) -> None:
        if self._open_lines:
            self._sentence_lines.append(self._open_lines)
            self._open_lines = ()

    def table(self) -> TokenTable:
        cuts = list(pairwise(accumulate(map(len, self._sentence_lines), initial=0)))
        columns = [
            [cells[start:end] for start, end in cuts] for cells in columns_in(self._texts, self._width)
        ]
        return TokenTable(self._header, columns, self._sentences())

    def _sentences(self) -> Columns:
        """The sentences with what their notes say, and with the number of their article."""
        sentences = sentences_at(self._sentence_lines)
        if self._article_starts:
            for row, meta in enumerate(sentences["meta"]):
                meta["article"] = bisect_right(self._article_starts, row)
        if not self._notes:
            return sentences
        notes = [self._notes.get(row, {}) for row in range(len(self._sentence_lines))]
        for meta, note in zip(sentences["meta"], notes, strict=True):
            meta.update(note.get("meta", {}))
        return columns_of(notes) | sentences


def _read_note(remark: Remark) -> dict[str, Any]:
    try:
        note = orjson.loads(remark.text.removeprefix(NOTE))
    except orjson.JSONDecodeError:
        note = None
    if isinstance(note, dict) and all(type(value) is _NOTE_TYPES.get(key) for key, value in note.items()):
        return note
    remedy = "Convert the file again, or remove the line."
    raise InputError("this comment is damaged.", remedy, line=remark.line)


def _plain_labels(text: str) -> Batch | None:
    """One document of all lines, if each is a class label."""
    lines = {number: line for number, line in enumerate(text.split("\n"), 1) if line.strip(" \t")}
    if not lines or not _are_plain_labels(list(lines.values())):
        return None
    document = {"line": min(lines), "tags": list(map(str.strip, lines.values())), "token_lines": list(lines)}
    return Batch(documents=columns_of([document]), tagging=Tagging(PLAIN))


def _are_plain_labels(lines: list[str]) -> bool:
    """Whether each whole line is a class label, such as `very good` or `#1`."""
    rows = [line.split() for line in lines if not line.startswith("#")]
    if not rows:
        return not any(is_tag(cell) for line in lines for cell in line.split()[1:])
    if any("\t" in line.strip() for line in lines) or any(OUTSIDE in cells[1:] for cells in rows):
        return False
    return not all(map(_is_tagged, rows))


def _is_tagged(cells: list[str]) -> bool:
    """Whether a row has a tag after its token, or is a tag alone."""
    return any(map(is_tag, cells[1:] or cells))
