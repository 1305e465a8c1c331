"""Scores that build up over batches and workers."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, Self, Unpack

from nereval.formats.load import load
from nereval.inputs.accounting import unused_throughout
from nereval.inputs.context import open_context
from nereval.inputs.gold import Gold
from nereval.inputs.signature import Signature
from nereval.measures.scores import MeasureReport
from nereval.measures.table import Contents, align, choose, named, notices_under
from nereval.model.counts import Counts, total
from nereval.model.notice import Notice, reported, summed
from nereval.model.problems import InputError
from nereval.model.runtime import entry_point
from nereval.options.schema import Options
from nereval.prepare.filters import type_notices
from nereval.tasks.score.result import Report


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
            measure.require_additive(name, "batches")
        self._context = open_context(options)
        settings = self._context.settings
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
        self._notices: list[Notice] = []
        self._unused: list[Notice] | None = None

    def _add(
        self,
        counts: Iterable[tuple[Any, Counts]],
        fields: Iterable[frozenset[str] | None],
        notices: Iterable[Notice],
        unused: Sequence[Notice] | None,
    ) -> None:
        for key, count in list(counts):
            self._counts[key] += count
        self._fields = [b if a is None else a | (b or a) for a, b in zip(self._fields, fields, strict=True)]
        parts = [part for part in (self._unused, unused) if part is not None]
        self._unused = list(unused_throughout(parts)) if parts else None
        # Whether gold has a type, and whether an option changed anything, is only known at the end.
        self._notices = summed(
            [
                *self._notices,
                *(found for found in notices if found.code not in ("unknown-type", "unused-option")),
            ]
        )

    @entry_point
    def update(self, gold: Any, pred: Any) -> None:
        """Add one batch, in any form that `score` takes."""
        settings = self._context.settings
        reference = Gold.of(load(gold, settings.reading("gold"), "gold"), self._context)
        run = reference.read_runs({"prediction": pred})["prediction"]
        counts, notices = [], None
        for name, measure in self._measures.items():
            alignment = align(run, name, settings)
            notices = notices_under(run, self._measures, alignment) if notices is None else notices
            rows = alignment.by_type() if measure.has_rows else {None: alignment.counts}
            counts += [((name, kind), found) for kind, found in rows.items()]
        self._add(counts, (side.fields for side in run.sides), reported(notices or ()), run.notices)

    def merge(self, *others: "Accumulator") -> Self:
        """Add the batches of other accumulators, such as those of other workers."""
        for other in others:
            if other._signature() != self._signature():
                raise InputError(
                    "these accumulators have different settings.", "Create them with the same arguments."
                )
            self._add(other._counts.items(), other._fields, other._notices, other._unused)
        return self

    def _signature(self) -> str:
        own = {"measures": list(self._measures), "zero_division": self._zero_division or None}
        return str(Signature.of(self._context, ["batches"], **own))

    def compute(self) -> Report:
        """The report over all batches so far."""
        choose(self._measures, list(map(Contents, ("<gold>", "<prediction>"), self._fields)))
        results, notices = {}, [*self._notices, *(self._unused or ())]
        for name, measure in self._measures.items():
            rows = {kind: counts for (own, kind), counts in self._counts.items() if own == name}
            results[name] = MeasureReport.of(measure, total(rows.values()), rows, self._zero_division)
            if measure.typed and measure.over == "all":
                run = {kind: int(counts.predicted) for kind, counts in rows.items() if counts.predicted}
                gold = [kind for kind, counts in rows.items() if counts.gold]
                notices += type_notices(gold, run, "<prediction>", self._context.settings)
        return Report(signature=self._signature(), notices=notices, measures=results)
