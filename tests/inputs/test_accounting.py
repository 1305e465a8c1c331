"""Everything in an input is read, harmless or named."""

import pytest

import nereval
from nereval import InputError
from tests.helpers import conll, counts, library, notices

TEXT = {"id": "a", "text": "Ada left London"}
SPANS = [[0, 3, "PER"], [9, 15, "LOC"]]
GOLD = [TEXT | {"spans": SPANS}]
ANSWERS = [
    {"prediction": "I cannot help."},
    {"modelOutput": ""},
    {"found": {"ORG": ["left"]}},
    {"found": {"left": "ORG"}},
    {"names": ["left"]},
    {"ORG": ["left"]},
    {"raw": 'Sure: ```json\n[{"name": "left", "category": "ORG"}]\n```'},
    {"raw": "[('left', 'ORG')]"},
    {"raw": "Ada <ORG>left</ORG> London"},
    {"raw": "Ada [left](ORG) London"},
    {"raw": "O B-ORG O"},
    {"meta": {"raw": '{"ORG": ["left"]}'}},
    {"steps": [{"content": '{"ORG": ["left"]}'}]},
]


@pytest.mark.parametrize("answer", ANSWERS, ids=str)
def test_an_unread_answer_is_named_or_refused(answer):
    [key] = answer
    for read in ({}, {"entities": []}, {"entities": SPANS}):
        with pytest.raises(InputError, match=key):
            nereval.score(GOLD, [TEXT | read | answer])
    result = nereval.score(GOLD, [TEXT | {"entities": SPANS[:1]} | answer])
    assert (counts(result), notices(result)) == ((1, 0, 1), {"unread-field": 1})
    assert result.inputs[1].unread[0].startswith(key)
    settled = nereval.score(GOLD, [TEXT | {"entities": SPANS} | answer], pred_field="spans=entities")
    assert (counts(settled), settled.notices) == ((2, 0, 0), [])


@pytest.mark.parametrize(
    "reply", ['{"PER": ["Ada"], "LOC": ["London"]}', "<PER>Ada</PER> left <LOC>London</LOC>"]
)
def test_a_perfect_run_whose_reply_agrees_is_scored(reply):
    assert counts(nereval.score(GOLD, [TEXT | {"entities": SPANS, "response": reply}])) == (2, 0, 0)


def test_metadata_is_quiet():
    metadata = {
        "model": "m-7b",
        "response_time": 0.4,
        "completion_tokens": 12,
        "prompt": 'Answer as {"PER": ["Ada"]}',
        "keywords": ["London"],
        "labels": ["travel"],
        "html": "<b>Ada</b> [left](http://example.org)",
        "settings": '{"temperature": 0}',
        "usage": {"total": 3, "tier": "FREE"},
        "tokens": ["Ada", "left", "London"],
        "pos_tags": [1, 2, 1],
        "Comments": [],
    }
    result = nereval.score(GOLD, [GOLD[0] | metadata])
    assert (counts(result), result.notices) == ((2, 0, 0), [])


def test_a_span_table_with_gold_and_the_answer_side_by_side(write):
    run = write("run.csv", "docid,start,end,label,pred_label\na,0,3,PER,LOC\na,9,15,LOC,LOC\n")
    with pytest.raises(InputError, match=r'pred_field={"type": "pred_label"'):
        nereval.score(GOLD, run)
    assert counts(nereval.score(GOLD, run, pred_field="type=pred_label")) == (1, 1, 1)


def test_further_columns_of_a_tag_file(write):
    links = write("links", "Paris\tB-LOC\tQ90\nfell\tO\t_\n")
    assert nereval.score(links, links).inputs[0].unread == ["column 3"]
    gold, run = write("gold", "Ada\tPER\nleft\tO\n"), write("run", "Ada\tO\tPER\nleft\tPER\tO\n")
    with pytest.raises(InputError, match=r'pred_field={"tags": "2"'):
        nereval.score(gold, run)


