"""Keywords that people bring from scikit-learn and seqeval, and what to write here."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from nereval.model.problems import UnknownOptionError

P = ParamSpec("P")
T = TypeVar("T")

HABITS = {
    "average": "What nereval.score returns has every average: report.micro, .macro and .weighted.",
    "labels": 'To score only some types, pass only_type=["PER", "LOC"].',
    "mode": 'For seqeval\'s strict mode, pass repair="discard", and a scheme such as scheme="BIO".',
    "output_dict": "Call to_dict() on the result.",
}


def explains_average(remedy: str) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Let a function that gives one number answer `average=` with what to write."""

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        @wraps(function)
        def call(*arguments: P.args, **keywords: P.kwargs) -> T:
            if "average" in keywords:
                raise UnknownOptionError("there is no option 'average'.", remedy)
            return function(*arguments, **keywords)

        return call

    return decorate
