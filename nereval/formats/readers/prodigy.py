"""Prodigy's exports, in which one text may come many times: once a question, or again as a correction."""

from collections.abc import Iterable, Iterator
from typing import Any

from nereval.files.source import Parsed, Source
from nereval.formats.records.reader import read_records
from nereval.formats.records.spans import NOT_DONE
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
    """Under `--field docid=_input_hash` the records of a text are folded into one.

    Otherwise they are named.
    """
    if reading.fields.get("docid") == KEY:
        yield from read_records(_folded(batches), reading)
        return
    seen: set[tuple[str, str]] = set()
    repeats = []

    def watched() -> Iterator[Parsed]:
        for parsed in batches:
            for line, identity in zip(parsed.lines, map(_identity, parsed.records), strict=True):
                if identity:
                    repeats.extend([line] if identity in seen else [])
                    seen.add(identity)
            yield parsed

    yield from read_records(watched(), reading)
    message = (
        f"Records repeat an {KEY}, and each was read on its own. "
        f"{reading.field_argument('docid', KEY)} makes one document of them."
    )
    places = (f"line {line}" for line in repeats)
    yield Batch(notices=notice("duplicate-document", source.name, message, places, len(repeats)))


def _folded(batches: Iterable[Parsed]) -> Iterator[Parsed]:
    """A binary record accepts or rejects its own spans. A later manual record replaces what came before."""
    folded: dict[Any, tuple[int, Any]] = {}
    for parsed in batches:
        replaced = []
        for line, record in zip(parsed.lines, parsed.records, strict=True):
            key = _identity(record) or (line, len(folded))
            before = folded[key][1] if key in folded else None
            if before and record.get("answer") == "ignore":
                replaced.append(("Ignored records of a text that was answered were left out.", line))
            elif _identity(record) and record.get("_view_id") == "ner" and record.get("answer") != "ignore":
                folded[key] = folded.get(key, (line,))[0], _after_answer(before, record)
            else:
                if before:
                    replaced.append(("Records that a later one corrects were left out.", folded[key][0]))
                folded[key] = line, record
        yield Parsed((), (), parsed.errors, replaced)
    yield Parsed([line for line, _ in folded.values()], [record for _, record in folded.values()])


def _after_answer(before: dict[str, Any] | None, record: dict[str, Any]) -> dict[str, Any]:
    def place(span: Any) -> Any:
        return [span.get(name) for name in ("start", "end", "label")] if isinstance(span, dict) else span

    def spans_of(one: dict[str, Any]) -> list[Any]:
        return many(one.get("spans"))

    asked = list(map(place, spans_of(record)))
    earlier = spans_of(before) if before and before.get("answer") not in NOT_DONE else []
    kept = [span for span in earlier if place(span) not in asked]
    return record | {
        "answer": "accept",
        "spans": kept + (spans_of(record) if record.get("answer") != "reject" else []),
    }
