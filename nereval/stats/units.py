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

    def counts(self, alignment: Alignment) -> Units:
        """Each unit's two numerators, and its predicted and gold counts."""

        def units(spans: SpanTable, rows: Sequence[int]) -> Any:
            return np.fromiter(map(self.index.__getitem__, take(spans.docid, rows)), np.int64, len(rows))

        if alignment.tallies:
            sums = [
                [
                    np.bincount(units(spans, tally.rows), values, self.size)
                    for values in (tally.credit, tally.size)
                ]
                for spans, tally in zip((alignment.gold, alignment.pred), alignment.tallies, strict=True)
            ]
            (recalled, gold), (correct, predicted) = sums
            return np.column_stack([correct, recalled, predicted, gold]).astype(np.float64)
        paired = units(alignment.gold, alignment.gold_rows)
        credits = [
            np.bincount(paired, found, self.size) for found in (alignment.pred_credit, alignment.gold_credit)
        ]
        unpaired = units(alignment.pred, alignment.spurious), units(alignment.gold, alignment.missed)
        sizes = [np.bincount(np.append(paired, found), minlength=self.size) for found in unpaired]
        return np.column_stack([*credits, *sizes]).astype(np.float64)
