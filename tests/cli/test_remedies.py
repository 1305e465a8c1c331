"""A remedy is a promise: the flags that a message names, passed as printed, give the right score."""

import json
import re
import shlex

import pytest

from tests.helpers import conll

TEXT = {"id": 0, "text": "Ada left London"}
SPANS = [[0, 3, "PER"], [9, 15, "LOC"]]
GOLD = [TEXT | {"spans": SPANS}]
LINKED = [[0, 0, 3, "PER", "Q1"], [0, 9, 15, "LOC", "NIL"]]
TAGS = conll("Ada/B-PER left London/B-LOC")
FOUR = [{"id": n, "text": "🎉 Ada left", "spans": [[2, 5, "PER"]]} for n in range(6)]


def region(start, end, label, control="label"):
    value = {"start": start, "end": end, "labels": [label]}
    return {"id": f"r{start}", "from_name": control, "to_name": "text", "type": "labels", "value": value}


def task(**passes):
    return json.dumps([{"id": 0, "data": {"text": TEXT["text"]}} | passes])


def shifted(start, end, kind="PER"):
    return [document | {"spans": [[2 + start, 5 + end, kind]]} for document in FOUR]


RIGHT = [region(*span) for span in SPANS]
TYPED_ID = {
    "id": "r0",
    "from_name": "qid",
    "type": "textarea",
    "value": {"start": 0, "end": 3, "text": ["Q1"]},
}
BINARY = {"text": TEXT["text"], "_input_hash": 0, "_view_id": "ner", "answer": "accept"}
CASES = {
    "spans=found": (GOLD, [TEXT | {"found": SPANS}]),
    "spans=guess": (GOLD, [TEXT | {"spans": [[4, 8, "X"]], "guess": SPANS}]),
    "spans=spans": ([TEXT | {"spans": SPANS, "guess": [[4, 8, "X"]]}], GOLD),
    "spans=names": (GOLD, [TEXT | {"names": {"PER": ["Ada"], "LOC": ["London"]}}]),
    "tags=y": (TAGS, [{"tokens": ["Ada", "left", "London"], "y": ["B-PER", "O", "B-LOC"]}]),
    "type=pred": (GOLD, "docid,start,end,type,pred\n0,0,3,X,PER\n0,9,15,X,LOC\n"),
    "start=from": (GOLD, [{"docid": "0", "from": a, "to": b} for a, b, _ in SPANS]),
    "0=O": (TAGS, "Ada\tPER\nleft\t0\nLondon\tLOC\n"),
    "<PAD>=O": (TAGS, "Ada\tB-PER\nleft\t<PAD>\nLondon\tB-LOC\n"),
    "LOC-B=B-LOC": (TAGS, "Ada\tB-PER\nleft\tO\nLondon\tLOC-B\n"),
    "--pred-end inclusive": (FOUR, shifted(0, -1)),
    "--pred-shift -4": (FOUR, shifted(4, 4)),
    "--pred-offsets byte": (FOUR, shifted(3, 3)),
    "PERSON=PER": (FOUR, shifted(0, 0, "PERSON")),
    "--trim": (GOLD, [TEXT | {"spans": [[0, 4, "PER"], SPANS[1]]}]),
    "--documents gold": (GOLD, [*GOLD, {"id": 9, "text": "Bo", "spans": [[0, 2, "PER"]]}]),
    "--documents common": ([*GOLD, {"id": 9, "text": "Bo", "spans": [[0, 2, "PER"]]}], GOLD),
    "-m mention": (GOLD, [[0, 0, 3], [0, 9, 15]]),
    "--nil NA": (LINKED, [LINKED[0], [0, 9, 15, "LOC", "NA"]]),
    "spans=predictions": (GOLD, task(annotations=[], predictions=[{"result": RIGHT}])),
    "spans=label": (task(annotations=[{"result": [*RIGHT, region(4, 8, "Glad", "mood")]}]), GOLD),
    "entity_id=qid": (task(annotations=[{"result": [*RIGHT, TYPED_ID]}]), LINKED),
    "--annotator v2": (
        GOLD,
        task(predictions=[{"model_version": "v1", "result": []}, {"model_version": "v2", "result": RIGHT}]),
    ),
    "docid=_input_hash": ([BINARY | {"spans": [span]} for span in SPANS], [[0, *span] for span in SPANS]),
    "--ignore-type Go": ({"0.ann": "T1\tPER 0 3\tAda\nT2\tGo 4 8\tleft\nE1\tGo:T2\n"}, [[0, *SPANS[0]]]),
    "--strip-id-prefix GeoNames:": (
        {"0.ann": "T1\tPER 0 3\tAda\nN1\tReference T1 GeoNames:7\tA\nN2\tReference T1 Wikidata:Q1\tA\n"},
        [[0, 0, 3, "PER", "7"]],
    ),
}
"""A part of the flags that must be named, with gold and a run that is perfect once they are passed."""
_FLAG = r"(?:--[a-z-]+|(?<!\S)-m) (?:'[^']+'|[^\s;,]*[^\s;,.])|--trim"


def flags_in(message):
    """The first flag that a message gives a value, and those that directly follow it."""
    for found in re.finditer(rf"(?:{_FLAG})(?: (?:{_FLAG}))*", message):
        flags = ["--trim"] if found[0].startswith("--trim") else shlex.split(found[0])
        if not {"and", "sets", "renames", "leaves"} & {*flags} and not re.search("=(KEY|N|NAME)$", flags[-1]):
            return flags
    return []


@pytest.mark.parametrize("expected", CASES)
def test_a_remedy_works_as_printed(cli, write, expected):
    def saved(name, content):
        if isinstance(content, dict):
            [(file, text)] = content.items()
            return write(f"{name}/{file}", text).parent
        return write(name, content)

    files, flags = [saved(name, content) for name, content in zip("gp", CASES[expected], strict=True)], []
    for _ in range(4):
        done = cli("score", *files, "--json", *flags)
        scores = (
            [found["micro"]["f1"] for found in done.json["measures"].values()] if done.status == 0 else []
        )
        if set(scores) == {1} and expected in " ".join(flags):
            break
        said = [notice["message"] for notice in done.json["notices"]] if done.status == 0 else [done.err]
        offered = [found for message in said if (found := flags_in(" ".join(message.split())))]
        assert offered, said
        flags += next((found for found in offered if expected in " ".join(found)), offered[0])
    else:
        pytest.fail(f"{flags} did not give the right score")
