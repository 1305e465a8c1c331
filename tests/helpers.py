"""What many tests share."""

import os
from pathlib import Path

import pytest
from hypothesis import strategies as st

from nereval import Span

ROOT = Path(__file__).parent.parent
FIXTURES = ROOT / "fixtures"
DATA = Path(os.environ.get("NEREVAL_DATA", ROOT.parent / "shared" / "data"))


def need(present, what):
    """Skip without something optional, except in CI, which must have it all."""
    if not present:
        (pytest.fail if os.environ.get("NEREVAL_REQUIRE_ALL") else pytest.skip)(f"{what} is absent")


def library(name):
    try:
        return __import__(name, fromlist=["_"])
    except ImportError:
        need(False, name)


def counts(score):
    score = getattr(score, "micro", score)
    return score.tp, score.fp, score.fn


def notices(result):
    found = {}
    for notice in result.notices:
        found[notice.code] = found.get(notice.code, 0) + notice.count
    return found


def extents(corpus):
    return [(span.start, span.end, span.type) for span in corpus.spans]


def conll(*sentences):
    """`conll("Ada/B-PER sang")` is a tag file of one sentence."""
    rows = ([word.partition("/") for word in sentence.split()] for sentence in sentences)
    return "\n".join("".join(f"{token}\t{tag or 'O'}\n" for token, _, tag in row) for row in rows)


@st.composite
def spans(draw, docids="abc"):
    start = draw(st.integers(0, 9))
    return Span(
        draw(st.sampled_from(docids)),
        start,
        start + draw(st.integers(1, 4)),
        draw(st.sampled_from(["PER", "LOC"])),
        draw(st.sampled_from(["Q1", "Q2", "NIL"])),
    )


@st.composite
def entities(draw, length=8):
    """Entities that do not overlap, in a sentence of that length."""
    found, position = [], 0
    while (start := position + draw(st.integers(0, 2))) < length:
        position = min(length, start + draw(st.integers(1, 3)))
        found.append((start, position, draw(st.sampled_from(["PER", "LOC"]))))
    return found
