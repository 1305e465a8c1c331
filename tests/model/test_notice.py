import dataclasses
import pickle

import pytest

import nereval
from nereval.model.notice import Notice, reported, summed


def said(notices):
    return [(notice.message, notice.count) for notice in notices]


def test_a_message_that_is_a_part_of_another_is_kept():
    notices = [
        Notice("skipped-record", "Blank rows were left out."),
        Notice("skipped-record", "rows were left out."),
    ]
    assert said(reported(notices)) == [("Blank rows were left out. rows were left out.", 2)]


def test_merged_notices_merge_again_with_each_message_once():
    a, b, c = (Notice("skipped-record", message) for message in ("A.", "B.", "C."))
    [ab], [bc] = summed([a, b]), summed([b, c])
    assert said(summed([ab, bc])) == [("A. B. C.", 4)]
    assert said(reported([pickle.loads(pickle.dumps(ab)), b, a])) == [("A. B.", 2)]


def test_an_edited_message_is_reported_as_it_is_now():
    [merged] = summed([Notice("skipped-record", "A."), Notice("skipped-record", "B.")])
    merged.message = "Checked."
    assert said(reported([merged])) == [("Checked.", 2)]


def test_a_notice_shows_only_its_five_fields():
    result = nereval.score([["B-X"]], [["B-X"]], ignore_type="Y")
    keys = ["code", "message", "count", "file", "places"]
    assert list(result.to_dict()["notices"][0]) == list(dataclasses.asdict(result.notices[0])) == keys


@pytest.mark.parametrize("through_pickle", [False, True])
def test_options_are_told_apart_whatever_their_values_say(through_pickle):
    total = nereval.Accumulator(ignore_type=["un changed", "un changed too"])
    total.update([["B-X"]], [["B-X"]])
    if through_pickle:
        total = pickle.loads(pickle.dumps(total))
    total.update([(0, 0, 1, "un changed too"), (0, 1, 2, "X")], [(0, 1, 2, "X")])
    [notice] = total.compute().notices
    assert notice.message == """ignore_type="un changed" changed nothing. The types are 'X'."""
