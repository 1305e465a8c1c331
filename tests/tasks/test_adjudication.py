"""From disagreement to decided gold."""

import csv
import json
import shutil
import subprocess

import numpy as np
import pytest

import nereval
from nereval import InputError, Span
from tests.helpers import FIXTURES, counts, extents, need, notices

PEOPLE = sorted((FIXTURES / "annotators").iterdir())
TEXT = "=Ada 🎉 left\nNew\nYork"


def person(*spans, docid="1500000000000000123"):
    keys = ("start", "end", "type", "entity_id")
    return [{"id": docid, "text": TEXT, "spans": [dict(zip(keys, span, strict=False)) for span in spans]}]


TWO = {"a": person((0, 4, "PER"), (12, 20, "LOC")), "b": person((0, 4, "ORG"), (12, 20, "LOC"))}


def fill(path, decide, **edits):
    with path.open(encoding="utf-8", newline="") as file:
        rows = [row | {"decision": decide(row)} | edits for row in csv.DictReader(file)]
    with path.open("w", encoding="utf-8", newline="") as file:
        out = csv.DictWriter(file, list(rows[0]))
        out.writeheader()
        out.writerows(reversed(rows))


def test_the_interval_is_that_of_a_plain_bootstrap():
    rng = np.random.default_rng(0)
    found = rng.random((3, 60, 3)) < 0.8
    people = {n: [(d, s, s + 1, "X") for d, s in np.argwhere(own).tolist()] for n, own in enumerate(found)}
    pairs = [(0, 1), (0, 2), (1, 2)]
    both, sizes = (
        np.array([f(found[a], found[b]).sum(1) for a, b in pairs])
        for f in (np.logical_and, lambda a, b: 1 * a + b)
    )
    draws = rng.integers(0, 60, (5000, 60))
    means = (2 * both[:, draws].sum(2) / sizes[:, draws].sum(2)).mean(0)
    result = nereval.agree(people)
    assert result.interval == pytest.approx(np.percentile(means, [2.5, 97.5]), abs=0.005)
    assert result.pooled_f1 == pytest.approx(2 * both.sum() / sizes.sum())


def test_kappa_sees_what_the_measure_sees():
    kappas = [nereval.agree(TWO, measures=name).token_kappa for name in ("mention", "ner")]
    assert kappas[0] == 1 > kappas[1]


def test_batches_under_one_name(write):
    files = [
        f"{n}={write(f'{n}{d}.jsonl', person((0, 4, 'X'), docid=d))}"
        for n, d in ("a1", "a2", "b1", "c2", "c3")
    ]
    result = nereval.agree(files)
    assert ([pair.documents for pair in result.pairs], notices(result)) == (
        [1, 1, 0],
        {"single-annotator": 1},
    )


def test_the_span_first_and_then_each_label():
    people = {
        n: person((0, 4, kind, id_))
        for n, kind, id_ in (("a", "PER", "Q1"), ("b", "PER", "Q2"), ("c", "X", "Q3"))
    }
    merged = nereval.merge(people, vote="mention")
    assert [(s.type, s.entity_id, s.votes) for s in merged.spans] == [("PER", None, 3)]
    assert not nereval.merge(people).spans
    key = next(row.key for row in merged.review if row.entity_id == "Q2")
    decided = nereval.merge(people, vote="mention", decisions={key: "keep"})
    assert ([s.entity_id for s in decided.spans], decided.review) == (["Q2"], [])
    assert decided.signature != merged.signature


@pytest.mark.parametrize(
    ("ids", "merged"),
    [(("AMBIGUOUS",) * 2, "AMBIGUOUS"), (("NIL7", "AMBIGUOUS"), "NIL"), ((None, None), None)],
)
def test_merging_invents_no_id(ids, merged):
    people = {n: person((0, 4, "X", own), (7, 11, "X", "Q1")) for n, own in enumerate(ids)}
    assert nereval.merge(people).spans[0].entity_id == merged


def test_a_loser_that_is_kept_conflicts_with_the_winner():
    merged = nereval.merge(PEOPLE)
    [winner], loser = merged.winners, merged.review[-1]
    assert (winner.text, winner.dispute, loser.text) == ("Red Cross", loser.dispute, "The Red Cross")
    assert nereval.merge(PEOPLE, decisions={loser.key: "keep"}).conflicts == 1
    assert nereval.merge(PEOPLE, decisions={loser.key: "keep", winner.key: "drop"}).conflicts == 0


