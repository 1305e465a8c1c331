"""Results that others have published, from their files as they are."""

import pytest

import nereval
from tests.helpers import counts


@pytest.mark.parametrize(
    ("run", "f1"),
    [
        ("uh_ritual", 41.86),
        ("spinningbytes.txt", 40.78),
        ("sjtu_adapt.txt", 40.42),
        ("arcada", 39.98),
        ("flytxt", 38.35),
        ("mic-cis.txt", 37.06),
        ("drexel_cci", 26.30),
    ],
)
def test_wnut_17(data, run, f1):
    report = nereval.score(data / "wnut17" / "emerging.test.annotated", data / "wnut17" / "runs" / run)
    assert round(100 * report.micro.f1, 2) == f1


def test_overlap_beats_a_greedy_matching(data):
    files = data / "wnut17" / "emerging.test.annotated", data / "wnut17" / "runs" / "spinningbytes.txt"
    assert round(100 * nereval.score(*files, measures="overlap").micro.f1, 2) == 49.08


def test_the_wnut_winner_is_not_clearly_ahead(data):
    result = nereval.compare(
        data / "wnut17" / "emerging.test.annotated", (data / "wnut17" / "runs").iterdir()
    )
    assert [result.verdict(run.name) for run in result.runs[1:]] == ["too close to call"] * 4 + [
        "clearly worse"
    ] * 2


EXPORTS = [
    *("brat", "broad-twitter.conll", "doccano.jsonl", "gliner.json", "label-studio.json"),
    *(
        "label-studio-min.json",
        "prodigy.jsonl",
        "spacy-tuples.json",
        "two-tag-layers.json",
        "universal-ner.iob2",
    ),
]


def test_every_export_survives_jsonl(data, tmp_path):
    for path in (data / "exports" / name for name in EXPORTS):
        options = {"field": "tags=tags_skill"} if path.name == "two-tag-layers.json" else {}
        nereval.convert(path, tmp_path / "out.jsonl", **options)
        tp, *wrong = counts(nereval.score(path, tmp_path / "out.jsonl", **options))
        assert (tp > 0, wrong) == (True, [0, 0]), path.name
