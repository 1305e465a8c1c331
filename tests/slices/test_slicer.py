import json

import pytest

import nereval
from nereval import InputError
from nereval.render.forms import FORMS
from tests.helpers import FIXTURES, counts


def linked(*links, **meta):
    """One document of `word=id` pairs."""
    text, spans = "", []
    for word, entity_id in (link.split("=") for link in links):
        spans.append({"start": len(text), "end": len(text) + len(word), "entity_id": entity_id})
        text += word + " "
    return [{"id": "d", "text": text, "spans": spans, **meta}]


GOLD = linked("Paris=Q90", "Paris=Q1", "Bath=Q2", "Bath=Q3", "Lima=Q4", "Ann=Q5", "Bo=NIL")
RUN = linked("Paris=Q90", "Paris=Q90", "Bath=Q2", "Bath=Q2", "Lima=Q4", "Ann=NIL", "Bo=NIL")
TRAIN = linked("Paris=Q90", "Paris=wd:Q90", "Paris=Q1", "Bath=Q2", "Bath=Q3", "Ann=NIL", "Roma=Q4", "bo=Q8")


def recalls(field, measure="link-all", train=TRAIN, **options):
    slices = nereval.score(GOLD, RUN, measures=measure, by=field, train=train, **options)[measure].by[field]
    return [(value, own.tp, own.support) for value, own in slices.items()]


def test_by_what_training_had():
    assert recalls("train:string") == [("seen", 2, 5), ("unseen", 2, 2)]
    assert recalls("train:entity") == [("seen", 3, 5), ("unseen", 0, 1), ("(none)", 1, 1)]
    # Both of Bath's ids are usual, since neither is more frequent. Ann was never linked.
    assert recalls("train:link") == [("usual", 2, 3), ("unusual", 0, 1), ("unseen", 1, 2), ("(none)", 1, 1)]


def test_the_ids_of_training_go_through_the_usual_steps_and_need_no_text():
    train = [("t", 0, 1, None, "old")]
    assert recalls("train:entity", "entity", train, map_ids={"old": "Q5"}) == [
        ("seen", 0, 1),
        ("unseen", 3, 5),
    ]
    assert not nereval.score(GOLD, RUN, by="train:entity", train=train, map_ids={"old": "Q5"}).notices


def test_a_tagger_and_a_model_that_names_strings():
    gold, run, train = (FIXTURES / name for name in ("gold.jsonl", "run.jsonl", "train.conll"))
    report = nereval.score(gold, run, measures=["ner", "strings"], by="train:string", train=train)
    for name in ("ner", "strings"):
        assert report[name].by["train:string"]["seen"].support == report["ner"].seen.support == 3
    assert "by mention string" not in str(report)


def test_only_recall_in_every_form(tmp_path):
    report = nereval.score(GOLD, RUN, measures="link", by="train:link", train=TRAIN, beta=2)
    stored = report.to_dict()
    usual = stored["measures"]["link"]["by"]["train:link"]["usual"]
    assert usual == {"tp": 2, "fn": 1, "support": 3, "recall": 2 / 3, "recall_tp": 2} | dict.fromkeys(
        ("fp", "precision", "f1")
    )
    (tmp_path / "r.json").write_text(json.dumps(stored))
    assert nereval.load_result(tmp_path / "r.json") == report
    assert "link,by train:link,usual,,0.6666666666666666,,2,,1,3,\n" in FORMS["csv"](report)
    assert "| usual | 66.67 | 2 | 3 |" in FORMS["markdown"](report)
    assert report.to_flat()["link/by/train_link/usual/recall"] == 2 / 3


def test_a_released_name_wins():
    gold = linked("Paris=Q90", **{"train:string": "x", "entity:views": 7})
    report = nereval.score(gold, gold, by=["train:string", "entity:views"], bins="entity:views=5")
    assert counts(report["link"].by["train:string"]["x"]) == counts(report["link"].by["entity:views"][">=5"])


def test_a_further_default_measure_goes_without_a_field_that_its_items_lack():
    report = nereval.score(GOLD, RUN, by=["train:link", "train:entity"], train=TRAIN)
    assert list(report["entity"].by) == ["train:entity"] and len(report["mention"].by) == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "train:link"}, "needs a training set"),
        ({"by": "entity:views"}, "needs a table of entities"),
        ({"by": "train:strings", "train": TRAIN}, "Did you mean train:string"),
        ({"by": "train:link", "train": [["B-PER"]]}, "needs the text|has an entity_id"),
        ({"by": "train:entity", "train": [["B-PER"]]}, "no span of the training set has an entity_id"),
        ({"by": "train:link", "train": TRAIN, "measures": "entity"}, "items have no train:link"),
        ({"by": "train:link", "train": TRAIN, "bins": "train:link=1"}, "needs numbers"),
        ({"by": "docid", "bins": "docid=1"}, "document 'd': docid is 'd'"),
        ({"by": "length", "bins": "5,10"}, "Name a slice and its edges"),
        ({"by": "length", "bins": "length=1,000"}, "numbers that rise"),
        ({"by": "length", "bins": {"length": []}}, "numbers that rise"),
        ({"by": "length", "bins": "length=1,inf"}, "numbers that rise"),
        ({"by": "length", "bins": ["length=1", "length=2"]}, "twice"),
        ({"bins": "length=1", "engine": "duckdb"}, "bins"),
        ({"entities": [], "engine": "duckdb"}, "entities"),
    ],
)
def test_errors(options, message):
    with pytest.raises(InputError, match=message):
        nereval.score(GOLD, RUN, **options)


def test_slices_by_id_need_ids():
    with pytest.raises(InputError, match="no span has an entity_id"):
        nereval.score([["B-PER"]], [["B-PER"]], by="entity:views", entities=[])


def test_a_table_shows_the_largest_of_many_slices():
    gold = [{"docid": n, "size": n, "spans": [[0, 1], [1, 2]] if n == 777 else [[0, 1]]} for n in range(1000)]
    report = nereval.score(gold, gold, by="size")
    table = report.tables()[-1]
    assert len(table.rows) == 50 and table.rows[-1][0] == "777" and len(report["mention"].by["size"]) == 1000
    assert "50 largest of 1,000" in table.notes[0] and 'bins={"size": "330,670"}' in table.notes[0]
    assert len(nereval.score(gold, gold, by="size", bins={"size": "330,670"}).tables()[-1].rows) == 3
