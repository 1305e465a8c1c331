from nereval import Corpus, Document, Span
from nereval.model.corpus import from_corpus, to_corpus
from nereval.model.document import Mention
from nereval.model.span import EXTENT
from nereval.model.span_table import SpanTable


def test_the_first_in_order_stands_for_a_key():
    spans = [Span("d", 0, 3, "PER"), Span("d", 5, 9, "X"), Span("d", 0, 3, "LOC"), Span("d", 0, 3, "ORG")]
    table = SpanTable.of(spans)
    assert table.index(EXTENT) == {("d", 0, 3): 2, ("d", 5, 9): 1}
    assert list(map(sorted, table.repeats(EXTENT))) == [[0, 2, 3]]


def test_fragments_are_a_part_of_the_extent():
    table = SpanTable.of([Span("d", 0, 9), Span("d", 0, 9, fragments=((0, 2), (5, 9)))])
    assert (len(table.index(EXTENT)), table.lengths()) == (2, [9, 6])


def test_a_string_has_no_offsets_and_equals_nothing():
    corpus = Corpus([Span("d", 0, 3)], [Document("d", unlocated=[Mention("Zeus"), Mention("Zeus")])])
    given = from_corpus(corpus)
    assert (given.spans.start, given.spans.unlocated) == ([0, None, None], [1, 2])
    assert len(given.spans.index(EXTENT)) == 3
    assert to_corpus(given) == corpus


def test_a_corpus_takes_and_gives_its_details():
    corpus = Corpus([], [], "c", "char", [], "csv", "BIO", numbered=True)
    corpus.digest = "abc"
    assert (corpus.format, corpus.scheme, corpus.numbered, corpus.digest) == ("csv", "BIO", True, "abc")
    assert not hasattr(corpus, "colour")
