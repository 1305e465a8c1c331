"""Which of gold's items the systems find together, and which each finds alone."""

from collections.abc import Hashable, Mapping

from nereval.stats.leaderboard import Found
from nereval.stats.system import System


class Finds:
    """The gold items that each system found."""

    def __init__(self, systems: Mapping[str, System]) -> None:
        one_gold = len({id(run.gold.spans) for system in systems.values() for run in system.runs}) == 1
        self._found = {name: system.found(one_gold) for name, system in systems.items()}
        self._by_any: set[Hashable] = set()
        self._by_several: set[Hashable] = set()
        for own in self._found.values():
            self._by_several |= self._by_any & own
            self._by_any |= own
        self._by_none = (
            set().union(*(system.not_found(one_gold) for system in systems.values())) - self._by_any
        )

    def only(self, name: str, other: str) -> int:
        """How many one system found and another did not."""
        return len(self._found[name] - self._found[other])

    def alone(self, name: str) -> int:
        """How many no other system found."""
        return len(self._found[name] - self._by_several)

    def together(self) -> Found:
        by_any = len(self._by_any)
        by_all = len(set.intersection(*self._found.values()))
        return Found(support=by_any + len(self._by_none), by_any=by_any, by_all=by_all)
