"""What release 1.0 wrote opens whole. The files in `fixtures/release-1.0` are never written again."""

import json
import pickle
import re
import tomllib
from dataclasses import astuple

import pytest

import nereval
from nereval import Counts, Span
from tests.helpers import FIXTURES, counts

STORED = FIXTURES / "release-1.0"
COMMANDS = tomllib.loads((STORED / "results" / "commands.toml").read_text())
ADA = Span(
    "a",
    2,
    5,
    "PER",
    "Q7259",
    score=0.5,
    votes=2,
    text="Ada",
    candidates=["Q7259", "Q1"],
    annotator="ann",
    line=1,
)


def unpickled(name):
    return pickle.loads((STORED / "pickles" / f"{name}.pickle").read_bytes())


def stored_result(name):
    return json.loads((STORED / "results" / f"{name}.json").read_text(encoding="utf-8"))


def assert_holds(old, new, path="result"):
    """Every value of the old result is in the new one. Keys may be added, and the version may differ."""
    if isinstance(old, dict):
        for key, value in old.items():
            assert_holds(value, new[key], f"{path}.{key}")
    elif isinstance(old, list):
        assert len(old) == len(new), path
        for index, (before, now) in enumerate(zip(old, new, strict=True)):
            assert_holds(before, now, f"{path}.{index}")
    elif path == "result.signature":
        assert re.sub(r"^[^|]*", "", new) == re.sub(r"^[^|]*", "", old)
    else:
        assert new == (pytest.approx(old) if isinstance(old, float) else old), path


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("spans.jsonl", {"to": "jsonl"}),
        ("documents.jsonl", {"to": "jsonl"}),
        ("tagged.jsonl", {"to": "jsonl"}),
        ("merged.jsonl", {"to": "jsonl"}),
        ("tags.conll", {"to": "conll", "to_scheme": "BILOU"}),
        ("spans.csv", {"to": "csv"}),
        ("neleval.tsv", {"to": "neleval"}),
        ("tweetnerd.tsv", {"to": "tweetnerd"}),
    ],
)
def test_a_converted_file_is_written_back_unchanged(name, arguments):
    assert nereval.convert(STORED / name, **arguments).content == (STORED / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["review.jsonl", "review.csv"])
def test_a_review_file_opens_as_spans(name):
    expected = [
        (item["docid"], item["start"], item["end"], item["type"], item["votes"], item["text"])
        for item in stored_result("merge")["review"]
    ]
    found = nereval.read(STORED / name).spans
    assert expected and [(s.docid, s.start, s.end, s.type, s.votes, s.text) for s in found] == expected


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_still_gives_its_stored_result(cli, monkeypatch, name):
    monkeypatch.chdir(STORED)
    assert_holds(stored_result(name), cli(*COMMANDS[name].split(), "--json").json)


@pytest.mark.parametrize("name", sorted(COMMANDS.keys() - {"linking"}))
def test_a_pickled_result_opens(name):
    result = unpickled(name)
    assert_holds(stored_result(name), result.to_dict())
    assert str(pickle.loads(pickle.dumps(result))) == str(result)


def test_a_pickled_span_and_counts_open():
    assert astuple(unpickled("span")) == astuple(ADA)
    assert unpickled("counts") == Counts(1, 2, 4)
    assert (unpickled("counts") + Counts(1, 0, 0)).recall == 0.5
    assert unpickled("score").micro.counts == Counts(12, 17, 17)


def test_a_pickled_corpus_opens():
    corpus = unpickled("corpus")
    assert astuple(corpus.spans[0]) == astuple(ADA)
    assert (corpus.name, corpus.format, corpus.numbered) == ("documents.jsonl", "jsonl", False)
    assert corpus.documents[0].unlocated[0].text == "Zeus"
    assert nereval.convert(corpus, to="jsonl").content == (STORED / "documents.jsonl").read_text(
        encoding="utf-8"
    )


def test_a_pickled_corpus_keeps_how_its_tags_were_read():
    corpus = unpickled("tagged")
    assert (corpus.scheme, corpus.repair, corpus.documents[0].tags) == (
        "BIO",
        "discard",
        ["I-PER", "O", "B-LOC"],
    )
    assert counts(nereval.score([["B-PER", "O", "B-LOC"]], corpus)) == (1, 0, 1)


def test_pickled_gold_can_be_scored_against():
    merged = unpickled("merge")
    assert counts(nereval.score(merged, STORED / "merged.jsonl")) == (merged.kept, 0, 0)


def test_a_merge_of_1_0_says_that_it_kept_no_disputed_versions(tmp_path):
    merged = pickle.loads((FIXTURES / "release-1.0" / "pickles" / "merge.pickle").read_bytes())
    with pytest.raises(nereval.InputError, match="Merge the annotators' files again"):
        merged.write_disputed(tmp_path / "disputed.jsonl")
