"""The audit of an input: the keys that were left unread, and could hold annotations."""

from collections.abc import Sequence
from dataclasses import replace

from nereval.formats.shared.format import Batch
from nereval.formats.shared.shapes import POSITION
from nereval.model.notice import Notice, notice
from nereval.model.problems import brief
from nereval.model.unread import Unread, by_key
from nereval.options.settings import Reading

_MOST_NAMED = 20
"""How many keys a notice names. A file may have another on each line."""


class Suspects:
    """The suspects of the batches so far. An input that only gives texts has none."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._found: list[Unread] = []

    def add(self, batch: Batch, docids: Sequence[str]) -> None:
        """Audit the keys that a batch's reader left, and keep the suspects that it found itself."""
        if self._reading.role == "texts":
            return
        self._found += batch.suspects
        found = [suspect for keys in batch.leftovers for suspect in keys.suspects()]
        docid_at = dict(zip(batch.documents.get(POSITION, ()), docids, strict=False)) if found else {}
        for suspect in found:
            said = {docid_at[position]: value for position, value in suspect.said.items()}
            self._found.append(replace(suspect, said=said))

    def result(self, name: str) -> tuple[tuple[Unread, ...], list[Notice]]:
        """One suspect for each key, and their notices."""
        suspects = by_key(self._found)
        notices = []
        for suspect in suspects[:_MOST_NAMED]:
            message = (
                f"{brief(suspect.key)} could hold annotations, and was not read. {self._remedy(suspect)}"
            )
            notices += notice("unread-field", name, message, count=suspect.count)
        rest = suspects[_MOST_NAMED:]
        message = f"So could {len(rest):,} more keys."
        notices += notice("unread-field", name, message, count=sum(suspect.count for suspect in rest))
        return suspects, notices

    def _remedy(self, suspect: Unread) -> str:
        if self._reading.layout:
            return "Give its path in the layout, or put its name in the layout's ignore."
        return suspect.remedy(self._reading.argument("field").option)
