"""What is resampled: articles, documents, or groups by a metadata field."""

from collections.abc import Iterable
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

import numpy as np

from nereval.measures.alignment import Matches
from nereval.model.problems import InputError, brief
from nereval.prepare.aligned import Frame
from nereval.stats.resampling import Resampler, Units
from nereval.tasks.score.slices import metadata


def resampler(trials: Any, seed: Any) -> Resampler:
    """A resampler, after checking its settings."""
    if not isinstance(trials, int) or not 1 <= trials <= 10**7:
        raise InputError(f"--trials is {brief(trials)}.", "Use a whole number from 1 to 10,000,000.")
    if not isinstance(seed, int) or seed < 0:
        raise InputError(f"--seed is {brief(seed)}.", "Use a whole number from 0.")
    return Resampler(trials, seed)


@dataclass(frozen=True, slots=True)
class UnitList:
    """One list of units for all runs, empty documents included."""

    name: str
    size: int
    index: dict[str, int]

    @classmethod
    def of(cls, frames: Iterable[Frame], field: str | None) -> "UnitList":
        frames = list(frames)
        groups: dict[str, str] = {}
        if field is None:
            gold = frames[0].gold.corpus.documents
            articles = {d.docid: str(d.meta["article"]) for d in gold if "article" in d.meta}
            field, groups = ("article", articles) if len(set(articles.values())) > 1 else ("docid", {})
        elif field not in ("docid", "document"):
            groups = metadata((d for frame in reversed(frames) for d in frame.documents.values()), field)
        docids = {docid: None for frame in frames for docid in frame.docids()}
        if not groups:
            return cls("document", len(docids), dict(zip(docids, range(len(docids)), strict=True)))
        # A document without the field is a unit of its own.
        numbers: dict[Any, int] = {}
        index = {docid: numbers.setdefault(groups.get(docid, (docid,)), len(numbers)) for docid in docids}
        return cls(field, len(numbers), index)

    def counts(self, matches: Matches) -> Units:
        """Each unit's correct, predicted and gold counts."""

        def tally(items: Iterable[Any]) -> Any:
            units = np.fromiter(map(self.index.__getitem__, map(itemgetter(0), items)), np.int64)
            return np.bincount(units, minlength=self.size)

        correct = tally(matches.exact) + matches.credit * tally(gold for gold, _ in matches.inexact)
        return np.column_stack([correct, correct, tally(matches.pred), tally(matches.gold)]).astype(
            np.float64
        )
