import csv
import inspect
import io
from dataclasses import asdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nereval
from nereval import InputError
from nereval.compat import nervaluate as ours

peer = pytest.importorskip("nervaluate")

MEASURES = {"strict": "ner", "exact": "mention", "ent_type": "overlap", "partial": "partial"}
TAG = st.sampled_from(["O", "B-A", "I-A", "I-A", "B-long-name", "I-long-name", "B-C"])
TAGGED = st.lists(st.lists(st.tuples(TAG, TAG), min_size=1, max_size=10), min_size=1, max_size=3).map(
    lambda rows: [[[pair[side] for pair in row] for row in rows] for side in (0, 1)]
)
TYPES = ["A", "long-name", "unused"]
GOLD, PRED = [["B-A", "I-A", "O", "B-B"], ["B-B", "O"]], [["B-A", "O", "O", "B-A"], ["B-B", "B-A"]]


def span(label, start, end):
    return {"label": label, "start": start, "end": end}


SPANS = st.lists(
    st.builds(
        lambda label, start, more: span(label, start, start + more),
        st.sampled_from(TYPES[:2]),
        st.integers(0, 7),
        st.integers(0, 3),
    ),
    min_size=1,
    max_size=5,
    unique_by=str,
)


def conll(rows):
    return "\n".join("".join(f"word\t{tag}\n" for tag in row) for row in rows)


def parts(found):
    """Each result and its indices, by type and scenario."""
    results = {None: found["overall"], **found["entities"]}
    indices = {None: found["overall_indices"], **found["entity_indices"]}
    return {
        (kind, name): asdict(result) | asdict(indices[kind][name])
        for kind, own in results.items()
        for name, result in own.items()
    }


@pytest.mark.filterwarnings("ignore:Nothing is scored")
@pytest.mark.parametrize("loader", ["list", "conll", "dict"])
@given(sides=TAGGED, percentage=st.sampled_from([1, 50, 100]))
def test_flat_entities_differ_only_where_nervaluate_loses_a_match(loader, sides, percentage):
    assert (
        ours.list_to_spans(sides[0]) == ours.conll_to_spans(conll(sides[0])) == peer.list_to_spans(sides[0])
    )
    sides = list(map({"list": list, "conll": conll, "dict": peer.list_to_spans}[loader], sides))
    found, expected = (parts(m.Evaluator(*sides, TYPES, loader, percentage).evaluate()) for m in (ours, peer))
    assert found == parts(ours.Evaluator(*sides, TYPES, min_overlap_percentage=percentage).evaluate())
    assert found.keys() == expected.keys()
    for key, result in found.items():
        is_better = key[1] == "ent_type" and result["correct"] > expected[key]["correct"]
        assert is_better or result == expected[key]


@given(gold=SPANS, pred=SPANS)
def test_nested_spans_have_the_cores_scores_and_otherwise_nervaluates_indices(gold, pred):
    found, expected = (parts(m.Evaluator([gold], [pred], TYPES).evaluate()) for m in (ours, peer))
    turned = parts(ours.Evaluator([gold[::-1]], [pred[::-1]], TYPES).evaluate())
    rows = [[("d", s["start"], s["end"] + 1, s["label"]) for s in side] for side in (gold, pred)]
    # The core counts two spans with the same offsets once when a measure ignores types.
    distinct = all(len({row[1:3] for row in side}) == len(side) for side in rows)
    for name, measure in MEASURES.items():
        result = found[None, name]
        assert (result["actual"], result["possible"]) == (len(pred), len(gold))
        assert result["f1"] == turned[None, name]["f1"]
        if distinct or name in ("strict", "ent_type"):
            assert result["f1"] == pytest.approx(nereval.score(*rows, measures=measure).micro.f1)
        if all(result[key] == expected[None, name][key] for key in ("correct", "partial")):
            assert result == expected[None, name]


def test_a_wrong_type_does_not_use_up_a_gold_entity():
    sides = [["B-A", "I-A"]], [["B-B", "B-A"]]
    found = [m.Evaluator(*sides, ["A", "B"]).evaluate()["overall"]["ent_type"] for m in (ours, peer)]
    assert [(r.correct, r.incorrect, r.spurious) for r in found] == [(1, 0, 1), (0, 1, 1)]


