"""Tag files: a token a line, with a blank line after each sentence."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, pairwise
from typing import Any

import orjson

from nereval.files.source import Source
from nereval.formats.shared.format import Batch, Format, Writer, by_lines
from nereval.formats.token_tables.documents import read_table
from nereval.formats.token_tables.headed import find_table, read_delimited
from nereval.formats.token_tables.rows import BLANK, DOCSTART, NOTE, Stretch, TokenRows, columns_in, is_header
from nereval.formats.token_tables.sentence_lines import find_splitter, read_sentence_lines
from nereval.formats.token_tables.table import TokenTable, sentences_at
from nereval.model.annotations import Annotations, Tagging
from nereval.model.columns import Columns, columns_of, size_of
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
    pieces = list(source.whole_lines())
    if reading.plain_labels:
        filled = {n: line for n, line in enumerate("".join(pieces).split("\n"), 1) if line.strip(" \t")}
        if filled and _are_plain_labels(list(filled.values())):
            document = {
                "line": min(filled),
                "tags": list(map(str.strip, filled.values())),
                "token_lines": list(filled),
            }
            yield Batch(documents=columns_of([document]), tagging=Tagging(PLAIN))
            return
    table = _table(TokenRows(pieces), batch := Batch(), reading)
    del pieces
    yield batch
    yield read_table(table, reading)


def _table(rows: TokenRows, batch: Batch, reading: Reading) -> TokenTable:
    """The file's columns; and each sentence's lines, with what the comments before it say."""
    header: list[str] = []
    texts: list[str] = []
    token_lines: list[Sequence[int]] = []
    open_lines: list[range] = []
    notes: dict[int, dict[str, Any]] = {}
    article_starts: list[int] = []
    for found in chain(rows, [BLANK]):
        if isinstance(found, Stretch):
            if not texts and is_header(first_row := found.text.split("\n", 2)[1].split("\t"), reading):
                header, found = first_row, found.without_first_line()
            texts.append(found.text)
            open_lines += [found.lines] if found.lines else []
        elif isinstance(found, InputError):
            batch.errors.append(found)
            if len(batch.errors) == reading.most_errors:
                break
            continue
        elif found.text.startswith(DOCSTART):
            article_starts.append(len(token_lines) + bool(open_lines))
        elif found.text.startswith(NOTE):
            notes[len(token_lines)] = _read_note(found.text, found.line)
        elif found.text:
            batch.unread.add("comments")
            names = found.text.removeprefix(_COLUMN_NAMES).split()
            if found.text.startswith(_COLUMN_NAMES) and len(names) == rows.width and not texts:
                header = names
        if open_lines and found.ends_sentence:
            token_lines.append(open_lines[0] if len(open_lines) == 1 else list(chain(*open_lines)))
            open_lines = []
    cuts = list(pairwise(accumulate(map(len, token_lines), initial=0)))
    columns = [[cells[start:end] for start, end in cuts] for cells in columns_in(texts, rows.width)]
    return TokenTable(header, columns, _described(sentences_at(token_lines), notes, article_starts))


def _described(sentences: Columns, notes: dict[int, dict[str, Any]], article_starts: list[int]) -> Columns:
    """The sentences with what their notes say, and with the number of their article."""
    if not (notes or article_starts):
        return sentences
    own_notes = [notes.get(row, {}) for row in range(size_of(sentences))]
    for row, (meta, note) in enumerate(zip(sentences["meta"], own_notes, strict=True)):
        meta |= {"article": bisect_right(article_starts, row)} if article_starts else {}
        meta |= note.get("meta", {})
    return columns_of(own_notes) | sentences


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
FORMAT = Format("conll", sniff, read, unit="token", writer=Writer(by_lines(lines), _HOLDS, "token"))
