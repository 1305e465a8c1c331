"""`score`'s interval is that of `compare`."""

import pytest

import nereval
from tests.helpers import FIXTURES, notices

GOLD, RUN = FIXTURES / "gold.jsonl", FIXTURES / "run.jsonl"


@pytest.mark.parametrize("options", [{}, {"trials": 300, "seed": 7}, {"resample_by": "year"}])
def test_it_is_the_interval_of_compare(options):
    report = nereval.score(GOLD, RUN, measures=["ner", "partial", "char"], interval=True, **options)
    for name, own in report.measures.items():
        compared = nereval.compare(GOLD, {"run": RUN}, measures=name, **options)
        assert own.interval == compared.runs[0].interval
        assert (report.resampling.unit, report.resampling.units) == (compared.unit, compared.units)
    assert "unused-option" not in notices(report)


def test_every_form_has_it():
    report = nereval.score(GOLD, RUN, interval=True, trials=300)
    low, high = report["ner"].interval
    assert f"{100 * low:.2f} to {100 * high:.2f}" in str(report)
    assert report.records().rows[-1][-2:] == [low, high]
    assert report.to_flat()["ner/low"] == low
    assert "|unit:document|trials:300|seed:0|" in report.signature


def test_settings_of_the_resampling_need_an_interval():
    report = nereval.score(GOLD, RUN, trials=300, seed=1)
    assert (report["ner"].interval, notices(report)["unused-option"]) == (None, 2)


def test_a_measure_that_does_not_add_up_has_none():
    with pytest.raises(nereval.InputError, match="does not add up"):
        nereval.score(GOLD, RUN, measures="surface", interval=True)


@pytest.mark.parametrize("keyword", ["interval", "calibration"])
def test_duckdb_refuses(keyword):
    with pytest.raises(nereval.InputError, match=keyword):
        nereval.score(GOLD, RUN, engine="duckdb", **{keyword: True})
