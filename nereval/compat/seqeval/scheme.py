"""Tag schemes as classes of tokens, and the entities that strict mode finds with them.

The six schemes take their patterns from the rules of `nereval.tags`. A subclass may state its own.

>>> Tokens(["B-PER", "I-PER", "O", "I-LOC"], IOB2, sent_id=0).entities
[(0, PER, 0, 2)]
"""

import enum
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import chain, product
from typing import ClassVar

from nereval import tags
from nereval.model.problems import InputError, brief, listed

__all__ = [
    "BILOU",
    "IOB1",
    "IOB2",
    "IOBES",
    "IOE1",
    "IOE2",
    "Entities",
    "Entity",
    "Prefix",
    "Prefixes",
    "Tag",
    "Token",
    "Tokens",
    "auto_detect",
]

UNTYPED = "_"
"""The type of an entity whose tags have none."""


class Prefix(enum.Flag):
    """The letter of a tag, or a set of letters."""

    I = 1  # noqa: E741
    O = 2  # noqa: E741
    B = 4
    E = 8
    S = 16
    U = 32
    L = 64
    ANY = 127


class Tag(enum.Flag):
    """Whether two neighbours have the same type."""

    SAME = 1
    DIFF = 2
    ANY = 3


Prefixes = dict(Prefix.__members__)
Pattern = tuple[Prefix, Prefix, Tag]
"""The letter before, the token's own letter, and how their types compare."""


class _NotATagError(InputError, KeyError):
    """It is also the `KeyError` that callers of seqeval catch."""


@dataclass(unsafe_hash=True, repr=False)
class Entity:
    """An entity in a sentence. Its end is exclusive."""

    sent_id: int | None
    start: int
    end: int
    tag: str

    def to_tuple(self) -> tuple[int | None, str, int, int]:
        """The sentence, type, start and end."""
        return self.sent_id, self.tag, self.start, self.end

    def __repr__(self) -> str:
        return f"({', '.join(map(str, self.to_tuple()))})"


class Token:
    """A tag taken apart into its letter (`prefix`) and its type (`tag`)."""

    allowed_prefix: ClassVar[Prefix] = Prefix.ANY
    start_patterns: ClassVar[Collection[Pattern]] = ()
    inside_patterns: ClassVar[Collection[Pattern]] = ()
    end_patterns: ClassVar[Collection[Pattern]] = ()

    def __init__(self, token: str, suffix: bool = False, delimiter: str = "-") -> None:
        text = token if isinstance(token, str) else ""
        letter, rest = (text[-1:], text[:-1]) if suffix else (text[:1], text[1:])
        delimited = rest.endswith(delimiter) if suffix else rest.startswith(delimiter)
        if letter not in Prefixes or (rest and not delimited):
            example = f"PER{delimiter}B" if suffix else f"B{delimiter}PER"
            raise _NotATagError(
                f"{brief(token)} is not a tag.",
                f"A tag is O, or such as {example}. For another spelling, pass suffix or delimiter.",
            )
        self.token = token
        self.prefix = Prefixes[letter]
        self.tag = rest.strip(delimiter) or UNTYPED

    def __repr__(self) -> str:
        return self.token

    def is_valid(self) -> bool:
        """True if the scheme has this token's letter. Otherwise an error."""
        if self.prefix not in self.allowed_prefix:
            raise InputError(
                f"{brief(self.token)} is not a tag of the scheme {type(self).__name__}.",
                f"Its letters are {listed(letter.name for letter in self.allowed_prefix)}.",
            )
        return True

    def is_start(self, prev: "Token") -> bool:
        """Whether an entity opens validly here."""
        return self.check_patterns(prev, self.start_patterns)

    def is_inside(self, prev: "Token") -> bool:
        """Whether this token continues the entity of `prev`."""
        return self.check_patterns(prev, self.inside_patterns)

    def is_end(self, prev: "Token") -> bool:
        """Whether an entity closes validly with `prev`."""
        return self.check_patterns(prev, self.end_patterns)

    def check_tag(self, prev: "Token", cond: Tag) -> bool:
        """Whether the two types compare as `cond` asks."""
        return (Tag.SAME if prev.tag == self.tag else Tag.DIFF) in cond

    def check_patterns(self, prev: "Token", patterns: Iterable[Pattern]) -> bool:
        """Whether one of the patterns describes `prev` and this token."""
        return any(
            self.prefix in own and prev.prefix in before and self.check_tag(prev, types)
            for before, own, types in patterns
        )


