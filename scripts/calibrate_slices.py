"""How often `compare --by` calls two runs different in some slice, in a seeded simulation.

    python scripts/calibrate_slices.py [TRIALS]

Each trial draws gold and its runs, and passes them to `nereval.compare`. An entity's popularity decides its
slice, and how easy it is. A document has a difficulty that all runs share, and one of each run's own, so a
run's errors cluster in documents. Unless a scenario has a gap, the runs are equally good in every slice.
"""

import math
import random
import sys
from typing import NamedTuple

import nereval
from nereval.model.display import Cell, Table, percent

_ENTITIES = 200


class Scenario(NamedTuple):
    name: str
    by: str = "entity:rank"
    edges: tuple[int, ...] = (5, 40)
    documents: int = 100
    runs: int = 2
    seeds: int = 1
    by_run: float = 0.5
    """The spread of a document's difficulty for one run, in log-odds."""
    gap: float = 0.0
    """How much better the first run is on the rarest entities, in log-odds."""


SCENARIOS = (
    Scenario("F1 in 3 slices"),
    Scenario("F1 in 8 slices", edges=(1, 3, 6, 12, 25, 50, 100)),
    Scenario("recall in 3 slices", by="span:rank"),
    Scenario("errors cluster in documents", by_run=3.0),
    Scenario("4 runs", runs=4),
    Scenario("20 documents", documents=20),
    Scenario("3 seeds each", seeds=3),
    Scenario("3 seeds each, 20 documents, 8 slices", seeds=3, documents=20, edges=(1, 3, 6, 12, 25, 50, 100)),
    Scenario("a true gap on rare entities", gap=2.5),
)
Spans = list[dict[str, object]]


def _gold(rng: random.Random, documents: int) -> list[list[int]]:
    """The rank of each entity in each document. Popular ones are mentioned more."""
    return [[int(_ENTITIES ** rng.random()) - 1 for _ in range(rng.randint(1, 6))] for _ in range(documents)]


def _span(document: int, place: int, rank: int) -> dict[str, object]:
    return {
        "docid": document,
        "start": 2 * place,
        "end": 2 * place + 1,
        "entity_id": f"Q{rank}",
        "rank": rank,
    }


def _run(rng: random.Random, gold: list[list[int]], ease: list[float], gap: float) -> Spans:
    """A link that is lost is missed, or else goes to another entity."""
    spans = []
    for document, ranks in enumerate(gold):
        for place, rank in enumerate(ranks):
            log_odds = ease[document] - rank / _ENTITIES + (gap if rank >= 40 else 0)
            if rng.random() < 1 / (1 + math.exp(-log_odds)):
                spans.append(_span(document, place, rank))
            elif rng.random() < 0.5:
                spans.append(_span(document, place, rng.randrange(_ENTITIES)))
    return spans


def _trial(rng: random.Random, scenario: Scenario) -> nereval.Comparison:
    gold = _gold(rng, scenario.documents)
    shared = [rng.gauss(1, 1) for _ in gold]
    systems = {}
    for number in range(scenario.runs):
        ease = [own + rng.gauss(0, scenario.by_run) for own in shared]
        gap = 0 if number else scenario.gap
        seeds = [_run(rng, gold, ease, gap) for _ in range(scenario.seeds)]
        systems[f"run {number}"] = seeds if scenario.seeds > 1 else seeds[0]
    return nereval.compare(
        [_span(document, *own) for document, ranks in enumerate(gold) for own in enumerate(ranks)],
        systems,
        seeds=scenario.seeds > 1,
        by=scenario.by,
        entities={f"Q{rank}": {"rank": rank} for rank in range(_ENTITIES)},
        bins={scenario.by: scenario.edges},
        trials=200 * math.comb(scenario.runs, 2) * (len(scenario.edges) + 1) // 3,
        seed=rng.randrange(10**6),
    )


def rates(scenario: Scenario, trials: int) -> tuple[float, float, float]:
    """The shares of trials with any adjusted p under 0.05 and with any p under it, and the share of tests."""
    rng = random.Random(0)
    found = [[pair for one in _trial(rng, scenario).slices for pair in one.pairs] for _ in range(trials)]
    adjusted = sum(any(pair.p_adjusted < 0.05 for pair in pairs) for pairs in found)
    unadjusted = sum(any(pair.p < 0.05 for pair in pairs) for pairs in found)
    single = sum(pair.p < 0.05 for pairs in found for pair in pairs)
    return adjusted / trials, unadjusted / trials, single / sum(map(len, found))


def main() -> int:
    trials = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    found = {scenario: rates(scenario, trials) for scenario in SCENARIOS}
    rows: list[list[Cell]] = [[scenario.name, *map(percent, own)] for scenario, own in found.items()]
    columns = ("Scenario", "Any adjusted p", "Any p", "One test's p")
    print(Table(f"Percent under 0.05 in {trials:,} trials", columns, rows))
    most = 0.05 + 3 * math.sqrt(0.05 * 0.95 / trials)
    return int(any(rate < 0.5 if scenario.gap else rate > most for scenario, (rate, _, _) in found.items()))


if __name__ == "__main__":
    sys.exit(main())
