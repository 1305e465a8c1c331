"""Every option that says how input is read and prepared, declared once.

Each is a keyword that editors complete and mypy checks, a flag with its help, a key of a benchmark file,
and a part of the signature. None stands for the default.
"""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypedDict, Union, get_args

from pydantic import Field

from nereval.files.source import Progress
from nereval.layouts.bundled import is_bundled
from nereval.model.annotations import Repair, Unit
from nereval.model.data import Data
from nereval.model.values import is_path
from nereval.options import parsing
from nereval.tags import to_scheme

if TYPE_CHECKING:
    from nereval.layouts.model import Layout

End = Literal["exclusive", "inclusive"]
_Names = str | Iterable[str] | None
_Ids = str | int | Iterable[str | int] | None
_Pairs = Mapping[Any, Any] | _Names
_Layout = Union[str, os.PathLike[str], Mapping[str, Any], "Layout", None]


@dataclass(frozen=True, slots=True, kw_only=True)
class TextNeed:
    """An option works on the documents' text, so offsets have to become code points of that text."""

    tokens_will_do: bool
    """Offsets that all count tokens can stay as they are."""
    checked_by_step: bool = False
    """Its step refuses each document that has spans and no text, so nothing has to be refused beforehand."""


@dataclass(frozen=True, slots=True)
class Option:
    """How an option shows in `--help`, what its value has to be, and what it needs.

    One without help has no flag.
    """

    group: str = ""
    metavar: str = ""
    help: str = ""
    """The command line puts the names in for `{formats}` and `{schemes}`."""
    _: KW_ONLY
    python_help: str = ""
    """In place of `help`, for an option that has no flag."""
    default: object = None
    repeatable: bool = False
    parse: Callable[[object], object] | None = None
    """Brings a value to the form that `Settings` has, or raises `ValueError`."""
    checked_as: object = None
    """Without `parse`, the type that pydantic holds a value to, where that is not the keyword's own."""
    needs_text: TextNeed | None = None


_READING = "Reading"
_TAGS = "Tags"
_OFFSETS = "Offsets"
_STRINGS = "Strings"
_TYPES = "Types and thresholds"
_IDS = "Entity ids"

# The options that gold and runs each have a copy of.
_FORMAT = Option(_READING, "NAME", "{formats}. Default: detected.")
_ENCODING = Option(
    _READING, "NAME", "The text files' encoding, such as gb18030. Default: UTF-8.", parse=parsing.encoding
)
_FIELD = Option(
    _READING,
    "OURS=THEIRS",
    "Your key or column for a field, as in type=ent_type or tags=3. Repeatable.",
    default={},
    repeatable=True,
    parse=parsing.fields,
)
_LAYOUT = Option(
    _READING,
    "LAYOUT",
    "Where the annotations are: a layout file, or a bundled layout's name. Nothing is guessed.",
    parse=parsing.layout,
)
_SCHEME = Option(_TAGS, "NAME", "{schemes}. Default: detected.", parse=to_scheme)
_UNIT = Option(_OFFSETS, "UNIT", "char, utf16, byte or token. Default: as the input shows.")
_END = Option(_OFFSETS, "KIND", "exclusive or inclusive. Default: the format's.")
_MAP_TYPE = Option(
    _TYPES,
    "OLD=NEW",
    "Rename a type on both sides. OLD may end in *. Repeatable.",
    default={},
    repeatable=True,
    parse=parsing.type_pairs,
)


class _Config(TypedDict, total=False):
    config: str | os.PathLike[str] | None
    """A project's settings file. It is no option itself, but stands for those that it sets."""


