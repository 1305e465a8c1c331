"""What the lists of unmarked strings and of duplicates add to `check`, and how they grow."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks import inputs
from benchmarks.rows import Row, Sizes
from benchmarks.timing import Command, median_runs

WITHOUT_LISTS = """
from nereval.__main__ import main
from nereval.tasks.check import compute
compute.find_unmarked = lambda parts, most: ([], 0)
compute.find_duplicates = lambda files: []
main()
"""


def _names(folder: Path, documents: int, *, distinct: bool) -> Path:
    """Each document marks one name and misses another. The texts are all different, or all the same."""
    path = folder / f"names{documents}{'distinct' if distinct else 'same'}.jsonl"
    with path.open("w") as file:
        for number in range(documents):
            name = number if distinct else 0
            marked, missed = f"Ada N{name}", f"Ada N{name // 2}"
            text = f"{marked} wrote to {missed} from the hills, and then went home."
            print(json.dumps({"docid": number, "text": text, "spans": [[0, len(marked), "PER"]]}), file=file)
    return path


def check_lists(sizes: Sizes) -> Iterator[Row]:
    corpus = inputs.corpus(sizes.folder, sizes.documents)
    for file in ("gold.jsonl", "gold.conll"):
        without = Command(["-c", WITHOUT_LISTS, "check", file], corpus, [sys.executable])
        work = f"`check {file}` / the same without its lists"
        yield Row(work, Command(["check", file], corpus), without, 1.5, method=median_runs)
    for what, distinct in (("distinct marked strings", True), ("copies of one text", False)):
        large, small = (
            Command(["check", _names(sizes.folder, size, distinct=distinct), "--json"])
            for size in (sizes.documents, max(1, sizes.documents // 10))
        )
        yield Row(f"`check --json`, {sizes.documents:,} {what} / a tenth", large, small, 12)
