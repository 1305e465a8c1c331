"""Write made-up, tweet-like gold and a run in the kinds of file that users have, for timing.

    python scripts/make_corpus.py FOLDER DOCUMENTS

A document has 20 tokens and 3 entities, and the run gets one entity in five wrong. The tag files hold
half of the documents.
"""

import json
import random
import string
import sys
from contextlib import ExitStack
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple, TextIO

FILES = ("gold.jsonl", "run.jsonl", "gold.conll", "run.conll", "gold.tsv", "links.jsonl", "texts.jsonl")
TOKENS = 20


class Entity(NamedTuple):
    first: int
    after: int
    type: str
    entity_id: str


def vocabulary(rng: random.Random) -> tuple[list[str], list[float]]:
    """Words, hashtags and the odd accent, with cumulative Zipf weights."""
    words = ["".join(rng.choices(string.ascii_lowercase, k=rng.randint(1, 8))) for _ in range(6000)]
    words[20::70] = [f"#{word}" for word in words[20::70]]
    words[30::90] = [f"{word}é" for word in words[30::90]]
    return words, list(accumulate(1 / rank for rank in range(1, len(words) + 1)))


def write_side(
    out: dict[str, TextIO], side: str, docid: str, tokens: list[str], entities: list[Entity], tagged: bool
) -> None:
    text, tags, spans = " ".join(tokens), ["O"] * TOKENS, []
    for first, after, kind, entity_id in entities:
        before, through = " ".join([*tokens[:first], ""]), " ".join(tokens[:after])
        extent = {"start": len(before), "end": len(through)}
        spans.append({**extent, "type": kind})
        tags[first:after] = [f"B-{kind}"] + [f"I-{kind}"] * (after - first - 1)
        if side == "gold":
            units = [len(part.encode("utf-16-le")) // 2 for part in (before, through)]
            print(docid, through[len(before) :], *units, entity_id, 3, sep="\t", file=out["gold.tsv"])
        else:
            print(json.dumps({"docid": docid, **extent, "entity_id": entity_id}), file=out["links.jsonl"])
    print(json.dumps({"docid": docid, "text": text, "spans": spans}), file=out[f"{side}.jsonl"])
    if tagged:
        out[f"{side}.conll"].write(
            "".join(f"{token}\t{tag}\n" for token, tag in zip(tokens, tags, strict=True)) + "\n"
        )


def main() -> None:
    folder, size, rng = Path(sys.argv[1]), int(sys.argv[2]), random.Random(0)
    folder.mkdir(parents=True, exist_ok=True)
    words, weights = vocabulary(rng)
    with ExitStack() as files:
        out: dict[str, TextIO] = {
            name: files.enter_context((folder / name).open("w", encoding="utf-8")) for name in FILES
        }
        out["gold.tsv"].write("tweet_id\tphrase\tstart\tend\tentityId\tscore\n")
        for number in range(size):
            docid, tokens = str(10**18 + 7 * number), rng.choices(words, cum_weights=weights, k=TOKENS)
            tokens[0] = tokens[0] if number % 4 else "🎉"
            gold = [
                Entity(
                    first,
                    first + rng.randint(1, 2),
                    rng.choice(("PER", "LOC", "ORG", "MISC")),
                    f"Q{rng.randrange(10**5)}",
                )
                for first in (2, 8, 14)
            ]
            run = [
                one._replace(after=one.after + (rng.random() < 0.16)) for one in gold if rng.random() < 0.95
            ]
            for side, entities in (("gold", gold), ("run", run)):
                write_side(out, side, docid, tokens, entities, tagged=number < size // 2)
            print(json.dumps({"docid": docid, "text": " ".join(tokens)}), file=out["texts.jsonl"])


if __name__ == "__main__":
    main()