class ReadingOptions(_Config, total=False):
    """The options that `read` takes."""

    input_format: Annotated[str | None, _FORMAT]
    gold_format: Annotated[str | None, replace(_FORMAT, help="As --input-format, for gold alone.")]
    pred_format: Annotated[str | None, replace(_FORMAT, help="As --input-format, for runs alone.")]
    encoding: Annotated[str | None, _ENCODING]
    gold_encoding: Annotated[str | None, replace(_ENCODING, help="As --encoding, for gold alone.")]
    pred_encoding: Annotated[str | None, replace(_ENCODING, help="As --encoding, for runs alone.")]
    field: Annotated[_Pairs, _FIELD]
    gold_field: Annotated[_Pairs, replace(_FIELD, help="As --field, for gold alone.")]
    pred_field: Annotated[_Pairs, replace(_FIELD, help="As --field, for runs alone.")]
    layout: Annotated[_Layout, _LAYOUT]
    gold_layout: Annotated[_Layout, replace(_LAYOUT, help="As --layout, for gold alone.")]
    pred_layout: Annotated[_Layout, replace(_LAYOUT, help="As --layout, for runs alone.")]
    annotator: Annotated[
        str | int | None,
        Option(_READING, "NAME", "Read only this annotator's work.", parse=parsing.annotator),
    ]
    scheme: Annotated[str | None, _SCHEME]
    gold_scheme: Annotated[str | None, replace(_SCHEME, help="As --scheme, for gold alone.")]
    pred_scheme: Annotated[str | None, replace(_SCHEME, help="As --scheme, for runs alone.")]
    repair: Annotated[
        Repair | None,
        Option(
            _TAGS,
            "RULE",
            "For invalid tags: conlleval, discard or error. Default: conlleval.",
            default="conlleval",
        ),
    ]
    tag_names: Annotated[
        _Pairs, Option(_TAGS, "LIST", "Names of integer tags, as in O,B-PER,I-PER.", parse=parsing.tag_names)
    ]
    map_tag: Annotated[
        _Pairs,
        Option(
            _TAGS,
            "OLD=NEW",
            "Read a label as a tag, O or -100 (masked). Repeatable.",
            default={},
            repeatable=True,
            parse=parsing.tag_pairs,
        ),
    ]
    gold_offsets: Annotated[Unit | None, _UNIT]
    pred_offsets: Annotated[Unit | None, _UNIT]
    gold_end: Annotated[End | None, _END]
    pred_end: Annotated[End | None, _END]
    pred_shift: Annotated[
        int | None,
        Option(
            _OFFSETS,
            "N",
            "Add N to the run's offsets.",
            default=0,
            checked_as=Annotated[int, Field(gt=-(2**31), lt=2**31)],
        ),
    ]
    progress: Annotated[
        Progress | None, Option(python_help="A function that is told how far each file has been read.")
    ]


class _DocumentOptions(TypedDict, total=False):
    documents: Annotated[
        Literal["all", "gold", "common"] | None,
        Option(_READING, "WHICH", "all, gold or common. Default: all.", default="all"),
    ]
    pair_by: Annotated[
        Literal["id", "text"] | None,
        Option(
            _READING,
            "WHAT",
            "Pair documents by id or text. Default: id, and without ids their position.",
            default="id",
        ),
    ]


