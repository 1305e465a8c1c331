"""The error for an input that detection reads in a way that no layout can say."""

from nereval.model.problems import InputError


class NoLayoutError(InputError):
    """No layout reads an input as detection does."""

    def __init__(self, why: str, remedy: str = "Read it without a layout, or write one by hand.") -> None:
        super().__init__(f"no layout says how this is read: {why}.", remedy)
        self.why = why
