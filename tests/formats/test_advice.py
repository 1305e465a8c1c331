"""What is said of an input that was refused or has no span, and the remedies under a layout."""

import io
import shutil
import sys
import tarfile
from pathlib import Path

import pytest

import nereval
from nereval import InputError
from nereval.model.arguments import in_shell

FIXTURES = {file.stem: file for file in (Path(__file__).parents[2] / "fixtures" / "layouts").iterdir()}
READ_BY_DETECTION = {"aws-comprehend", "azure-language", "spert"}
UNKNOWN_KEYS = '{"foo": 1, "bar": 2}\n'
LAYOUT = {"spans": {"each": "found[*]", "start": "at", "end": "to"}}
RECORDS = [{"found": [{"at": 0, "to": 3}], "body": 5}]


def refusal(data, **options):
    with in_shell(), pytest.raises(InputError) as caught:
        nereval.read(data, **options)
    return str(caught.value)


def written(tmp_path, text, name="run.jsonl"):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return tmp_path / name


def no_spans(result):
    return [found for found in result.notices if found.code == "no-spans"]


@pytest.mark.parametrize("name", sorted(FIXTURES.keys() - READ_BY_DETECTION))
def test_a_refusal_names_the_layout_that_reads_the_file(name):
    assert refusal(FIXTURES[name]).endswith(f"layout {name}.")


def test_the_first_error_stays_and_the_side_is_named():
    with in_shell(), pytest.raises(InputError, match=r"(?s)start is missing.*--pred-layout google-nl"):
        nereval.score([["B-PER"]], FIXTURES["google-nl"])


def test_a_file_in_a_folder_is_tried(tmp_path):
    for name in ("a.xml", "b.xml"):
        shutil.copy(FIXTURES["i2b2"], tmp_path / name)
    assert "layout i2b2" in refusal(tmp_path)


def test_a_layout_that_fails_on_the_sample_is_not_named(tmp_path):
    text = FIXTURES["w2ner"].read_text(encoding="utf-8").replace("[3]", '["x"]')
    assert "w2ner" not in refusal(written(tmp_path, text, "run.json"))


def test_a_layout_is_not_named_for_a_fault_beyond_the_sample(tmp_path):
    line = '{"tokens": ["a", "b"], "entities": [{"type": "X", "start": 1, "end": 2}]}\n'
    assert "spert" not in refusal(written(tmp_path, line * 300 + line.replace("2", "0")))


def test_standard_input_is_not_read_again(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(FIXTURES["google-nl"].read_bytes())))
    message = refusal("-")
    assert "start is missing" in message
    assert "google-nl" not in message


def test_an_unknown_shape_points_to_inspect_once(tmp_path):
    file = written(tmp_path, UNKNOWN_KEYS)
    message = refusal(file)
    assert message.endswith(f"nereval inspect {file} shows what is in it.")
    assert message.count("nereval inspect") == 1


@pytest.mark.parametrize(
    "text", ['{"docid": "a", "start": 3, "end": 1}\n', '{"docid": "a",\n', "Some prose here.\n"]
)
def test_other_faults_do_not_point_to_inspect(tmp_path, text):
    assert "nereval inspect" not in refusal(written(tmp_path, text, "run"))


def test_a_missing_file_and_a_stated_layout_get_no_advice(tmp_path):
    assert "nereval inspect" not in refusal(tmp_path / "absent.jsonl")
    message = refusal(FIXTURES["google-nl"], layout="w2ner")
    assert "shows what is in it" not in message
    assert "A bundled layout" not in message


def test_records_without_spans_say_so(tmp_path):
    file = written(tmp_path, '{"text": "Ada", "spans": []}\n{"text": "Bob", "spans": []}\n')
    (found,) = no_spans(nereval.read(file))
    assert (found.file, found.count) == (str(file), 2)
    assert "Nothing looks wrong" not in str(nereval.check(file))


def test_an_empty_reading_names_the_layout(tmp_path):
    text = '{"text": "Ada", "spans": [], "sentence": ["Ada"], "Entities": []}\n'
    assert "A bundled layout" not in no_spans(nereval.read(written(tmp_path, text)))[0].message
    text = (
        FIXTURES["dataturks"]
        .read_text(encoding="utf-8")
        .replace('"content"', '"text": "x", "spans": [], "content"')
    )
    assert "dataturks" in no_spans(nereval.read(written(tmp_path, text), field={"spans": "spans"}))[0].message


def test_tags_that_are_all_outside_say_so():
    assert [found.file for found in no_spans(nereval.score([["O"]], [["B-PER"]]))] == ["<gold>"]


def test_no_notice_for_an_empty_file_texts_or_a_batch(tmp_path):
    gold = [("a", 0, 3, "PER")]
    assert not no_spans(nereval.score(gold, written(tmp_path, ""), texts=[{"docid": "a", "text": "Ada"}]))
    accumulator = nereval.Accumulator()
    accumulator.update([["O"]], [["O"]])
    accumulator.update([["B-PER"]], [["B-PER"]])
    assert not no_spans(accumulator.compute())


@pytest.mark.parametrize(
    ("options", "field"),
    [
        ({"measures": "ner"}, "type"),
        ({"min_score": 0.5}, "score"),
        ({"min_votes": 2}, "votes"),
        ({"sweep": True}, "score"),
        ({"at": [1]}, "entity_id"),
        ({"annotator": "ada"}, "annotator"),
        ({"layout": LAYOUT | {"document": {"text": "body"}}}, "text"),
        (
            {"layout": {"spans": {"each": "found[*]", "text": {"value": "Ada"}}}, "measures": "mention"},
            "start",
        ),
    ],
)
def test_under_a_layout_no_remedy_names_field(options, field):
    with in_shell(), pytest.raises(InputError) as caught:
        nereval.score(RECORDS, RECORDS, **{"layout": LAYOUT} | options)
    assert f"as {field} in the layout" in str(caught.value)
    assert "--field" not in str(caught.value)


def test_a_bad_tag_under_a_layout():
    message = refusal([{"t": ["B-X", "NN"]}], layout={"document": {"tags": "t"}})
    assert "as tags in the layout" in message


def test_advice_comes_once_after_every_bad_line():
    with in_shell(), pytest.raises(InputError) as caught:
        nereval.check(FIXTURES["dataturks"])
    assert caught.value.others
    assert str(caught.value).endswith("layout dataturks.")
    assert str(caught.value).count("A bundled layout") == 1


def test_a_bundled_layout_is_named_for_a_file_in_an_archive(tmp_path):
    with tarfile.open(tmp_path / "output.tar.gz", "w:gz") as archive:
        archive.add(FIXTURES["dbpedia-spotlight"], "output")
    with pytest.raises(InputError, match="dbpedia-spotlight"):
        nereval.read(tmp_path / "output.tar.gz")
