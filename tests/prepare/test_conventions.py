"""Units, ids and tags as real files have them."""

import pytest

import nereval
from nereval import InputError
from tests.helpers import counts, notices

TOKENS = ["🎉", "Ada", "Byron", "left"]
GOLD = [{"tokens": TOKENS, "tags": ["O", "B-PER", "I-PER", "O"]}]


@pytest.mark.parametrize(
    ("start", "end", "unit"), [(2, 11, "char"), (3, 12, "utf16"), (5, 14, "byte"), (1, 3, "token")]
)
def test_the_unit_is_that_under_which_the_texts_are_found(start, end, unit):
    result = nereval.score(
        GOLD, [{"docid": 0, "start": start, "end": end, "type": "PER", "text": "Ada Byron"}]
    )
    assert (counts(result), result.inputs[1].unit) == ((1, 0, 0), unit)
    assert ("assumed-unit" in notices(result)) == (unit != "char")


def test_offsets_beside_tokens_count_tokens_unless_they_are_whole_tokens_as_characters():
    for spans, unit in (([[1, 3, "PER"]], "token"), ([[0, 1, "PER"]], "char"), ([[2, 5, "PER"]], "char")):
        run = [{"text": " ".join(TOKENS), "tokens": TOKENS, "spans": spans}]
        assert nereval.score(GOLD, run).inputs[1].unit == unit


def test_check_names_the_unit_that_fits_the_words():
    documents = [{"id": n, "text": "🎉 Ada left", "spans": [[3, 6, "PER"]]} for n in range(3)]
    assert notices(nereval.check(documents))["likely-offset-unit"] == 3
    assert "likely-offset-unit" not in notices(nereval.check(documents, gold_offsets="utf16"))


def test_document_ids_are_trimmed_and_normalised():
    assert counts(nereval.score([("é", 0, 3, "X")], [(" e\u0301 ", 0, 3, "X")])) == (1, 0, 0)


@pytest.mark.parametrize("swap", [False, True])
def test_ids_from_a_float_column(swap):
    sides = [("7", 0, 3, "X", "70")], [("7.0", 0, 3, "X", "70.0")]
    result = nereval.score(*(sides[::-1] if swap else sides), measures="link")
    assert (counts(result), notices(result)) == ((1, 0, 0), {"realigned": 2})


@pytest.mark.parametrize("column", ["docid", "entity_id"])
@pytest.mark.parametrize(
    ("gold", "run", "expected", "said"),
    [
        ("1 2 2", "1 2 2.0", (3, 0, 0), {"realigned": 1}),
        ("1 2.0 3.0", "1 2 3", (3, 0, 0), {"realigned": 2}),
        ("250.0 250", "250 250", (1, 1, 1), {"likely-id-mismatch": 1}),
        ("250 401 250.1", "250.0 401 250.1", (2, 1, 1), {}),
        ("1.0 2.0", "1.0 2.0", (2, 0, 0), {}),
    ],
)
def test_only_some_ids_end_in_point_zero(write, column, gold, run, expected, said):
    def spans(name, ids):
        base = {"docid": "d", "type": "X", "entity_id": "Q1"}
        return write(name, [base | {"start": n, "end": n + 1, column: i} for n, i in enumerate(ids.split())])

    files = spans("gold.jsonl", gold), spans("run.jsonl", run)
    result = nereval.score(*files, measures="link", engine="python")
    about_ids = {code: n for code, n in notices(result).items() if not code.endswith("-document")}
    assert (counts(result), about_ids) == (expected, said)
    pytest.importorskip("duckdb")
    if said:
        with pytest.raises(InputError, match="with and without"):
            nereval.score(*files, measures="link", engine="duckdb")
    else:
        assert counts(nereval.score(*files, measures="link", engine="duckdb")) == expected


def test_annotators_whose_ids_are_from_float_columns():
    def spans(*ids):
        return [(number, 0, 3, "X", number) for number in ids]

    people = {"a": spans("1.0"), "b": spans("1", "7"), "c": spans("1.0", "7.0")}
    result = nereval.agree(people, measures="link")
    assert sorted(pair.f1 for pair in result.pairs) == pytest.approx([2 / 3, 2 / 3, 1])
    assert "realigned" in notices(result)
    assert len(nereval.merge(people).spans) == 2


def test_short_sentences_of_numbers_are_labels_where_tokens_are_scored():
    assert nereval.score_tokens([[0, 1, 2], [1, 1, 0]], [[0, 1, 1], [1, 0, 0]]).accuracy == 4 / 6
    assert nereval.score_tokens([["PER", -100, "O", "O"]], [["PER", "O", "O", "PER"]]).accuracy == 2 / 3
    assert nereval.score_tokens([(0, 0, 3)], [(0, 0, 7)], texts=["Ada Lee sang on"]).accuracy == 3 / 4


