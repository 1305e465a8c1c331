"""Optional gold, clustering, type weights, and the benchmarks' own rules."""

import csv
import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

import nereval
from nereval import InputError, Span
from nereval.measures import assignment
from tests.helpers import FIXTURES, ROOT, counts, library, notices

OPTIONAL = {"start": 8, "end": 10, "type": "X", "optional": True}
GOLD = [{"id": "a", "text": "🎉 a met Bo. Di left", "region": [0, 11], "spans": [[2, 3, "X"], OPTIONAL]}]
RUN = [{"id": "a", "spans": [[2, 3, "X"], [4, 7, "X"], [8, 10, "X"], [9, 14, "X"], [12, 14, "X"]]}]


@pytest.mark.parametrize(
    ("measure", "expected"),
    [("ner", (1, 1, 0)), ("covered", (1, 1, 0)), ("char", (1, 4, 0)), ("surface", (1, 1, 0))],
)
def test_optional_gold_and_regions(measure, expected):
    assert counts(nereval.score(GOLD, RUN, measures=measure)) == expected


@pytest.mark.parametrize("spans", [[[0, 21, "P"]], [[0, 3, "P"], [0, 21, "P"]], [[0, 5, "P"], [5, 21, "P"]]])
def test_the_same_code_points_score_the_same_in_a_region(spans):
    gold = [{"text": "Ada Byron left London", "region": [0, 10], "spans": [[0, 3, "P"]]}]
    report = nereval.score(gold, [spans], measures="char")
    assert (counts(report), notices(report)["unscored-span"]) == ((3, 7, 0), 1)


def test_an_excused_type_is_no_row_of_the_macro_average():
    gold = [
        {
            "text": "Ada left Oslo",
            "spans": [[0, 3, "P"], {"start": 9, "end": 13, "type": "L", "optional": True}],
        }
    ]
    report = nereval.score(gold, [[[0, 3, "P"], [9, 13, "L"]]], measures="char")
    assert (list(report.per_type), report.macro.f1) == (["P"], 1)


def test_merging_adjacent_spans_is_refused():
    with pytest.raises(InputError, match="`merge_adjacent` could join"):
        nereval.score(GOLD, RUN, merge_adjacent=True)


def test_no_fix_lowers_a_perfect_score():
    gold = [{"text": "Ada Byron", "spans": [[0, 9, "P"]]}]
    found = nereval.errors(gold, [[[0, 3, "P"], [3, 9, "P"]]], measures="char")
    assert {own.f1_if_fixed for own in found.classes.values()} == {1}


def test_a_region_counts_in_golds_unit():
    gold = [{"id": "a", "text": "🎉🎉 Bo Di", "offsets": "utf16", "region": [0, 8], "spans": [[5, 7, "X"]]}]
    report = nereval.score(gold, [("a", 3, 5, "X"), ("a", 6, 8, "X")], pred_offsets="char")
    assert (counts(report), notices(report)) == ((1, 0, 0), {"unscored-span": 1})


def test_a_region_that_is_a_name_is_metadata():
    assert nereval.read([{"text": "a", "region": "Asia", "spans": []}]).documents[0].meta == {
        "region": "Asia"
    }


def test_every_command_keeps_them_or_says_so(write, tmp_path):
    nereval.convert(GOLD, tmp_path / "g.jsonl")
    assert counts(nereval.score(nereval.read(tmp_path / "g.jsonl"), RUN)) == (1, 1, 0)
    with pytest.raises(InputError, match=r'drop=\["optional", "region"]'):
        nereval.convert(GOLD, to="conll")
    nereval.convert(GOLD, tmp_path / "g.csv", drop="region")
    assert [span.optional for span in nereval.read(tmp_path / "g.csv")] == [None, True]
    with pytest.raises(InputError, match="cannot score optional"):
        nereval.score_tokens(GOLD, RUN)
    assert "Optional spans" in str(nereval.merge({"a": GOLD, "b": RUN}).notices)
    lines = write("f", [OPTIONAL | {"docid": "a"}])
    with pytest.raises(InputError, match="cannot handle optional gold"):
        nereval.score(lines, lines, engine="duckdb")
    assert (
        nereval.score([Span("a", 0, 1)], []).signature
        != nereval.score([Span("a", 0, 1, optional=True)], []).signature
    )


