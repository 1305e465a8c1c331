"""Many annotators, of whom few share a document; and work that is done only when it is needed."""

import json
import pickle
from itertools import combinations

import pytest

import nereval
from nereval import InputError
from nereval.inputs import annotator_files
from nereval.tasks.merge import compute as merging


def chain_of(size):
    """Each annotator shares one document with the next, and they agree on one of its two spans."""
    return [
        {
            "docid": f"d{number}",
            "annotator": f"a{number + offset:03}",
            "text": "Ann saw Oslo",
            "spans": [[0, 3, "PER"], [8, 12, kind]],
        }
        for number in range(size - 1)
        for offset, kind in enumerate(("LOC", "ORG"))
    ]


@pytest.fixture
def export(write):
    return lambda size: write("crowd.jsonl", "".join(json.dumps(line) + "\n" for line in chain_of(size)))


def test_every_pair_is_listed_also_without_a_shared_document(export):
    result = nereval.agree(export(4), summary_only=True)
    assert [(pair.a, pair.b) for pair in result.pairs] == list(combinations(result.per_annotator, 2))
    assert [pair.f1 for pair in result.pairs] == [0.5, None, None, 0.5, None, 0.5]


def test_a_crowds_summary_has_no_matrix_and_the_same_numbers(export):
    path = export(101)
    whole, summary = nereval.agree(path, trials=50), nereval.agree(path, trials=50, summary_only=True)
    assert len(whole.pairs) == 101 * 100 // 2
    assert summary.pairs == [pair for pair in whole.pairs if pair.documents]
    assert (summary.mean_f1, summary.interval, summary.token_kappa) == (0.5, (0.5, 0.5), None)
    assert summary.tables()[1].columns == ("Annotator", "Mean")
    assert summary.tables() == whole.tables()


def test_the_disputed_documents_are_built_once_and_only_when_asked_for(export, monkeypatch):
    calls = []
    build = merging._versions
    monkeypatch.setattr(merging, "_versions", lambda *given: calls.append(given) or build(*given))
    merged = nereval.merge(export(3))
    merged.to_dict()
    assert not calls
    assert len(merged.disputed) == 8
    copy = pickle.loads(pickle.dumps(merged))
    assert copy == merged
    assert copy.disputed == merged.disputed
    assert len(calls) == 1


def test_a_pickle_that_holds_disputed_under_its_own_name_opens(export):
    merged = nereval.merge(export(3))
    state = merged.__getstate__()
    values = {name: value for name, value in state["__dict__"].items() if name != "versions"}
    opened = nereval.Merged.__new__(nereval.Merged)
    opened.__setstate__(state | {"__dict__": values | {"disputed": merged.disputed}})
    assert len(opened.disputed) == 8


def test_batches_are_read_apart_only_if_they_share_a_document(write, monkeypatch):
    first, second, again = (
        write(f"{number}.jsonl", json.dumps({"docid": docid, "start": number, "end": 9, "type": "X"}))
        for number, docid in enumerate((1, 2, "1"))
    )
    other = [("1", 0, 9, "X")]
    with pytest.raises(InputError, match="here and in"):
        nereval.agree({"a": [first, again], "b": other})
    monkeypatch.delattr(annotator_files, "_refuse_repeats")
    assert nereval.agree({"a": [first, second], "b": other}).mean_f1 == pytest.approx(2 / 3)
