"""Runs whose score would only show that their answers were not read."""

from nereval.formats.replies.reader import named_strings
from nereval.model.annotations import Annotations
from nereval.model.arguments import Argument
from nereval.model.columns import group_rows
from nereval.model.document import Document
from nereval.model.problems import InputError, listed
from nereval.model.span import EXTENT
from nereval.model.unread import Unread
from nereval.prepare.aligned import AlignedCorpora


def refuse_unread_run(aligned: AlignedCorpora) -> None:
    """Refuse a run with an unread answer if nothing else was read, or if what was read is a copy of gold."""
    run = aligned.pred.whole
    unread = [found for found in run.provenance.suspects if found.is_answer]
    # A layout states which key holds the answer.
    if not unread or run.provenance.layout:
        return
    if not run.spans:
        cause = f"no span was read, and {listed(found.key for found in unread)} could hold the run's answers."
        raise _unread_answer(run, unread[0], cause, "If the run really found nothing")
    if not _is_copy_of_gold(aligned):
        return
    if differing := [found for found in unread if _says_otherwise(found, aligned)]:
        cause = (
            f"what was read equals gold, and {listed(found.key for found in differing)} says something else."
        )
        raise _unread_answer(run, differing[0], cause, "If what was read is the run's answer")


def _unread_answer(run: Annotations, unread: Unread, cause: str, if_rightly_read: str) -> InputError:
    """The error, with two remedies: to read the key, or to confirm that it is rightly left unread."""
    fields = run.provenance.fields
    read = next((name for name in ("tags", "spans", unread.field) if name in fields), None)
    confirm = f"pass {Argument('pred_field', {read: fields[read]})}" if read else "leave that key out"
    return InputError(
        cause, f"{unread.remedy('pred_field', run.name)} {if_rightly_read}, {confirm}.", run.name
    )


def _is_copy_of_gold(aligned: AlignedCorpora) -> bool:
    """Whether the run has gold's spans in the documents that it has. A run may be of only some."""
    gold, run = aligned.gold.spans.in_documents(aligned.pred.source.docids), aligned.pred.spans
    shared_fields = set(aligned.gold.fields or ()).intersection(aligned.pred.fields or ())
    fields = (*EXTENT, *sorted(shared_fields))
    return bool(run) and gold.index(fields).keys() == run.index(fields).keys()


def _says_otherwise(found: Unread, aligned: AlignedCorpora) -> bool:
    """Whether, in any document, an unread key names other entities than those that were read."""
    if found.differs or not found.said:
        return found.differs
    source = aligned.pred.source
    spans, rows = source.spans, group_rows(source.spans.docid)
    texts = aligned.surfaces(spans) if source.unit == aligned.unit else spans.text
    for docid, value in found.said.items():
        document = source.by_docid.get(docid)
        if document is None or _repeats_tags(value, document):
            continue
        read = {(texts[row], spans.type[row]) for row in rows.get(docid, ())}
        if not _names_the_same(found, value, read):
            return True
    return False


def _repeats_tags(value: object, document: Document) -> bool:
    tags = value.split() if isinstance(value, str) else value
    return bool(document.tags) and list(document.tags or ()) == tags


def _names_the_same(found: Unread, value: object, read: set[tuple[str | None, str | None]]) -> bool:
    """Whether a value names the strings that were read, or, under a type's name, those of that type."""
    if named_strings(value) == read:
        return True
    of_its_type = {(string, kind) for string, kind in read if kind == found.key}
    return found.field == "types" and named_strings(value, found.key) == of_its_type
