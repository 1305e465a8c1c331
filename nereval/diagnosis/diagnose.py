"""Whether a low score is only a convention. Diagnosis adds notices, and never changes a score."""

import re
from collections.abc import Callable, Iterator, Mapping

from nereval.diagnosis.name_causes import LEAST_GAIN, Cause, Sample, id_causes, type_causes
from nereval.diagnosis.offset_causes import offset_causes
from nereval.measures.alignment import match
from nereval.measures.measure import MEASURES, Measure
from nereval.model.columns import column, where
from nereval.model.corpus import docid_of
from nereval.model.counts import Counts
from nereval.model.problems import brief
from nereval.model.span import Span, changed
from nereval.options.settings import Settings
from nereval.prepare.aligned import Frame

SAMPLE = 2000
"""The most predicted spans that are looked at."""

_NEVER_MEET = "No document id is on both sides."
_SAME_IDS = "Give both the same ids, or name their key with --field docid=KEY."


def diagnose(
    frame: Frame,
    measures: Mapping[str, Measure],
    counts: Mapping[str, Counts],
    options: Settings,
    *,
    shared: bool | None = None,
    whole: bool = True,
) -> None:
    """Try the usual causes on a sample. `whole` is false for a frame that is itself only a sample."""
    if not frame.pred.spans and frame.strangers():
        frame.notices.add("no-shared-documents", frame.pred.corpus.name, _NEVER_MEET + " " + _SAME_IDS)
    if not (frame.gold.spans and frame.pred.spans) or all(c.correct == c.predicted for c in counts.values()):
        return
    sample = _sample(frame, options)
    whole = whole and len(sample.gold) == len(frame.gold.spans) and len(sample.pred) == len(frame.pred.spans)
    if shared is None:
        matched = any(count.correct for count in counts.values())
        shared = matched or not frame.strangers()
    for cause in _causes(sample, shared):
        name = next(
            (n for n, m in measures.items() if m.match != "surface" and cause.field in m.fields), None
        )
        outlook = ""
        if name and cause.pred is not None:
            before, after = (
                match(measures[name], gold, pred, min_iou=options.min_iou).counts
                for gold, pred in ((sample.gold, sample.pred), (cause.gold or sample.gold, cause.pred))
            )
            if after.correct <= before.correct and shared:
                continue
            about = cause.bound or ("" if whole else "about ")
            outlook = (
                f" {name} F1 is {100 * counts[name].f1:.2f}; "
                f"{cause.fix} it would be {about}{100 * after.f1:.2f}"
                f"{'' if whole else ' (on a sample)'}."
            )
        if outlook or not shared:
            frame.notices.add(cause.code, frame.pred.corpus.name, cause.finding + outlook, count=cause.count)


def _causes(sample: Sample, shared: bool) -> Iterator[Cause]:
    misplaced = filter(None, (_document_cause(sample, shared), offset_causes(sample) if shared else None))
    if cause := max(misplaced, key=lambda cause: cause.count, default=None):
        yield cause
    else:
        yield from filter(None, (type_causes(sample), id_causes(sample)))


def _sample(frame: Frame, options: Settings) -> Sample:
    """Whole documents from across the run; of very long ones, the beginning."""
    gold, pred = frame.gold.spans, frame.pred.spans
    if len(pred) > SAMPLE or len(gold) > 2 * SAMPLE:
        picked = set(column(pred[:: max(1, 8 * len(pred) // SAMPLE)], "docid"))
        near = {str(int(docid) + step) for docid in picked if _is_count(docid) for step in (-1, 1)}
        wanted = picked | near
        gold, pred = (where(side, map(wanted.__contains__, column(side, "docid"))) for side in (gold, pred))
        cut = min(
            sorted(span.start for span in side)[most] if len(side) > most else 2**53
            for side, most in ((pred, SAMPLE), (gold, 2 * SAMPLE))
        )
        gold, pred = ([span for span in side if span.start <= cut] for side in (gold, pred))
    return Sample(frame, options, list(gold), list(pred))


def _is_count(docid: str) -> bool:
    return docid.isascii() and docid.isdecimal() and len(docid) < 10


def _document_cause(sample: Sample, shared: bool) -> Cause | None:
    """Ids that count from another number, or that never meet."""
    gold = sample.extents
    renames: list[tuple[str, Callable[[str], str]]] = []
    if all(_is_count(span.docid) for span in sample.pred):
        renames = [
            ("with 1 taken from the run's document ids", lambda docid: str(int(docid) - 1)),
            ("with 1 added to the run's document ids", lambda docid: str(int(docid) + 1)),
        ]
    before = sum((s.docid, s.start, s.end) in gold for s in sample.pred)
    for fix, rename in renames:
        after = sum((rename(s.docid), s.start, s.end) in gold for s in sample.pred)
        if after >= max(LEAST_GAIN, 3 * before, len(sample.pred) / 4):
            finding = "The two sides seem to number their documents from different starts."
            moved = [changed(span, docid=rename(span.docid)) for span in sample.pred]
            return Cause("no-shared-documents", finding, fix, "docid", after - before, moved)
    if shared:
        return None
    ours, theirs = (side.spans[0].docid for side in sample.frame.sides)
    finding = f"{_NEVER_MEET} Gold has {brief(ours)}, and the run {brief(theirs)}. {_SAME_IDS}"
    by_number = {_number(span.docid): span.docid for span in sample.frame.gold.spans[: 20 * SAMPLE]}
    renamed: list[Span] = [
        changed(s, docid=by_number.get(_number(s.docid) or None, s.docid)) for s in sample.pred
    ]
    docids = set(map(docid_of, renamed))
    partners = [span for span in sample.frame.gold.spans[: 20 * SAMPLE] if span.docid in docids]
    if not match(MEASURES["mention"], partners, renamed).exact:
        return Cause("no-shared-documents", finding, "", "docid", 1, None)
    fix = "with the ids paired by their digits"
    return Cause("no-shared-documents", finding, fix, "docid", 1, renamed, sample.gold or partners)


def _number(docid: str) -> str | None:
    digits = re.findall(r"[0-9]+", docid)
    return " ".join(run.lstrip("0") or "0" for run in digits)
