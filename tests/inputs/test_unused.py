"""An option that has nothing to act on says so, and one that acts stays quiet."""

import pytest

import nereval
from tests.helpers import conll, counts, notices

LINKED = [["d", 0, 3, "PER", "Q1"], ["d", 4, 8, "LOC", "wd:Q2"], ["d", 9, 10, "LOC", "Q2"]]
TAGS = [["B-PER", "O"]]
STRINGS = [{"id": "d", "text": "Ada left", "spans": [["Ada", "PER"]]}]
PIECES = [[{"entity": "LABEL_1", "index": 1, "start": 0, "end": 3}]]
RANKED = [{"docid": "d", "start": 0, "end": 3, "entity_id": "Q7", "candidates": ["Q7", "Q1"]}]
CASES = [
    ({"map_ids": {"Q8": "Q9"}}, LINKED, None),
    ({"map_ids": {"Q2": "Q9"}}, TAGS, LINKED),
    ({"nil": "Q2"}, LINKED[:1], LINKED),
    ({"no_default_nil": True}, TAGS, LINKED),
    ({"map_tag": {"X": "O"}}, TAGS, [["B-PER", "X"]]),
    ({"map_tag": {"LABEL_1": "B-PER"}}, LINKED, PIECES),
    ({"tag_names": "O,B-PER"}, LINKED, PIECES),
    ({"scheme": "BIO"}, LINKED, TAGS),
    ({"pred_scheme": "BIO"}, LINKED, TAGS),
    ({"repair": "discard"}, LINKED, TAGS),
    ({"pred_end": "inclusive"}, TAGS, LINKED),
    ({"gold_offsets": "byte"}, TAGS, LINKED),
    ({"min_iou": 0.5}, LINKED, None),
    ({"at": [1, 5]}, LINKED, RANKED),
]


@pytest.mark.parametrize(
    ("options", "idle", "busy"), CASES, ids=lambda value: next(iter(value)) if isinstance(value, dict) else ""
)
def test_an_option_is_named_only_where_it_can_do_nothing(options, idle, busy):
    [said] = [n.message for n in nereval.score(idle, idle, **options).notices if n.code == "unused-option"]
    assert next(iter(options)) in said
    if busy:
        assert "unused-option" not in notices(nereval.score(busy, busy, **options))


def test_options_for_strings_overlap_and_tag_files(write):
    gold = [STRINGS[0] | {"spans": [[0, 3, "PER"]]}]
    assert notices(nereval.score(gold, gold, occurrences="all")) == {"unused-option": 1}
    assert notices(nereval.score(gold, STRINGS, occurrences="all", measures="overlap", min_iou=0.5)) == {}
    assert notices(nereval.score_tokens(TAGS, TAGS, min_iou=0.5, normalize=True)) == {"unused-option": 2}
    path = write("f", conll("Ada/B-PER left/0"))
    assert notices(nereval.score(path, path, map_tag={"0": "O", "<PAD>": "O"})) == {"unused-option": 1}


@pytest.mark.parametrize("engine", ["python", "duckdb"])
def test_a_map_says_how_many_ids_it_changed(write, engine):
    gold, run = write("g.jsonl", LINKED[:1]), write("p.jsonl", LINKED)
    report = nereval.score(gold, run, map_ids={"Q2": "Q3"}, nil=["Q3", "Q4"], engine=engine)
    assert [given.mapped_ids for given in report.inputs] == [0, 2]
    assert "2 ids mapped" in str(report.inputs[1])
    [unused] = [notice for notice in report.notices if notice.code == "unused-option"]
    assert unused.count == 1 and "Q4" in unused.message


def test_a_threshold_names_the_predictions_without_a_score():
    run = [{"docid": "d", "start": a, "end": b, "type": kind} for _, a, b, kind, _ in LINKED]
    run[0]["score"] = 0.1
    gold = [span[:4] for span in LINKED]
    report = nereval.score(gold, run, min_score=0.5)
    assert (counts(report), notices(report)) == ((2, 0, 1), {"missing-score": 2})
    assert notices(nereval.score(gold, run, min_score={"PER": 0.5})) == {}
    assert notices(nereval.score(gold, run)) == {}
