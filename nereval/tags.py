"""Tag sequences to spans and back.

Every scheme is the same three rules: when a tag continues its neighbour's entity, when an entity opens
validly and when it closes validly. An entity is a longest run of continuing tags, valid or not.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain, count, pairwise
from typing import NamedTuple

from nereval.model.arguments import Argument, where_to_name
from nereval.model.problems import InputError, brief, listed, suggest
from nereval.model.values import saved_as_text, spells_a_container, to_type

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
_PREFIX_FIRST = re.compile(r"(?P<prefix>[biBI])[-_](?P<type>.*)")
_PREFIX_LAST = re.compile(r"(?P<type>.+)[-_](?P<prefix>[BI])")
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


def likely_mapping(labels: Iterable[str]) -> Argument:
    """The argument that reads some labels, which are not tags, as what they most likely are."""
    return Argument("map_tag", {label: _likely_tag(label) for label in labels})


def _likely_tag(label: str) -> str | int:
    """A model's own marker is masked, a tag in another spelling is respelt, and the rest is outside."""
    if label in ("[CLS]", "[SEP]", "<s>", "</s>"):
        return MASKED
    if found := _PREFIX_FIRST.fullmatch(label) or _PREFIX_LAST.fullmatch(label):
        label = f"{found['prefix'].upper()}-{found['type']}"
    return label if is_tag(label) else OUTSIDE


def no_outside(labels: Counter[str]) -> InputError:
    """The error for labels among which nothing says what is outside every entity."""
    if saved := next(filter(spells_a_container, labels), None):
        return saved_as_text(saved)
    [(usual, _)] = labels.most_common(1)
    outside = next((label for label in labels if label in ("0", "o", "_", "-", "None", "NONE")), usual)
    return InputError(
        f"the labels ({listed(sorted(labels), 5)}) have no O and no prefixes, so they are not tags.",
        f"Say which one stands outside entities, as in {Argument('map_tag', {outside: OUTSIDE})}.",
    )


def is_tag(label: str) -> bool:
    """Whether a label is `O` or has a scheme's prefix."""
    return label == OUTSIDE or _TAG.fullmatch(label) is not None


def with_type(prefix: str, kind: str) -> str:
    """The tag of a prefix and a type that are kept apart, as spaCy's `ent_iob_` and `ent_type_` are."""
    takes_a_type = len(prefix) == 1 and prefix != OUTSIDE
    return f"{prefix}-{kind}" if takes_a_type and kind.strip(" _-") else prefix


def looks_like_tag(label: str) -> bool:
    """Whether a label is a tag in any of the spellings that `usual_spellings` knows."""
    return is_tag(label) or any(pattern.fullmatch(label) for pattern in _OTHER_SPELLINGS)


def usual_spellings(labels: Collection[str | None]) -> dict[str | None, str]:
    """Each label as the usual tag, if all are spelt `PER-B`, all `B_PER` or all `b-PER`. Otherwise nothing.

    >>> usual_spellings(["PER-B", "O"]), usual_spellings(["PER-B", "B-LOC"])
    ({'PER-B': 'B-PER'}, {})
    """
    inside = {label for label in labels if label and label not in (OUTSIDE, "o")}
    if all(map(is_tag, inside)):
        return {}
    for pattern in _OTHER_SPELLINGS:
        parts = {label: found for label in inside if (found := pattern.fullmatch(label))}
        # Without a B or an I among them, `ORG-U` and `ORG-S` may be types.
        if len(parts) == len(inside) and any(found["prefix"] in "BIbi" for found in parts.values()):
            usual: dict[str | None, str] = {"o": OUTSIDE} if "o" in labels else {}
            for label, found in parts.items():
                usual[label] = f"{found['prefix'].upper()}-{found['type']}"
            return usual
    return {}


