"""Laws of layouts, on generated corpora."""

import csv
import io
import json
from xml.sax.saxutils import quoteattr

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nereval
from nereval import Span
from tests.helpers import spans

DOCIDS = "abc"
corpora = st.lists(spans(DOCIDS), unique=True, min_size=1, max_size=12)
FIELDS = {"start": "s", "end": "e", "type": "t", "entity_id": "q"}


def item(span):
    return {"s": span.start, "e": span.end, "t": span.type, "q": span.entity_id}


def by_document(corpus):
    return {docid: [span for span in corpus if span.docid == docid] for docid in DOCIDS}


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def as_documents(corpus):
    records = [{"id": docid, "found": list(map(item, own))} for docid, own in by_document(corpus).items()]
    return "f.jsonl", lines(records), {"document": {"docid": "id"}, "spans": FIELDS | {"each": "found[*]"}}


def as_tuples_in_a_string(corpus):
    records = [
        [docid, repr([(s.type, s.entity_id, s.start, s.end - 1) for s in own])]
        for docid, own in by_document(corpus).items()
    ]
    fields = {"each": "[1][*]", "type": "[0]", "entity_id": "[1]", "start": "[2]", "end": "[3]"}
    return "f.json", json.dumps(records), {"ends": "inclusive", "document": {"docid": "[0]"}, "spans": fields}


def as_keys(corpus):
    value = {}
    for span in corpus:
        places = value.setdefault(span.docid, {}).setdefault(span.type, {}).setdefault(span.entity_id, [])
        places.append(list(range(span.start, span.end)))
    fields = {"each": ".*.*[*]", "indices": ".", "entity_id": "^@key", "type": "^^@key"}
    layout = {"records": "out.*", "document": {"docid": "@key"}, "spans": fields}
    return "f.json", json.dumps({"out": value}, indent=1), layout


def as_a_list_for_each_type(corpus):
    records = [
        {"id": docid, **{kind: [item(s) for s in own if s.type == kind] for kind in ("PER", "LOC")}}
        for docid, own in by_document(corpus).items()
    ]
    tables = [FIELDS | {"each": f"{kind}[*]", "type": {"value": kind}} for kind in ("PER", "LOC")]
    return "f.jsonl", lines(records), {"document": {"docid": "id"}, "spans": tables}


def as_a_table(corpus):
    text = io.StringIO()
    rows = [(s.docid, s.start, s.end - s.start, s.type, s.entity_id) for s in corpus]
    csv.writer(text, delimiter=";").writerows([("Doc Id", "s", "n", "t", "q"), *rows])
    fields = {"start": "s", "length": "n", "type": "t", "entity_id": "q"}
    return "f.csv", text.getvalue(), {"document": {"docid": '"Doc Id"'}, "spans": fields}


def as_xml(corpus):
    def element(span):
        return "<m " + " ".join(f"{key}={quoteattr(str(value))}" for key, value in item(span).items()) + "/>"

    notes = "".join(
        f'<d id="{docid}">{"".join(map(element, own))}</d>' for docid, own in by_document(corpus).items()
    )
    layout = {"records": "d[*]", "document": {"docid": "id"}, "spans": FIELDS | {"each": "m[*]?"}}
    return "f.xml", f"<all>{notes}</all>", layout


def as_replies(corpus):
    records = [
        {"id": docid, "r": "\n".join(f"{s.start}-{s.end} {s.type} {s.entity_id}" for s in own) or "none"}
        for docid, own in by_document(corpus).items()
    ]
    table = {"pattern": r"^(?P<start>\d+)-(?P<end>\d+) (?P<type>\w+) (?P<entity_id>\w+)$", "nothing": "none"}
    return "f.jsonl", lines(records), {"document": {"docid": "id", "reply": "r"}, "spans": table}


SHAPES = [
    as_documents,
    as_tuples_in_a_string,
    as_keys,
    as_a_list_for_each_type,
    as_a_table,
    as_xml,
    as_replies,
]


@pytest.mark.parametrize("shape", SHAPES)
@given(corpus=corpora)
def test_any_corpus_reads_back_from_any_shape(write, shape, corpus):
    name, text, layout = shape(corpus)
    found = nereval.read(write(name, text), layout=layout).spans
    assert len(found) == len(corpus) and set(found) == set(corpus)


@given(gold=corpora, run=corpora, size=st.integers(4, 9), step=st.integers(1, 3), nested=st.booleans())
def test_cutting_documents_into_windows_changes_no_score(gold, run, size, step, nested):
    def window(own, base):
        inside = [span for span in own if base <= span.start and span.end <= base + size + step]
        moved = [Span("x", s.start - base, s.end - base, s.type, s.entity_id) for s in inside]
        return {"at": base, "found": list(map(item, moved))}

    windows = {d: [window(own, base) for base in range(0, 12, step)] for d, own in by_document(run).items()}
    if nested:
        records = [{"id": docid, "parts": own} for docid, own in windows.items()]
    else:
        records = [{"id": docid, **one} for docid, own in windows.items() for one in own]
    table = FIELDS | {"each": "parts[*].found[*]" if nested else "found[*]", "base": "^at"}
    measures = ["ner", "nerd", "overlap"]
    cut = nereval.score(
        gold, records, measures=measures, pred_layout={"document": {"docid": "id"}, "spans": table}
    )
    assert cut.measures == nereval.score(gold, run, measures=measures).measures
    assert "duplicate-span" not in [notice.code for notice in cut.notices]
