"""TweetNERD's files: unquoted, tab-separated, with UTF-16 offsets and a row for each empty tweet."""

import re
from collections.abc import Iterable, Iterator
from operator import itemgetter

from nereval.files import delimited, json_stream
from nereval.files.delimited import tab_line
from nereval.files.source import Parsed, Source
from nereval.formats.audit.span_keys import SpanKeys
from nereval.formats.detection.field_names import FieldNames
from nereval.formats.shared.asked_keys import asked_columns
from nereval.formats.shared.format import Batch, Format, Writer, by_lines
from nereval.formats.shared.vocabulary import normal
from nereval.model.annotations import Annotations
from nereval.model.arguments import Argument
from nereval.model.columns import Columns, group_rows, rows_where, take_rows
from nereval.model.document import text_of
from nereval.model.problems import InputError
from nereval.model.span_table import SpanTable
from nereval.options.settings import Reading

COLUMNS = ("tweet_id", "phrase", "start", "end", "entityId", "score")
_EMPTY = ("NO_PHRASE", "-1", "-1", "NO_ENTITY", "-1")


def _plain(name: str) -> str:
    """`tweet_id`, `tweetId` and `Tweet ID` are one name."""
    return normal(name).replace("_", "")


def _header(source: Source, optional: tuple[str, ...]) -> delimited.Header | None:
    needed = {_plain(name) for name in COLUMNS if name not in optional}
    return delimited.find_header(source, lambda names: needed <= set(map(_plain, names)))


def sniff(source: Source, reading: Reading) -> bool:
    return not json_stream.is_json(source) and _header(source, optional=("score",)) is not None


def read(source: Source, reading: Reading) -> Iterator[Batch]:
    header = _header(source, optional=("score", "phrase"))
    if header is None and not source.opening:
        return
    header = header or _assumed_header(source)
    names = FieldNames.of(reading)
    key_map = names.key_map(header.names, on_span=True)
    named = names.found_in(dict.fromkeys(header.names, ()))
    yield Batch(fields_found=named, unread={name for _, name in key_map.rest if name})

    indexes = {field: header.names.index(paths[0][0]) for field, paths in key_map.paths.items()}
    if "docid" not in indexes:
        indexes["docid"] = list(map(_plain, header.names)).index("tweetid")
    if "score" in indexes and "score" not in named:
        # TweetNERD's `score` is the number of annotators who agreed.
        indexes.setdefault("votes", indexes.pop("score"))
    yield Batch(fields={field: header.names[index] for field, index in indexes.items()})

    batches = _batches(source, header, indexes, [key for key, name in key_map.rest if name], reading)
    if reading.role == "gold" or "votes" not in indexes:
        yield from batches
    else:
        yield from _with_confidences(batches, header.names[indexes["votes"]], reading)


def _assumed_header(source: Source) -> delimited.Header:
    """A file without a header has the usual columns, with or without the score."""
    number, first_line = source.sample[0]
    width = first_line.rstrip().count("\t") + 1
    if width not in (len(COLUMNS) - 1, len(COLUMNS)):
        cause = f"TweetNERD's header is missing, and the first row has {width} columns."
        raise InputError(cause, f"Write these, with tabs: {' '.join(COLUMNS)}", line=number)
    return delimited.Header(0, "\t", COLUMNS[:width], quoted=False)


def _with_confidences(batches: Iterable[Batch], column_name: str, reading: Reading) -> list[Batch]:
    """A system that writes this layout puts its confidence where gold has votes. Any row may show that."""
    held = list(batches)
    # In a file that may be gold, `3.0` is still three votes.
    decimal = r"[.,]" if reading.role == "pred" else r"[.,]0*[1-9]"
    if any(re.search(decimal, "\n".join(batch.spans.get("votes", ()))) for batch in held):
        for batch in held:
            batch.fields["score"] = column_name
            batch.spans["score"] = [cell.replace(",", ".") for cell in batch.spans.pop("votes", ())]
    return held


def _batches(
    source: Source, header: delimited.Header, indexes: dict[str, int], other_keys: list[str], reading: Reading
) -> Iterator[Batch]:
    for parsed in delimited.rows(source, header, quoted=header.quoted or header.delimiter != "\t"):
        batch = Batch.of(parsed)
        if parsed.records:
            rows: Columns = {field: _column(parsed, index) for field, index in indexes.items()}
            others = {key: _column(parsed, header.names.index(key)) for key in other_keys}
            batch.leftovers.append(SpanKeys(others, dict(rows)))
            rows["line"] = parsed.lines
            rows |= asked_columns(others, reading.span_keys)
            batch.documents = _tweets(rows)
            batch.spans = _without_empty_tweets(rows)
        yield batch


def _column(parsed: Parsed, index: int) -> list[str]:
    return list(map(str.strip, map(itemgetter(index), parsed.records)))


def _tweets(rows: Columns) -> Columns:
    """Each tweet's id, and the line of its first row."""
    first_lines: dict[str, int] = {}
    for docid, line in zip(rows["docid"], rows["line"], strict=True):
        if docid not in first_lines:
            first_lines[docid] = line
    return {"docid": list(first_lines), "line": list(first_lines.values())}


def _without_empty_tweets(rows: Columns) -> Columns:
    if "NO_ENTITY" not in rows.get("entity_id", ()) or "start" not in rows:
        return rows
    pairs = zip(rows["entity_id"], rows["start"], strict=True)
    is_span = (entity != "NO_ENTITY" or not start.startswith("-1") for entity, start in pairs)
    return take_rows(rows, rows_where(is_span))


def lines(given: Annotations) -> Iterator[str]:
    yield "\t".join(COLUMNS)
    rows = group_rows(given.spans.docid)
    for docid in given.docids:
        if docid not in rows:
            yield tab_line(docid, *_EMPTY)
            continue
        text = text_of(given.by_docid.get(docid)) or ""
        utf16 = text.encode("utf-16-le", "surrogatepass")
        for row in rows[docid]:
            yield _span_line(given.spans, row, utf16)


def _span_line(spans: SpanTable, row: int, utf16: bytes) -> str:
    votes, score = spans.votes[row], spans.score[row]
    if votes is not None and score is not None:
        cause = "the score column cannot hold both votes and scores."
        raise InputError(cause, f"Pass {Argument('drop', 'score')}.")
    start, end = spans.start[row], spans.end[row]
    quoted = utf16[2 * start : 2 * end].decode("utf-16-le", "replace")
    phrase = " ".join((quoted or spans.text[row] or "").splitlines())
    return tab_line(
        spans.docid[row], phrase, start, end, spans.entity_id[row], score if votes is None else votes
    )


_HOLDS = frozenset(("entity_id", "votes", "score", "text", "empty", "unit"))
FORMAT = Format(
    "tweetnerd",
    sniff,
    read,
    unit="utf16",
    writer=Writer(by_lines(lines), _HOLDS, "utf16", ("NOT FOUND", "NOT[ _]FOUND|AMBIGUOUS")),
)
