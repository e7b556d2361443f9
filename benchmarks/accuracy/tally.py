"""Gathering a suite's figures from scene after scene."""

from benchmarks.accuracy.measures import Figures, ratio


class Tally:
    """Each figure is a sum over a sum: a mean, unless `out_of` is given."""

    def __init__(self, *names: str) -> None:
        self._sums = dict.fromkeys(names, (0.0, 0.0))

    def add(self, name: str, value: float, out_of: float = 1) -> None:
        part, whole = self._sums[name]
        self._sums[name] = part + float(value), whole + out_of

    def figures(self) -> Figures:
        return {name: ratio(part, whole) for name, (part, whole) in self._sums.items()}