@pytest.mark.parametrize("most_dense", [0, 1500])
@given(
    st.dictionaries(st.tuples(st.integers(0, 6), st.integers(0, 6)), st.sampled_from([1, 2, 3, 0.4, 2 / 3]))
)
def test_the_assignment_is_a_best_one(monkeypatch, most_dense, weights):
    monkeypatch.setattr(assignment, "_MOST_DENSE", most_dense)
    table = np.zeros((7, 7))
    for cell, weight in weights.items():
        table[cell] = weight
    chosen = [list(weights)[place] for place in assignment.best_assignment(weights)]
    assert len({row for row, _ in chosen}) == len({column for _, column in chosen}) == len(chosen)
    assert sum(map(weights.get, chosen)) == pytest.approx(
        table[linear_sum_assignment(table, maximize=True)].sum()
    )


def clustered(*ids):
    return [("d", place, place + 1, "X", name) for place, name in enumerate(ids)]


def test_clusters():
    gold, run = clustered("NIL1", "NIL1", "NIL1", "NIL2"), clustered("E", "E", None, None)
    found = nereval.score(gold, run, measures=["muc", "b_cubed", "entity_ceaf"])
    assert counts(found["muc"]) == (1, 0, 1)
    assert (found["b_cubed"].micro.precision, found["b_cubed"].micro.recall) == pytest.approx((1, 2 / 3))
    assert counts(found["entity_ceaf"]) == pytest.approx((1.8, 1.2, 0.2))
    for measure in ("muc", "sets:None:kbid"):
        with pytest.raises(InputError, match="does not add up"):
            nereval.compare(gold, {"run": run}, measures=measure)


def test_overlaps_where_neleval_is_wrong():
    gold, run = (
        [("d", 0, 10, "X", "E"), ("d", 2, 4, "X", "E"), ("d", 20, 22, "X", "NIL")],
        [("d", 3, 8, "X", "E")],
    )
    found = nereval.score(gold, run, measures="overlap-maxmax:is_linked:span").micro
    assert (found.recall_tp, found.support, found.precision) == (1, 2, 1)


def test_a_key_of_a_json_type_cell(write):
    gold, run = (
        write(kind, f'd\t0\t2\tE\t1\t{{"type": "PER", "form": "{kind}"}}\n') for kind in ("NAM", "NOM")
    )
    found = nereval.score(gold, run, measures=["sets::span+type", "sets::span+form"]).measures
    assert [result.micro.tp for result in found.values()] == [1, 0]


@pytest.mark.parametrize(
    "name", ["sets:span", "set:None:span", "sets:nil:span", "sets:None:spam", "overlap-maxmax:None:type"]
)
def test_a_measure_that_does_not_parse(name):
    with pytest.raises(InputError, match=re.escape(name)):
        nereval.score(clustered("E"), clustered("E"), measures=name)


def test_type_weights(write):
    gold, run = [("d", 0, 1, "city"), ("d", 2, 3, "city")], [("d", 0, 1, "place"), ("d", 2, 3, "person")]
    weights = write("w", "city\tplace\t0.25\ncity\tplace\t0.5\n")
    assert counts(nereval.score(gold, run, type_weights=weights)) == (0.5, 1.5, 1.5)
    found = nereval.errors(gold, run, type_weights={("city", "place"): 0.5}).classes["type"]
    assert (found.count, found.f1_if_fixed) == (2, 1)
    with pytest.raises(InputError, match="does not apply"):
        nereval.score(gold, run, type_weights=weights, measures="overlap")
    with pytest.raises(InputError, match="two types"):
        nereval.score([*gold, ("d", 0, 1, "x")], run, type_weights=weights)
    for row in ("city\t0.5", "city\tplace\t2", "city\tplace\tnan"):
        with pytest.raises(InputError, match="w, line 2"):
            nereval.score(gold, run, type_weights=write("w", f"a\tb\t1\n{row}\n"))


