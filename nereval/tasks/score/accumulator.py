"""Scores that build up over batches and workers."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, Self, Unpack

from nereval.formats.load import load
from nereval.inputs.loading import Gold, open_context
from nereval.inputs.signature import signature
from nereval.measures.measure import choose, named
from nereval.model.counts import Counts
from nereval.model.notice import Notices
from nereval.model.problems import InputError
from nereval.model.runtime import paused_gc
from nereval.options.schema import Options
from nereval.prepare.filters import report_types
from nereval.tasks.score.compute import matches_of
from nereval.tasks.score.result import MeasureReport, Report
from nereval.tasks.score.slices import require_additive


class Accumulator:
    """Adds up the counts of batches, and keeps nothing else. A document belongs to one batch.

    >>> total = Accumulator()
    >>> total.update([["B-PER", "O"]], [["B-PER", "O"]])
    >>> total.update([["B-LOC", "O"]], [["O", "O"]])
    >>> total.compute().micro.recall
    0.5
    """

    def __init__(
        self, measures: str | Iterable[str] = "ner", *, zero_division: float = 0.0, **options: Unpack[Options]
    ) -> None:
        self._measures = named(measures or "ner")
        for name, measure in self._measures.items():
            require_additive(name, measure, "batches")
        self._context = open_context(options)
        settings = self._context.options
        if settings.repair != "conlleval" and not (
            settings.scheme or (settings.gold_scheme and settings.pred_scheme)
        ):
            raise InputError(
                "a batch is too small to detect the scheme from.",
                'With repair, also pass scheme="BIO" or another.',
            )
        self._zero_division = zero_division
        self.reset()

    def reset(self) -> None:
        """Forget all batches."""
        self._counts: defaultdict[tuple[str, str | None], Counts] = defaultdict(Counts)
        self._fields: list[frozenset[str] | None] = [None, None]
        self._notices = Notices()

    def _add(
        self, counts: Iterable[tuple[Any, Counts]], fields: Iterable[frozenset[str] | None], notices: Notices
    ) -> None:
        for key, count in list(counts):
            self._counts[key] += count
        self._fields = [b if a is None else a | (b or a) for a, b in zip(self._fields, fields, strict=True)]
        for notice in list(notices):
            # Whether gold has a type is only known at the end.
            if notice.code != "unknown-type":
                self._notices.add(notice.code, notice.file, notice.message, list(notice.places), notice.count)

    @paused_gc()
    def update(self, gold: Any, pred: Any) -> None:
        """Add one batch, in any form that `score` takes."""
        options = self._context.options
        reference = Gold.of(load(gold, options.reading("gold"), "gold"), self._context)
        frame = reference.frames({"prediction": pred})["prediction"]
        counts = []
        for name, measure in self._measures.items():
            matches = matches_of(frame, measure, options)
            rows = matches.by_type() if measure.typed else {None: matches.counts}
            counts += [((name, kind), count) for kind, count in rows.items()]
        self._add(counts, (side.fields for side in frame.sides), frame.notices)

    def merge(self, *others: "Accumulator") -> Self:
        """Add the batches of other accumulators, such as those of other workers."""
        for other in others:
            if other._signature() != self._signature():
                raise InputError(
                    "these accumulators have different settings.", "Create them with the same arguments."
                )
            self._add(other._counts.items(), other._fields, other._notices)
        return self

    def _signature(self) -> str:
        return signature(
            self._context,
            ["batches"],
            measures=list(self._measures),
            zero_division=self._zero_division or None,
        )

    def compute(self) -> Report:
        """The report over all batches so far."""
        notices = Notices(self._notices)
        choose(self._measures, list(zip(("<gold>", "<prediction>"), self._fields, strict=True)), notices)
        results = {}
        for name, measure in self._measures.items():
            rows = {kind: count for (own, kind), count in self._counts.items() if own == name}
            results[name] = MeasureReport.of(
                sum(rows.values(), Counts()), rows if measure.typed else {}, self._zero_division
            )
            if measure.typed and measure.over == "all":
                run = {kind: int(count.predicted) for kind, count in rows.items() if count.predicted}
                report_types(
                    [kind for kind, count in rows.items() if count.gold],
                    run,
                    "<prediction>",
                    self._context.options,
                    own := Notices(),
                )
                notices.extend(own)
        return Report(signature=self._signature(), notices=list(notices), measures=results)
