"""Scores that build up over batches and workers."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self, Unpack

from nereval.config import SCORING, configured
from nereval.formats.load import load
from nereval.inputs.context import open_context
from nereval.inputs.gold import Gold
from nereval.inputs.signature import Signature
from nereval.inputs.unused import unused_throughout
from nereval.measures.table import Contents, align, choose, named, notices_under
from nereval.model.counts import Counts
from nereval.model.data import Data
from nereval.model.notice import Notice, reported, summed
from nereval.model.problems import InputError
from nereval.model.result import Heading
from nereval.model.runtime import entry_point
from nereval.options.described import lists_options
from nereval.options.schema import Options
from nereval.prepare.filters import type_notices
from nereval.tasks.score.building import MeasureCounts, build_report
from nereval.tasks.score.request import Request
from nereval.tasks.score.result import Report

_Row = tuple[str, str | None]
"""A measure's name, and a type."""
_KNOWN_AT_THE_END = ("no-spans", "unknown-type", "unused-option")
"""No single batch can say whether there is any span, gold has a type, or an option changed anything."""


class Accumulator:
    """Adds up the counts of batches, and keeps nothing else. A document belongs to one batch.

    >>> total = Accumulator()
    >>> total.update([["B-PER", "O"]], [["B-PER", "O"]])
    >>> total.update([["B-LOC", "O"]], [["O", "O"]])
    >>> total.compute().micro.recall
    0.5
    """

    @lists_options(Options)
    @configured(SCORING)
    def __init__(
        self, measures: str | Iterable[str] = "ner", *, zero_division: float = 0.0, **options: Unpack[Options]
    ) -> None:
        """Start with no batches.

        Args:
            measures: A measure's name, or a list of them. Each must add up over documents.
            zero_division: The value of a ratio that has nothing to divide by.
            **options: How the inputs are read and prepared. `Options` has them all.

        Raises:
            InputError: A measure does not add up, or an option has a value that it does not take.
        """
        self._measures = named(measures or "ner")
        for name, measure in self._measures.items():
            measure.require_additive(name, "batches")
        self._context = open_context(options)
        settings = self._context.settings
        has_schemes = settings.scheme or (settings.gold_scheme and settings.pred_scheme)
        if settings.repair != "conlleval" and not has_schemes:
            raise InputError(
                "a batch is too small to detect the scheme from.",
                'With repair, also pass scheme="BIO" or another.',
            )
        self._request = Request(measures=list(self._measures), zero_division=zero_division)
        self.reset()

    def __setstate__(self, state: dict[str, Any]) -> None:
        """One that 1.1 pickled has no request, and its measures lack the fields that were added since."""
        if "_request" not in state:
            names = list(state["_measures"])
            state["_measures"] = named(names)
            state["_request"] = Request(measures=names, zero_division=state.pop("_zero_division"))
        vars(self).update(state)

    def reset(self) -> None:
        """Forget all batches."""
        self._counts: defaultdict[_Row, Counts] = defaultdict(Counts)
        self._fields: list[frozenset[str] | None] = [None, None]
        self._notices: list[Notice] = []
        self._unused: list[Notice] | None = None

    def _add(
        self,
        counts: Mapping[_Row, Counts],
        fields: Iterable[frozenset[str] | None],
        notices: Iterable[Notice],
        unused: Sequence[Notice] | None,
    ) -> None:
        for row, count in list(counts.items()):
            self._counts[row] += count
        self._fields = list(map(_in_either, self._fields, fields))
        if parts := [part for part in (self._unused, unused) if part is not None]:
            self._unused = list(unused_throughout(parts))
        settled = [found for found in notices if found.code not in _KNOWN_AT_THE_END]
        self._notices = summed([*self._notices, *settled])

    @entry_point
    def update(self, gold: Data, pred: Data) -> None:
        """Add one batch.

        Args:
            gold: The batch's gold, in any form that `score` takes.
            pred: The batch's predictions.

        Raises:
            InputError: The batch cannot be read.
        """
        settings = self._context.settings
        reference = Gold.of(load(gold, settings.reading("gold"), "gold"), self._context)
        run = reference.read_runs({"prediction": pred})["prediction"]
        counts: dict[_Row, Counts] = {}
        notices: list[Notice] = []
        for name, measure in self._measures.items():
            alignment = align(run, name, settings)
            if name == self._request.measures[0]:
                notices = notices_under(run, self._measures, alignment)
            by_type = alignment.by_type() if measure.has_rows else {None: alignment.counts}
            counts |= {(name, kind): found for kind, found in by_type.items()}
        self._add(counts, [side.fields for side in run.sides], reported(notices), run.notices)

    def merge(self, *others: Accumulator) -> Self:
        """Add the batches of other accumulators, such as those of other workers.

        Args:
            *others: Accumulators with the same settings.

        Returns:
            This accumulator.

        Raises:
            InputError: Their settings differ.
        """
        for other in others:
            if other._signature() != self._signature():
                raise InputError(
                    "these accumulators have different settings.", "Create them with the same arguments."
                )
            self._add(other._counts, other._fields, other._notices, other._unused)
        return self

    def _signature(self) -> str:
        signed = self._request.for_signature(self._request.measures)
        return str(Signature.of(self._context, ["batches"], **signed))

    def compute(self) -> Report:
        """The report over all batches so far."""
        gold_fields, pred_fields = self._fields
        # This refuses a measure that needs a field which no batch had.
        reading = self._context.settings.reading
        gold = Contents("<gold>", gold_fields, layout=reading("gold").layout_name)
        pred = Contents("<prediction>", pred_fields, layout=reading("pred").layout_name)
        choose(self._measures, [gold, pred])
        counts = {}
        notices = [*self._notices, *(self._unused or ())]
        for name, measure in self._measures.items():
            by_type = {kind: found for (own, kind), found in self._counts.items() if own == name}
            counts[name] = MeasureCounts.summing(by_type)
            if measure.typed and measure.over == "all":
                notices += self._type_notices(by_type)
        return build_report(self._request, Heading(signature=self._signature(), inputs=[]), counts, notices)

    def _type_notices(self, by_type: Mapping[str | None, Counts]) -> list[Notice]:
        gold = [kind for kind, counts in by_type.items() if counts.gold]
        run = {kind: int(counts.predicted) for kind, counts in by_type.items() if counts.predicted}
        return type_notices(gold, run, "<prediction>", self._context.settings)


def _in_either(one: frozenset[str] | None, other: frozenset[str] | None) -> frozenset[str] | None:
    """The fields of two batches together. None stands for a batch without spans."""
    if one is None:
        return other
    return one if other is None else one | other
