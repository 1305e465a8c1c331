import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import nereval
from nereval import InputError, Span
from tests.helpers import counts, extents, library

COLUMNS = {
    "docid": [1300000000000000001, 2],
    "start": [0, 4],
    "end": [3, 8],
    "label": ["PER", "LOC"],
    "kb_id": ["Q1", None],
}
SPANS = [Span(1300000000000000001, 0, 3, "PER", "Q1"), Span(2, 4, 8, "LOC")]


def test_pandas():
    frame = pd.DataFrame(COLUMNS | {"score": [0.5, np.nan]})
    for variant in (
        frame,
        frame.convert_dtypes(),
        frame.set_index("docid"),
        frame.astype({"label": "category"}),
    ):
        assert nereval.read(variant).spans == SPANS
    with pytest.raises(InputError, match="rounded"):
        nereval.read(frame.astype({"docid": float}))
    assert extents(
        nereval.read(pd.DataFrame({"tokens": [np.array(["Ada"])], "tags": [np.array(["B-X"])]}))
    ) == [(0, 1, "X")]


@pytest.mark.parametrize(("name", "make"), [("polars", "DataFrame"), ("pyarrow", "table")])
def test_other_tables(name, make):
    assert nereval.read(getattr(library(name), make)(COLUMNS)).spans == SPANS


def test_a_dataset_knows_its_tag_names():
    datasets = library("datasets")
    tags = datasets.Sequence(datasets.ClassLabel(names=["O", "B-PER"]))
    features = datasets.Features({"tokens": datasets.Sequence(datasets.Value("string")), "ner_tags": tags})
    gold = datasets.Dataset.from_dict({"tokens": [["Ada", "sang"]], "ner_tags": [[1, 0]]}, features=features)
    assert counts(nereval.score(gold, [["B-PER", "O"]])) == (1, 0, 0)


def test_spacy():
    nlp = library("spacy").blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "LOC", "pattern": "New York"}])
    gold = [[("🎉", "O"), ("New", "B-LOC"), ("York", "I-LOC"), ("!", "O")]]
    doc = nlp("🎉  New York!")
    for run in (doc, [doc], nlp.pipe([doc.text]), [doc.to_json()]):
        assert counts(nereval.score(gold, run)) == (1, 0, 0)
    doc.spans["sc"] = [doc.char_span(3, 6, "LOC")]
    with pytest.raises(InputError, match=r'"spans": "groups\.sc"'):
        nereval.score(gold, doc)
    assert counts(nereval.score(gold, doc, pred_field="spans=groups.sc")) == (0, 1, 1)


def test_a_corpus_keeps_how_its_tags_were_read():
    gold = nereval.read([["I-X", "O", "B-X"]], repair="discard")
    assert counts(nereval.score(gold, [["O", "O", "B-X"]])) == (1, 0, 0)
    assert (
        nereval.score(nereval.read([["I-X", "E-X", "I-X"]], scheme="IOE1"), [["B-X", "I-X", "B-X"]]).notices
        == []
    )


def test_arrays_and_generators():
    gold, pred = np.array([[-100, 1, 2, 0]]), (row for row in np.array([[1, 1, 2, 0]]))
    assert counts(nereval.score(gold, pred, tag_names={0: "O", 1: "B-X", 2: "I-X"})) == (1, 0, 0)
    with pytest.raises(InputError, match="tag_names="):
        nereval.score(gold, gold)


def test_a_corpus_takes_this_calls_options():
    run = nereval.read([("d", 1, 3, "X")])
    assert counts(nereval.score([("d", 0, 3, "X")], run, pred_shift=-1, pred_end="inclusive")) == (1, 0, 0)
    assert extents(run) == [(1, 3, "X")]


def test_a_small_run_imports_nothing_heavy():
    code = "import sys, nereval; nereval.score([['B-X']], [['B-X']]); print(*sys.modules)"
    loaded = set(
        subprocess.run(
            [sys.executable, "-c", code], capture_output=True, text=True, check=True
        ).stdout.split()
    )
    assert "nereval.tags" in loaded
    assert not loaded & {"numpy", "scipy", "jinja2", "matplotlib", "duckdb", "pandas", "typer", "rich"}
