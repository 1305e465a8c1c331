"""The paths that `inspect` shows, and their roles."""

import json

import pytest

import nereval
from nereval.layouts.paths import parse_path
from nereval.tasks.inspect import outline, sample, trial
from tests.helpers import FIXTURES

ADA = {"id": "a", "text": "Ada left", "spans": [{"start": 0, "end": 3, "label": "PER"}]}


def counts(result):
    return {one.path: one.count for one in result.paths}


def roles(result):
    return {one.path: one.role for one in result.paths}


def test_a_path_has_a_row_for_each_kind_and_nulls_are_not_counted():
    found = nereval.inspect([{"a": "", "b": None}, {"a": "x"}, {"a": 2}, {"a": None}])
    assert [(one.path, one.kind, one.count, one.example) for one in found.paths] == [
        (".", "object", 4, None),
        ("a", "string", 2, "x"),
        ("a", "number", 1, 2),
        ("b", None, 0, None),
    ]


@pytest.mark.parametrize(
    ("value", "leaves"),
    [
        ([[0, 3, "PER"], [4, 8, "LOC"]], ["x[*][0]", "x[*][1]", "x[*][2]"]),
        ([["Ada", "PER"]], ["x[*][0]", "x[*][1]"]),
        (["Ada", "left"], ["x[*]"]),
        ({"PER": ["Ada"], "LOC": ["Oslo"]}, ["x.*[*]"]),
        ({"person": ["Ada"], "place": ["Oslo"], "firm": []}, ["x.*[*]"]),
        ({"gold": ["Ada"], "pred": ["Oslo"]}, ["x.gold[*]", "x.pred[*]"]),
        ({"start": 1, "end": 2, "size": 1}, ["x.start", "x.end", "x.size"]),
        ({"Begin Offset": 1}, ['x."Begin Offset"']),
        ('{"a": [1]}', ["x.a[*]"]),
        ("[(0, 3, 'PER')]", ["x[*][0]", "x[*][1]", "x[*][2]"]),
        ('Sure:\n```json\n[{"w": "Ada"}]\n```', ["x[*].w"]),
        ("[sic] said Ada", ["x"]),
    ],
)
def test_how_values_become_paths(value, leaves):
    found = nereval.inspect([{"x": value}])
    assert [one.path for one in found.paths if one.role == "unread"] == leaves


def test_keys_that_are_data_give_a_short_table(write):
    by_id = {f"doc{number}": {"body": "Ada", "at": [0, 3]} for number in range(3000)}
    found = nereval.inspect(write("a.json", json.dumps(by_id)))
    assert list(counts(found)) == [".", ".*", ".*.body", ".*.at", ".*.at[0]", ".*.at[1]"]
    assert found.paths[1].count == 3000 and found.paths[1].keys[:2] == ["doc0", "doc1"]
    found = nereval.inspect([{"n": 1, f"word {number}": "PER"} for number in range(3000)])
    assert counts(found) == {".": 3000, "n": 3000, ".*": 3000}


def test_a_wide_table_keeps_its_columns(write):
    names = [f"c{number}" for number in range(80)]
    found = nereval.inspect(write("a.csv", ",".join(names) + "\n" + ",".join("x" * 80) + "\n"))
    assert list(counts(found)) == [".", *names]


def test_an_element_of_text_is_a_field_and_not_data(write):
    text = "<r><m><Text>Ada</Text><Start>0</Start><Kind>PER</Kind></m></r>"
    assert 'm[*].Start[*]."#text"' in counts(nereval.inspect(write("a.xml", text), layout="spert"))


def test_roles_under_detection():
    span = ADA["spans"][0] | {"source": "rule", "pred_label": "ORG"}
    found = roles(nereval.inspect([ADA | {"spans": [span]}]))
    assert (found["id"], found["spans[*]"], found["spans[*].label"]) == ("docid", "spans", "type")
    assert (found["spans[*].source"], found["spans[*].pred_label"]) == ("harmless", "unread")


def test_metadata_that_could_hold_annotations_is_unread():
    found = roles(
        nereval.inspect(
            [{"id": "b", "text": "Ada", "spans": [], "lang": "en", "reply": '{"PER": ["Ada"]}'}, ADA]
        )
    )
    assert (found["lang"], found["reply"], found["reply.*[*]"]) == ("meta.lang", "unread", "unread")


