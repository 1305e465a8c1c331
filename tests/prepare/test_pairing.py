import pytest

import nereval
from nereval import InputError
from tests.helpers import conll, counts, notices

X = [0, 1, "X"]


def docs(*ids, **more):
    return [{"docid": docid, "spans": [X], **more} for docid in ids]


@pytest.mark.parametrize(
    ("mode", "expected"), [("all", (1, 1, 1)), ("gold", (1, 0, 1)), ("common", (1, 0, 0))]
)
def test_documents(mode, expected):
    report = nereval.score(docs("a", "b"), docs("b", "c"), documents=mode)
    assert (counts(report), notices(report)) == (expected, {"unknown-document": 1, "missing-document": 1})


def test_texts_list_golds_documents():
    gold, run = [("a", *X)], [("a", *X), ("b", *X), ("c", *X)]
    assert counts(nereval.score(gold, run, documents="gold", texts={"a": "x", "b": "y"})) == (1, 1, 0)
    with pytest.raises(InputError, match='documents="common"'):
        nereval.score(docs("a"), run, documents="common")


def test_a_run_for_other_documents_says_so_under_documents_gold():
    assert "no-shared-documents" in notices(nereval.score(docs("a"), docs("b"), documents="gold"))


def test_numbers_or_positions():
    gold = [["B-X"], ["O"], ["O"]]
    assert counts(nereval.score(gold, [{"id": 2, "spans": []}, {"id": 0, "spans": [X]}])) == (1, 0, 0)
    assert counts(nereval.score(gold, [{"id": n, "spans": [X] * (n == 1)} for n in (1, 2, 3)])) == (1, 0, 0)
    with pytest.raises(InputError, match="2 documents, and 3"):
        nereval.score(gold, docs("a", "b"))


def test_the_first_place_where_files_part(write):
    gold = write("g", conll("a b", "c d e", "f"))
    with pytest.raises(InputError, match=r"p, line 5: .*token 2: 'e' against 'd'"):
        nereval.score(gold, write("p", conll("a b", "c e", "f")))


def test_a_lost_token_and_an_extra_one_are_not_other_sentence_breaks():
    with pytest.raises(InputError, match="3 tokens, and 2"):
        nereval.score([["O", "B-X"], ["O", "O", "O"]], [["O", "B-X", "O"], ["O", "O"]])


def test_other_sentence_breaks(write):
    gold = write("g", conll("a/B-X b/I-X", "c/B-Y"))
    for run in (write("p", conll("a/B-X", "b/I-X c/B-Y")), ["B-X", "I-X", "B-Y"]):
        report = nereval.score(gold, run, repair="error")
        assert (counts(report), list(notices(report))) == ((2, 0, 0), ["realigned"])


def test_texts_that_differ():
    gold = [{"text": text, "spans": [X]} for text in ("aa", "bb", "cc")]
    assert notices(nereval.score(gold, [*gold[:2], {"text": "cd", "spans": [X]}])) == {"document-mismatch": 1}
    with pytest.raises(InputError, match="2 of 3 paired texts differ, first 'cc' against 'aa'"):
        nereval.score(gold, gold[::-1])


def test_masked_positions_leave_before_decoding():
    options = {"tag_names": "O,B-X,I-X", "repair": "error"}
    assert counts(nereval.score([[-100, 1, -100, 2]], [[2, 1, 0, 2]], **options)) == (1, 0, 0)
    assert nereval.score_tokens([[-100, 1, -100, 2]], [[2, 1, 0, 0]], **options).accuracy == 0.5
    with pytest.raises(InputError, match="Only gold may mask"):
        nereval.score([[0, 1]], [[-100, 1]], **options)


def test_annotators():
    gold = [*docs("a", "b", annotator="ann"), {"docid": "a", "annotator": "bo", "spans": []}]
    run = [("a", *X), ("b", *X)]
    assert counts(nereval.score(gold, run, annotator="ann")) == (2, 0, 0)
    assert counts(nereval.score(gold, run, annotator="bo")) == (0, 1, 0)
    assert counts(nereval.score(docs("a", annotator="ann") + docs("b", annotator="bo"), run)) == (2, 0, 0)
    for wrong, cause in ((None, "merge"), ("cy", "no annotator 'cy'")):
        with pytest.raises(InputError, match=cause):
            nereval.score(gold, run, annotator=wrong)


@pytest.mark.parametrize(
    ("in_gold", "in_run", "doubtful"), [(1, 2, 1), (3, 2, 2), (2, 2, None), (1, 0, None)]
)
def test_unequal_numbers_of_copies_may_be_mispaired(in_gold, in_run, doubtful):
    gold, run = ([{"text": text, "spans": [X]} for text in ["bb", *["aa"] * n]] for n in (in_gold, in_run))
    assert notices(nereval.score(gold, run, pair_by="text")).get("assumed-pairing") == doubtful
    assert notices(nereval.agree({"a": gold, "b": run}, pair_by="text")).get("assumed-pairing") == doubtful


@pytest.mark.parametrize(("text", "end", "kept"), [("Robert met Bob", 6, 2), ("Bob saw Robert", 3, 3)])
def test_equally_long_texts_are_set_aside_where_a_span_differs(text, end, kept):
    rest = [{"text": same, "spans": [X]} for same in ("aa", "bb")]
    one = [{"text": "Bob met Robert", "spans": [[0, 3, "PER"]]}, *rest]
    other = [{"text": text, "spans": [[0, end, "PER"]]}, *rest]
    merged = nereval.merge({"a": one, "b": other, "c": other})
    assert len(merged.corpus.spans) == kept
    assert "document-mismatch" in notices(merged)
