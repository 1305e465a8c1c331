import dataclasses
import pickle

import pytest

from nereval import Corpus

POSITIONAL = {
    "format": "csv",
    "scheme": "BIO",
    "repair": "discard",
    "decoded": True,
    "numbered": True,
    "spans_only": True,
    "inclusive": True,
    "nil_pattern": "NONE",
    "composite_ids": True,
    "digest": "abc",
    "files": {"d": "d.csv"},
    "fields_found": frozenset({"type"}),
    "unread": frozenset({"note"}),
}
BY_NAME = {
    "has_tag_columns": True,
    "own_measure": "link",
    "unordered": True,
    "suspects": ("x",),
    "fields": {"type": "label"},
    "text_digest": "def",
    "unannotated": {"d": [(0, 1)]},
    "content": "ghi",
}


def test_the_positional_arguments_keep_their_order():
    for size in range(len(POSITIONAL)):
        given = dict(list(POSITIONAL.items())[: size + 1])
        assert Corpus([], [], "c", None, [], *given.values()) == Corpus(name="c", **given)


@pytest.mark.parametrize(("name", "value"), (POSITIONAL | BY_NAME).items())
def test_each_detail_is_an_argument_and_an_attribute(name, value):
    assigned = Corpus()
    setattr(assigned, name, value)
    assert getattr(pickle.loads(pickle.dumps(assigned)), name) == value != getattr(Corpus(), name)
    assert assigned == Corpus(**{name: value}) == dataclasses.replace(Corpus(), **{name: value})


def test_a_misspelt_detail_is_refused():
    with pytest.raises(AttributeError, match="nubmered"):
        Corpus(nubmered=True)
