"""The flags and arguments that commands share. Those about input come from the schema of options."""

from typing import Annotated, Any

from typer import Argument, Option

from nereval.options.schema import KEYWORD_TYPES, OPTIONS, flag_of


def flag(kind: Any, group: str, metavar: str, description: str, *names: str) -> Any:
    """An option's annotation. A flag that is not given is None, or False."""
    return Annotated[kind if kind is bool else kind | None, option(group, metavar, description, *names)]


def option(group: str, metavar: str, description: str, *names: str) -> Any:
    """An option as `--help` shows it."""
    return Option(*names, help=description, metavar=metavar or " ", rich_help_panel=group, show_default=False)


def _typed_as(keyword: str) -> Any:
    """What the shell's text is converted to: the keyword's own type if that is a number or a switch."""
    if OPTIONS[keyword].repeatable:
        return list[str]
    return next((kind for kind in (bool, int, float) if KEYWORD_TYPES[keyword] == kind | None), str)


GATES = "Gates (exit 1)"
INPUT = {
    keyword: flag(_typed_as(keyword), found.group, found.metavar, found.help, flag_of(keyword))
    for keyword, found in OPTIONS.items()
    if found.help
}
_MEASURES = (
    "ner, mention, nerd, link, link-all, entity, overlap, overlap-mention, partial, surface, strings, char, "
    "char-mention, covered, overlap-link, hipe-link, elevant, or a name of neleval's. "
    "Gold chooses if not given."
)
MEASURE = {"measures": flag(list[str], "Measures", "NAME", _MEASURES, "--measure", "-m")}
RESAMPLING = {
    "trials": flag(int, "Statistics", "N", "Resamples for intervals and tests (10,000)."),
    "seed": flag(int, "Statistics", "N", "The seed of the resampling (0)."),
    "resample_by": flag(
        str, "Statistics", "FIELD", "Resample groups of documents by a metadata field, or docid."
    ),
}
ALPHA = {"alpha": flag(float, "Statistics", "P", "The level under which a difference is clear (0.05).")}
EXAMPLES = {"examples": flag(int, "Output", "N", "How many examples the table shows.")}
GATE = {"fail_on": flag(list[str], GATES, "CODE", "Fail on a notice with this code, or on any. Repeatable.")}
FAIL_UNDER = {"fail_under": flag(float, GATES, "F1", "Fail under this micro F1, a fraction of 1.")}
FORM = {
    "json": flag(bool, "Output", "", "Print JSON.", "--json"),
    "form": flag(str, "Output", "FORM", "table, json, csv, markdown or latex.", "--as"),
}
FILE = {
    "output": flag(str, "Output", "FILE", "Write to a file, in the form of its extension.", "--output", "-o")
}
PLOT = {"plot": flag(str, "Output", "FILE", "Draw a PNG, SVG or PDF. Needs matplotlib.")}


def _argument(metavar: str, description: str) -> Any:
    return Argument(metavar=metavar, help=description, show_default=False)


Gold = Annotated[str, _argument("GOLD", "A file, a folder, a quoted pattern, or - for standard input.")]
Pred = Annotated[str | None, _argument("PRED", "The run. Leave it out if GOLD has both tag columns.")]
Runs = Annotated[list[str], _argument("RUN...", "Each a PATH or NAME=PATH.")]
People = Annotated[
    list[str], _argument("FILE...", "An annotator each, as PATH or NAME=PATH; or one export with several.")
]
Files = Annotated[list[str], _argument("FILE...", "The corpora to check.")]
Plan = Annotated[str, _argument("FILE", "A TOML file of splits, tasks and systems.")]
Source = Annotated[str, _argument("IN", "The input, in any format.")]
Target = Annotated[str, _argument("OUT", "The file to write, or - for standard output.")]
