"""Measure nereval's speed and memory beside a plain script and its peers, and print the ratios.

    uv run --group test --group peers python scripts/benchmark.py [--large] [--wnut FOLDER]

Every command runs in a process of its own, by turns with its yardstick. The best run counts, except
for the whole commands on documents, where the run with the median ratio does.
"""

import argparse
import json
import os
import platform
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

TYPES = ("PER", "LOC", "ORG", "MISC")
NEREVAL = [sys.executable, "-m", "nereval"]
# Installed programs start from compiled bytecode, which the first run writes.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
PLAIN = """
import json, sys
def read(path):
    with open(path) as file:
        return {(s["docid"], s["start"], s["end"], s["type"]) for s in map(json.loads, file)}
print(len(read(sys.argv[1]) & read(sys.argv[2])))
"""
PLAIN_DOCUMENTS = """
import json, sys
def read(path):
    with open(path) as file:
        documents = map(json.loads, file)
        return {(d["docid"], s["start"], s["end"], s["type"]) for d in documents for s in d["spans"]}
print(len(read(sys.argv[1]) & read(sys.argv[2])))
"""
SHAPES: dict[str, tuple[float, float | None]] = {
    "score gold.jsonl run.jsonl": (2, 350),
    "score gold.conll run.conll": (1.5, 400),
    "score gold.tsv links.jsonl --texts texts.jsonl --pred-offsets char": (3, None),
    "check gold.jsonl": (2, None),
    "errors gold.jsonl run.jsonl": (4, None),
    "agree gold.jsonl run.jsonl": (4, None),
    "report gold.jsonl run.jsonl -o page.html": (5, None),
}
"""Each command's most time, as a multiple of the plain script's, and its most megabytes."""


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: Any


class Row(NamedTuple):
    work: str
    measured: str
    target: str
    met: bool


def run(command: list[Any], folder: Path | None = None) -> Run:
    """Wall time and peak memory of a command."""
    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        process = subprocess.Popen(
            command, stdout=output, stderr=subprocess.DEVNULL, env=ENVIRONMENT, cwd=folder
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        output.seek(0)
        return Run(seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), output.read())


def call(function: Callable[[], Any]) -> Run:
    started = time.perf_counter()
    output = function()
    return Run(time.perf_counter() - started, 0, output)


def by_turns(repeats: int, *jobs: Callable[[], Run]) -> list[Run]:
    rounds = [[job() for job in jobs] for _ in range(repeats)]
    return [min(runs, key=lambda one: one.seconds) for runs in zip(*rounds, strict=True)]


