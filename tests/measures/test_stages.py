"""The stage at which each link was lost."""

import pytest

import nereval
from nereval.measures.stages import STAGES


def span(start, end, entity_id, **more):
    return {"docid": "d", "start": start, "end": end, "type": "LOC", "entity_id": entity_id} | more


GOLD = [span(10, 20, "Q1")]
ELSEWHERE = span(50, 55, "Q9")


@pytest.mark.parametrize(
    ("pred", "stage"),
    [
        ([span(10, 20, "Q1", candidates=["Q2"])], "correct"),
        ([span(10, 20, "Q2"), span(10, 20, "Q1")], "correct"),
        ([span(10, 20, "Q1", type="ORG")], "correct"),
        ([span(0, 10, "Q1"), span(20, 25, "Q1"), span(10, 20, "Q1", docid="e")], "not_found"),
        ([span(19, 25, "Q1")], "other_bounds"),
        ([span(0, 30, "NIL")], "other_bounds"),
        ([span(10, 20, "NIL", candidates=["Q1"]), span(10, 15, "Q1")], "wrongly_nil"),
        ([span(10, 20, "Q2"), span(10, 20, "NIL")], "wrong_entity"),
        ([span(10, 20, "Q2", candidates=["Q2", "Q3"])], "not_retrieved"),
        ([span(10, 20, "Q2", candidates=["Q2", "Q1"])], "outranked"),
    ],
)
@pytest.mark.parametrize("measure", ["link", "link-all", "nerd"])
def test_the_first_stage_that_fits(pred, stage, measure):
    found = nereval.errors(GOLD, [*pred, ELSEWHERE], measures=measure, stages=stage)
    assert found.stages == dict.fromkeys(STAGES, 0) | {stage: 1}
    assert [(item.stage, item.gold.start) for item in found.items] == [(stage, 10)]


def test_an_overlap_is_correct_where_the_measure_says_so():
    assert nereval.errors(GOLD, [span(12, 20, "Q1")], measures="overlap-link").stages["correct"] == 1


def test_one_prediction_overlaps_two_spans():
    found = nereval.errors([*GOLD, span(21, 30, "Q2")], [span(10, 30, "Q1")], measures="link")
    assert found.stages["other_bounds"] == 2


def test_nil_and_optional_gold_have_no_stage():
    gold = [*GOLD, span(30, 35, "NIL"), span(40, 45, "Q2", optional=True)]
    assert sum(nereval.errors(gold, [ELSEWHERE], measures="link-all").stages.values()) == 1


def test_candidates_are_compared_as_ids_are():
    pred = [span(10, 20, "wd:Q2", candidates=["wd:Q2", "wd:Q1"])]
    assert nereval.errors(GOLD, pred, measures="link", strip_id_prefix="wd:").stages["outranked"] == 1


def test_the_table_and_the_csv_show_stages():
    found = nereval.errors(GOLD, [span(10, 20, "NIL"), ELSEWHERE], measures="link")
    assert "wrongly_nil        1  100.00" in str(found)
    assert found.records().columns[-1] == "stage"
    assert [row[-1] for row in found.records().rows] == ["wrongly_nil", None]


@pytest.mark.parametrize("measure", ["ner", "entity"])
def test_other_measures_have_no_stages(measure):
    assert nereval.errors(GOLD, GOLD, measures=measure).stages is None
    with pytest.raises(nereval.InputError, match="compares the ids of spans"):
        nereval.errors(GOLD, GOLD, measures=measure, stages="outranked")


def test_an_unknown_stage_is_refused():
    with pytest.raises(nereval.InputError, match="outranked"):
        nereval.errors(GOLD, GOLD, measures="link", stages="outrank")
