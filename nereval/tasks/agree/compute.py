"""How far annotators agree, and where they do not."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import combinations, count
from statistics import fmean
from typing import Any, Unpack

from nereval.inputs.annotators import Annotators
from nereval.measures.alignment import Conditions, Measure
from nereval.measures.table import Contents, choose, fields_of, one_name, require_needs
from nereval.model.counts import Counts
from nereval.model.notice import notice
from nereval.model.problems import InputError
from nereval.model.runtime import entry_point
from nereval.model.span import EXTENT
from nereval.model.span_table import Key
from nereval.model.values import UNTYPED, natural
from nereval.options.schema import Options
from nereval.prepare.projection import Tokens
from nereval.stats.agreement import Combinations, cohen_kappa, krippendorff_alpha
from nereval.stats.pairwise import mean_f1_interval
from nereval.stats.resampling import Resampler
from nereval.stats.units import UnitList
from nereval.tasks.agree.disagreements import find_disagreements
from nereval.tasks.agree.result import Agreement, AnnotatorPair


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def _means(scores: Mapping[str, list[float]]) -> dict[str, float]:
    return {kind: fmean(scores[kind]) for kind in sorted(scores, key=natural)}


@entry_point
def agree(
    annotators: Mapping[str, Any] | Iterable[Any] | str,
    *,
    measures: str | Iterable[str] | None = None,
    examples: int = 5,
    summary_only: bool = False,
    trials: int = 10_000,
    seed: int = 0,
    **options: Unpack[Options],
) -> Agreement:
    """Measure agreement between inputs, or between the people within one export.

    With `summary_only`, `disagreements` holds just the first `examples`, which is faster on a large corpus.

    >>> agree({"ann": [("d", 0, 3, "PER"), ("d", 5, 9, "LOC")], "bo": [("d", 0, 3, "PER")]}).mean_f1
    0.6666666666666666
    """
    names = one_name(measures, "agreement is measured")
    draw = Resampler(trials, seed)
    people = Annotators.read(annotators, options)
    inputs = fields_of(people.aligned.sides)
    chosen, _ = choose(names or Contents.in_any(inputs).default_names()[0], inputs)
    [(name, measure)], notices = chosen.items(), [*people.aligned.notices, *people.unchecked()]
    measure.require_additive(name, "agree")
    if not measure.matching.symmetric:
        raise InputError(
            f"{name} treats gold and a run differently, and annotators are equals.", "Use -m ner."
        )
    require_needs(people.aligned, name)
    labels = _token_labels(people, measure)
    shared = [docid for docid, who in people.by_document.items() if len(who) > 1]
    units = UnitList("document", len(shared), dict(zip(shared, range(len(shared)), strict=True)))
    pairs, per_document, pooled = [], [], Counts()
    per_type: defaultdict[str, list[float]] = defaultdict(list)
    own_types: dict[str, defaultdict[str, list[float]]] = {who: defaultdict(list) for who in people.spans}
    for (first, a), (second, b) in combinations(enumerate(people.spans), 2):
        common = people.had[a] & people.had[b]
        sides = people.spans[a].in_documents(common), people.spans[b].in_documents(common)
        alignment = measure.align(*sides, Conditions.of(people.aligned, people.context.settings))
        for kind, counts in alignment.by_type().items():
            for scores in (per_type, own_types[a], own_types[b]):
                scores[kind or UNTYPED].append(counts.f1)
        if common:
            pooled += alignment.counts
            rows = (by_unit := units.counts(alignment)).sum(axis=1).nonzero()[0]
            per_document.append((rows, by_unit[rows]))
        f1 = alignment.counts.f1 if alignment.gold or alignment.pred else None
        pairs.append(
            AnnotatorPair(
                a=a, b=b, f1=f1, documents=len(common), token_kappa=cohen_kappa(labels, first, second)
            )
        )
    if not any(pair.documents for pair in pairs):
        notices += notice(
            "no-shared-documents", None, "No two annotators had the same document. Check the document ids."
        )
    docids, disagreements = find_disagreements(people, measure, examples if summary_only else None)
    return Agreement(
        **people.heading(measures=name, trials=None if trials == 10_000 else trials, seed=seed or None),
        notices=notices,
        measure=name,
        mean_f1=_mean(pair.f1 for pair in pairs),
        interval=mean_f1_interval(per_document, units.size, draw) if len(shared) > 1 else None,
        pooled_f1=pooled.f1 if pooled.gold or pooled.predicted else None,
        per_type=_means(per_type),
        per_annotator_type={who: _means(scores) for who, scores in own_types.items()},
        per_annotator={
            who: _mean(pair.f1 for pair in pairs if who in (pair.a, pair.b)) for who in people.spans
        },
        pairs=pairs,
        token_alpha=krippendorff_alpha(labels),
        token_kappa=pairs[0].token_kappa if len(pairs) == 1 else None,
        documents=dict(Counter(docids).most_common()),
        disagreements=disagreements,
        examples=examples,
    )


def _token_labels(people: Annotators, measure: Measure) -> Combinations:
    """How often each combination of the annotators' labels occurs, over the documents that several had."""
    tokens = Tokens(people.aligned, (docid for docid, names in people.by_document.items() if len(names) > 1))
    ranges, columns = tokens.ranges(), []
    fields = [name for name in measure.fields if name not in EXTENT]
    # Each label is a number, which hashes faster than its fields. 0 is outside any span.
    numbers: defaultdict[Key, int] = defaultdict(count(1).__next__)
    for name, own in people.spans.items():
        spans = measure.select(own)
        keys = spans.keys(fields) if fields else [()] * len(spans)
        labels: list[Any] = tokens.project(spans, list(map(numbers.__getitem__, keys)), 0)
        for cut in map(ranges.__getitem__, ranges.keys() - people.had[name]):
            labels[cut] = [None] * (cut.stop - cut.start)
        columns.append(labels)
    return Counter(zip(*columns, strict=True))
