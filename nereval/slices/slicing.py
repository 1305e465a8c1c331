"""An alignment's items in slices, and the counts of each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from nereval.measures.alignment import Alignment
from nereval.model.counts import Counts, RecallScore, Score
from nereval.model.values import UNTYPED, natural


@dataclass(frozen=True, slots=True)
class Slicing:
    """Each row's value of one field, or None where it has none."""

    alignment: Alignment
    gold: Sequence[Any]
    pred: Sequence[Any] | None
    """None if only gold has the field. A false positive is then in no slice, and there is only recall."""
    always: Sequence[str] = ()
    """The slices that are listed even if they have no item."""
    is_ordered: bool = False
    """The slices come in the order of `always`, and not in that of their names."""

    @property
    def recall_only(self) -> bool:
        return self.pred is None

    @property
    def pred_or_nones(self) -> Sequence[Any]:
        return [None] * len(self.alignment.pred) if self.pred is None else self.pred

    def counts(self) -> dict[str, Counts]:
        """The counts of each slice, in order. A pair belongs to the slice of its gold item."""
        found = dict.fromkeys(self.always, Counts())
        for value, counts in self.alignment.by(self.gold, self.pred_or_nones).items():
            if counts.gold or not self.recall_only:
                name = name_of(value)
                found[name] = found[name] + counts if name in found else counts
        return {name: found[name] for name in self.in_order(list(found))}

    def in_order(self, names: Sequence[str]) -> list[str]:
        """Some slices' names as they are listed, with `(none)` last."""
        if self.is_ordered:
            return [name for name in (*self.always, UNTYPED) if name in names]
        return sorted(names, key=natural)

    def score(
        self, counts: Counts, zero_division: float = 0.0, beta: float | None = None
    ) -> Score | RecallScore:
        """A slice's counts as a result reports them."""
        return counts.recall_score(zero_division) if self.recall_only else counts.score(zero_division, beta)

    def scores(self, zero_division: float = 0.0, beta: float | None = None) -> dict[str, Score | RecallScore]:
        return {name: self.score(counts, zero_division, beta) for name, counts in self.counts().items()}


def name_of(value: object) -> str:
    """The name of a value's slice."""
    return UNTYPED if value is None else str(value)
