"""TweetNERD's files: unquoted, tab-separated, with UTF-16 offsets and a row for each empty tweet."""

import re
from collections.abc import Iterator
from typing import Any

from nereval.files import delimited, json_stream
from nereval.files.source import Source
from nereval.formats.builder import Builder
from nereval.formats.format import Format, Writer
from nereval.formats.records.layout import normal
from nereval.model.corpus import Corpus
from nereval.model.problems import InputError, brief

COLUMNS = ("tweet_id", "phrase", "start", "end", "entityId", "score")
_EMPTY = ("NO_PHRASE", "-1", "-1", "NO_ENTITY", "-1")


def _header(source: Source) -> delimited.Header | None:
    needed = {normal(name).replace("_", "") for name in COLUMNS[:5]}
    return delimited.find_header(source, lambda names: needed <= {normal(n).replace("_", "") for n in names})


def sniff(source: Source, builder: Builder) -> bool:
    return not json_stream.is_json(source) and _header(source) is not None


def read(source: Source, builder: Builder) -> None:
    header = _header(source)
    if header is None:
        if not source.opening:
            return
        raise InputError("TweetNERD's header is missing.", f"Start the file with: {' '.join(COLUMNS)}")
    layout = builder.fields.layout(header.names, on_span=True)
    builder.unread.update(name for _, name in layout.rest if name)
    where = {name: header.names.index(paths[0][0]) for name, paths in layout.paths.items()}
    if "docid" not in where:
        where["docid"] = [normal(name).replace("_", "") for name in header.names].index("tweetid")
    if "score" in where and "score" not in builder.fields.found:
        where.setdefault("votes", where.pop("score"))
    numbered = delimited.rows(source, header, builder, quoted=header.quoted or header.delimiter != "\t")
    last = None
    for batch in delimited.batched(numbered):
        numbers, spans = [], []
        for number, cells in batch:
            raw: dict[str, Any] = {name: cells[index].strip() for name, index in where.items()}
            try:
                if raw["docid"] != last:
                    last = builder.document(raw["docid"], line=number).docid
            except InputError as error:
                builder.fail(error, number)
                continue
            if not (raw.get("entity_id") == "NO_ENTITY" and raw.get("start", "").startswith("-1")):
                numbers.append(number)
                spans.append(raw)
        _add(numbers, spans, builder)


def _add(numbers: list[int], spans: list[dict[str, Any]], builder: Builder) -> None:
    # A system that writes this layout puts its confidence where gold has votes.
    decimal = r"[.,]" if builder.reading.role == "pred" else r"[.,]0*[1-9]"
    if builder.reading.role != "gold" and any(re.search(decimal, raw.get("votes", "")) for raw in spans):
        for raw in spans:
            raw["score"] = raw.pop("votes").replace(",", ".")
    names = set().union(*spans)
    if names >= {"start", "end"} and builder.columns(numbers, {n: [s.get(n) for s in spans] for n in names}):
        return
    for number, raw in zip(numbers, spans, strict=True):
        try:
            builder.span(number, raw)
        except InputError as error:
            builder.fail(error, number)


def tab_line(*cells: object) -> str:
    """An unquoted row."""
    texts = ["" if cell is None else str(cell) for cell in cells]
    for text in texts:
        if re.search("[\t\r\n]", text):
            raise InputError(
                f"an unquoted table cannot hold {brief(text)}.", "Convert to jsonl or csv instead."
            )
    return "\t".join(texts)


def lines(corpus: Corpus) -> Iterator[str]:
    yield "\t".join(COLUMNS)
    for docid, spans in corpus.by_document().items():
        if not spans:
            yield tab_line(docid, *_EMPTY)
        for span in spans:
            if span.votes is not None and span.score is not None:
                raise InputError("the score column cannot hold both votes and scores.", "Pass --drop score.")
            last = span.score if span.votes is None else span.votes
            yield tab_line(
                docid, " ".join((span.text or "").splitlines()), span.start, span.end, span.entity_id, last
            )


_HOLDS = frozenset(("entity_id", "votes", "score", "text", "empty", "unit"))
FORMAT = Format("tweetnerd", sniff, read, unit="utf16", writer=Writer(lines, _HOLDS, "utf16"))
