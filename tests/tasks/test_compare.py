import shutil

import pytest

import nereval
from nereval import InputError
from tests.helpers import FIXTURES, conll, counts, notices

GOLD = [{"docid": n, "site": n % 4, "spans": [[0, 3, "X"]] * (n < 40)} for n in range(50)]
RUNS = {
    name: [(n, 0, 3, "X") for n in found]
    for name, found in {"a": range(36), "b": range(2, 37), "c": range(5)}.items()
}


def test_verdicts():
    result = nereval.compare(GOLD, RUNS)
    assert [result.verdict(name) for name in "abc"] == ["highest F1", "too close to call", "clearly worse"]
    assert (result.unit, result.units, result.pairs[0].only_a, result.pairs[0].only_b) == (
        "document",
        50,
        2,
        1,
    )


def test_a_baseline_keeps_its_own_pairs():
    result = nereval.compare(GOLD, RUNS, baseline="b")
    assert ([(pair.a, pair.b) for pair in result.pairs], result.regressions) == (
        [("a", "b"), ("b", "c")],
        ["c"],
    )
    assert nereval.compare(GOLD, RUNS, baseline="c").regressions == []


def test_the_order_of_runs_changes_nothing():
    one, other = (nereval.compare(GOLD, runs) for runs in (RUNS, dict(reversed(RUNS.items()))))
    assert one.model_dump(exclude={"inputs"}) == other.model_dump(exclude={"inputs"})


def test_units(write):
    assert nereval.compare(GOLD, RUNS, resample_by="site").units == 4
    assert nereval.compare(GOLD, RUNS | {"d": [(99, 0, 3, "X")]}).units == 51
    gold = write("g", conll("-DOCSTART-", "a/B-X", "b", "-DOCSTART-", "c/B-X"))
    assert (lambda r: (r.unit, r.units))(nereval.compare(gold, [gold])) == ("article", 2)


def test_common_documents_are_common_to_all_runs():
    result = nereval.compare(GOLD, {"a": GOLD[:30], "b": GOLD[10:]}, documents="common")
    assert [counts(run) for run in result.runs] == [(20, 0, 0)] * 2


def test_runs_in_different_units_find_the_same_entities():
    formats = FIXTURES / "formats"
    [pair] = nereval.compare(
        formats / "tags.conll", [formats / "tagged.jsonl", formats / "pipeline.jsonl"]
    ).pairs
    assert (pair.only_a, pair.only_b, pair.p) == (0, 0, 1)


def test_few_trials():
    assert notices(nereval.compare(GOLD, RUNS, trials=50)) == {"few-trials": 1}


@pytest.mark.parametrize(
    ("runs", "options", "cause"),
    [
        (["a/x.jsonl", "b/x.txt"], {}, "NAME=PATH"),
        (RUNS, {"baseline": "z"}, "no run"),
        (RUNS, {"measures": "surface"}, "add up"),
        (RUNS, {"trials": 0}, "`trials`"),
    ],
)
def test_refusals(runs, options, cause):
    with pytest.raises(InputError, match=cause):
        nereval.compare(GOLD, runs, **options)


@pytest.fixture
def plan(tmp_path):
    return shutil.copytree(FIXTURES / "tweetnerd", tmp_path / "b") / "benchmark.toml"


def test_a_benchmark_cell_is_a_score(plan):
    cells = nereval.benchmark(plan).cells
    assert len(cells) == 12
    for cell in cells:
        run = (
            plan.parent
            / "runs"
            / ("eager.jsonl" if cell.system == "eager" else f"careful.{cell.split}.jsonl")
        )
        options = {"documents": "gold", "pred_offsets": "char", "texts": plan.parent / "texts.jsonl"}
        assert (
            cell.micro
            == nereval.score(
                plan.parent / "gold" / f"{cell.split}.tsv", run, measures=cell.measure, **options
            ).micro
        )


@pytest.mark.parametrize("shared", [False, True])
def test_a_lacking_split_is_an_error_or_a_dash(plan, shared):
    runs = plan.parent / "runs"
    if shared:
        shutil.copy(runs / "careful.OOD.jsonl", runs / "eager.jsonl")
    else:
        (runs / "careful.Academic.jsonl").unlink()
    with pytest.raises(InputError, match="lacks the split 'Academic'"):
        nereval.benchmark(plan)
    plan.write_text("allow_missing = true\n" + plan.read_text())
    result = nereval.benchmark(plan)
    assert {(c.system, c.split) for c in result.cells if c.micro is None} == {
        ("eager" if shared else "careful", "Academic")
    }
    assert "-" in [str(cell) for row in result.tables()[0].rows for cell in row]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("measures =", "measure =", "Did you mean measures"),
        ("documents", "documets", "no option"),
        ("entity_match", "entity_mach", "no measure"),
        ("gold/Academic", "gold/A", "does not exist"),
        ("[splits]", "[splits", "line 6"),
    ],
)
def test_the_file_is_checked_before_any_scoring(plan, old, new, cause):
    plan.write_text(plan.read_text().replace(old, new))
    (plan.parent / "gold" / "OOD.tsv").write_text("broken")
    with pytest.raises(InputError, match=cause):
        nereval.benchmark(plan)


def test_resampling_keeps_partial_credit():
    gold, run = ([(d, 0, end) for d in range(5)] for end in (4, 2))
    assert nereval.compare(gold, {"run": run}, measures="partial", trials=20).runs[0].interval == (0.5, 0.5)


def test_what_only_one_run_found_is_counted_across_units():
    gold = [{"id": "d", "text": "🎉 Ada", "offsets": "utf16", "spans": [[3, 6, "X"]]}]
    runs = {
        unit: [{"id": "d", "offsets": unit, "spans": [[a, a + 3, "X"]]}]
        for unit, a in (("utf16", 3), ("byte", 5))
    }
    [pair] = nereval.compare(gold, runs, trials=20).pairs
    assert (pair.only_a, pair.only_b) == (0, 0)


def test_a_notice_about_gold_counts_once_however_many_runs():
    gold = [(0, 0, 3, "X"), (0, 0, 3, "X"), (1, 0, 3, "X")]
    result = nereval.compare(gold, dict.fromkeys("abc", gold[1:]))
    assert [(notice.code, notice.count) for notice in result.notices] == [("duplicate-span", 1)]
