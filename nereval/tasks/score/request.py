"""What a call of `score` asks for, apart from how its inputs are read."""

from dataclasses import dataclass, field

from nereval.model.arguments import Argument
from nereval.model.problems import InputError, brief
from nereval.options.settings import Settings
from nereval.tasks.score.gates import Condition


@dataclass(frozen=True, kw_only=True)
class Request:
    """Each field has the name of its keyword."""

    measures: list[str]
    """Empty for the defaults that suit gold."""
    by: list[str] = field(default_factory=list)
    sweep: bool = False
    at: list[int] = field(default_factory=list)
    train: object = None
    beta: float | None = None
    per_document: bool = False
    require: list[Condition] = field(default_factory=list)
    zero_division: float = 0.0

    def __post_init__(self) -> None:
        if not all(isinstance(depth, int) and depth >= 1 for depth in self.at):
            raise InputError(f"{Argument('at')} is {brief(self.at)}.", "Use whole numbers from 1.")
        if self.beta is not None and not 0 < self.beta < 1e6:
            raise InputError(
                f"{Argument('beta')} is {brief(self.beta)}.", "Use a positive number, such as 2."
            )

    def require_compatible(self, settings: Settings) -> None:
        """Refuse an option under which the answer would be wrong."""
        if self.sweep and settings.merge_adjacent:
            raise InputError(
                f"a threshold changes which spans {Argument('merge_adjacent')} joins.",
                f"Try values of {Argument('min_score')} instead of {Argument('sweep')}.",
            )

    def given(self) -> list[str]:
        """The keywords that ask for something."""
        # A training set may be a data frame, which is neither true nor false.
        values = vars(self) | {"train": self.train is not None}
        return [keyword for keyword, value in values.items() if value]

    def for_signature(self, measures: list[str], train_digest: str | None = None) -> dict[str, object]:
        """The settings that can change a number, given the measures that were chosen."""
        return {
            "measures": measures,
            "train": train_digest,
            "beta": self.beta,
            "zero_division": self.zero_division or None,
        }