def test_a_result_says_how_it_was_read(write, cli):
    gold, run = (
        write("gold", conll("Ada/B-PER left London/B-LOC")),
        write("run", [{"id": 0, "ents": [[0, 1, "PER"]]}]),
    )
    first, second = nereval.score(gold, run).inputs
    assert (first.role, first.format, first.documents, first.spans, first.unit) == (
        "gold",
        "conll",
        1,
        2,
        "token",
    )
    assert (second.fields, second.unit) == ({"docid": "id", "spans": "ents"}, "token")
    assert "docid=id spans=ents" in " ".join(cli("score", gold, run).out.split())
    assert nereval.check(gold).files[0].first_spans == ["[Ada](PER) left London", "Ada left [London](LOC)"]


@pytest.mark.parametrize(
    "options", [{"map_type": "PERSON=PER"}, {"ignore_type": "PER,LOC"}, {"strip_id_prefix": "MESH:"}]
)
def test_an_option_that_changes_nothing(options):
    assert notices(nereval.score(GOLD, GOLD, **options)) == {"unused-option": 1}


def test_an_option_that_one_batch_needs_is_used():
    total = nereval.Accumulator(map_type={"A": "B", "C": "B"})
    total.update([["B-B"]], [["B-B"]])
    total.update([["B-B"]], [["B-A"]])
    assert [notice.message.split(" changed")[0] for notice in total.compute().notices] == [
        'map_type={"C": "B"}'
    ]


def test_several_runs_are_not_one(write, tmp_path):
    for seed in (1, 2):
        write(f"docs/{seed}", [TEXT | {"spans": [[0, 3, "PER"], [3 + seed, 8, "LOC"]]}])
        write(f"lines/{seed}", [["a", 0, 3, "PER"], ["a", 9, 15, "LOC"], ["a", 3 + seed, 8, "LOC"]])
        write(f"tags/{seed}", conll(f"Ada/B-PER left{'/B-LOC' * (seed - 1)} London"))
        write(f"layers/{seed}", [TEXT | {"spans": [SPANS[seed - 1]]}])
    for folder in ("docs", "lines", "tags"):
        with pytest.raises(InputError, match="several runs"):
            nereval.score(GOLD, tmp_path / folder)
    assert counts(nereval.score(GOLD, tmp_path / "layers")) == (2, 0, 0)


def test_a_named_key_that_first_comes_late(write):
    early = [{"id": number, "spans": [[0, 3, "X"]]} for number in range(3000)]
    run = write("run", [*early, {"id": "last", "spans": [], "found": [[0, 3, "X"]]}])
    with pytest.raises(InputError, match=r'pred_field={"spans": "found"'):
        nereval.score(early, run, field="spans=found")


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ("<a>\n<b/>\n</a>\n", "XML"),
        ("We met at noon\nand left.\n", "prose"),
        (b"\xd0\xcf\x11\xe0\x00", "xls"),
    ],
)
def test_an_unknown_format_is_described(write, content, kind):
    with pytest.raises(InputError, match=f"unknown format.*{kind}"):
        nereval.read(write("f", content))


def test_a_spacy_doc_without_annotation_is_not_an_empty_one():
    nlp = library("spacy").blank("en")
    docs = [nlp("Ada left London") for _ in range(3)]
    docs[0].ents = [docs[0].char_span(0, 3, "PER")]
    docs[1].set_ents([docs[1].char_span(0, 3, "PER")], missing=[docs[1][2:]])
    result = nereval.score(docs, [{"text": TEXT["text"], "spans": SPANS}] * 3)
    assert (counts(result), notices(result)["skipped-record"]) == ((2, 1, 0), 2)


def test_no_intact_public_file_has_an_unread_field(data):
    names = (
        "doccano.jsonl label-studio.json label-studio-min.json prodigy.jsonl spacy-tuples.json "
        "gliner.json brat"
    )
    paths = [
        data / "exports" / name for name in (*names.split(), "universal-ner.iob2", "broad-twitter.conll")
    ]
    for path in (
        *paths,
        *(data / "tweet-linking" / "runs").iterdir(),
        data / "wnut17" / "bert" / "simple.jsonl",
    ):
        assert "unread-field" not in notices(nereval.read(path)), path.name