def test_a_corpus_names_its_places(write):
    path = write("f.jsonl", [{"id": "a", "spans": []}, {"id": "b", "spans": [[0, 3, "X"]]}])
    corpus = nereval.read(path)
    assert (corpus.file_of("b"), corpus.place("b", 2)) == (str(path), "line 2, document 'b'")
    assert corpus.place_of(corpus.spans[0]) == "line 2, document 'b', 0-3"


def test_a_spans_own_document_wins():
    spans = [{"docid": "a", "span": [0, 3], "type": "X"}, {"docid": "b", "span": [5, 9], "type": "X"}]
    for container in ({"entities": spans}, {"id": "batch", "entities": spans}):
        assert [span.docid for span in nereval.read([container])] == ["a", "b"]


def test_a_field_is_taken_only_at_its_level():
    [span] = nereval.read([{"id": 1, "spans": [{"span": [0, 4], "id": "Q90"}]}], field="entity_id=id")
    assert (span.docid, span.entity_id) == ("1", "Q90")
    [span] = nereval.read([{"id": 1, "spans": [{"span": [0, 4], "id": 55}]}], field="docid=id")
    assert span.docid == "1"


def test_labels_without_an_outside_are_not_tags():
    with pytest.raises(InputError, match=r'map_tag={"0": "O"}'):
        nereval.score([["PER", "0"]], [["PER", "0"]])
    with pytest.raises(InputError, match="no O"):
        nereval.compute_metrics(["LABEL_0", "LABEL_1"])(([[0, 0]], [[0, 1]]))
    assert nereval.score_tokens(["cat", "dog"], ["cat", "cat"]).accuracy == 0.5
    assert nereval.score_tokens([["NN", "VB"]], [["NN", "NN"]]).accuracy == 0.5


def test_a_prefixed_tag_never_becomes_a_type():
    with pytest.raises(InputError, match="is not a tag"):
        nereval.read([["B-PER", "X", "O"]], scheme="IO")


def test_only_inside_tags_take_golds_scheme_under_discard():
    assert counts(nereval.score([["B-X", "O"]], [["I-X", "O"]], repair="discard")) == (0, 0, 1)
    assert counts(nereval.score([["I-X", "O"]], [["I-X", "O"]], repair="discard")) == (1, 0, 0)


def test_a_header_and_a_sentence_number(write):
    corpus = nereval.read(write("f", "0\tin\tO\n0\tParis\tI-LOC\n1\tRome\tI-LOC\n1\tfell\tO\n"))
    assert [(span.docid, span.start) for span in corpus] == [("0", 1), ("1", 0)]
    assert nereval.read(write("g", "TOKEN\tNE\nAda\tB-pers\n")).documents[0].tokens == ["Ada"]


def test_a_word_index_that_repeats_is_no_sentence_number(write):
    sentence = "1\tA\tB-X\n1\t##da\tI-X\n2\tKing\tI-X\n2\t##s\tI-X\n\n"
    assert [(span.start, span.end) for span in nereval.read(write("f", sentence * 2))] == [(0, 4)] * 2


@pytest.mark.parametrize("header", ["NEL-LIT TOKEN NE-COARSE-LIT", "nel_lit token ne_coarse_lit"])
def test_hipe_columns_are_found_by_name(write, header):
    rows = [header, "# hipe2022:document_id = d", "Q1 Ada B-pers", "_ sang O"]
    text = "".join(f"{row}\n" if row[0] == "#" else row.replace(" ", "\t") + "\n" for row in rows)
    corpus = nereval.read(write("run.tsv", text))
    assert corpus.spans == [nereval.Span("d", 0, 1, "pers", "Q1")]
    assert corpus.documents[0].tokens == ["Ada", "sang"]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("TOKEN|NE-COARSE-LIT|my note|NEL-LIT|MISC", "Ada|B-pers|x|Q1|_"),
        ("|TOKEN|NE-COARSE-LIT|NEL-LIT", "0|Ada|B-pers|Q1"),
        ("Token|Ne Coarse Lit|Nel Lit|", "Ada|B-pers|Q1|"),
    ],
)
def test_a_hipe_column_name_with_spaces_or_none_moves_no_other(write, header, row):
    text = f"{header}\n# hipe2022:document_id = d\n{row}\n".replace("|", "\t")
    assert nereval.read(write("run.tsv", text)).spans == [nereval.Span("d", 0, 1, "pers", "Q1")]


def test_hipe_tokens_that_start_with_a_hash_are_left_out_in_any_column(write):
    corpus = nereval.read(write("run.tsv", "NE-COARSE-LIT\tTOKEN\nO\t#\nB-loc\tOslo\n"))
    assert (corpus.documents[0].tokens, notices(corpus)) == (["Oslo"], {"skipped-record": 1})