@pytest.mark.parametrize("kind", ["csv:Text - txt - csv (StarCalc):59,34,76", "xlsx"])
def test_decisions_survive_a_spreadsheet(tmp_path, kind):
    need(shutil.which("soffice"), "LibreOffice")
    nereval.merge(TWO).write_review(review := tmp_path / "open.csv")
    fill(review, lambda row: "Keep" if row["type"] == "PER" else "DROP")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = [
        "soffice",
        profile,
        "--headless",
        "--infilter=CSV:44,34,76",
        "--convert-to",
        kind,
        "--outdir",
        "out",
        review,
    ]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    [saved] = (tmp_path / "out").iterdir()
    assert extents(nereval.merge(TWO, decisions=saved)) == [(0, 4, "PER"), (12, 20, "LOC")]


@pytest.mark.parametrize(
    ("edits", "cause"),
    [
        ({"decision": "kepe"}, "the decision is 'kepe'"),
        ({"key": "k00"}, "no span has the key"),
        ({"key": ""}, "has no key"),
        ({"type": "MISC"}, "the cell type was changed"),
        ({"end": "9"}, "the cell end was changed"),
    ],
)
def test_a_decision_that_cannot_be_applied(cli, write, tmp_path, edits, cause):
    files = [write(f"{name}.jsonl", own) for name, own in TWO.items()]
    nereval.merge(files).write_review(review := tmp_path / "open.csv")
    fill(review, lambda _: "keep", **edits)
    done = cli("merge", *files, "--decisions", review, "-o", tmp_path / "gold.jsonl")
    said = " ".join(done.err.split())
    assert (done.status, cause in said, "open.csv, line 2" in said) == (2, True, True)
    assert not (tmp_path / "gold.jsonl").exists()
    with pytest.raises(InputError, match="would be lost"):
        nereval.merge(files).write_review(review)


@pytest.mark.parametrize("name", ["open.csv", "open.jsonl"])
def test_a_review_opens_as_spans_and_as_no_decision(tmp_path, name):
    nereval.merge(PEOPLE).write_review(tmp_path / name)
    assert [span.docid for span in nereval.read(tmp_path / name)] == ["t2", "t2", "t3", "t3"]
    assert nereval.merge(PEOPLE, decisions=tmp_path / name).spans == nereval.merge(PEOPLE).spans


@pytest.mark.parametrize("to", ["label-studio", "brat"])
def test_the_tools_formats_change_no_score(tmp_path, to):
    gold = person(
        (0, 4, "PER", "Ada King"), (5, 6, "X", "NIL"), (12, 20, "LOC", "GeoNames:1"), (16, 20, "LOC", "Q2")
    )
    gold += person(docid="empty")
    nereval.convert(gold, tmp_path / "out", to=to)
    report = nereval.score(gold, tmp_path / "out", measures="nerd")
    assert (counts(report), report.notices) == ((4, 0, 0), [])
    nereval.convert(FIXTURES / "gold.conll", tmp_path / "tags", to=to)
    pair = (
        nereval.score(own, FIXTURES / "run.conll") for own in (FIXTURES / "gold.conll", tmp_path / "tags")
    )
    assert len(set(map(counts, pair))) == 1


def test_brat_stays_inside_a_new_folder(tmp_path):
    with pytest.raises(InputError, match="cannot be the name of a file"):
        nereval.convert(person((0, 4, "X"), docid="../x"), tmp_path / "out", to="brat")
    (tmp_path / "old.ann").touch()
    with pytest.raises(InputError, match="new or empty"):
        nereval.convert(TWO["a"], tmp_path, to="brat")
    assert [path.name for path in tmp_path.iterdir()] == ["old.ann"]


@pytest.mark.parametrize("name", ["d.jsonl", "d.json", "d/"])
def test_disputes_keep_who_said_what(tmp_path, name):
    nereval.merge(PEOPLE).write_disputed(path := f"{tmp_path}/{name}")
    assert [(p.a, p.b, p.documents) for p in nereval.agree(path).pairs] == [
        ("a", "b", 2),
        ("a", "c", 1),
        ("b", "c", 1),
    ]
    undecided = nereval.merge(PEOPLE, adjudicated=path)
    assert (undecided.spans, notices(undecided)["skipped-record"]) == (nereval.merge(PEOPLE).spans, 2)


