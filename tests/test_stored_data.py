"""What earlier releases wrote opens whole. The files in `fixtures/release-*` are never written again."""

import json
import pickle
import re
import tomllib
from dataclasses import astuple

import pytest

import nereval
from nereval import Counts, Span
from tests.helpers import FIXTURES, counts

RELEASES = [FIXTURES / "release-1.0", FIXTURES / "release-1.1"]
COMMANDS = [
    pytest.param(stored, name, arguments, id=f"{stored.name}-{name}")
    for stored in RELEASES
    for name, arguments in tomllib.loads((stored / "results" / "commands.toml").read_text()).items()
]
PICKLED = ("agree", "benchmark", "check", "compare", "convert", "errors", "merge", "score", "tokens")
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


@pytest.fixture(params=RELEASES, ids=lambda stored: stored.name)
def stored(request):
    return request.param


def unpickled(stored, name):
    return pickle.loads((stored / "pickles" / f"{name}.pickle").read_bytes())


def stored_result(stored, name):
    return json.loads((stored / "results" / f"{name}.json").read_text(encoding="utf-8"))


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
def test_a_converted_file_is_written_back_unchanged(stored, name, arguments):
    assert nereval.convert(stored / name, **arguments).content == (stored / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["review.jsonl", "review.csv"])
def test_a_review_file_opens_as_spans(stored, name):
    expected = [
        (item["docid"], item["start"], item["end"], item["type"], item["votes"], item["text"])
        for item in stored_result(stored, "merge")["review"]
    ]
    found = nereval.read(stored / name).spans
    assert expected and [(s.docid, s.start, s.end, s.type, s.votes, s.text) for s in found] == expected


@pytest.mark.parametrize(("stored", "name", "arguments"), COMMANDS)
def test_a_stored_result_opens(stored, name, arguments):
    result = nereval.load_result(stored / "results" / f"{name}.json")
    assert result.kind == arguments.split()[0]
    assert_holds(stored_result(stored, name), result.to_dict())


@pytest.mark.parametrize(("stored", "name", "arguments"), COMMANDS)
def test_a_command_still_gives_its_stored_result(cli, monkeypatch, stored, name, arguments):
    monkeypatch.chdir(stored)
    expected = stored_result(stored, name)
    if name == "replies":
        # 1.1 listed a span's fields as keys of the file, which has only a reply.
        expected["inputs"][1]["fields"] = {"docid": "id", "response": "reply"}
    assert_holds(expected, cli(*arguments.split(), "--json").json)


@pytest.mark.parametrize("name", PICKLED)
def test_a_pickled_result_opens(stored, name):
    result = unpickled(stored, name)
    assert_holds(stored_result(stored, name), result.to_dict())
    assert str(pickle.loads(pickle.dumps(result))) == str(result)


def test_a_pickled_span_and_counts_open(stored):
    assert astuple(unpickled(stored, "span")) == astuple(ADA)
    assert unpickled(stored, "counts") == Counts(1, 2, 4)
    assert (unpickled(stored, "counts") + Counts(1, 0, 0)).recall == 0.5
    assert unpickled(stored, "score").micro.counts == Counts(12, 17, 17)


def test_a_pickled_corpus_opens(stored):
    corpus = unpickled(stored, "corpus")
    assert astuple(corpus.spans[0]) == astuple(ADA)
    assert (corpus.name, corpus.format, corpus.numbered) == ("documents.jsonl", "jsonl", False)
    assert corpus.documents[0].unlocated[0].text == "Zeus"
    assert nereval.convert(corpus, to="jsonl").content == (stored / "documents.jsonl").read_text(
        encoding="utf-8"
    )


def test_a_pickled_corpus_keeps_how_its_tags_were_read(stored):
    corpus = unpickled(stored, "tagged")
    assert (corpus.scheme, corpus.repair, corpus.documents[0].tags) == (
        "BIO",
        "discard",
        ["I-PER", "O", "B-LOC"],
    )
    assert counts(nereval.score([["B-PER", "O", "B-LOC"]], corpus)) == (1, 0, 1)


def test_pickled_gold_can_be_scored_against(stored):
    merged = unpickled(stored, "merge")
    assert counts(nereval.score(merged, stored / "merged.jsonl")) == (merged.kept, 0, 0)


def test_a_merge_of_1_0_says_that_it_kept_no_disputed_versions(tmp_path):
    merged = pickle.loads((FIXTURES / "release-1.0" / "pickles" / "merge.pickle").read_bytes())
    with pytest.raises(nereval.InputError, match="Merge the annotators' files again"):
        merged.write_disputed(tmp_path / "disputed.jsonl")


@pytest.mark.parametrize("name", ["label-studio.json", "brat"])
def test_what_1_1_wrote_for_a_tool_has_its_spans(name):
    assert counts(nereval.score(RELEASES[1] / name, FIXTURES / "gold.jsonl", documents="gold")) == (5, 0, 0)


@pytest.mark.parametrize("name", ["disputed.json", "disputed.jsonl"])
def test_the_disputed_documents_of_1_1_have_every_annotator(name):
    annotators = {span.annotator for span in nereval.read(RELEASES[1] / name).spans}
    assert len(annotators) == len(stored_result(RELEASES[1], "merge")["annotators"])
