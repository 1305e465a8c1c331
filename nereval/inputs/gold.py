"""Gold, read once, and any number of runs beside it."""

import os
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from nereval.files.source import STDIN, Replay
from nereval.formats.load import load
from nereval.inputs.accounting import refuse_unread_run
from nereval.inputs.context import require_names_used
from nereval.inputs.signature import HASH_LENGTH, Signature, digest_of
from nereval.inputs.unused import unused_in
from nereval.model.annotations import Annotations
from nereval.model.arguments import Argument
from nereval.model.problems import InputError
from nereval.model.result import Heading
from nereval.model.values import is_path
from nereval.options.settings import Reading
from nereval.prepare.aligned import AlignedCorpora
from nereval.prepare.aligning import align_runs, pair_and_decode
from nereval.prepare.target import Context


def require_documents(given: Annotations) -> Annotations:
    """Refuse a gold that has nothing to score."""
    if not given.spans and len(given.skipped) == len(given.documents):
        raise empty_gold(given.name)
    return given


def empty_gold(name: str) -> InputError:
    """The error for a gold with nothing to score."""
    return InputError(
        "there are no documents here to score against.", "Check the path, and that the file is whole.", name
    )


@dataclass(frozen=True, slots=True)
class Gold:
    """Gold as it was read, and with its tags decoded."""

    context: Context
    as_read: Annotations
    decoded: Annotations

    @classmethod
    def read(cls, data: Any, context: Context, span_keys: tuple[str, ...] = ()) -> "Gold":
        """`span_keys` are the other keys of its spans that are to be kept."""
        reading = replace(context.settings.reading("gold"), span_keys=span_keys)
        return cls.of(require_documents(load(data, reading, "gold")), context)

    @classmethod
    def of(cls, given: Annotations, context: Context) -> "Gold":
        return cls(context, given, pair_and_decode(given, context.settings.reading("gold"), context))

    def read_runs(self, runs: Mapping[str, Any]) -> dict[str, AlignedCorpora]:
        """Each run, read and beside gold."""
        reading = self.context.settings.reading("pred")
        loaded = {name: load(data, reading, name) for name, data in runs.items()}
        require_names_used(self.context, [self.as_read, *loaded.values()])
        return self.beside(loaded)

    def beside(self, loaded: Mapping[str, Annotations]) -> dict[str, AlignedCorpora]:
        """Each run beside gold. Under `--documents common`, all of them are over the same documents."""
        context = self.context
        reading = context.settings.reading("pred")
        runs = {name: pair_and_decode(run, reading, context, self.decoded) for name, run in loaded.items()}
        common = None
        if context.settings.documents == "common" and len(runs) > 1:
            common = self._common_documents(runs.values())
        aligned = align_runs(self.decoded, runs, context, common)
        for run in aligned.values():
            refuse_unread_run(run)
        unused = unused_in(context, [self.decoded, *runs.values()], golds=1)
        return {name: replace(run, notices=[*run.notices, *unused]) for name, run in aligned.items()}

    def _common_documents(self, runs: Collection[Annotations]) -> set[str]:
        """The documents that every run has, and did not skip."""
        common = set.intersection(*({d.docid for d in run.documents if not d.skipped} for run in runs))
        if common.isdisjoint(self.decoded.docids) and all(run.documents for run in runs):
            raise InputError(
                "no document of gold is in every run.", f"Leave {Argument('documents', 'common')} out."
            )
        return common

    def heading(self, runs: Collection[AlignedCorpora], **own: Any) -> Heading:
        """What every result starts with: the signature, with a command's `own` settings, and the inputs."""
        # A run that was read before keeps its own repair rule, unless one is asked for.
        repairs = {run.pred.whole.tagging.repair for run in runs if run.pred.whole.from_tags}
        beside = {
            "pred_repair": sorted(repairs - {self.context.settings.repair}),
            "gold_texts": (self.as_read.provenance.text_digest or "")[:HASH_LENGTH] or None,
        }
        inputs = [next(iter(runs)).gold.described("gold"), *(run.pred.described("pred") for run in runs)]
        signature = Signature.of(self.context, [digest_of(self.as_read)], **own, **beside)
        return Heading(signature=str(signature), inputs=self.context.with_texts(inputs))


def read_pair(
    gold: Any, pred: Any, context: Context, span_keys: tuple[str, ...] = ()
) -> tuple[Gold, AlignedCorpora]:
    """Gold and one run. Without `pred`, one file's two tag columns."""
    for_gold = replace(context.settings.reading("gold"), span_keys=span_keys)
    for_pred = context.settings.reading("pred")
    if pred is None:
        truth, run = _both_columns(gold, for_gold, for_pred)
    else:
        truth, run = require_documents(load(gold, for_gold, "gold")), load(pred, for_pred, "prediction")
    require_names_used(context, [truth, run])
    reference = Gold.of(truth, context)
    return reference, reference.beside({"prediction": run})["prediction"]


def _both_columns(data: Any, for_gold: Reading, for_pred: Reading) -> tuple[Annotations, Annotations]:
    """Gold and a run from one input: its two tag columns, or the two keys that the options name."""
    data = readable_twice(data)
    gold = load(data, replace(for_gold, column=0), "gold")
    run = load(data, replace(for_pred, column=1), "gold")
    require_documents(gold)
    gold_keys, run_keys = _annotation_keys(for_gold), _annotation_keys(for_pred)
    if gold_keys or run_keys:
        has_both = bool(gold_keys and run_keys) and gold_keys != run_keys
    else:
        has_both = gold.provenance.has_tag_columns and not gold.from_tags
    if not has_both:
        raise InputError(
            "there is no prediction to score.",
            "Pass it as a second file, "
            f"or name both in this one with {Argument('gold_field')} and {Argument('pred_field')}.",
            gold.name,
        )
    return replace(gold, name=f"{gold.name} (gold)"), replace(run, name=f"{run.name} (prediction)")


def readable_twice(data: Any) -> Any:
    """The input, held in memory if it is a pipe or an iterator."""
    if is_path(data):
        is_pipe = os.fspath(data) == STDIN or Path(data).is_fifo()
        return Replay(os.fspath(data)) if is_pipe else data
    return list(data) if isinstance(data, Iterator) else data


def _annotation_keys(reading: Reading) -> dict[str, str]:
    """The keys that the options name for an input's spans or tags."""
    return {name: key for name, key in reading.fields.items() if name in ("spans", "tags")}
