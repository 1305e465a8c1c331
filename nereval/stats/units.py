"""What is resampled: articles, documents, or groups by a metadata field."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from nereval.inputs.metadata import metadata
from nereval.measures.alignment import Alignment
from nereval.model.columns import take
from nereval.model.span_table import SpanTable
from nereval.prepare.aligned import AlignedCorpora
from nereval.stats.resampling import Units


@dataclass(frozen=True, slots=True)
class UnitList:
    """One list of units for all runs, empty documents included."""

    name: str
    size: int
    index: dict[str, int]

    @classmethod
    def of(cls, runs: Iterable[AlignedCorpora], field: str | None) -> "UnitList":
        runs = list(runs)
        groups: dict[str, str] = {}
        if field is None:
            gold = runs[0].gold.source.documents
            articles = {d.docid: str(d.meta["article"]) for d in gold if "article" in d.meta}
            field, groups = ("article", articles) if len(set(articles.values())) > 1 else ("docid", {})
        elif field not in ("docid", "document"):
            groups = metadata((d for run in reversed(runs) for d in run.documents.values()), field)
        docids = dict.fromkeys(chain.from_iterable(run.docids for run in runs))
        if not groups:
            return cls("document", len(docids), dict(zip(docids, range(len(docids)), strict=True)))
        # A document without the field is a unit of its own.
        numbers: dict[Any, int] = {}
        index = {docid: numbers.setdefault(groups.get(docid, (docid,)), len(numbers)) for docid in docids}
        return cls(field, len(numbers), index)

    def counts(self, alignment: Alignment, types: Sequence[str | None] = ()) -> Units:
        """Each unit's two numerators, and its predicted and gold counts. With `types`, those of each type."""
        width, columns = len(types) or 1, {kind: column for column, kind in enumerate(types)}

        def cells(spans: SpanTable, rows: Sequence[int]) -> Any:
            units = np.fromiter(map(self.index.__getitem__, take(spans.docid, rows)), np.int64, len(rows))
            return (
                units * width + np.array([columns[k] for k in take(spans.type, rows)], int)
                if types
                else units
            )

        def sums(places: Any, values: Sequence[float] | None = None) -> Any:
            return np.bincount(places, values, self.size * width)

        if alignment.tallies:
            truth, run = alignment.tallies
            in_gold, in_run = cells(alignment.gold, truth.rows), cells(alignment.pred, run.rows)
            credits = sums(in_run, run.credit), sums(in_gold, truth.credit)
            sizes = sums(in_run, run.size), sums(in_gold, truth.size)
        else:
            paired = cells(alignment.gold, alignment.gold_rows)
            spurious, missed = (
                cells(alignment.pred, alignment.spurious),
                cells(alignment.gold, alignment.missed),
            )
            credits = sums(paired, alignment.pred_credit), sums(paired, alignment.gold_credit)
            sizes = sums(np.append(paired, spurious)), sums(np.append(paired, missed))
        return np.column_stack([*credits, *sizes]).astype(np.float64).reshape(self.size, 4 * width)
