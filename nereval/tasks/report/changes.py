"""What each run got right or wrong that another did not, under the measure."""

from collections.abc import Sequence

from nereval.measures.alignment import Measure
from nereval.measures.error_classes import Items
from nereval.model.span_table import Key
from nereval.prepare.aligned import AlignedCorpora


class _RunKeys:
    """Each item's gold and its false positive, in terms that are the same for every run."""

    def __init__(self, aligned: AlignedCorpora, items: Items, measure: Measure) -> None:
        as_given = list(items.spans.as_given().replace(fragments=None).keys(measure.fields))
        spans = aligned.in_chars(items.spans)
        placed = list(spans.keys(measure.fields))
        if "end" in measure.fields:
            for row in spans.unlocated:
                as_given[row] = placed[row] = spans.docid[row], spans.text[row], spans.type[row]
        self.gold: list[Key | None] = [None if row is None else as_given[row] for row in items.gold_rows]
        self.false: list[Key | None] = [None] * len(self.gold)
        self._finds = []
        for item, (kind, pred_row) in enumerate(zip(items.kinds, items.pred_rows, strict=True)):
            if kind == "correct":
                self._finds.append(self.gold[item])
            elif pred_row is not None:
                self.false[item] = placed[pred_row]
        self.all_found = set(self._finds)
        self.all_false = set(self.false)

    def beyond(self, other: "_RunKeys") -> tuple[int, int]:
        """The numbers of finds and of false positives that the other run lacks."""
        finds = sum(key not in other.all_found for key in self._finds)
        false = sum(key is not None and key not in other.all_false for key in self.false)
        return finds, false


class Changes:
    """The differences between runs. A lone run has none, and nothing is worked out for it."""

    def __init__(self, runs: Sequence[tuple[AlignedCorpora, Items]], measure: Measure) -> None:
        self._runs = []
        if len(runs) > 1:
            self._runs = [_RunKeys(aligned, items, measure) for aligned, items in runs]

    def only(self) -> list[list[tuple[int, int]]]:
        """For each run and each other, the numbers of finds and of false positives that only it has."""
        return [[run.beyond(other) for other in self._runs] for run in self._runs]

    def of_item(self, run: int, item: int) -> dict[str, str]:
        """A digit for each run: whether it found this item's gold, and whether it made its false positive."""
        # The unscored items come after the others, and have no keys.
        if not self._runs or item >= len(self._runs[run].gold):
            return {}
        gold, false = self._runs[run].gold[item], self._runs[run].false[item]
        digits = {}
        if gold is not None:
            digits["foundBy"] = "".join("1" if gold in other.all_found else "0" for other in self._runs)
        if false is not None:
            digits["sharedBy"] = "".join("1" if false in other.all_false else "0" for other in self._runs)
        return digits
