import csv
import io
import json
import random
import runpy
from itertools import product

import numpy as np
import pytest

import nereval
from nereval.render.forms import FORMS
from nereval.stats.count_arrays import distinct_rows
from nereval.stats.resampling import holm
from tests.helpers import ROOT, counts, library, notices

GOLD = [
    {
        "docid": d,
        "part": "<a&b_>" if d % 2 else "even",
        "spans": [{"start": n, "end": n + 1, "first": n == 0} for n in range(3)],
    }
    for d in range(16)
]


def run(seed, share):
    rng = random.Random(seed)
    return [(d, n, n + 1) for d in range(16) for n in range(4) if rng.random() < share]


RUNS = {"good": run(0, 0.9), "fair": run(1, 0.6), "poor": run(2, 0.2)}


def test_a_slice_of_documents_is_compared_as_those_documents_alone_are():
    result = nereval.compare(GOLD, RUNS, by="part")
    [even] = [one for one in result.slices if one.value == "even"]
    alone = nereval.compare(GOLD[::2], RUNS, documents="gold")
    assert [(own.micro, own.interval) for own in even.runs] == [
        (own.micro, own.interval) for own in alone.runs
    ]
    for pair, whole in zip(even.pairs, alone.pairs, strict=True):
        assert (pair.a, pair.b, pair.p, pair.interval) == (whole.a, whole.b, whole.p, whole.interval)
    assert (even.support, even.units) == (24, 8)


def test_holm_is_over_all_of_a_fields_pairs_and_no_others():
    result = nereval.compare(GOLD, RUNS, by=["part", "span:first"])
    for field in ("part", "span:first"):
        pairs = [pair for one in result.slices if one.field == field for pair in one.pairs]
        assert len(pairs) == 6 and [pair.p_adjusted for pair in pairs] == holm([pair.p for pair in pairs])
    summary = nereval.compare(GOLD, RUNS, by=["part", "span:first"], summary_only=True)
    assert str(summary) == str(result) and len(summary.slices[0].pairs) == 2
    against = nereval.compare(GOLD, RUNS, by="part", baseline="poor")
    assert [[pair.b for pair in one.pairs] for one in against.slices] == [["poor", "poor"]] * 2


def test_recall_is_tested_as_trying_every_swap_does():
    runs = {name: RUNS[name] for name in ("good", "fair")}
    _, first = nereval.compare(GOLD, runs, by="span:first", trials=20_000).slices
    gaps = [gap for d in range(16) if (gap := ((d, 0, 1) in runs["good"]) - ((d, 0, 1) in runs["fair"]))]
    swapped = [abs(np.dot(signs, gaps)) >= abs(sum(gaps)) for signs in product((1, -1), repeat=len(gaps))]
    [pair] = first.pairs
    assert pair.difference == pytest.approx(abs(sum(gaps)) / 16) and first.runs[0].micro.f1 is None
    assert pair.p == pytest.approx(np.mean(swapped), abs=0.01)


def test_the_run_that_is_ahead_within_the_slice_comes_first_in_its_pair():
    gold = [(d, 0, 1) for d in range(30)]
    low, high = nereval.compare(
        gold, {"most": gold[:20], "rest": gold[20:]}, by="docid", bins="docid=20"
    ).slices
    assert [(pair.a, pair.difference) for pair in (*low.pairs, *high.pairs)] == [("most", 1), ("rest", 1)]
    assert high.against("rest", "most")[0] == 1 and low.against("rest", "most")[0] == -1


def test_seeds():
    systems = {"a": [run(0, 0.9), run(3, 0.8)], "b": [run(1, 0.5), run(2, 0.4)]}
    _, even = nereval.compare(GOLD, systems, seeds=True, by="part").slices
    alone = nereval.compare(GOLD[::2], systems, seeds=True, documents="gold")
    assert [own.mean for own in even.runs] == pytest.approx([own.seeds.mean for own in alone.runs])
    assert (even.pairs[0].p, counts(even.runs[0])) == (pytest.approx(alone.pairs[0].p), counts(alone.runs[0]))


