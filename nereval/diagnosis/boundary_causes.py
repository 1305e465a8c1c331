"""Causes of a low score that lie in where entities end: word pieces, neighbours and white space."""

from functools import partial

from nereval.diagnosis.sample import LEAST_GAIN, Cause, Sample, places
from nereval.model.arguments import Argument
from nereval.model.columns import group_rows
from nereval.model.problems import InputError
from nereval.model.span_table import SpanTable
from nereval.prepare.adjacent import merge_adjacent
from nereval.prepare.placing import trimmed
from nereval.prepare.whole_words import Words, whole_words
from nereval.tags import BARE


def word_piece_cause(sample: Sample) -> Cause | None:
    """Predictions that cut words, as those of a token classifier do."""
    aligned, settings = sample.aligned, sample.settings
    if settings.whole_words or aligned.unit == "token" or not aligned.documents:
        return None
    gold, pred = aligned.in_chars(sample.gold), aligned.in_chars(sample.pred)
    target = sample.target(aligned.pred, whole_words=True)
    misplaced = pred.where(place not in sample.gold_at for place in places(sample.pred)).located()
    if len(misplaced) < LEAST_GAIN or not aligned.texts.keys() >= set(aligned.pred.spans.docid):
        return None
    cutting = 0
    for docid, rows in group_rows(misplaced.docid).items():
        is_inside = Words.of(docid, target).is_inside
        cutting += sum(is_inside(misplaced.start[row]) or is_inside(misplaced.end[row]) for row in rows)
    if cutting < LEAST_GAIN:
        return None
    whole, _ = whole_words(pred, target)
    # Many systems cut a word now and then, such as a hashtag. That explains few of their errors.
    gold_places = set(places(gold))
    still_misplaced = sum(place not in gold_places for place in places(whole.located()))
    if len(misplaced) - still_misplaced < len(misplaced) / 5:
        return None
    finding = "Predictions start or end inside a word, as a token classifier's word pieces do."
    fix = f"with {Argument('whole_words', True)}"
    # These options come after whole words, and have already dropped or joined some of the sample's pieces.
    is_estimate = settings.min_score is not None or settings.merge_adjacent
    bound = "about " if is_estimate else ""
    return Cause("likely-word-pieces", finding, fix, "start", cutting, whole, gold, bound)


def neighbour_cause(sample: Sample) -> Cause | None:
    """Neighbours of one type that the run separates, and that gold's tags cannot."""
    aligned = sample.aligned
    if sample.settings.merge_adjacent or aligned.gold.source.tagging.scheme not in ("IO", BARE):
        return None
    try:
        gold, _ = merge_adjacent(sample.gold, sample.target(aligned.gold, merge_adjacent=True))
        pred, _ = merge_adjacent(sample.pred, sample.target(aligned.pred, merge_adjacent=True))
    except InputError:
        return None
    joined = len(sample.pred) - len(pred)
    if not joined:
        return None
    finding = "Gold's tags cannot separate two neighbours of one type, and the run separates them."
    fix = f"with {Argument('merge_adjacent', True)}"
    return Cause("likely-adjacent-spans", finding, fix, "start", joined, pred, gold)


def white_space_cause(sample: Sample) -> Cause | None:
    """White space at the edges of spans, on either side."""
    aligned = sample.aligned
    if not any(found.code == "edge-whitespace" for found in aligned.notices):
        return None
    gold, pred = _trimmed(sample, sample.gold), _trimmed(sample, sample.pred)
    gain = len(set(places(gold)).intersection(places(pred))) - sample.at_gold_places(sample.pred)
    return Cause("edge-whitespace", "", f"with {Argument('trim', True)}", "start", gain, pred, gold)


def _trimmed(sample: Sample, spans: SpanTable) -> SpanTable:
    spans, texts = sample.aligned.in_chars(spans), sample.aligned.texts
    within = (row for row, end in enumerate(spans.end) if (end or 0) <= len(texts.get(spans.docid[row], "")))
    return spans.moved((row, partial(trimmed, texts.get(spans.docid[row], ""))) for row in within)
