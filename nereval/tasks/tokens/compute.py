"""Score token by token, through `nereval.labels`."""

from collections.abc import Mapping
from itertools import groupby
from typing import Any, Unpack

from nereval import labels
from nereval.inputs.loading import open_context, read_pair
from nereval.model.corpus import Corpus, group_by_document
from nereval.model.counts import Rates, Score
from nereval.model.display import SCORE_KEYS, Cell, Table, score_values
from nereval.model.problems import InputError, brief
from nereval.model.result import Result
from nereval.model.runtime import paused_gc
from nereval.model.span import Span
from nereval.model.values import to_type
from nereval.options.schema import Options
from nereval.options.settings import Settings
from nereval.prepare.aligned import NO_TEXT, Frame, Side
from nereval.prepare.filters import scored_type
from nereval.prepare.projection import Tokens
from nereval.tags import OUTSIDE, PLAIN, SCHEMES, encode
from nereval.tasks.score.compute import measures_for

MOST_COLUMNS = 20
"""A larger confusion matrix shows as a list of its fullest cells."""


def confusion_table(title: str, confusion: Mapping[str, Mapping[str, int]], columns: list[str]) -> Table:
    """A confusion matrix with gold in the rows."""
    if len(columns) > MOST_COLUMNS:
        cells = sorted(
            (-n, row, column)
            for row, inner in confusion.items()
            for column, n in inner.items()
            if n and row != column
        )
        rows: list[list[Cell]] = [[row, column, -n] for n, row, column in cells[:MOST_COLUMNS]]
        return Table(f"{title}: the most frequent", ("Gold", "Predicted", "Count"), rows)
    rows = [[row, *(inner.get(column, 0) for column in columns)] for row, inner in confusion.items()]
    table = Table(f"{title}: gold in rows, predicted in columns", ("Gold", *columns), rows)
    if len(list(table.fitted(80))) == 1:
        return table
    numbers = {name: str(number) for number, name in enumerate(confusion, 1) if name in columns}
    rows = [
        [f"{numbers.get(name, ''):>2} {name}", *row[1:]] for name, row in zip(confusion, rows, strict=True)
    ]
    return Table(table.title, ("Gold", *(numbers.get(name, name) for name in columns)), rows)


class TokenReport(Result):
    """Scores over tokens. `O` counts in `accuracy` and `confusion` only."""

    accuracy: float
    micro: Score
    macro: Rates
    weighted: Rates
    per_type: dict[str, Score]
    confusion: dict[str, dict[str, int]]

    def tables(self) -> list[Table]:
        scores = labels.LabelReport(self.accuracy, self.micro, self.macro, self.weighted, self.per_type)
        return [scores.table("Tokens"), confusion_table("Confusion", self.confusion, list(self.confusion))]

    def records(self) -> Table:
        averages: dict[str, Score | Rates] = {
            "micro": self.micro,
            "macro": self.macro,
            "weighted": self.weighted,
        }
        rows: list[list[Cell]] = [["type", name, *score_values(s), None] for name, s in self.per_type.items()]
        rows += [["average", name, *score_values(s), self.accuracy] for name, s in averages.items()]
        return Table("", ("group", "name", *SCORE_KEYS, "accuracy"), rows)


@paused_gc()
def score_tokens(
    gold: Any, pred: Any = None, *, tags: bool = False, zero_division: float = 0.0, **options: Unpack[Options]
) -> TokenReport:
    """Score each token's label. Spans are projected onto the tokens; `tags` keeps the labels' prefixes.

    >>> score_tokens([["B-PER", "I-PER", "O", "O"]], [["B-PER", "O", "O", "O"]]).accuracy
    0.75
    """
    context = open_context(options, gold, pred)
    reference, frame = read_pair(gold, pred, context, plain_labels=True)
    if any(side.corpus.scheme == PLAIN for side in frame.sides):
        true, said = (_plain_labels(side.corpus, context.options) for side in frame.sides)
    else:
        measures_for(frame, "ner" if "type" in (frame.gold.fields or ()) else "mention")
        true, said = _projected(frame, tags, context.options)
    report = labels.report(true, said, ignore=[OUTSIDE], zero_division=zero_division)
    matrix = labels.confusion_matrix(true, said)
    order = sorted(matrix, key=lambda label: label == OUTSIDE)
    dense = len(order) <= 5 * MOST_COLUMNS
    return TokenReport(
        signature=reference.signature(
            measures="tags" if tags else "tokens", zero_division=zero_division or None
        ),
        notices=list(frame.notices),
        accuracy=report.accuracy,
        micro=report.micro,
        macro=report.macro,
        weighted=report.weighted,
        per_type=report.per_type,
        confusion={
            row: {column: matrix[row][column] for column in (order if dense else matrix[row])}
            for row in order
        },
    )


def _plain_labels(corpus: Corpus, options: Settings) -> list[str]:
    written = [label for document in corpus.documents for label in document.tags or () if label is not None]
    if not written:
        raise InputError(
            "the other side is one label a line, and this is not.", "Write one label a line.", corpus.name
        )
    fates = {label: scored_type(to_type(label), options) for label in set(written)}
    return [(fates[label][1] or OUTSIDE) if fates[label][0] else OUTSIDE for label in written]


def _projected(frame: Frame, tags: bool, options: Settings) -> tuple[list[str], list[str]]:
    scheme = frame.gold.corpus.scheme if frame.gold.corpus.scheme in SCHEMES else "BIO"
    typed = "type" in (frame.gold.fields or ()) or frame.gold.fields is None
    spans = [group_by_document(side.spans) for side in frame.sides]
    written = [_written(side, frame, scheme, options) if tags else {} for side in frame.sides]
    columns: tuple[list[str], list[str]] = [], []
    for docid in frame.docids():
        tokens = Tokens(frame, docid)
        if not tokens.known and (spans[0][docid] or spans[1][docid]):
            cause = f"scoring tokens needs the tokens or the text, and document {brief(docid)} has neither."
            raise InputError(cause, NO_TEXT, frame.gold.corpus.name)
        for column, own, raw in zip(columns, spans, written, strict=True):
            if not tags:
                column += tokens.labels(own[docid], typed=typed)
            else:
                owners = tokens.owners(own[docid])
                column += (
                    raw[docid] if len(raw.get(docid, ())) == len(owners) > 0 else _encoded(owners, scheme)
                )
    return columns


def _written(side: Side, frame: Frame, scheme: str, options: Settings) -> dict[str, list[str]]:
    """The tags as they stand, unless an option changes them or they are in another scheme than gold's."""
    same = side.corpus.scheme == scheme or {side.corpus.scheme, scheme} <= {"BIO", "IO", "IOB1"}
    changing = options.map_type or options.only_type or options.ignore_type or options.pred_shift
    if not same or changing or options.repair == "discard" or frame.unit != "token":
        return {}
    return {d.docid: [tag for tag in d.tags or () if tag is not None] for d in side.corpus.documents}


def _encoded(owners: list[Span | None], scheme: str) -> list[str]:
    entities, start = [], 0
    for span, run in groupby(owners):
        end = start + len(list(run))
        if span is not None:
            entities.append((start, end, span.type))
        start = end
    return encode(entities, len(owners), scheme)
