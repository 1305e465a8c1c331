"""What is timed, beside which yardstick, and to which target. Each group writes the inputs that it needs."""

import json
import shutil
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from benchmarks import edited, inputs
from benchmarks.timing import Call, Command, Job, Run, best_runs, median_runs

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
    "score gold.jsonl run.jsonl": (1.7, 350),
    "score gold.conll run.conll": (1.5, 400),
    "score gold.tsv links.jsonl --texts texts.jsonl --pred-offsets char": (2.2, None),
    "check gold.jsonl": (1.7, None),
    "errors gold.jsonl run.jsonl": (2.5, None),
    "agree gold.jsonl run.jsonl": (3, None),
    "report gold.jsonl run.jsonl -o page.html": (4, None),
}
"""Each command's most time, as a multiple of the plain script's, and its most megabytes."""


class Sizes(NamedTuple):
    folder: Path
    spans: int
    documents: int
    large: bool
    wnut: Path | None


@dataclass(frozen=True)
class Row:
    """`job` may take `most` times as long as `yardstick`."""

    work: str
    job: Job
    yardstick: Job
    most: float
    megabytes: float | None = None
    method: Callable[[int, Job, Job], tuple[Run, Run]] = best_runs
    repeats: int | None = None
    """How often to run, where that is not as often as the others."""
    same_answer: bool = False
    """The job and its yardstick must find the same."""
    for_other_builds: Command | None = None
    """What to time beside another build, where that may not finish the job itself."""


def _correct(output: bytes) -> int:
    return int(json.loads(output)["measures"]["ner"]["micro"]["tp"])


def _scoring(gold: Path, run: Path, engine: str = "python") -> Command:
    return Command(["score", gold, run, "-m", "ner", "--json", "--engine", engine], answer_in=_correct)


def _tenfold(work: str, large: Command, small: Command) -> Row:
    """The target for inputs of an unusual shape: ten times the size in 15 times the time, within 1 GB."""
    return Row(work, large, small, 15, 1000, for_other_builds=small)


def documents(sizes: Sizes) -> Iterator[Row]:
    """Whole commands on the kinds of file that users have."""
    corpus = inputs.corpus(sizes.folder, sizes.documents)
    plain = Command(["-c", PLAIN_DOCUMENTS, "gold.jsonl", "run.jsonl"], corpus, [sys.executable])
    for command, (most, megabytes) in SHAPES.items():
        work = f"`{command}` / plain script, {sizes.documents:,} documents"
        yield Row(work, Command(command.split(), corpus), plain, most, megabytes, method=median_runs)
    if sizes.large:
        large = inputs.corpus(sizes.folder, 10 * sizes.documents)
        for command in SHAPES:
            jobs = Command(command.split(), large), Command(command.split(), corpus)
            yield Row(f"`{command}`, ten times the documents", *jobs, 12, method=median_runs, repeats=1)


def layouts(sizes: Sizes) -> Iterator[Row]:
    """A run that is read under a layout, beside the same spans as detection reads them."""
    corpus = inputs.corpus(sizes.folder, sizes.documents)

    def scoring(run: Path | str, *flags: Path | str) -> Command:
        return Command(["score", "gold.jsonl", run, "--json", *flags], corpus, answer_in=_correct)

    plain = "--pred-layout", inputs.layout(corpus, nested=False)
    nested = "--pred-layout", inputs.layout(corpus, nested=True)
    detected = scoring("run.jsonl")
    jobs = {
        "a stated layout": (scoring("run.jsonl", *plain), 1.0),
        "a nested layout": (scoring(inputs.in_sections(corpus), *nested), 1.3),
    }
    for what, (job, most) in jobs.items():
        work = f"{what} / detection, {sizes.documents:,} documents"
        yield Row(work, job, detected, most, 350, method=median_runs, same_answer=True)
    padded = scoring(inputs.in_sections(corpus, padding=2500), *nested)
    yield Row("the same with 5,000 unread characters a document", padded, detected, 3, 350, same_answer=True)


def measures(sizes: Sizes) -> Iterator[Row]:
    """The measures of strings and characters."""
    corpus = inputs.corpus(sizes.folder, sizes.documents)
    score = ["score", "gold.jsonl", "run.jsonl", "-m"]
    for name in ("strings", "char", "char-mention", "covered"):
        yield Row(
            f"`-m {name}` / `-m ner`", Command([*score, name], corpus), Command([*score, "ner"], corpus), 2
        )


