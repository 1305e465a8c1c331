"""Writing a tag file."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

import orjson

from nereval.formats.token_tables.rows import DOCSTART, NOTE
from nereval.model.annotations import Annotations
from nereval.model.document import Document
from nereval.model.problems import InputError, brief
from nereval.tags import MASKED, OUTSIDE


def lines(given: Annotations) -> Iterator[str]:
    """The lines of documents that have tokens and tags already."""
    marks_articles = _are_counted([document.meta.get("article") for document in given.documents])
    article = None
    for document in given.documents:
        if marks_articles and document.meta["article"] != article:
            article = document.meta["article"]
            yield f"{DOCSTART}\t{OUTSIDE}"
            yield ""
        note = _note(document, with_docid=not given.provenance.numbered, with_article=not marks_articles)
        if note:
            yield NOTE + orjson.dumps(note).decode()
        yield from _token_lines(document)
        yield ""


def _are_counted(articles: Sequence[object]) -> bool:
    """Whether the documents' articles count up from 1, so that `-DOCSTART-` lines can stand for them."""
    if not articles or articles[0] != 1:
        return False
    return all(
        type(before) is int and type(after) is int and after - before in (0, 1)
        for before, after in pairwise(articles)
    )


def _note(document: Document, *, with_docid: bool, with_article: bool) -> dict[str, object]:
    """What the columns cannot hold of a document."""
    note: dict[str, object] = {}
    if with_docid:
        note["docid"] = document.docid
    if document.text is not None and document.text != " ".join(document.tokens or ()):
        note["text"] = document.text
    if document.annotator is not None:
        note["annotator"] = document.annotator
    meta = {key: value for key, value in document.meta.items() if with_article or key != "article"}
    if meta:
        note["meta"] = meta
    return note


def _token_lines(document: Document) -> Iterator[str]:
    tags = [str(MASKED) if tag is None else tag for tag in document.tags or ()]
    if not tags:
        raise InputError(f"document {brief(document.docid)} has no tokens.", "Convert to jsonl instead.")
    if not document.tokens:
        yield from tags
        return
    for token, tag in zip(document.tokens, tags, strict=True):
        if re.search("[\t\r\n]", token) or token.startswith((DOCSTART, NOTE)):
            raise InputError(f"a tag file cannot hold the token {brief(token)}.", "Convert to jsonl instead.")
        yield f"{token}\t{tag}"
