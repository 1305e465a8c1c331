"""Tag sequences to spans and back.

Every scheme is the same three rules: when a tag continues its neighbour's entity, when an entity opens
validly and when it closes validly. An entity is a longest run of continuing tags, valid or not.
"""

import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain, count, pairwise
from typing import NamedTuple

from nereval.model.columns import take
from nereval.model.problems import InputError, brief, listed, suggest
from nereval.model.values import to_type

OUTSIDE = "O"
MASKED = -100
"""The tag of a position that is not scored."""
BARE = "bare"
"""Labels without prefixes: a run of one label is one span."""
PLAIN = "plain"
"""Class labels that stand for no spans at all."""

_TAG = re.compile(r"([BIESLUM])(?:-([^=|]*[^=|\s][^=|]*))?")
_MISSPELT = re.compile(r"[bi]-|[BIbi]_|[BIESLU]-\s*$|.+[-_][BI]$|.*[=|]")
_OTHER_SPELLINGS = (
    re.compile(r"(?P<type>[^=|\s]+)[-_](?P<prefix>[BIESLUM])"),
    re.compile(r"(?P<prefix>[BIESLUM])_(?P<type>[^=|\s]+)"),
    re.compile(r"(?P<prefix>[bieslum])[-_](?P<type>[^=|\s]+)"),
)
_SAME_AS = {"L": "E", "U": "S", "M": "I"}
_PREFIXES = {
    "IO": "I",
    "IOB1": "IB",
    "BIO": "BI",
    "IOE1": "IE",
    "IOE2": "IE",
    "BIOES": "BIES",
    "BILOU": "BILU",
    "BMES": "BMES",
}
SCHEMES = ("IOB1", "BIO", "IOE1", "IOE2", "BIOES", "BILOU", "BMES", "IO")
_ALIASES = {"IOB2": "BIO", "IOBES": "BIOES", "BILUO": "BILOU", "BIOUL": "BILOU", "BMEOS": "BMES"}


class Tag(NamedTuple):
    """A label taken apart. The prefix is one of B, I, E, S and O."""

    prefix: str
    type: str | None


class Entities(NamedTuple):
    """Runs of tags by column, and which of them the scheme does not allow as they were written."""

    starts: list[int]
    ends: list[int]
    types: list[str | None]
    invalid: list[int]


EDGE = Tag(OUTSIDE, None)


def to_scheme(value: object) -> str | None:
    """A tag scheme's usual name."""
    if value is None:
        return None
    name = _ALIASES.get(str(value).upper(), str(value).upper())
    if name not in SCHEMES:
        raise InputError(f"there is no tag scheme {brief(value)}.", suggest(name, SCHEMES))
    return name


def map_flag(label: str) -> str:
    """The flag that reads a label as what it most likely is. A model's own markers are masked."""
    is_marker = label in ("[CLS]", "[SEP]", "<s>", "</s>")
    respelt = re.sub(
        r"^([biBI])[-_]|^(.+)[-_]([BI])$", lambda m: f"{(m[1] or m[3]).upper()}-{m[2] or ''}", label
    )
    new = MASKED if is_marker else respelt if is_tag(respelt) else OUTSIDE
    return f"--map-tag {shlex.quote(f'{label}={new}')}"


def no_outside(labels: Counter[str]) -> InputError:
    """The error for labels among which nothing says what is outside every entity."""
    usual = labels.most_common(1)[0][0]
    outside = next((label for label in labels if label in ("0", "o", "_", "-", "None", "NONE")), usual)
    return InputError(
        f"the labels ({listed(sorted(labels), 5)}) have no O and no prefixes, so they are not tags.",
        f"Say which one stands outside entities, as in --map-tag {shlex.quote(f'{outside}=O')}.",
    )


def is_tag(label: str) -> bool:
    """Whether a label is `O` or has a scheme's prefix."""
    return label == OUTSIDE or _TAG.fullmatch(label) is not None


def with_type(prefix: str, kind: str) -> str:
    """The tag of a prefix and a type that are kept apart, as spaCy's `ent_iob_` and `ent_type_` are."""
    return f"{prefix}-{kind}" if len(prefix) == 1 and prefix != OUTSIDE and kind.strip(" _-") else prefix


def looks_like_tag(label: str) -> bool:
    """Whether a label is a tag in any of the spellings that `usual_spellings` knows."""
    return is_tag(label) or any(pattern.fullmatch(label) for pattern in _OTHER_SPELLINGS)


def usual_spellings(labels: Collection[str | None]) -> dict[str | None, str]:
    """Each label as the usual tag, if all are spelt `PER-B`, all `B_PER` or all `b-PER`. Otherwise nothing.

    >>> usual_spellings(["PER-B", "O"]), usual_spellings(["PER-B", "B-LOC"])
    ({'PER-B': 'B-PER'}, {})
    """
    inside = {label for label in labels if label and label not in (OUTSIDE, "o")}
    for pattern in () if all(map(is_tag, inside)) else _OTHER_SPELLINGS:
        parts = {label: found for label in inside if (found := pattern.fullmatch(label))}
        # Without a B or an I among them, `ORG-U` and `ORG-S` may be types.
        if len(parts) == len(inside) and any(found["prefix"] in "BIbi" for found in parts.values()):
            usual: dict[str | None, str] = {"o": OUTSIDE} if "o" in labels else {}
            usual.update(
                (label, f"{found['prefix'].upper()}-{found['type']}") for label, found in parts.items()
            )
            return usual
    return {}


