"""A run that has each type where its string should be, as in `["PER", "Ada"]`."""

from itertools import islice

from nereval.diagnosis.sample import SAMPLE
from nereval.model.notice import Notice, notice
from nereval.model.problems import brief
from nereval.prepare.aligned import AlignedCorpora


def swapped_fields(aligned: AlignedCorpora) -> list[Notice]:
    """The notice for a run in which most strings are gold's types, and their types are in the text."""
    gold, run = aligned.gold, aligned.pred.source
    stated = [span for span in islice(run.spans.keys(("docid", "text", "type")), SAMPLE) if all(span[1:])]
    if not stated:
        return []
    gold_types = {kind.casefold() for kind in {*gold.source.spans.type, *gold.spans.type} if kind}
    suspects = [
        (docid, string, kind)
        for docid, string, kind in stated
        if string.casefold() in gold_types and kind.casefold() not in gold_types
    ]
    if 2 * len(suspects) <= len(stated):
        return []
    # Gold that only names strings may come without a text.
    gold_strings = set(gold.source.spans.keys(("docid", "text")))
    swapped = [
        (string, kind)
        for docid, string, kind in suspects
        if kind in aligned.texts.get(docid, "") or (docid, kind) in gold_strings
    ]
    if 2 * len(swapped) <= len(suspects):
        return []
    string, kind = swapped[0]
    message = (
        f"The run's strings and types seem to be swapped: {brief(string)} was read as a string, and "
        f"{brief(kind)} as its type. Exchange them in the run, or say which is which in a layout."
    )
    return notice("likely-swapped-fields", run.name, message, count=len(swapped))