def hipe(name, first, second):
    header = f"TOKEN\tNE-COARSE-LIT\tNEL-LIT\t{name}\n# document_id = d\t\t\t\n"
    return f"{header}Rom\tB-loc\tQ2\t{first}\nist\tO\t\t{second}\n"


@pytest.mark.parametrize(
    ("column", "remedy", "fields", "span"),
    [
        (("EL_PRED", "Q1|Q2", ""), "entity_id", {"entity_id": "EL_PRED"}, (0, 1, "Q1")),
        (("NEL-LIT", "Q1", "_"), '"4"', {"entity_id": "4"}, (0, 1, "Q1")),
        (("pred", "B-loc", "I-loc"), "tags", {"tags": "pred"}, (0, 2, "Q2")),
        (("confidence", "0.9", "0.8"), "remove it", None, None),
        (("EL_PRED", "_", "_"), "remove it", None, None),
    ],
)
def test_a_column_that_is_added_to_a_hipe_file_is_named(write, column, remedy, fields, span):
    run = write("run.tsv", hipe(*column))
    [found] = nereval.score(write("gold.tsv", hipe("MISC", "_", "")), run).notices
    assert (found.code, remedy in found.message) == ("unread-field", True)
    if fields:
        corpus = nereval.read(run, field=fields)
        assert ([(one.start, one.end, one.entity_id) for one in corpus], notices(corpus)) == ([span], {})


def test_a_title_above_a_hipe_header_is_shown(write):
    with pytest.raises(InputError, match="line 1: the header, 'My run', has no"):
        nereval.read(write("run.tsv", "My run\n" + hipe("MISC", "_", "_")))


def test_the_last_cell_of_a_hipe_row_may_be_empty(write):
    rows = "TOKEN\tNE-COARSE-LIT\tNEL-LIT\nRom\tB-loc\tQ1\n#x\tO\t\nist\tO\t\n"
    corpus = nereval.read(write("run.tsv", rows))
    assert (corpus.documents[0].tokens, notices(corpus)) == (["Rom", "ist"], {"skipped-record": 1})


@pytest.mark.parametrize("start", ["-DOCSTART- -X- O O", "-DOCSTART- -X- -X- O", "-DOCSTART- O"])
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize("rows", ["Ada\tB-PER\nleft\tO\n", "Ada\tNNP\tB-PER\nleft\tVBD\tO\n"])
def test_docstart_may_have_spaces_among_rows_with_tabs(write, start, gap, rows):
    corpus = nereval.read(write("f", f"{start}{gap}{rows}\n" * 2))
    assert ([document.tokens for document in corpus.documents], len(corpus)) == ([["Ada", "left"]] * 2, 2)


def test_a_tagged_hashtag_with_a_space_is_no_comment(write):
    with pytest.raises(InputError, match="3 column"):
        nereval.read(write("f", "Ada B-PER\nleft O\n\n# 1 B-ORG\nwon O\n"))
    assert len(nereval.read(write("f", "# first: B-PER\nAda B-PER\nleft O\n")).spans) == 1


def test_files_with_byte_order_marks_that_were_joined(write):
    part = "\ufeff-DOCSTART- O\n\nAda B-PER\n\n"
    assert [document.tokens for document in nereval.read(write("f", part * 2)).documents] == [["Ada"]] * 2


def test_spans_under_other_sentence_breaks_are_cut_as_their_tags_are():
    gold = [
        {"tokens": ["Ada", "met"], "tags": ["B-PER", "O"]},
        {"tokens": ["Bo", "Li"], "tags": ["B-PER"] * 2},
    ]
    tokens = ["Ada", "met", "Bo", "Li"]
    tagged = [{"tokens": tokens, "tags": ["B-PER", "B-PER", "I-PER", "B-PER"]}]
    spans = [{"tokens": tokens, "offsets": "token", "spans": [[0, 1, "PER"], [1, 3, "PER"], [3, 4, "PER"]]}]
    for run in (tagged, spans):
        found = nereval.score(gold, run)
        assert (counts(found), notices(found)["realigned"]) == ((3, 1, 0), 2)


def test_a_span_past_its_tokens_is_not_cut_at_other_sentence_breaks():
    gold = [{"tokens": ["Ada"], "tags": ["B-PER"]}, {"tokens": ["sang"], "tags": ["O"]}]
    run = [{"tokens": ["Ada", "sang"], "offsets": "token", "spans": [[0, 3, "PER"]]}]
    with pytest.raises(nereval.InputError, match="as many tokens, with other breaks"):
        nereval.score(gold, run)
