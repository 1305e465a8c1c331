"""CSV, TweetNERD, neleval and Parquet."""

import duckdb
import pytest

import nereval
from nereval import InputError, Span
from tests.helpers import counts, notices

HEADER = "tweet_id\tphrase\tstart\tend\tentityId\tscore\n"


@pytest.mark.parametrize(
    "text",
    [
        "docid,start,end,type\n007,0,3,PER\n",
        "Title;;;\n;;;\nDoc ID;Start;End;Label;score\n007;0;3,0;PER;0,5\n;;;;\n",
        '"docid" | "start" | "end" | "type"\n007 | 0 | 3 | PER\n'.replace('" |', '"|'),
        "docid start end type\n007 0 3 PER\n",
        ',docid,start,end,type,text\n0,007,0,3,PER,"a,\nb"\n',
        "doc\tbegin\tend\ttag\n007\t0\t3\tPER\ndoc\tbegin\tend\ttag\n",
    ],
)
def test_csv_layouts(write, text):
    assert nereval.read(write("f", text)).spans == [Span("007", 0, 3, "PER")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("docid,start,end,type\nd,0,3,PER\nd,5,9", "line 3: the row has 3 cells"),
        ("docid,start,end,type\nd,0,3,PER,x\n", "line 2: the row has 5 cells"),
        ('docid,start,end,type\nd,0,3,"PER\n', "line 2: the row's quoting"),
        ('docid,text,start,end\nd,"Dune,0,5\ne,Arrakis",9,17\n', "line 2: the row's quoting"),
        ("docid,start,end,type\nd,,3,PER\n", "line 2: start is missing"),
        ("docid,start,end,type,Type\nd,0,3,A,B\n", "two columns"),
        ("docid,start,end\nd,0,3\nTotal,0,3\n", "line 3: the last row is a total"),
        (HEADER + "1\tAda\t0\t3\tQ1\t3\n2\tBo\t0\t2\tQ", "line 3"),
        (HEADER + "1.45719E+18\tAda\t0\t3\tQ1\t3\n", "line 2.*rounded"),
        ("d\t0\t2\tQ1\t1.0\tPER\nd\t4\t6\tQ", "line 2"),
    ],
)
def test_errors(write, text, cause):
    with pytest.raises(InputError, match=cause):
        nereval.read(write("f", text))


def test_a_table_of_texts_is_read_to_the_letter(write):
    spans = [(7, 1, 4, "X")]
    assert nereval.score(spans, spans, texts=write("t", "docid,text\n7, Ada sang\n")).notices == []
    with pytest.raises(InputError, match="line 2: the row's quoting"):
        nereval.score(spans, spans, texts=write("t", 'docid\ttext\n6\t"Dune\n7\t Ada"\n'))


def test_tweetnerd_as_released(write):
    rows = (
        '1300000000000000001\t"Dune\t0\t6\tNOT '
        "FOUND\t2\n1300000000000000002\tNO_PHRASE\t-1\t-1\tNO_ENTITY\t-1\n"
    )
    corpus = nereval.read(write("f", HEADER + rows))
    [span] = corpus.spans
    assert (span.text, span.votes, span.score, corpus.unit, len(corpus.documents)) == (
        '"Dune',
        2,
        None,
        "utf16",
        2,
    )


def test_tweetnerd_from_a_spreadsheet_is_still_tweetnerd(write):
    corpus = nereval.read(
        write("f", HEADER.replace("\t", ";") + '1;"a;b";0;3;Q1;3.0\n2;NO_PHRASE;-1;-1;NO_ENTITY;-1\n')
    )
    assert (corpus.format, corpus.spans[0].votes) == ("tweetnerd", 3)


def test_a_run_in_tweetnerds_layout_has_confidences(write):
    gold, run = (write(name, f"{HEADER}1\tAda\t0\t3\tQ1\t{last}\n") for name, last in (("g", 3), ("p", 0.4)))
    assert counts(nereval.score(gold, run, min_score=0.5)) == (0, 0, 1)


def test_neleval(write):
    run = write("f", "d\t3\t3\tQ1\t0.2\tLOC\tQ2\t0.9\tORG\nd\t5\t6\tNILE\t1.0\tLOC\t\n")
    first = nereval.read(run).spans[0]
    assert (first, first.candidates) == (Span("d", 3, 4, "ORG", "Q2"), ("Q2", "Q1"))
    assert counts(nereval.score([("d", 5, 7, "LOC", "NIL")], run, measures="strong_nil_match")) == (1, 0, 0)


def test_parquet_rows_are_spans_or_documents(tmp_path):
    spans, tagged = tmp_path / "a[1].parquet", tmp_path / "b"
    duckdb.sql("SELECT 0 AS docid, 0 AS start, 1 AS \"end\", 'PER' AS label, now() AS at").write_parquet(
        str(spans)
    )
    duckdb.sql("SELECT ['Ada'] AS tokens, ['B-PER'] AS ner_tags").write_parquet(str(tagged))
    report = nereval.score(tagged, spans)
    assert (counts(report), notices(report)) == ((1, 0, 0), {"assumed-unit": 1})
    tagged.write_bytes(tagged.read_bytes()[:-20])
    with pytest.raises(InputError, match="cut off"):
        nereval.read(tagged)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ('id,sentence,who\n1,"Ada left, and so did Bo, too",Ada\n2,Bo came to us,Bo\n', "a table"),
        ('id;the sentence\n1;"Ada left us all\nand so did Bo"\n2;Bo came to us\n', "a table"),
        ("id,sentence\n1,Ada left, and so did Bo\n2,Bo came to us\n", "a table"),
        ("Well, Ada left\nAnd so, at last, did Bo and all of us\n", "prose"),
    ],
)
def test_a_table_with_a_header_is_not_called_prose(write, text, kind):
    with pytest.raises(nereval.InputError, match=f"looks like {kind}"):
        nereval.read(write("a.csv", text))


def test_tweetnerd_without_phrases_is_sent_to_its_format(write):
    path = write("a.tsv", "tweet_id\tstart\tend\tentityId\tscore\n1\t0\t3\tQ1\t3\n2\t-1\t-1\tNO_ENTITY\t-1\n")
    with pytest.raises(nereval.InputError, match=r'(?s)line 3: .*format="tweetnerd"'):
        nereval.read(path)
    corpus = nereval.read(path, input_format="tweetnerd")
    assert ([(one.entity_id, one.votes) for one in corpus], len(corpus.documents)) == ([("Q1", 3)], 2)


def test_a_file_for_each_annotator_is_sent_to_merge(write):
    record = [{"id": 1, "text": "Ada left", "label": [[0, 3, "PER"]]}]
    files = [write(f"{name}.jsonl", record) for name in ("al", "bo")]
    with pytest.raises(nereval.InputError, match="merge"):
        nereval.score(files[0].parent, record)
    with pytest.raises(nereval.InputError, match="seeds"):
        nereval.score(record, files[0].parent)
    assert len(nereval.merge(files).corpus) == 1
