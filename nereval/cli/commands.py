"""The commands. Each passes its flags to a public function as keywords of the same names."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, cast

import nereval
from nereval.cli import console, flags
from nereval.cli.flags import (
    ALPHA,
    AVERAGE,
    CONFIG,
    DRAWS,
    FILE,
    FORM,
    GATE,
    GATES,
    INPUT,
    MEASURES,
    PLOT,
    RESAMPLING,
    SEEDS,
    SLICES,
    option,
)
from nereval.cli.output import Output
from nereval.config import GATED, NO_MEASURES, NO_RUNS, ONE_MEASURE, SCORING, Scope
from nereval.files.output import refuse_overwrite
from nereval.model.problems import InputError
from nereval.model.result import Result

Handler = Callable[..., Result]

_ERRORS_MEASURE = flags.measure("One measure, such as ner, mention or link. Default: by what gold has.")
_CHECK_MEASURE = flags.measure("The measure for --against, such as ner or link. Default: by what gold has.")
_DIFF_MEASURE = flags.measure("The measure for --run, such as ner or link. Default: by what gold has.")
_PLACES = {"places": flags.flag(str, "Output", "N|all", "How many places a notice lists. Default: 20.")}
_AGREE_MEASURE = flags.measure(
    "One measure that treats both sides alike, such as ner, mention, overlap or link. "
    "Default: by what the annotators gave."
)


@dataclass(frozen=True, slots=True)
class Command:
    """A handler, the shared flags that it takes besides its own, and an example."""

    handler: Handler
    shared: dict[str, Any]
    example: str
    scope: Scope
    """The settings of a project's file that it takes."""
    outputs: tuple[str, ...]
    """Its own parameters that name a file to write."""


COMMANDS: dict[str, Command] = {}


def command(
    example: str, shared: dict[str, Any], *, scope: Scope = SCORING, outputs: tuple[str, ...] = ()
) -> Callable[[Handler], Handler]:
    """Register a handler under its name. Every command takes the input options and `--fail-on`."""

    def register(handler: Handler) -> Handler:
        COMMANDS[handler.__name__] = Command(
            handler, shared | FORM | GATE | CONFIG | INPUT, example, scope, outputs
        )
        return handler

    return register


@command(
    "score gold.jsonl run.jsonl -m ner -m overlap",
    MEASURES | SLICES | RESAMPLING | FILE | PLOT | flags.fail_under("micro"),
    scope=GATED,
)
def score(
    out: Output,
    gold: flags.Gold,
    pred: flags.Pred = None,
    sweep: Annotated[bool, option("Measures", "", "Score at every confidence threshold.", "--sweep")] = False,
    calibration: Annotated[
        bool, option("Measures", "", "Hold the run's confidence against its precision.", "--calibration")
    ] = False,
    interval: Annotated[
        bool, option("Statistics", "", "Add the 95% interval of micro F1.", "--interval")
    ] = False,
    at: Annotated[
        list[int] | None, option("Measures", "K", "Recall among the first K candidates, and MRR. Repeatable.")
    ] = None,
    beta: Annotated[
        float | None, option("Measures", "B", "Add the F-score that weighs recall B times.")
    ] = None,
    per_document: Annotated[
        bool, option("Measures", "", "Add the means over documents.", "--per-document")
    ] = False,
    require: Annotated[
        list[str] | None,
        option(GATES, "CONDITION", "Fail unless, say, 'covered:SSN.recall>=0.99'. Repeatable."),
    ] = None,
    baseline: Annotated[
        str | None, option(GATES, "RESULT.json", "Show the change from this stored result on the same gold.")
    ] = None,
    max_drop: Annotated[
        list[str] | None,
        option(
            GATES, "[TYPE=]X", "Fail if F1 is more than X under the baseline's. * is every type. Repeatable."
        ),
    ] = None,
    no_baseline: Annotated[
        bool,
        option(GATES, "", "Pass over the settings' baseline, as when storing a new one.", "--no-baseline"),
    ] = False,
    engine: Annotated[str, option("Measures", "NAME", "{engines}. Default: auto.")] = "auto",
    **options: Any,
) -> Result:
    """Score one run against gold."""
    options |= {"beta": beta, "per_document": per_document, "require": require, "engine": engine}
    options |= {"calibration": calibration, "interval": interval}
    against = {"baseline": baseline, "max_drop": max_drop}
    if not no_baseline:
        options |= against
    elif any(value and name not in out.from_config for name, value in against.items()):
        raise InputError("--no-baseline contradicts --baseline and --max-drop.", "Leave it or them out.")
    result = nereval.score(gold, pred, sweep=sweep, at=at, **options)
    out.failures += [str(gate) for gate in result.gates if not gate.passed]
    out.gate(result.micro.f1)
    if out.plot and result[result.primary].by:
        console.say("note", "The plot leaves the slices out. nereval compare --by FIELD --plot draws them.")
    return result


