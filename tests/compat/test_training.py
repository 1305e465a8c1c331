import pickle
from types import SimpleNamespace

import numpy as np
import pytest

import nereval
from nereval import InputError

NAMES = ["O", "B-A", "I-A", "B-B", "I-B"]
rng = np.random.default_rng(0)
LABELS = np.where(rng.random((30, 9)) < 0.2, -100, rng.integers(0, 5, (30, 9)))
LOGITS = rng.random((30, 9, 5)) + 0.6 * np.eye(5)[LABELS.clip(0)]
GOLD, PRED = (
    [
        [NAMES[i] for i, label in zip(row, mask, strict=True) if label != -100]
        for row, mask in zip(side, LABELS, strict=True)
    ]
    for side in (LABELS, LOGITS.argmax(-1))
)
EXPECTED = nereval.score(GOLD, PRED)


@pytest.mark.parametrize(
    "outputs", [LOGITS, LOGITS.argmax(-1), LOGITS.tolist(), list(LOGITS), (LOGITS, "hidden")], ids=range(5)
)
def test_compute_metrics(outputs):
    metrics = nereval.compute_metrics(dict(enumerate(NAMES)), per_type=True)
    for prediction in ((outputs, LABELS), SimpleNamespace(predictions=outputs, label_ids=LABELS)):
        found = metrics(prediction)
        assert (found["f1"], found["f1_A"]) == (EXPECTED.micro.f1, EXPECTED.per_type["A"].f1)


def test_compute_metrics_by_batch():
    metrics = nereval.compute_metrics(NAMES)
    assert metrics((LOGITS[:10], LABELS[:10]), compute_result=False) == {}
    assert metrics((LOGITS[10:], LABELS[10:]), compute_result=True)["f1"] == EXPECTED.micro.f1


def unjoined(values, widths):
    return [values[10 * n : 10 * n + 10, :width] for n, width in enumerate(widths)]


@pytest.mark.parametrize("widths", [(9, 9, 9), (9, 5, 7), (5, 5, 1)])
@pytest.mark.parametrize(
    "form",
    [
        list,
        lambda batches: [batch.argmax(-1) for batch in batches],
        lambda batches: [batch.tolist() for batch in batches],
        lambda batches: [(batch, (-batch, -batch)) for batch in batches],
        lambda batches: (batches, [-batch for batch in batches]),
    ],
    ids=["logits", "ids", "lists", "tuples", "tuple"],
)
def test_batches_that_were_not_joined(form, widths):
    metrics = nereval.compute_metrics(NAMES, per_type=True)
    masked = np.where(np.arange(9) < np.repeat(widths, 10)[:, None], LABELS, -100)
    assert metrics((form(unjoined(LOGITS, widths)), unjoined(LABELS, widths))) == metrics((LOGITS, masked))


def test_one_sentence_whole_floats_and_a_tuple_of_one():
    metrics, ids = nereval.compute_metrics(NAMES), np.array([[0, 1, 2], [1, 3, 4]])
    for prediction in ((ids[0], ids[0]), (ids.astype(float), ids), ((np.eye(5)[ids],), (ids,))):
        assert metrics(prediction)["f1"] == 1


def test_compute_metrics_can_be_pickled_at_any_time():
    metrics = pickle.loads(pickle.dumps(nereval.compute_metrics(iter(NAMES))))
    metrics((LOGITS[:10], LABELS[:10]), compute_result=False)
    metrics = pickle.loads(pickle.dumps(metrics))
    assert metrics((LOGITS[10:], LABELS[10:]))["f1"] == EXPECTED.micro.f1
    assert pickle.loads(pickle.dumps(metrics))((LOGITS, LABELS))["f1"] == EXPECTED.micro.f1


@pytest.mark.parametrize(
    ("prediction", "message"),
    [
        (([LOGITS], [LABELS, LABELS]), "2 batches"),
        ((LOGITS[:3], LABELS), "30 sentences"),
        ((LOGITS, None), "missing"),
        ((LOGITS, (LABELS, LABELS)), "tuple of arrays"),
        ((LOGITS, np.eye(5)[LABELS.clip(0)]), None),
        ((LOGITS[:, :5], LABELS), None),
        ((LOGITS[:, 0], LABELS[:, 0]), "flat list"),
        ((LABELS[..., None], LABELS), "one column"),
        ((LOGITS[..., 0], LABELS), "not ids"),
    ],
    ids=range(9),
)
def test_a_failed_evaluation_leaves_nothing_behind(prediction, message):
    metrics = nereval.compute_metrics(NAMES)
    metrics((LOGITS[:10], LABELS[:10]), compute_result=False)
    with pytest.raises(InputError, match=message):
        metrics(prediction)
    assert metrics((LOGITS, LABELS))["f1"] == EXPECTED.micro.f1


def test_workers_add_up_to_the_whole():
    workers = [nereval.Accumulator() for _ in range(3)]
    workers[0].update([["O"]], [["O"]])
    for index, pair in enumerate(zip(GOLD, PRED, strict=True)):
        workers[index % 3].update(*([sentence] for sentence in pair))
    total = workers[0].merge(*pickle.loads(pickle.dumps(workers[1:]))).compute()
    assert (total.measures, "unknown-type" in str(total)) == (EXPECTED.measures, False)


def test_accumulators_refuse_what_would_go_wrong():
    with pytest.raises(InputError, match="different settings"):
        nereval.Accumulator().merge(nereval.Accumulator("mention"))
    with pytest.raises(InputError, match="scheme"):
        nereval.Accumulator(repair="discard")
    untyped = nereval.Accumulator()
    untyped.update([("d", 0, 1, "A")], [("d", 0, 1)])
    with pytest.raises(InputError, match="no span has a type"):
        untyped.compute()


@pytest.mark.parametrize("shape", [np.array, list])
def test_logits_of_another_width_than_the_names_give_a_warning(shape):
    metrics = nereval.compute_metrics(["O", "B-PER", "I-PER"])
    with pytest.warns(UserWarning, match="2 columns, and there are 3 label names"):
        assert metrics((shape([[[0.1, 0.9], [0.8, 0.2]]]), [[1, 0]]))["f1"] == 1


def test_an_accumulator_as_1_1_pickled_it():
    total = nereval.Accumulator()
    total.update([["B-A"]], [["O"]])
    del total._request
    total._zero_division = 1.0
    micro = pickle.loads(pickle.dumps(total)).compute().micro
    assert (micro.fn, micro.precision) == (1, 1)
