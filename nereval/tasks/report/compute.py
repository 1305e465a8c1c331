"""Everything that the HTML page shows: complete numbers, and a bounded sample of the documents."""

import random
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Unpack

import orjson

from nereval.inputs.loading import Gold, open_context
from nereval.inputs.naming import named_inputs
from nereval.measures.classes import Item
from nereval.measures.measure import Measure, choose, named
from nereval.model.notice import Notices
from nereval.model.runtime import paused_gc
from nereval.model.span import Span, is_located, moved
from nereval.options.schema import Options
from nereval.prepare.aligned import Frame
from nereval.prepare.offsets import respelling
from nereval.stats.leaderboard import Comparison
from nereval.tasks.compare.compute import check_settings, common_measures, rank
from nereval.tasks.errors.compute import Breakdown, break_down, confusion_cell
from nereval.tasks.score.compute import matches_of
from nereval.tasks.score.result import MeasureReport

BUDGET = 10 * 2**20
"""Bytes of documents in the page."""
MOST_PASSAGES = 20_000
PASSAGE = 3000
"""A longer text is shown in parts of about this many characters."""
_PER_CELL = 5


@dataclass(frozen=True, slots=True)
class Exploration:
    """The content of the page."""

    gold: str
    comparison: Comparison
    scores: dict[str, dict[str, MeasureReport]]
    breakdowns: dict[str, Breakdown]
    passages: list[dict[str, Any]]
    """`{id, part, text, runs}`, where `runs` holds each run's items in the comparison's order."""
    documents: int
    """How many documents have a span; `shown` of them are among the passages."""
    shown: int
    sampled: bool


@paused_gc()
def explore(
    gold: Any,
    runs: Mapping[str, Any] | Iterable[Any],
    *,
    measures: str | Iterable[str] | None = None,
    trials: int = 10_000,
    seed: int = 0,
    alpha: float = 0.05,
    resample_by: str | None = None,
    **options: Unpack[Options],
) -> Exploration:
    """Score, compare and classify every run."""
    names, inputs = list(named(measures)), named_inputs(runs, "run")
    check_settings(inputs, None, trials, seed, alpha)
    reference = Gold.read(gold, open_context(options, gold, *inputs.values()))
    settings = reference.context.options
    frames = reference.frames(inputs)
    comparison = rank(reference, frames, names[:1], None, trials, seed, alpha, resample_by)
    frames = {run.name: frames[run.name] for run in comparison.runs}
    name, measure = next(iter(common_measures(frames.values(), names, Notices()).items()))
    scores: dict[str, dict[str, MeasureReport]] = {}
    breakdowns, items = {}, []
    for run, frame in frames.items():
        sides = [(side.corpus.name, side.fields) for side in frame.sides]
        found = ((n, matches_of(frame, m, settings)) for n, m in choose(names, sides, Notices()).items())
        scores[run] = {n: MeasureReport.of(matches.counts, matches.by_type(), 0.0) for n, matches in found}
        breakdowns[run], classified = break_down(frame, name, measure, settings)
        items.append(_by_document(classified))
    docids = list(
        {
            docid: None
            for frame in frames.values()
            for docid in frame.docids()
            if any(docid in run for run in items)
        }
    )
    passages, sampled = _sample(list(frames.values()), items, docids, measure, seed)
    shown = len({passage["id"] for passage in passages})
    return Exploration(
        reference.corpus.name, comparison, scores, breakdowns, passages, len(docids), shown, sampled
    )


def _by_document(items: Iterable[Item]) -> dict[str, list[Item]]:
    grouped = defaultdict(list)
    for item in items:
        grouped[item.span.docid].append(item)
    return dict(grouped)


