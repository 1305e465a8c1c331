"""Windows of word pieces give one tag a word, and an interrupted evaluation does not reach the next."""

import pickle
import random
import string
import warnings

import numpy as np
import pytest

import nereval
from nereval import InputError
from tests.helpers import library

NAMES = ["O", "B-A", "I-A", "B-B", "I-B"]


def documents_of_words():
    rng = random.Random(0)
    words, gold, run = [], [], []
    for length in (70, 3, 45, 1, 90):
        words.append(["".join(rng.choices("abcd", k=rng.randint(1, 4))) for _ in range(length)])
        gold.append(rng.choices(NAMES, k=length))
        run.append([tag if rng.random() < 0.8 else rng.choice(NAMES) for tag in gold[-1]])
    return words, gold, run


WORDS, GOLD, RUN = documents_of_words()
EXPECTED = nereval.score(GOLD, RUN).micro


def tokenized(stride):
    """Each window's word ids, document, labels and predictions. Only a word's first piece is right."""
    tokenizers = library("tokenizers")
    pieces = ["[UNK]", "[CLS]", "[SEP]", *string.ascii_lowercase, *(f"##{c}" for c in string.ascii_lowercase)]
    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordPiece({p: n for n, p in enumerate(pieces)}))
    tokenizer.post_processor = tokenizers.processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    tokenizer.enable_truncation(24, stride=stride)
    word_ids, documents, labels, said = [], [], [], []
    for document, words in enumerate(WORDS):
        encoding = tokenizer.encode(words, is_pretokenized=True)
        for window in (encoding, *encoding.overflowing):
            firsts = [None if t[0] == "#" else w for w, t in zip(window.word_ids, window.tokens, strict=True)]
            word_ids.append(window.word_ids)
            documents.append(document)
            labels.append([-100 if word is None else NAMES.index(GOLD[document][word]) for word in firsts])
            said.append([3 if word is None else NAMES.index(RUN[document][word]) for word in firsts])
    assert len(documents) > 4 * len(WORDS)
    return word_ids, documents, labels, said


def padded(rows, filler, side):
    width = max(map(len, rows))
    gaps = [[filler] * (width - len(row)) for row in rows]
    return [gap + row if side == "left" else row + gap for gap, row in zip(gaps, rows, strict=True)]


def batches(said, labels, side, size):
    return [
        (
            np.eye(5)[padded(said[at : at + size], 1, side)],
            np.array(padded(labels[at : at + size], -100, side)),
        )
        for at in range(0, len(said), size)
    ]


def joined(arrays):
    """Batches as the Trainer joins them."""
    width = max(array.shape[1] for array in arrays)
    gaps = [[(0, 0), (0, width - a.shape[1]), (0, 0)][: a.ndim] for a in arrays]
    return np.concatenate([np.pad(a, gap, constant_values=-100) for a, gap in zip(arrays, gaps, strict=True)])


@pytest.mark.parametrize("size", [1, 2, 100])
@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("stride", [0, 7, 20])
def test_a_tokenizers_overflow(stride, side, size):
    word_ids, documents, labels, said = tokenized(stride)
    parts = batches(said, labels, side, size)
    logits, gold = map(list, zip(*parts, strict=True))
    for outputs in (joined(logits), logits, joined([part.argmax(-1) for part in logits])):
        assert nereval.word_tags(outputs, word_ids, NAMES, documents, padding_side=side) == RUN

    metrics = nereval.compute_metrics(NAMES, word_ids=word_ids, documents=np.array(documents))
    results = [metrics((joined(logits), joined(gold))), metrics((logits, gold))]
    for part in parts[:-1]:
        assert metrics(part, compute_result=False) == {}
    results.append(pickle.loads(pickle.dumps(metrics))(parts[-1], compute_result=True))
    assert {(found["precision"], found["recall"]) for found in results} == {
        (EXPECTED.precision, EXPECTED.recall)
    }


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("filler", [None, -100])
def test_word_ids_that_are_padded_too(side, filler):
    word_ids, documents, labels, said = tokenized(7)
    word_ids = [[filler if word is None else word for word in row] for row in padded(word_ids, None, side)]
    [batch] = batches(said, labels, side, 100)
    assert nereval.word_tags(batch[0], np.array(word_ids), dict(enumerate(NAMES)), documents) == RUN
    assert nereval.compute_metrics(NAMES, word_ids=word_ids, documents=documents)(batch)["f1"] == EXPECTED.f1


def test_the_window_in_which_a_word_is_farthest_from_an_edge():
    word_ids = [[0, 1, 2, 3, 4, 5], [1, 2, 3, 4, 5, 6, 7]]
    [tags] = nereval.word_tags([[1] * 6, [3] * 7], word_ids, NAMES, ["d", "d"])
    assert tags == ["B-A"] * 4 + ["B-B"] * 4


