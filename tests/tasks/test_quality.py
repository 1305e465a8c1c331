"""check, agree and merge."""

import json
import subprocess
import sys

import krippendorff
import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

import nereval
from nereval import InputError, Span
from tests.helpers import FIXTURES, ROOT, counts, notices


def doc(docid, text, *spans, **more):
    return {"docid": docid, "text": text, "spans": list(spans), **more}


def test_nested_and_evenly_stacked_spans_are_no_fault():
    result = nereval.check(
        [doc(n, "Bank of Oslo", [0, 12, "ORG"], [8, 12, "LOC"], [8, 12, "CITY"]) for n in (1, 2)]
    )
    assert (result.passed, notices(result), result.spans, result.types["LOC"]) == (
        True,
        {"conflicting-spans": 4},
        6,
        2,
    )


def test_doubts():
    result = nereval.check(
        [
            doc(1, "Oslo Fjord Annabel 北京市", [0, 4, "LOC"], [11, 14, "PER"], [19, 21, "LOC"]),
            doc(2, "Oslo Fjord Inn", [0, 4, "loc"], [0, 10, "X"], [5, 14, "X"]),
        ]
    )
    assert notices(result) == {
        "split-word": 1,
        "inconsistent-label": 1,
        "overlapping-spans": 1,
        "likely-type-names": 1,
    }
    assert result.passed


def test_leaks(write):
    result = nereval.check(
        write("train", "Ada\tB-X\nsang\tO\n"),
        write("test", [doc("a", "Ada  sang"), doc("b", "Bo"), doc("c", "Bo")]),
    )
    assert (notices(result), result.documents) == ({"no-spans": 3, "duplicate-document": 1}, 4)


def test_all_bad_lines_are_listed_up_to_a_limit(write):
    with pytest.raises(InputError) as raised:
        nereval.check(
            write("a", '["d", 0, 3]\n["d", 5, 2]\n{oops\n["d", 0.5, 2]\n'),
            write("b", "a\tB-X\n\nb\tBX\n\nc\tO\n\nd\to\n"),
        )
    assert [error.line for error in (raised.value, *raised.value.others)] == [2, 3, 4, 3, 7]
    with pytest.raises(InputError) as raised:
        nereval.check(write("a", [["d", 5, 2, "X"]] * 500))
    assert len(raised.value.others) == 49


def test_each_annotator_is_checked_apart():
    result = nereval.check(FIXTURES / "export.json")
    assert (result.documents, result.spans, result.notices) == (4, 12, [])


def test_likely_gold_errors():
    gold = [doc(1, "Ada in Oslo now", [0, 3, "PER"], [7, 11, "ORG"])]
    runs = {
        "a": [(1, 7, 11, "LOC"), (1, 12, 15, "T")],
        "b": [(1, 7, 11, "LOC"), (1, 12, 15, "T")],
        "c": [(1, 7, 11, "LOC"), (1, 4, 6, "T")],
    }
    assert [(s.pred.text, s.kind, s.votes) for s in nereval.check(gold, against=runs).suspects] == [
        ("Oslo", "type", 3),
        ("now", "spurious", 2),
    ]


def test_wnut_runs_agree_against_gold(data):
    result = nereval.check(
        data / "wnut17" / "emerging.test.annotated", against=sorted((data / "wnut17" / "runs").iterdir())
    )
    assert (sum(suspect.votes == 7 for suspect in result.suspects), result.passed) == (11, True)


@pytest.mark.parametrize("seed", range(5))
def test_alpha_and_kappa_agree_with_other_libraries(seed):
    rng = np.random.default_rng(seed)
    codes = np.where(
        rng.random((3, 12, 5)) < 0.7, rng.integers(0, 3, (12, 5)), rng.integers(0, 3, (3, 12, 5))
    )
    had = rng.random((3, 12)) < 0.8
    names = np.array(["O", "B-A", "B-B"])
    result = nereval.agree(
        {p: [{"docid": d, "tags": names[codes[p, d]]} for d in range(12) if had[p, d]] for p in range(3)}
    )
    table = np.where(had[:, :, None], codes, np.nan).reshape(3, -1)
    assert result.token_alpha == pytest.approx(krippendorff.alpha(table, level_of_measurement="nominal"))
    both = had[0] & had[1]
    assert result.pairs[0].token_kappa == pytest.approx(
        cohen_kappa_score(codes[0, both].ravel(), codes[1, both].ravel())
    )


def test_found_nothing_is_not_never_had_it():
    ann = [doc(1, "Oslo", [0, 4, "X"]), doc(2, "Lima", [0, 4, "X"])]
    result = nereval.agree(
        {
            "ann": ann,
            "bo": ann[:1],
            "cy": [ann[0], doc(2, "Lima")],
            "di": [ann[0], doc(2, "Lima", answer="ignore")],
        }
    )
    assert [(pair.f1, pair.documents) for pair in result.pairs[:3]] == [(1, 1), (2 / 3, 2), (1, 1)]
    [found] = result.disagreements
    assert (found.kind, {name: len(spans) for name, spans in found.said.items()}) == (
        "missed",
        {"ann": 1, "cy": 0},
    )


