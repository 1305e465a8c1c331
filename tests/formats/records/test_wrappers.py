"""Records in an object, lists in cells, and further names."""

import json

import pytest

import nereval
from nereval import InputError
from nereval.files.literals import as_json
from tests.helpers import counts, extents, notices

DOCUMENT = {"id": "a", "text": "Ada left", "spans": [[0, 3, "PER"]]}


def test_several_lists_need_a_choice(write):
    path = write("f", json.dumps({"train": [DOCUMENT | {"spans": []}], "x": {"test": [DOCUMENT]}}))
    with pytest.raises(InputError, match=r'pred_field={"documents": "x\.test"'):
        nereval.score([DOCUMENT], path)
    report = nereval.score([DOCUMENT], path, pred_field="documents=x.test")
    assert (counts(report), report.inputs[1].fields["documents"]) == ((1, 0, 0), "x.test")


def test_a_copy_of_gold_beside_answers_is_refused():
    with pytest.raises(InputError, match="'outputs' says something else"):
        nereval.score([DOCUMENT], {"data": [DOCUMENT], "outputs": ["Ada is a place"]})


def test_a_wrapped_record_has_its_own_line(write):
    text = '{"data": [\n' + json.dumps(DOCUMENT) + ',\n\n{"id": "b", "spans": [[3, 1, "X"]]}]}'
    with pytest.raises(InputError, match="line 4: end"):
        nereval.read(write("f", text))


def test_a_document_key_that_comes_twice(write):
    with pytest.raises(InputError, match="line 3: the key 'a' comes again"):
        nereval.read(write("f", '{\n"a": [[0, 3, "X"]],\n"a": [[4, 5, "X"]]}'))


def test_the_ner_annotators_export(write):
    export = {"classes": ["PER"], "annotations": [["Ada left", {"entities": [[0, 3, "PER"]]}], None]}
    corpus = nereval.read(write("f", json.dumps(export)))
    assert (extents(corpus), notices(corpus)) == ([(0, 3, "PER")], {"skipped-record": 1})


def test_a_table_with_an_empty_row_keeps_its_order(write):
    run = write("f", "docid,start,end,type\nx,0,1,A\ny,,,\nz,0,1,B\n")
    assert counts(nereval.score([[[0, 1, "A"]], [], [[0, 1, "B"]]], run)) == (2, 0, 0)


@pytest.mark.parametrize(
    "span",
    [
        {"startOffset": 4, "endOffset": 8, "label": "X"},
        {"Begin Offset": 4, "End Offset": 8, "Type": "X"},
        {"start_position": 4, "end_position": 8, "entity_type": "X", "entity_value": "left"},
        {"start": 4, "end": 8, "entity": "X"},
        {"start": 4, "end": 8, "entity": "left", "label": "X", "startOffset": 0},
        {"offset": 4, "length": 4, "type": "X"},
    ],
)
def test_further_names(span):
    corpus = nereval.read([{"full_text": "Ada left", "entities": [span]}])
    assert (extents(corpus), corpus.documents[0].text) == ([(4, 8, "X")], "Ada left")


def test_links_under_entity_are_no_types():
    corpus = nereval.read([{"docid": 1, "start": 0, "end": 3, "entity": "Q7"}])
    assert (extents(corpus), notices(corpus)) == ([(0, 3, None)], {"unread-field": 1})


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("[array(['a', 'b'], dtype=object)\n list([1.])]", [["a", "b"], [1]]),
        ("[{'score': np.float32(0.5), 'word': \"it's\\n\\xe9\"}]", [{"score": 0.5, "word": "it's\né"}]),
        ("[(0,), nan, True]", [[0], None, True]),
    ],
)
def test_python_literals(written, value):
    assert json.loads(as_json(written, commas_optional=True)) == value


@pytest.mark.parametrize("cell", ["['O' 'O' ... 'O']", "['O', 'B-", "['O', open('made', 'w')]", "[" * 10**5])
def test_a_cell_that_is_no_list_is_refused_and_never_run(tmp_path, monkeypatch, cell):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=r"item 1: .*no whole list"):
        nereval.read([{"ner_tags": cell}])
    assert not list(tmp_path.iterdir())


def test_two_lists_in_a_row_need_a_choice(write):
    path = write("f", "tokens,ner_tags,pred\n\"['Ada', 'x']\",\"['B-PER', 'O']\",\"['O', 'B-PER']\"\n")
    with pytest.raises(InputError, match=r'pred_field={"tags": "pred"'):
        nereval.score(path, path)
    assert counts(nereval.score(path, path, pred_field="tags=pred")) == (0, 1, 1)


def test_dygie_predictions_beside_gold(write):
    record = {
        "sentences": [["a"], ["b"]],
        "ner": [[[0, 0, "X"]], []],
        "predicted_ner": [[], [[1, 1, "X", 3, 0.9]]],
    }
    path = write("f", [record])
    with pytest.raises(InputError, match="predicted_ner"):
        nereval.score(path, path)
    assert counts(nereval.score(path, gold_field="spans=ner", pred_field="spans=predicted_ner")) == (0, 1, 1)
    with pytest.raises(InputError, match="outside its sentence"):
        nereval.read(write("f", [{"sentences": [["a"], ["b"]], "ner": [[], [[0, 0, "X"]]]}]))


def test_objects_that_refer_to_their_document():
    class Entity:
        def __init__(self, sentence):
            self.sentence, self.start_char, self.end_char, self._kind = sentence, 0, 3, "PER"

        type = property(lambda self: self._kind)

    class Sentence:
        def __init__(self):
            self.text, self.ents = "Ada left", [Entity(self)]

    assert extents(nereval.read([Sentence()])) == [(0, 3, "PER")]


@pytest.mark.parametrize(
    "run",
    [
        [[("Ada", "PER"), ("left", "")]],
        [[("Ada", "B", "PER"), ("left", "O", "")]],
        [
            [
                {"text": "Ada", "ent_iob": "B", "ent_type": "PER"},
                {"text": "left", "ent_iob": "O", "ent_type": ""},
            ]
        ],
        [(["Ada", "left"], ["B-PER", "O"])],
        [[("Ada", 0, 3, "PER")]],
        [{"entities": {"start": [0], "end": [3], "label": ["PER"]}}],
        {"sentence_id": [0, 0], "words": ["Ada", "left"], "labels": ["B-PER", "O"]},
    ],
    ids=range(7),
)
def test_what_libraries_return(run):
    assert counts(nereval.score([{"text": "Ada left", "spans": [[0, 3, "PER"]]}], run)) == (1, 0, 0)


def test_types_and_mentions_under_other_names_are_named():
    azure = [{"text": "Ada", "entities": [{"category": "Person", "offset": 0, "length": 3}]}]
    assert '"type": "category"' in nereval.read(azure).notices[0].message
    docred = [
        {"sents": [["Acme"]], "vertexSet": [[{"pos": [0, 1], "type": "ORG", "name": "Acme"}]], "labels": []}
    ]
    assert "vertexSet" in nereval.read(docred).notices[0].message
