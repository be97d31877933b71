"""One stretch of a solved table: a lead and its neighbours, between two knots in time."""

import math
from bisect import bisect_right

from streamwp.models.chain.tables import KNOTS, TABLE_LEAD, Floats

# Larger leads count as this one, which leaves room in the table for its neighbours.
MAX_LEAD = TABLE_LEAD - 2

# The chances of a regulation win and of a tie at the near knot, each with its change to the far.
Line = tuple[float, float, float, float]


class Cell:
    """Read from NumPy once, it serves the next few plays as plain floats.

    `lines` has the leads from two goals less to two more, with both goalies in, as they would be
    after a goal. `present` is the lead itself, with the goalie as it is.
    """

    __slots__ = ("far", "lead", "lines", "near", "present", "pulled")

    def __init__(
        self, tables: tuple[Floats, Floats, float], left: float, lead: int, pulled: bool
    ) -> None:
        """`tables` is two tables, and how much of the second to mix into the first."""
        knot = bisect_right(KNOTS, math.ceil(left) - 1) - 1
        self.near, self.far, self.lead, self.pulled = KNOTS[knot], KNOTS[knot + 1], lead, pulled
        column = min(max(lead, -MAX_LEAD), MAX_LEAD) + TABLE_LEAD
        part = slice(knot, knot + 2), slice(1 + pulled), slice(column - 2, column + 3)
        first, second, share = tables
        # Flat copies, because NumPy is slow to set up arithmetic on small strided arrays.
        mixed = (1 - share) * first[part].ravel() + share * second[part].ravel()
        near, far = mixed.reshape(2, -1, 2).tolist()
        lines: list[Line] = [
            (win, far_win - win, tie, far_tie - tie)
            for (win, tie), (far_win, far_tie) in zip(near, far, strict=True)
        ]
        self.lines, self.present = lines[:5], lines[-5:][2]
