import dataclasses
import subprocess
import sys

import pytest

import nereval
from nereval.model.arguments import flag_of
from nereval.options.schema import OPTIONS
from nereval.options.settings import Settings
from tests.helpers import ROOT, library

SCRIPT = """
import nereval
nereval.score("g", "p", min_score=0.5, map_type={"A": "B"}, only_type=["A"], repair="discard", texts={})
nereval.merge(["a", "b"], min_votes=2, trim=True)
nereval.report("g", ["p"], trials=10, nil="NA")
nereval.score("g", "p", min_scor=0.5)  # refused
nereval.compare("g", ["p"], repair=7)  # refused
nereval.read("g", map_type={"A": "B"})  # refused
nereval.Accumulator(pred_end="open")  # refused
corpus = nereval.Corpus([], [], "c", "char", [], "csv", numbered=True)
corpus.scheme = corpus.format
corpus.spnas  # refused
corpus.numbered = "yes"  # refused
nereval.Corpus(nubmered=True)  # refused
from nereval.options.settings import Settings
Settings.of({}).merge_adjacent
Settings.of({}).merge_adjacnet  # refused
nereval.score("g", "p", engine="duckdb")
nereval.score("g", "p", engine="duck")  # refused
nereval.errors("g", "p", classes=["missed", "type+boundary"])
nereval.errors("g", "p", classes="mised")  # refused
nereval.convert("g", to="label-studio", drop=["score"])
nereval.convert("g", to="connl")  # refused
nereval.convert("g", to="conll", drop="scores")  # refused
"""


def test_mypy_checks_a_users_keywords(write):
    library("mypy")
    command = [sys.executable, "-m", "mypy", write("user.py", SCRIPT), "--no-error-summary"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    found = {int(line.split(":")[1]) for line in done.stdout.splitlines() if ": error:" in line}
    assert found == {number for number, line in enumerate(SCRIPT.split("\n"), 1) if "refused" in line}


def test_settings_has_exactly_the_options_of_the_schema():
    fields = [field.name for field in dataclasses.fields(Settings)]
    assert fields == [*OPTIONS, "repair_was_given", "plain_labels"]


def test_settings_load_from_the_state_that_1_1_pickled():
    settings = Settings.__new__(Settings)
    settings.__setstate__({"_repair_given": True, "_plain_labels": False, "repair": "discard"})
    assert vars(settings) == vars(Settings.of({"repair": "discard"}))


def test_every_option_with_help_is_a_flag_and_is_documented(cli):
    shown, page = cli("score", "--help").out, (ROOT / "docs" / "cli.md").read_text(encoding="utf-8")
    flags = [flag_of(name) for name, option in OPTIONS.items() if option.help]
    assert flags and [flag for flag in flags if flag not in shown or flag not in page] == []


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"repair": 7}, "`repair`: Input should be 'conlleval'"),
        ({"min_iou": 1.5}, "`min_iou`: .*less than or equal to 1"),
        ({"min_votes": 0}, "`min_votes`: .*greater than or equal to 1"),
        ({"min_score": float("nan")}, "`min_score`: .*finite"),
        ({"only_type": " "}, "`only_type`"),
        ({"map_type": ["A=B", "A=C"]}, "given twice"),
        ({"field": "typ=x"}, "Did you mean type"),
        ({"tag_names": {0: "O", 2: "B"}}, "without gaps"),
        ({"measure": "ner"}, "Did you mean measures"),
        ({"min_scor": 1}, "Did you mean min_score"),
    ],
)
def test_a_bad_value_names_its_keyword(options, cause):
    with pytest.raises(nereval.InputError, match=f"(?s){cause}"):
        nereval.score([["B-X"]], [["B-X"]], **options)
