"""`score` against a stored result, and the gates in a project's settings."""

import json
import math

import pytest

import nereval
from tests.helpers import FIXTURES

GOLD = [(0, 2 * n, 2 * n + 1, "PER" if n < 8 else "LOC") for n in range(10)]


def found(right):
    """A run whose F1 is a tenth of `right`."""
    return GOLD[:right] + [(0, 50 + n, 51 + n, "PER") for n in range(10 - right)]


def against(old, new, **options):
    return nereval.score(GOLD, new, baseline=nereval.score(GOLD, old), **options)


@pytest.fixture
def project(write, tmp_path, monkeypatch, cli):
    for name, spans in {"g": GOLD, "p": GOLD[:8]}.items():
        write(f"{name}.jsonl", [dict(zip(("docid", "start", "end", "type"), s, strict=True)) for s in spans])
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ci").mkdir()
    cli("score", "g.jsonl", "g.jsonl", "-o", "ci/last.json")


@pytest.mark.parametrize(("limit", "passed"), [(0.1, True), ("0.1", True), (0.099999, False), (0, False)])
def test_a_drop_of_exactly_the_limit_passes(limit, passed):
    report = against(found(8), found(7), max_drop=limit)
    assert (report.passed, report.baseline.difference) == (passed, pytest.approx(-0.1))


@pytest.mark.parametrize("options", [{}, {"ignore_type": "LOC"}, {"zero_division": math.nan}])
@pytest.mark.parametrize("limit", ["LOC=0.5", "*=0.5", {"*": 1}])
def test_a_lost_type_fails(limit, options):
    report = against(GOLD, GOLD[:8], max_drop=limit, **options)
    assert [gate.condition[:4] for gate in report.gates if not gate.passed] == ["LOC."]
    assert report.baseline.per_type_difference == {"LOC": -1, "PER": 0}


def test_a_types_own_limit_replaces_that_for_every_type():
    assert against(GOLD, GOLD[:8], max_drop=["*=0", "LOC=1"]).passed
    assert not against(GOLD, GOLD[1:], max_drop=["*=0.5", "PER=0"]).passed


@pytest.mark.parametrize(
    ("limit", "said"),
    [
        ("PERS=0.1", "neither result has the type 'PERS'"),
        ("=0.1", "neither result has the type ''"),
        (5, "fraction of 1"),
        (-0.1, "fraction of 1"),
        ("nan", "fraction of 1"),
        (True, "fraction of 1"),
        ("PER", "fraction of 1"),
        ([0.1, 0.2], "two limits"),
    ],
)
def test_a_limit_that_holds_nothing_is_an_error(limit, said):
    with pytest.raises(nereval.InputError, match=said):
        against(GOLD, GOLD, max_drop=limit)


def test_what_cannot_be_a_baseline():
    untyped = nereval.score(GOLD, GOLD, measures="mention")
    refused = {
        "needs a baseline": {"max_drop": 0},
        "other gold": {"baseline": nereval.score(GOLD[1:], GOLD)},
        "no score under ner": {"baseline": untyped},
        "no scores by type": {"baseline": untyped, "measures": "mention", "max_drop": "*=0"},
        "of the kind 'errors'": {"baseline": nereval.errors(GOLD, GOLD)},
        "this is not a result": {"baseline": {"f1": 1}},
        "which is not a result": {"baseline": 0.9},
        r"gold\.jsonl, line 2: this is not a result": {"baseline": FIXTURES / "gold.jsonl"},
    }
    for said, options in refused.items():
        with pytest.raises(nereval.InputError, match=said):
            nereval.score(GOLD, GOLD, **options)


def test_a_result_of_the_first_release_is_a_baseline():
    path = FIXTURES / "release-1.0" / "results" / "score.json"
    report = nereval.score(
        FIXTURES / "gold.jsonl", FIXTURES / "run.jsonl", baseline=path, max_drop=[0, "*=0"]
    )
    assert (report.passed, report.baseline.difference) == (True, 0)


def test_the_settings_that_differ_are_shown():
    old = nereval.score(GOLD, GOLD, measures=["mention", "ner"], beta=2)
    report = nereval.score(GOLD, GOLD, baseline=old.to_dict(), pred_map_type={"LOC": "a|b"})
    assert [tuple(dict(one).values()) for one in report.baseline.settings if one.name != "measures"] == [
        ("beta", "2", None),
        ("pred-map-type", None, 'LOC="a|b"'),
    ]
    assert "pred-map-type" in str(report).partition("Settings that differ")[2]
    assert "The support was 10 and is 8" in str(against(GOLD, GOLD, ignore_type="LOC"))


