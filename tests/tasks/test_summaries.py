"""`summary_only` leaves out only what the tables do not show."""

import pytest

import nereval
from tests.helpers import FIXTURES

GOLD, RUN, BASELINE = (FIXTURES / f"{name}.jsonl" for name in ("gold", "run", "baseline"))


@pytest.mark.parametrize(
    ("function", "inputs", "options", "listed"),
    [
        (nereval.errors, (GOLD, RUN), {"examples": 1}, "items"),
        (nereval.errors, (GOLD, RUN), {"examples": 3, "classes": "correct"}, "items"),
        (nereval.agree, ([GOLD, RUN, BASELINE],), {"examples": 2}, "disagreements"),
        (nereval.compare, (GOLD, [GOLD, RUN, BASELINE]), {"trials": 200}, "pairs"),
    ],
)
def test_the_tables_are_the_same(function, inputs, options, listed):
    whole, summary = function(*inputs, **options), function(*inputs, summary_only=True, **options)
    assert str(summary) == str(whole)
    assert 0 < len(getattr(summary, listed)) < len(getattr(whole, listed))


def test_json_and_csv_list_everything(cli):
    size = len(nereval.errors(GOLD, RUN).items)
    assert len(cli("errors", GOLD, RUN, "--examples", 1, "--json").json["items"]) == size
    assert len(cli("errors", GOLD, RUN, "--examples", 1, "--as", "csv").out.splitlines()) == size + 1
    assert len(cli("compare", GOLD, GOLD, RUN, BASELINE, "--json", "--trials", 99).json["pairs"]) == 3