@lru_cache(maxsize=4096)
def parse(label: str, scheme: str) -> Tag:
    """Take a label apart, or refuse one that the scheme does not have."""
    if label == OUTSIDE:
        return EDGE
    if scheme == BARE and label.strip() and not _MISSPELT.match(label):
        return Tag("I", to_type(label))
    found = _TAG.fullmatch(label)
    if not found:
        raise InputError(
            f"{brief(label)} is not a tag.",
            f"A tag is O, or a prefix and a type such as B-PER. Correct it, pass {map_flag(label)}, "
            "or choose another column with --field tags=N.",
        )
    prefix = _SAME_AS.get(found[1], found[1])
    if prefix not in (_SAME_AS.get(letter, letter) for letter in _PREFIXES[scheme]):
        raise InputError(
            f"{brief(label)} is not a tag of the scheme {scheme}.",
            "Leave the scheme to be detected, or name each side's with --gold-scheme and --pred-scheme.",
        )
    return Tag(prefix, to_type(found[2]))


def continues(before: Tag, tag: Tag) -> bool:
    """Whether `tag` belongs to the same entity as the tag before it."""
    return before.prefix in "BI" and tag.prefix in "IE" and before.type == tag.type


def opens(scheme: str, before: Tag, first: Tag) -> bool:
    """Whether the scheme lets an entity start with `first`."""
    if scheme == "IOB1":
        return first.prefix == "I" or (before.prefix != OUTSIDE and before.type == first.type)
    return scheme in ("IO", BARE, "IOE1", "IOE2") or first.prefix in "BS"


def closes(scheme: str, last: Tag, after: Tag) -> bool:
    """Whether the scheme lets an entity end with `last`."""
    if scheme == "IOE1":
        return last.prefix == "I" or (after.prefix != OUTSIDE and after.type == last.type)
    return scheme in ("IO", BARE, "IOB1", "BIO") or last.prefix in "ES"


def detect(sequences: Collection[Sequence[str | None]], asked: str | None = None) -> str:
    """The scheme of a whole file. IOE is never guessed."""
    labels = {label for label in set(chain.from_iterable(sequences)) if label not in (None, OUTSIDE)}
    tags = {label for label in labels if label and is_tag(label)}
    if tags != labels and asked in (None, "IO") and not any("-" in tag for tag in tags):
        return BARE
    if asked:
        return asked
    prefixes = {tag[0] for tag in tags}
    for scheme, telling in (("BILOU", "LU"), ("BMES", "M"), ("BIOES", "ES")):
        if prefixes & set(telling):
            return scheme
    if "B" not in prefixes:
        return "IO"
    for sequence in sequences:
        for before, label in pairwise(chain([OUTSIDE], filter(None, sequence))):
            if label[0] == "B" and (before == OUTSIDE or before[1:] != label[1:]):
                return "BIO"
    return "IOB1"


def decode(labels: Iterable[str | None], scheme: str) -> Entities:
    """The entities of a sequence. Masked positions (None) are passed over.

    >>> decode(["B-PER", "I-PER", "O", "I-LOC"], "BIO")
    Entities(starts=[0, 3], ends=[2, 4], types=['PER', 'LOC'], invalid=[1])
    """
    entities = Entities([], [], [], [])
    starts, ends, types, invalid = entities
    # With a character for each label, a regular expression finds the runs between the `O`s. Few are distinct.
    codes = defaultdict(map(chr, count(2)).__next__, {OUTSIDE: "\0", None: "\1"})
    coded = "".join(map(codes.__getitem__, labels))
    names = list(codes)
    decoded = cache(lambda run: list(_entities(take(names, map(ord, run)), scheme)))
    for run in re.finditer("[^\0]+", coded):
        offset = run.start()
        for start, end, kind, valid in decoded(run[0]):
            if not valid:
                invalid.append(len(starts))
            starts.append(offset + start)
            ends.append(offset + end)
            types.append(kind)
    return entities


def _entities(labels: Sequence[str | None], scheme: str) -> Iterator[tuple[int, int, str | None, bool]]:
    """Each entity's start, end and type, and whether it is valid."""
    before, start, last, valid = EDGE, 0, 0, True
    for index, label in enumerate([*labels, OUTSIDE]):
        if label is None:
            continue
        tag = parse(label, scheme)
        if not continues(before, tag):
            if before is not EDGE:
                yield start, last + 1, before.type, valid and closes(scheme, before, tag)
            start, valid = index, opens(scheme, before, tag)
        before, last = tag, index


def encode(entities: Iterable[tuple[int, int, str | None]], length: int, scheme: str) -> list[str]:
    """Tags for entities that do not overlap.

    >>> encode([(0, 2, "PER"), (2, 3, "PER")], 4, "BILOU")
    ['B-PER', 'L-PER', 'U-PER', 'O']
    """
    labels = [OUTSIDE] * length
    entities = list(entities)
    starts = {(start, kind) for start, _, kind in entities}
    ends = {(end, kind) for _, end, kind in entities}
    letters = _PREFIXES[scheme]
    for start, end, kind in entities:
        prefixes = [letters[1] if len(letters) == 4 else "I"] * (end - start)
        if len(letters) == 4:
            prefixes[0], prefixes[-1] = (letters[0], letters[2]) if end - start > 1 else (letters[3],) * 2
        elif scheme == "BIO" or (scheme == "IOB1" and (start, kind) in ends):
            prefixes[0] = "B"
        elif scheme == "IOE2" or (scheme == "IOE1" and (end, kind) in starts):
            prefixes[-1] = "E"
        labels[start:end] = [f"{prefix}-{kind}" if kind else prefix for prefix in prefixes]
    return labels