@command(
    "tokens gold.conll run.conll --plot confusion.png",
    FILE | PLOT | flags.fail_under("micro"),
    scope=NO_MEASURES,
)
def tokens(
    out: Output,
    gold: flags.Gold,
    pred: flags.Pred = None,
    tags: Annotated[
        bool, option("Measures", "", "Keep the prefixes, so that B-PER and I-PER differ.", "--tags")
    ] = False,
    **options: Any,
) -> Result:
    """Score token by token, or one label a line."""
    result = nereval.score_tokens(gold, pred, tags=tags, **options)
    out.gate(result.micro.f1)
    return result


@command(
    "compare gold.conll old=a.conll new=b.conll --baseline old",
    MEASURES | SLICES | SEEDS | AVERAGE | RESAMPLING | ALPHA | FILE | PLOT,
)
def compare(
    out: Output,
    gold: flags.Gold,
    runs: flags.Runs,
    baseline: Annotated[str | None, option("Statistics", "NAME", "Test only against this run.")] = None,
    fail_if_worse: Annotated[
        bool, option(GATES, "", "Fail if a run is clearly below the baseline.", "--fail-if-worse")
    ] = False,
    **options: Any,
) -> Result:
    """Rank runs, with intervals and paired tests."""
    if fail_if_worse and (baseline is None or len(runs) < 2):
        raise InputError(
            "--fail-if-worse needs a baseline and another run.", "Pass both, and --baseline NAME."
        )
    result = nereval.compare(gold, runs, baseline=baseline, summary_only=out.form != "json", **options)
    if fail_if_worse and result.regressions:
        out.failures.append(f"Clearly worse than {baseline}: {', '.join(result.regressions)}.")
    return result


@command("benchmark benchmark.toml --as latex", SEEDS | RESAMPLING | ALPHA | FILE | PLOT, scope=NO_MEASURES)
def benchmark(
    out: Output,
    file: flags.Plan,
    significance: Annotated[
        bool,
        option("Statistics", "", "Mark the systems that cannot be told from the best.", "--significance"),
    ] = False,
    **options: Any,
) -> Result:
    """Score systems by tasks and splits, from a TOML file."""
    from nereval.tasks.benchmark.compute import run_file

    defaults = {key: options.pop(key) for key in out.from_config}
    return run_file(file, defaults, significance=significance, **options)


@command(
    "errors gold.conll run.conll --class boundary --type PER",
    _ERRORS_MEASURE | FILE | flags.examples(10) | PLOT,
    scope=ONE_MEASURE,
)
def errors(
    out: Output,
    gold: flags.Gold,
    pred: flags.Pred = None,
    classes: Annotated[
        list[str] | None,
        option("Items", "NAME", "Only this class: {error_classes}. Repeatable.", "--class"),
    ] = None,
    stages: Annotated[
        list[str] | None,
        option("Items", "NAME", "Only linked gold spans at this stage: {stages}. Repeatable.", "--stage"),
    ] = None,
    types: Annotated[
        list[str] | None, option("Items", "TYPE", "Only items with this type. Repeatable.", "--type")
    ] = None,
    docids: Annotated[
        list[str] | None, option("Items", "ID", "Only this document. Repeatable.", "--docid")
    ] = None,
    **options: Any,
) -> Result:
    """Class a run's errors, and say what each class costs."""
    options |= {"classes": classes, "stages": stages, "types": types, "docids": docids}
    return nereval.errors(gold, pred, summary_only=out.is_summary, **options)


