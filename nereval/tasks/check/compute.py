"""What is in a corpus, what is wrong with it, and where runs suggest that gold is."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, Literal, Unpack

from nereval.config import NO_RUNS, configured
from nereval.inputs.context import open_context, require_names_used
from nereval.inputs.gold import Gold
from nereval.inputs.naming import named_inputs
from nereval.inputs.signature import Signature, digest_of
from nereval.inputs.unused import unused_in
from nereval.measures.table import common_measures, measure_of, named
from nereval.model.arguments import Argument, by_interface
from nereval.model.corpus import Corpus
from nereval.model.data import Data
from nereval.model.notice import KEPT_PLACES, Notice, keeping_places, reported, summed
from nereval.model.problems import InputError, brief, raise_all
from nereval.model.result import Input
from nereval.model.runtime import entry_point
from nereval.model.values import UNTYPED, is_path, natural
from nereval.options.described import lists_options
from nereval.options.schema import OPTIONS, Options
from nereval.options.settings import Settings
from nereval.prepare.aligned import Side
from nereval.prepare.target import Context
from nereval.tags import is_tag
from nereval.tasks.check import lint
from nereval.tasks.check.checked import Checked
from nereval.tasks.check.duplicates import find_duplicates
from nereval.tasks.check.offset_unit import likely_unit
from nereval.tasks.check.result import Check
from nereval.tasks.check.suspects import find_suspects
from nereval.tasks.check.unmarked import find_unmarked

FAULTS = ("text-mismatch", "out-of-range", "repaired-tag")
MOST_ERRORS = 50
_FOR_RUNS = dict.fromkeys(name for name in OPTIONS if name.startswith("pred_") or name == "min_score")


@lists_options(Options)
@entry_point
@configured(NO_RUNS)
def check(
    *inputs: Data,
    against: Mapping[str, Data] | Iterable[Data] | None = None,
    measures: str | Iterable[str] | None = None,
    examples: int = 15,
    places: int | Literal["all"] | None = None,
    summary_only: bool = False,
    **options: Unpack[Options],
) -> Check:
    """Count one or more corpora, and list what looks wrong in them.

    Args:
        *inputs: The corpora: paths, or data in memory.
        against: Runs, as paths or a dict from names to data. The places where most of them contradict gold
            are listed.
        measures: The one measure for `against`. Default: by what gold has.
        examples: How many examples the printed result shows.
        places: How many places a notice lists, or `"all"`.
        summary_only: Keep only the first `examples` of `unmarked` and `duplicates`, which is faster on a
            large corpus.
        **options: How the inputs are read and prepared. `Options` has them all.

    Returns:
        A `Check`. Its findings are in `notices`, and `passed` is false if a span contradicts its text.

    Raises:
        InputError: An input has bad lines. The error lists them all, up to a limit.

    Examples:
        >>> result = check([{"docid": "d", "text": "Oslo", "spans": [[0, 9, "LOC"]]}])
        >>> result.passed, result.notices[0].code
        (False, 'out-of-range')
        >>> result = check([{"docid": "d", "text": "Oslo, Oslo", "spans": [[0, 4, "LOC"]]}])
        >>> result.unmarked[0].context, result.unmarked[0].places[0].start
        ('Oslo, [Oslo]', 6)
    """
    most_places = _most_places(places)
    if examples < 0:
        raise InputError(f"{Argument('examples')} is {examples}.", "Use a whole number from 0.")
    with keeping_places(None if places is None else most_places):
        result = _check(inputs, against, measures, examples, summary_only, options)
    return result.model_copy(update={"notices": reported(result.notices, most_places)})


def _most_places(places: object) -> int:
    if places is None:
        return KEPT_PLACES
    if places == "all":
        return sys.maxsize
    if not (str(places).isascii() and str(places).isdigit()):
        raise InputError(f"{Argument('places')} is {brief(places)}.", "Use a whole number from 0, or all.")
    return min(int(str(places)), sys.maxsize)


def _check(
    inputs: Sequence[Any],
    against: Mapping[str, Any] | Iterable[Any] | None,
    measures: str | Iterable[str] | None,
    examples: int,
    summary_only: bool,
    options: Options,
) -> Check:
    given = _named(inputs)
    runs = named_inputs(against or {}, "run")
    names = list(named(measures))
    if not given or (runs and len(given) > 1):
        cause = f"check needs an input, and {Argument('against')} exactly one."
        call = by_interface(shell="check GOLD --against RUN...", python="check(gold, against=[run, ...])")
        raise InputError(cause, f"Write: {call}")
    context = open_context(options, *given.values(), *runs.values())
    gold_context = replace(context, settings=Settings.of({**options, **_FOR_RUNS})) if runs else context
    files = _read_all(given, gold_context)
    types = _type_counts(files)
    notices = _findings(files, types)
    faults = _count_faults(notices)
    loaded = [file.whole for file in files]
    sides = [part.gold for file in files for part in file.parts]
    if runs:
        aligned = Gold.of(loaded[0], context).read_runs(runs)
        names = list(common_measures(aligned.values(), names))
        suspects = find_suspects(aligned, measure_of(names[0]))
        notices += reported(chain.from_iterable(run.notices for run in aligned.values()))
        described = _described(sides, "gold") + _described((run.pred for run in aligned.values()), "pred")
    else:
        require_names_used(context, loaded)
        suspects = []
        notices += unused_in(context, [side.whole for side in sides])
        described = _described(sides, "input")
    counts = list(map(Checked.counts, files))
    return Check(
        signature=str(Signature.of(context, map(digest_of, loaded), measures=names[:1])),
        notices=notices,
        inputs=context.with_texts(described),
        documents=sum(found.documents for found in counts),
        spans=sum(found.spans for found in counts),
        types={kind: types[kind] for kind in sorted(types, key=natural)},
        files=counts,
        faults=faults,
        runs=list(runs),
        suspects=suspects,
        examples=examples,
        **_lists(files, examples if summary_only else None),
    )


def _lists(files: Sequence[Checked], most: int | None) -> dict[str, Any]:
    """The result's fields for the unmarked strings and the duplicates, with at most `most` of each."""
    unmarked, unmarked_total = find_unmarked([marks for file in files for marks in file.marks], most)
    duplicates = find_duplicates(files)
    return {
        "unmarked": unmarked,
        "unmarked_total": unmarked_total,
        "duplicates": duplicates[:most],
        "duplicates_total": len(duplicates),
    }


