"""Tag files: a token a line, with a blank line after each sentence."""

import re
import sys
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, groupby, pairwise
from typing import Any

import orjson

from nereval.files.source import Source
from nereval.formats.format import Batch, Format, Writer
from nereval.formats.token_tables.columns import Column, spelling, tag_column
from nereval.formats.token_tables.rows import DOCSTART, NOTE, Remark, Stretch, TokenRows, is_header, joined
from nereval.model.annotations import Annotations
from nereval.model.columns import Columns, columns_of
from nereval.model.problems import InputError, brief
from nereval.options.settings import Reading
from nereval.tags import MASKED, OUTSIDE, PLAIN, is_tag


def sniff(source: Source, reading: Reading) -> bool:
    """Most lines have a tag; or all have as many cells, so that an option may make tags of some."""
    rows = [line.split() for _, line in source.sample if not line.startswith(("#", DOCSTART))]
    if reading.plain_labels or "tags" in reading.fields or reading.tag_map:
        return True
    tagged = sum(
        any(cell == OUTSIDE or (is_tag(cell) and (len(cell) > 1 or cell == cells[-1])) for cell in cells)
        for cells in rows
    )
    is_markup = source.opening.startswith("<") and source.sample[0][1].rstrip().endswith(">")
    return 2 * tagged >= len(rows) or (
        len(set(map(len, rows))) == 1 and len(rows[0]) in range(1, 5) and not is_markup
    )


def read(source: Source, reading: Reading) -> Iterator[Batch]:
    text = "".join(["\n", *source.whole_lines()])
    if reading.plain_labels:
        filled = {number: line for number, line in enumerate(text.split("\n")) if line.strip(" \t")}
        if filled and _are_plain_labels(list(filled.values())):
            document = {
                "line": min(filled),
                "tags": list(map(str.strip, filled.values())),
                "token_lines": list(filled),
            }
            yield Batch(documents=columns_of([document]), scheme=PLAIN)
            return
    batch, header = Batch(), list[str]()
    columns, sentences = _sentences(TokenRows(text), batch, header, reading.most_errors)
    del text
    yield batch
    if sentences["line"]:
        yield _documents(columns, header, sentences, reading)


def _sentences(
    rows: TokenRows, batch: Batch, header: list[str], most_errors: int
) -> tuple[list[Column], Columns]:
    """The file's columns; and each sentence's lines, with what the comments before it say. Fills `header`."""
    columns: list[Column] = [[] for _ in range(rows.width)]
    token_lines: list[Sequence[int]] = []
    notes: list[dict[str, Any]] = []
    articles: list[int] = []
    stretches: list[Stretch] = []
    note: dict[str, Any] = {}
    article, at_first_row = 0, True
    for found in chain(rows, [Remark(0, "")]):
        if isinstance(found, Stretch):
            if at_first_row and is_header(found.cells[: rows.width]):
                batch.skipped.append(("A header row was left out.", found.lines[0]))
                header += found.cells[: rows.width]
                found = Stretch(found.lines[1:], found.cells[rows.width :])
            stretches += [found] if found.lines else []
            at_first_row = False
        elif isinstance(found, InputError):
            batch.errors.append(found)
            if len(batch.errors) == most_errors:
                break
        elif found.text.startswith(NOTE):
            note = _read_note(found.text, found.line)
        elif found.text.startswith("#"):
            # A comment sits between lines without ending a sentence.
            batch.unread.add("comments")
        else:
            if stretches:
                lines, cells = joined(stretches)
                columns[0].append(cells[:: rows.width])
                for index in range(1, rows.width):
                    # Labels repeat, and one object for each makes every later pass over them faster.
                    columns[index].append(list(map(sys.intern, cells[index :: rows.width])))
                token_lines.append(lines)
                notes.append(note)
                articles.append(article)
                note, stretches = {}, []
            article += bool(found.text)
    metas = [
        ({"article": n} if article else {}) | one.get("meta", {})
        for n, one in zip(articles, notes, strict=True)
    ]
    return columns, columns_of(notes) | {
        "meta": metas,
        "token_lines": token_lines,
        "line": [n[0] for n in token_lines],
    }


def _documents(columns: list[Column], header: list[str], sentences: Columns, reading: Reading) -> Batch:
    batch = Batch()
    token = _token_column(columns, reading, batch.fields_found)
    if token == 1 and _numbers_sentences(columns[0]):
        columns, sentences = _split_by_number(columns, sentences)
    index, batch.suspects = tag_column(
        columns, header, token, sentences["line"][0], reading, batch.fields_found
    )
    if len(columns) > 2 + (token == 1):
        batch.unread.add("other columns")
    tags = columns[index]
    spelt = {label: spelling(label, reading) for label in set().union(*tags)}
    unchanged = list(spelt) == list(spelt.values())
    batch.documents = sentences | {
        "tags": tags if unchanged else [list(map(spelt.get, sentence)) for sentence in tags]
    }
    batch.fields["tags"] = str(index + 1)
    if token is not None:
        batch.documents["tokens"], batch.fields["tokens"] = columns[token], str(token + 1)
    return batch


def _numbers_sentences(column: Column) -> bool:
    """Whether a leading column is a sentence's number: it repeats, and never comes back."""
    runs = [number for number, _ in groupby(chain(*column))]
    return len(column) < len(runs) == len(set(runs)) < sum(map(len, column)) * 0.8


def _split_by_number(columns: list[Column], sentences: Columns) -> tuple[list[Column], Columns]:
    """The sentences cut wherever the leading number changes."""
    cuts = []
    for row, numbers in enumerate(columns[0]):
        edges = accumulate((len(list(run)) for _, run in groupby(numbers)), initial=0)
        cuts += [(row, slice(start, end)) for start, end in pairwise(edges)]
    lines = [sentences["token_lines"][row][cut] for row, cut in cuts]
    metas = [dict(sentences["meta"][row]) for row, _ in cuts]
    split = {"token_lines": lines, "line": [own[0] for own in lines], "meta": metas}
    return [[column[row][cut] for row, cut in cuts] for column in columns], split


def _are_plain_labels(lines: list[str]) -> bool:
    """Whether each whole line is a class label, such as `very good` or `#1`."""
    rows = [line.split() for line in lines if line[0] != "#"]
    if not rows:
        return not any(is_tag(cell) for line in lines for cell in line.split()[1:])
    if any("\t" in line.strip() for line in lines) or any(OUTSIDE in cells[1:] for cells in rows):
        return False
    return not all(any(map(is_tag, cells[1:] or cells)) for cells in rows)


def _token_column(columns: Sequence[Column], reading: Reading, found_fields: set[str]) -> int | None:
    given = reading.fields.get("tokens", "")
    if given.isdecimal() and 1 <= int(given) <= len(columns):
        found_fields.add("tokens")
        return int(given) - 1
    if len(columns) == 1:
        return None
    index = re.compile(r"[0-9]+(?:[-.][0-9]+)?").fullmatch
    return int(
        len(columns) > 2 and all(map(index, chain(*columns[0]))) and not all(map(is_tag, chain(*columns[1])))
    )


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