def _sample(
    frames: list[Frame], items: list[dict[str, list[Item]]], docids: list[str], measure: Measure, seed: int
) -> tuple[list[dict[str, Any]], bool]:
    """Passages up to the budget: first some for every confusion cell and class, then any, at random."""
    rng = random.Random(seed)
    shuffled = sorted(docids)
    rng.shuffle(shuffled)
    needed: dict[str, None] = {}
    for run in items:
        seen: defaultdict[Any, int] = defaultdict(int)
        for docid in shuffled:
            for cell in {(item.kind, confusion_cell(measure, item)) for item in run.get(docid, ())}:
                seen[cell] += 1
                if seen[cell] <= _PER_CELL:
                    needed[docid] = None
    position = {docid: index for index, docid in enumerate(docids)}
    chosen: list[dict[str, Any]] = []
    size, sampled = 0, False
    for docid in needed | dict.fromkeys(shuffled):
        if size > 0.98 * BUDGET or len(chosen) >= MOST_PASSAGES:
            sampled = True
            break
        passages = list(_passages(docid, frames, [run.get(docid, []) for run in items], measure))
        rng.shuffle(passages)
        for passage in passages:
            data = orjson.dumps(passage)
            cost = len(data) + 5 * sum(map(data.count, (b"<", b">", b"&")))
            if size + cost > BUDGET:
                sampled = True
            else:
                size += cost
                chosen.append(passage)
    return sorted(chosen, key=lambda passage: (position[passage["id"]], passage["part"])), sampled


def _passages(
    docid: str, frames: list[Frame], runs: list[list[Item]], measure: Measure
) -> Iterator[dict[str, Any]]:
    text = next(filter(None, (frame.text(docid) for frame in frames)), None)
    placed = []
    for frame, items in zip(frames, runs, strict=True):
        move = respelling(frame.text(docid) or text, text) if text else None
        for item in items:
            in_chars = [span and frame.in_chars(span) for span in (item.gold, item.pred)]
            placed.append((frame, item, [moved(span, move) if span and move else None for span in in_chars]))
    extents = [[s for s in (drawn if text else item[1:]) if s and is_located(s)] for _, item, drawn in placed]
    reach = [
        (min(s.start for s in spans), max(s.end for s in spans)) if spans else (0, 0) for spans in extents
    ]
    cuts = _cuts(reach, text)
    parts: defaultdict[int, list[list[Any]]] = defaultdict(lambda: [[] for _ in frames])
    for (frame, item, drawn), (start, _) in zip(placed, reach, strict=True):
        part = bisect_right(cuts, start) - 1
        spans = [
            span and _span(frame, span, at, cuts[part]) for span, at in zip(item[1:], drawn, strict=True)
        ]
        gold = item.gold and (*frame.as_given(frame.gold, item.gold)[1:], item.gold.type, item.gold.entity_id)
        run = next(index for index, own in enumerate(frames) if own is frame)
        parts[part][run].append(
            [item.kind, item.detail, *spans, *confusion_cell(measure, item), gold and str(gold)]
        )
    for part, found in sorted(parts.items()):
        piece = text and text[cuts[part] : cuts[part + 1] if part + 1 < len(cuts) else None]
        yield {"id": docid, "part": part + 1 if len(cuts) > 1 else 0, "text": piece, "runs": found}


def _cuts(extents: list[tuple[int, int]], text: str | None) -> list[int]:
    """Where a long document's parts start: in gaps between items, at a space where there is one."""
    cuts, reached = [0], 0
    for start, end in sorted(extents):
        if start >= reached and end - cuts[-1] > PASSAGE and cuts[-1] < start < (len(text) if text else end):
            cuts.append((text or "").find(" ", max(reached, start - 200), start) + 1 or start)
        reached = max(reached, end)
    return cuts


def _span(frame: Frame, span: Span, drawn: Span | None, offset: int) -> list[Any]:
    """Pieces in the passage's code points (or none), offsets as scored, type, id and, if not drawn, text."""
    pieces = drawn and [[start - offset, end - offset] for start, end in drawn.pieces]
    extent = f"{span.start}-{span.end}" if is_located(span) else None
    return [pieces, extent, span.type, span.entity_id, None if drawn else span.text]
