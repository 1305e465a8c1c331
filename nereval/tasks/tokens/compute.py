"""Score token by token, through `nereval.labels`."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import groupby
from typing import Literal, Unpack

from nereval import labels
from nereval.config import NO_MEASURES, configured
from nereval.inputs.context import open_context
from nereval.inputs.gold import read_pair
from nereval.measures.table import choose, fields_of
from nereval.model.annotations import Annotations
from nereval.model.arguments import Argument, command_name
from nereval.model.confusion import MOST_COLUMNS
from nereval.model.data import Data
from nereval.model.notice import Notice, unused_option
from nereval.model.problems import InputError, brief
from nereval.model.runtime import entry_point
from nereval.model.span_table import SpanTable
from nereval.model.values import to_type
from nereval.options.described import lists_options
from nereval.options.schema import Options
from nereval.options.settings import Settings
from nereval.prepare.aligned import AlignedCorpora, Side
from nereval.prepare.filters import changes_types, scored_type
from nereval.prepare.projection import Tokens
from nereval.prepare.texts import no_text_remedy
from nereval.tags import OUTSIDE, PLAIN, SCHEMES, encode
from nereval.tasks.tokens.result import TokenReport


@lists_options(Options)
@entry_point
@configured(NO_MEASURES)
def score_tokens(
    gold: Data,
    pred: Data | None = None,
    *,
    tags: bool = False,
    zero_division: float = 0.0,
    **options: Unpack[Options],
) -> TokenReport:
    """Score each token's label. Spans are projected onto the tokens.

    Args:
        gold: The right annotations: a path, or data in memory.
        pred: The system's output. Leave it out if `gold` is a file that has both tag columns.
        tags: Keep the labels' prefixes, so that `B-PER` and `I-PER` are two classes.
        zero_division: The value of a ratio that has nothing to divide by.
        **options: How the inputs are read and prepared. `Options` has them all.

    Returns:
        A `TokenReport`, with the accuracy, each class's score and the confusion matrix.

    Raises:
        InputError: An input cannot be read, or an option has a value that it does not take.

    Examples:
        >>> score_tokens([["B-PER", "I-PER", "O", "O"]], [["B-PER", "O", "O", "O"]]).accuracy
        0.75
    """
    context = open_context(options, gold, pred, plain_labels=True)
    reference, run = read_pair(gold, pred, context)
    if any(side.source.tagging.scheme == PLAIN for side in run.sides):
        true = _plain_labels(run.gold.source, context.settings, "gold")
        said = _plain_labels(run.pred.source, context.settings, "pred")
    else:
        _require_projectable(run)
        true, said = _projected(run, tags, context.settings)
    report = labels.report(true, said, ignore=[OUTSIDE], zero_division=zero_division)
    return TokenReport(
        **reference.heading(
            [run], measures="tags" if tags else "tokens", zero_division=zero_division or None
        ),
        notices=[*run.notices, *_unused_matching_options(context.settings)],
        accuracy=report.accuracy,
        micro=report.micro,
        macro=report.macro,
        weighted=report.weighted,
        per_type=report.per_type,
        confusion=_confusion(true, said),
    )


def _require_projectable(run: AlignedCorpora) -> None:
    """Refuse spans that labels on tokens cannot stand for."""
    run.require_offsets()
    if run.gold.is_partial or run.type_weights:
        raise InputError(
            "tokens cannot score optional gold, annotated regions or type weights.",
            f"Use {command_name('score')}; {Argument('measures', 'char')} is the nearest to tokens.",
            run.gold.source.name,
        )
    # This refuses a run without types where gold has them.
    choose("ner" if "type" in (run.gold.fields or ()) else "mention", fields_of(run.sides))


def _confusion(true: list[str], said: list[str]) -> dict[str, dict[str, int]]:
    """The matrix with `O` last. Among very many labels, a row has only the columns that it was given."""
    matrix = labels.confusion_matrix(true, said)
    order = sorted(matrix, key=lambda label: label == OUTSIDE)
    if len(order) > 5 * MOST_COLUMNS:
        return {row: dict(matrix[row]) for row in order}
    return {row: {column: matrix[row][column] for column in order} for row in order}


def _plain_labels(given: Annotations, settings: Settings, role: Literal["gold", "pred"]) -> list[str]:
    written = [label for document in given.documents for label in document.tags or () if label is not None]
    if not written:
        raise InputError(
            "the other side is one label a line, and this is not.", "Write one label a line.", given.name
        )
    scored = {}
    for label in set(written):
        kept, kind = scored_type(to_type(label), settings, role)
        scored[label] = kind if kept and kind else OUTSIDE
    return [scored[label] for label in written]


def _projected(run: AlignedCorpora, tags: bool, settings: Settings) -> list[list[str]]:
    """The label of every token, for gold and for the run."""
    tokens = Tokens(run, run.docids)
    ranges = tokens.ranges()
    marked = {*run.gold.spans.docid, *run.pred.spans.docid}
    for docid in run.docids:
        if docid in marked and docid not in ranges:
            cause = f"scoring tokens needs the tokens or the text, and document {brief(docid)} has neither."
            raise InputError(cause, no_text_remedy(), run.gold.source.name)
    if tags:
        return [_tags(side, run, tokens, ranges, settings) for side in run.sides]
    typed = run.gold.fields is None or "type" in run.gold.fields
    return [tokens.labels(side.spans, typed=typed) for side in run.sides]


def _tags(
    side: Side, run: AlignedCorpora, tokens: Tokens, ranges: Mapping[str, slice], settings: Settings
) -> list[str]:
    """One side's tags in gold's scheme: as they were written where that can be, and else from its spans."""
    scheme = run.gold.source.tagging.scheme
    if scheme is None or scheme not in SCHEMES:
        scheme = "BIO"
    owners = tokens.owners(side.spans)
    written = _written(side, run, scheme, settings)
    column = []
    for docid, cut in ranges.items():
        own = written.get(docid, [])
        column += own if len(own) == cut.stop - cut.start else _encoded(owners[cut], side.spans, scheme)
    return column


def _written(side: Side, run: AlignedCorpora, scheme: str, settings: Settings) -> dict[str, list[str]]:
    """The tags as they stand, unless an option changes them or they are in another scheme than gold's."""
    own = side.source.tagging.scheme
    same = own == scheme or {own, scheme} <= {"BIO", "IO", "IOB1"}
    changing = changes_types(settings) or settings.merge_adjacent or settings.pred_shift
    if not same or changing or settings.repair == "discard" or run.unit != "token":
        return {}
    return {d.docid: [tag for tag in d.tags or () if tag is not None] for d in side.source.documents}


def _encoded(owners: list[int | None], spans: SpanTable, scheme: str) -> list[str]:
    entities = []
    start = 0
    for row, run in groupby(owners):
        end = start + len(list(run))
        if row is not None:
            entities.append((start, end, spans.type[row]))
        start = end
    return encode(entities, len(owners), scheme)


def _unused_matching_options(settings: Settings) -> list[Notice]:
    given = {"min_iou": settings.min_iou, "normalize": settings.normalize}
    why = "It is for matching spans, and tokens are compared one by one."
    return [unused_option(Argument(name, value), why) for name, value in given.items() if value]
