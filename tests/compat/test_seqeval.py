import inspect

import pytest
import seqeval.metrics
import seqeval.scheme
from hypothesis import given
from hypothesis import strategies as st

import nereval
from nereval.compat import seqeval as ours

LETTERS = {"IOB2": "BI", "IOBES": "BIES", "IOE2": "IE", "BILOU": "BILU"}
FUNCTIONS = ["precision_score", "recall_score", "f1_score"]


@st.composite
def sides(draw, letters):
    tag = st.sampled_from(
        ["O", "O", *(f"{letter}-{kind}" for letter in letters for kind in ("A", "long-type-name"))]
    )
    rows = draw(st.lists(st.lists(st.tuples(tag, tag), max_size=8), max_size=5))
    whole = [f"{letter}-A" for letter in {"BI": "BI", "IE": "IE"}.get(letters, letters[:3] + letters[3:])]
    return [[whole, *([pair[side] for pair in row] for row in rows)] for side in (0, 1)]


@pytest.mark.parametrize(
    ("name", "strict"),
    [("IOB2", False), ("IOBES", False), ("IOE2", False), *((name, True) for name in LETTERS)],
)
@given(data=st.data(), zero=st.sampled_from([0, 1]), digits=st.sampled_from([2, 4]))
def test_numbers_and_text(name, strict, data, zero, digits):
    gold, pred = data.draw(sides(LETTERS[name]))

    def both(function, **options):
        for module, schemes in ((ours, ours), (seqeval.metrics, seqeval.scheme)):
            mode = {"mode": "strict", "scheme": getattr(schemes, name)} if strict else {}
            yield getattr(module, function)(gold, pred, zero_division=zero, **mode, **options)

    for options in ({"digits": digits}, {"output_dict": True}):
        found, expected = both("classification_report", **options)
        assert found == expected
    average = data.draw(st.sampled_from([None, "micro", "macro", "weighted"]))
    found, expected = both(data.draw(st.sampled_from(FUNCTIONS)), average=average)
    assert found == pytest.approx(expected)
    assert ours.accuracy_score(gold, pred) == seqeval.metrics.accuracy_score(gold, pred)


@pytest.mark.filterwarnings("ignore:A rate is 0/0")
@pytest.mark.parametrize("name", ["IOB1", "IOE1"])
@given(data=st.data())
def test_strict_mode_is_the_cores(name, data):
    gold, pred = data.draw(sides({"IOB1": "BI", "IOE1": "IE"}[name]))
    expected = nereval.score(gold, pred, scheme=name, repair="discard").micro.f1
    assert ours.f1_score(gold, pred, mode="strict", scheme=getattr(ours, name)) == pytest.approx(expected)


@pytest.mark.parametrize("name", [*FUNCTIONS, "accuracy_score", "classification_report"])
def test_signatures(name):
    found, expected = (
        [(p.name, p.kind, p.default) for p in inspect.signature(getattr(m, name)).parameters.values()]
        for m in (ours, seqeval.metrics)
    )
    assert found == expected


def test_suffixes_and_untyped_tags():
    gold, pred = [["A-B", "A-I", "O", "B"]], [["A-B", "A-I", "A-B", "B"]]
    assert ours.classification_report(gold, pred, suffix=True) == seqeval.metrics.classification_report(
        gold, pred, suffix=True
    )


@pytest.mark.filterwarnings("ignore")
def test_where_seqeval_is_wrong():
    gold, pred = [["U-X", "U-X"]], [["B-X", "L-X"]]
    assert (ours.f1_score(gold, pred), seqeval.metrics.f1_score(gold, pred)) == (0, 1)
    for name, tags, entities in (("IOE1", "O E-X I-X", [2, 1]), ("IOB1", "I-Y O B-X I-X", [1, 2])):
        reports = (
            module.classification_report(
                [tags.split()], [tags.split()], mode="strict", scheme=getattr(schemes, name), output_dict=True
            )
            for module, schemes in ((ours, ours), (seqeval.metrics, seqeval.scheme))
        )
        assert [report["micro avg"]["support"] for report in reports] == entities
    gold = [["ORG", "O", "PER"]]
    assert list(ours.classification_report(gold, gold, output_dict=True))[:2] == ["ORG", "PER"]
    assert "ER" in seqeval.metrics.classification_report(gold, gold, output_dict=True)


def test_errors_and_warnings():
    with pytest.raises(ValueError, match="inconsistent"):
        ours.f1_score([["O"]], [["O", "O"]])
    with pytest.raises(TypeError):
        ours.f1_score(["O"], ["O"])
    with pytest.warns(ours.UndefinedMetricWarning):
        assert ours.precision_score([["B-X"]], [["O"]]) == 0
