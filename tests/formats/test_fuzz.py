"""Any bytes give a result or an `InputError`. Set NEREVAL_FUZZ to try more."""

import json
import os
import random

import pytest

import nereval
from nereval.formats.registry import all_formats
from tests.helpers import FIXTURES

ROUNDS = int(os.environ.get("NEREVAL_FUZZ", 60))
SAMPLES = [
    *sorted(path for path in (FIXTURES / "formats").rglob("*") if path.is_file()),
    FIXTURES / "export.json",
]
PIECES = [
    *(bytes([b]) for b in b'\t\n\r ,;"[]{}#|-0\\\xff\x00'),
    b"null",
    b"-1",
    b"1e999",
    b"\\ud83d",
    b"9" * 30,
    "🎉²".encode(),
    b"-DOCSTART-",
    b"B-",
]
VALUES = [
    None,
    True,
    -1,
    0,
    2,
    1.5,
    10**30,
    "",
    "x",
    "3",
    "²",
    [],
    {},
    [None],
    [[]],
    [{}],
    ["B-X"],
    [0, 1],
    [[0, 1]],
    {"a": []},
    {"text": 1},
]
KEYS = [
    "docid",
    "id",
    "text",
    "tokens",
    "tags",
    "spans",
    "span",
    "label",
    "labels",
    "meta",
    "annotator",
    "fragments",
    "candidates",
    "start",
    "data",
    "predictions",
    "offsets",
    "answer",
    "result",
]


def mutated_bytes(data, rng):
    for _ in range(rng.randint(1, 3)):
        at, to = sorted(rng.randrange(len(data) + 1) for _ in range(2))
        data = rng.choice(
            [
                data[:at] + rng.choice(PIECES) + data[at + rng.randrange(3) :],
                data[:at] + data[to:],
                data[:to] + data[at:],
            ]
        )
    return data


def mutated_value(value, rng):
    if not value or not isinstance(value, dict | list) or rng.random() < 0.1:
        return rng.choice(VALUES)
    copy = value.copy()
    if isinstance(copy, dict) and rng.random() < 0.3:
        copy[rng.choice(KEYS)] = rng.choice(VALUES)
        return copy
    key = rng.choice(list(copy) if isinstance(copy, dict) else range(len(copy)))
    copy[key] = mutated_value(copy[key], rng)
    return copy


def mutated(sample, rng):
    if not sample.suffix.startswith(".json") or rng.random() < 0.3:
        return mutated_bytes(sample.read_bytes(), rng)
    texts = sample.read_text().splitlines() if sample.suffix == ".jsonl" else [sample.read_text()]
    return "\n".join(
        json.dumps(mutated_value(mutated_value(json.loads(text), rng), rng)) for text in texts
    ).encode()


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_mutated_samples(write, sample):
    rng, refused = random.Random(sample.name), 0
    gold = FIXTURES / "formats"
    for _ in range(ROUNDS):
        path = write("f", mutated(sample, rng))
        for use in (
            lambda path=path: nereval.check(path),
            lambda path=path: nereval.check(
                path, input_format=rng.choice([name for name in all_formats() if name != "parquet"])
            ),
            lambda path=path: nereval.errors(
                gold / rng.choice(["tags.conll", "document.jsonl"]), path, trim=rng.random() < 0.3
            ),
            lambda path=path: nereval.score_tokens(path, gold / "tags.conll", tags=rng.random() < 0.5),
            lambda path=path: nereval.merge({"a": path, "b": gold / "document.jsonl"}),
            lambda path=path: nereval.convert(
                path, to=rng.choice(["jsonl", "conll", "csv", "neleval", "tweetnerd"])
            ),
        ):
            try:
                result = use()
            except nereval.InputError as error:
                assert error.cause and error.remedy, path.read_bytes()
                refused += 1
            except Exception as error:
                error.add_note(repr(path.read_bytes()))
                raise
            else:
                assert str(result) and result.to_dict()["schema"] == 1
    assert refused