@command(
    "report gold.conll runs/*.conll -o report.html",
    MEASURES | SLICES | SEEDS | AVERAGE | RESAMPLING | ALPHA,
    outputs=("target",),
)
def report(
    out: Output,
    gold: flags.Gold,
    runs: flags.Runs,
    target: Annotated[str, option("Output", "FILE.html", "The page to write.", "--output", "-o")],
    **options: Any,
) -> Result:
    """Write one HTML page to explore runs and their errors."""
    from nereval.render.page import render
    from nereval.tasks.report.compute import explore

    if not target.lower().endswith((".html", ".htm")):
        raise InputError("the report is a web page.", "End the name in .html.", target)
    found = explore(gold, runs, **options)
    _send(out, target, render(found))
    return found.comparison


@command("inspect export.json --layout layout.toml", FILE, scope=NO_RUNS, outputs=("save", "draft"))
def inspect(
    out: Output,
    source: flags.Inspected = None,
    save: Annotated[
        str | None, option("Output", "FILE", "Write the layout that was detected, or copy that of --layout.")
    ] = None,
    draft: Annotated[
        str | None, option("Output", "FILE", "Write a layout to fill in, to a new file.")
    ] = None,
    **options: Any,
) -> Result:
    """Show what is in a file, how it is read, and what is left unread."""
    from nereval.tasks.inspect.compute import inspect_with_files

    result, files = inspect_with_files(source, save, draft, options)
    out.files.update(files)
    if result.bundled and not result.readable:
        out.failures.append(f"{result.file} needs a layout. Pass --layout {result.bundled}.")
    elif not result.readable:
        out.failures.append(result.cause or "")
    return result


@command("check train.conll test.conll", _CHECK_MEASURE | FILE | flags.examples(15) | _PLACES, scope=NO_RUNS)
def check(
    out: Output,
    files: flags.Files,
    against: Annotated[
        list[str] | None,
        option("Measures", "RUN...", "Rank the places where most of these runs contradict gold."),
    ] = None,
    **options: Any,
) -> Result:
    """Count a corpus and list what looks wrong in it."""
    result = nereval.check(*files, against=against, summary_only=out.is_summary, **options)
    out.most_places = sys.maxsize  # the result has as many as were asked for
    if not result.passed:
        out.failures.append(f"Spans that contradict their text or have invalid tags: {result.faults:,}.")
    return result


@command(
    "diff v1.conll v2.conll --run run.conll --as markdown",
    _DIFF_MEASURE | FILE | flags.examples(20) | flags.VERSIONS,
    scope=ONE_MEASURE,
)
def diff(
    out: Output,
    old: flags.Old,
    new: flags.New,
    runs: Annotated[
        list[str] | None,
        option("Measures", "RUN", "Score this PATH or NAME=PATH against both versions. Repeatable.", "--run"),
    ] = None,
    fail_on_change: Annotated[
        bool, option(GATES, "", "Fail if a document or a span changed.", "--fail-on-change")
    ] = False,
    **options: Any,
) -> Result:
    """Show what changed between two versions of a corpus."""
    from nereval.tasks.diff.changes import LABELS
    from nereval.tasks.diff.compute import is_for_runs

    if not runs:
        for key in filter(is_for_runs, out.from_config):
            del options[key]
    result = nereval.diff(old, new, runs=runs, summary_only=out.is_summary, **options)
    if fail_on_change and result.changed:
        lost = " or ".join(LABELS[name] for name in result.uncompared)
        reason = f"Only one version has {lost}" if lost else "The versions differ"
        out.failures.append(f"{reason}, and --fail-on-change was given.")
    return result