def _named(inputs: Sequence[Any]) -> dict[str, Any]:
    """The inputs by a name for messages. One list of files or corpora stands for its items."""
    if len(inputs) == 1 and _is_list_of_files(inputs[0]):
        inputs = inputs[0]
    if len(inputs) == 1:
        return {"input": inputs[0]}
    return {f"input {number}": data for number, data in enumerate(inputs, 1)}


def _is_list_of_files(data: object) -> bool:
    return isinstance(data, list | tuple) and len(data) > 0 and all(map(_is_file, data))


def _is_file(data: object) -> bool:
    return isinstance(data, Corpus) or (is_path(data) and not is_tag(str(data)))


def _read_all(given: Mapping[str, Any], context: Context) -> list[Checked]:
    """The errors of all inputs are raised together."""
    reading = replace(context.settings.reading("only"), most_errors=MOST_ERRORS)
    files, errors = [], []
    for name, data in given.items():
        try:
            files.append(Checked.read(name, data, reading, context))
        except InputError as error:
            errors += [error, *error.others]
    raise_all(errors)
    return files


def _described(sides: Iterable[Side], role: str) -> list[Input]:
    return [side.described(role) for side in sides]


def _count_faults(notices: Iterable[Notice]) -> int:
    return sum(notice.count for notice in reported(notices) if notice.code in FAULTS)


def _type_counts(files: Sequence[Checked]) -> Counter[str]:
    written = Counter(chain.from_iterable(part.gold.spans.type for file in files for part in file.parts))
    types: Counter[str] = Counter()
    for kind, size in written.items():
        types[kind or UNTYPED] += size
    return types


def _findings(files: Sequence[Checked], types: Counter[str]) -> list[Notice]:
    """What reading and linting found in each input, and between the inputs."""
    notices = []
    for file in files:
        for marks in file.marks:
            notices += [*marks.aligned.notices, *lint.span_notices(marks), *likely_unit(marks.aligned)]
    if len(files) == 1:
        return [*notices, *lint.similar_types(types, files[0].whole.name)]
    return [*notices, *lint.similar_types(types, None), *summed(lint.leaks(files))]
