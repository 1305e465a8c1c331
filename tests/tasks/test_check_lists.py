"""`check`'s lists of unmarked strings and duplicate texts, and the places of its notices."""

import csv
import io
import json
import random
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nereval
from nereval.prepare.search import cuts_word
from nereval.tasks.check import unmarked
from tests.helpers import FIXTURES


@pytest.fixture(params=["gaps", "arrays"])
def either_search(request, monkeypatch):
    if request.param == "arrays":
        monkeypatch.setattr(unmarked, "_SMALL_CORPUS", 0)
        monkeypatch.setattr("nereval.tasks.check.array_search._CHARACTERS_A_BATCH", 20)
    monkeypatch.setattr("nereval.tasks.check.gap_search._GAPS_A_BATCH", 3)


def document(docid, text, *extents, **keys):
    return {"id": docid, "text": text, "spans": [[*extent, "X"] for extent in extents], **keys}


def places(result):
    return {one.text: [(p.docid, p.start, p.end) for p in one.places] for one in result.unmarked}


def test_any_line_break_is_a_space(either_search):
    texts = ["\r\nto New\r\nYork\r\n", "New\rYork", "New\r\n\r\nYork", "New \r\nYork"]
    found = nereval.check([document("m", "New York", (0, 8)), *map(document, "abcd", texts)])
    assert places(found) == {"New York": [("a", 5, 14), ("b", 0, 8)]}


@st.composite
def texts_with_spans(draw):
    words = draw(
        st.lists(st.sampled_from(["a", "ab", " ", " ", "\n", "-", "é", "\u0301", "北", "🎉"]), min_size=1)
    )
    text = "".join(words)
    extents = draw(st.sets(st.tuples(st.integers(0, len(text) - 1), st.integers(1, 4)), max_size=3))
    extents = {(start, min(start + size, len(text))) for start, size in extents}
    return text, [(start, end) for start, end in extents if text[start:end].strip()]


@given(st.lists(texts_with_spans(), min_size=1, max_size=5))
def test_the_places_are_those_of_a_search_for_each_string(either_search, corpus):
    expected = {}
    for string in {" ".join(text[start:end].split()) for text, spans in corpus for start, end in spans}:
        for number, (text, spans) in enumerate(corpus):
            for start in range(len(text)):
                end = start + len(string)
                is_free = all(end <= first or last <= start for first, last in spans)
                is_whole = not (cuts_word(text, start) or cuts_word(text, end))
                if text[start:end].replace("\n", " ") == string and is_free and is_whole:
                    expected.setdefault(string, []).append((str(number), start, end))
    records = [document(number, text, *spans) for number, (text, spans) in enumerate(corpus)]
    whole, summary = nereval.check(records, examples=5), nereval.check(records, summary_only=True, examples=5)
    assert places(whole) == expected
    assert places(summary) == {string: found[:1] for string, found in list(places(whole).items())[:5]}
    assert str(summary) == str(whole) or len(expected) > 5


def test_the_most_nearly_always_marked_comes_first(either_search):
    records = [document(n, f"Paris or Rome {n}", (0, 5), *[(9, 13)] * (n < 1)) for n in range(3)]
    result = nereval.check([*records, document("z", "Parisian, in Paris.")])
    assert [(one.text, one.type, one.marked, one.unmarked) for one in result.unmarked] == [
        ("Paris", "X", 3, 1),
        ("Rome", "X", 1, 2),
    ]
    assert result.unmarked[0].context == "Parisian, in [Paris]."
    assert (result.passed, result.notices, "Nothing looks wrong" in str(result)) == (True, [], False)


def test_a_word_of_a_tag_file_is_a_whole_token(write):
    path = write(
        "t.conll", "New\tB-LOC\nYork\tI-LOC\n\n#New\tO\nYork\tO\nNew\tO\nYork\tO\n\nNew\tO\n\nYork\tO\n"
    )
    (found,) = nereval.check(path).unmarked
    assert [(p.docid, p.line, p.start, p.end) for p in found.places] == [("1", 6, 2, 4)]
    assert found.context == "#New York [New York]"


def test_files_of_tokens_and_of_texts_are_counted_together(either_search, write):
    tags = write("t.conll", "Oslo B-LOC\nLima O\n")
    texts = write("t.jsonl", [document("d", "Lima, Oslo", (0, 4))])
    found = {one.text: one.places[0].file for one in nereval.check(tags, texts).unmarked}
    assert found == {"Lima": str(tags), "Oslo": str(texts)}


def test_each_annotators_copy_is_a_place_and_no_duplicate(either_search):
    result = nereval.check(
        [document("d", "Oslo", (0, 4), annotator="ann"), document("d", "Oslo", annotator="bo")]
    )
    assert [(one.marked, [p.annotator for p in one.places]) for one in result.unmarked] == [(1, ["bo"])]
    assert result.duplicates == []


def test_what_nobody_annotated_is_not_unmarked(either_search, write):
    label = {"id": 0, "span": [5, 9], "entity_id": "Q1", "name": "", "parent": None, "children": []}
    article = {
        "id": 0,
        "title": "",
        "text": "Oslo Oslo Oslo Oslo",
        "evaluation_span": [5, 14],
        "labels": [label],
    }
    assert places(nereval.check(write("a.jsonl", [article]))) == {"Oslo": [("0", 10, 14)]}
    tasks = [
        {"text": text, "spans": spans, "answer": answer, "_input_hash": len(text)}
        for text, spans, answer in [
            ("Oslo", [{"start": 0, "end": 4, "label": "X"}], "accept"),
            ("Oslo is", [], "ignore"),
        ]
    ]
    assert nereval.check(write("p.jsonl", tasks)).unmarked == []


