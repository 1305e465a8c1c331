"""Causes of a low score that lie in names: of types, and of entities."""

import re
from collections import Counter

from nereval.diagnosis.sample import LEAST_GAIN, Cause, Sample
from nereval.model.arguments import Argument
from nereval.model.problems import brief
from nereval.model.span_table import SpanTable
from nereval.prepare.ids import wikipedia_title

_TypePairs = Counter[tuple[str, str]]
"""At how many places the run has the first type and gold the second."""


def _alike(a: str, b: str) -> bool:
    """Whether one name starts with the other, apart from case and punctuation."""
    a, b = (re.sub(r"[\W_]", "", name).casefold() for name in (a, b))
    return bool(a and b) and (a.startswith(b) or b.startswith(a))


def type_causes(sample: Sample) -> Cause | None:
    """Types of the run that gold knows under another name."""
    used = set(sample.pred.type)
    if used <= set(sample.gold.type):
        return None
    known = set(sample.aligned.gold.spans.type)
    pairs = Counter((pred, gold) for gold, pred in sample.pairs("type"))
    # A likeness of names comes first: a type that the run is bad at leaves little other evidence.
    names = _by_likeness(used, known)
    names = _with_coinciding(names, pairs, used, known)
    if not names:
        return None
    gain = sum(pairs[pair] for pair in names.items())
    all_alike = all(_alike(pred, gold) for pred, gold in names.items())
    only_case = all(pred.casefold() == gold.casefold() for pred, gold in names.items())
    wrong = len(sample.pred) - sum(count for (pred, gold), count in pairs.items() if pred == gold)
    gains_enough = gain >= LEAST_GAIN and (all_alike or gain >= wrong / 10)
    if not (only_case or gains_enough):
        return None
    finding = "The run seems to have other names for gold's types."
    if not all_alike:
        finding += " The pairs are guessed from where spans coincide, so check each."
    fix = f"with {Argument('map_type', dict(sorted(names.items())))}"
    return Cause("likely-type-names", finding, fix, "type", gain, sample.pred.renamed("type", names))


def _by_likeness(used: set[str | None], known: set[str | None]) -> dict[str, str]:
    """For each type that only the run has, the one of gold's whose name is most like it."""
    names = {}
    for pred in sorted(filter(None, used - known)):
        if alike := [gold for gold in known if gold and _alike(pred, gold)]:
            names[pred] = min(alike, key=lambda gold: (abs(len(gold) - len(pred)), gold))
    return names


def _with_coinciding(
    names: dict[str, str], pairs: _TypePairs, used: set[str | None], known: set[str | None]
) -> dict[str, str]:
    """`names`, and for the run's other unknown types the gold type that is most often at their places."""
    names = dict(names)
    places: Counter[str] = Counter()
    for (pred, _), count in pairs.items():
        places[pred] += count
    for pred, gold in sorted(pairs, key=lambda pair: (-pairs[pair], pair)):
        if pred in known or pred in names:
            continue
        count = pairs[pred, gold]
        is_renamed = gold not in used and gold not in names.values()
        is_subtype = gold in used and count >= LEAST_GAIN and count > 0.7 * places[pred]
        if is_renamed or is_subtype:
            names[pred] = gold
    return names


def _prefixes(gold: str, pred: str) -> tuple[str, str] | None:
    """What stands before the part that two ids share."""
    if pred.endswith(gold) or gold.endswith(pred):
        tail = min(gold, pred, key=len)
    else:
        tail = _last_part(gold)
        if not tail or tail != _last_part(pred):
            return None
    return gold.removesuffix(tail), pred.removesuffix(tail)


def _last_part(entity_id: str) -> str:
    return re.split("[:/#]", entity_id)[-1]


def _shape(entity_id: str) -> str:
    """What the ids of one knowledge base share: `Q0` for `Q42`, and one shape for all titles."""
    return re.sub(r"[0-9]+", "0", entity_id) if re.search("[0-9]{2}|[0-9]$", entity_id) else "a name"


def id_causes(sample: Sample) -> Cause | None:
    """Entity ids in another spelling, with a prefix on one side, or from another knowledge base."""
    links = sample.pairs("entity_id")
    wrong = [(gold, pred) for gold, pred in links if gold != pred]
    if spellings := [cause for cause in (_title_cause(sample, wrong), _prefix_cause(sample, wrong)) if cause]:
        return max(spellings, key=lambda cause: cause.count)
    return _namespace_cause(sample, wrong) if LEAST_GAIN <= len(wrong) == len(links) else None


def _title_cause(sample: Sample, wrong: list[tuple[str, str]]) -> Cause | None:
    """Two spellings of one title never meet by chance, so one pair is enough."""
    same = [(gold, pred) for gold, pred in wrong if wikipedia_title(gold) == wikipedia_title(pred)]
    if not same or sample.settings.wikipedia_titles:
        return None
    gold, pred = same[0]
    return Cause(
        "likely-id-mismatch",
        f"Entity ids seem to be titles in several spellings: gold has {brief(gold)} for {brief(pred)}.",
        f"with {Argument('wikipedia_titles', True)}",
        "entity_id",
        len(same),
        pred=_as_titles(sample.pred),
        gold=_as_titles(sample.gold),
    )


def _as_titles(spans: SpanTable) -> SpanTable:
    return spans.renamed("entity_id", {old: wikipedia_title(old) for old in set(spans.entity_id) if old})


def _prefix_cause(sample: Sample, wrong: list[tuple[str, str]]) -> Cause | None:
    found = Counter(filter(None, (_prefixes(gold, pred) for gold, pred in wrong)))
    least = max(LEAST_GAIN, len(wrong) / 10)
    frequent = [pair for pair, count in found.most_common(3) if count >= least]
    prefixes = list(dict.fromkeys(prefix for pair in frequent for prefix in pair if prefix))
    if not prefixes:
        return None
    return Cause(
        "likely-id-mismatch",
        "Entity ids seem to differ only by a prefix.",
        f"with {Argument('strip_id_prefix', prefixes)}",
        "entity_id",
        found.total(),
        pred=_without_prefixes(sample.pred, prefixes),
        gold=_without_prefixes(sample.gold, prefixes),
    )


def _without_prefixes(spans: SpanTable, prefixes: list[str]) -> SpanTable:
    def bare(entity_id: str) -> str:
        prefix = next(filter(entity_id.startswith, prefixes), "")
        return entity_id.removeprefix(prefix)

    ids = ["|".join(sorted(map(bare, old.split("|")))) if old else old for old in spans.entity_id]
    return spans.replace(entity_id=ids)


def _namespace_cause(sample: Sample, wrong: list[tuple[str, str]]) -> Cause | None:
    same_shape = sum(_shape(gold) == _shape(pred) for gold, pred in wrong)
    if same_shape > len(wrong) / 5:
        return None
    commonest: dict[str, str] = {}
    for (gold, pred), _ in Counter(wrong).most_common():
        commonest.setdefault(pred, gold)
    gold, pred = wrong[0]
    example = f"gold has {brief(gold)} where the run has {brief(pred)}"
    return Cause(
        "likely-id-mismatch",
        f"Entity ids seem to come from another namespace: {example}.",
        f"with {Argument('map_ids', 'FILE')}",
        "entity_id",
        len(wrong),
        sample.pred.renamed("entity_id", commonest),
        bound="up to ",
    )
