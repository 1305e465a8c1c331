import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics import classification_report
from seqeval.scheme import IOB2

import nereval
from nereval import InputError, tags
from tests.helpers import entities, extents, notices


@given(entities(), st.sampled_from(["IOB1", "BIO", "IOE1", "IOE2", "BIOES", "BILOU", "BMES"]))
def test_round_trip(found, scheme):
    encoded = tags.encode(found, 8, scheme)
    *columns, invalid = tags.decode(encoded, scheme)
    assert (list(zip(*columns, strict=True)), invalid) == (found, [])
    if not scheme.startswith("IOE"):
        corpus = nereval.read([encoded])
        assert (extents(corpus), corpus.notices) == (found, [])


@pytest.mark.parametrize(
    ("sequence", "scheme"),
    [
        ("B-X I-X", "BIO"),
        ("I-X B-X", "IOB1"),
        ("I-X O B-X", "BIO"),
        ("I-X I-Y", "IO"),
        ("S-X", "BIOES"),
        ("B-X L-X", "BILOU"),
        ("B-X M-X E-X", "BMES"),
        ("I-X E-X", "BIOES"),
        ("ORG O B", "bare"),
        ("B I O", "BIO"),
    ],
)
def test_detection(sequence, scheme):
    assert tags.detect([sequence.split()]) == scheme


@pytest.mark.parametrize(
    ("sequence", "kept", "strict"),
    [
        ("B-X O I-X I-X", [(0, 1, "X"), (2, 4, "X")], [(0, 1, "X")]),
        ("B-X I-Y", [(0, 1, "X"), (1, 2, "Y")], [(0, 1, "X")]),
        ("U-X B-X I-X O", [(0, 1, "X"), (1, 3, "X")], [(0, 1, "X")]),
        ("B-X E-X E-X", [(0, 2, "X"), (2, 3, "X")], [(0, 2, "X")]),
    ],
)
def test_repair(sequence, kept, strict):
    for repair, expected in (("conlleval", kept), ("discard", strict)):
        corpus = nereval.read([sequence.split()], repair=repair)
        assert (extents(corpus), notices(corpus)) == (expected, {"repaired-tag": 1})
    with pytest.raises(InputError, match="not valid"):
        nereval.read([sequence.split()], repair="error")


@pytest.mark.parametrize("label", ["o", "0", "B-", "b-per", "B_PER", "PER-B", "B-A|B-B", "X-PER", ""])
def test_a_broken_tag_is_an_error(label):
    with pytest.raises(InputError, match=r"not a tag|numbers"):
        nereval.read([["B-PER", label, "O"]])


@pytest.mark.parametrize("label", ["b-per", "B_PER", "PER-B"])
def test_misspelt_prefixes_are_not_bare_labels(label):
    with pytest.raises(InputError, match="not a tag"):
        nereval.read([[label, "O", "LOC"]])


pairs = st.lists(
    st.lists(st.tuples(*[st.sampled_from(["O", "B-A", "I-A", "B-B", "I-B"])] * 2), min_size=1), max_size=4
)


@given(pairs, st.booleans())
def test_agrees_with_seqeval_on_bio(sentences, strict):
    gold, pred = (
        [["B-A"], *([pair[side] for pair in sentence] for sentence in sentences)] for side in (0, 1)
    )
    mode = {"mode": "strict", "scheme": IOB2} if strict else {}
    expected = classification_report(gold, pred, output_dict=True, zero_division=0, **mode)
    report = nereval.score(gold, pred, **({"repair": "discard", "scheme": "BIO"} if strict else {}))
    found = report.per_type | {f"{name} avg": rates for name, rates in report["ner"].averages().items()}
    assert found.keys() == expected.keys()
    for name, row in expected.items():
        assert [found[name].precision, found[name].recall, found[name].f1] == pytest.approx(
            list(row.values())[:3]
        )
