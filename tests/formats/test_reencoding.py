"""Law 6 over every layout: however the same annotations are saved or held, they score the same."""

import csv
import dataclasses
import io
import json
import zipfile
from collections import namedtuple
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pydantic
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import nereval
from nereval.tags import encode
from tests.helpers import counts, entities, library

SENTENCES = [
    ["🎉", "Ada", ",", "it's", "北京", '"', "x;y", "O"],
    ["#1", "New", "York", "I", "[", "é", "total", "7"],
    ["Bo", "saw", "a_b", "*", "=)", "NA", "|", "sum"],
]


class Corpus:
    """Token entities for each of `SENTENCES`, in the forms that the writers below start from."""

    def __init__(self, found):
        self.found = found
        self.tags = [encode(own, 8, "BIO") for own in found]
        self.texts = [" ".join(tokens) for tokens in SENTENCES]
        self.ids = ["a", "b", "c"]
        self.spans = [
            [(len(" ".join([*tokens[:a], ""])), len(" ".join(tokens[:b])), kind) for a, b, kind in own]
            for tokens, own in zip(SENTENCES, found, strict=True)
        ]
        self.objects = [[{"start": a, "end": b, "type": kind} for a, b, kind in own] for own in self.spans]
        self.documents = pd.DataFrame({"id": self.ids, "text": self.texts, "spans": self.objects})
        self.tagged = pd.DataFrame({"tokens": SENTENCES, "ner_tags": self.tags})
        self.pairs = [list(zip(*own, strict=True)) for own in zip(SENTENCES, self.tags, strict=True)]
        rows = [(n, word, tag) for n, own in enumerate(self.pairs, 1) for word, tag in own]
        self.tokens = pd.DataFrame(rows, columns=["sentence_id", "word", "label"])
        rows = [(d, *span) for d, own in zip(self.ids, self.spans, strict=True) for span in own or [()]]
        self.exploded = pd.DataFrame(
            [dict(zip(("docid", "start", "end", "type"), row, strict=False)) for row in rows]
        )

    def lines(self, form):
        return "\n".join("".join(form(word, tag) + "\n" for word, tag in own) for own in self.pairs)