def versions(sizes: Sizes) -> Iterator[Row]:
    """`diff` beside `errors`, and as its inputs grow."""
    whole = inputs.corpus(sizes.folder, sizes.documents)
    tenth = inputs.corpus(sizes.folder, sizes.documents // 10)
    for old, new in (("gold.jsonl", "run.jsonl"), ("gold.conll", "run.conll")):
        diff, errors = Command(["diff", old, new], whole), Command(["errors", old, new], whole)
        yield Row(f"`diff {old} {new}` / `errors`", diff, errors, 1.5, method=median_runs)
        yield Row(
            "the same `diff` / on a tenth of the documents", diff, Command(["diff", old, new], tenth), 12
        )
    diff = Command(["diff", "gold.jsonl", edited.with_edits(whole)], whole)
    errors = Command(["errors", "gold.jsonl", "run.jsonl"], whole)
    yield Row("`diff` with one text in 20 edited / `errors`", diff, errors, 1.5, method=median_runs)
    words = max(100, sizes.documents // 2)
    large, small = (
        Command(["diff", *edited.long_edited_document(sizes.folder, size)]) for size in (10 * words, words)
    )
    yield _tenfold(f"`diff`, one edited document of {10 * words:,} words / {words:,}", large, small)


def annotators(sizes: Sizes) -> Iterator[Row]:
    """Three annotators, two of them alike."""
    whole = inputs.corpus(sizes.folder, sizes.documents)
    tenth = inputs.corpus(sizes.folder, sizes.documents // 10)
    for command in ("agree", "merge --vote mention -o merged.jsonl --review open.csv"):
        arguments = [*command.split(), "a=gold.jsonl", "b=run.jsonl", "c=gold.jsonl"]
        work = f"`{command}`, three annotators, {sizes.documents:,} documents / a tenth"
        yield Row(work, Command(arguments, whole), Command(arguments, tenth), 12)


def crowd(sizes: Sizes) -> Iterator[Row]:
    """Many annotators, of whom three marked each document."""
    commands = ["check", "check --json", "merge -o merged.jsonl", "merge -o merged.jsonl --json", "agree"]
    size = max(3, sizes.documents // 1000)
    yield from _crowd_rows(sizes.folder, size, [*commands, "agree --json"])
    if sizes.large:
        # `agree --json` lists every pair of annotators, so its output grows with their square.
        yield from _crowd_rows(sizes.folder, 10 * size, commands)


def _crowd_rows(folder: Path, size: int, commands: list[str]) -> Iterator[Row]:
    exports = inputs.crowd(folder, 10 * size), inputs.crowd(folder, size)
    for command in commands:
        large, small = (Command([*command.split(), export], folder) for export in exports)
        yield _tenfold(f"`{command}`, {10 * size:,} annotators / {size:,}", large, small)


def many_types(sizes: Sizes) -> Iterator[Row]:
    def compare(types: int) -> Command:
        files = [inputs.many_types(sizes.folder, types, seed) for seed in (None, 1, 2)]
        return Command(["compare", *files, "--average", "macro"])

    size = max(2, sizes.documents // 500)
    yield _tenfold(
        f"`compare --average macro`, {10 * size:,} types / {size:,}", compare(10 * size), compare(size)
    )


def unread_keys(sizes: Sizes) -> Iterator[Row]:
    size = max(1, sizes.documents // 50)
    large, small = (
        Command(["check", inputs.unread_keys(sizes.folder, lines)]) for lines in (10 * size, size)
    )
    yield _tenfold(f"`check`, another unread key on each of {10 * size:,} lines / {size:,}", large, small)


def long_document(sizes: Sizes) -> Iterator[Row]:
    size = sizes.documents // 5
    long, short = inputs.long_document(sizes.folder, 10 * size), inputs.long_document(sizes.folder, size)
    commands = {
        "locating strings": ["score", "gold", "strings"],
        "check of crossing spans": ["check", "pile"],
    }
    for what, arguments in commands.items():
        work = f"{what} in one document, {10 * size:,} / {size:,}"
        yield Row(work, Command(arguments, long), Command(arguments, short), 12)


def engines(sizes: Sizes) -> Iterator[Row]:
    gold, run = (inputs.spans(sizes.folder, sizes.spans, seed) for seed in (None, 1))
    plain = Command(["-c", PLAIN, gold, run], program=[sys.executable], answer_in=int)
    python, duckdb = _scoring(gold, run), _scoring(gold, run, "duckdb")
    work = f"Python engine / plain script, {sizes.spans:,} spans a side"
    yield Row(work, python, plain, 0.8, 1000, same_answer=True)
    yield Row("DuckDB / plain script", duckdb, plain, 0.25, same_answer=True)
    if sizes.large:
        gold, run = (inputs.spans(sizes.folder, 10 * sizes.spans, seed) for seed in (None, 1))
        python_large, duckdb_large = _scoring(gold, run), _scoring(gold, run, "duckdb")
        if python_large().answer != duckdb_large().answer:
            raise SystemExit("The engines disagree.")
        yield Row("Python engine, ten times the spans", python_large, python, 12, repeats=1)
        yield Row("DuckDB, ten times the spans", duckdb_large, duckdb, 12, 2000, repeats=1)


def clustering(sizes: Sizes) -> Iterator[Row]:
    """The run puts one mention in five into another cluster, which links them all."""
    size = sizes.spans // 2
    gold, run = (inputs.clusters(sizes.folder, size, noise) for noise in (0.0, 0.2))
    ner = Command(["score", gold, run, "-m", "ner"])
    for name in ("muc", "b_cubed", "pairwise", "mention_ceaf", "entity_ceaf"):
        yield Row(
            f"`-m {name}` / `-m ner`, {size:,} mentions",
            Command(["score", gold, run, "-m", name]),
            ner,
            3,
            1000,
        )


def comparing(sizes: Sizes) -> Iterator[Row]:
    size = sizes.spans * 2 // 5
    gold, a, b = (inputs.spans(sizes.folder, size, seed) for seed in (None, 1, 2))
    compare = Command(["compare", gold, a, b, "-m", "ner", "--json"])
    yield Row(f"compare of two runs / score, {size:,} spans", compare, _scoring(gold, a), 3)


def wnut(sizes: Sizes) -> Iterator[Row]:
    """A small corpus, on which start-up is most of the time."""
    if sizes.wnut is None:
        return
    seqscore = shutil.which("seqscore", path=Path(sys.executable).parent)
    if seqscore is None:
        raise SystemExit("SeqScore is not installed: add --group peers.")
    gold, run = _wnut_files(sizes.wnut)
    flags = ["--labels", "BIO", "--repair-method", "conlleval"]
    peer = Command(["score", *flags, "--reference", gold, run], program=[seqscore])
    yield Row("score / SeqScore's, WNUT-17", Command(["score", gold, run]), peer, 0.8, repeats=15)


def _wnut_files(folder: Path) -> tuple[Path, Path]:
    return folder / "emerging.test.annotated", folder / "runs" / "uh_ritual"


def diagnosis(sizes: Sizes) -> Iterator[Row]:
    """The time that diagnosis takes, as a share of the whole command's."""
    size = sizes.spans * 2 // 5
    gold, run = (inputs.spans(sizes.folder, size, seed) for seed in (None, 1))
    yield Row(f"diagnosis / score, {size:,} spans", _diagnosing(gold, run), _scoring(gold, run), 0.1)
    if sizes.wnut:
        gold, run = _wnut_files(sizes.wnut)
        yield Row("diagnosis / score, WNUT-17", _diagnosing(gold, run), _scoring(gold, run), 0.1)


def _diagnosing(gold: Path, run: Path) -> Call:
    from nereval.diagnosis.diagnose import diagnose
    from nereval.inputs.context import open_context
    from nereval.inputs.gold import read_pair
    from nereval.measures.table import align
    from nereval.model.runtime import paused_gc

    context = open_context({})
    with paused_gc:
        _, aligned = read_pair(gold, run, context)
        counts = {"ner": align(aligned, "ner", context.settings).counts}

    def alone() -> None:
        with paused_gc:
            diagnose(aligned, counts, context.settings)

    return Call(alone)


def tag_lists(sizes: Sizes) -> Iterator[Row]:
    from seqeval.metrics import classification_report as seqeval_report

    from nereval.compat.seqeval import classification_report as nereval_report

    gold, pred = inputs.tag_lists(sizes.spans)
    ours, peer = Call(lambda: nereval_report(gold, pred)), Call(lambda: seqeval_report(gold, pred))
    yield Row(f"classification_report / seqeval's, {sizes.spans:,} tags", ours, peer, 0.05, same_answer=True)


Group = Callable[[Sizes], Iterator[Row]]
ON_DOCUMENTS: tuple[Group, ...] = (
    documents,
    layouts,
    measures,
    annotators,
    crowd,
    many_types,
    unread_keys,
    long_document,
    versions,
)
ON_SPANS: tuple[Group, ...] = (engines, clustering, comparing, wnut)
IN_PROCESS: tuple[Group, ...] = (diagnosis, tag_lists)
"""These run last: a child's peak memory starts at its parent's, and they make this process large."""