@command(
    "agree ann.jsonl bo.jsonl cy.jsonl",
    _AGREE_MEASURE | DRAWS | FILE | flags.examples(5) | PLOT | flags.fail_under("mean pairwise"),
    scope=NO_RUNS,
)
def agree(out: Output, files: flags.People, **options: Any) -> Result:
    """Measure agreement between annotators."""
    result = nereval.agree(files, summary_only=out.is_summary, **options)
    out.gate(result.mean_f1)
    return result


@command(
    "merge ann.jsonl bo.jsonl cy.jsonl -o gold.jsonl --review open.csv",
    {},
    scope=NO_RUNS,
    outputs=("target", "review"),
)
def merge(
    out: Output,
    files: flags.People,
    target: Annotated[
        str | None, option("Output", "FILE", "Write the gold here, not to standard output.", "--output", "-o")
    ] = None,
    review: Annotated[
        str | None, option("Output", "FILE", "Write what the vote left open, as JSONL or .csv.")
    ] = None,
    disputed: Annotated[
        str | None,
        option(
            "Output",
            "FILE",
            "Write everyone's version of the open documents: .json for Label Studio, "
            "FOLDER/ for brat, or JSONL.",
        ),
    ] = None,
    vote: Annotated[
        str,
        option("Deciding", "WHAT", "span, or mention: the offsets first, and then the label. Default: span."),
    ] = "span",
    decisions: Annotated[
        list[str] | None,
        option("Deciding", "FILE", "A review file with keep and drop filled in. Repeatable."),
    ] = None,
    adjudicated: Annotated[
        str | None,
        option("Deciding", "FILE", "Documents that were decided in the tool. They replace the vote."),
    ] = None,
    **options: Any,
) -> Result:
    """Make one gold of several annotators, by vote."""
    result = nereval.merge(
        files, vote=cast(Any, vote), decisions=decisions, adjudicated=adjudicated, **options
    )
    content, notices = result.gold_file(target or "-")
    _send(out, target, content)
    if review:
        out.files[review] = result.review_file(review)
    if disputed:
        refuse_overwrite([path for path in (*out.files, disputed) if not os.path.isdir(path)], ())
        out.files[disputed], more = result.disputed_file(disputed)
        notices += more
    return result.model_copy(update={"notices": [*result.notices, *notices]})


@command("convert export.json train.conll --to conll --to-scheme BIOES", {}, scope=NO_RUNS)
def convert(
    out: Output,
    source: flags.Source,
    target: flags.Target,
    to: Annotated[
        str | None,
        option("Output", "FORMAT", "{written_formats}. Default: by the extension."),
    ] = None,
    to_scheme: Annotated[
        str | None, option("Output", "NAME", "The tag scheme to write. Default: BIO.")
    ] = None,
    drop: Annotated[
        list[str] | None,
        option("Output", "WHAT", "Give up what the format cannot hold, such as score. Repeatable."),
    ] = None,
    **options: Any,
) -> Result:
    """Write a corpus in another format."""
    from nereval.writing.encode import WRITERS, format_for

    to = format_for(target, to)
    is_folder = to in WRITERS and WRITERS[to].is_folder
    if target != "-" and not is_folder:
        refuse_overwrite([target], ())
    options |= {"to": to, "to_scheme": to_scheme, "drop": drop}
    result = nereval.convert(source, **options)
    _send(out, target, result.files or result.content)
    return result


def _send(out: Output, target: str | None, content: str | dict[str, str]) -> None:
    """What a command makes goes to its file or to standard output, and its summary to standard error.

    A summary that was asked for in another form, as by `--json`, takes standard output instead.
    """
    if target not in (None, "-"):
        out.files[target] = content
        content = ""
    if not isinstance(content, str):
        raise InputError("this format is a folder, which standard output cannot take.", "Name a folder.")
    if out.form == "table":
        out.data = content
