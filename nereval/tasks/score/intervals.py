"""The interval of one run's F1, by the same resampling as `compare`."""

from nereval.measures.alignment import Alignment
from nereval.model.arguments import Argument
from nereval.prepare.aligned import AlignedCorpora
from nereval.stats.resampling import Resampler
from nereval.stats.units import UnitList
from nereval.tasks.score.request import Request
from nereval.tasks.score.result import Resampling


class Intervals:
    """One run's units, and how they are drawn."""

    def __init__(self, run: AlignedCorpora, request: Request) -> None:
        self._draw = Resampler(request.trials, request.seed)
        self._units = UnitList.of([run], request.resample_by)
        self.resampling = Resampling(
            unit=self._units.name, units=self._units.size, trials=request.trials, seed=request.seed
        )

    def under(self, name: str, alignment: Alignment) -> tuple[float, float]:
        """The 95% interval of micro F1 under a measure."""
        alignment.measure.require_additive(name, str(Argument("interval")))
        return self._draw.interval(self._units.counts(alignment))
