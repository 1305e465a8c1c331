"""Token tables with headers, sentence columns, layers and links."""

import pytest

import nereval
from nereval import InputError
from tests.helpers import counts, extents, notices

NESTED = "1\tBank\tB-ORG\tO\n2\tof\tI-ORG\tO\n3\tOslo\tI-ORG\tI-LOC\n"


def test_layers_are_one_nested_annotation_and_are_repaired_with_a_notice(write):
    corpus = nereval.read(write("f", NESTED), field="tags=3,4")
    assert extents(corpus) == [(0, 3, "ORG"), (2, 3, "LOC")]
    assert corpus.documents[0].tokens == ["Bank", "of", "Oslo"]
    assert extents(nereval.read(write("f", NESTED), field="tags=3,4", scheme="BIO", repair="discard")) == [
        (0, 3, "ORG")
    ]
    assert notices(nereval.read(write("f", NESTED), field="tags=3,4", scheme="BIO")) == {"repaired-tag": 1}


def test_the_flags_for_offsets_do_not_move_layers(write):
    path = write("f", NESTED)
    report = nereval.score(path, path, field="tags=3,4", pred_end="inclusive", pred_offsets="char")
    assert counts(report) == (2, 0, 0)


def test_a_broken_tag_in_a_layer_has_its_line(write):
    with pytest.raises(InputError, match=r"f, line 4: 'X-\?' is not a tag"):
        nereval.read(write("f", NESTED + "4\tx\tO\tX-?\n"), field="tags=3,4")


@pytest.mark.parametrize("outside", ["\t_", "\t-", "\t", ""])
def test_an_entity_takes_its_first_tokens_link(write, outside):
    path = write("f", f"New\tB-LOC\tQ60\nYork\tI-LOC\tQ9\nand\tO{outside}\nBo\tB-PER{outside}\n")
    assert [span.entity_id for span in nereval.read(path, field="entity_id=3")] == ["Q60", None]
    assert '"entity_id": "3"' in nereval.read(path).notices[0].message


def test_columns_by_name(write):
    path = write("f", "nr;Wort;Satz;Klasse;Ziel\n1;Ada;x;B-PER;Q1\n2;Bo;y;I-PER;\n")
    corpus = nereval.read(
        path, field={"tokens": "Wort", "docid": "satz", "tags": "Klasse", "entity_id": "Ziel"}
    )
    assert [(span.docid, span.end, span.entity_id) for span in corpus] == [("x", 1, "Q1"), ("y", 1, None)]


def test_gold_and_prediction_in_one_table(write):
    path = write("f", "sentence_id,y_pred,word,y_true\n1,O,Ada,B-PER\n2,B-PER,Bo,B-PER\n")
    assert counts(nereval.score(path)) == (1, 0, 1)
    assert counts(nereval.score(write("bare", "B-PER B-PER\nO B-LOC\n"))) == (1, 1, 0)


def test_sentences_are_numbered_within_documents(write):
    corpus = nereval.read(write("f", "doc_id,sent_id,token,tag\na,0,Ada,B-PER\nb,0,Bo,I-PER\nb,1,Cy,I-PER\n"))
    assert [document.meta["doc_id"] for document in corpus.documents] == ["a", "b", "b"]
    assert len(corpus) == 3


def test_positions_are_no_sentence_numbers(write):
    corpus = nereval.read(write("f", "1\tHi\tO\n\n1\tAda\tB-PER\n2\tByron\tI-PER\n"))
    assert [document.tokens for document in corpus.documents] == [["Hi"], ["Ada", "Byron"]]


def test_a_sentence_of_tags_a_line(write):
    gold = [["B-PER", "O", "O"], ["O"]]
    assert counts(nereval.score(gold, write("f", "B-PER O B-LOC\nO\n"))) == (1, 1, 0)
    assert counts(nereval.score(gold, write("f", "1 0 0\n0\n"), tag_names="O,B-PER")) == (1, 0, 0)
    with pytest.raises(InputError, match="no prediction"):
        nereval.score(write("f", "B-PER O B-LOC\nO\n"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("sentence,word,tag\n1,a,O\n2,b,B-X\n1,c,O\n", "line 4: sentence '1' comes again"),
        ("word,tag\na,O\nb,O\n,,O\nc,B-X\n", "line 4: the row has 3 cells"),
        ('word,tag\na,O\nb,O\nc,O\nd,O\n",O\ne,B-X\n",O\n', "line 6: .*runs over several rows"),
        ("a/O b/O c/B-X\nd/O e/O\n" * 9 + "f/O g\n", "line 19: .*1 tokens and 2 tags"),
        ("a\tPER-B\nb\tB-LOC\nc\tO\n", "'PER-B' is not a tag"),
        ("word,label\na,0\nb,1\n", "tag_names="),
    ],
    ids=range(6),
)
def test_refusals(write, content, cause):
    with pytest.raises(InputError, match=cause):
        nereval.read(write("f", content))


