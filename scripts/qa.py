"""Gate an annotation batch: check it, require agreement, merge it, and write out what is left to decide.

    python scripts/qa.py fixtures/annotators/* --least-f1 0.6 --out gold.jsonl --review open.csv

Fill in the review's `decision` column, save it as done.csv, and run this again with --decisions done.csv.
"""

import argparse
import sys

import nereval


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("exports", nargs="+", help="a file for each annotator, or one export with several")
    parser.add_argument("--least-f1", type=float, default=0.8, help="the least mean pairwise F1")
    parser.add_argument("--out", required=True, help="where to write the merged gold")
    parser.add_argument("--review", help="where to write the spans to decide, as .csv")
    parser.add_argument("--decisions", action="append", help="a review that was filled in")
    args = parser.parse_args()

    # Annotators share their documents on purpose, so each file is checked on its own.
    checks = [nereval.check(path) for path in args.exports]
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
