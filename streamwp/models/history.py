"""Past games as binned counts: plain data from which any classifier can be rebuilt."""

from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

Features = dict[str, float]

_GOLDEN_RATIO = (5**0.5 - 1) / 2


class History(Struct, frozen=True):
    """For each bin: the mean of each input, how many plays fell in it, and how many of those
    were in games that the home team won."""

    inputs: dict[str, list[float]]
    plays: Annotated[list[Annotated[int, Meta(gt=0)]], Meta(min_length=1)]
    home_wins: list[Annotated[int, Meta(ge=0)]]

    def __post_init__(self) -> None:
        if {len(self.plays)} != {len(self.home_wins), *map(len, self.inputs.values())}:
            raise ValueError("the columns differ in length")

    def sample(self, size: int) -> list[tuple[Features, float]]:
        """Bins in proportion to their plays, each with its share of home wins.

        Steps of the golden ratio shuffle them evenly, the same way in every release.
        """
        ends = np.cumsum(self.plays)
        bins = np.searchsorted(ends, np.arange(size) * _GOLDEN_RATIO % 1 * ends[-1], side="right")
        rows = np.array(list(self.inputs.values())).T[bins].tolist()
        shares = (np.array(self.home_wins) / self.plays)[bins].tolist()
        names = list(self.inputs)
        return [(dict(zip(names, row)), share) for row, share in zip(rows, shares)]  # noqa: B905
