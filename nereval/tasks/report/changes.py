"""What each run got right or wrong that another did not, under the measure."""

from collections.abc import Hashable, Sequence

from nereval.measures.alignment import Measure
from nereval.measures.error_classes import Items
from nereval.prepare.aligned import AlignedCorpora

Scored = tuple[AlignedCorpora, Items]


class Changes:
    """Each item's gold and its false positive, in terms that are the same for every run."""

    def __init__(self, runs: Sequence[Scored], measure: Measure) -> None:
        self._gold: list[list[Hashable]] = []
        self._false: list[list[Hashable]] = []
        self._found: list[list[Hashable]] = []
        for aligned, items in runs if len(runs) > 1 else ():
            given = list(items.spans.as_given().replace(fragments=None).keys(measure.fields))
            spans = aligned.in_chars(items.spans)
            placed = list(spans.keys(measure.fields))
            for row in spans.unlocated if "end" in measure.fields else ():
                given[row] = placed[row] = spans.docid[row], spans.text[row], spans.type[row]
            is_right = [kind == "correct" for kind in items.kinds]
            self._gold.append([None if row is None else given[row] for row in items.gold_rows])
            self._found.append([key for key, right in zip(self._gold[-1], is_right, strict=True) if right])
            pairs = zip(items.pred_rows, is_right, strict=True)
            self._false.append([None if row is None or right else placed[row] for row, right in pairs])
        self._found_sets, self._false_sets = list(map(set, self._found)), list(map(set, self._false))

    def only(self) -> list[list[tuple[int, int]]]:
        """For each run and each other, the numbers of finds and of false positives that only it has."""
        return [
            [
                (sum(key not in right for key in found), sum(k is not None and k not in wrong for k in false))
                for right, wrong in zip(self._found_sets, self._false_sets, strict=True)
            ]
            for found, false in zip(self._found, self._false, strict=True)
        ]

    def of_item(self, run: int, item: int) -> dict[str, str]:
        """A digit for each run: whether it found this item's gold, and whether it made its false positive."""
        if not self._gold or item >= len(self._gold[run]):
            return {}
        asked = {
            "foundBy": (self._gold[run][item], self._found_sets),
            "sharedBy": (self._false[run][item], self._false_sets),
        }
        return {
            name: "".join("01"[key in own] for own in sets)
            for name, (key, sets) in asked.items()
            if key is not None
        }