def test_an_overlap_does_not_use_up_an_exact_match():
    sides = [[span("A", 0, 3)]], [[span("A", 0, 1), span("A", 0, 3)]]
    assert [m.Evaluator(*sides, ["A"]).evaluate()["overall"]["strict"].recall for m in (ours, peer)] == [1, 0]


def test_an_overlap_of_exactly_the_percentage_counts():
    sides = [[span("A", 0, 99)]], [[span("A", 0, 28)]]
    found = [m.Evaluator(*sides, ["A"], "dict", 29).evaluate()["overall"]["partial"] for m in (ours, peer)]
    assert [result.partial for result in found] == [1, 0]


@pytest.mark.parametrize("mode", ["overall", "entities"])
@pytest.mark.parametrize("scenario", MEASURES)
def test_reports(mode, scenario, tmp_path):
    found, expected = (m.Evaluator(GOLD, PRED, ["A", "B"]) for m in (ours, peer))
    assert found.summary_report(mode, scenario, 3) == expected.summary_report(mode, scenario, 3)

    def cells(evaluator):
        headings, *rows = csv.reader(io.StringIO(evaluator.results_to_csv(mode, scenario)))
        return headings, {name: list(map(float, rest)) for name, *rest in rows}

    assert cells(found) == cells(expected)
    assert found.results_to_csv(mode, scenario, tmp_path / "out.csv") is None
    assert (tmp_path / "out.csv").read_bytes().decode() == found.results_to_csv(mode, scenario)
    for colors in (False, True):
        sides = [["B-A", "I-A", "B-A", "O"]], [["B-A", "O", "B-A", "B-A"]]
        a, b = (
            m.Evaluator(*sides, ["A"]).summary_report_indices(mode, scenario, colors) for m in (ours, peer)
        )
        assert a == b


def test_the_listing_shows_the_entity_that_was_missed():
    sides = [["B-X", "O", "B-A"]], [["O", "O", "O"]]
    assert "Label=A, Start=2, End=2" in ours.Evaluator(*sides, ["A"]).summary_report_indices()
    with pytest.raises(IndexError):
        peer.Evaluator(sides[0] * 2, sides[1] * 2, ["A"]).summary_report_indices()


@pytest.mark.parametrize("name", ["__init__", "summary_report", "summary_report_indices", "results_to_csv"])
def test_signatures(name):
    found, expected = (
        [
            (p.name, p.kind, p.default)
            for p in inspect.signature(getattr(m.Evaluator, name)).parameters.values()
        ]
        for m in (ours, peer)
    )
    assert found == expected


def test_other_schemes_line_ends_and_empty_documents():
    tags = ["S-A", "B-A", "E-A", "U-A", "B-A", "M-A", "L-A"]
    assert [(s["start"], s["end"]) for s in ours.collect_named_entities(tags)] == [
        (0, 0),
        (1, 2),
        (3, 3),
        (4, 6),
    ]
    text = conll(GOLD)
    found = ours.Evaluator("\n" + text.replace("\n", "\r\n"), text, ["A", "B"]).evaluate()
    assert found["overall"]["strict"].correct == 3
    assert ours.Evaluator([[], [span("A", 0, 0)]], [[], []], ["A"]).evaluate()["overall"]["exact"].missed == 1
    assert "strict" in ours.Evaluator([], [], ["A"]).summary_report()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([["O"]], [], ["A"]), "documents"),
        (([["O"]], [["O", "O"]], ["A"]), "different lengths"),
        (("a\tO", "a\tO\nb\tO", ["A"]), "different lengths"),
        (("a O", "a O", ["A"]), "has no tag"),
        ((["O"], ["O"], ["A"]), "not a list"),
        (([["PER"]], [["O"]], ["A"]), "not a tag"),
        (([[1]], [[1]], ["A"]), "not a tag"),
        (([[span("A", 2, 1)]], [[]], ["A"]), "ends before"),
        (([[span("A", "1", 2)]], [[]], ["A"]), "integers"),
        (([[{"start": 1}]], [[]], ["A"]), "not a span"),
        ((GOLD, PRED, "A"), "list of types"),
        ((GOLD, PRED, ["A"], "json"), "no loader"),
        ((GOLD, PRED, ["A"], "list", 0.5), "between 1 and 100"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(InputError, match=message):
        ours.Evaluator(*arguments)


def test_tags_that_name_no_type():
    with pytest.warns(UserWarning, match="Nothing is scored"):
        ours.Evaluator(GOLD, PRED, ["B-A"])
