"""What is in a corpus, what is wrong with it, and where runs suggest that gold is."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, Unpack

from pydantic import Field

from nereval.diagnosis.excerpts import marked
from nereval.formats.load import load
from nereval.inputs.loading import Gold, open_context, require_documents, require_names_used
from nereval.inputs.naming import named_inputs
from nereval.inputs.signature import digest_of, signature
from nereval.measures.measure import named
from nereval.model.corpus import Corpus
from nereval.model.display import Cell, Figure, Table
from nereval.model.notice import Notices, most_places
from nereval.model.problems import InputError
from nereval.model.result import Model, Result
from nereval.model.runtime import paused_gc
from nereval.model.values import UNTYPED, is_path
from nereval.options.schema import OPTIONS, Options
from nereval.options.settings import Reading, Settings
from nereval.prepare.aligned import Frame, align_peers
from nereval.prepare.annotators import single_view, views
from nereval.prepare.context import Context
from nereval.prepare.decoding import decode_corpus
from nereval.tags import is_tag
from nereval.tasks.check import lint as doubts
from nereval.tasks.check.suspects import Suspect, find_suspects
from nereval.tasks.compare.compute import common_measures
from nereval.tasks.score.result import natural

FAULTS = ("text-mismatch", "out-of-range", "repaired-tag")
MOST_ERRORS = 50
MOST_PLACES = 20
_FOR_RUNS = dict.fromkeys(name for name in OPTIONS if name.startswith("pred_") or name == "min_score")


class FileCounts(Model):
    """What one input holds."""

    file: str
    documents: int
    spans: int


class Check(Result):
    """Counts over all inputs, with the findings as notices."""

    documents: int
    spans: int
    types: dict[str, int]
    files: list[FileCounts]
    faults: int
    """How many spans of the checked inputs contradict their text or have invalid tags."""
    runs: list[str] = []
    suspects: list[Suspect] = []
    examples: int = Field(15, exclude=True)

    @property
    def passed(self) -> bool:
        """False if offsets contradict the text or tags are invalid. Other notices are only doubts."""
        return not self.faults

    def tables(self) -> list[Table]:
        rows: list[list[Cell]] = [[found.file, found.documents, found.spans] for found in self.files]
        rows += [["all", self.documents, self.spans]] if len(rows) > 1 else []
        verdict = (
            "Faults were found; see the notices."
            if not self.passed
            else "No faults; see the notices for doubts."
            if self.notices
            else "Nothing looks wrong."
        )
        tables = [Table("Contents", ("File", "Documents", "Spans"), rows, int(len(rows) > 1), [verdict])]
        if self.types:
            tables.append(
                Table("Types", ("Type", "Spans"), [[kind, count] for kind, count in self.types.items()])
            )
        if self.runs:
            rows = [
                [
                    s.docid,
                    Figure(f"{s.votes} of {len(self.runs)}"),
                    f"gold: {marked(s.context, [s.gold])}\nruns: {marked(s.context, [s.pred])}",
                ]
                for s in self.suspects[: self.examples]
            ]
            unanimous = sum(suspect.votes == len(self.runs) for suspect in self.suspects)
            note = (
                f"All {len(self.runs)} runs agree on {unanimous:,}. Runs share their blind spots, "
                "so read each before you change gold."
            )
            tables.append(
                Table(
                    f"Likely gold errors: {len(rows):,} of {len(self.suspects):,}",
                    ("Document", "Runs", "Context"),
                    rows,
                    notes=[note],
                    prose=True,
                )
            )
        return tables

    def records(self) -> Table:
        rows: list[list[Cell]]
        if self.runs:
            rows = [
                [
                    s.docid,
                    s.votes,
                    s.kind,
                    s.pred.text if s.pred else None,
                    str(s.pred),
                    str(s.gold or ""),
                    s.context,
                ]
                for s in self.suspects
            ]
            return Table("", ("docid", "votes", "class", "text", "runs", "gold", "context"), rows)
        rows = [["documents", None, None, self.documents, None], ["spans", None, None, self.spans, None]]
        rows += [["type", kind, None, count, None] for kind, count in self.types.items()]
        rows += [["notice", n.code, n.file, n.count, "; ".join(n.places)] for n in self.notices]
        return Table("", ("group", "name", "file", "count", "places"), rows)


def _inputs(given: tuple[Any, ...]) -> list[tuple[str, Any]]:
    if len(given) == 1 and isinstance(given[0], list | tuple) and given[0] and all(map(_is_file, given[0])):
        given = tuple(given[0])
    return [("input" if len(given) == 1 else f"input {number}", data) for number, data in enumerate(given, 1)]


def _is_file(data: Any) -> bool:
    return isinstance(data, Corpus) or (is_path(data) and not is_tag(str(data)))


def _read(name: str, data: Any, reading: Reading, context: Context) -> tuple[Corpus, list[Frame]]:
    corpus = require_documents(load(data, reading, name))
    chosen = corpus if context.options.annotator is None else single_view(corpus, context.options.annotator)
    return corpus, [align_peers([decode_corpus(view, reading)], context) for view in views(chosen).values()]


@paused_gc()
def check(
    *inputs: Any,
    against: Mapping[str, Any] | Iterable[Any] | None = None,
    measures: str | Iterable[str] | None = None,
    examples: int = 15,
    **options: Unpack[Options],
) -> Check:
    """Check one or more corpora. With `against`, also rank the places where most runs contradict gold.

    Bad lines raise one `InputError` that lists them all, up to a limit.

    >>> result = check([{"docid": "d", "text": "Oslo", "spans": [[0, 9, "LOC"]]}])
    >>> result.passed, result.notices[0].code
    (False, 'out-of-range')
    """
    given, runs, names = _inputs(inputs), named_inputs(against or {}, "run"), list(named(measures))
    if not given or (runs and len(given) > 1):
        raise InputError(
            "check needs an input, and --against exactly one.", "Write: check GOLD --against RUN..."
        )
    context = open_context(options, *(data for _, data in given), *runs.values())
    own = replace(context, options=Settings({**options, **_FOR_RUNS})) if runs else context
    reading = replace(own.options.reading("only"), most_errors=MOST_ERRORS)
    files, errors = [], []
    with most_places(MOST_PLACES):
        for name, data in given:
            try:
                files.append(_read(name, data, reading, own))
            except InputError as error:
                errors += [error, *error.others]
        if errors:
            errors[0].others = errors[1:]
            raise errors[0]
        notices, counts = Notices(), []
        types: Counter[str] = Counter()
        for corpus, frames in files:
            for frame in frames:
                notices.extend(frame.notices)
                doubts.report_doubts(frame, notices)
                types.update(span.type or UNTYPED for span in frame.gold.spans)
            docids = {docid for frame in frames for docid in frame.docids()}
            counts.append(
                FileCounts(
                    file=corpus.name, documents=len(docids), spans=sum(len(f.gold.spans) for f in frames)
                )
            )
        doubts.report_similar_types(types, files[0][0].name if len(files) == 1 else None, notices)
        doubts.report_leaks(files, notices)
    faults = sum(notice.count for notice in notices if notice.code in FAULTS)
    suspects: list[Suspect] = []
    if runs:
        aligned = Gold.of(files[0][0], context).frames(runs)
        chosen = common_measures(aligned.values(), names, notices)
        names, suspects = list(chosen), find_suspects(aligned, next(iter(chosen.values())))
        for frame in aligned.values():
            notices.extend(frame.notices)
    else:
        require_names_used(context, [corpus for corpus, _ in files])
    return Check(
        signature=signature(context, (digest_of(corpus) for corpus, _ in files), measures=names[:1]),
        notices=list(notices),
        documents=sum(found.documents for found in counts),
        spans=sum(found.spans for found in counts),
        types={kind: types[kind] for kind in sorted(types, key=natural)},
        files=counts,
        faults=faults,
        runs=list(runs),
        suspects=suspects,
        examples=examples,
    )
