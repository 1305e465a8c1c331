"""Every option that says how input is read and prepared, declared once.

A line here is a keyword that editors complete and mypy checks, a flag with its help, a key of a benchmark
file, and a part of the signature. None stands for the default.
"""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypedDict, get_args

from pydantic import BeforeValidator, Field

from nereval.model.annotations import Repair, Unit
from nereval.options import parsing
from nereval.tags import to_scheme

End = Literal["exclusive", "inclusive"]
Progress = Callable[[str, int, int | None], object]
"""Called with a file's name, the bytes read so far and its size."""
_Names = str | Iterable[str] | None
_Ids = str | int | Iterable[str | int] | None
_Pairs = Mapping[Any, Any] | _Names


@dataclass(frozen=True, slots=True)
class Option:
    """How an option shows in `--help`, and what its value has to be. One without help has no flag."""

    group: str = ""
    metavar: str = ""
    help: str = ""
    default: Any = None
    checked_as: Any = None
    """The type that pydantic holds a value to, where that is not the keyword's own."""
    repeatable: bool = False


def _parsed(group: str, metavar: str, help: str, parse: Callable[[Any], Any], empty: Any = None) -> Option:
    """An option with a parser of its own. One whose default is an empty collection is repeatable."""
    return Option(group, metavar, help, empty, Annotated[Any, BeforeValidator(parse)], empty is not None)


_FORMATS = (
    "jsonl, conll, conllu, csv, xlsx, parquet, tweetnerd, neleval, label-studio, brat, webanno, pubtator, "
    "bioc, inline, gliner, dygie, cluener, spacy, openai-batch, langextract, elevant, hipe, aida or nif."
)
_ENCODING = "The text files' encoding, such as gb18030. Default: UTF-8."
_SCHEMES = "IOB1, BIO, IOE1, IOE2, BIOES, BILOU, BMES or IO."
_FIELD = "Your key or column for a field, as in type=ent_type or tags=3. Repeatable."
_GOLD, _PRED = "As --{}, for gold alone.".format, "As --{}, for runs alone.".format
_UNIT = Option("Offsets", "UNIT", "char, utf16, byte or token. Default: as the input shows.")
_END = Option("Offsets", "KIND", "exclusive or inclusive. Default: the format's.")
_TYPES, _IDS, _STRINGS = "Types and thresholds", "Entity ids", "Strings"
_RENAME = "Rename a type on both sides. OLD may end in *. Repeatable."
_LEAST_SCORE = "Keep predictions with at least this score. TYPE=X is for one type. Repeatable."
_LEAST_VOTES = "Keep spans with at least this many votes. Default: any, and in merge a majority."
_Shift = Annotated[int, Field(gt=-(2**31), lt=2**31)]
_Votes = Annotated[int, Field(ge=1)]
_Share = Annotated[float, Field(ge=0, le=1)]


class ReadingOptions(TypedDict, total=False):
    """The options that `read` takes."""

    input_format: Annotated[str | None, Option("Reading", "NAME", f"{_FORMATS} Default: detected.")]
    gold_format: Annotated[str | None, Option("Reading", "NAME", _GOLD("input-format"))]
    pred_format: Annotated[str | None, Option("Reading", "NAME", _PRED("input-format"))]
    encoding: Annotated[str | None, _parsed("Reading", "NAME", _ENCODING, parsing.encoding)]
    gold_encoding: Annotated[str | None, _parsed("Reading", "NAME", _GOLD("encoding"), parsing.encoding)]
    pred_encoding: Annotated[str | None, _parsed("Reading", "NAME", _PRED("encoding"), parsing.encoding)]
    field: Annotated[_Pairs, _parsed("Reading", "OURS=THEIRS", _FIELD, parsing.fields, {})]
    gold_field: Annotated[_Pairs, _parsed("Reading", "OURS=THEIRS", _GOLD("field"), parsing.fields, {})]
    pred_field: Annotated[_Pairs, _parsed("Reading", "OURS=THEIRS", _PRED("field"), parsing.fields, {})]
    annotator: Annotated[
        str | int | None, _parsed("Reading", "NAME", "Read only this annotator's work.", parsing.annotator)
    ]
    scheme: Annotated[str | None, _parsed("Tags", "NAME", f"{_SCHEMES} Default: detected.", to_scheme)]
    gold_scheme: Annotated[str | None, _parsed("Tags", "NAME", _GOLD("scheme"), to_scheme)]
    pred_scheme: Annotated[str | None, _parsed("Tags", "NAME", _PRED("scheme"), to_scheme)]
    repair: Annotated[
        Repair | None,
        Option(
            "Tags", "RULE", "For invalid tags: conlleval, discard or error. Default: conlleval.", "conlleval"
        ),
    ]
    tag_names: Annotated[
        _Pairs, _parsed("Tags", "LIST", "Names of integer tags, as in O,B-PER,I-PER.", parsing.tag_names)
    ]
    map_tag: Annotated[
        _Pairs,
        _parsed(
            "Tags", "OLD=NEW", "Read a label as a tag, O or -100 (masked). Repeatable.", parsing.tag_pairs, {}
        ),
    ]
    gold_offsets: Annotated[Unit | None, _UNIT]
    pred_offsets: Annotated[Unit | None, _UNIT]
    gold_end: Annotated[End | None, _END]
    pred_end: Annotated[End | None, _END]
    pred_shift: Annotated[int | None, Option("Offsets", "N", "Add N to the run's offsets.", 0, _Shift)]
    progress: Annotated[Progress | None, Option()]