def test_a_word_without_pieces():
    word_ids, said = [[None, 0, 2, None]], [[0, 1, 2, 0]]
    assert nereval.word_tags(said, word_ids, NAMES) == [["B-A", "O", "I-A"]]
    metrics = nereval.compute_metrics(NAMES, word_ids=word_ids)
    assert metrics(([[0, 1, 0, 0]], [[-100, 1, 2, -100]]))["f1"] == 0


def test_labels_on_every_piece_or_masked_in_the_overlap():
    metrics = nereval.compute_metrics(NAMES, word_ids=[[0, 0, 1, 2], [1, 2, 3, 3]], documents=[0, 0])
    for labels in ([[1, 1, 0, 3], [0, 3, 1, 1]], [[1, -100, 0, 3], [-100, -100, 1, -100]]):
        found = metrics(([[1, 0, 0, 0], [0, 3, 0, 1]], labels))
        assert (found["precision"], found["recall"]) == (1, 2 / 3)


@pytest.mark.parametrize(
    ("word_ids", "documents", "message"),
    [
        ([[0, 1, 2], [2, 3, 4]], None, "overflow_to_sample_mapping"),
        ([[0, 1, 2], [2, 3, 4]], [0], "documents has 1"),
        ([[0, 1, 2], [0, 1, 2], [0, 1, 2]], [0, 1, 0], "Dataset.map"),
        ([[2, 3, 4], [0, 1, 2]], [0, 0], "in order"),
        ([[0, 1, 0], [0, 1, 2]], None, "pair of texts"),
        ([0, 1], None, "a list for each window"),
        ([[0, 1, 2]], None, "predictions for 2"),
        ([[0, 1, 2, 3], [0]], None, "4 word_ids, and 3 predictions"),
    ],
)
def test_word_ids_that_cannot_be_right(word_ids, documents, message):
    rows = [[0, 1, 2]] * 2
    with pytest.raises(InputError, match=message):
        nereval.word_tags(rows, word_ids, NAMES, documents)
    with pytest.raises(InputError, match=message):
        nereval.compute_metrics(NAMES, word_ids=word_ids, documents=documents)((rows, rows))


def test_labels_of_other_data():
    word_ids, documents, labels, said = tokenized(7)
    [(logits, gold)] = batches(said, labels, "right", 100)
    metrics = nereval.compute_metrics(NAMES, word_ids=word_ids, documents=documents)
    with pytest.raises(InputError, match="in its order"):
        metrics((logits[::-1], gold[::-1]))


def test_padding_that_could_be_on_either_side():
    windows = {"word_ids": [[0, 1], [1, 2]], "documents": [0, 0]}
    batch = [[0, 1, 0]] * 2, [[-100, 1, -100]] * 2
    for side in (None, "top"):
        with pytest.raises(InputError, match="padding_side"):
            nereval.compute_metrics(NAMES, **windows, padding_side=side)(batch)
    for side, recall in (("right", 1), ("left", 0.5)):
        assert nereval.compute_metrics(NAMES, **windows, padding_side=side)(batch)["recall"] == recall


def test_documents_is_also_the_option_of_score():
    assert nereval.compute_metrics(NAMES, documents="gold")(([[1]], [[1]]))["f1"] == 1
    with pytest.raises(InputError, match="need word_ids"):
        nereval.compute_metrics(NAMES, documents=[0, 0])


@pytest.mark.parametrize("with_word_ids", [False, True])
def test_an_interrupted_evaluation(with_word_ids):
    word_ids, documents, labels, said = tokenized(0)
    metrics = nereval.compute_metrics(
        NAMES, **({"word_ids": word_ids, "documents": documents} if with_word_ids else {})
    )
    parts = batches(said, labels, "right", 4)

    def evaluate():
        return [metrics(part, compute_result=part is parts[-1]) for part in parts][-1]

    with warnings.catch_warnings(action="error"):
        whole = evaluate()
        metrics(parts[0], compute_result=False)
        metrics.reset()
        assert evaluate() == whole
    metrics(parts[0], compute_result=False)
    with pytest.raises(InputError, match="reset") if with_word_ids else pytest.warns(match="reset"):
        evaluate()
    assert evaluate() == whole


def test_short_sentences_may_have_the_same_labels():
    metrics = nereval.compute_metrics(NAMES)
    with warnings.catch_warnings(action="error"):
        metrics(([[1, 0]], [[1, 0]]), compute_result=False)
        assert metrics(([[0, 0]], [[1, 0]]))["recall"] == 0.5
