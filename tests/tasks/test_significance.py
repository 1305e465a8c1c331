"""`benchmark`'s marks on the systems that cannot be told from the best."""

import json

import pytest

import nereval
from nereval.render.forms import FORMS
from tests.helpers import library, notices

FOUND = {"gold": range(60), "best": range(50), "near": range(3, 51), "far": range(20), "twin": range(10, 60)}
VERDICTS = {"best": "highest F1", "near": "too close to call", "far": "clearly worse"}


@pytest.fixture
def run(tmp_path):
    for name, docids in FOUND.items():
        spans = [{"docid": docid, "start": 0, "end": 3, "entity_id": f"Q{docid}"} for docid in docids]
        (tmp_path / f"{name}.jsonl").write_text("".join(json.dumps(span) + "\n" for span in spans))

    def run(top="", task="", systems=VERDICTS, measures=("link",), **keywords):
        paths = ", ".join(f'{name} = "{name}.jsonl"' for name in systems)
        (tmp_path / "b.toml").write_text(
            f'{top}\n[splits]\ntest = "gold.jsonl"\n'
            f"[tasks.el]\n{task}\nmeasures = {list(measures)}\nsystems = {{ {paths} }}\n"
        )
        return nereval.benchmark(tmp_path / "b.toml", **{"trials": 500} | keywords)

    return run


def verdicts(result):
    return {cell.system: cell.verdict for cell in result.cells}


@pytest.mark.parametrize(
    "asked", [{"significance": True}, {"top": "significance = true"}, {"task": "significance = true"}]
)
def test_the_tests_are_those_of_compare(run, tmp_path, asked):
    result = run(**asked)
    runs = {name: tmp_path / f"{name}.jsonl" for name in VERDICTS}
    compared = nereval.compare(tmp_path / "gold.jsonl", runs, trials=500)
    assert verdicts(result) == VERDICTS == {name: compared.verdict(name) for name in runs}
    assert [(p.a, p.b, p.p_adjusted) for p in result.pairs] == [
        (p.a, p.b, p.p_adjusted) for p in compared.pairs
    ]
    assert "|alpha:0.05|" in result.signature


def test_nothing_is_marked_unless_asked(run):
    result = run(top="significance = true", task="significance = false", alpha=0.1)
    assert (result.pairs, result.alpha, notices(result)["unused-option"]) == ([], None, 1)
    assert "†" not in str(result)


@pytest.mark.parametrize(
    ("form", "cells", "legend"),
    [
        ("table", ["*90.91", "†88.89", " 50.00"], "† marks a system"),
        ("markdown", ["| **90.91** |", "| †88.89 |", "| 50.00 |"], "† marks a system"),
        ("latex", [r"& \textbf{90.91}", r"& $^\dagger$88.89", "& 50.00"], r"{\footnotesize The highest"),
        ("csv", list(VERDICTS.values()), ",verdict"),
    ],
)
def test_every_form_has_the_marks(run, form, cells, legend):
    text = FORMS[form](run(significance=True))
    assert [part for part in (*cells, legend) if part not in text] == []


def test_the_plot_has_the_marks(run):
    library("matplotlib")
    figure = nereval.plot(run(significance=True))
    dots = [line for line in figure.axes[0].lines if line.get_marker() == "o"]
    assert [dot.get_markerfacecolor() == "white" for dot in dots] == [False, False, True]
    assert len(figure.legends[0].texts) == 2


def test_alpha_decides(run):
    assert verdicts(run(significance=True, alpha=0.99))["near"] == "clearly worse"
    with pytest.raises(nereval.InputError, match="between 0 and 1"):
        run(significance=True, alpha=5)


def test_equal_systems_are_both_best(run):
    assert verdicts(run(systems=[*VERDICTS, "twin"], significance=True)) == VERDICTS | {"twin": "highest F1"}


def test_a_column_without_tests_is_named(run):
    assert "Not tested: b_cubed." in run(measures=["link", "b_cubed"], significance=True).tables()[0].notes[0]


def test_marks_that_say_nothing_get_a_notice(run):
    assert "few-trials" in notices(run(significance=True, trials=20))
    assert "unused-option" in notices(run(significance=True, systems=["best"]))