class _PreparingOptions(TypedDict, total=False):
    texts: Annotated[
        Data | None, Option(_READING, "FILE", "The documents' texts and metadata.", checked_as=Any)
    ]
    trim: Annotated[
        bool | None,
        Option(
            _OFFSETS,
            help="Trim white space from the edges of spans.",
            default=False,
            needs_text=TextNeed(tokens_will_do=True),
        ),
    ]
    whole_words: Annotated[
        bool | None,
        Option(
            _OFFSETS,
            help="Give each word to the prediction that covers its first character.",
            default=False,
            needs_text=TextNeed(tokens_will_do=True),
        ),
    ]
    occurrences: Annotated[
        Literal["first", "all"] | None,
        Option(
            _STRINGS, "WHICH", "A string marks its first or all occurrences. Default: first.", default="first"
        ),
    ]
    relocate: Annotated[
        bool | None,
        Option(
            _STRINGS,
            help="Move predictions to where their text is.",
            default=False,
            needs_text=TextNeed(tokens_will_do=False),
        ),
    ]
    gold_map_type: Annotated[_Pairs, replace(_MAP_TYPE, help="As --map-type, for gold alone.")]
    pred_map_type: Annotated[_Pairs, replace(_MAP_TYPE, help="As --map-type, for runs alone.")]
    map_type: Annotated[_Pairs, _MAP_TYPE]
    merge_adjacent: Annotated[
        bool | None,
        Option(
            _TYPES,
            help="Join spans of one type that only white space separates.",
            default=False,
            needs_text=TextNeed(tokens_will_do=True, checked_by_step=True),
        ),
    ]
    only_type: Annotated[
        _Ids,
        Option(
            _TYPES,
            "TYPE",
            "Score only this type. Repeatable.",
            default=(),
            repeatable=True,
            parse=parsing.types,
        ),
    ]
    ignore_type: Annotated[
        _Ids,
        Option(
            _TYPES,
            "TYPE",
            "Leave this type out. Repeatable.",
            default=(),
            repeatable=True,
            parse=parsing.types,
        ),
    ]
    nil: Annotated[
        _Ids,
        Option(
            _IDS,
            "ID",
            "Another id that means NIL. Repeatable.",
            default=(),
            repeatable=True,
            parse=parsing.ids,
        ),
    ]
    no_default_nil: Annotated[bool | None, Option(_IDS, help="Forget the usual NIL ids.", default=False)]
    strip_id_prefix: Annotated[
        _Ids,
        Option(
            _IDS,
            "TEXT",
            "Remove this prefix from ids. Repeatable.",
            default=(),
            repeatable=True,
            parse=parsing.ids,
        ),
    ]
    wikipedia_titles: Annotated[
        bool | None,
        Option(_IDS, help="Compare ids as Wikipedia titles, however they are spelt.", default=False),
    ]
    map_ids: Annotated[
        str | os.PathLike[str] | Mapping[Any, Any] | Iterable[tuple[Any, Any]] | None,
        Option(_IDS, "FILE", "Redirects, as two columns.", checked_as=Any),
    ]
    min_score: Annotated[
        float | Mapping[str, float] | Sequence[str | float] | None,
        Option(
            _TYPES,
            "X",
            "Keep predictions with at least this score. TYPE=X is for one type. Repeatable.",
            repeatable=True,
            parse=parsing.least_scores,
        ),
    ]


class _VoteOptions(TypedDict, total=False):
    min_votes: Annotated[
        int | None,
        Option(
            _TYPES,
            "N",
            "Keep spans with at least this many votes. Default: any, and in merge a majority.",
            checked_as=Annotated[int, Field(ge=1)],
        ),
    ]


class _MatchingOptions(TypedDict, total=False):
    normalize: Annotated[
        bool | None,
        Option(
            _STRINGS, help="Under the measure strings, ignore case, punctuation and articles.", default=False
        ),
    ]
    type_weights: Annotated[
        str | os.PathLike[str] | Mapping[tuple[str, str], float] | None,
        Option(
            _TYPES, "FILE", "Partial credit, as rows of gold type, predicted type and weight.", checked_as=Any
        ),
    ]
    min_iou: Annotated[
        float | None,
        Option(
            _TYPES,
            "X",
            "The least overlap that counts, from 0 to 1. Default: 0.",
            default=0.0,
            checked_as=Annotated[float, Field(ge=0, le=1)],
        ),
    ]


class MergeOptions(ReadingOptions, _DocumentOptions, _PreparingOptions, _MatchingOptions, total=False):
    """The options of `merge`, which has a `min_votes` of its own."""


class MetricsOptions(ReadingOptions, _PreparingOptions, _VoteOptions, _MatchingOptions, total=False):
    """The options of `compute_metrics`, which has a `documents` of its own."""


class Options(
    ReadingOptions, _DocumentOptions, _PreparingOptions, _VoteOptions, _MatchingOptions, total=False
):
    """The keywords that say how inputs are read and prepared. Most functions take them as `**options`."""


_DECLARATIONS = {
    name: get_args(declared) for name, declared in Options.__annotations__.items() if name != "config"
}
KEYWORD_TYPES: dict[str, Any] = {name: kind for name, (kind, _) in _DECLARATIONS.items()}
OPTIONS: dict[str, Option] = {name: option for name, (_, option) in _DECLARATIONS.items()}


def files_named(options: Mapping[str, object]) -> dict[str, str]:
    """The options whose values are paths of files, with those paths. A bundled layout's name is none."""
    files = {}
    for name, value in options.items():
        kind = OPTIONS[name].metavar if name in OPTIONS else None
        if is_path(value) and (kind == "FILE" or (kind == "LAYOUT" and not is_bundled(value))):
            files[name] = os.fspath(value)
    return files
