"""The strengths file: what each day's results say about every team."""

import datetime
import math
from bisect import bisect_left
from operator import attrgetter
from typing import Literal

from msgspec import Struct

from streamwp.game.teams import franchise
from streamwp.messages.events import GameStart
from streamwp.strengths.matchup import Matchup


class Day(Struct, frozen=True, gc=False, array_like=True):
    """Strengths after the games of one date, in the order of the file's teams."""

    date: datetime.date
    goals: float
    home_edge: float
    rating: tuple[float, ...]


class Strengths(Struct, frozen=True, kw_only=True):
    version: Literal[1]
    teams: tuple[str, ...]
    days: tuple[Day, ...]

    @property
    def as_of(self) -> datetime.date:
        """The last day of results."""
        return self.days[-1].date

    def matchup(self, start: GameStart) -> Matchup:
        """What the days before this game say about it."""
        known = bisect_left(self.days, start.date, key=attrgetter("date"))
        day = self.days[max(known - 1, 0)]
        log_odds, as_of = 0.0 if start.neutral else day.home_edge, None
        home, away = franchise(start.home), franchise(start.away)
        if known and home in self.teams and away in self.teams:
            log_odds += day.rating[self.teams.index(home)] - day.rating[self.teams.index(away)]
            as_of = day.date
        home_win = 1 / (1 + math.exp(-log_odds))
        return Matchup(day.goals + 0.7 * log_odds, day.goals - 0.7 * log_odds, home_win, as_of)
