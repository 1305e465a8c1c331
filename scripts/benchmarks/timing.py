"""Running a job beside its yardstick, for its time and its peak memory."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

# Installed programs start from compiled bytecode, which the first run writes.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
NEREVAL = (sys.executable, "-m", "nereval")


class Run(NamedTuple):
    seconds: float
    megabytes: float = 0
    answer: object = None
    """What the job found, where its yardstick must find the same."""


@dataclass(frozen=True)
class Command:
    """A job in a process of its own. Unless `program` names another, it is this checkout's nereval."""

    arguments: Sequence[str | Path]
    folder: Path | None = None
    program: Sequence[str | Path] = NEREVAL
    answer_in: Callable[[bytes], object] | None = None

    def with_program(self, program: Path) -> "Command":
        return replace(self, program=[program])

    def __call__(self) -> Run:
        command = [*self.program, *self.arguments]
        with tempfile.TemporaryFile() as output:
            started = time.perf_counter()
            process = subprocess.Popen(
                command, stdout=output, stderr=subprocess.DEVNULL, env=ENVIRONMENT, cwd=self.folder
            )
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - started
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode:
                raise subprocess.CalledProcessError(process.returncode, command)
            output.seek(0)
            answer = self.answer_in(output.read()) if self.answer_in else None
        return Run(seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), answer)


@dataclass(frozen=True)
class Call:
    """A job in this process."""

    function: Callable[[], object]

    def __call__(self) -> Run:
        started = time.perf_counter()
        answer = self.function()
        return Run(time.perf_counter() - started, answer=answer)


Job = Command | Call


def best_runs(repeats: int, job: Job, yardstick: Job) -> tuple[Run, Run]:
    """The fastest run of each, where they run by turns."""
    timed, baseline = [], []
    for _ in range(repeats):
        baseline.append(yardstick())
        timed.append(job())
    return min(timed, key=lambda run: run.seconds), min(baseline, key=lambda run: run.seconds)


def median_runs(repeats: int, job: Job, yardstick: Job) -> tuple[Run, Run]:
    """The run with the median ratio, and the mean of the yardstick's runs just before and after it.

    On a shared machine a short run is the likelier to fall in a quiet moment, so best runs do not compare.
    """
    before = yardstick()
    pairs = []
    for _ in range(repeats):
        timed = job()
        after = yardstick()
        pairs.append((timed, after._replace(seconds=(before.seconds + after.seconds) / 2)))
        before = after
    return sorted(pairs, key=_ratio)[repeats // 2]


def _ratio(runs: tuple[Run, Run]) -> float:
    timed, baseline = runs
    return timed.seconds / baseline.seconds
