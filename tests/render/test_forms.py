import csv
import io

import pytest

import nereval
from nereval.model.display import Table, width_of
from nereval.render.forms import FORMS
from tests.helpers import FIXTURES


def report(kind):
    return nereval.score([("d", 0, 3, kind)], [("d", 5, 6, "other")])


@pytest.mark.parametrize(
    ("form", "kind", "expected"),
    [
        ("table", "\x1b[2J\u202eX", r"\x1b[2J\u202eX"),
        ("markdown", "<b>|*_a_b", r"\<b\>\|\*\_a_b"),
        ("latex", r"[a]_\input{x}%&", r"{[}a{]}\_\textbackslash{}input\{x\}\%\&"),
        ("csv", "=SUM(A1)", "'=SUM(A1)"),
    ],
)
def test_users_text_stays_text(form, kind, expected):
    assert expected in FORMS[form](report(kind))


def test_a_notebook_shows_text_as_text():
    html = report("<img src=x>")._repr_html_()
    assert "<table>" in html and "&lt;img" in html and "<img" not in html


def test_zero_over_zero_is_a_dash():
    assert ["X", "-", "0.00", "0.00"] in [line.split()[:4] for line in str(report("X")).splitlines()]


def test_wide_tables_are_split_and_never_cut():
    text = Table("", ["name", *(f"column{n}" for n in range(20))], [["北京", *range(1000, 1020)]]).text(80)
    assert max(map(width_of, text.splitlines())) <= 80
    assert all(f"{n:,}" in text for n in range(1000, 1020))


def results():
    gold, run = FIXTURES / "gold.jsonl", FIXTURES / "run.jsonl"
    tweets = FIXTURES / "tweetnerd"
    return [
        nereval.score(gold, run, by="year", train=FIXTURES / "train.conll"),
        nereval.score(gold, run, sweep=True),
        nereval.score(tweets / "gold" / "OOD.tsv", tweets / "runs" / "eager.jsonl", at=1),
        nereval.score_tokens(gold, run),
        nereval.score_tokens(["cat", "dog", "dog"], ["cat", "cat", "dog"]),
        nereval.score_tokens([["O"]], [["O"]]),
        nereval.compare(gold, [run, FIXTURES / "baseline.jsonl"], measures=["ner", "overlap"]),
        nereval.benchmark(tweets / "benchmark.toml"),
        nereval.errors(gold, run),
        nereval.errors(gold, gold),
        nereval.agree(FIXTURES / "export.json"),
    ]


def test_every_result_in_every_form():
    for result in [
        *results(),
        nereval.check(FIXTURES / "gold.jsonl", against=[FIXTURES / "run.jsonl"]),
        nereval.merge(FIXTURES / "export.json"),
    ]:
        assert (
            max(width_of(line) for line in FORMS["table"](result).splitlines() if "fixtures" not in line)
            <= 80
        )
        assert len({len(row) for row in csv.reader(io.StringIO(FORMS["csv"](result)))}) == 1
        assert (
            FORMS["latex"](result).count(r"\end{tabular}")
            == FORMS["markdown"](result).count("---: |\n") + FORMS["markdown"](result).count(":--- |\n")
            == len(result.tables())
        )


def test_every_plot(tmp_path):
    for number, result in enumerate(results()):
        suffix, magic = [(".png", b"\x89PNG"), (".svg", b"<?xml"), (".pdf", b"%PDF")][number % 3]
        assert nereval.plot(result, tmp_path / f"plot{suffix}").axes[0].has_data() or result.micro.f1 == 1
        assert (tmp_path / f"plot{suffix}").read_bytes().startswith(magic)


def test_the_landscape_marks_the_system():
    figure = nereval.plot(nereval.score_tokens(["a", "a", "a", "b"], ["a", "a", "b", "b"]))
    assert figure.axes[1].lines[0].get_xydata().tolist() == [[75, pytest.approx(200 / 3)]]


def test_a_plot_shows_dollars_as_text(tmp_path):
    nereval.plot(report(r"$\oops{$"), tmp_path / "plot.svg")
    assert r"$\oops{$" in (tmp_path / "plot.svg").read_text()