def test_many_slices_need_more_trials_and_are_cut_in_tables():
    gold = [(d, 0, 1) for d in range(60)]
    result = nereval.compare(gold, {"a": gold, "b": gold[:9]}, by="docid", trials=100)
    assert notices(result)["few-trials"] == 1 and len(result.slices) == 60
    assert "50 largest of 60" in str(result) and len(result.records().rows) == 122


def test_a_training_set_alone_slices_by_string():
    gold = [{"text": "a b", "spans": [[0, 1], [2, 3]]}]
    result = nereval.compare(gold, {"run": gold}, train=[{"text": "b", "spans": [[0, 1]]}])
    assert [(one.field, one.value) for one in result.slices] == [
        ("train:string", "seen"),
        ("train:string", "unseen"),
    ]


def test_lengths_in_different_units_are_refused():
    gold = [{"docid": 0, "tokens": ["Ada", "sang"], "ner_tags": ["B-PER", "O"]}]
    spans = [{"docid": 0, "text": "Ada sang", "spans": [[0, 3, "PER"]]}]
    with pytest.raises(nereval.InputError, match="different units"):
        nereval.compare(gold, {"tags": gold, "spans": spans}, by="length")
    assert nereval.compare(gold, {"tags": gold, "spans": spans}).found.by_all == 1


def test_every_form(tmp_path):
    result = nereval.compare(GOLD, RUNS, by=["part", "span:first"])
    (tmp_path / "r.json").write_text(json.dumps(result.to_dict()))
    assert nereval.load_result(tmp_path / "r.json") == result
    assert r"\textless{}a\&b\_\textgreater{} & 24 & good" in FORMS["latex"](result)
    assert r"| \<a\&b\_\> | 24 | good" in FORMS["markdown"](result)
    last = list(csv.DictReader(io.StringIO(FORMS["csv"](result))))[-1]
    gap, pair = result.slices[-1].against("poor", "good")
    assert (last["field"], last["value"], last["run"], last["f1"]) == ("span:first", "true", "poor", "")
    assert (float(last["gap"]), float(last["p_adjusted"])) == (gap, pair.p_adjusted) and gap < 0
    assert result.to_flat()["good/mention/by/part/even/f1"] == result.slices[1].runs[0].micro.f1
    library("matplotlib")
    panels = nereval.plot(result, tmp_path / "slices.svg").axes
    assert [axes.get_title("left") for axes in panels] == ["mention by part", "mention by span:first"]
    assert panels[1].lines[-1].get_xdata() == [100 * result.slices[-1].runs[-1].rate]


def test_what_the_runs_find_together():
    found = {name: {span for span in spans if span[1] < 3} for name, spans in RUNS.items()}
    result = nereval.compare(GOLD, RUNS, trials=100)
    by_any, by_all = set.union(*found.values()), set.intersection(*found.values())
    assert dict(result.found) == {"support": 48, "by_any": len(by_any), "by_all": len(by_all)}
    for own in result.runs:
        assert own.alone == len(
            found[own.name].difference(*(found[name] for name in RUNS if name != own.name))
        )


def test_with_seeds_a_system_finds_what_most_of_them_do():
    gold = [(0, n, n + 1) for n in range(4)]
    result = nereval.compare(gold, {"a": [gold[:3], gold[:2], gold[:1]], "b": [gold[:1]]}, seeds=True)
    assert (dict(result.found), result.runs[0].alone) == ({"support": 4, "by_any": 2, "by_all": 1}, 1)


def test_small_whole_counts_are_grouped_as_any_others_are():
    units = np.random.default_rng(0).integers(-2, 3, (500, 4)).astype(float)
    (rows, copies), (halves, same_copies) = distinct_rows(units), distinct_rows(units / 2)
    assert (rows == 2 * halves).all() and (copies == same_copies).all()


def test_the_false_alarm_rate_is_kept():
    script = runpy.run_path(str(ROOT / "scripts" / "calibrate_slices.py"))
    scenario = script["Scenario"]("", documents=40, by_run=3.0)
    adjusted, unadjusted, single = script["rates"](scenario, 200)
    assert adjusted <= 0.08 < unadjusted and 0.02 < single < 0.075
    assert script["rates"](scenario._replace(by_run=0.0, documents=100, gap=4.0), 10)[0] >= 0.7
