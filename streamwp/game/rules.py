"""The rules that differ by season and type of game."""

import datetime
from typing import NamedTuple

from streamwp.messages.events import GameStart, GameType

PERIOD_SECONDS = 1200
REGULATION_PERIODS = 3
REGULATION_SECONDS = REGULATION_PERIODS * PERIOD_SECONDS
SHOOTOUT_PERIOD = 5
SHORT_OVERTIME_SECONDS = 300


class Rules(NamedTuple):
    playoff: bool
    overtime_skaters: int
    shootout: bool
    awards_points: bool

    @property
    def allows_tie(self) -> bool:
        return not (self.playoff or self.shootout)

    def skaters(self, period: int) -> int:
        """Each side's skaters at even strength."""
        return 5 if period <= REGULATION_PERIODS else self.overtime_skaters

    def game_seconds(self, period: int, elapsed: float) -> float:
        """Seconds played since the opening faceoff. The clock stands still in a shootout."""
        seconds = (period - 1) * PERIOD_SECONDS + elapsed
        if period <= REGULATION_PERIODS or self.playoff:
            return seconds
        return min(seconds, REGULATION_SECONDS + SHORT_OVERTIME_SECONDS)


def rules_for(season: int, game_type: GameType) -> Rules:
    if game_type == "playoff":
        return Rules(playoff=True, overtime_skaters=5, shootout=False, awards_points=False)
    return Rules(
        playoff=False,
        overtime_skaters=3 if season >= 2015 else 4,
        shootout=season >= 2005,
        awards_points=game_type == "regular",
    )


def period_seconds(period: int, *, playoff: bool) -> int:
    return PERIOD_SECONDS if playoff or period <= REGULATION_PERIODS else SHORT_OVERTIME_SECONDS


def season_on(date: datetime.date) -> int:
    """The year in which the season that holds this date began."""
    first_month = 10 if date.year == 2020 else 9  # The 2019-20 playoffs ran through September.
    return date.year if date.month >= first_month else date.year - 1


def season_of(start: GameStart) -> int:
    return start.season or season_on(start.date)


def rules_of(start: GameStart) -> Rules:
    return rules_for(season_of(start), start.game_type)
