"""A broken run gets the right notice, whose flag restores its score. An intact one gets none."""

import json
import re
import shlex

import pytest

import nereval
from nereval.prepare.offsets import to_code_points
from tests.helpers import FIXTURES, notices

CODES = ("likely-", "no-shared")
RENAMED = {
    "person": "PER",
    "location": "GPE",
    "corporation": "ORG",
    "creative-work": "ART",
    "group": "NORP",
    "product": "ITEM",
    "PER": "PERSON",
    "LOC": "GPE",
    "ORG": "COMPANY",
}


def recount(size):
    return lambda s, text: {"start": size(text[: s["start"]]), "end": size(text[: s["end"]])}


BREAKS = {
    "inclusive ends": ("likely-inclusive-end", lambda s, text: {"end": s["end"] - 1}),
    "from one": ("likely-shift", lambda s, text: {"start": s["start"] + 1, "end": s["end"] + 1}),
    "a prompt": ("likely-shift", lambda s, text: {"start": s["start"] + 17, "end": s["end"] + 17}),
    "utf-16": ("likely-offset-unit", recount(lambda text: len(text.encode("utf-16-le")) // 2)),
    "bytes": ("likely-offset-unit", recount(lambda text: len(text.encode()))),
    "crlf": ("likely-shift", recount(lambda text: len(text.replace("\n", "\r\n")))),
    "type names": ("likely-type-names", lambda s, text: {"type": RENAMED[s["type"]]} if "type" in s else {}),
    "type case": ("likely-type-names", lambda s, text: {"type": s["type"].swapcase()} if "type" in s else {}),
    "id prefix": (
        "likely-id-mismatch",
        lambda s, text: {"entity_id": s["entity_id"].replace("Q", "kb/Q")} if "entity_id" in s else {},
    ),
    "other ids": (
        "likely-id-mismatch",
        lambda s, text: (
            {"entity_id": s["entity_id"].replace("Q", "m.0") + "x" * (s["entity_id"] != "NIL")}
            if "entity_id" in s
            else {}
        ),
    ),
    "documents from one": ("no-shared-documents", lambda s, text: {"docid": str(int(s["docid"]) + 1)}),
    "other document ids": ("no-shared-documents", lambda s, text: {"docid": f"doc-{s['docid']}"}),
}


def as_records(path, texts=None):
    """Documents numbered from 0, over a text with an emoji and a line break, and spans in code points."""
    corpus, prefix = nereval.read(path), "🎉 é\n\n"
    texts = texts or {d.docid: d.text or " ".join(d.tokens) for d in corpus.documents}
    numbers, tokens = (
        {docid: str(n) for n, docid in enumerate(texts)},
        {d.docid: d.tokens for d in corpus.documents},
    )
    found = []
    for span in corpus:
        start, end = span.start, span.end
        if corpus.unit == "token":
            start, end = to_code_points(texts[span.docid], "token", texts[span.docid].split(" "))(start, end)
        lead = len(prefix) * (int(numbers[span.docid]) % 3)
        fields = {
            "docid": numbers[span.docid],
            "start": start + lead,
            "end": end + lead,
            "type": span.type,
            "entity_id": span.entity_id,
        }
        found.append({name: value for name, value in fields.items() if value is not None})
    assert corpus.unit != "token" or all(len(texts[d].split(" ")) == len(row) for d, row in tokens.items())
    return texts, {numbers[d]: prefix * (int(numbers[d]) % 3) + text for d, text in texts.items()}, found


def check_both_ways(cli, write, gold_path, run_path, texts=None, misguessed=None):
    """Returns how many broken versions were diagnosed. One break's flags may be a wrong guess."""
    texts, padded, gold = as_records(gold_path, texts)
    run = as_records(run_path, texts)[2]
    gold_file = write(
        "g",
        [{"docid": d, "text": t, "spans": [s for s in gold if s["docid"] == d]} for d, t in padded.items()],
    )
    clean = nereval.score(gold_file, run)
    assert not [code for code in notices(clean) if code.startswith(CODES)]
    tried = 0
    for name, (code, change) in BREAKS.items():
        broken = [span | change(span, padded[span["docid"]]) for span in run]
        if broken == run:
            continue
        tried += 1
        path = write("p", broken)
        done = cli("score", gold_file, path, "--json")
        if done.status == 2:
            # A span of one character has no extent left. That is an error, and it names the flag.
            assert name == "inclusive ends"
            flags, promised = re.search("--pred-end inclusive", done.err)[0], None
        else:
            found = [notice for notice in done.json["notices"] if notice["code"].startswith(CODES)]
            assert [notice["code"] for notice in found] == [code], name
            flags, promised = re.search(
                r"; with (.*) it would be (?:up to )?([\d.]+\d)", found[0]["message"]
            ).groups()
        f1 = clean.micro.f1
        if flags.startswith("--") and "FILE" not in flags:
            f1 = cli("score", gold_file, path, "--json", *shlex.split(flags)).json["measures"][clean.primary][
                "micro"
            ]["f1"]
            assert (f1 == clean.micro.f1) is (name != misguessed), name
        assert name == "other ids" or promised in (None, f"{100 * f1:.2f}"), name
    return tried


def test_the_fixtures(cli, write):
    assert check_both_ways(cli, write, FIXTURES / "gold.jsonl", FIXTURES / "run.jsonl") == 10


@pytest.mark.parametrize(
    "run",
    ["arcada", "drexel_cci", "flytxt", "mic-cis.txt", "sjtu_adapt.txt", "spinningbytes.txt", "uh_ritual"],
)
def test_wnut(cli, write, data, run):
    gold, path = data / "wnut17" / "emerging.test.annotated", data / "wnut17" / "runs" / run
    # In these two runs one type lies more often on another gold type than on its own.
    misguessed = "type names" if run in ("drexel_cci", "spinningbytes.txt") else None
    assert check_both_ways(cli, write, gold, path, misguessed=misguessed) == 10
    assert not [code for code in notices(nereval.score(gold, path)) if code.startswith(CODES)]


@pytest.mark.parametrize(
    "run", ["ambiverse", "baseline", "genre", "neural-el", "refined", "rel", "spel", "spotlight", "wat"]
)
def test_tweet_linkers(cli, write, data, run):
    folder = data / "tweet-linking"
    texts = {
        line["docid"]: line["text"]
        for line in map(json.loads, (folder / "texts.jsonl").read_text().splitlines())
    }
    assert check_both_ways(cli, write, folder / "gold.tsv", folder / "runs" / f"{run}.jsonl", texts) == 10
    assert not [
        code
        for code in notices(nereval.score(folder / "gold.tsv", folder / "runs" / f"{run}.jsonl"))
        if code.startswith(CODES)
    ]


def message(gold, run, **options):
    return " ".join(notice.message for notice in nereval.score(gold, run, **options).notices)


def test_the_fault_may_be_golds():
    spans = [(n, 7, 10 + n, "X") for n in range(8)]
    assert 'gold_end="inclusive" it would be 100.00' in message(
        [(d, a, b - 1, k) for d, a, b, k in spans], spans
    )


def test_characters_taken_for_tokens():
    gold = [{"tokens": ["We", "met", "Ada"], "tags": ["O", "O", "B-X"]}] * 8
    assert 'pred_offsets="char" it would be 100.00' in message(gold, [(n, 7, 10, "X") for n in range(8)])


def test_tags_that_are_one_token_late():
    assert "pred_shift=-1 it would be 100.00" in message([["B-X", "O", "O"]] * 8, [["O", "B-X", "O"]] * 8)


def test_a_large_run_is_diagnosed_on_a_sample():
    gold = [(n // 3, n % 3 * 20, n % 3 * 20 + 3 + n % 5, "X") for n in range(9000)]
    assert "about 100.00 (on a sample)" in message(gold, [(d, a, b - 1, k) for d, a, b, k in gold])
