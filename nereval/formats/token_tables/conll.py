"""Tag files: a token a line, with a blank line after each sentence."""

import re
import sys
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import Any

import orjson

from nereval.files.source import Source
from nereval.formats.format import Batch, Format, Writer
from nereval.formats.token_tables.documents import read_table
from nereval.formats.token_tables.headed import find_table, read_delimited
from nereval.formats.token_tables.rows import BLANK, DOCSTART, NOTE, Stretch, TokenRows, is_header, joined
from nereval.formats.token_tables.sentence_lines import find_splitter, read_sentence_lines
from nereval.formats.token_tables.table import Column, TokenTable, sentences_at
from nereval.model.annotations import Annotations, Tagging
from nereval.model.columns import columns_of
from nereval.model.problems import InputError, brief
from nereval.options.settings import Reading
from nereval.tags import MASKED, OUTSIDE, PLAIN, is_tag, looks_like_tag

_COLUMN_NAMES = "# global.columns ="
"""How CoNLL-U Plus gives a header."""


def _has_tag_columns(source: Source) -> bool:
    """Whether most of the first lines have a tag, set off by white space."""
    rows = [line.split() for _, line in source.sample if not line.startswith(("#", DOCSTART))]
    tagged = sum(
        any(
            cell == OUTSIDE or (looks_like_tag(cell) and (len(cell) > 1 or cell == cells[-1]))
            for cell in cells
        )
        for cells in rows
    )
    return 2 * tagged >= len(rows)


def sniff(source: Source, reading: Reading) -> bool:
    """Most lines have a tag; or all have as many cells, so that an option may make tags of some."""
    if reading.plain_labels or "tags" in reading.fields or reading.tag_map or _has_tag_columns(source):
        return True
    if find_splitter(source, reading) or find_table(source, reading):
        return True
    widths = {len(line.split()) for _, line in source.sample if not line.startswith(("#", DOCSTART))}
    is_markup = source.opening.startswith("<") and source.sample[0][1].rstrip().endswith(">")
    return len(widths) == 1 and widths <= {1, 2, 3, 4} and not is_markup


def read(source: Source, reading: Reading) -> Iterator[Batch]:
    if split := find_splitter(source, reading):
        return read_sentence_lines(source, split, reading)
    if header := find_table(source, reading):
        return read_delimited(source, header, reading)
    return _read_columns(source, reading)


def _read_columns(source: Source, reading: Reading) -> Iterator[Batch]:
    """Columns that tabs or spaces separate."""
    text = "".join(["\n", *source.whole_lines()])
    if reading.plain_labels:
        filled = {number: line for number, line in enumerate(text.split("\n")) if line.strip(" \t")}
        if filled and _are_plain_labels(list(filled.values())):
            document = {
                "line": min(filled),
                "tags": list(map(str.strip, filled.values())),
                "token_lines": list(filled),
            }
            yield Batch(documents=columns_of([document]), tagging=Tagging(PLAIN))
            return
    table = _table(TokenRows(text), batch := Batch(), reading)
    del text
    yield batch
    yield read_table(table, reading)


