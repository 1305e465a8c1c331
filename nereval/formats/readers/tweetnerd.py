"""TweetNERD's files: unquoted, tab-separated, with UTF-16 offsets and a row for each empty tweet."""

import re
from collections.abc import Iterator
from operator import itemgetter

from nereval.files import delimited, json_stream
from nereval.files.delimited import tab_line
from nereval.files.source import Parsed, Source
from nereval.formats import audit
from nereval.formats.detection.field_names import FieldNames
from nereval.formats.shared.format import Batch, Format, Writer, by_lines
from nereval.formats.shared.vocabulary import normal
from nereval.model.annotations import Annotations
from nereval.model.columns import Columns, group_rows, rows_where, take_rows
from nereval.model.document import text_of
from nereval.model.problems import InputError
from nereval.options.settings import Reading

COLUMNS = ("tweet_id", "phrase", "start", "end", "entityId", "score")
_EMPTY = ("NO_PHRASE", "-1", "-1", "NO_ENTITY", "-1")


def _header(source: Source) -> delimited.Header | None:
    needed = {normal(name).replace("_", "") for name in COLUMNS[:5]}
    return delimited.find_header(source, lambda names: needed <= {normal(n).replace("_", "") for n in names})


def sniff(source: Source, reading: Reading) -> bool:
    return not json_stream.is_json(source) and _header(source) is not None


def read(source: Source, reading: Reading) -> Iterator[Batch]:
    header = _header(source)
    if header is None:
        if not source.opening:
            return
        if (width := source.sample[0][1].rstrip().count("\t") + 1) not in (5, 6):
            cause = f"TweetNERD's header is missing, and the first row has {width} columns."
            raise InputError(cause, f"Write these, with tabs: {' '.join(COLUMNS)}", line=source.sample[0][0])
        header = delimited.Header(0, "\t", COLUMNS[:width], quoted=False)
    names = FieldNames.of(reading)
    layout, found = names.key_map(header.names, on_span=True), names.found_in(dict.fromkeys(header.names, ()))
    yield Batch(fields_found=found, unread={name for _, name in layout.rest if name})
    where = {name: header.names.index(paths[0][0]) for name, paths in layout.paths.items()}
    if "docid" not in where:
        where["docid"] = [normal(name).replace("_", "") for name in header.names].index("tweetid")
    if "score" in where and "score" not in found:
        where.setdefault("votes", where.pop("score"))
    yield Batch(fields={name: header.names[index] for name, index in where.items()})
    batches = _batches(source, header, where, [key for key, name in layout.rest if name])
    if reading.role == "gold" or "votes" not in where:
        yield from batches
        return
    # A system that writes this layout puts its confidence where gold has votes. Any row may show that.
    held, decimal = list(batches), r"[.,]" if reading.role == "pred" else r"[.,]0*[1-9]"
    if any(re.search(decimal, "\n".join(batch.spans.get("votes", ()))) for batch in held):
        for batch in held:
            batch.fields["score"] = header.names[where["votes"]]
            batch.spans["score"] = [cell.replace(",", ".") for cell in batch.spans.pop("votes", ())]
    yield from held


def _batches(
    source: Source, header: delimited.Header, where: dict[str, int], others: list[str]
) -> Iterator[Batch]:
    for parsed in delimited.rows(source, header, quoted=header.quoted or header.delimiter != "\t"):
        batch = Batch.of(parsed)
        if parsed.records:
            rows: Columns = {name: _column(parsed, index) for name, index in where.items()}
            for key in others:
                batch.suspects += audit.in_spans(key, _column(parsed, header.names.index(key)), rows)
            first_lines = dict(zip(reversed(rows["docid"]), reversed(parsed.lines), strict=True))
            docids = list(dict.fromkeys(rows["docid"]))
            batch.documents = {"docid": docids, "line": list(map(first_lines.get, docids))}
            batch.spans = _without_empty_tweets(rows | {"line": parsed.lines})
        yield batch


def _column(parsed: Parsed, index: int) -> list[str]:
    return list(map(str.strip, map(itemgetter(index), parsed.records)))


def _without_empty_tweets(rows: Columns) -> Columns:
    if "NO_ENTITY" not in rows.get("entity_id", ()) or "start" not in rows:
        return rows
    pairs = zip(rows["entity_id"], rows["start"], strict=True)
    return take_rows(
        rows, rows_where(entity != "NO_ENTITY" or not start.startswith("-1") for entity, start in pairs)
    )


def lines(given: Annotations) -> Iterator[str]:
    yield "\t".join(COLUMNS)
    spans, rows = given.spans, group_rows(given.spans.docid)
    for docid in given.docids:
        if docid not in rows:
            yield tab_line(docid, *_EMPTY)
        text = (text_of(given.by_docid.get(docid)) or "").encode("utf-16-le", "surrogatepass")
        for row in rows.get(docid, ()):
            votes, score = spans.votes[row], spans.score[row]
            if votes is not None and score is not None:
                raise InputError("the score column cannot hold both votes and scores.", "Pass --drop score.")
            quoted = text[2 * spans.start[row] : 2 * spans.end[row]].decode("utf-16-le", "replace")
            phrase = " ".join((quoted or spans.text[row] or "").splitlines())
            yield tab_line(
                docid,
                phrase,
                spans.start[row],
                spans.end[row],
                spans.entity_id[row],
                score if votes is None else votes,
            )


_HOLDS = frozenset(("entity_id", "votes", "score", "text", "empty", "unit"))
FORMAT = Format(
    "tweetnerd",
    sniff,
    read,
    unit="utf16",
    writer=Writer(by_lines(lines), _HOLDS, "utf16", ("NOT FOUND", "NOT[ _]FOUND|AMBIGUOUS")),
)
