"""Causes of a low score that lie in names: of types, and of entities."""

import re
import shlex
from collections import Counter

from nereval.diagnosis.sample import LEAST_GAIN, Cause, Sample
from nereval.model.problems import brief


def _alike(a: str, b: str) -> bool:
    a, b = (re.sub(r"[\W_]", "", name).casefold() for name in (a, b))
    return bool(a and b) and (a.startswith(b) or b.startswith(a))


def type_causes(sample: Sample) -> Cause | None:
    """Types of the run that gold knows under another name."""
    known, used = set(sample.gold.type), set(sample.pred.type)
    if used <= known:
        return None
    known = set(sample.aligned.gold.spans.type)
    pairs = Counter((pred, gold) for gold, pred in sample.pairs("type"))
    placed: Counter[str] = Counter()
    for (pred, _), count in pairs.items():
        placed[pred] += count
    names: dict[str, str] = {}
    # A likeness of names comes first: a type that the run is bad at leaves little other evidence.
    for pred in sorted(filter(None, used - known)):
        if alike := [gold for gold in filter(None, known) if _alike(pred, gold)]:
            names[pred] = min(alike, key=lambda gold: (abs(len(gold) - len(pred)), gold))
    for (pred, gold), count in sorted(pairs.items(), key=lambda item: (-item[1], item[0])):
        renamed = gold not in used and gold not in names.values()
        merged = gold in used and count >= LEAST_GAIN and count > 0.7 * placed[pred]
        if pred not in known and pred not in names and (renamed or merged):
            names[pred] = gold
    gain = sum(pairs[pair] for pair in names.items())
    wrong = len(sample.pred) - sum(count for (pred, gold), count in pairs.items() if pred == gold)
    only_case = bool(names) and all(pred.casefold() == gold.casefold() for pred, gold in names.items())
    all_alike = bool(names) and all(_alike(*pair) for pair in names.items())
    if not (only_case or (gain >= LEAST_GAIN and (all_alike or gain >= wrong / 10))):
        return None
    flags = " ".join(f"--map-type {shlex.quote(f'{pred}={gold}')}" for pred, gold in sorted(names.items()))
    fixed = sample.pred.renamed("type", names)
    finding = "The run seems to have other names for gold's types."
    if not all_alike:
        finding += " The pairs are guessed from where spans coincide, so check each."
    return Cause("likely-type-names", finding, f"with {flags}", "type", gain, fixed)


def _prefixes(gold: str, pred: str) -> tuple[str, str] | None:
    """What stands before the part that two ids share."""
    if pred.endswith(gold) or gold.endswith(pred):
        tail = min(gold, pred, key=len)
    elif (tail := re.split("[:/#]", gold)[-1]) != re.split("[:/#]", pred)[-1] or not tail:
        return None
    return gold.removesuffix(tail), pred.removesuffix(tail)


def _shape(entity_id: str) -> str:
    return re.sub(r"[0-9]+", "0", entity_id) if re.search("[0-9]{2}|[0-9]$", entity_id) else "a name"


def id_causes(sample: Sample) -> Cause | None:
    """Entity ids with a prefix on one side, or from another knowledge base."""
    links = sample.pairs("entity_id")
    wrong = [(gold, pred) for gold, pred in links if gold != pred]
    if len(wrong) < LEAST_GAIN:
        return None
    found = Counter(filter(None, (_prefixes(*pair) for pair in wrong)))
    prefixes = [
        p for pair, n in found.most_common(3) if n >= max(LEAST_GAIN, len(wrong) / 10) for p in pair if p
    ]
    example = f"gold has {brief(wrong[0][0])} where the run has {brief(wrong[0][1])}"
    if prefixes:

        def bare(entity_id: str) -> str:
            return next((entity_id.removeprefix(p) for p in prefixes if entity_id.startswith(p)), entity_id)

        fixed_gold, fixed_pred = (
            side.replace(
                entity_id=[old and "|".join(sorted(map(bare, old.split("|")))) for old in side.entity_id]
            )
            for side in (sample.gold, sample.pred)
        )
        flags = " ".join(f"--strip-id-prefix {shlex.quote(prefix)}" for prefix in dict.fromkeys(prefixes))
        finding = "Entity ids seem to differ only by a prefix."
        return Cause(
            "likely-id-mismatch", finding, f"with {flags}", "entity_id", found.total(), fixed_pred, fixed_gold
        )
    if len(wrong) < len(links) or sum(_shape(gold) == _shape(pred) for gold, pred in wrong) > len(wrong) / 5:
        return None
    guess = {pred: gold for (gold, pred), _ in reversed(Counter(wrong).most_common())}
    fixed = sample.pred.renamed("entity_id", guess)
    finding = f"Entity ids seem to come from another namespace: {example}."
    return Cause(
        "likely-id-mismatch", finding, "with --map-ids FILE", "entity_id", len(wrong), fixed, bound="up to "
    )
