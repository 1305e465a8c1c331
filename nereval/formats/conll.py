"""Tag files: a token a line, with a blank line after each sentence."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import orjson

from nereval.formats.builder import Builder
from nereval.formats.fields import normal
from nereval.formats.format import Format, Writer
from nereval.formats.records import MASKED
from nereval.formats.source import Source
from nereval.formats.tag_columns import tag_column
from nereval.model.corpus import Corpus
from nereval.model.problems import InputError, brief
from nereval.tags import OUTSIDE, PLAIN, is_tag

DOCSTART = "-DOCSTART-"
NOTE = "# nereval = "
"""A comment that carries what tag columns cannot: a sentence's id, text and metadata."""

_HEADERS = {"tag", "tags", "label", "labels", "ner", "ner_tag", "ner_tags", "gold", "pred", "prediction"}
_BLANK = " \t"

Row = tuple[int, list[str]]


def sniff(source: Source, builder: Builder) -> bool:
    return True


def read(source: Source, builder: Builder) -> None:
    numbers: list[int] = []
    lines: list[str] = []
    for first, batch in source.batches():
        if any(batch):
            kept = [number for number, line in enumerate(batch, first) if line.strip(_BLANK)]
            numbers += kept
            lines += [batch[number - first] for number in kept]
    if not lines:
        return
    if builder.reading.plain_labels and _are_plain_labels(lines):
        builder.corpus.scheme = PLAIN
        builder.document(None, tags=[line.strip() for line in lines], line=numbers[0], token_lines=numbers)
        return
    rows, notes = _rows(numbers, lines, builder)
    if not rows:
        return
    columns = list(zip(*(cells for _, cells in rows), strict=True))
    at = [number for number, _ in rows]
    # Comments sit between lines without ending a sentence; only a blank line or -DOCSTART- does.
    breaks = {b for a, b in pairwise(numbers) if b > a + 1}
    breaks.update(number for number, line in notes.items() if line.startswith(DOCSTART))
    token = _token_column(columns, builder)
    tag = tag_column(columns, token, at, builder)
    if len(columns) > 2 + (token == 1):
        builder.unread.add("other columns")
    tags = [None if label == str(MASKED) else label for label in map(str.strip, columns[tag])]
    if (names := builder.reading.tag_names) and all(label is None or label.isdecimal() for label in tags):
        named = {str(number): name for number, name in enumerate(names)}
        tags = [label and named.get(label, label) for label in tags]
    for start, end, details in _sentences(numbers, at, breaks, notes, builder):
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


def _rows(numbers: list[int], lines: list[str], builder: Builder) -> tuple[list[Row], dict[int, str]]:
    """The token lines, split into cells, and the other lines by number."""
    plain = [line for line in lines if line[0] != "#" and not line.startswith(DOCSTART)] or lines
    tabbed = 2 * sum("\t" in line.rstrip(_BLANK) for line in plain) >= len(plain)

    def split(line: str) -> list[str]:
        if tabbed:
            return line.rstrip(_BLANK).split("\t")
        return [cell for cell in line.replace("\t", " ").split(" ") if cell]

    table = list(map(split, lines))
    widths = Counter(map(len, table if len(plain) == len(lines) else map(split, plain)))
    padded = tabbed and len({line.count("\t") for line in plain}) == 1 and min(widths) > 1
    width = max(widths) if padded else widths.most_common(1)[0][0]
    bare_labels = {cells[-1] for line, cells in zip(lines, table, strict=True) if line[0] != "#"}
    rows: list[Row] = []
    notes: dict[int, str] = {}

    def is_hashtag(number: int, cells: list[str]) -> bool:
        """Within a sentence the columns suffice, so that a broken tag is an error and not a comment."""
        if len(cells) != width or width == 1:
            return False
        within = bool(rows) and rows[-1][0] == number - 1 and (tabbed or cells[0] != "#")
        return within or cells[-1] in bare_labels or any(is_tag(cell.strip()) for cell in cells[1:])

    for number, line, cells in zip(numbers, lines, table, strict=True):
        if len(cells) < width:
            if padded and line.count("\t") >= width - 1:
                cells += [""] * (width - len(cells))
            elif not tabbed and line[0] == " " and len(cells) == width - 1:
                cells.insert(0, " ")
        if line.startswith((DOCSTART, NOTE)) or (line[0] == "#" and not is_hashtag(number, cells)):
            notes[number] = line
        elif len(cells) != width:
            remedy = "Give every token the same columns, and check that the file is not cut off."
            cause = f"{brief(line)} has {len(cells)} column(s), and the file's other lines have {width}."
            builder.fail(InputError(cause, remedy), number)
        elif not rows and _HEADERS & set(map(normal, cells[1:])) and not any(map(is_tag, cells[1:])):
            builder.skip("A header row was left out.", number)
        else:
            rows.append((number, cells))
    return rows, notes


def _token_column(columns: Sequence[Sequence[str]], builder: Builder) -> int | None:
    given = builder.reading.fields.get("tokens", "")
    if given.isdecimal() and 1 <= int(given) <= len(columns):
        builder.fields.found.add("tokens")
        return int(given) - 1
    if len(columns) == 1:
        return None
    index = re.compile(r"[0-9]+(?:[-.][0-9]+)?").fullmatch
    return int(len(columns) > 2 and all(map(index, columns[0])) and not all(map(is_tag, columns[1])))


def _sentences(
    numbers: list[int], at: list[int], breaks: set[int], notes: dict[int, str], builder: Builder
) -> Iterator[tuple[int, int, dict[str, Any]]]:
    """Each sentence's range of rows, and what the lines before it say about it."""
    article = 0 if any(line.startswith(DOCSTART) for line in notes.values()) else None
    details: dict[str, Any] = {}
    start = row = 0
    for number in (*numbers, None):
        if (number is None or number in breaks) and row > start:
            meta = ({} if article is None else {"article": article}) | details.pop("meta", {})
            yield start, row, details | {"meta": meta}
            start, details = row, {}
        if row < len(at) and number == at[row]:
            row += 1
        elif number in notes:
            if notes[number].startswith(DOCSTART):
                article = (article or 0) + 1
            elif notes[number].startswith(NOTE):
                details = _read_note(notes[number], number)
            else:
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
