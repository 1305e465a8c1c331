import pytest

import nereval

TEXT = "Paris and London"
VIEWS = {"Q90": {"views": 5000}, "Q84": {"views": 50}}


def document(*spans):
    keys = ("start", "end", "type", "entity_id")
    return [{"id": "d", "text": TEXT, "spans": [dict(zip(keys, span, strict=False)) for span in spans]}]


GOLD = document((0, 5, "LOC", "Q90"), (10, 16, "LOC", "Q84"))


def sliced(run, measure, field, **options):
    slices = nereval.score(GOLD, run, measures=measure, by=field, **options)[measure].by[field]
    return {value: (own.tp, own.fp, own.fn) for value, own in slices.items()}


@pytest.mark.parametrize("measure", ["char", "char-mention", "covered"])
def test_a_matching_prediction_is_in_golds_slice(measure):
    run = document((0, 5, "LOC"), (10, 16, "LOC", "Q90"))
    result = nereval.compare(GOLD, {"run": run}, measures=measure, by="entity:views", entities=VIEWS)
    assert [(one.value, one.runs[0].micro.f1) for one in result.slices] == [("50", 1), ("5000", 1)]
    assert sliced(run, measure, "entity:views", entities=VIEWS) == sliced(
        GOLD, measure, "entity:views", entities=VIEWS
    )


def test_lengths():
    run = document((0, 5, "PER"), (6, 9, "LOC"), (10, 13, "LOC"))
    assert sliced(run, "char-mention", "length") == {"3": (0, 3, 0), "5": (5, 0, 0), "6": (3, 0, 3)}
    assert sliced(document((0, 4, "PER")), "char", "length")["4"] == (0, 4, 0)


def test_a_prediction_over_two_spans_goes_with_the_one_that_it_shares_most_with():
    slices = sliced(document((0, 12, "LOC")), "char", "length")
    assert list(slices) == ["5", "6"]
    assert [fp for _, fp, _ in slices.values()] == [5, 0]
