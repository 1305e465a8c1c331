"""Measure nereval's speed and memory beside a plain script and its peers, and print the ratios.

    uv run --group test --group peers python scripts/benchmark.py [--large] [--wnut FOLDER]
    uv run python scripts/benchmark.py --against PATH/TO/nereval --only documents crowd

Every command runs in a process of its own, by turns with its yardstick. The best run counts, except
for the whole commands on documents and beside another build, where the run with the median ratio does.
"""

import argparse
import os
import platform
import subprocess
import tempfile
from pathlib import Path

from benchmarks.check_lists import check_lists
from benchmarks.rows import IN_PROCESS, ON_DOCUMENTS, ON_SPANS, Group, Row, Sizes
from benchmarks.slices import slices
from benchmarks.timing import Command, Run, median_runs


def ratio_of(timed: Run, baseline: Run) -> str:
    return f"{timed.seconds / baseline.seconds:.2f} ({timed.seconds:.2f} s / {baseline.seconds:.2f} s)"


def beside_yardstick(row: Row, repeats: int) -> list[str]:
    """A row's ratio, its target, and whether that is met."""
    timed, baseline = row.method(row.repeats or repeats, row.job, row.yardstick)
    if row.same_answer and timed.answer != baseline.answer:
        raise SystemExit(f"{row.work}: the two give different answers.")
    measured = ratio_of(timed, baseline)
    target = f"at most {row.most:g}"
    is_met = timed.seconds <= row.most * baseline.seconds
    if timed.megabytes:
        measured += f", {timed.megabytes:,.0f} MB"
    if row.megabytes:
        target += f", {row.megabytes:,.0f} MB"
        is_met = is_met and timed.megabytes <= row.megabytes
    return [measured, target, "yes" if is_met else "no"]


def beside_build(row: Row, repeats: int, other: Path) -> list[str]:
    """The ratio of a row's time to another build's, and the memory of both."""
    job = row.for_other_builds or row.job
    assert isinstance(job, Command)
    try:
        timed, baseline = median_runs(row.repeats or repeats, job, job.with_program(other))
    except subprocess.CalledProcessError as error:
        return [f"{error.cmd[0]} exited with {error.returncode}", ""]
    size = ", at the smaller size" if row.for_other_builds else ""
    return [ratio_of(timed, baseline) + size, f"{timed.megabytes:,.0f} / {baseline.megabytes:,.0f}"]


def chosen_groups(args: argparse.Namespace) -> list[Group]:
    groups: list[Group] = []
    if args.documents:
        groups += [*ON_DOCUMENTS, check_lists, slices]
    if args.spans:
        groups += ON_SPANS
    if args.spans and not args.against:
        groups += IN_PROCESS
    return [group for group in groups if not args.only or group.__name__ in args.only]


def absolute(path: str) -> Path:
    """The commands run in other folders."""
    return Path(path).absolute()


def arguments() -> argparse.Namespace:
    names = [group.__name__ for group in (*ON_DOCUMENTS, check_lists, slices, *ON_SPANS, *IN_PROCESS)]
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--spans", type=int, default=1_000_000, help="span lines a side, and tags; 0 for none")
    add("--documents", type=int, default=100_000, help="documents with texts; 0 for none")
    add("--repeats", type=int, default=3)
    add("--large", action="store_true", help="also ten times the size: 3 GB of disk, 8 of memory")
    add("--wnut", type=absolute, help="a folder with emerging.test.annotated and runs/uh_ritual")
    add("--only", nargs="+", choices=names, metavar="GROUP", help=f"some groups of rows: {', '.join(names)}")
    add("--match", default="", metavar="TEXT", help="only the rows with this in their name")
    add(
        "--against", type=absolute, metavar="PROGRAM", help="time each command beside another build's nereval"
    )
    return parser.parse_args()


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    args = arguments()
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores\n")
    if args.against:
        columns = ["Work", "This build's time / the other's", "Megabytes"]
    else:
        columns = ["Work", "Ratio of times", "Target", "Met"]
    print_row(*columns)
    print_row(*["---"] * len(columns))
    with tempfile.TemporaryDirectory() as folder:
        sizes = Sizes(Path(folder), args.spans, args.documents, args.large, args.wnut)
        for group in chosen_groups(args):
            for row in group(sizes):
                if args.match not in row.work:
                    continue
                if args.against:
                    print_row(row.work, *beside_build(row, args.repeats, args.against))
                else:
                    print_row(row.work, *beside_yardstick(row, args.repeats))


if __name__ == "__main__":
    main()
