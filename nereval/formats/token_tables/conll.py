"""Tag files: a token a line, with a blank line after each sentence."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import orjson

from nereval.files.source import Source
from nereval.formats.builder import Builder
from nereval.formats.format import Format, Writer
from nereval.formats.records.reader import MASKED
from nereval.formats.token_tables.columns import tag_column
from nereval.formats.token_tables.rows import BLANK, DOCSTART, NOTE, Rows, split_rows
from nereval.model.corpus import Corpus
from nereval.model.problems import InputError, brief
from nereval.tags import OUTSIDE, PLAIN, is_tag


def sniff(source: Source, builder: Builder) -> bool:
    return True


def read(source: Source, builder: Builder) -> None:
    numbers: list[int] = []
    lines: list[str] = []
    for first, batch in source.batches():
        if any(batch):
            kept = [number for number, line in enumerate(batch, first) if line.strip(BLANK)]
            numbers += kept
            lines += [batch[number - first] for number in kept]
    if not lines:
        return
    if builder.reading.plain_labels and _are_plain_labels(lines):
        builder.corpus.scheme = PLAIN
        builder.document(None, tags=[line.strip() for line in lines], line=numbers[0], token_lines=numbers)
        return
    rows = split_rows(numbers, lines, builder)
    if not rows.cells:
        return
    columns, at = list(zip(*rows.cells, strict=True)), rows.numbers
    token = _token_column(columns, builder)
    tag = tag_column(columns, token, at, builder)
    if len(columns) > 2 + (token == 1):
        builder.unread.add("other columns")
    spelt = {label: None if label.strip() == str(MASKED) else label.strip() for label in set(columns[tag])}
    numbered = {str(number): name for number, name in enumerate(builder.reading.tag_names or ())}
    tags = list(map({old: new and numbered.get(new, new) for old, new in spelt.items()}.get, columns[tag]))
    for start, end, details in _sentences(numbers, rows, builder):
        builder.document(
            details.pop("docid", None),
            tokens=None if token is None else list(columns[token][start:end]),
            tags=tags[start:end],
            line=at[start],
            token_lines=at[start:end],
            **details,
        )


def _are_plain_labels(lines: list[str]) -> bool:
    """Whether each whole line is a class label, such as `very good` or `#1`."""
    rows = [line.split() for line in lines if line[0] != "#"]
    if not rows:
        return not any(is_tag(cell) for line in lines for cell in line.split()[1:])
    if any("\t" in line.strip() for line in lines) or any(OUTSIDE in cells[1:] for cells in rows):
        return False
    return not all(any(map(is_tag, cells[1:] or cells)) for cells in rows)


def _token_column(columns: Sequence[Sequence[str]], builder: Builder) -> int | None:
    given = builder.reading.fields.get("tokens", "")
    if given.isdecimal() and 1 <= int(given) <= len(columns):
        builder.fields.found.add("tokens")
        return int(given) - 1
    if len(columns) == 1:
        return None
    index = re.compile(r"[0-9]+(?:[-.][0-9]+)?").fullmatch
    return int(len(columns) > 2 and all(map(index, columns[0])) and not all(map(is_tag, columns[1])))


def _sentences(numbers: list[int], rows: Rows, builder: Builder) -> Iterator[tuple[int, int, dict[str, Any]]]:
    """Each sentence's range of rows, and what the lines before it say about it."""
    articles = {number for number, line in rows.notes.items() if line.startswith(DOCSTART)}
    # Comments sit between lines without ending a sentence; only a blank line or -DOCSTART- does.
    breaks = {b for a, b in pairwise(numbers) if b > a + 1} | articles | {numbers[-1] + 1}
    details: dict[str, Any] = {}
    start = article = 0
    for number in sorted(breaks | rows.notes.keys()):
        if number in breaks and (end := bisect_left(rows.numbers, number)) > start:
            meta = ({"article": article} if articles else {}) | details.pop("meta", {})
            yield start, end, details | {"meta": meta}
            start, details = end, {}
        if number in articles:
            article += 1
        elif rows.notes.get(number, "").startswith(NOTE):
            details = _read_note(rows.notes[number], number)
        elif number in rows.notes:
            builder.unread.add("comments")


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


def lines(corpus: Corpus) -> Iterator[str]:
    """Documents that have tokens and tags already."""
    articles = [document.meta.get("article") for document in corpus.documents]
    counted = articles[:1] == [1] and all(
        type(b) is int and type(a) is int and b - a in (0, 1) for a, b in pairwise(articles)
    )
    for position, document in enumerate(corpus.documents):
        if counted and (position == 0 or articles[position - 1] != articles[position]):
            yield from (f"{DOCSTART}\t{OUTSIDE}", "")
        note = {
            "docid": None if corpus.numbered else document.docid,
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