@pytest.mark.parametrize(
    ("one", "other", "kind"),
    [
        ("Ada left.", "Ada  left .", "same"),
        ("Ada left.", "ADA LEFT", "near"),
        ("Ada left", "RT @bo: “Ada left…” https://t.example/x www.example.org", "near"),
        ("北京很冷。", "北京很冷！", "near"),
        ("Zoë left", "Zoe\u0308 left", "near"),
        ("https://a.example", "RT @bo: https://a.example!", "near"),
        ("🎉 Ada left", "RT 🎉 Ada left", "near"),
        ("@ann", "@bo", None),
        ("Ada left", "Ada left RT", None),
        ("e left", "Rte left", None),
        ("@ann https://a.example", "@bo https://b.example", None),
        ("“RT @ ann : Ada left”", "@bo Ada left", "near"),
        ("कि", "का", None),
        (" ", " ", None),
    ],
)
def test_which_texts_are_duplicates(one, other, kind):
    result = nereval.check([document("a", one), document("b", other), document("c", "Lima\0", (0, 4))])
    assert [found.kind for found in result.duplicates] == ([kind] if kind else [])


def test_duplicates_across_files_come_first(write):
    train = write("train.jsonl", [document(n, "Ada left" if n else "Bo came") for n in range(4)])
    test = write("test.conll", "RT O\n@ O\nann O\nBo B-PER\ncame O\n")
    result = nereval.check(train, test)
    assert [(one.kind, [p.docid for p in one.places]) for one in result.duplicates] == [
        ("near", ["0", "0"]),
        ("same", ["1", "2", "3"]),
    ]


def test_forty_planted_leaks_are_found(data):
    source = nereval.read(data / "wnut17" / "emerging.test.annotated")
    train = [document(one.docid, " ".join(one.tokens)) for one in source.documents]
    disguises = [
        lambda text: text,
        str.upper,
        lambda text: text.replace(" ,", "").replace(" .", "") + "!!",
        lambda text: f"{text} https://t.example/x",
        lambda text: f"@someone {text}",
        lambda text: f"RT {text}",
        lambda text: f"RT @someone: {text.lower()}… http://t.example/y",
        lambda text: f"“{text}”",
    ]
    leaked = random.Random(0).sample(train, 40)
    test = [document(f"leak {one['id']}", disguises[n % 8](one["text"])) for n, one in enumerate(leaked)]
    groups = [{place.docid for place in one.places} for one in nereval.check(train, test).duplicates]
    assert sum(any({one["id"], f"leak {one['id']}"} <= group for group in groups) for one in leaked) == 40


def test_the_table_has_a_few_and_the_other_forms_all(cli, write, tmp_path):
    path = write("g.jsonl", [document(n, f"w{n // 2} w{n // 2}", (0, 2)) for n in range(16)])
    table = cli("check", path, "--examples", 5).out
    assert ("not there: 5 of 8" in table, "Duplicate texts: 5 of 8" in table) == (True, True)
    assert "not there: 8 of 8" in cli("check", path).out
    rows = list(csv.DictReader(io.StringIO(cli("check", path, "--as", "csv").out)))
    assert [sum(row["group"] == group for row in rows) for group in ("unmarked", "duplicate")] == [16, 16]
    stored = write("result.json", cli("check", path, "--json").out)
    assert nereval.load_result(stored).unmarked == nereval.check(path).unmarked
    assert len(json.loads(stored.read_text())["duplicates"]) == 8


@pytest.mark.parametrize(("asked", "listed"), [("all", 30), (25, 25), (2, 2), (0, 0)])
def test_a_notice_lists_as_many_places_as_were_asked_for(cli, write, asked, listed):
    def records(prefix):
        spans = [[0, 3, "A"], [0, 3, "A"], [4, 7, "B"], [5, 9, "B"], [8, 99, "A"]]
        return [{"id": f"{prefix}{n}", "text": f"w{n:02} w{n:02} end", "spans": spans} for n in range(30)]

    files = write("a.jsonl", records("a")), write("b.jsonl", records("b"))
    stored = write("result.json", cli("check", *files, "--places", asked, "--json").out)
    notices = nereval.load_result(stored).notices
    assert {"duplicate-span", "duplicate-document", "inconsistent-label"} <= {one.code for one in notices}
    assert {len(one.places) for one in notices if one.count == 30} == {listed}
    assert cli("check", *files, "--places", asked).err.count("is document") == listed
    assert max(len(one.places) for one in nereval.check(*files).notices) == 20


@pytest.mark.parametrize("asked", [-1, "many", 1.5, True])
def test_places_is_a_whole_number_or_all(asked):
    with pytest.raises(nereval.InputError, match="whole number"):
        nereval.check(FIXTURES / "gold.jsonl", places=asked)


def test_a_small_check_imports_no_numpy():
    code = "import sys, nereval; nereval.check(sys.argv[1]); sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code, FIXTURES / "gold.jsonl"], check=False).returncode == 0