def article(labels=None, mentions=None):
    record = {
        "id": 1,
        "text": "In Oslo, Norway's port in 1990. Bo",
        "evaluation_span": [0, 31],
        "labels": labels,
    }
    return [
        record
        | ({} if mentions is None else {"entity_mentions": [{"span": s, "id": e} for s, e in mentions]})
    ]


LABELS = [
    {"id": 0, "span": [3, 15], "entity_id": "Q1", "children": [1, 2]},
    {"id": 1, "span": [3, 7], "entity_id": "Q1", "parent": 0},
    {"id": 2, "span": [9, 15], "entity_id": "Q2", "parent": 0},
    {"id": 3, "span": [26, 30], "entity_id": "DATETIME", "type": "DATETIME"},
]


@pytest.mark.parametrize(
    ("mentions", "ignored", "required"),
    [
        ([([3, 17], "Q1"), ([32, 34], "Q9")], (1, 0, 0), (1, 0, 0)),
        ([([3, 7], "Q1"), ([9, 15], "Q2")], (1, 0, 0), (1, 0, 0)),
        ([([3, 7], "Q1")], (0, 0, 1), (0, 0, 1)),
        ([([3, 7], "Q1"), ([9, 15], "Q7"), ([26, 30], "Q8")], (0, 2, 1), (0, 2, 1)),
        ([([3, 15], "<NIL>"), ([18, 22], "<NIL>"), ([0, 2], None)], (0, 0, 1), (0, 2, 1)),
    ],
)
def test_elevants_rules(write, mentions, ignored, required):
    gold = nereval.read(write("gold", article(LABELS)))
    found = nereval.score(
        gold, write("run", article(LABELS, mentions)), measures=["elevant", "elevant-required"]
    )
    assert [counts(result) for result in found.measures.values()] == [ignored, required]


@pytest.mark.parametrize("mentions", [[], [([3, 7], "Q1")], [([3, 15], "Q7"), ([9, 15], "Q7")]])
def test_nothing_counts_at_or_under_a_label_whose_parent_is_absent(write, mentions):
    orphan = LABELS[0] | {"parent": 9, "children": [1, 2, 8]}
    labels = [orphan, *LABELS[1:], {"id": 4, "span": [18, 22], "entity_id": "Q4"}]
    found = nereval.score(write("gold", article(labels)), write("run", article(labels, mentions)))
    assert (counts(found), notices(found)["skipped-record"]) == ((0, 0, 1), 1)


@pytest.mark.parametrize(
    ("mentions", "expected"),
    [([], (0, 0, 1)), ([([3, 7], "")], (1, 0, 0)), ([([3, 7], "Q1"), ([18, 22], "")], (0, 2, 1))],
)
def test_to_elevant_an_empty_id_is_an_id(write, mentions, expected):
    labels = [{"id": 0, "span": [3, 7], "entity_id": ""}]
    assert (
        counts(nereval.score(write("g", article(labels)), write("r", article(labels, mentions)))) == expected
    )


def test_a_span_is_widened_over_the_words_that_gold_masks(write):
    [gold] = article([{"id": 0, "span": [9, 15], "entity_id": "Q2"}])
    gold["text"] = "** ****, Norway** **** ** ***** **"
    found = nereval.score(write("gold", [gold]), write("run", article([], [([9, 17], "Q2")])))
    assert (counts(found), notices(found)) == ((1, 0, 0), {"realigned": 1})


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([{"span": [3, 7], "entity_id": "Q1"}], "a label has no id.*Number the labels"),
        ([{"id": 0, "span": [None, 7]}], "is not a span"),
        ([LABELS[0], LABELS[1] | {"parent": 9}, LABELS[2]], "label 1 is a child of 0"),
    ],
)
def test_a_broken_elevant_label_is_named(write, labels, message):
    with pytest.raises(InputError, match=f"(?s){message}"):
        nereval.read(write("gold", article(labels)))


