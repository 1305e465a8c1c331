"""What a file's earlier records say about its later ones, and the later ones about the earlier."""

from collections.abc import Sequence

from nereval.formats.detection.field_names import FieldNames
from nereval.formats.records.documents import first_overlooked
from nereval.formats.shared.dotted_paths import dotted
from nereval.formats.shared.format import Batch
from nereval.formats.shared.shapes import Shape
from nereval.model.columns import Columns
from nereval.model.problems import InputError, brief
from nereval.options.settings import Reading


class History:
    """What the batches so far have shown."""

    def __init__(self, names: FieldNames, reading: Reading, has_lists: bool) -> None:
        self._names, self._reading = names, reading
        self.has_lists = has_lists
        """Some record has a list of spans or tags, so one without offsets is a document, and no string."""
        self._doubt: InputError | None = None
        self._read_by_synonym: set[str] = set()
        self._had_string_lines = False

    def note_documents(self, shape: Shape, columns: Columns, lines: Sequence[int]) -> None:
        """Until a list is seen, keep the first document that could have one under another name."""
        if "spans" in columns or "tags" in columns:
            self.has_lists = True
        if self.has_lists or self._doubt or self._reading.role == "texts":
            return
        if doubt := first_overlooked(shape, self._names):
            position, error = doubt
            self._doubt = error.at(None, lines[position])

    def overlooked(self) -> InputError | None:
        """The error for a file that is empty only because its annotations have another name."""
        return None if self.has_lists or self._names.names_the_answer else self._doubt

    def require_consistent(self, batch: Batch) -> None:
        """Refuse a batch that shows, too late, that those before it were read in the wrong way."""
        self._refuse_late_key(batch)
        if batch.strings and "owner" not in batch.strings:
            self._had_string_lines = True
        if self._had_string_lines and self.has_lists and (key := _keys_in(batch).get("spans")):
            raise InputError(
                "the first records were read as strings, and a later one is a document with a list of spans.",
                f"If all are documents, pass {self._reading.field_argument('spans', key)}.",
            )

    def _refuse_late_key(self, batch: Batch) -> None:
        named = self._reading.fields
        self._read_by_synonym |= (_keys_in(batch).keys() & named.keys()) - batch.fields_found
        for name in sorted(batch.fields_found & self._read_by_synonym):
            if name != "text" and not self._names.replaces(name):
                key = named[name]
                raise InputError(
                    f"{brief(key)} first comes late in the file, where another key was read as the {name}.",
                    f"Pass {self._reading.field_argument(name, key)}, which holds for the whole file.",
                )


def _keys_in(batch: Batch) -> dict[str, str]:
    """The key of each field, as `--field` would name it."""
    return {name: dotted(keys.paths[name][0]) for keys in batch.decisions.keys for name in keys.fields()}
