import unicodedata

import pytest

import nereval
from tests.slices.test_slicer import linked

GOLD = linked("Paris=90", "Bath=84")


def supports(gold, train, field, **options):
    report = nereval.score(gold, gold, measures="link", by=field, train=train, **options)
    found = {value: own.support for value, own in report["link"].by[field].items() if own.support}
    return found, [notice.code for notice in report.notices]


def rows(text=None, docid="d"):
    return [{"docid": docid, "start": 0, "end": 5, "entity_id": "90", "text": text}]


@pytest.mark.parametrize(("field", "value"), [("train:entity", "seen"), ("train:link", "usual")])
def test_ids_from_a_column_of_floats(field, value):
    floats = linked("Paris=90.0", "Bath=84.0")
    assert supports(GOLD, floats, field) == supports(floats, GOLD, field) == ({value: 2}, ["realigned"])


def test_training_without_any_of_golds_ids():
    train = linked("Paris=Paris")
    assert supports(GOLD, train, "train:entity") == ({"unseen": 2}, ["likely-id-mismatch"])
    assert supports(GOLD, train, "train:entity", map_ids={"Paris": "90"}) == ({"seen": 1, "unseen": 1}, [])
    assert supports(GOLD, train, "train:string")[1] == []


def test_training_that_is_numbered_as_gold_is():
    texts = [{"docid": "d", "text": "Paris Bath "}, {"docid": "t", "text": "Tokyo"}]
    assert supports(GOLD, rows(), "train:string", texts=texts)[1] == ["duplicate-document"]
    assert supports(GOLD, rows(), "train:entity", texts=texts)[1] == []
    for train in (rows("Tokyo"), rows(docid="t"), linked("Tokyo=90")):
        assert supports(GOLD, train, "train:string", texts=texts) == ({"unseen": 2}, [])


def test_options_that_change_bounds_act_on_training():
    parts = linked("New=60", "York=60")
    assert supports(parts, parts, "train:string", merge_adjacent=True) == ({"seen": 1}, [])
    assert supports(GOLD, rows("Paris", "t"), "train:string", merge_adjacent=True)[1] == ["unused-option"]
    spaced = [{"id": "t", "text": "Paris is", "spans": [{"start": 0, "end": 6, "entity_id": "90"}]}]
    assert supports(GOLD, spaced, "train:string", trim=True) == ({"seen": 1, "unseen": 1}, [])


def test_options_that_choose_what_is_scored_take_nothing_from_training():
    gold = [rows("Paris")[0] | {"type": "LOC", "votes": 3}]
    train = [rows("Paris")[0] | {"type": "PER", "votes": 1}]
    assert supports(gold, train, "train:string", only_type="LOC", min_votes=2) == ({"seen": 1}, [])


def test_strings_in_another_normal_form():
    train = linked(unicodedata.normalize("NFD", "José=1"))
    assert supports(linked("José=1"), train, "train:string") == ({"seen": 1}, [])
