"""Made-up inputs of any size. Each is the same whenever it is made."""

import json
import random
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

TYPES = ("PER", "LOC", "ORG", "MISC")


def _write_lines(path: Path, records: Iterable[object]) -> None:
    with path.open("w") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)


def corpus(folder: Path, documents: int) -> Path:
    """A folder with the files of `make_corpus.py`. It is written once."""
    place = folder / f"corpus{documents}"
    if not place.exists():
        script = Path(__file__).parents[1] / "make_corpus.py"
        subprocess.run([sys.executable, script, place, str(documents)], check=True)
    return place


def spans(folder: Path, size: int, seed: int | None) -> Path:
    """Three linked spans a document. A run, which has a seed, gets about one in five wrong."""
    path = folder / f"spans{size}-{seed}.jsonl"
    shape, noise = random.Random(0), random.Random(seed)
    with path.open("w") as file:
        for index in range(size):
            start = index % 3 * 40 + shape.randrange(20)
            end, kind = start + shape.randint(2, 12), shape.choice(TYPES)
            entity = f"Q{shape.randrange(10**6)}" if shape.random() < 0.9 else "NIL"
            if seed is not None and noise.random() < 0.2:
                end, kind = end + noise.randrange(5), noise.choice(TYPES)
            span = {"docid": str(13 * 10**17 + index // 3), "start": start, "end": end, "type": kind}
            file.write(json.dumps(span | {"entity_id": entity}) + "\n")
    return path


def clusters(folder: Path, size: int, noise: float) -> Path:
    """Clusters of five mentions. A share `noise` of the mentions is in another cluster."""
    path = folder / f"clusters{noise}"
    rng = random.Random(0)
    with path.open("w") as file:
        for index in range(size):
            cluster = rng.randrange(size // 5) if rng.random() < noise else index % (size // 5)
            start = index % 10 * 9
            file.write(f"d{index // 10}\t{start}\t{start + 4}\tNIL{cluster}\t1\tPER\n")
    return path


def tag_lists(size: int) -> tuple[list[list[str]], list[list[str]]]:
    """Gold's and a run's tags, in sentences of 20."""
    rng = random.Random(0)
    gold: list[list[str]] = []
    for _ in range(size // 20):
        sentence: list[str] = []
        while len(sentence) < 20:
            kind = rng.choice(TYPES)
            sentence += [f"B-{kind}", *[f"I-{kind}"] * rng.randrange(3)] if rng.random() < 0.1 else ["O"]
        gold.append(sentence[:20])
    pred = [[tag if rng.random() < 0.97 else rng.choice(row) for tag in row] for row in gold]
    return gold, pred


def long_document(folder: Path, size: int) -> Path:
    """A folder with one document of distinct names: as spans, as strings, and under a pile of spans."""
    names = [f"n{number:07}" for number in range(size)]
    text = " ".join(names)
    files = {
        "gold": [[9 * n, 9 * n + 8, "X"] for n in range(size)],
        "strings": [[name, "X"] for name in names],
        # Swapping the ends of each two neighbours makes them cross, and all others nest.
        "pile": [[9 * n, len(text) - 9 * (n ^ 1), "X"] for n in range(size // 2 - 2)],
    }
    place = folder / f"long{size}"
    place.mkdir()
    for name, found in files.items():
        _write_lines(place / name, [{"docid": "d", "text": text, "spans": found}])
    return place


def crowd(folder: Path, annotators: int) -> Path:
    """One export with five documents for each annotator. Three of them marked each document."""
    rng = random.Random(0)

    def version(number: int, annotator: int) -> dict[str, object]:
        marked = [[0, 3, "PER"], [8, 12, rng.choice(("LOC", "LOC", "ORG"))]]
        return {"docid": f"d{number}", "annotator": f"a{annotator}", "text": "Ann saw Oslo.", "spans": marked}

    path = folder / f"crowd{annotators}.jsonl"
    teams = (rng.sample(range(annotators), 3) for _ in range(5 * annotators))
    _write_lines(path, (version(number, one) for number, team in enumerate(teams) for one in team))
    return path


def many_types(folder: Path, types: int, seed: int | None) -> Path:
    """Two documents for each type, with three spans each. A run, which has a seed, mistypes one in five."""
    shape, noise = random.Random(0), random.Random(seed)

    def span(index: int) -> dict[str, object]:
        kind = shape.randrange(types)
        if seed is not None and noise.random() < 0.2:
            kind = noise.randrange(types)
        start = index % 3 * 10
        return {"docid": f"d{index // 3}", "start": start, "end": start + 5, "type": f"T{kind}"}

    path = folder / f"types{types}-{seed}.jsonl"
    _write_lines(path, map(span, range(6 * types)))
    return path


def unread_keys(folder: Path, documents: int) -> Path:
    """Documents that each have an unread list of strings, under a key that no other has."""
    path = folder / f"unread{documents}.jsonl"
    usual = {"text": "Ann saw Oslo.", "spans": [{"start": 0, "end": 3, "type": "PER"}]}
    unread = [["Oslo", "LOC"]]
    _write_lines(path, ({"docid": f"d{n}", **usual, f"other{n}": unread} for n in range(documents)))
    return path


def in_sections(corpus: Path, padding: int = 0) -> Path:
    """The corpus's run with its spans in two sections, each with `padding` characters that are not read."""
    path = corpus / f"sections{padding}.jsonl"

    def record(line: str) -> object:
        document = json.loads(line)
        half = len(document["spans"]) // 2
        sections = [
            _section(spans, padding) for spans in (document["spans"][:half], document["spans"][half:])
        ]
        return {key: value for key, value in document.items() if key != "spans"} | {"sections": sections}

    with (corpus / "run.jsonl").open() as lines:
        _write_lines(path, map(record, lines))
    return path


def _section(spans: list[dict[str, Any]], padding: int) -> object:
    base = min((span["start"] for span in spans), default=0)
    moved = [span | {"start": span["start"] - base, "end": span["end"] - base} for span in spans]
    return {"offset": base, "spans": moved} | ({"source": "x" * padding} if padding else {})


def layout(corpus: Path, *, nested: bool) -> Path:
    """The layout of the corpus's document lines, or of `in_sections`."""
    each = 'each = "sections[*].spans[*]"\nbase = "^offset"' if nested else 'each = "spans[*]"'
    path = corpus / ("nested.toml" if nested else "plain.toml")
    fields = 'start = "start"\nend = "end"\ntype = "type"'
    path.write_text(f'[document]\ndocid = "docid"\ntext = "text"\n[spans]\n{each}\n{fields}\n')
    return path