def _rules(letters: str, scheme: str) -> tuple[Prefix, set[Pattern], set[Pattern], set[Pattern]]:
    """A scheme's letters, and its patterns for start, inside and end."""
    start, inside, end = set[Pattern](), set[Pattern](), set[Pattern]()
    for first, second, types in product(letters, letters, (Tag.SAME, Tag.DIFF)):
        before = tags.parse(first, scheme)._replace(type="X")
        own = tags.parse(second, scheme)._replace(type="X" if types is Tag.SAME else "Y")
        pattern = Prefixes[first], Prefixes[second], types
        if tags.continues(before, own):
            inside.add(pattern)
            continue
        if second != tags.OUTSIDE and tags.opens(scheme, before, own):
            start.add(pattern)
        if first != tags.OUTSIDE and tags.closes(scheme, before, own):
            end.add(pattern)
    return Prefix(sum(Prefixes[letter].value for letter in letters)), start, inside, end


class IOB1(Token):
    """`B-` only separates neighbours of one type."""

    allowed_prefix, start_patterns, inside_patterns, end_patterns = _rules("IOB", "IOB1")


class IOB2(Token):
    """Every entity opens with `B-`."""

    allowed_prefix, start_patterns, inside_patterns, end_patterns = _rules("IOB", "BIO")


class IOE1(Token):
    """`E-` only separates neighbours of one type."""

    allowed_prefix, start_patterns, inside_patterns, end_patterns = _rules("IOE", "IOE1")


class IOE2(Token):
    """Every entity closes with `E-`."""

    allowed_prefix, start_patterns, inside_patterns, end_patterns = _rules("IOE", "IOE2")


class IOBES(Token):
    """`B-`, `I-`, `E-`, and `S-` for a single token."""

    allowed_prefix, start_patterns, inside_patterns, end_patterns = _rules("IOBES", "BIOES")


class BILOU(Token):
    """`B-`, `I-`, `L-`, and `U-` for a single token."""

    allowed_prefix, start_patterns, inside_patterns, end_patterns = _rules("BILOU", "BILOU")


SCHEMES = {scheme.__name__: scheme for scheme in (IOB1, IOB2, IOE1, IOE2, IOBES, BILOU)}


class Tokens:
    """A sentence's tags under a scheme."""

    def __init__(
        self,
        tokens: Iterable[str],
        scheme: type[Token],
        suffix: bool = False,
        delimiter: str = "-",
        sent_id: int | None = None,
    ) -> None:
        if isinstance(tokens, str):
            raise TypeError(f"A sentence is a list of tags, not the string {brief(tokens)}.")
        if not isinstance(scheme, type) or scheme is Token:
            raise TypeError(f"The scheme is a class such as IOB2, not {brief(scheme)}.")
        self.sent_id = sent_id
        self.tokens = [scheme(token, suffix=suffix, delimiter=delimiter) for token in tokens]
        self.outside_token = scheme(tags.OUTSIDE, suffix=suffix, delimiter=delimiter)
        self.extended_tokens = [*self.tokens, self.outside_token]

    @property
    def entities(self) -> list[Entity]:
        """The entities that open and close as the scheme asks."""
        found = []
        start = None
        before = self.outside_token
        for index, token in enumerate(self.extended_tokens):
            token.is_valid()
            if start is not None and not token.is_inside(before):
                if token.is_end(before):
                    found.append(Entity(self.sent_id, start, index, self.tokens[start].tag))
                start = None
            if start is None and token.is_start(before):
                start = index
            before = token
        return found


class Entities:
    """The valid entities of several sentences: `entities` has a list for each."""

    def __init__(
        self,
        sequences: Iterable[Iterable[str]],
        scheme: type[Token],
        suffix: bool = False,
        delimiter: str = "-",
    ) -> None:
        self.entities = [
            Tokens(sentence, scheme, suffix, delimiter, number).entities
            for number, sentence in enumerate(sequences)
        ]

    def filter(self, tag_name: str) -> set[Entity]:
        """The entities of one type."""
        return {found for sentence in self.entities for found in sentence if found.tag == tag_name}

    @property
    def unique_tags(self) -> set[str]:
        """The types that occur."""
        return {found.tag for sentence in self.entities for found in sentence}


def auto_detect(
    sequences: Iterable[Iterable[str]], suffix: bool = False, delimiter: str = "-"
) -> type[Token]:
    """IOB2, IOE2, IOBES or BILOU, by the letters that occur."""
    labels = set(chain.from_iterable(sequences))
    letters = {str(Token(label, suffix, delimiter).prefix.name) for label in labels} - {tags.OUTSIDE}
    for scheme, needed, single in ((IOB2, "B", ""), (IOE2, "E", ""), (IOBES, "BE", "S"), (BILOU, "BL", "U")):
        has_no_others = letters <= {"I", *needed, single}
        if letters == {single} or (letters.issuperset(needed) and has_no_others):
            return scheme
    raise InputError(
        f"the letters of the tags ({listed(sorted({*letters, tags.OUTSIDE}))}) do not show their scheme.",
        "Name it, as in scheme=IOB1.",
    )