def test_a_file_with_both_columns_is_compared_by_support(write):
    old = nereval.score(write("old.conll", "Ada B-PER B-PER\nOslo B-LOC B-LOC\n"))
    report = nereval.score(write("new.conll", "Ada B-PER B-PER\nOslo B-LOC O\n"), baseline=old)
    assert (report.baseline.gold_compared_by, report.baseline.per_type_difference["LOC"]) == ("support", -1)
    with pytest.raises(nereval.InputError, match="other gold"):
        nereval.score(write("other.conll", "Ada B-PER B-PER\nOslo B-ORG O\n"), baseline=old)


@pytest.mark.parametrize("engine", ["python", "duckdb"])
def test_the_command(project, cli, engine):
    command = "score", "g.jsonl", "p.jsonl", "--baseline", "ci/last.json", "--engine", engine
    done = cli(*command, "--max-drop", "*=0.05", "-o", "new.json")
    assert (done.status, "LOC.f1>=baseline-0.05 does not hold: F1 fell from 1 to 0" in done.err) == (1, True)
    with open("new.json") as file:
        assert nereval.load_result("new.json").to_dict() == json.load(file)
    assert "ner,difference type,LOC,,,-1" in cli(*command, "--as", "csv").out
    assert "| LOC | 100.00 | 0.00 | -100.00 |" in cli(*command, "--as", "markdown").out
    assert cli(*command, "-o", "ci/last.json").status == 2


@pytest.mark.parametrize(
    ("setting", "flag"),
    [
        ('baseline = "last.json"\nmax_drop = 0.01', "--max-drop=0.2"),
        ('baseline = "last.json"\nmax-drop = { LOC = 0.5 }', "--no-baseline"),
        ("fail_under = 0.9", "--fail-under=0"),
        ('require = "LOC.recall>=0.5"', "--require=f1>=0.5"),
    ],
)
def test_a_gate_in_the_settings_is_for_score_alone(project, cli, write, setting, flag):
    write("ci/s.toml", setting)
    files = "g.jsonl", "p.jsonl", "--config", "ci/s.toml"
    assert (cli("score", *files).status, cli("score", *files, flag).status) == (1, 0)
    assert not nereval.score("g.jsonl", "p.jsonl", config="ci/s.toml").passed
    assert [cli(command, *files).status for command in ("compare", "errors", "agree")] == [0, 0, 0]
    assert nereval.Accumulator(config="ci/s.toml")


def test_fail_on_in_the_settings_is_for_every_command(project, cli, write):
    write("nereval.toml", 'fail_on = "duplicate-span"')
    write("twice.jsonl", [{"docid": 0, "start": 0, "end": 1, "type": "PER"}] * 2)
    assert [cli(command, "g.jsonl", "twice.jsonl").status for command in ("score", "check")] == [1, 1]
    assert cli("check", "twice.jsonl", "--fail-on", "split-word").status == 0
    assert nereval.check("twice.jsonl", config="nereval.toml").passed


@pytest.mark.parametrize(
    "setting", ["max_drop = 5", 'fail_under = "high"', 'fail_on = ["typo"]', "require = 1", "baseline = 1"]
)
def test_a_bad_gate_names_the_settings(project, cli, write, setting):
    write("nereval.toml", setting)
    done = cli("score", "g.jsonl", "p.jsonl")
    assert (done.status, "error: nereval.toml" in done.err) == (2, True)


def test_a_run_on_fewer_common_documents_is_on_other_gold():
    gold = [{"id": docid, "text": "a", "spans": [[0, 1, "X"]]} for docid in "ab"]
    stored = nereval.score(gold, gold, documents="common")
    assert nereval.score(gold, gold, documents="common", baseline=stored, max_drop=0).passed
    with pytest.raises(nereval.InputError, match="another part of gold: its support is 2, and this gold's 1"):
        nereval.score(gold, gold[:1], documents="common", baseline=stored, max_drop=0)
    assert not nereval.score(gold, gold[:1], documents="gold", baseline=stored, max_drop=0).passed


@pytest.mark.parametrize(
    ("shared", "is_named"), [("[tool.nereval]\nfail_under = 0.9", True), ("[tool.x]", False)]
)
@pytest.mark.parametrize("own", ["", 'measures = ["ner"]'])
def test_settings_that_are_passed_over_are_named(project, cli, tmp_path, own, shared, is_named):
    (tmp_path / "nereval.toml").write_text(own)
    (tmp_path / "pyproject.toml").write_text(shared)
    status, _, errors = cli("score", "g.jsonl", "p.jsonl")
    assert (status, "pyproject.toml" in errors) == (0, is_named)
