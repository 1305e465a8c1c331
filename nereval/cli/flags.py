"""The flags and arguments that commands share. Those about input come from the schema of options."""

from typing import Annotated, Any

from typer import Argument, Option

from nereval.cli import listings
from nereval.cli.completion import Completer, among, for_option
from nereval.model.arguments import flag_of
from nereval.model.notice import CODES
from nereval.options.schema import KEYWORD_TYPES, OPTIONS


def flag(
    kind: Any, group: str, metavar: str, description: str, *names: str, complete: Completer | None = None
) -> Any:
    """An option's annotation. A flag that is not given is None, or False."""
    shown = option(group, metavar, description, *names, complete=complete)
    return Annotated[kind if kind is bool else kind | None, shown]


def option(group: str, metavar: str, description: str, *names: str, complete: Completer | None = None) -> Any:
    """An option as `--help` shows it. The description may have the placeholders of `listings`."""
    return Option(
        *names,
        help=description,
        metavar=metavar or None,
        rich_help_panel=group,
        show_default=False,
        autocompletion=complete,
    )


def _typed_as(keyword: str) -> Any:
    """What the shell's text is converted to: the keyword's own type if that is a number or a switch."""
    if OPTIONS[keyword].repeatable:
        return list[str]
    return next((kind for kind in (bool, int, float) if KEYWORD_TYPES[keyword] == kind | None), str)


GATES = "Gates (exit 1)"
INPUT = {
    keyword: flag(
        _typed_as(keyword),
        found.group,
        found.metavar,
        found.help,
        flag_of(keyword),
        complete=for_option(keyword),
    )
    for keyword, found in OPTIONS.items()
    if found.help
}


def measure(description: str) -> dict[str, Any]:
    """`-m`, as a command uses it."""
    return {
        "measures": flag(
            list[str], "Measures", "NAME", description, "--measure", "-m", complete=among(listings.measures)
        )
    }


MEASURES = measure("{measures}; or a name of neleval's. Default: by what gold has. Repeatable.")
SLICES = {
    "by": flag(
        list[str],
        "Slices",
        "FIELD",
        "Slice by docid, length, a metadata field, entity:COLUMN, span:KEY, train:string, train:entity "
        "or train:link. Repeatable.",
    ),
    "train": flag(str, "Slices", "FILE", "The training set. On its own, it splits recall by train:string."),
    "entities": flag(str, "Slices", "FILE", "A table with a row for each entity id, for entity:COLUMN."),
    "bins": flag(list[str], "Slices", "FIELD=10,100", "Group a numeric slice at these edges. Repeatable."),
}
DRAWS = {
    "trials": flag(int, "Statistics", "N", "Resamples for intervals and tests. Default: 10,000."),
    "seed": flag(int, "Statistics", "N", "The seed of the resampling. Default: 0."),
}
RESAMPLING = DRAWS | {
    "resample_by": flag(
        str, "Statistics", "FIELD", "Resample groups of documents by a metadata field, or docid."
    )
}
SEEDS = {
    "seeds": flag(
        bool, "Statistics", "", "Each run is a folder or quoted pattern of training seeds.", "--seeds"
    )
}
AVERAGE = {
    "average": flag(
        str,
        "Statistics",
        "WHICH",
        "Rank by micro or macro F1. Default: micro.",
        complete=among(lambda: ("micro", "macro")),
    )
}
CONFIG = {
    "config": flag(str, "Reading", "FILE", "Settings, in place of nereval.toml or pyproject.toml."),
    "no_config": flag(bool, "Reading", "", "Read no settings file.", "--no-config"),
}
VERSIONS = {
    "old_field": flag(list[str], "Reading", "OURS=THEIRS", "As --field, for the old version alone."),
    "new_field": flag(list[str], "Reading", "OURS=THEIRS", "As --field, for the new version alone."),
    "old_layout": flag(str, "Reading", "LAYOUT", "As --layout, for the old version alone."),
    "new_layout": flag(str, "Reading", "LAYOUT", "As --layout, for the new version alone."),
}
ALPHA = {
    "alpha": flag(float, "Statistics", "P", "The level under which a difference is clear. Default: 0.05.")
}
GATE = {
    "fail_on": flag(
        list[str],
        GATES,
        "CODE",
        "Fail on a notice with this code, or on any. Repeatable.",
        complete=among(lambda: CODES),
    )
}
FORM = {
    "json": flag(bool, "Output", "", "Print JSON.", "--json"),
    "form": flag(str, "Output", "FORM", "{forms}.", "--as", complete=among(listings.forms)),
}
FILE = {
    "output": flag(str, "Output", "FILE", "Write to a file, in the form of its extension.", "--output", "-o")
}
PLOT = {"plot": flag(str, "Output", "FILE", "Draw a PNG, SVG or PDF. Needs matplotlib.")}


def examples(default: int) -> dict[str, Any]:
    """`--examples`, with a command's own default."""
    return {"examples": flag(int, "Output", "N", f"How many examples the table shows. Default: {default}.")}


def fail_under(which: str) -> dict[str, Any]:
    """`--fail-under`, for the F1 that a command gives."""
    return {"fail_under": flag(float, GATES, "F1", f"Fail under this {which} F1, a fraction of 1.")}


def _argument(metavar: str, description: str) -> Any:
    return Argument(metavar=metavar, help=description, show_default=False)


Gold = Annotated[str, _argument("GOLD", "A file, a folder, a quoted pattern, or - for standard input.")]
Pred = Annotated[str | None, _argument("PRED", "The run. Leave it out if GOLD has both tag columns.")]
Runs = Annotated[list[str], _argument("RUN...", "Each a PATH or NAME=PATH.")]
Old = Annotated[str, _argument("OLD", "The earlier version, in any format.")]
New = Annotated[str, _argument("NEW", "The later version, in any format.")]
People = Annotated[
    list[str],
    _argument("FILE...", "An annotator each, as PATH or NAME=PATH; or one export or folder with several."),
]
Files = Annotated[list[str], _argument("FILE...", "The corpora to check.")]
Plan = Annotated[str, _argument("FILE", "A TOML file of splits, tasks and systems.")]
Source = Annotated[str, _argument("IN", "The input, in any format.")]
Inspected = Annotated[
    str | None, _argument("FILE", "A file, a folder, a quoted pattern, or - for standard input.")
]
Target = Annotated[str, _argument("OUT", "The file to write, or - for standard output.")]
