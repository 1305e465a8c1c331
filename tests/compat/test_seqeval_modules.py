import inspect
from importlib import import_module
from itertools import product

import numpy as np
import pytest
import seqeval.scheme
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics import sequence_labeling as peer_default
from seqeval.metrics import v1 as peer_v1
from sklearn.exceptions import UndefinedMetricWarning

import nereval.compat.seqeval
from nereval import InputError, tags
from nereval.compat.seqeval import scheme
from nereval.compat.seqeval.metrics import sequence_labeling as default
from nereval.compat.seqeval.metrics import v1

LETTERS = {"IOB2": "BI", "IOE2": "IE", "IOBES": "BIES", "BILOU": "BILU"}
WITH_FAULTS = {"IOB1": "BI", "IOE1": "IE"}


def labels(letters, suffix=False, delimiter="-"):
    parts = product(letters, ("A", "b-c"))
    return ["O", letters[0], *(delimiter.join(pair[:: -1 if suffix else 1]) for pair in parts)]


def sides(letters, suffix=False, delimiter="-"):
    tag = st.sampled_from(labels(letters, suffix, delimiter))
    return st.lists(st.lists(st.tuples(tag, tag), max_size=7), min_size=1, max_size=4).map(
        lambda rows: [[[pair[side] for pair in row] for row in rows] for side in (0, 1)]
    )


def tuples(entities):
    return [[entity.to_tuple() for entity in row] for row in entities.entities]


@pytest.mark.parametrize(
    "path", ["metrics", "metrics.sequence_labeling", "metrics.v1", "scheme", "reporters"]
)
def test_every_public_name_is_there_with_its_arguments(path):
    ours, peer = import_module(f"nereval.compat.seqeval.{path}"), import_module(f"seqeval.{path}")
    defined = {
        name: value
        for name, value in vars(peer).items()
        if name[0] != "_" and getattr(value, "__module__", "").startswith(peer.__name__)
    }
    assert defined.keys() <= set(ours.__all__)
    for name in defined if path != "reporters" else ():
        found, expected = (
            [(p.name, p.kind, p.default) for p in inspect.signature(getattr(m, name)).parameters.values()]
            for m in (ours, peer)
        )
        assert found == expected


@given(data=st.data(), suffix=st.booleans())
def test_entities_and_token_counts_in_default_mode(data, suffix):
    gold, pred = data.draw(sides("BIES", suffix))
    for given_tags in (gold, gold[0]):
        assert default.get_entities(given_tags, suffix) == peer_default.get_entities(given_tags, suffix)
    for pair in ((gold, pred), (gold[0], pred[0])):
        assert default.performance_measure(*pair) == peer_default.performance_measure(*pair)


def test_the_edges_of_chunks():
    neighbours = [("O", "_"), *product("BIES", "AB")]
    for (before, old), (own, new) in product(neighbours, repeat=2):
        for name in ("start_of_chunk", "end_of_chunk"):
            assert getattr(default, name)(before, own, old, new) == getattr(peer_default, name)(
                before, own, old, new
            )


@pytest.mark.parametrize("name", [None, *LETTERS])
@given(
    data=st.data(),
    average=st.sampled_from([None, "micro", "macro", "weighted"]),
    beta=st.sampled_from([0, 0.5, 1, 2, np.inf]),
    zero=st.sampled_from([0, 1]),
    suffix=st.booleans(),
)
def test_precision_recall_fscore_support(name, data, average, beta, zero, suffix):
    pair = data.draw(sides(LETTERS.get(name, "BIES"), suffix))
    options = {"average": average, "beta": beta, "zero_division": zero, "suffix": suffix}
    if name:
        types = v1.unique_labels(*pair, getattr(scheme, name), suffix)
        assert types == peer_v1.unique_labels(*pair, getattr(seqeval.scheme, name), suffix)
    else:
        types = default.get_entities(pair[0] + pair[1], suffix)
    if average == "macro" and not types:
        options["average"] = "micro"  # seqeval's macro average of nothing is NaN.
    if (average, beta, zero) == ("weighted", np.inf, 1):
        options["zero_division"] = 0  # Without gold entities, seqeval's F-score here is not its recall.
    found, expected = (
        module.precision_recall_fscore_support(
            *pair, **options, **({"scheme": getattr(s, name)} if name else {})
        )
        for module, s in (
            (v1 if name else default, scheme),
            (peer_v1 if name else peer_default, seqeval.scheme),
        )
    )
    assert np.array(found) == pytest.approx(np.array(expected))
    assert np.asarray(found[3]).dtype.kind == "i"