def between(repeats: int, job: Callable[[], Run], yardstick: Callable[[], Run]) -> tuple[Run, Run]:
    """The run with the median ratio, and the mean of the yardstick's runs just before and after it.

    On a shared machine a short run is the likelier to fall in a quiet moment, so best runs do not compare.
    """
    before, pairs = yardstick(), []
    for _ in range(repeats):
        timed, after = job(), yardstick()
        pairs.append((timed, after._replace(seconds=(before.seconds + after.seconds) / 2)))
        before = after
    return sorted(pairs, key=lambda pair: pair[0].seconds / pair[1].seconds)[repeats // 2]


def write_spans(path: Path, size: int, seed: int | None) -> Path:
    """Three linked spans a document. A run, which has a seed, gets about one in five wrong."""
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


def ratio_row(work: str, timed: Run, baseline: Run, most: float, megabytes: float | None = None) -> Row:
    ratio = timed.seconds / baseline.seconds
    measured, target = f"{ratio:.2f} ({timed.seconds:.2f} s / {baseline.seconds:.2f} s)", f"at most {most:g}"
    if megabytes:
        measured, target = f"{measured}, {timed.megabytes:,.0f} MB", f"{target}, {megabytes:,.0f} MB"
    return Row(work, measured, target, ratio <= most and timed.megabytes <= (megabytes or float("inf")))


def scoring(gold: Path, pred: Path, engine: str) -> Callable[[], Run]:
    return partial(run, [*NEREVAL, "score", gold, pred, "-m", "ner", "--json", "--engine", engine])


def correct(result: Run) -> int:
    return int(json.loads(result.output)["measures"]["ner"]["micro"]["tp"])


def engines(folder: Path, size: int, repeats: int, large: bool) -> Iterator[Row]:
    gold, pred = write_spans(folder / "gold.jsonl", size, None), write_spans(folder / "run.jsonl", size, 1)
    yardstick = partial(run, [sys.executable, "-c", PLAIN, gold, pred])
    plain, python, duckdb = by_turns(
        repeats, yardstick, scoring(gold, pred, "python"), scoring(gold, pred, "duckdb")
    )
    if not int(plain.output) == correct(python) == correct(duckdb):
        raise SystemExit("The engines and the plain script disagree.")
    yield ratio_row(f"Python engine / plain script, {size:,} spans a side", python, plain, 0.8, 1000)
    yield ratio_row("DuckDB / plain script", duckdb, plain, 0.25)
    if large:
        write_spans(gold, 10 * size, None)
        write_spans(pred, 10 * size, 1)
        python_large, duckdb_large = by_turns(
            min(repeats, 2), scoring(gold, pred, "python"), scoring(gold, pred, "duckdb")
        )
        if correct(python_large) != correct(duckdb_large):
            raise SystemExit("The engines disagree.")
        row = ratio_row("Python engine, ten times the spans", python_large, python, 12)
        yield row._replace(measured=f"{row.measured}, {python_large.megabytes:,.0f} MB")
        yield ratio_row("DuckDB, ten times the spans", duckdb_large, duckdb, 12, 2000)


def clustering(folder: Path, size: int, repeats: int) -> Iterator[Row]:
    """Clusters of five mentions. The run puts one in five into another cluster, which links them all."""
    for name, noise in (("clusters", 0.0), ("clustered", 0.2)):
        rng = random.Random(0)
        with (folder / name).open("w") as file:
            for index in range(size):
                cluster = rng.randrange(size // 5) if rng.random() < noise else index % (size // 5)
                file.write(f"d{index // 10}\t{index % 10 * 9}\t{index % 10 * 9 + 4}\tNIL{cluster}\t1\tPER\n")
    names = ("ner", "muc", "b_cubed", "pairwise", "mention_ceaf", "entity_ceaf")
    command = [*NEREVAL, "score", "clusters", "clustered", "-m"]
    ner, *others = by_turns(repeats, *(partial(run, [*command, name], folder) for name in names))
    for name, timed in zip(names[1:], others, strict=True):
        yield ratio_row(f"`-m {name}` / `-m ner`, {size:,} mentions", timed, ner, 3, 1000)


def comparing(folder: Path, size: int, repeats: int) -> Iterator[Row]:
    gold, a, b = (write_spans(folder / f"{seed}.jsonl", size, seed) for seed in (None, 1, 2))
    compare = partial(run, [*NEREVAL, "compare", gold, a, b, "-m", "ner", "--json"])
    one, two = by_turns(repeats, scoring(gold, a, "python"), compare)
    yield ratio_row(f"compare of two runs / score, {size:,} spans", two, one, 3)


def tag_lists(size: int, repeats: int) -> Iterator[Row]:
    from seqeval.metrics import classification_report as seqeval_report

    from nereval.compat.seqeval import classification_report as nereval_report

    rng = random.Random(0)
    gold: list[list[str]] = []
    for _ in range(size // 20):
        sentence: list[str] = []
        while len(sentence) < 20:
            kind = rng.choice(TYPES)
            sentence += [f"B-{kind}", *[f"I-{kind}"] * rng.randrange(3)] if rng.random() < 0.1 else ["O"]
        gold.append(sentence[:20])
    pred = [[tag if rng.random() < 0.97 else rng.choice(row) for tag in row] for row in gold]
    slow, fast = by_turns(
        repeats,
        partial(call, lambda: seqeval_report(gold, pred)),
        partial(call, lambda: nereval_report(gold, pred)),
    )
    if slow.output != fast.output:
        raise SystemExit("The two reports differ.")
    yield ratio_row(f"classification_report / seqeval's, {size:,} tags", fast, slow, 0.05)


def diagnosis(gold: Path, pred: Path, work: str, repeats: int) -> Row:
    """The time that diagnosis takes, as a share of the whole command's."""

    from nereval.diagnosis.diagnose import diagnose
    from nereval.inputs.context import open_context
    from nereval.inputs.gold import read_pair
    from nereval.measures.table import align
    from nereval.model.runtime import paused_gc

    with paused_gc:
        context = open_context({})
        _, aligned = read_pair(gold, pred, context)
        counts = {"ner": align(aligned, "ner", context.settings).counts}
        alone = partial(call, lambda: diagnose(aligned, counts, context.settings))
        part, whole = by_turns(repeats, alone, scoring(gold, pred, "python"))
    return ratio_row(f"diagnosis / score, {work}", part, whole, 0.1)


def start_up(gold: Path, pred: Path, repeats: int) -> Iterator[Row]:
    seqscore = shutil.which("seqscore", path=Path(sys.executable).parent)
    if seqscore is None:
        raise SystemExit("SeqScore is not installed: add --group peers.")
    command = [
        seqscore,
        "score",
        "--labels",
        "BIO",
        "--repair-method",
        "conlleval",
        "--reference",
        gold,
        pred,
    ]
    timed, peer = by_turns(repeats, partial(run, [*NEREVAL, "score", gold, pred]), partial(run, command))
    yield ratio_row("score / SeqScore's, WNUT-17", timed, peer, 1)


def shapes(folder: Path, size: int, repeats: int, large: bool) -> Iterator[Row]:
    """Whole commands on the kinds of file that users have."""
    for documents, name in [(size, "corpus"), (10 * size, "large")][: 1 + large]:
        subprocess.run(
            [sys.executable, Path(__file__).with_name("make_corpus.py"), folder / name, str(documents)],
            check=True,
        )
    yardstick = partial(
        run, [sys.executable, "-c", PLAIN_DOCUMENTS, "gold.jsonl", "run.jsonl"], folder / "corpus"
    )

    def job(command: str, corpus: str) -> Callable[[], Run]:
        return partial(run, [*NEREVAL, *command.split()], folder / corpus)

    for command, limits in SHAPES.items():
        timed, plain = between(repeats, job(command, "corpus"), yardstick)
        yield ratio_row(f"`{command}` / plain script, {size:,} documents", timed, plain, *limits)
    for command in SHAPES if large else ():
        tenfold, usual = between(1, job(command, "large"), job(command, "corpus"))
        yield ratio_row(f"`{command}`, ten times the documents", tenfold, usual, 12)


def annotators(folder: Path, size: int, repeats: int) -> Iterator[Row]:
    """Three annotators, two of them alike, on the documents that `shapes` wrote and on a tenth."""
    (folder / "tenth").mkdir()
    for name in ("gold.jsonl", "run.jsonl"):
        with (folder / "corpus" / name).open() as file:
            (folder / "tenth" / name).write_text("".join(islice(file, size // 10)))
    for command in ("agree", "merge --vote mention -o merged.jsonl --review open.csv"):
        arguments = [*NEREVAL, *command.split(), "a=gold.jsonl", "b=run.jsonl", "c=gold.jsonl"]
        tenth, whole = by_turns(repeats, *(partial(run, arguments, folder / n) for n in ("tenth", "corpus")))
        yield ratio_row(f"`{command}`, three annotators, {size:,} documents / a tenth", whole, tenth, 12)


def measures(folder: Path, repeats: int) -> Iterator[Row]:
    """The measures of strings and characters, on the documents that `shapes` wrote."""
    names = ("ner", "strings", "char", "char-mention", "covered")
    command = [*NEREVAL, "score", "gold.jsonl", "run.jsonl", "-m"]
    ner, *others = by_turns(repeats, *(partial(run, [*command, name], folder / "corpus") for name in names))
    for name, timed in zip(names[1:], others, strict=True):
        yield ratio_row(f"`-m {name}` / `-m ner`", timed, ner, 2)


def long_document(folder: Path, size: int, repeats: int) -> Iterator[Row]:
    """One document of distinct names: listed as strings, and under spans that all nest or cross."""
    for count in (size, 10 * size):
        names = [f"n{number:07}" for number in range(count)]
        text, place = " ".join(names), folder / f"long{count}"
        spans = {
            "gold": [[9 * n, 9 * n + 8, "X"] for n in range(count)],
            "strings": [[name, "X"] for name in names],
            "pile": [[9 * n, len(text) - 9 * (n ^ 1), "X"] for n in range(count // 2 - 2)],
        }
        place.mkdir()
        for name, found in spans.items():
            (place / name).write_text(json.dumps({"docid": "d", "text": text, "spans": found}) + "\n")
    for work, command in (
        ("locating strings", "score gold strings"),
        ("check of crossing spans", "check pile"),
    ):
        jobs = (partial(run, [*NEREVAL, *command.split()], folder / f"long{n}") for n in (10 * size, size))
        long, short = by_turns(repeats, *jobs)
        yield ratio_row(f"{work} in one document, {10 * size:,} / {size:,}", long, short, 12)


def rows(args: argparse.Namespace, folder: Path) -> Iterator[Row]:
    # A child's peak memory starts at its parent's, so this process stays small until those are measured.
    if args.documents:
        yield from shapes(folder, args.documents, args.repeats, args.large)
        yield from measures(folder, args.repeats)
        yield from annotators(folder, args.documents, args.repeats)
        yield from long_document(folder, args.documents // 5, args.repeats)
    if not args.spans:
        return
    yield from engines(folder, args.spans, args.repeats, args.large)
    yield from clustering(folder, args.spans // 2, args.repeats)
    yield from comparing(folder, args.spans * 2 // 5, args.repeats)
    yield diagnosis(folder / "None.jsonl", folder / "1.jsonl", f"{args.spans * 2 // 5:,} spans", args.repeats)
    yield from tag_lists(args.spans, args.repeats)
    if args.wnut:
        files = args.wnut / "emerging.test.annotated", args.wnut / "runs" / "uh_ritual"
        yield from start_up(*files, 5 * args.repeats)
        yield diagnosis(*files, "WNUT-17", args.repeats)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "--spans", type=int, default=1_000_000, help="span lines a side, and tags; 0 for none"
    )
    parser.add_argument("--documents", type=int, default=100_000, help="documents with texts; 0 for none")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument(
        "--large", action="store_true", help="also ten times the size: 3 GB of disk, 8 of memory"
    )
    parser.add_argument("--wnut", type=Path, help="a folder with emerging.test.annotated and runs/uh_ritual")
    args = parser.parse_args()
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores\n")
    print("| Work | Ratio of times | Target | Met |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for row in rows(args, Path(folder)):
            print(
                f"| {row.work} | {row.measured} | {row.target} | {'yes' if row.met else 'no'} |", flush=True
            )


if __name__ == "__main__":
    main()