def test_roles_follow_a_layout_up_its_levels():
    record = {"parts": [{"at": 10, "kind": "PER", "hits": [[0, 3]], "more": ADA["spans"], "lang": "en"}]}
    spans = {"each": "parts[*].hits[*]", "start": "[0]", "end": "[1]", "base": "^at", "type": "^kind"}
    found = roles(nereval.inspect([record], layout={"spans": spans}))
    assert {path: role for path, role in found.items() if role and "more[" not in path} == {
        "parts[*].at": "base",
        "parts[*].kind": "type",
        "parts[*].hits[*]": "spans",
        "parts[*].hits[*][0]": "start",
        "parts[*].hits[*][1]": "end",
        "parts[*].more": "unread",
        "parts[*].lang": "harmless",
    }


def test_an_item_that_a_layout_passes_over_does_not_get_its_role():
    layout = {"spans": {"each": "found[*]", "text": "name", "type": "kinds[0]"}}
    found = roles(
        nereval.inspect([{"found": [{"name": "Ada", "kinds": ["PER", "ORG", "LOC"]}]}], layout=layout)
    )
    assert [path for path, role in found.items() if role == "type"] == ["found[*].kinds[0]"]


def test_without_a_layout_a_tokens_start_is_not_a_spans():
    token = {"text": "Ada", "start": 0, "end": 3, "id": 0}
    done = {"text": "Ada", "tokens": [token], "spans": ADA["spans"], "answer": "accept"}
    found = nereval.inspect([done, done | {"answer": "reject"}])
    assert found.layout is None and "rejected" in found.no_layout
    assert [roles(found)[path] for path in ("text", "spans[*].start", "tokens[*].start")] == [
        "text",
        "start",
        None,
    ]


@pytest.mark.parametrize("file", sorted((FIXTURES / "layouts").iterdir()), ids=lambda file: file.stem)
def test_every_path_is_one_that_a_layout_can_spell(file):
    found = nereval.inspect(file, layout=file.stem)
    assert (
        found.readable
        and found.first_spans
        and {"start", "indices", "fragments"} & set(roles(found).values())
    )
    assert all(str(parse_path(one.path)) == one.path for one in found.paths)


def test_a_sample_says_so(monkeypatch, write):
    file = write("a.jsonl", [ADA | {"id": number} for number in range(3000)])
    whole = nereval.inspect(file)
    assert (whole.sampled, whole.partial, counts(whole)["id"]) == (False, False, 3000)
    monkeypatch.setattr(sample, "MOST_STARTS", 10)
    found = nereval.inspect(file)
    assert (found.sampled, found.partial, found.spans) == (True, False, 3000)
    assert counts(found)["id"] < 3000 and "of a sample" in str(found)


def test_there_is_a_limit_on_paths(monkeypatch):
    monkeypatch.setattr(outline, "MOST_PATHS", 3)
    found = nereval.inspect([ADA])
    assert found.sampled and list(counts(found)) == [".", "id", "text", "spans"]


def test_a_large_input_is_read_in_part_unless_its_layout_is_saved(monkeypatch, write, tmp_path):
    monkeypatch.setattr(trial, "MOST_ROWS", 10)
    file = write("a.jsonl", [ADA | {"id": number} for number in range(3000)])
    found = nereval.inspect(file)
    assert (
        found.partial and 0 < found.spans < 3000 and found.layout is None and "only its start" in str(found)
    )
    nereval.inspect(file, save=tmp_path / "l.toml")
    assert len(nereval.read(file, layout=tmp_path / "l.toml").spans) == 3000


def test_a_large_file_of_tags_is_cut_between_sentences(monkeypatch, write):
    monkeypatch.setattr(trial, "MOST_OF_TOKEN_TABLE", 100)
    found = nereval.inspect(write("a.conll", "Ada B-PER\nleft O\nOslo B-LOC\n\n" * 9000))
    assert found.partial and 0 < found.documents < 9000 and found.spans == 2 * found.documents


def test_a_large_xml_file_is_sampled(monkeypatch, write):
    monkeypatch.setattr(sample, "MOST_BYTES", 100)
    found = nereval.inspect(write("a.xml", "<r>" + '<note at="1"/>' * 20000 + "</r>"))
    assert found.sampled and 0 < counts(found)["note[*].at"] < 20000
