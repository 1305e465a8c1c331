"""Systems with several training seeds, and ranking by macro F1."""

import runpy
from statistics import fmean, stdev

import numpy as np
import pytest
from scipy import stats

import nereval
from nereval import InputError
from nereval.render.forms import as_latex
from nereval.stats.resampling import Resampler
from nereval.stats.seeds import SystemTests
from nereval.stats.statistic import macro_f1, macro_f1_of_rates, micro_f1
from tests.helpers import FIXTURES, ROOT, notices

GOLD, SEEDS = FIXTURES / "gold.jsonl", FIXTURES / "seeds"
TESTS = SystemTests(Resampler(200, 0))


def test_seeds_that_are_alike_in_every_unit_give_welchs_test():
    def system(correct):
        return TESTS.system([np.tile([float(c), c, 100, 100], (30, 1)) for c in correct])

    a, b = [70, 72, 75], [60, 68, 66, 71, 58]
    welch = stats.ttest_ind(a, b, equal_var=False)
    assert TESTS.p_value(system(a), system(b)) == pytest.approx(welch.pvalue)
    bounds = np.array(welch.confidence_interval()) / 100
    assert TESTS.difference_interval(system(a), system(b)) == pytest.approx(bounds)


def test_seeds_that_are_alike_give_the_paired_t_test():
    a, b = np.random.default_rng(0).integers(0, 11, (2, 40))
    first, second = ([np.column_stack([c, c, [10] * 40, [10] * 40]).astype(float)] * 3 for c in (a, b))
    assert TESTS.p_value(TESTS.system(first), TESTS.system(second)) == pytest.approx(
        stats.ttest_rel(a, b).pvalue
    )


def test_the_simulation_is_calibrated():
    script = runpy.run_path(str(ROOT / "scripts" / "calibrate_seeds.py"))
    ours, documents_alone = script["rates"](
        script["Scenario"]("none", documents=300, spreads=(0.2, 0.2)), 200
    )
    assert 0.01 <= ours <= 0.09 < documents_alone
    assert script["rates"](script["Scenario"]("large", documents=300, gap=0.8), 50)[0] >= 0.9


@pytest.mark.parametrize("average", ["micro", "macro"])
def test_a_system_is_the_mean_of_its_seeds(average):
    result = nereval.compare(GOLD, [SEEDS / "large", f"{SEEDS}/small/*"], seeds=True, average=average)
    for run in result.runs:
        reports = [nereval.score(GOLD, file) for file in sorted((SEEDS / run.name).iterdir())]
        f1 = [getattr(report, average).f1 for report in reports]
        assert (run.seeds.f1, run.f1, run.seeds.sd) == (f1, fmean(f1), stdev(f1))
        assert run.micro.tp == sum(report.micro.tp for report in reports)
        assert run.interval[0] < run.f1 < run.interval[1]
    assert "seeds" in result.signature
    assert r"$\pm$" in as_latex(result)
    page = nereval.report(GOLD, [SEEDS / "large", SEEDS / "small"], seeds=True, average=average)
    assert str(result.runs[0].seeds.figure()) in page
    assert "median of its 3 seeds" in page


@pytest.mark.parametrize(("measure", "statistic"), [("ner", macro_f1), ("covered", macro_f1_of_rates)])
def test_what_is_resampled_is_the_macro_f1(measure, statistic):
    report = nereval.score(GOLD, FIXTURES / "run.jsonl", measures=measure, pred_map_type="ORG=OTHER")
    sums = np.array([[[s.tp, s.recall_tp, s.tp + s.fp, s.support] for s in report.per_type.values()]])
    assert statistic(sums.reshape(1, -1))[0] == pytest.approx(report.macro.f1)
    assert micro_f1(sums.sum(axis=1))[0] == pytest.approx(report.micro.f1)


def test_macro_f1_has_its_own_test():
    common, rare = (
        [(d, s, s + 1, kind) for d in range(n) for s in at]
        for kind, n, at in (("A", 40, (0, 1, 2, 3)), ("B", 12, (9,)))
    )
    runs = {"common": common, "both": common[12:] + rare}
    micro, macro = (nereval.compare(common + rare, runs, average=a, trials=500) for a in ("micro", "macro"))
    assert (macro.runs[0].name, macro.pairs[0].p < 0.05 < micro.pairs[0].p) == ("both", True)
    with pytest.raises(InputError, match="no types"):
        nereval.compare(common, runs, average="macro", measures="mention")


def test_one_seed_and_copies_are_named():
    spans = [(d, 0, 3, "PER") for d in range(20)]
    result = nereval.compare(spans, {"a": [spans[:15], spans[:15]], "b": [spans[:9]]}, seeds=True)
    assert {"single-seed", "identical-seeds"} <= notices(result).keys()
    assert result.runs[1].seeds.sd is None
    with pytest.raises(InputError, match="parts of a run"):
        nereval.compare(spans, {"a": [spans[:10], spans[10:]]}, seeds=True)
    with pytest.raises(InputError, match="twice"):
        nereval.compare(GOLD, [f"a={SEEDS}/large", f"a={SEEDS}/large/1.jsonl"], seeds=True)


def test_a_benchmark_has_the_numbers_of_compare(write):
    plan = f"""seeds = true
        [splits]
        one = '{GOLD}'
        two = '{FIXTURES}/run.jsonl'
        [tasks.t]
        measures = ["ner"]
        systems.large = '{SEEDS}/large'
        systems.small = ['{SEEDS}/small/1.jsonl', '{SEEDS}/small/[23].jsonl']"""
    found = nereval.benchmark(write("b.toml", plan))
    compared = nereval.compare(GOLD, [SEEDS / "large", SEEDS / "small"], seeds=True)
    assert (found.cells[0].seeds, found.cells[0].interval) == (
        compared.runs[0].seeds,
        compared.runs[0].interval,
    )
    assert found.pairs[0].p == compared.pairs[0].p
    assert found.means[0].f1 == fmean(cell.seeds.mean for cell in found.cells if cell.system == "large")


def test_what_else_lies_in_a_folder_of_seeds(write, tmp_path):
    spans = [{"docid": "a", "start": n, "end": n + 1, "type": "X"} for n in range(3)]
    for name, content in {
        "1.jsonl": spans[:1],
        "2.jsonl": spans[:2],
        "2.jsonl~": spans,
        "3.jsonl": "",
    }.items():
        write(f"a/{name}", content)
    result = nereval.compare(write("gold.jsonl", spans), [tmp_path / "a"], seeds=True)
    assert (result.runs[0].seeds.f1, notices(result)) == (
        [0.5, 0.8, 0],
        {"skipped-record": 1, "missing-document": 1},
    )
    with pytest.raises(InputError, match="this is gold"):
        nereval.compare(write("a/gold.jsonl", spans), [tmp_path / "a"], seeds=True)
