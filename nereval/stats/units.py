"""What is resampled: articles, documents, or groups by a metadata field."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np

from nereval.inputs.metadata import metadata
from nereval.measures.alignment import Alignment
from nereval.model.columns import take
from nereval.model.span_table import SpanTable
from nereval.prepare.aligned import AlignedCorpora
from nereval.stats.count_arrays import Addends, Integers, Units, summed

_Cells = Callable[[Sequence[int]], Integers]


@dataclass(frozen=True, slots=True)
class UnitList:
    """One list of units for all runs, empty documents included."""

    name: str
    size: int
    index: dict[str, int]

    @classmethod
    def of_documents(cls, docids: Iterable[str]) -> "UnitList":
        """Each of those distinct documents as a unit."""
        index = {docid: number for number, docid in enumerate(docids)}
        return cls("document", len(index), index)

    @classmethod
    def of(cls, runs: Sequence[AlignedCorpora], field: str | None) -> "UnitList":
        """The groups by a metadata field. Without one, gold's articles if it has several."""
        groups: dict[str, str] = {}
        if field is None:
            groups = _articles(runs[0])
        elif field not in ("docid", "document"):
            groups = metadata(chain.from_iterable(run.documents.values() for run in reversed(runs)), field)
        docids = dict.fromkeys(chain.from_iterable(run.docids for run in runs))
        if not groups:
            return cls.of_documents(docids)
        # A document without the field is a unit of its own. Its id is in a tuple, so that it is no group's.
        numbers: dict[str | tuple[str], int] = {}
        index = {docid: numbers.setdefault(groups.get(docid, (docid,)), len(numbers)) for docid in docids}
        return cls("article" if field is None else field, len(numbers), index)

    def counts(self, alignment: Alignment, types: Sequence[str | None] = ()) -> Units:
        """Each unit's two numerators, and its predicted and gold counts. With `types`, those of each type."""
        columns = {kind: column for column, kind in enumerate(types)}

        def cells(spans: SpanTable, rows: Sequence[int]) -> Integers:
            units = np.fromiter(map(self.index.__getitem__, take(spans.docid, rows)), np.int64, len(rows))
            if not types:
                return units
            return units * len(types) + np.array([columns[kind] for kind in take(spans.type, rows)], np.int64)

        addends = addends_of(alignment, partial(cells, alignment.gold), partial(cells, alignment.pred))
        return summed(addends, self.size, len(types) or 1)


def addends_of(alignment: Alignment, gold_cells: _Cells, pred_cells: _Cells) -> list[Addends]:
    """What adds up to the four counts, given the cells of each side's rows. A pair is in its gold row's."""
    if alignment.tallies:
        truth, run = alignment.tallies
        in_gold, in_run = gold_cells(truth.rows), pred_cells(run.rows)
        credits = Addends(in_run, run.credit), Addends(in_gold, truth.credit)
        sizes = Addends(in_run, run.size), Addends(in_gold, truth.size)
    else:
        paired = gold_cells(alignment.gold_rows)
        spurious = pred_cells(alignment.spurious)
        missed = gold_cells(alignment.missed)
        credits = Addends(paired, alignment.pred_credit), Addends(paired, alignment.gold_credit)
        sizes = Addends(np.concatenate([paired, spurious])), Addends(np.concatenate([paired, missed]))
    return [*credits, *sizes]


def _articles(run: AlignedCorpora) -> dict[str, str]:
    """The article of each of gold's documents, if there are several articles."""
    documents = run.gold.source.documents
    articles = {one.docid: str(one.meta["article"]) for one in documents if "article" in one.meta}
    return articles if len(set(articles.values())) > 1 else {}