def _table(rows: TokenRows, batch: Batch, reading: Reading) -> TokenTable:
    """The file's columns; and each sentence's lines, with what the comments before it say."""
    header: list[str] = []
    columns: list[Column] = [[] for _ in range(rows.width)]
    token_lines: list[Sequence[int]] = []
    notes: list[dict[str, Any]] = []
    articles: list[int] = []
    stretches: list[Stretch] = []
    note: dict[str, Any] = {}
    article, at_first_row = 0, True
    for found in chain(rows, [BLANK]):
        if isinstance(found, Stretch):
            if at_first_row and is_header(found.cells[: rows.width], reading):
                header = found.cells[: rows.width]
                found = Stretch(found.lines[1:], found.cells[rows.width :])
            stretches += [found] if found.lines else []
            at_first_row = False
        elif isinstance(found, InputError):
            batch.errors.append(found)
            if len(batch.errors) == reading.most_errors:
                break
        elif found.text.startswith(NOTE):
            note = _read_note(found.text, found.line)
        elif found.text.startswith("#"):
            # A comment sits between lines without ending a sentence.
            batch.unread.add("comments")
            if len(names := found.text.removeprefix(_COLUMN_NAMES).split()) == rows.width and at_first_row:
                header = names if found.text.startswith(_COLUMN_NAMES) else header
        else:
            if stretches:
                sentence = joined(stretches)
                columns[0].append(sentence.cells[:: rows.width])
                for index in range(1, rows.width):
                    # Labels repeat, and one object for each makes every later pass over them faster.
                    columns[index].append(list(map(sys.intern, sentence.cells[index :: rows.width])))
                token_lines.append(sentence.lines)
                notes.append(note)
                articles.append(article)
                note, stretches = {}, []
            article += bool(found.text)
    metas = [
        ({"article": n} if article else {}) | one.get("meta", {})
        for n, one in zip(articles, notes, strict=True)
    ]
    return TokenTable(header, columns, columns_of(notes) | sentences_at(token_lines) | {"meta": metas})


def _are_plain_labels(lines: list[str]) -> bool:
    """Whether each whole line is a class label, such as `very good` or `#1`."""
    rows = [line.split() for line in lines if line[0] != "#"]
    if not rows:
        return not any(is_tag(cell) for line in lines for cell in line.split()[1:])
    if any("\t" in line.strip() for line in lines) or any(OUTSIDE in cells[1:] for cells in rows):
        return False
    return not all(any(map(is_tag, cells[1:] or cells)) for cells in rows)


def _read_note(line: str, number: int) -> dict[str, Any]:
    kinds = {"docid": str, "text": str, "annotator": str, "meta": dict}
    try:
        note = orjson.loads(line.removeprefix(NOTE))
    except orjson.JSONDecodeError:
        note = None
    if not isinstance(note, dict) or not all(type(value) is kinds.get(key) for key, value in note.items()):
        raise InputError(
            "this comment is damaged.", "Convert the file again, or remove the line.", line=number
        )
    return note


def lines(given: Annotations) -> Iterator[str]:
    """Documents that have tokens and tags already."""
    articles = [document.meta.get("article") for document in given.documents]
    counted = articles[:1] == [1] and all(
        type(b) is int and type(a) is int and b - a in (0, 1) for a, b in pairwise(articles)
    )
    for position, document in enumerate(given.documents):
        if counted and (position == 0 or articles[position - 1] != articles[position]):
            yield from (f"{DOCSTART}\t{OUTSIDE}", "")
        note = {
            "docid": None if given.provenance.numbered else document.docid,
            "text": None if document.text == " ".join(document.tokens or ()) else document.text,
            "annotator": document.annotator,
            "meta": {k: v for k, v in document.meta.items() if not (counted and k == "article")} or None,
        }
        if note := {key: value for key, value in note.items() if value is not None}:
            yield NOTE + orjson.dumps(note).decode()
        tags = [str(MASKED) if tag is None else tag for tag in document.tags or ()]
        if not tags:
            raise InputError(f"document {brief(document.docid)} has no tokens.", "Convert to jsonl instead.")
        tokens: Sequence[str | None] = document.tokens or [None] * len(tags)
        for token, tag in zip(tokens, tags, strict=True):
            if token and (re.search("[\t\r\n]", token) or token.startswith((DOCSTART, NOTE))):
                raise InputError(
                    f"a tag file cannot hold the token {brief(token)}.", "Convert to jsonl instead."
                )
            yield tag if token is None else f"{token}\t{tag}"
        yield ""


_HOLDS = frozenset(("type", "annotator", "text", "document_text", "tokens", "meta", "empty", "unit"))
FORMAT = Format("conll", sniff, read, unit="token", writer=Writer(lines, _HOLDS, "token"))
