"""Word pieces, neighbours, white space, swapped pairs and titles. A named option gives the promised score."""

import pytest

import nereval
from nereval.prepare.ids import wikipedia_title
from tests.helpers import FIXTURES, counts, notices

TEXT = "We met Ada in Oslo today"
GOLD = [{"id": n, "text": TEXT, "spans": [(7, 10, "PER"), (14, 18, "LOC")]} for n in range(4)]


def run_of(*spans):
    return [{"id": n, "spans": list(spans)} for n in range(4)]


def said(result, code):
    return " ".join(found.message for found in result.notices if found.code == code)


def test_word_pieces():
    files = FIXTURES / "word-pieces" / "gold.jsonl", FIXTURES / "word-pieces" / "pipeline.jsonl"
    assert "whole_words=True it would be 100.00" in said(nereval.score(*files), "likely-word-pieces")
    assert counts(nereval.score(*files, whole_words=True)) == (4, 0, 0)


def test_no_word_pieces_where_offsets_explain_it_or_nothing_is_gained():
    inclusive = nereval.score(GOLD, run_of((7, 9, "PER"), (14, 17, "LOC")))
    assert list(notices(inclusive)) == ["likely-inclusive-end"]
    assert not notices(nereval.score(GOLD, run_of((7, 10, "PER"), (19, 21, "LOC"))))


def test_stray_pieces_that_cost_only_precision():
    report = nereval.score(GOLD, run_of((7, 10, "PER"), (14, 18, "LOC"), (21, 24, "LOC")))
    assert "80.00; with whole_words=True it would be 100.00" in said(report, "likely-word-pieces")


@pytest.mark.parametrize("prefix", ["", "I-"])
def test_gold_that_cannot_separate_neighbours(prefix):
    gold, run = [[f"{prefix}x", f"{prefix}x", "O"]], [["B-x", "B-x", "O"]]
    assert "merge_adjacent=True it would be 100.00" in said(nereval.score(gold, run), "likely-adjacent-spans")
    assert counts(nereval.score(gold, run, merge_adjacent=True)) == (1, 0, 0)


def test_gold_that_could_have_or_gains_nothing():
    assert not notices(nereval.score([["B-x", "I-x", "O"]], [["B-x", "B-x", "O"]]))
    assert not notices(nereval.score([["I-x", "O", "O"]], [["O", "B-x", "B-x"]]))


def test_trim_is_named_where_it_gains():
    spaced = run_of((6, 10, "PER"), (14, 19, "LOC"))
    report = nereval.score(GOLD, spaced)
    assert "trim=True it would be 100.00" in said(report, "edge-whitespace")
    assert notices(report)["edge-whitespace"] == 8
    spaced_gold = [document | {"text": TEXT} for document in spaced]
    assert "trim=True" in said(nereval.score(spaced_gold, GOLD), "edge-whitespace")
    assert "trim=True" in said(nereval.check(spaced_gold), "edge-whitespace")
    assert "trim" not in said(nereval.score(spaced_gold, spaced), "edge-whitespace")


@pytest.mark.parametrize("shift", [-1, 1])
def test_trim_is_not_named_for_offsets_that_are_one_off(shift):
    run = run_of((7 + shift, 10 + shift, "PER"), (14 + shift, 18 + shift, "LOC"))
    for result in (nereval.score(GOLD, run), nereval.check([own | {"text": TEXT} for own in run])):
        assert notices(result)["edge-whitespace"] == 8
        assert "trim" not in said(result, "edge-whitespace")


@pytest.mark.parametrize("options", [{}, {"only_type": "PER"}, {"measures": "strings"}])
def test_pairs_with_the_type_first(options):
    swapped, right = run_of(["PER", "Ada"], ["LOC", "Oslo"]), run_of(["Ada", "PER"], ["Oslo", "LOC"])
    assert notices(nereval.score(GOLD, swapped, **options))["likely-swapped-fields"] == 8
    assert not notices(nereval.score(GOLD, right, **options))


def test_a_layout_reads_swapped_pairs():
    layout = {
        "version": 1,
        "document": {"docid": "id"},
        "spans": {"each": "spans[*]", "type": "[0]", "text": "[1]"},
    }
    run = run_of(["PER", "Ada"], ["LOC", "Oslo"])
    assert counts(nereval.score(GOLD, run, pred_layout=layout)) == (8, 0, 0)


def test_strings_that_are_also_types_are_not_swapped():
    gold = [{"id": 0, "text": "a person in a city", "spans": [(2, 8, "person"), (14, 18, "city")]}]
    run = [{"id": 0, "spans": [["person", "person"], ["city", "city"]]}]
    assert not notices(nereval.score(gold, run))


def linked(*ids):
    return [{"docid": "a", "start": n, "end": n + 1, "entity_id": own} for n, own in enumerate(ids)]


@pytest.mark.parametrize(
    "spelling",
    [
        "Éze, Alpes",
        "éze,_Alpes",
        "%C3%89ze%2C%20Alpes",
        "https://fr.m.wikipedia.org/wiki/%C3%89ze,_Alpes",
        "<http://dbpedia.org/resource/Éze,_Alpes>",
        "de.dbpedia.org/page/Éze,_Alpes",
    ],
)
def test_titles(spelling):
    gold, run = linked("Éze,_Alpes", "Oslo"), linked(spelling, "Oslo")
    assert "wikipedia_titles=True it would be 100.00" in said(nereval.score(gold, run), "likely-id-mismatch")
    for sides in ((gold, run), (run, gold)):
        assert counts(nereval.score(*sides, wikipedia_titles=True)) == (2, 0, 0)


@pytest.mark.parametrize(
    "title", ["AC/DC", "100%_Pure", "50%ab", "ß", "C++", "Who?", "https://example.org/a b"]
)
def test_titles_that_stay(title):
    assert wikipedia_title(title) == title


def test_titles_beside_nil_redirects_and_other_titles():
    gold = linked("NIL", "NIL", "NIL", "New_York_City", "Red_Meat", "Q1")
    run = linked("NOT FOUND", "http://aksw.org/notInWiki/x", "no link", "new York", "Red meat", "wd:Q1")
    options = {"nil": "no link", "map_ids": {"New_York": "New York City"}, "measures": "link-all"}
    assert counts(nereval.score(gold, run, wikipedia_titles=True, **options)) == (5, 1, 1)


def test_options_with_nothing_to_do():
    titles = linked("New_York")
    assert notices(nereval.score(titles, titles, wikipedia_titles=True)) == {"unused-option": 1}
    assert not notices(nereval.score(titles, linked("New York"), wikipedia_titles=True))
    assert notices(nereval.score([["B-X"]], [["B-X"]], whole_words=True)) == {"unused-option": 1}