def test_elevant_refusals(write):
    gold = write("gold", article(LABELS))
    with pytest.raises(InputError, match="only a copy of gold"):
        nereval.score(gold, gold)
    for change, cause in (({"parent": 1}, "own descendants"), ({"children": [9]}, "no such label")):
        with pytest.raises(InputError, match=f"line 1: .*{cause}"):
            nereval.read(write("bad", article([LABELS[0] | change, *LABELS[1:]])))
    edited = nereval.read(gold)
    with pytest.raises(InputError, match="no longer the labels"):
        nereval.score(replace(edited, spans=edited.spans[:1]), [])
    with pytest.raises(InputError, match=r'drop=\["alternatives"]'):
        nereval.convert(gold, to="jsonl")


def test_a_hipe_run_without_documents(write, tmp_path):
    header = "TOKEN\tNE-COARSE-LIT\tNEL-LIT\n"
    gold = write(
        "gold", f"{header}# document_id = a\nA\tB-loc\tQ1\n\nB\tI-loc\tQ1\n# document_id = b\nC\tB-loc\t_\n"
    )
    run = write("run", f"{header}A\tb-LOC\tq1|Q5\nB\tI-LOC\t_\n#x\t_\t_\nC\tI-LOC\tNIL\n")
    report = nereval.score(gold, run)
    assert {name: counts(result) for name, result in report.measures.items()} == {
        "ner": (2, 0, 0),
        "hipe-link": (1, 1, 0),
    }
    nereval.convert(run, tmp_path / "r.jsonl")
    converted = nereval.score(gold, tmp_path / "r.jsonl")
    assert [counts(result) for result in converted.measures.values()] == [(2, 0, 0), (1, 1, 0)]
    nereval.convert(gold, tmp_path / "g.jsonl")
    assert counts(nereval.score(tmp_path / "g.jsonl", gold, measures="hipe-link")) == (1, 0, 0)


def test_aida_and_nif(write):
    aida = write("f", "-DOCSTART- (7testb X)\n#\nZ\tB\tZ\tZ\\u00fcrich\thttp://w/Z\n\nZ\tB\tZ\t--NME--\n")
    assert nereval.read(aida).spans == [
        Span("7testb X", 1, 2, None, "Zürich"),
        Span("7testb X", 2, 3, None, "--NME--"),
    ]
    library("rdflib")
    nif = FIXTURES / "formats" / "nif.ttl"
    assert counts(
        nereval.score(
            nif, [("ex:0", 0, 3, None, "NIL"), ("ex:0", 9, 15, None, "ex:London")], measures="link-all"
        )
    ) == (2, 0, 0)
    with pytest.raises(InputError, match="line 4: this is not valid Turtle"):
        nereval.read(write("f", nif.read_text().replace("nif:beginIndex 0", "nif:beginIndex")))


def test_the_guides_figures(data, cli, monkeypatch):
    monkeypatch.chdir(data)
    rows = re.findall(r"\| `(score .*)` \| (.*) \| (.*) \|", (ROOT / "docs" / "published.md").read_text())
    assert len(rows) == 8
    for command, published, ours in rows:
        micro = next(iter(cli(*command.split(), "--json").json["measures"].values()))["micro"]
        assert f"{micro['tp']} / {micro['fp']} / {micro['fn']}" == ours == published


def test_nelevals_own_output(data):
    with (data / "neleval" / "expected.tsv").open() as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["gold"] == "clusters.gold.tsv"]
    found = nereval.score(
        *(data / "neleval" / rows[0][side] for side in ("gold", "system")),
        measures=[row["measure"] for row in rows],
    )
    assert [found[row["measure"]].micro.f1 for row in rows] == pytest.approx(
        [float(row["fscore"]) for row in rows]
    )


def test_aida_that_a_spreadsheet_saved_with_commas_is_refused(write):
    text = (FIXTURES / "formats" / "aida.tsv").read_text(encoding="utf-8").replace("\t", ",")
    with pytest.raises(InputError, match="Separate the cells by tabs"):
        nereval.read(write("aida.csv", text))
