"""The options, with the files that they name already read."""

from dataclasses import dataclass, field

from nereval.model.corpus import Corpus
from nereval.model.notice import Notice
from nereval.options.settings import Settings
from nereval.prepare.ids import IdRules


@dataclass(frozen=True, slots=True)
class Context:
    """What preparing needs besides the inputs themselves."""

    options: Settings
    ids: IdRules = field(default_factory=IdRules)
    texts: Corpus | None = None
    digests: dict[str, str] = field(default_factory=dict)
    """Hashes of the data that options name, for the signature."""
    notices: list[Notice] = field(default_factory=list)
