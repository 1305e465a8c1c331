import numpy as np
import pytest
import seqeval.metrics
import seqeval.scheme
from hypothesis import given
from hypothesis import strategies as st

from nereval import InputError
from nereval.compat import evaluate

TAG = st.sampled_from(["O", "B-A", "I-A", "B-B", "I-B"])
GOLD, PRED = [["B-A", "I-A", "O"], ["B-B"], ["B-A"]], [["B-A", "O", "O"], ["B-B"], ["B-A"]]


@given(
    rows=st.lists(st.lists(st.tuples(TAG, TAG), max_size=6), max_size=4),
    mode=st.sampled_from([None, "strict"]),
    scheme=st.sampled_from([None, "IOB2"]),
    suffix=st.booleans(),
    zero=st.sampled_from([0, 1]),
)
def test_the_numbers_are_seqevals(rows, mode, scheme, suffix, zero):
    gold, pred = (
        [[pair[side][:: -1 if suffix else 1] for pair in row] for row in [[("B-A", "B-A")], *rows]]
        for side in (0, 1)
    )
    options = {"mode": mode, "suffix": suffix, "zero_division": zero}
    found = evaluate.load("seqeval").compute(predictions=pred, references=gold, scheme=scheme, **options)
    report = seqeval.metrics.classification_report(
        gold, pred, output_dict=True, scheme=scheme and seqeval.scheme.IOB2, **options
    )
    assert found.pop("overall_accuracy") == seqeval.metrics.accuracy_score(gold, pred)
    overall = [found.pop(f"overall_{rate}") for rate in ("precision", "recall", "f1")]
    assert overall == list(report["micro avg"].values())[:3]
    assert found == {
        name: dict(zip(("precision", "recall", "f1", "number"), row.values(), strict=True))
        for name, row in report.items()
        if not name.endswith(" avg")
    }


def test_added_sentences_are_scored_once():
    metric = evaluate.load("seqeval", keep_in_memory=True)
    expected = metric.compute(predictions=PRED, references=GOLD)
    reused = list(PRED[0])
    metric.add(prediction=reused, reference=GOLD[0])
    reused[1] = "I-A"
    metric.add_batch(predictions=np.array(PRED[1:2]), references=iter(GOLD[1:2]))
    with pytest.raises(InputError, match="no scheme"):
        metric.compute(predictions=PRED[2:], references=GOLD[2:], scheme="IOB3")
    assert len(metric) == 2
    assert metric.compute(predictions=PRED[2:], references=GOLD[2:]) == expected
    with pytest.raises(InputError, match="nothing to score"):
        metric.compute()


def test_bad_input():
    with pytest.raises(InputError, match="only the metric 'seqeval'"):
        evaluate.load("accuracy")
    with pytest.raises(InputError, match="several processes"):
        evaluate.load("seqeval", num_process=2)
    with pytest.raises(TypeError, match="to compute"):
        evaluate.load("seqeval", mode="strict")
    metric = evaluate.load("seqeval")
    with pytest.raises(InputError, match="one side"):
        metric.compute(predictions=PRED)
    with pytest.raises(InputError, match="inconsistent"):
        metric.add_batch(predictions=PRED, references=GOLD[:1])
    with pytest.raises(TypeError, match="list of sentences"):
        metric.add_batch(predictions=["O"], references=["O"])
    with pytest.raises(InputError, match="not strings"):
        metric.compute(predictions=[[0, 1]], references=[[0, 1]])