def test_people_within_an_export_without_ids():
    lines = [
        {"text": t, "_annotator_id": who, "spans": [[0, 2, "X"]]}
        for who, t in (("a", "Bo"), ("a", "Cy"), ("b", "Cy"), ("b", "Bo"))
    ]
    result = nereval.agree({"export": lines})
    assert (result.mean_f1, result.pairs[0].documents, list(result.per_annotator)) == (1, 2, ["a", "b"])


def test_disagreements_have_classes_under_any_measure():
    assert [found.kind for found in nereval.agree(FIXTURES / "export.json").disagreements] == [
        "type",
        "boundary",
    ]
    assert nereval.agree(FIXTURES / "export.json", measures="overlap-mention").mean_f1 == 1
    with pytest.raises(InputError, match="only one annotator"):
        nereval.agree(FIXTURES / "gold.jsonl")


def test_a_majority_of_those_who_had_the_document(tmp_path):
    both = [
        doc(1, "Ada Oslo", [0, 3, "PER", "Q1"], [4, 8, "LOC", "NIL1"]),
        doc(2, "Bo", [0, 2, "PER", "Q2"]),
        doc(3, "-"),
    ]
    merged = nereval.merge(
        {
            "a": both,
            "b": [doc(1, "Ada Oslo", [0, 3, "PER", "wd:Q1"], [4, 8, "LOC", "AMBIGUOUS"])],
            "c": [doc(1, "Ada Oslo", [0, 3, "PER", "Q9"])],
        }
    )
    assert [(span, span.votes) for span in merged.spans] == [
        (Span(1, 0, 3, "PER", "Q1"), 2),
        (Span(1, 4, 8, "LOC", "NIL"), 2),
        (Span(2, 0, 2, "PER", "Q2"), 1),
    ]
    assert ([(item.entity_id, item.voters) for item in merged.review], notices(merged)) == (
        [("Q9", ["c"])],
        {"single-annotator": 2, "no-majority": 1},
    )
    merged.write(tmp_path / "gold")
    assert len(nereval.read(tmp_path / "gold").documents) == 3
    assert counts(nereval.score(tmp_path / "gold", merged, min_votes=2)["nerd"]) == (2, 0, 0)


def test_winners_that_conflict_are_kept_and_counted():
    merged = nereval.merge(FIXTURES / "export.json", min_votes=1)
    assert (merged.kept, merged.conflicts, merged.no_majority) == (8, 4, 0)
    assert [json.loads(line)["reason"] for line in merged.review_jsonl().splitlines()] == ["conflict"] * 4


def test_merged_tag_files_keep_their_unit(tmp_path):
    nereval.merge([FIXTURES / "gold.conll", FIXTURES / "run.conll"]).write(tmp_path / "gold")
    text = [
        {"text": " ".join(d.tokens), "spans": []} for d in nereval.read(FIXTURES / "gold.conll").documents
    ]
    text[1]["spans"] = [[0, 5, "LOC"]]
    assert counts(nereval.score(tmp_path / "gold", text)) == (1, 0, 2)


@pytest.mark.parametrize(("least", "status"), [("0.6", 0), ("0.9", 1)])
def test_the_qa_script(tmp_path, least, status):
    command = [
        sys.executable,
        ROOT / "scripts" / "qa.py",
        FIXTURES / "export.json",
        "--least-f1",
        least,
        "--out",
        tmp_path / "gold",
    ]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, (tmp_path / "gold").exists()) == (status, not status), done.stderr


def test_the_qa_script_follows_the_gold(tmp_path):
    batch, out = FIXTURES / "inconsistent.jsonl", tmp_path / "gold.jsonl"

    def qa(*flags):
        command = [sys.executable, ROOT / "scripts" / "qa.py", batch, copy, "--out", out, *flags]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    copy, test_set = tmp_path / "copy.jsonl", tmp_path / "test.conll"
    copy.write_text(batch.read_text())
    test_set.write_text("ADA B-PER\nleft O\nParis B-LOC\nfor O\nOslo B-LOC\n")
    leaked = qa("--test-set", test_set)
    assert (leaked.returncode, "documents ['b'] are in" in leaked.stdout, out.exists()) == (1, True, False)
    out.write_text(batch.read_text().replace('"PER"', '"ORG"'))
    done = qa("--previous", out)
    assert done.returncode == 0, done.stderr
    for said in ("but not in documents ['c']", "['a', 'd'] share a text", "[Ada](ORG)"):
        assert said in done.stdout


def test_kappa_is_over_the_documents_that_both_had():
    def work(*docids):
        return [{"id": docid, "text": "Ada left", "spans": [[0, 3, "PER"]]} for docid in docids]

    found = nereval.agree({"a": work(1, 2), "b": work(1, 2), "c": work(1)})
    assert [pair.token_kappa for pair in found.pairs] == [1, 1, 1]
