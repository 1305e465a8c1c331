"""Score token by token, through `nereval.labels`."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any, Unpack

from nereval import labels
from nereval.inputs.context import open_context
from nereval.inputs.gold import read_pair
from nereval.measures.table import choose, fields_of
from nereval.model.annotations import Annotations
from nereval.model.confusion import MOST_COLUMNS
from nereval.model.problems import InputError, brief
from nereval.model.runtime import entry_point
from nereval.model.span_table import SpanTable
from nereval.model.values import to_type
from nereval.options.schema import Options
from nereval.options.settings import Settings
from nereval.prepare.aligned import AlignedCorpora, Side
from nereval.prepare.filters import changes_types, scored_type
from nereval.prepare.projection import Tokens
from nereval.prepare.texts import no_text_remedy
from nereval.tags import OUTSIDE, PLAIN, SCHEMES, encode
from nereval.tasks.tokens.result import TokenReport


@entry_point
def score_tokens(
    gold: Any, pred: Any = None, *, tags: bool = False, zero_division: float = 0.0, **options: Unpack[Options]
) -> TokenReport:
    """Score each token's label. Spans are projected onto the tokens; `tags` keeps the labels' prefixes.

    >>> score_tokens([["B-PER", "I-PER", "O", "O"]], [["B-PER", "O", "O", "O"]]).accuracy
    0.75
    """
    context = open_context(options, gold, pred, plain_labels=True)
    reference, run = read_pair(gold, pred, context)
    if any(side.source.tagging.scheme == PLAIN for side in run.sides):
        true, said = map(
            _plain_labels, (run.gold.source, run.pred.source), [context.settings] * 2, ("gold", "pred")
        )
    else:
        run.require_offsets()
        if run.gold.is_partial or run.type_weights:
            cause = "tokens cannot score optional gold, annotated regions or type weights."
            raise InputError(
                cause, "Use nereval score; -m char is the nearest to tokens.", run.gold.source.name
            )
        choose("ner" if "type" in (run.gold.fields or ()) else "mention", fields_of(run.sides))
        true, said = _projected(run, tags, context.settings)
    report = labels.report(true, said, ignore=[OUTSIDE], zero_division=zero_division)
    matrix = labels.confusion_matrix(true, said)
    order = sorted(matrix, key=lambda label: label == OUTSIDE)
    dense = len(order) <= 5 * MOST_COLUMNS
    return TokenReport(
        **reference.heading(
            [run], measures="tags" if tags else "tokens", zero_division=zero_division or None
        ),
        notices=list(run.notices),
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


def _plain_labels(given: Annotations, settings: Settings, role: str) -> list[str]:
    written = [label for document in given.documents for label in document.tags or () if label is not None]
    if not written:
        raise InputError(
            "the other side is one label a line, and this is not.", "Write one label a line.", given.name
        )
    fates = {label: scored_type(to_type(label), settings, role) for label in set(written)}
    return list(
        map({label: (kept and kind) or OUTSIDE for label, (kept, kind) in fates.items()}.__getitem__, written)
    )


def _projected(run: AlignedCorpora, tags: bool, settings: Settings) -> Iterator[list[str]]:
    tokens = Tokens(run, run.docids)
    ranges, marked = tokens.ranges(), {*run.gold.spans.docid, *run.pred.spans.docid}
    for docid in run.docids:
        if docid in marked and docid not in ranges:
            cause = f"scoring tokens needs the tokens or the text, and document {brief(docid)} has neither."
            raise InputError(cause, no_text_remedy(), run.gold.source.name)
    scheme = run.gold.source.tagging.scheme
    scheme = scheme if scheme and scheme in SCHEMES else "BIO"
    for side in run.sides:
        if not tags:
            yield tokens.labels(side.spans, typed=run.gold.fields is None or "type" in run.gold.fields)
            continue
        owners, written, column = tokens.owners(side.spans), _written(side, run, scheme, settings), []
        for docid, cut in ranges.items():
            own = written.get(docid, [])
            column += own if len(own) == cut.stop - cut.start else _encoded(owners[cut], side.spans, scheme)
        yield column


def _written(side: Side, run: AlignedCorpora, scheme: str, settings: Settings) -> dict[str, list[str]]:
    """The tags as they stand, unless an option changes them or they are in another scheme than gold's."""
    own = side.source.tagging.scheme
    same = own == scheme or {own, scheme} <= {"BIO", "IO", "IOB1"}
    changing = changes_types(settings) or settings.merge_adjacent or settings.pred_shift
    if not same or changing or settings.repair == "discard" or run.unit != "token":
        return {}
    return {d.docid: [tag for tag in d.tags or () if tag is not None] for d in side.source.documents}


def _encoded(owners: list[int | None], spans: SpanTable, scheme: str) -> list[str]:
    entities, start = [], 0
    for row, run in groupby(owners):
        end = start + len(list(run))
        if row is not None:
            entities.append((start, end, spans.type[row]))
        start = end
    return encode(entities, len(owners), scheme)
