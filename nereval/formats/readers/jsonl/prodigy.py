"""Prodigy's exports, in which one text may come many times: once a question, or again as a correction."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from nereval.files.source import Parsed, Source
from nereval.formats.records.reader import read_records
from nereval.formats.shared.contents import NOT_DONE
from nereval.formats.shared.format import Batch
from nereval.model.notice import notice
from nereval.model.values import many
from nereval.options.settings import Reading

KEY = "_input_hash"


def _identity(record: Any) -> tuple[str, str] | None:
    if not isinstance(record, dict) or KEY not in record:
        return None
    return str(record[KEY]), str(record.get("_annotator_id"))


def read(batches: Iterable[Parsed], source: Source, reading: Reading) -> Iterator[Batch]:
    """Under `--field docid=_input_hash` the records of a text become one. Otherwise a notice names them."""
    if reading.fields.get("docid") == KEY:
        yield from read_records(_folded(batches), reading)
        return
    repeats: list[int] = []
    yield from read_records(_noting_repeats(batches, repeats), reading)
    message = (
        f"Records repeat an {KEY}, and each was read on its own. "
        f"{reading.field_argument('docid', KEY)} makes one document of them."
    )
    places = (f"line {line}" for line in repeats)
    yield Batch(notices=notice("duplicate-document", source.name, message, places, len(repeats)))


def _noting_repeats(batches: Iterable[Parsed], repeats: list[int]) -> Iterator[Parsed]:
    """The same batches. The line of each record that repeats a text goes into `repeats`."""
    seen = set()
    for parsed in batches:
        for line, identity in zip(parsed.lines, map(_identity, parsed.records), strict=True):
            if identity and identity in seen:
                repeats.append(line)
            seen.add(identity)
        yield parsed


class _Answered(NamedTuple):
    """What a text's records come to so far, and the line that stands for them."""

    line: int
    record: Any


def _folded(batches: Iterable[Parsed]) -> Iterator[Parsed]:
    """One record for each text and annotator."""
    texts: dict[object, _Answered] = {}
    for parsed in batches:
        skipped: list[tuple[str, int]] = []
        for line, record in zip(parsed.lines, parsed.records, strict=True):
            if identity := _identity(record):
                texts[identity] = _after(texts.get(identity), _Answered(line, record), skipped)
            else:
                texts[len(texts)] = _Answered(line, record)
        yield Parsed((), (), parsed.errors, skipped)
    yield Parsed([one.line for one in texts.values()], [one.record for one in texts.values()])


def _after(before: _Answered | None, new: _Answered, skipped: list[tuple[str, int]]) -> _Answered:
    """A binary record accepts or rejects its own spans. A later manual record replaces what came before."""
    is_ignored = new.record.get("answer") == "ignore"
    is_binary = new.record.get("_view_id") == "ner" and not is_ignored
    if before is None:
        return _Answered(new.line, _after_answer({}, new.record)) if is_binary else new
    if is_ignored:
        skipped.append(("Ignored records of a text that was answered were left out.", new.line))
        return before
    if is_binary:
        return _Answered(before.line, _after_answer(before.record, new.record))
    skipped.append(("Records that a later one corrects were left out.", before.line))
    return new


def _after_answer(before: dict[str, Any], record: dict[str, Any]) -> dict[str, Any]:
    """The spans accepted so far, with those of a binary question added or taken away."""
    asked = many(record.get("spans"))
    places = list(map(_place, asked))
    earlier = [] if before.get("answer") in NOT_DONE else many(before.get("spans"))
    spans = [span for span in earlier if _place(span) not in places]
    if record.get("answer") != "reject":
        spans += asked
    return record | {"answer": "accept", "spans": spans}


def _place(span: Any) -> Any:
    return [span.get(name) for name in ("start", "end", "label")] if isinstance(span, dict) else span
