"""How often `compare --seeds` calls two systems different, in a seeded simulation.

    python scripts/calibrate_seeds.py [TRIALS]

Each trial draws a test set and two systems. A document has a difficulty that both systems share, and one of
each system's own. A seed has an ability, and each entity is then found or not by chance. Spreads are in
log-odds, of which 0.1 is about 1.6 points of F1.
"""

import sys
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from nereval.model.display import Cell, Table, percent
from nereval.stats.count_arrays import Floats
from nereval.stats.resampling import Resampler
from nereval.stats.seeds import SystemTests
from nereval.stats.statistic import macro_f1, micro_f1

_TYPE_SHARES = np.array([0.6, 0.3, 0.1])


class Scenario(NamedTuple):
    name: str
    seeds: tuple[int, int] = (3, 3)
    spreads: tuple[float, float] = (0.1, 0.1)
    by_system: float = 0.3
    documents: int = 1000
    gap: float = 0.0
    macro: bool = False


SCENARIOS = (
    Scenario("3 and 3 seeds"),
    Scenario("two sets of seeds of one system", by_system=0.0),
    Scenario("seeds hardly differ", spreads=(0.01, 0.01)),
    Scenario("seeds differ much", spreads=(0.4, 0.4)),
    Scenario("one system is unstable", spreads=(0.03, 0.3)),
    Scenario("systems fail on other documents", spreads=(0.03, 0.03), by_system=1.0),
    Scenario("100 documents", documents=100),
    Scenario("2 and 5 seeds", seeds=(2, 5)),
    Scenario("10 and 10 seeds", seeds=(10, 10)),
    Scenario("macro F1", macro=True),
    Scenario("a true gap of 6 spreads", gap=0.6),
)


def _systems(rng: np.random.Generator, scenario: Scenario) -> list[list[Floats]]:
    shape = scenario.documents, len(_TYPE_SHARES)
    gold, shared = rng.poisson(1.5 * _TYPE_SHARES, shape), rng.normal(1, 1, (scenario.documents, 1))
    systems = []
    for seeds, spread, gap in zip(scenario.seeds, scenario.spreads, (scenario.gap, 0), strict=True):
        ease = shared + gap + rng.normal(0, scenario.by_system, shared.shape)
        runs = []
        for ability in rng.normal(0, spread, seeds):
            chance = expit(ease + ability)
            correct = rng.binomial(gold, chance)
            predicted = correct + rng.poisson((1 - chance) * _TYPE_SHARES)
            counts = np.stack([correct, correct, predicted, gold], axis=2).astype(float)
            runs.append(counts.reshape(len(gold), -1) if scenario.macro else counts.sum(axis=1))
        systems.append(runs)
    return systems


def rates(scenario: Scenario, trials: int) -> tuple[float, float]:
    """The share of trials with p under 0.05: by `--seeds`, and by resampling only the documents."""
    rng, found = np.random.default_rng(0), []
    draw = Resampler(199, 0, macro_f1 if scenario.macro else micro_f1)
    for _ in range(trials):
        a, b = _systems(rng, scenario)
        tests = SystemTests(draw)
        with_seeds = tests.p_value(tests.system(a), tests.system(b))
        found.append((with_seeds, draw.p_value(np.mean(a, axis=0), np.mean(b, axis=0))))
    with_seeds, documents_alone = (np.array(found) < 0.05).mean(axis=0)
    return float(with_seeds), float(documents_alone)


def main() -> int:
    trials = int(sys.argv[1]) if len(sys.argv) > 1 else 2000
    found = {scenario: rates(scenario, trials) for scenario in SCENARIOS}
    rows: list[list[Cell]] = [[scenario.name, *map(percent, own)] for scenario, own in found.items()]
    print(
        Table(f"Percent of {trials:,} trials with p < 0.05", ("Scenario", "--seeds", "Documents alone"), rows)
    )
    return int(any(with_seeds < 0.9 if s.gap else with_seeds > 0.09 for s, (with_seeds, _) in found.items()))


if __name__ == "__main__":
    sys.exit(main())
