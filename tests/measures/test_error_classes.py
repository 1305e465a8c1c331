"""Error classes follow the measure's own pairs."""

import pytest

import nereval
from nereval import Span


def sizes(found):
    return {kind: one.count for kind, one in found.classes.items() if one.count}


def test_a_type_error_pairs_with_the_span_that_has_its_id():
    gold = [Span("d", 0, 3, "PER", "Q1"), Span("d", 0, 3, "PER", "Q2")]
    [item] = nereval.errors(gold, [Span("d", 0, 3, "LOC", "Q2")], measures="nerd", classes="type").items
    assert item.gold.entity_id == "Q2"


def test_half_credit_is_a_boundary_error_that_gains_the_other_half():
    found = nereval.errors([("d", 0, 4), ("d", 6, 9)], [("d", 0, 2), ("d", 6, 9)], measures="partial")
    assert (sizes(found), found.micro.f1) == ({"correct": 1, "boundary": 1}, 0.75)
    assert found.classes["boundary"].f1_if_fixed == 1


def test_nil_spans_are_unscored_under_link():
    gold = [("d", 0, 3, "X", "Q1"), ("d", 4, 6, "X", "NIL"), ("d", 7, 9, "X", "NIL")]
    found = nereval.errors(gold, gold[:2], measures="link")
    assert (sizes(found), found.unscored) == ({"correct": 1}, 2)


def test_fixing_a_surface_form_that_was_also_invented():
    gold, run = (
        [{"id": "d", "text": "Ada Ada Bo", "spans": spans}] for spans in ([[0, 3, "X"]], [[4, 7, "X"]])
    )
    assert nereval.errors(gold, run, measures="surface").classes["missed"].f1_if_fixed == pytest.approx(1)


def test_spans_that_only_touch_are_two_disagreements():
    found = nereval.agree({"a": [("d", 0, 3, "X")], "b": [("d", 3, 6, "X")]})
    assert found.documents == {"d": 2}


def test_of_copies_the_one_with_the_highest_score_stays():
    run = [Span("d", 0, 3, "X", score=score) for score in (0.2, 0.9, 0.5)]
    assert nereval.score([("d", 0, 3, "X")], run, sweep=True)["ner"].sweep.best.threshold == 0.9
