import json

import pytest

import nereval

GOLD = [{"docid": "d", "start": 0, "end": 5, "entity_id": "Q90"}]


def run_with(candidates, entity_id="Q90"):
    return [GOLD[0] | {"entity_id": entity_id, "candidates": candidates}]


@pytest.mark.parametrize(
    ("candidates", "cause"),
    [
        ([{"id": "Q90", "score": 1.2}, {"id": "Q1", "score": 8.4}], "distances"),
        ([["Q90", 1], ["Q1", 2]], "ranks"),
        (["Paris", "Paris_Hilton"], "titles"),
        ([{"id": 17, "wikidata_id": "Q90"}], "row numbers"),
    ],
)
def test_a_prediction_whose_id_is_not_its_first_candidate(candidates, cause):
    run = run_with(candidates)
    for result in (nereval.score(GOLD, run, at=1), nereval.errors(GOLD, run)):
        [found] = result.notices
        assert (found.code, found.count) == ("candidate-order", 1)
        assert cause in found.message
    assert not nereval.score(GOLD, run).notices


@pytest.mark.parametrize("entity_id", ["Q90", "NIL"])
def test_ids_with_the_best_first(entity_id):
    report = nereval.score(GOLD, run_with(["Q90", "Q1"], entity_id), at=1)
    assert (report.candidates.mrr, report.notices) == (1, [])


def test_elevants_candidates_follow_the_linkers_choice(tmp_path):
    article = {"id": 0, "text": "Paris is", "evaluation_span": [0, 8]}
    label = {"id": 0, "span": [0, 5], "entity_id": "Q90"}
    mention = {"span": [0, 5], "recognized_by": "x", "id": "Q95", "candidates": ["Q90", "Q91", "Q95"]}
    gold, run = tmp_path / "gold.jsonl", tmp_path / "run.jsonl"
    gold.write_text(json.dumps(article | {"labels": [label]}))
    run.write_text(json.dumps(article | {"entity_mentions": [mention]}))
    found = nereval.errors(gold, run)
    assert (found.stages["outranked"], found.notices) == (1, [])
    for options in ({}, {"field": {"candidates": "candidates"}}):
        report = nereval.score(gold, run, at=[1, 3], **options)
        assert report.candidates.recall_at == {1: 0, 3: 1}
        assert [notice.code for notice in report.notices] == ["candidate-order"]
    assert not any(span.candidates for span in nereval.read(run).spans)