@pytest.mark.parametrize(
    "people", [PEOPLE, [FIXTURES / "gold.conll", FIXTURES / "run.conll"]], ids=["ids", "numbered"]
)
def test_documents_that_were_decided_in_the_tool(tmp_path, people):
    nereval.merge(people).write_disputed(path := tmp_path / "d.json")
    tasks = json.loads(path.read_text(encoding="utf-8"))[::-1]
    # Label Studio numbers the tasks anew, and the lead leaves one annotation.
    path.write_text(
        json.dumps([t | {"id": 90 + n, "annotations": t["annotations"][:1]} for n, t in enumerate(tasks)])
    )
    merged = nereval.merge(people, adjudicated=path)
    assert (nereval.score(people[0], merged).micro.f1, merged.review, merged.adjudicated) == (
        1,
        [],
        len(tasks),
    )


def test_gold_takes_the_format_of_its_name(tmp_path):
    (merged := nereval.merge(PEOPLE)).write(tmp_path / "gold.conll")
    assert "Ada\tB-PER" in (tmp_path / "gold.conll").read_text()
    assert nereval.score(tmp_path / "gold.conll", merged).micro.f1 == 1


def test_two_labels_on_one_place_are_a_doubt():
    assert notices(nereval.check([Span("a", 0, 3, "X"), Span("a", 0, 3, "Y")])) == {"conflicting-spans": 2}


@pytest.mark.parametrize(
    ("cell", "is_edit"), [("12345.0", False), ("1,23E+04", False), ("12346", True), ("", True)]
)
def test_a_numeric_id_that_was_edited(tmp_path, cell, is_edit):
    people = {"a": person((0, 4, "X", "12345")), "b": person()}
    nereval.merge(people).write_review(review := tmp_path / "open.csv")
    fill(review, lambda _: "keep", entity_id=cell)
    if is_edit:
        with pytest.raises(InputError, match="entity_id was changed"):
            nereval.merge(people, decisions=review)
    else:
        assert nereval.merge(people, decisions=review).spans[0].entity_id == "12345"


def test_a_later_round_chooses_another_label(write):
    rounds = [
        write(f"{row.type}.csv", f"key,decision\n{row.key},keep\n") for row in nereval.merge(TWO).review
    ]
    assert nereval.merge(TWO, decisions=rounds).spans[0].type == rounds[-1].stem


def test_a_document_in_two_batches_is_refused(write):
    first, second = (write(f"{name}.jsonl", own) for name, own in TWO.items())
    with pytest.raises(InputError, match="here and in"):
        nereval.agree([f"a={first}", f"a={second}", f"b={first}"])


def test_type_and_id_may_win_with_different_voters():
    labels = (("P", "Q1"), ("O", "Q1"), ("P", "Q2"))
    merged = nereval.merge({n: person((0, 4, *label)) for n, label in enumerate(labels)}, vote="mention")
    assert ([(row.type, row.entity_id) for row in merged.winners], "no-label" in notices(merged)) == (
        [("P", "Q1")],
        False,
    )


def test_one_annotators_folder_comes_back_from_brat(tmp_path):
    nereval.merge(TWO).write_disputed(f"{tmp_path}/d/")
    shutil.rmtree(tmp_path / "d" / "a")
    assert nereval.merge(TWO, adjudicated=tmp_path / "d").spans[0].type == "ORG"


def test_brat_says_that_it_does_not_hold_a_lone_annotators_name():
    named = [record | {"annotator": "ann"} for record in person((0, 4, "PER"))]
    [found] = nereval.convert(named, to="brat").notices
    assert "'ann' stays behind" in found.message
    assert not nereval.convert(person((0, 4, "PER")), to="brat").notices


def test_an_adjudicated_span_keeps_its_spelling_of_nil():
    final = person((0, 4, "PER", "NIL007"), (12, 20, "LOC", "none"))
    merged = nereval.merge(TWO, adjudicated=final, nil="none")
    assert [span.entity_id for span in merged.spans] == ["NIL007", "NIL"]
