"""What a call of `score` asks for, apart from how its inputs are read."""

from dataclasses import dataclass, field

from nereval.model.arguments import Argument
from nereval.model.notice import Notice, unused_option
from nereval.model.problems import InputError, brief
from nereval.options.settings import Settings
from nereval.slices.request import SliceRequest
from nereval.tasks.score.gates import Condition

_DEFAULT_RESAMPLING = {"trials": 10_000, "seed": 0, "resample_by": None}


@dataclass(frozen=True, kw_only=True)
class Request:
    """Each field has the name of its keyword, and so has each of those of `slices`."""

    measures: list[str]
    """Empty for the defaults that suit gold."""
    slices: SliceRequest = field(default_factory=SliceRequest)
    sweep: bool = False
    calibration: bool = False
    interval: bool = False
    trials: int = 10_000
    seed: int = 0
    resample_by: str | None = None
    at: list[int] = field(default_factory=list)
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

    @property
    def needs_scores(self) -> Argument | None:
        """An option that was given, and works on the run's scores."""
        if self.sweep:
            return Argument("sweep")
        return Argument("calibration") if self.calibration else None

    def require_compatible(self, settings: Settings) -> None:
        """Refuse an option under which the answer would be wrong."""
        if self.needs_scores and settings.merge_adjacent:
            raise InputError(
                f"a threshold changes which spans {Argument('merge_adjacent')} joins.",
                f"Try values of {Argument('min_score')} instead of {self.needs_scores}.",
            )

    def given(self) -> list[str]:
        """The keywords that ask for something."""
        values = vars(self) | {
            keyword: keyword in self._resampling_given() for keyword in _DEFAULT_RESAMPLING
        }
        own = [keyword for keyword, value in values.items() if value and keyword != "slices"]
        return [*self.slices.given(), *own]

    def _resampling_given(self) -> list[str]:
        return [keyword for keyword, usual in _DEFAULT_RESAMPLING.items() if getattr(self, keyword) != usual]

    def unused_resampling(self) -> list[Notice]:
        """The notices for settings of the resampling, where nothing is resampled."""
        if self.interval:
            return []
        why = f"It applies to {Argument('interval', True)}."
        return [unused_option(Argument(own, getattr(self, own)), why) for own in self._resampling_given()]

    def for_signature(self, measures: list[str], **of_slices: object) -> dict[str, object]:
        """The settings that can change a number, given the measures that were chosen."""
        return {
            "measures": measures,
            **of_slices,
            "beta": self.beta,
            "zero_division": self.zero_division or None,
        }