def word(number, form, misc):
    return f"{number}\t{form}\t_\t_\t_\t_\t_\t_\t_\t{misc}\n"


def test_conllu(write):
    rows = [word("1-2", "vom", "_"), word(1, "von", "_"), word(2, "dem", "_"), word("2.1", "x", "_")]
    path = write(
        "f", "".join(["# sent_id = s1\n", *rows, word(3, "Rhein", "name=B-LOC|Pred=B-ORG|Wiki=Q584")])
    )
    corpus = nereval.read(path)
    assert (extents(corpus), corpus.format, notices(corpus)) == (
        [(2, 3, "LOC")],
        "conllu",
        {"unread-field": 2},
    )
    [span] = nereval.read(path, field={"tags": "pred", "entity_id": "wiki", "docid": "sent_id"})
    assert (span.docid, span.type, span.entity_id) == ("s1", "ORG", "Q584")


@pytest.mark.parametrize(
    ("misc", "cause"),
    [("SpaceAfter=No", "without entity tags"), ("Ent=B-X", '"tags": "Ent"'), ("NE=pf_1", "entity's number")],
)
def test_conllu_without_usual_tags(write, misc, cause):
    with pytest.raises(InputError, match=cause):
        nereval.read(write("f", word(1, "a", misc)))


def test_public_files(data):
    sizes = {"norne.conllu": 125, "dygie.json": 185, "stanza.json": 103, "rasa.json": 12, "webanno.tsv": 10}
    assert {name: len(nereval.read(data / "exports" / name)) for name in sizes} == sizes
    cdr = [data / "bc5cdr" / f"CDR_sample.gold.{form}" for form in ("BioC.xml", "PubTator")]
    assert counts(nereval.score(*cdr, measures="nerd")) == (934, 0, 0)


def test_a_stray_blank_row_does_not_cut_a_numbered_sentence(write):
    path = write("f", "sentence,word,tag\n1,Ada,B-PER\n,,\n1,Byron,I-PER\n2,Hi,O\n")
    assert extents(nereval.read(path)) == [(0, 2, "PER")]


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("B-PER\t0\t3\tAda\nO\t4\t8\tleft\n", {}, [(0, 1, "PER")]),
        ("token,ent_iob_,ent_type_\nAda,B,PER\nleft,O,\n", {}, [(0, 1, "PER")]),
        ("word,tag,utterance\nin,O,1\nRome,LOC,1\nOslo,LOC,2\nis,O,2\n", {}, [(1, 2, "LOC"), (0, 1, "LOC")]),
        ("word,tag\nAda,PER_B\nleft,\nBo,PER_B\n", {"map_tag": "=O"}, [(0, 1, "PER"), (2, 3, "PER")]),
        ('7\tT1\tGENE\t4\t9\t5" x\n', {"field": ["docid=1", "start=4", "end=5", "type=3"]}, [(4, 9, "GENE")]),
    ],
)
def test_further_tables(write, content, options, expected):
    assert extents(nereval.read(write("f", content), **options)) == expected


def test_what_could_be_misread_is_named(write):
    assert (
        '"tags": "3"' in nereval.read(write("f", "北 B LOC\n京 E LOC\n是 S O\n一 O O\n")).notices[0].message
    )
    assert '"type": "4"' in nereval.read(write("f", "d\t0\t3\tPER\n")).notices[0].message
    with pytest.raises(InputError, match="line 3"):
        nereval.read(write("f", "Ada\tB-PER\nloves\tO\n#Rome\tB-LOC\tQ2\n"))


@pytest.mark.parametrize("header", ["word,BERT,label", "word,system,reference"])
def test_a_header_says_which_column_is_gold(write, header):
    assert counts(nereval.score(write("f", f"{header}\nAda,B-PER,B-PER\nin,O,O\nRome,O,B-PER\n"))) == (
        1,
        0,
        1,
    )