class _PreparingOptions(ReadingOptions, total=False):
    documents: Annotated[
        Literal["all", "gold", "common"] | None,
        Option("Reading", "WHICH", "all, gold or common. Default: all.", "all"),
    ]
    texts: Annotated[Any, Option("Reading", "FILE", "The documents' texts and metadata.")]
    trim: Annotated[bool | None, Option("Offsets", "", "Trim white space from the edges of spans.", False)]
    occurrences: Annotated[
        Literal["first", "all"] | None,
        Option(_STRINGS, "WHICH", "A string marks its first or all occurrences. Default: first.", "first"),
    ]
    relocate: Annotated[bool | None, Option(_STRINGS, "", "Move predictions to where their text is.", False)]
    gold_map_type: Annotated[_Pairs, _parsed(_TYPES, "OLD=NEW", _GOLD("map-type"), parsing.type_pairs, {})]
    pred_map_type: Annotated[_Pairs, _parsed(_TYPES, "OLD=NEW", _PRED("map-type"), parsing.type_pairs, {})]
    map_type: Annotated[_Pairs, _parsed(_TYPES, "OLD=NEW", _RENAME, parsing.type_pairs, {})]
    merge_adjacent: Annotated[
        bool | None, Option(_TYPES, "", "Join spans of one type that only white space separates.", False)
    ]
    only_type: Annotated[
        _Ids, _parsed(_TYPES, "TYPE", "Score only this type. Repeatable.", parsing.types, ())
    ]
    ignore_type: Annotated[
        _Ids, _parsed(_TYPES, "TYPE", "Leave this type out. Repeatable.", parsing.types, ())
    ]
    nil: Annotated[_Ids, _parsed(_IDS, "ID", "Another id that means NIL. Repeatable.", parsing.ids, ())]
    no_default_nil: Annotated[bool | None, Option(_IDS, "", "Forget the usual NIL ids.", False)]
    strip_id_prefix: Annotated[
        _Ids, _parsed(_IDS, "TEXT", "Remove this prefix from ids. Repeatable.", parsing.ids, ())
    ]
    map_ids: Annotated[
        str | os.PathLike[str] | Mapping[Any, Any] | Iterable[tuple[Any, Any]] | None,
        Option(_IDS, "FILE", "Redirects, as two columns.", checked_as=Any),
    ]
    min_score: Annotated[
        float | Mapping[str, float] | Sequence[str | float] | None,
        Option(_TYPES, "X", _LEAST_SCORE, None, Annotated[Any, BeforeValidator(parsing.least_scores)], True),
    ]


class _VoteOptions(TypedDict, total=False):
    min_votes: Annotated[int | None, Option(_TYPES, "N", _LEAST_VOTES, checked_as=_Votes)]


class _MatchingOptions(TypedDict, total=False):
    normalize: Annotated[
        bool | None, Option(_STRINGS, "", "Under -m strings, ignore case, punctuation and articles.", False)
    ]
    type_weights: Annotated[
        str | os.PathLike[str] | Mapping[tuple[str, str], float] | None,
        Option(
            _TYPES, "FILE", "Partial credit, as rows of gold type, predicted type and weight.", checked_as=Any
        ),
    ]
    min_iou: Annotated[
        float | None,
        Option(_TYPES, "X", "The least overlap that counts, from 0 to 1. Default: 0.", 0.0, _Share),
    ]


class MergeOptions(_PreparingOptions, _MatchingOptions, total=False):
    """The options of `merge`, which has a `min_votes` of its own."""


class Options(_PreparingOptions, _VoteOptions, _MatchingOptions, total=False):
    """The options that every other command takes, in the signature's order."""


KEYWORD_TYPES: dict[str, Any] = {name: get_args(line)[0] for name, line in Options.__annotations__.items()}
OPTIONS: dict[str, Option] = {name: get_args(line)[1] for name, line in Options.__annotations__.items()}


FILE_OPTIONS = tuple(name for name, option in OPTIONS.items() if option.metavar == "FILE")
