"""What each tool's format means, beyond its layout."""

import json

import pytest

import nereval
from nereval import InputError
from tests.helpers import counts, extents, notices


def pubtator(entity_id):
    return f"7|t|The change\n7\t4\t10\tchange\tX\t{entity_id}\n"


@pytest.mark.parametrize(
    ("gold", "run", "same"),
    [
        ("-", "-1", True),
        ("11,22", "22,11", True),
        ("11;22", "22|11", True),
        ("c|SUB|A|1|G", "c|SUB|G|1|A", False),
    ],
)
def test_pubtator_ids(write, gold, run, same):
    assert (
        nereval.score(write("g", pubtator(gold)), write("p", pubtator(run)), measures="link-all").micro.tp
        == same
    )


def test_brat_cuts_a_span_at_a_line_break(write):
    write("g/d.txt", "Met Ada\nByron and Bo")
    gold = write("g/d.ann", "T1\tPER 4 7;8 13\tAda Byron\nT2\tX 0 3;4 7\tMet Ada\n").parent
    assert counts(nereval.score(gold, [("d", 4, 13, "PER"), ("d", 0, 7, "X")])) == (1, 1, 1)


def test_neleval_types_as_json(write):
    assert extents(nereval.read(write("f", 'd\t0\t2\tQ1\t1.0\t{"type": "PER", "kind": "NAM"}\n'))) == [
        (0, 3, "PER")
    ]


@pytest.mark.parametrize(("form", "nil"), [("neleval", "NIL"), ("tweetnerd", "NOT FOUND")])
def test_a_writer_spells_nil_as_its_format_does(form, nil):
    assert (
        f"\t{nil}" in nereval.convert([{"docid": 1, "span": [0, 3], "entity_id": "--NME--"}], to=form).content
    )


def test_a_confidence_anywhere_in_a_tweetnerd_run_makes_the_column_scores(write):
    rows = [f"{number}\tx\t0\t3\tQ1\t0\n" for number in range(4100)] + ["0\tx\t5\t8\tQ1\t0.9\n"]
    run = write("p", "tweet_id\tphrase\tstart\tend\tentityId\tscore\n" + "".join(rows))
    assert counts(nereval.score([(0, 5, 8, None, "Q1")], run, min_score=0.5, gold_offsets="utf16")) == (
        1,
        0,
        0,
    )


def region(start, end, control="label", **more):
    value = {"start": start, "end": end, "labels": ["PER"]} | more.pop("value", {})
    return {
        "id": f"r{start}",
        "from_name": control,
        "to_name": "text",
        "type": "labels",
        "value": value,
    } | more


def export(write, *results, **task):
    tasks = [{"id": "a", "data": {"text": "Ada left"}, "annotations": [{"result": list(results)}]} | task]
    return write("export.json", json.dumps(tasks))


def test_label_studio_regions(write):
    offsets = {"start": "/p[1]", "end": "/p[1]", "globalOffsets": {"start": 4, "end": 8}}
    hypertext = region(0, 0) | {"value": offsets | {"hypertextlabels": ["ACT"]}}
    taxonomy = region(0, 3) | {
        "type": "taxonomy",
        "value": {"start": 0, "end": 3, "taxonomy": [["Being", "PER"]]},
    }
    assert extents(nereval.read(export(write, hypertext))) == [(4, 8, "ACT")]
    assert extents(nereval.read(export(write, taxonomy))) == [(0, 3, "Being/PER")]
    noted = export(write, region(0, 3, meta={"text": ["Q7"]}))
    assert nereval.read(noted, field="entity_id=meta").spans[0].entity_id == "Q7"


def test_label_studio_in_two_texts(write):
    with pytest.raises(InputError, match="several texts"):
        nereval.read(export(write, region(0, 3), region(4, 8, "other", to_name="reply")))


def test_label_studio_predictions_that_are_only_ids_get_no_flag(write):
    path = export(write, annotations=[], predictions=[4, 5])
    with pytest.raises(InputError) as caught:
        nereval.read(path)
    assert "--" not in caught.value.remedy


def test_label_studio_numbers_unnamed_annotations(write):
    path = export(write, annotations=[{"result": [region(0, 3)]}, {"result": []}])
    assert [d.annotator for d in nereval.read(path).documents] == ["annotation#1", "annotation#2"]


def test_prodigy_asks_and_corrects(write):
    def record(view, answer, *spans):
        listed = [{"start": a, "end": b, "label": "X"} for a, b in spans]
        return {"text": "Ada left", "_input_hash": 5, "_view_id": view, "answer": answer, "spans": listed}

    asked = [
        record("ner", "accept", (0, 3)),
        record("ner", "reject", (4, 8)),
        record("ner", "ignore", (0, 8)),
    ]
    corrected = [*asked, record("ner_manual", "accept", (4, 8))]
    assert extents(nereval.read(write("f", asked), field="docid=_input_hash")) == [(0, 3, "X")]
    assert extents(nereval.read(write("f", corrected), field="docid=_input_hash")) == [(4, 8, "X")]
    assert notices(nereval.read(write("f", asked)))["duplicate-document"] == 2


def test_fragments_follow_the_options_for_ends_and_shifts():
    [span] = nereval.read([{"docid": 1, "fragments": [[1, 2], [6, 8]]}], pred_end="inclusive", pred_shift=-1)
    assert span.fragments == ((0, 2), (5, 8))


def test_a_key_of_one_part_replaces_the_synonyms_in_the_others(write):
    write("run/1", [{"id": 1, "found": [[0, 3, "X"]]}])
    run = write("run/2", [{"id": 2, "spans": [[0, 3, "X"]]}]).parent
    assert [span.docid for span in nereval.read(run, field="spans=found")] == ["1"]


def test_records_of_several_shapes_keep_their_order():
    records = [{"text": "a"} | ({"year": 1} if n % 2 else {}) | {"spans": [[0, n + 1]]} for n in range(4)]
    assert [(span.docid, span.end) for span in nereval.read(records)] == [(str(n), n + 1) for n in range(4)]


def test_a_document_that_comes_again_with_another_text():
    with pytest.raises(InputError, match="comes again with other text"):
        nereval.read([{"id": 1, "text": "a"}, {"id": 1, "text": "b"}])


@pytest.mark.parametrize("separator", ",;")
def test_rows_without_a_header_are_not_offered_as_tags(write, separator):
    rows = "".join(separator.join(["d", str(n), str(n + 2), "NIL", "1.0", "PER"]) + "\n" for n in range(3))
    with pytest.raises(InputError, match="unknown format") as refusal:
        nereval.read(write("run.txt", rows))
    assert "--map-tag" not in str(refusal.value)
