"""The audit of an input: the keys that were left unread, and could hold annotations."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from nereval.formats.shared.asked_keys import is_asked
from nereval.formats.shared.format import Batch
from nereval.formats.shared.shapes import POSITION
from nereval.model.columns import size_of
from nereval.model.notice import Notice, notice
from nereval.model.unread import BASE, BASE_OF_RECORD, MARK, SYSTEM_OF_RECORD, Unread, by_key
from nereval.options.settings import Reading

_MOST_NAMED = 20
"""How many keys a notice names. A file may have another on each line."""
_MOST_TRIED = 3
"""For how many of them a flag is tried. Each trial reads the start of the input again."""

FieldTrial = Callable[[Mapping[str, str]], bool]
"""Whether an input reads well with some further names for its fields."""


class Suspects:
    """The suspects of the batches so far. An input that only gives texts has none."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._found: list[Unread] = []
        self._span_count = 0
        self._has_offsets = False

    def add(self, batch: Batch, docids: Sequence[str]) -> None:
        """Audit the keys that a batch's reader left, and keep the suspects that it found itself."""
        if self._reading.role == "texts":
            return
        self._span_count += size_of(batch.spans) + size_of(batch.strings)
        self._has_offsets = self._has_offsets or size_of(batch.spans) > 0
        self._found += batch.suspects
        found = [suspect for keys in batch.leftovers for suspect in keys.suspects()]
        docid_at = dict(zip(batch.documents.get(POSITION, ()), docids, strict=False)) if found else {}
        for suspect in found:
            said = {docid_at[position]: value for position, value in suspect.said.items()}
            self._found.append(replace(suspect, said=said))

    def result(self, *, ids_repeat: bool, trial: FieldTrial | None) -> tuple[Unread, ...]:
        """One suspect for each key. `ids_repeat` says whether any document had several records."""
        suspects = [suspect for suspect in by_key(self._found) if self._matters(suspect, ids_repeat)]
        for index, suspect in enumerate(suspects[:_MOST_TRIED]):
            if trial and suspect.fields and trial(suspect.fields):
                suspects[index] = replace(suspect, flag_works=True)
        return tuple(suspects)

    def _matters(self, suspect: Unread, ids_repeat: bool) -> bool:
        """Of some keys, only the whole input shows whether they could change a score."""
        if is_asked(suspect.key, self._reading.span_keys):
            return False
        if suspect.field == MARK:
            return len(suspect.marks) > 1 or suspect.count < self._span_count
        if suspect.field == BASE_OF_RECORD:
            return self._has_offsets and ids_repeat
        if suspect.field == SYSTEM_OF_RECORD:
            return ids_repeat
        if suspect.field == BASE:
            return self._has_offsets
        return True


def unread_notices(suspects: Sequence[Unread], name: str, reading: Reading) -> list[Notice]:
    """The notices `unread-field` for an input."""
    notices = []
    for suspect in suspects[:_MOST_NAMED]:
        if reading.layout:
            remedy = suspect.remedy_in_layout()
        else:
            remedy = suspect.remedy(reading.argument("field").option, name)
        notices += notice("unread-field", name, f"{suspect.finding} {remedy}", count=suspect.count)
    rest = suspects[_MOST_NAMED:]
    message = f"So could {len(rest):,} more keys."
    return notices + notice("unread-field", name, message, count=sum(suspect.count for suspect in rest))
