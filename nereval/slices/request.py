"""The slices that a call asks for."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from nereval.model.values import many
from nereval.slices.bins import Bins, BinsGiven, parse_bins

ENTITY = "entity:"
SPAN = "span:"
TRAIN = "train:"
TRAIN_STRING, TRAIN_ENTITY, TRAIN_LINK = "train:string", "train:entity", "train:link"


@dataclass(frozen=True, slots=True)
class SliceRequest:
    """Each field has the name of its keyword."""

    by: list[str] = field(default_factory=list)
    train: object = None
    entities: object = None
    bins: Mapping[str, Bins] = field(default_factory=dict)

    @classmethod
    def of(
        cls, by: str | Iterable[str] | None, train: object, entities: object, bins: BinsGiven
    ) -> "SliceRequest":
        return cls(list(dict.fromkeys(many(by))), train, entities, parse_bins(bins))

    def with_training_used(self) -> "SliceRequest":
        """A training set that no slice names is for `train:string`."""
        if self.train is None or any(name.startswith(TRAIN) for name in self.by):
            return self
        return replace(self, by=[*self.by, TRAIN_STRING])

    @property
    def span_keys(self) -> tuple[str, ...]:
        """The keys that have to be read along with gold's spans."""
        return tuple(name.removeprefix(SPAN) for name in self.by if name.startswith(SPAN))

    def given(self) -> list[str]:
        """The keywords that ask for something. A data frame is neither true nor false."""
        asked = {
            "by": bool(self.by),
            "train": self.train is not None,
            "entities": self.entities is not None,
            "bins": bool(self.bins),
        }
        return [keyword for keyword, is_given in asked.items() if is_given]
