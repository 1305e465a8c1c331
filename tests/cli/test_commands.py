import json
import os
import pty
import subprocess
import sys

import pytest

import nereval
from nereval.cli.commands import COMMANDS
from tests.helpers import FIXTURES

GOLD, RUN, BASELINE, EXPORT = (
    FIXTURES / name for name in ("gold.jsonl", "run.jsonl", "baseline.jsonl", "export.json")
)
PROGRAM = [sys.executable, "-m", "nereval"]


def test_json_is_the_librarys(cli):
    done = cli("score", GOLD, RUN, "--json", "-m", "overlap", "--min-score", "0", "--map-type", "ORG=LOC")
    assert (
        done.json
        == nereval.score(GOLD, RUN, measures="overlap", min_score=0, map_type={"ORG": "LOC"}).to_dict()
    )


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_groups_and_an_example(cli, name):
    done = cli(name, "--help")
    assert done.status == 0 and f"Examples:\n  nereval {name}" in done.out and "Offsets" in done.out


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["score", GOLD, RUN, "--fail-under", "0.7"], 0),
        (["score", GOLD, RUN, "--fail-under", "0.71"], 1),
        (["tokens", GOLD, RUN, "--fail-under", "0.99"], 1),
        (["score", GOLD, RUN, "--fail-on", "any"], 0),
        (["score", GOLD, RUN, "--pred-shift", "1", "--fail-on", "likely-shift"], 1),
        (["compare", GOLD, RUN, BASELINE, "--baseline", "run", "--fail-if-worse"], 0),
        (["compare", GOLD, f"new={BASELINE}", f"old={GOLD}", "--baseline", "old", "--fail-if-worse"], 1),
        (["check", GOLD, "--against", RUN, BASELINE], 0),
        (["check", GOLD, "--gold-end", "inclusive"], 1),
    ],
)
def test_gates_still_print_the_result(cli, arguments, status):
    done = cli(*arguments, "--json")
    assert (done.status, done.json["schema"], "failed:" in done.err) == (status, 1, bool(status))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["score", GOLD, "nowhere"], "nowhere"),
        (["score", GOLD, RUN, "--mesure", "ner"], "--mesure"),
        (["score", GOLD, RUN, "--fail-on", "duplicate"], "duplicate-span"),
        (["score", GOLD, RUN, "--fail-under", "70"], "fraction"),
        (["score", GOLD, RUN, "--min-score", "nan"], "finite"),
        (["score", GOLD, RUN, "--json", "--as", "csv"], "two forms"),
        (["score", GOLD, RUN, "-o", "out.xlsx"], "--as"),
        (["score", GOLD, RUN, "-o", "no/folder/out.json"], "folder"),
        (["score", GOLD, RUN, "--plot", "out.gif"], ".svg"),
        (["score", "-", "-"], "twice"),
        (["compare", GOLD, RUN, BASELINE, "--fail-if-worse"], "--baseline"),
        (["report", GOLD, RUN, "-o", "out.json"], ".html"),
    ],
)
def test_bad_usage(cli, arguments, cause):
    done = cli(*arguments)
    assert (done.status, done.out, cause in done.err) == (2, "", True)


def test_output_files_are_whole_or_untouched(cli, write, tmp_path):
    target = write("out.json", "precious")
    target.chmod(0o640)
    assert cli("score", GOLD, write("bad", "{"), "-o", target).status == 2
    assert target.read_text() == "precious"
    assert cli("score", GOLD, RUN, "-o", target)[:2] == (0, "")
    assert (json.loads(target.read_text())["schema"], target.stat().st_mode & 0o777) == (1, 0o640)
    assert sorted(os.listdir(tmp_path)) == ["bad", "out.json"]


def test_an_input_is_never_overwritten(cli, write, tmp_path):
    run = write("runs/run.json", RUN.read_text())
    for arguments in (
        ["score", GOLD, run, "-o", run],
        ["compare", GOLD, f"a={run}", "-o", run],
        ["score", GOLD, tmp_path / "runs", "-o", run],
        ["score", GOLD, tmp_path / "runs" / "*", "-o", run],
        ["convert", run, run, "--to", "csv"],
        ["merge", GOLD, run, "--review", run],
    ):
        assert cli(*arguments).status == 2
    assert run.read_text() == RUN.read_text()


def test_merge_writes_gold_and_counts_the_rest(cli, tmp_path):
    done = cli("merge", EXPORT, "--review", tmp_path / "open.csv")
    assert (len(done.out.splitlines()), "no-majority (4)" in done.err) == (4, True)
    assert len((tmp_path / "open.csv").read_text().splitlines()) == 5
    assert cli("merge", EXPORT, "-o", tmp_path / "gold", "--json").json["no_majority"] == 4


def test_a_missing_extra_is_named_by_its_library(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "duckdb", None)
    assert "pip install duckdb" in cli("score", RUN, RUN, "--engine", "duckdb").err


def test_both_columns_from_standard_input_in_an_ascii_locale():
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = subprocess.run(
        [*PROGRAM, "score", "-"],
        input="a B-é B-é\n".encode(),
        capture_output=True,
        env=environment,
        check=True,
    )
    assert b"\\xe9" in done.stdout and b"100.00" in done.stdout


def on_terminal(*command, **variables):
    ours, theirs = pty.openpty()
    environment = (
        {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
        | {"TERM": "xterm"}
        | variables
    )
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        output = b""
        try:
            while chunk := os.read(ours, 4096):
                output += chunk
        except OSError:
            pass
    os.close(ours)
    return output.decode()


def with_progress_after(seconds):
    """The command, with a wait for the progress bar that does not depend on the machine's speed."""
    code = f"from nereval.cli import app, console; import sys; console._PATIENCE = {seconds}"
    return sys.executable, "-c", f"{code}; app.run(sys.argv[1:])"


def test_colour_only_on_a_terminal(cli):
    command = *with_progress_after(1e9), "score", GOLD, RUN
    assert "\x1b[" in on_terminal(*command)
    plain = on_terminal(*command, NO_COLOR="1")
    assert "70.59" in plain and "\x1b" not in plain + cli("score", GOLD, RUN).out


def test_progress_on_a_terminal():
    assert "Reading" in on_terminal(*with_progress_after(-1), "score", GOLD, RUN)


@pytest.mark.parametrize(
    ("command", "names"),
    [
        ("score", ["elevant-required", "label-studio", "BILOU", "latex", "duckdb"]),
        ("errors", ["type+boundary"]),
        ("convert", ["tweetnerd"]),
    ],
)
def test_help_lists_the_names_of_the_tables(cli, monkeypatch, command, names):
    monkeypatch.setenv("COLUMNS", "200")
    shown = cli(command, "--help").out
    assert [name for name in names if name not in shown] == []
    assert [name for name in ("formats", "schemes", "forms") if f"{{{name}}}" in shown] == []


def test_the_plot_of_a_score_says_that_it_has_no_slices(cli, tmp_path):
    pytest.importorskip("matplotlib")
    assert (
        "leaves the slices out" in cli("score", GOLD, RUN, "--by", "length", "--plot", tmp_path / "s.svg").err
    )
