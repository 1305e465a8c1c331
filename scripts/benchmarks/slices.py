"""The rows for slices, with their made-up inputs."""

import json
import random
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks import inputs
from benchmarks.rows import Row, Sizes
from benchmarks.timing import Command, median_runs

FIVE_SLICES = (
    "--by entity:views --by span:hard --by train:string --by train:link --by length "
    "--entities entities.csv --train train.jsonl --bins entity:views=100,10000 --bins length=5,10"
)
PLAIN_TABLE = "import csv, sys; print(sum(1 for row in csv.reader(open(sys.argv[1]))))"


def linked_corpus(folder: Path, documents: int) -> Path:
    """A folder with linked gold, two runs, a tenth of gold as a training set, and a table of the entities."""
    place = folder / f"linked{documents}"
    place.mkdir()
    rng = random.Random(0)
    with (inputs.corpus(folder, documents) / "gold.jsonl").open() as lines:
        gold = "".join(json.dumps(_linked(json.loads(line), documents, rng)) + "\n" for line in lines)
    (place / "gold.jsonl").write_text(gold)
    (place / "train.jsonl").write_text("".join(gold.splitlines(keepends=True)[::10]))
    for name in ("a", "b"):
        with (place / f"{name}.jsonl").open("w") as file:
            for line in gold.splitlines():
                print(json.dumps(_predicted(json.loads(line), documents, rng)), file=file)
    entity_table(place / "entities.csv", documents)
    return place


def _linked(document: dict[str, Any], entities: int, rng: random.Random) -> dict[str, Any]:
    spans = [
        span
        | {
            "entity_id": f"Q{rng.randrange(entities)}" if rng.random() < 0.9 else "NIL",
            "hard": rng.random() < 0.3,
        }
        for span in document["spans"]
    ]
    return document | {"spans": spans}


def _predicted(document: dict[str, Any], entities: int, rng: random.Random) -> dict[str, Any]:
    """One span in twenty is left out, and one in five has another id."""
    spans = [
        {key: span[key] for key in span if key != "hard"} for span in document["spans"] if rng.random() < 0.95
    ]
    for span in spans:
        if rng.random() < 0.2:
            span["entity_id"] = f"Q{rng.randrange(entities)}"
    return document | {"spans": spans}


def entity_table(path: Path, rows: int) -> Path:
    with path.open("w") as file:
        file.write("id,views,name\n")
        file.writelines(f"Q{n},{10**6 // (1 + n * 7919 % 100_003)},Entity {n}\n" for n in range(rows))
    return path


def slices(sizes: Sizes) -> Iterator[Row]:
    """Five fields at once, and a table of entities that is a whole knowledge base."""
    corpus = linked_corpus(sizes.folder, sizes.documents)
    for command in ("score gold.jsonl a.jsonl -m link", "compare gold.jsonl a.jsonl b.jsonl -m link"):
        sliced, whole = (Command(line.split(), corpus) for line in (f"{command} {FIVE_SLICES}", command))
        work = f"`{command}` with five slices / without, {sizes.documents:,} documents"
        yield Row(work, sliced, whole, 1.5, method=median_runs)
    rows = 100 * sizes.documents
    table = entity_table(sizes.folder / "knowledge-base.csv", rows)
    small = linked_corpus(sizes.folder, max(1, sizes.documents // 100))
    by_views = ["score", "gold.jsonl", "a.jsonl", "--by", "entity:views", "--entities"]
    plain = Command(["-c", PLAIN_TABLE, table], program=[sys.executable])
    work = f"`--entities` of {rows:,} rows / a plain script that counts them"
    yield Row(work, Command([*by_views, table], small), plain, 4, 100, repeats=1)