@pytest.mark.parametrize("name", LETTERS)
def test_tokens_answer_as_seqevals(name):
    for before, own in product(labels(LETTERS[name]), repeat=2):
        found, expected = (
            [getattr(kind(own), rule)(kind(before)) for rule in ("is_start", "is_inside", "is_end")]
            for kind in (getattr(scheme, name), getattr(seqeval.scheme, name))
        )
        assert found == expected


@pytest.mark.parametrize("name", LETTERS)
@given(data=st.data(), suffix=st.booleans(), delimiter=st.sampled_from("-_"))
def test_entities_in_strict_mode(name, data, suffix, delimiter):
    gold, _ = data.draw(sides(LETTERS[name], suffix, delimiter))
    found, expected = (
        m.Entities(gold, getattr(m, name), suffix, delimiter) for m in (scheme, seqeval.scheme)
    )
    assert (tuples(found), repr(found.entities)) == (tuples(expected), repr(expected.entities))
    assert (found.unique_tags, len(found.filter("A"))) == (expected.unique_tags, len(expected.filter("A")))


@pytest.mark.parametrize("name", WITH_FAULTS)
@given(data=st.data())
def test_iob1_and_ioe1_entities_are_the_cores(name, data):
    row = data.draw(st.lists(st.sampled_from(labels(WITH_FAULTS[name])), max_size=9))
    *columns, invalid = tags.decode(row, name)
    expected = [
        (a, b, kind or "_") for n, (a, b, kind) in enumerate(zip(*columns, strict=True)) if n not in invalid
    ]
    assert [(e.start, e.end, e.tag) for e in scheme.Tokens(row, getattr(scheme, name)).entities] == expected


def test_auto_detect_on_every_set_of_letters():
    def detected(module, row):
        try:
            return module.auto_detect([row]).__name__
        except ValueError:
            return None

    rows = (
        [a for a, kept in zip("BIESULO", mask, strict=True) if kept] for mask in product((0, 1), repeat=7)
    )
    differences = {
        "".join(row): detected(scheme, row)
        for row in rows
        if detected(scheme, row) != detected(seqeval.scheme, row)
    }
    assert differences == {"SO": "IOBES", "UO": "BILOU"}


def test_a_strict_report_does_not_guess_a_scheme_that_discards_everything():
    with pytest.raises(InputError, match="do not show their scheme"):
        v1.classification_report([["I-A", "O"]], [["I-A", "O"]])
    with pytest.raises(InputError, match="not a tag of the scheme"):
        v1.classification_report([["B-A", "O"]], [["B-A", "S-A"]])


def test_a_scheme_of_ones_own():
    class Lenient(scheme.IOB2):
        start_patterns = {*scheme.IOB2.start_patterns, (scheme.Prefix.O, scheme.Prefix.I, scheme.Tag.ANY)}

    gold, pred = [["B-A", "O", "B-A"]], [["B-A", "O", "I-A"]]
    schemes = (Lenient, scheme.IOB2, seqeval.scheme.IOB2)
    assert [default.recall_score(gold, pred, mode="strict", scheme=kind) for kind in schemes] == [1, 0.5, 0.5]
    decoded = scheme.Entities(pred, Lenient)
    assert v1.precision_recall_fscore_support(gold, pred, average="micro", entities_pred=decoded)[1] == 1


def test_the_warning_is_also_scikit_learns():
    for kind in (UndefinedMetricWarning, nereval.compat.seqeval.UndefinedMetricWarning):
        with pytest.warns(kind):
            assert default.f1_score([["O"]], [["O"]]) == 0


def test_bad_input():
    with pytest.raises(KeyError, match="not a tag"):
        scheme.Token("ORG")
    with pytest.raises(InputError, match="not a tag of the scheme IOB2"):
        scheme.Entities([["S-A"]], scheme.IOB2)
    with pytest.raises(TypeError, match="list of tags"):
        scheme.Entities(["B-A"], scheme.IOB2)
    with pytest.raises(InputError, match="beta"):
        default.precision_recall_fscore_support([["O"]], [["O"]], beta=-1)
    with pytest.raises(InputError, match="not strings"):
        default.performance_measure([[0]], [[0]])
    for function in (default.accuracy_score, default.performance_measure):
        with pytest.raises(InputError, match="inconsistent"):
            function([["O", "O"], ["O"]], [["O"], ["O", "O"]])
