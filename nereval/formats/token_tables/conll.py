"""Tag files: a token a line, with a blank line after each sentence."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import compress, count, pairwise, repeat
from typing import Any

import orjson

from nereval.files.source import Source
from nereval.formats.format import Batch, Format, Writer
from nereval.formats.token_tables.columns import tag_column
from nereval.formats.token_tables.rows import BLANK, DOCSTART, NOTE, TokenRows, split_rows
from nereval.model.annotations import Annotations
from nereval.model.columns import columns_of
from nereval.model.problems import InputError, brief
from nereval.options.settings import Reading
from nereval.tags import MASKED, OUTSIDE, PLAIN, is_tag


def sniff(source: Source, reading: Reading) -> bool:
    return True


def read(source: Source, reading: Reading) -> Iterator[Batch]:
    numbers: list[int] = []
    lines: list[str] = []
    for first, batch in source.batches():
        filled = list(map(str.strip, batch, repeat(BLANK)))
        numbers += compress(count(first), filled)
        lines += compress(batch, filled)
    if not lines:
        return
    if reading.plain_labels and _are_plain_labels(lines):
        document = {"line": numbers[0], "tags": list(map(str.strip, lines)), "token_lines": numbers}
        yield Batch(documents=columns_of([document]), scheme=PLAIN)
        return
    rows = split_rows(numbers, lines, reading.most_errors)
    del lines
    header = [("A header row was left out.", rows.header_line)] if rows.header_line else []
    yield Batch(errors=rows.errors, skipped=header)
    if rows.numbers:
        blank = [number + 1 for number, following in pairwise([*numbers, 0]) if following != number + 1]
        yield _sentences(rows, blank, reading)


def _sentences(rows: TokenRows, blank: list[int], reading: Reading) -> Batch:
    batch = Batch()
    token = _token_column(rows.columns, reading, batch.fields_found)
    labels = rows.columns[tag_column(rows.columns, token, rows.numbers, reading, batch.fields_found)]
    if len(rows.columns) > 2 + (token == 1):
        batch.unread.add("other columns")
    names = {str(MASKED): None} | {str(number): name for number, name in enumerate(reading.tag_names or ())}
    tags = list(map({label: names.get(label.strip(), label.strip()) for label in set(labels)}.get, labels))
    ranges, notes = _ranges_and_notes(rows, blank, batch.unread)
    batch.documents = columns_of(notes) | {
        "line": [rows.numbers[cut.start] for cut in ranges],
        "token_lines": [rows.numbers[cut] for cut in ranges],
        "tags": [tags[cut] for cut in ranges],
    }
    if token is not None:
        batch.documents["tokens"] = [rows.columns[token][cut] for cut in ranges]
    return batch


def _are_plain_labels(lines: list[str]) -> bool:
    """Whether each whole line is a class label, such as `very good` or `#1`."""
    rows = [line.split() for line in lines if line[0] != "#"]
    if not rows:
        return not any(is_tag(cell) for line in lines for cell in line.split()[1:])
    if any("\t" in line.strip() for line in lines) or any(OUTSIDE in cells[1:] for cells in rows):
        return False
    return not all(any(map(is_tag, cells[1:] or cells)) for cells in rows)


def _token_column(columns: Sequence[Sequence[str]], reading: Reading, found_fields: set[str]) -> int | None:
    given = reading.fields.get("tokens", "")
    if given.isdecimal() and 1 <= int(given) <= len(columns):
        found_fields.add("tokens")
        return int(given) - 1
    if len(columns) == 1:
        return None
    index = re.compile(r"[0-9]+(?:[-.][0-9]+)?").fullmatch
    return int(len(columns) > 2 and all(map(index, columns[0])) and not all(map(is_tag, columns[1])))


def _ranges_and_notes(
    rows: TokenRows, blank: list[int], unread: set[str]
) -> tuple[list[slice], list[dict[str, Any]]]:
    """Each sentence's range of rows, and what the lines before it say about it."""
    articles = {number for number, line in rows.notes.items() if line.startswith(DOCSTART)}
    # Comments sit between lines without ending a sentence; only a blank line or -DOCSTART- does.
    breaks = articles.union(blank)
    ranges, notes = [], []
    note: dict[str, Any] = {}
    start = article = 0
    for number in sorted(breaks | rows.notes.keys()):
        if number in breaks and (end := bisect_left(rows.numbers, number, start)) > start:
            ranges.append(slice(start, end))
            notes.append(note | {"meta": ({"article": article} if articles else {}) | note.get("meta", {})})
            start, note = end, {}
        if number in articles:
            article += 1
        elif rows.notes.get(number, "").startswith(NOTE):
            note = _read_note(rows.notes[number], number)
        elif number in rows.notes:
            unread.add("comments")
    return ranges, notes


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
