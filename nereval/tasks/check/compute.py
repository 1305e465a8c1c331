"""What is in a corpus, what is wrong with it, and where runs suggest that gold is."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, Unpack

from nereval.decoding import decoded
from nereval.diagnosis.excerpts import Excerpts, marked
from nereval.formats.load import load
from nereval.inputs.accounting import unused_in
from nereval.inputs.context import open_context, require_names_used
from nereval.inputs.gold import Gold, require_documents
from nereval.inputs.naming import named_inputs
from nereval.inputs.signature import Signature, digest_of
from nereval.measures.table import common_measures, measure_of, named
from nereval.model.annotations import Annotations
from nereval.model.corpus import Corpus
from nereval.model.notice import reported, summed
from nereval.model.problems import InputError, raise_all
from nereval.model.runtime import entry_point
from nereval.model.values import UNTYPED, is_path, natural
from nereval.options.schema import OPTIONS, Options
from nereval.options.settings import Reading, Settings
from nereval.prepare.aligned import AlignedCorpora
from nereval.prepare.aligning import align_peers
from nereval.prepare.annotators import single_view, views
from nereval.prepare.target import Context
from nereval.tags import is_tag
from nereval.tasks.check import lint
from nereval.tasks.check.result import Check, FileCounts
from nereval.tasks.check.suspects import find_suspects

FAULTS = ("text-mismatch", "out-of-range", "repaired-tag")
MOST_ERRORS = 50
FIRST_SPANS = 3
_FOR_RUNS = dict.fromkeys(name for name in OPTIONS if name.startswith("pred_") or name == "min_score")


def _inputs(given: tuple[Any, ...]) -> list[tuple[str, Any]]:
    if len(given) == 1 and isinstance(given[0], list | tuple) and given[0] and all(map(_is_file, given[0])):
        given = tuple(given[0])
    return [("input" if len(given) == 1 else f"input {number}", data) for number, data in enumerate(given, 1)]


def _is_file(data: Any) -> bool:
    return isinstance(data, Corpus) or (is_path(data) and not is_tag(str(data)))


def _read(
    name: str, data: Any, reading: Reading, context: Context
) -> tuple[Annotations, list[AlignedCorpora]]:
    """An input as it was read, and each annotator's part of it."""
    given = require_documents(load(data, reading, name))
    chosen = given if context.settings.annotator is None else single_view(given, context.settings.annotator)
    return given, [align_peers([decoded(view, reading)], context) for view in views(chosen).values()]


def _first_spans(aligned: AlignedCorpora) -> list[str]:
    """The first spans in their context, in which a misreading shows at a glance."""
    spans = aligned.gold.spans.take(range(min(FIRST_SPANS, len(aligned.gold.spans))))
    excerpts = Excerpts(aligned, spans)
    return [marked(*excerpts.around([row])) for row in range(len(spans))]


@entry_point
def check(
    *inputs: Any,
    against: Mapping[str, Any] | Iterable[Any] | None = None,
    measures: str | Iterable[str] | None = None,
    examples: int = 15,
    **options: Unpack[Options],
) -> Check:
    """Check one or more corpora. With `against`, also rank the places where most runs contradict gold.

    Bad lines raise one `InputError` that lists them all, up to a limit.

    >>> result = check([{"docid": "d", "text": "Oslo", "spans": [[0, 9, "LOC"]]}])
    >>> result.passed, result.notices[0].code
    (False, 'out-of-range')
    """
    given, runs, names = _inputs(inputs), named_inputs(against or {}, "run"), list(named(measures))
    if not given or (runs and len(given) > 1):
        raise InputError(
            "check needs an input, and --against exactly one.", "Write: check GOLD --against RUN..."
        )
    context = open_context(options, *(data for _, data in given), *runs.values())
    own = replace(context, settings=Settings.of({**options, **_FOR_RUNS})) if runs else context
    reading = replace(own.settings.reading("only"), most_errors=MOST_ERRORS)
    files, errors = [], []
    for name, data in given:
        try:
            files.append(_read(name, data, reading, own))
        except InputError as error:
            errors += [error, *error.others]
    raise_all(errors)
    notices, counts, types = [], [], Counter[str]()
    for whole, parts in files:
        for part in parts:
            notices += [*part.notices, *lint.span_notices(part), *lint.likely_unit(part)]
            types.update(kind or UNTYPED for kind in part.gold.spans.type)
        documents, spans = (
            len(set().union(*(part.docids for part in parts))),
            sum(len(p.gold.spans) for p in parts),
        )
        counts.append(
            FileCounts(file=whole.name, documents=documents, spans=spans, first_spans=_first_spans(parts[0]))
        )
    loaded = [whole for whole, _ in files]
    notices += lint.similar_types(types, loaded[0].name if len(files) == 1 else None)
    notices += summed(lint.leaks(files) if len(files) > 1 else ())
    faults = sum(notice.count for notice in reported(notices) if notice.code in FAULTS)
    suspects, sides = [], [part.gold for _, parts in files for part in parts]
    described = [side.described("gold" if runs else "input") for side in sides]
    if runs:
        aligned = Gold.of(loaded[0], context).read_runs(runs)
        names = list(common_measures(aligned.values(), names))
        described += [run.pred.described("pred") for run in aligned.values()]
        suspects = find_suspects(aligned, measure_of(names[0]))
        notices += reported(notice for run in aligned.values() for notice in run.notices)
    else:
        require_names_used(context, loaded)
        notices += unused_in(context.settings, [side.whole for side in sides])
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
    )