def test_the_signature_follows_all_of_gold(write):
    def signature(gold):
        return nereval.score(gold, GOLD).signature

    changes = [{}, {"year": 1}, {"offsets": "byte"}, {"spans": [{"span": [0, 3], "type": "PER", "votes": 1}]}]
    changes += [{"spans": [{"span": [0, 3], "type": "PER", "votes": 2}]}]
    assert len({signature([GOLD[0] | change]) for change in changes}) == len(changes)
    corpus = nereval.read(path := write("gold", GOLD))
    assert signature(corpus) == signature(path)
    corpus.spans.pop()
    assert signature(corpus) != signature(path)
    write("brat/a.ann", "T1\tPER 0 3\tAda\n")
    texts = ("Ada left London", "Ada left  London")
    assert len({signature(write("brat/a.txt", text).parent) for text in texts}) == 2


def test_a_run_that_was_read_keeps_its_repair_unless_one_is_asked_for():
    gold, run = [["B-X", "O", "B-X"]], nereval.read([["B-X", "O", "I-X"]], repair="discard")
    kept, asked = nereval.score(gold, run), nereval.score(gold, run, repair="conlleval")
    assert (counts(kept), counts(asked)) == ((1, 0, 1), (2, 0, 0))
    assert kept.signature != asked.signature


@pytest.mark.parametrize(
    ("key", "value", "field"),
    [("pred_kb_id", "x", "entity_id"), ("linked_id", "Q5", "entity_id"), ("gpt4", "LOC", "type")],
)
def test_a_second_answer_on_each_span(key, value, field):
    gold = [{"docid": "a", "span": [a, b], "type": kind, "entity_id": "Q1"} for a, b, kind in SPANS]
    with pytest.raises(InputError, match=f'pred_field={{"{field}": "{key}"'):
        nereval.score(gold, [span | {key: value} for span in gold])
    quiet = {
        "gold_label": "LOC",
        "wiki_url": "https://en.wikipedia.org/wiki/Ada",
        "subtype": "CITY",
        "model": "m",
    }
    assert nereval.score(gold, [span | quiet for span in gold]).notices == []


@pytest.mark.parametrize("answer", [("0", "0", "3"), ("LABEL_0", "LABEL_1", "LABEL_0"), ("b-org", "O", "O")])
def test_a_prediction_column_in_another_spelling(write, answer):
    rows = ["Ada B-PER", "left O", "London B-LOC"]
    run = write("run", "".join(f"{row} {label}\n" for row, label in zip(rows, answer, strict=True)))
    with pytest.raises(InputError, match=r"'column 3' says something else|columns 2, 3 could each"):
        nereval.score(write("gold", "\n".join(rows)), run)


def test_a_header_says_which_column_is_the_prediction(write):
    assert counts(nereval.score(write("f", "token pred gold\nAda B-PER B-PER\nx O B-PER\n"))) == (1, 0, 1)


def test_documents_in_another_order_under_an_unknown_id():
    gold = [{"pmid": "a", "spans": SPANS}, {"pmid": "b", "spans": []}]
    with pytest.raises(InputError, match=r'field={"docid": "pmid"}'):
        nereval.score(gold, gold[::-1])
    assert (
        counts(nereval.score(gold, gold[::-1], field="docid=pmid"))
        == counts(nereval.score(gold, gold))
        == (2, 0, 0)
    )


def test_two_models_in_one_file():
    with pytest.raises(InputError, match=r'field={"annotator": "model"}, annotator="m0"'):
        nereval.score(GOLD, [TEXT | {"model": f"m{n}", "spans": [span]} for n, span in enumerate(SPANS)])
    lines = [
        {"docid": "a", "span": span[:2], "type": span[2], "model": f"m{n}"} for n, span in enumerate(SPANS)
    ]
    assert nereval.score(GOLD, lines).inputs[1].unread == ["model"]


def test_offsets_that_count_within_sentences():
    def lines(*starts):
        return [{"docid": "a", "sent_id": n, "span": [start, start + 3]} for n, start in enumerate(starts)]

    assert (notices(nereval.read(lines(5, 0))), notices(nereval.read(lines(0, 5)))) == (
        {"unread-field": 2},
        {},
    )


def test_a_chat_reply_gets_the_flag_that_reads_it():
    choices = [{"index": 0, "message": {"role": "assistant", "content": '{"PER": ["Ada"]}'}}]
    with pytest.raises(InputError, match=r'field={"response": "choices"}'):
        nereval.score(GOLD, [TEXT | {"choices": choices}])
    assert nereval.score(GOLD, [TEXT | {"choices": choices}], field="response=choices").micro.tp == 1
