"""What every command starts with: the options checked, and the inputs read."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Unpack

from nereval.files.source import STDIN, Replay
from nereval.formats.builder import unknown_field
from nereval.formats.load import load
from nereval.formats.redirects import read_redirects
from nereval.inputs.signature import digest_of, hash_of, signature
from nereval.model.corpus import Corpus
from nereval.model.notice import Notices
from nereval.model.problems import InputError, brief, listed
from nereval.model.runtime import paused_gc
from nereval.model.values import is_path, to_id
from nereval.options.schema import ReadingOptions
from nereval.options.settings import Reading, Settings
from nereval.prepare.aligned import Frame, align, settle
from nereval.prepare.annotators import annotators, single_view
from nereval.prepare.context import Context
from nereval.prepare.decoding import decode_corpus
from nereval.prepare.ids import IdRules
from nereval.prepare.offsets import text_of


def open_context(keywords: Mapping[str, Any], *inputs: Any) -> Context:
    """Validate the options, and read the files that they name."""
    options = Settings(keywords)
    if (
        sum(is_path(data) and os.fspath(data) == STDIN for data in (*inputs, options.texts, options.map_ids))
        > 1
    ):
        raise InputError(
            "standard input (-) is given twice, and can be read only once.", "Save one input to a file."
        )
    notices, digests = Notices(), {}
    redirects: list[tuple[str, str]] = []
    if is_path(options.map_ids):
        redirects, digests["map_ids"] = read_redirects(options.map_ids, notices)
    elif options.map_ids is not None:
        redirects = [(to_id(old, "id"), to_id(new, "id")) for old, new in dict(options.map_ids).items()]
        digests["map_ids"] = hash_of(redirects)
    texts = None
    if options.texts is not None:
        texts = load(options.texts, options.reading("texts"), "texts")
        if all(text_of(document) is None for document in texts.documents):
            remedy = 'Write {"docid": ..., "text": ...} on each line, or name the key with --field text=KEY.'
            if not any(document.meta for document in texts.documents):
                raise InputError("--texts holds no texts and no metadata.", remedy, texts.name)
        digests["texts"] = digest_of(texts)
        notices.extend(texts.notices)
        texts = replace(
            texts,
            spans=[],
            unit=None,
            documents=[replace(d, tags=None) if d.tags else d for d in texts.documents],
        )
    return Context(options, IdRules.of(options, redirects), texts, digests, list(notices))


def require_documents(corpus: Corpus) -> Corpus:
    """Refuse a gold that has nothing to score."""
    if not corpus.spans and all(document.skipped for document in corpus.documents):
        raise empty_gold(corpus.name)
    return corpus


def empty_gold(name: str) -> InputError:
    """The error for a gold with nothing to score."""
    return InputError(
        "there are no documents here to score against.", "Check the path, and that the file is whole.", name
    )


def require_names_used(context: Context, corpora: Sequence[Corpus]) -> None:
    """Refuse a `--field` or an `--annotator` that no input has: it is most likely misspelt."""
    options = context.options
    inputs = [*corpora, *([] if context.texts is None else [context.texts])]
    for name in sorted(options.field.keys() - set().union(*(corpus.fields_found for corpus in inputs))):
        raise unknown_field(name, options.field[name], ", ".join(dict.fromkeys(c.name for c in corpora)))
    if options.annotator is not None:
        names = sorted({name for corpus in corpora for name in annotators(corpus)})
        if options.annotator not in names:
            remedy = f"Choose from: {listed(names)}." if names else "Name the key with --field annotator=KEY."
            raise InputError(f"there is no annotator {brief(options.annotator)}.", remedy, corpora[0].name)


@dataclass(frozen=True, slots=True)
class Gold:
    """Gold, read once, for any number of runs."""

    context: Context
    as_read: Corpus
    corpus: Corpus

    @classmethod
    def read(cls, data: Any, context: Context) -> "Gold":
        return cls.of(require_documents(load(data, context.options.reading("gold"), "gold")), context)

    @classmethod
    def of(cls, corpus: Corpus, context: Context) -> "Gold":
        return cls(context, corpus, settle(corpus, context.options.reading("gold"), context))

    def settle(self, run: Corpus) -> Corpus:
        """A run paired with gold and decoded."""
        return settle(run, self.context.options.reading("pred"), self.context, self.corpus)

    def frames(self, runs: Mapping[str, Any]) -> dict[str, Frame]:
        """Each run beside gold. Under `--documents common`, all of them over the same documents."""
        loaded = {name: load(data, self.context.options.reading("pred"), name) for name, data in runs.items()}
        require_names_used(self.context, [self.as_read, *loaded.values()])
        settled = {name: self.settle(run) for name, run in loaded.items()}
        common = None
        if self.context.options.documents == "common" and len(runs) > 1:
            common = set.intersection(
                *({d.docid for d in run.documents if not d.skipped} for run in settled.values())
            )
            if not common & self.corpus.docids().keys() and all(
                run.lists_documents for run in settled.values()
            ):
                raise InputError("no document of gold is in every run.", "Leave --documents common out.")
        return {name: align(self.corpus, run, self.context, common) for name, run in settled.items()}

    def signature(self, **settings: Any) -> str:
        return signature(self.context, [digest_of(self.as_read)], **settings)


def read_pair(gold: Any, pred: Any, context: Context, *, plain_labels: bool = False) -> tuple[Gold, Frame]:
    """Gold and one run. Without `pred`, one file's two tag columns."""
    readings = [
        replace(context.options.reading(role), plain_labels=plain_labels) for role in ("gold", "pred")
    ]
    if pred is None:
        ours, theirs = _both_columns(gold, readings)
    else:
        ours = require_documents(load(gold, readings[0], "gold"))
        theirs = load(pred, readings[1], "prediction")
    require_names_used(context, [ours, theirs])
    settled = Gold.of(ours, context)
    return settled, align(settled.corpus, settled.settle(theirs), context)