@lru_cache(maxsize=4096)
def parse(label: str, scheme: str, layout: str | None = None) -> Tag:
    """Take a label apart, or refuse one that the scheme does not have. `layout` only words the remedy."""
    if label == OUTSIDE:
        return EDGE
    if spells_a_container(label):
        raise saved_as_text(label)
    if scheme == BARE and label.strip() and not _MISSPELT.match(label):
        return Tag("I", to_type(label))
    found = _TAG.fullmatch(label)
    if not found:
        raise InputError(
            f"{brief(label)} is not a tag.",
            f"A tag is O, or a prefix and a type such as B-PER. Correct it, pass {likely_mapping([label])}, "
            f"or name another column {where_to_name('tags', layout, 'N')}.",
        )
    written_prefix, kind = found.groups()
    prefix = _SAME_AS.get(written_prefix, written_prefix)
    if prefix not in (_SAME_AS.get(letter, letter) for letter in _PREFIXES[scheme]):
        raise InputError(
            f"{brief(label)} is not a tag of the scheme {scheme}.",
            "Leave the scheme to be detected, "
            f"or name each side's with {Argument('gold_scheme')} and {Argument('pred_scheme')}.",
        )
    return Tag(prefix, to_type(kind))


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
    labels = {label for label in set(chain.from_iterable(sequences)) if label is not None} - {OUTSIDE}
    tags = set(filter(is_tag, labels))
    # Among labels such as `PER`, an `I` or a `B` is a type too.
    are_bare = tags != labels and not any("-" in tag for tag in tags)
    if are_bare and asked in (None, "IO"):
        return BARE
    if asked:
        return asked
    prefixes = {tag[0] for tag in tags}
    for scheme, own_prefixes in (("BILOU", "LU"), ("BMES", "M"), ("BIOES", "ES")):
        if prefixes.intersection(own_prefixes):
            return scheme
    if "B" not in prefixes:
        return "IO"
    return "BIO" if any(map(_opens_with_b, sequences)) else "IOB1"


def _opens_with_b(sequence: Sequence[str | None]) -> bool:
    """Whether a `B` stands where IOB1 has none: anywhere but after an entity of the same type."""
    for before, label in pairwise(chain([OUTSIDE], filter(None, sequence))):
        if label.startswith("B") and (before == OUTSIDE or before[1:] != label[1:]):
            return True
    return False


def decode(labels: Iterable[str | None], scheme: str) -> Entities:
    """The entities of a sequence. Masked positions (None) are passed over.

    >>> decode(["B-PER", "I-PER", "O", "I-LOC"], "BIO")
    Entities(starts=[0, 3], ends=[2, 4], types=['PER', 'LOC'], invalid=[1])
    """
    entities = Entities([], [], [], [])
    starts, ends, types, invalid = entities
    # With a character for each label, a regular expression finds the runs between the `O`s, and a loop
    # over all tokens is spared. Few runs are distinct, so each is decoded once.
    unused_codes = map(chr, count(2))
    codes = defaultdict(unused_codes.__next__, {OUTSIDE: "\0", None: "\1"})
    coded = "".join(map(codes.__getitem__, labels))
    names = list(codes)

    @cache
    def decoded(run: str) -> list[tuple[int, int, str | None, bool]]:
        return list(_entities([names[ord(code)] for code in run], scheme))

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
    before = EDGE
    start = last = 0
    valid = True
    for index, label in enumerate([*labels, OUTSIDE]):
        if label is None:
            continue
        tag = parse(label, scheme)
        if not continues(before, tag):
            if before is not EDGE:
                yield start, last + 1, before.type, valid and closes(scheme, before, tag)
            start = index
            valid = opens(scheme, before, tag)
        before = tag
        last = index


def encode(entities: Iterable[tuple[int, int, str | None]], length: int, scheme: str) -> list[str]:
    """Tags for entities that do not overlap.

    >>> encode([(0, 2, "PER"), (2, 3, "PER")], 4, "BILOU")
    ['B-PER', 'L-PER', 'U-PER', 'O']
    """
    labels = [OUTSIDE] * length
    entities = list(entities)
    starts = {(start, kind) for start, _, kind in entities}
    ends = {(end, kind) for _, end, kind in entities}
    for start, end, kind in entities:
        prefixes = _prefixes(
            scheme, end - start, follows=(start, kind) in ends, precedes=(end, kind) in starts
        )
        labels[start:end] = [f"{prefix}-{kind}" if kind else prefix for prefix in prefixes]
    return labels


def _prefixes(scheme: str, length: int, *, follows: bool, precedes: bool) -> list[str]:
    """An entity's prefixes. `follows` and `precedes` say whether it touches another entity of its type."""
    if scheme in ("BIOES", "BILOU", "BMES"):
        first, inner, last, single = list(_PREFIXES[scheme])
        return [single] if length == 1 else [first, *[inner] * (length - 2), last]
    prefixes = ["I"] * length
    if scheme == "BIO" or (scheme == "IOB1" and follows):
        prefixes[0] = "B"
    elif scheme == "IOE2" or (scheme == "IOE1" and precedes):
        prefixes[-1] = "E"
    return prefixes
