"""Made-up later versions of a corpus, for timing `diff`."""

import json
import random
from pathlib import Path


def with_edits(corpus: Path) -> Path:
    """The corpus's run as a new version: of 100 documents, one is gone and five have a longer text."""
    path = corpus / "edited.jsonl"
    with (corpus / "run.jsonl").open() as lines, path.open("w") as file:
        for number, document in enumerate(map(json.loads, lines)):
            if number % 20 == 1:
                document["text"] = "So " + document["text"]
                document["spans"] = [
                    s | {"start": s["start"] + 3, "end": s["end"] + 3} for s in document["spans"]
                ]
            if number % 100:
                file.write(json.dumps(document) + "\n")
    return path


def long_edited_document(folder: Path, words: int) -> tuple[Path, Path]:
    """Two versions of one document with a span on each tenth word. One other word in 100 is edited."""
    rng = random.Random(0)
    old = [(f"w{int(rng.paretovariate(0.3)) % 20_000}", number % 10 == 0) for number in range(words)]
    new = []
    for word, is_marked in old:
        if is_marked or rng.random() > 0.01:
            new.append((word, is_marked))
        else:
            new += [("other", False)] * rng.randrange(3)
    return _written(folder / f"old{words}.jsonl", old), _written(folder / f"new{words}.jsonl", new)


def _written(path: Path, words: list[tuple[str, bool]]) -> Path:
    spans = []
    start = 0
    for word, is_marked in words:
        if is_marked:
            spans.append([start, start + len(word), "X"])
        start += len(word) + 1
    text = " ".join(word for word, _ in words)
    path.write_text(json.dumps({"docid": "d", "text": text, "spans": spans}) + "\n")
    return path
