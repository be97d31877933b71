"""The answer to a what-if."""

import datetime

from msgspec import Struct


class Outlook(Struct, frozen=True):
    """The fields of an update that describe a moment rather than a play."""

    home: str
    away: str
    date: datetime.date
    period: int
    elapsed: int | float
    home_score: int
    away_score: int
    home_skaters: int
    away_skaters: int
    home_goalie: bool
    away_goalie: bool
    power_play_seconds: int | float
    home_win: float
    pregame_home_win: float
    home_regulation_win: float | None
    regulation_tie: float | None
    away_regulation_win: float | None
    home_expected_points: float | None
    away_expected_points: float | None
    goal_swing: float | None
    model: str
    strengths_as_of: datetime.date | None