def _both_columns(data: Any, readings: list[Reading]) -> list[Corpus]:
    if is_path(data) and (os.fspath(data) == STDIN or Path(data).is_fifo()):
        data = Replay(os.fspath(data))
    elif not is_path(data) and iter(data) is data:
        data = list(data)
    sides = [load(data, replace(reading, column=index), "gold") for index, reading in enumerate(readings)]
    require_documents(sides[0])
    chosen = [[reading.fields.get(name) for name in ("spans", "tags")] for reading in readings]
    both_named = all(map(any, chosen)) and chosen[0] != chosen[1]
    two_columns = sides[0].format == "conll" and not sides[0].scheme and not any(map(any, chosen))
    if not (both_named or two_columns):
        raise InputError(
            "there is no prediction to score.",
            "Pass it as a second file, or name both in this one with --gold-field and --pred-field.",
            sides[0].name,
        )
    return [
        replace(side, name=f"{side.name} ({role})")
        for side, role in zip(sides, ("gold", "prediction"), strict=True)
    ]


@paused_gc()
def read(data: Any, **options: Unpack[ReadingOptions]) -> Corpus:
    """Read a file, a folder, a pattern or data in memory, as it is written.

    Options about reading apply, such as `field` and `scheme`. Those about scoring, such as `map_type`,
    belong to the call that scores, and are refused here.

    >>> read([["B-PER", "I-PER", "O"]]).spans
    [Span('0', 0, 2, 'PER')]
    """
    settings = Settings(options)
    for name in settings.given():
        if name not in ReadingOptions.__annotations__:
            raise InputError(f"{name} does not apply to reading.", "Pass it to the function that scores.")
    reading = settings.reading("only")
    corpus = load(data, reading, "input")
    require_names_used(Context(settings), [corpus])
    corpus = decode_corpus(single_view(corpus, settings.annotator) if settings.annotator else corpus, reading)
    # How a file was read changes its spans, so it has to show in the signature of whatever scores them.
    digest = (
        hash_of([corpus.digest, settings.given()]) if corpus.digest and settings.given() else corpus.digest
    )
    return replace(corpus, spans=list(corpus.spans), digest=digest)
