"""The result of `tokens`."""

from collections.abc import Iterator

from nereval import labels
from nereval.model.confusion import confusion_table
from nereval.model.counts import Rates, Score
from nereval.model.display import SCORE_KEYS, Cell, Table, score_values
from nereval.model.flat import Number, numbers_in
from nereval.model.result import MicroRates, Result


class TokenReport(Result, MicroRates):
    """Scores over tokens. `O` counts in `accuracy` and `confusion` only.

    Attributes:
        accuracy: The share of right labels.
        micro: The score over all items.
        macro: The plain mean of the types' rates.
        weighted: The mean of the types' rates, weighted by their support.
        per_type: The score of each type.
        confusion: The counts of tokens, as `confusion[gold][predicted]`.
    """

    kind = "tokens"

    accuracy: float
    micro: Score
    macro: Rates
    weighted: Rates
    per_type: dict[str, Score]
    confusion: dict[str, dict[str, int]]

    def _numbers(self) -> Iterator[Number]:
        averages = {"accuracy": self.accuracy, "macro": self.macro, "weighted": self.weighted}
        for part in (self.micro, averages, self.per_type):
            yield from numbers_in(part, "tokens")

    def tables(self) -> list[Table]:
        scores = labels.LabelReport(self.accuracy, self.micro, self.macro, self.weighted, self.per_type)
        return [scores.table("Tokens"), confusion_table("Confusion", self.confusion, list(self.confusion))]

    def records(self) -> Table:
        averages: dict[str, Score | Rates] = {
            "micro": self.micro,
            "macro": self.macro,
            "weighted": self.weighted,
        }
        rows: list[list[Cell]] = [["type", name, *score_values(s), None] for name, s in self.per_type.items()]
        rows += [["average", name, *score_values(s), self.accuracy] for name, s in averages.items()]
        return Table("", ("group", "name", *SCORE_KEYS, "accuracy"), rows)
