"""Label Studio, brat, PubTator and GLiNER."""

import json

import pytest

import nereval
from nereval import InputError, Span
from tests.helpers import FIXTURES, counts, extents, notices


# A NIF document's id is an IRI, which the other samples lack.
@pytest.mark.parametrize(
    "sample",
    [path for path in sorted((FIXTURES / "formats").iterdir()) if path.suffix != ".ttl"],
    ids=lambda path: path.name,
)
@pytest.mark.parametrize("gold", ["document.jsonl", "brat", "label-studio.json"])
def test_any_format_scores_against_any_other(gold, sample):
    unit = {"pred_offsets": "char"} if sample.stem in ("spans", "neleval") else {}
    assert counts(nereval.score(FIXTURES / "formats" / gold, sample, measures="mention", **unit)) == (2, 0, 0)


@pytest.mark.parametrize("name", ["pipeline.jsonl", "strings.jsonl", "gliner.json", "pubtator.txt", "brat"])
def test_tag_files_need_no_glue(name):
    assert counts(nereval.score(FIXTURES / "formats" / "tags.conll", FIXTURES / "formats" / name)) == (
        2,
        0,
        0,
    )


def work(*spans, **more):
    return {
        "result": [
            {"type": "labels", "value": {"start": a, "end": b, "labels": list(k)}} for a, b, k in spans
        ],
        **more,
    }


def test_label_studio_work_that_was_cancelled_or_never_done(write):
    tasks = [
        {
            "id": 1,
            "data": {"text": "Ada"},
            "annotations": [work((0, 3, "AB"), completed_by=1), work(completed_by=2, was_cancelled=True)],
        },
        {"id": 2, "data": {"text": "Bo"}, "annotations": [work(completed_by=1, was_cancelled=True)]},
        {"id": 3, "data": {"text": "Cy"}, "annotations": []},
        {"id": 4, "data": {"text": "Di"}, "annotations": [work(completed_by=1)]},
    ]
    report = nereval.score(write("f", json.dumps(tasks)), [(d, 0, 2 + (d == 1), "A") for d in (1, 2, 3, 4)])
    assert (counts(report), notices(report)) == ((1, 1, 1), {"skipped-record": 3})


def test_label_studio_predictions_and_the_old_export(write):
    task = {
        "id": 1,
        "data": {"text": "Ada Bo"},
        "completions": [work((0, 3, "A"))],
        "predictions": [work((4, 6, "A"), score=0.5)],
    }
    path = write("f", json.dumps([task]))
    assert counts(nereval.score(path, path, pred_field="spans=predictions")) == (0, 1, 1)
    with pytest.raises(InputError, match="'predictions' says something else"):
        nereval.score(path, path)


def test_label_studio_finds_the_field_that_was_annotated(write):
    region = {"start": 2, "end": 5, "text": "Ada", "labels": ["PER"]}
    corpus = nereval.read(
        write(
            "f", json.dumps([{"id": 1, "text": "Ada sang", "body": "- Ada", "ner": [region], "annotator": 3}])
        )
    )
    assert (corpus.documents[0].text, corpus.spans[0].annotator) == ("- Ada", "3")


def test_two_passes_by_one_person_are_not_one_gold(write):
    task = {
        "id": 1,
        "data": {"text": "Ada"},
        "annotations": [work((0, 3, "A"), completed_by=1), work(completed_by=1)],
    }
    with pytest.raises(InputError, match='annotator="NAME"'):
        nereval.score(write("f", json.dumps([task])), [])


def test_brat(write, tmp_path):
    write("g/sub/a.txt", "\ufeffHi.\r\nred and wine")
    write(
        "g/sub/a.ann", "T1\tFOOD 5 8;13 17\tred wine\r\nR1\tX Arg1:T1 Arg2:T1\nN1\tReference T1 wd:Q1\twine\n"
    )
    write("g/b.txt", "never annotated")
    corpus = nereval.read(tmp_path / "g")
    assert corpus.spans == [Span("sub/a", 5, 17, "FOOD", "wd:Q1", fragments=[(5, 8), (13, 17)])]
    assert notices(nereval.check(tmp_path / "g")) == {"skipped-record": 2}
    write("g/c.ann", "T1\tFOOD 5 8")
    with pytest.raises(InputError, match=r"c\.ann, line 1"):
        nereval.read(tmp_path / "g")


def test_pubtator_ids(write):
    text = "1|t|Ada Bo\n1|a|Cy\n1\t0\t3\tAda\tX\t{}\n1\t7\t9\tCy\tX\t{}\n1\tCID\tD1\tD2\n"
    gold, run = write("g", text.format("D1|D2", "-1")), write("p", text.format("M:D2|M:D1", "NIL"))
    report = nereval.score(gold, run, strip_id_prefix="M:")
    assert (counts(report["link"]), counts(report["nerd"]), notices(report)) == (
        (1, 0, 0),
        (2, 0, 0),
        {"skipped-record": 2},
    )


def test_gliner_ends_are_inclusive():
    assert extents(nereval.read(FIXTURES / "formats" / "gliner.json")) == [(0, 1, "PER"), (2, 3, "LOC")]


def brat_folder(folder, text="Ada sang"):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "d.ann").write_text("T1\tPER 0 3\tAda\n")
    (folder / "d.txt").write_text(text)
    return folder


def test_brat_texts_are_in_the_signature_of_a_score(tmp_path):
    def signatures(text):
        a, b = (brat_folder(tmp_path / name, text) for name in "ab")
        return {nereval.score(gold, b).signature for gold in (a, a / "d.ann")}

    assert signatures("Ada sang").isdisjoint(signatures("Ada sang on"))


def test_brat_subfolders_with_the_same_documents_get_a_notice(tmp_path):
    brat_folder(tmp_path / "ann")
    brat_folder(tmp_path / "bo", "Ada left")
    assert not nereval.convert(tmp_path, to="jsonl").notices
    brat_folder(tmp_path / "bo")
    [found] = nereval.convert(tmp_path, to="jsonl").notices
    assert (found.code, list(found.places)) == ("duplicate-document", ["ann/d and bo/d"])
    assert not nereval.agree(tmp_path).notices