def delimited(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


def marked(corpus, form):
    for text, spans in zip(corpus.texts, corpus.spans, strict=True):
        for start, end, kind in reversed(spans):
            text = text[:start] + form.format(text[start:end], kind) + text[end:]
        yield text + "\n"


def conllu(corpus):
    lib = library("conllu")
    empty = dict.fromkeys(["lemma", "upos", "xpos", "feats", "head", "deprel", "deps"])
    rows = (
        [{"id": n, "form": word, **empty, "misc": {"NE": tag}} for n, (word, tag) in enumerate(own, 1)]
        for own in corpus.pairs
    )
    return "".join(lib.TokenList(list(map(lib.Token, own))).serialize() for own in rows)


def bioc(corpus, form, size=len):
    lib = library("bioc")
    collection = lib.BioCCollection()
    for docid, text, spans in zip(corpus.ids, corpus.texts, corpus.spans, strict=True):
        passage = lib.BioCPassage.of_text(text, 0)
        for start, end, kind in spans:
            annotation = lib.BioCAnnotation()
            annotation.id, annotation.text, annotation.infons = str(start), text[start:end], {"type": kind}
            annotation.add_location(lib.BioCLocation(size(text[:start]), size(text[start:end])))
            passage.add_annotation(annotation)
        collection.add_document(document := lib.BioCDocument.of_passages(passage))
        document.id = docid
    return library(f"bioc.bioc{form}").dumps(collection)


def webanno(corpus):
    def units(text):
        return len(text.encode("utf-16-le")) // 2

    def escaped(text):
        return "".join("\\" + char if char in "[]|_;*" else char for char in text)

    for docid, tokens, found in zip(corpus.ids, SENTENCES, corpus.found, strict=True):
        rows = [
            "#FORMAT=WebAnno TSV 3.3\n#T_SP=webanno.custom.Name|kind\n\n",
            f"#Text={escaped(' '.join(tokens))}",
        ]
        for n, token in enumerate(tokens):
            start = units(" ".join([*tokens[:n], ""]))
            cell = "|".join(f"{kind}[{a + 1}]" for a, b, kind in found if a <= n < b) or "_"
            rows.append(f"1-{n + 1}\t{start}-{start + units(token)}\t{escaped(token)}\t{cell}\t")
        yield f"export/{docid}.tsv", "\n".join(rows)


def brat(corpus):
    for docid, text, spans in zip(corpus.ids, corpus.texts, corpus.spans, strict=True):
        yield f"{docid}.txt", text
        yield f"{docid}.ann", "".join(f"T{a}\t{kind} {a} {b}\t{text[a:b]}\n" for a, b, kind in spans)


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files:
            archive.writestr(name, text)
    return data.getvalue()


def workbook(frame):
    library("openpyxl")
    frame.to_excel(data := io.BytesIO())
    return data.getvalue()


def docs(corpus):
    spacy = library("spacy")
    vocab = spacy.vocab.Vocab()
    return [
        spacy.tokens.Doc(vocab, words, ents=tags) for words, tags in zip(SENTENCES, corpus.tags, strict=True)
    ]


def jsonl(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def cluener(corpus):
    for text, spans in zip(corpus.texts, corpus.spans, strict=True):
        label = {}
        for start, end, kind in spans:
            label.setdefault(kind, {}).setdefault(text[start:end], []).append([start, end - 1])
        yield {"text": text, "label": label}


FILES = {
    "tokens.csv": lambda c: c.tokens.to_csv(index=False),
    "tokens with an index and semicolons": lambda c: c.tokens.to_csv(sep=";"),
    "tokens with quoted tabs": lambda c: c.tokens.to_csv(sep="\t", index=False),
    "tokens as R writes them": lambda c: c.tokens.to_csv(quoting=csv.QUOTE_NONNUMERIC),
    "tokens without a header": lambda c: c.tokens.to_csv(index=False, header=False),
    "tokens between blank rows": lambda c: (
        delimited([["tag", "token"]]) + ",\n".join(delimited(pair[::-1] for pair in own) for own in c.pairs)
    ),
    "the sentence named once": lambda c: c.tokens.assign(
        sentence_id=("Sentence: " + c.tokens.sentence_id.astype(str)).mask(c.tokens.sentence_id.duplicated())
    ).to_csv(index=False),
    "tokens as JSON lines": lambda c: c.tokens.to_json(orient="records", lines=True),
    "tokens as JSON columns": lambda c: c.tokens.to_json(),
    "tokens.xlsx": lambda c: workbook(c.tokens),
    "the tag first": lambda c: c.lines(lambda word, tag: f"{tag}\t{word}"),
    "PER-B": lambda c: c.lines(lambda word, tag: f"{word} {'-'.join(tag.split('-')[::-1])}"),
    "B_PER": lambda c: c.lines(lambda word, tag: f"{word}\t{tag.replace('-', '_')}"),
    "b-PER": lambda c: c.lines(
        lambda word, tag: f"{word}\t{tag[0].lower()}{tag[1:]}" if tag != "O" else f"{word}\tO"
    ),
    "token/TAG": lambda c: "".join(" ".join(map("/".join, own)) + "\n" for own in c.pairs),
    "tokens, then tags": lambda c: "".join(
        f"{t}\t{' '.join(g)}\n" for t, g in zip(c.texts, c.tags, strict=True)
    ),
    "conllu": conllu,
    "documents.csv": lambda c: c.documents.to_csv(),
    "documents.tsv with JSON": lambda c: c.documents.assign(spans=c.documents.spans.map(json.dumps)).to_csv(
        sep="\t"
    ),
    "documents.xlsx": lambda c: workbook(c.documents),
    "lists of tags": lambda c: c.tagged.to_csv(index=False),
    "NumPy's lists of tags": lambda c: c.tagged.map(np.array).to_csv(index=False),
    "strings of tags": lambda c: c.tagged.map(" ".join).to_csv(index=False),
    "exploded.csv": lambda c: c.exploded.to_csv(index=False),
    "exploded.xlsx": lambda c: workbook(c.exploded),
    **{
        f"{name} as pandas' {orient}": lambda c, name=name, orient=orient: getattr(c, name).to_json(
            orient=orient, indent=2 * (orient in ("index", "table"))
        )
        for name in ("documents", "tagged", "exploded")
        for orient in ("columns", "index", "split", "table", "records")
    },
    "an index of ids": lambda c: c.documents.set_index("id")[::-1].to_json(),
    "wrapped": lambda c: json.dumps({"id": 1, "a": {"data": c.documents.to_dict("records")}}, indent=1),
    "spans by document": lambda c: json.dumps(dict(zip(c.ids, c.objects, strict=True))),
    "tags by document": lambda c: json.dumps(dict(zip(c.ids, c.tags, strict=True))),
    "token objects": lambda c: json.dumps([[{"word": w, "tag": t} for w, t in own] for own in c.pairs]),
    "dygie": lambda c: jsonl(
        {"doc_key": d, "sentences": [t, []], "ner": [[[a, b - 1, kind] for a, b, kind in own], []]}
        for d, t, own in zip(c.ids, SENTENCES, c.found, strict=True)
    ),
    "cluener": lambda c: jsonl(cluener(c)),
    "elements": lambda c: "".join(marked(c, "<{1}>{0}</{1}>")),
    "ENAMEX": lambda c: "".join(marked(c, '<ENAMEX TYPE="{1}">{0}</ENAMEX>')),
    "bioc.xml": lambda c: bioc(c, "xml"),
    "bioc.json": lambda c: bioc(c, "json"),
    "bioc in bytes": lambda c: bioc(c, "xml", lambda text: len(text.encode())),
    "webanno.zip": lambda c: zipped(webanno(c)),
    "brat.zip": lambda c: zipped(brat(c)),
    "DocBin": lambda c: library("spacy").tokens.DocBin(docs=docs(c)).to_bytes(),
}


@dataclasses.dataclass(slots=True)
class Finding:
    entity_type: str
    start: int
    end: int


class Entity(pydantic.BaseModel):
    label: str
    start_char: int
    end_char: int


class Answer(pydantic.BaseModel):
    id: str
    entities: list[Entity]


Named = namedtuple("Named", "label start end")
OBJECTS = {
    "a frame of tokens": lambda c: c.tokens,
    "a frame of documents": lambda c: c.documents,
    "a frame that was read from CSV": lambda c: pd.read_csv(io.StringIO(c.documents.to_csv())),
    "an exploded frame": lambda c: c.exploded,
    "columns": lambda c: c.tagged.to_dict("list"),
    "one split": lambda c: {"test": library("datasets").Dataset.from_pandas(c.documents)},
    "a dict of dataclasses": lambda c: {
        d: [Finding(kind, a, b) for a, b, kind in own] for d, own in zip(c.ids, c.spans, strict=True)
    },
    "named tuples": lambda c: [[Named(kind, a, b) for a, b, kind in own] for own in c.spans],
    "plain objects": lambda c: [[SimpleNamespace(**span, doc=object()) for span in own] for own in c.objects],
    "pydantic models": lambda c: [
        Answer(id=d, entities=[Entity(label=kind, start_char=a, end_char=b) for a, b, kind in own])
        for d, own in zip(c.ids, c.spans, strict=True)
    ],
    "spaCy's spans": lambda c: [doc.ents for doc in docs(c)],
}
corpora = st.tuples(entities().filter(bool), entities(), entities()).map(Corpus)


@pytest.mark.parametrize("layout", FILES | OBJECTS)
@settings(max_examples=8, phases=[Phase.generate])
@given(corpora, corpora)
def test_the_layout_changes_nothing(write, layout, gold, pred):
    def saved(corpus, name):
        return OBJECTS[layout](corpus) if layout in OBJECTS else write(name, FILES[layout](corpus))

    plain = [corpus.documents.to_dict("records") for corpus in (gold, pred)]
    expected = counts(nereval.score(*plain))
    for sides in ((plain[0], saved(pred, "pred")), (saved(gold, "gold"), plain[1])):
        report = nereval.score(*sides)
        assert counts(report) == expected
        assert {"unread-field", "skipped-record"}.isdisjoint(notice.code for notice in report.notices)
