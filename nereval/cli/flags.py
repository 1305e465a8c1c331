"""The options that commands share, each declared once."""

from typing import Annotated, Any

from typer import Argument, Option


def flag(kind: Any, panel: str, description: str, *names: str, metavar: str | None = None) -> Any:
    """An option's annotation."""
    metavar = metavar or " "
    return Annotated[
        kind,
        Option(*names, help=description, metavar=metavar, rich_help_panel=panel, show_default=False),
    ]


def _group(panel: str, **options: tuple[Any, str, str]) -> dict[str, Any]:
    return {
        name: flag(
            kind if kind is bool else kind | None,
            panel,
            description,
            "--" + name.replace("_", "-"),
            metavar=metavar or None,
        )
        for name, (kind, metavar, description) in options.items()
    }


Many = list[str]

INPUT = (
    _group(
        "Reading",
        input_format=(
            str,
            "NAME",
            "jsonl, conll, tweetnerd, neleval, csv, parquet, label-studio, brat, pubtator or gliner. "
            "Detected if not given.",
        ),
        gold_format=(str, "NAME", "The same, for gold alone."),
        pred_format=(str, "NAME", "The same, for runs alone."),
        field=(
            Many,
            "OURS=THEIRS",
            "Your key or column for a field, as in type=ent_type or tags=3. Repeatable.",
        ),
        gold_field=(Many, "OURS=THEIRS", "The same, for gold alone."),
        pred_field=(Many, "OURS=THEIRS", "The same, for runs alone."),
        annotator=(str, "NAME", "Read only this annotator's work."),
        documents=(str, "WHICH", "all (default), gold or common."),
        texts=(str, "FILE", "The documents' texts and metadata."),
    )
    | _group(
        "Tags",
        scheme=(str, "NAME", "IOB1, BIO, IOE1, IOE2, BIOES, BILOU, BMES or IO. Detected if not given."),
        gold_scheme=(str, "NAME", "The same, for gold alone."),
        pred_scheme=(str, "NAME", "The same, for runs alone."),
        repair=(str, "RULE", "For invalid tags: conlleval (default), discard or error."),
        tag_names=(str, "LIST", "Names of integer tags, as in O,B-PER,I-PER."),
    )
    | _group(
        "Offsets",
        gold_offsets=(str, "UNIT", "char, utf16, byte or token."),
        pred_offsets=(str, "UNIT", "char, utf16, byte or token."),
        gold_end=(str, "KIND", "exclusive or inclusive."),
        pred_end=(str, "KIND", "exclusive or inclusive."),
        pred_shift=(int, "N", "Add N to the run's offsets."),
        trim=(bool, "", "Trim white space from the edges of spans."),
    )
    | _group(
        "Types and thresholds",
        map_type=(Many, "OLD=NEW", "Rename a type on both sides. Repeatable."),
        only_type=(Many, "TYPE", "Score only this type. Repeatable."),
        ignore_type=(Many, "TYPE", "Leave this type out. Repeatable."),
        min_score=(float, "X", "Keep predictions with at least this score."),
        min_votes=(int, "N", "Keep spans with at least this many votes."),
        min_iou=(float, "X", "The least overlap that counts, from 0 to 1."),
    )
    | _group(
        "Entity ids",
        nil=(Many, "ID", "Another id that means NIL. Repeatable."),
        no_default_nil=(bool, "", "Forget the usual NIL ids."),
        strip_id_prefix=(Many, "TEXT", "Remove this prefix from ids. Repeatable."),
        map_ids=(str, "FILE", "Redirects, as two columns."),
    )
)

MEASURE = {
    "measures": flag(
        Many | None,
        "Measures",
        "ner, mention, nerd, link, link-all, entity, overlap, overlap-mention, partial, surface, "
        "or a name of neleval's. Gold chooses if not given.",
        "--measure",
        "-m",
        metavar="NAME",
    )
}

RESAMPLING = _group(
    "Statistics",
    trials=(int, "N", "Resamples for intervals and tests (10,000)."),
    seed=(int, "N", "The seed of the resampling (0)."),
    resample_by=(str, "FIELD", "Resample groups of documents by a metadata field, or docid."),
)
ALPHA = _group("Statistics", alpha=(float, "P", "The level under which a difference is clear (0.05)."))
EXAMPLES = _group("Output", examples=(int, "N", "How many examples the table shows."))

GATE = _group(
    "Gates (exit 1)", fail_on=(Many, "CODE", "Fail on a notice with this code, or on any. Repeatable.")
)
FAIL_UNDER = _group("Gates (exit 1)", fail_under=(float, "F1", "Fail under this micro F1, a fraction of 1."))

FORM = {
    "json": flag(bool, "Output", "Print JSON.", "--json"),
    "form": flag(str | None, "Output", "table, json, csv, markdown or latex.", "--as", metavar="FORM"),
}
FILE = {
    "output": flag(
        str | None,
        "Output",
        "Write to a file, in the form of its extension.",
        "--output",
        "-o",
        metavar="FILE",
    )
}
PLOT = _group("Output", plot=(str, "FILE", "Draw a PNG, SVG or PDF. Needs matplotlib."))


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
