"""Gate an annotation batch: check it, require agreement, merge it, and write out what is left to decide.

    python scripts/qa.py fixtures/annotators/* --least-f1 0.6 --out gold.jsonl --review open.csv

Fill in the review's `decision` column, save it as done.csv, and run this again with --decisions done.csv.
With --previous, it says what changed since an earlier gold. With --test-set, it refuses a batch that has
a text of that set.
"""

import argparse
import sys

import nereval


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("exports", nargs="+", help="a file for each annotator, or one export with several")
    parser.add_argument("--least-f1", type=float, default=0.8, help="the least mean pairwise F1")
    parser.add_argument("--out", required=True, help="where to write the merged gold")
    parser.add_argument("--review", help="where to write the spans to decide, as .csv")
    parser.add_argument("--decisions", action="append", help="a review that was filled in")
    parser.add_argument("--previous", help="the last version of the gold, which may be the file of --out")
    parser.add_argument("--test-set", help="a corpus with which the batch must share no text")
    return parser.parse_args()


def leaks(gold: nereval.Corpus, test_set: str) -> list[str]:
    """A line for each text that is in both, or nearly."""
    checked = nereval.check(gold, test_set)
    own = checked.files[0].file
    lines = []
    for group in checked.duplicates:
        docids = [place.docid for place in group.places if place.file == own]
        if 0 < len(docids) < len(group.places):
            lines.append(f"documents {docids} are in {test_set}: {group.opening!r}")
    return lines


def print_doubts(gold: nereval.Corpus) -> None:
    """What a vote cannot show: a name that most annotators missed, and a text that was given out twice."""
    checked = nereval.check(gold)
    for string in checked.unmarked:
        if string.marked >= string.unmarked:
            docids = [place.docid for place in string.places]
            print(f"{string.text!r} is mostly marked as {string.type!r}, but not in documents {docids}.")
    for group in checked.duplicates:
        print(f"Documents {[place.docid for place in group.places]} share a text: {group.opening!r}")


def main() -> int:
    args = arguments()

    # Annotators share their documents on purpose, so each file is checked on its own.
    checks = [nereval.check(path, places="all", summary_only=True) for path in args.exports]
    for checked in checks:
        for notice in checked.notices:
            print(notice, *notice.places, sep="\n  ")
    if not all(checked.passed for checked in checks):
        print("Correct the faults first.")
        return 1

    agreement = nereval.agree(args.exports, summary_only=True)
    if agreement.mean_f1 is None or agreement.mean_f1 < args.least_f1:
        print(agreement, f"Agreement is under {args.least_f1}: revisit the guidelines.", sep="\n\n")
        return 1

    merged = nereval.merge(args.exports, vote="mention", decisions=args.decisions)
    if args.test_set and (leaked := leaks(merged.corpus, args.test_set)):
        print("Remove the test set's texts first.", *leaked, sep="\n  ")
        return 1
    print_doubts(merged.corpus)
    if args.previous:
        print(nereval.diff(args.previous, merged.corpus, summary_only=True))
    if args.review:
        merged.write_review(args.review)
    merged.write(args.out)
    for notice in merged.notices:
        print(notice)
    print(f"Wrote {merged.kept} spans to {args.out}. Still to decide: {len(merged.review)}.")
    for item in merged.review:
        print(f"  document {item.docid!r}: {item.text!r} as {item.type!r}, {item.votes} of {item.out_of}")
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except nereval.InputError as error:
        sys.exit(str(error))
