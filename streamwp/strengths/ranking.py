"""Teams in order of strength, with 90% intervals."""

import datetime
from collections.abc import Sequence
from statistics import quantiles

from msgspec import Struct

from streamwp.errors import StreamwpError
from streamwp.strengths.file import Strengths


class Rank(Struct, frozen=True, kw_only=True):
    """Goals a game. `strength` is offense less defense, and a lower defense is better.

    Only the last day of a history has intervals.
    """

    team: str
    offense: float
    defense: float
    strength: float
    home_offense: float
    home_defense: float
    offense_low: float | None = None
    offense_high: float | None = None
    defense_low: float | None = None
    defense_high: float | None = None
    strength_low: float | None = None
    strength_high: float | None = None
    home_offense_low: float | None = None
    home_offense_high: float | None = None
    home_defense_low: float | None = None
    home_defense_high: float | None = None
    as_of: datetime.date


def ranking(strengths: Strengths, date: datetime.date | None = None) -> list[Rank]:
    """The latest ranking, or the one that a game on `date` would use."""
    day = strengths.day_before(date) if date else strengths.days[-1]
    if day is None:
        raise StreamwpError(f"these strengths begin with the results of {strengths.days[0].date}")
    teams = len(day.offense)
    draws = strengths.fit.draws if strengths.fit and day.date == strengths.as_of else ()
    ranks = []
    for number, team in enumerate(strengths.teams[:teams]):
        fields = _figures((*day.offense, *day.defense, *day.home), number, teams)
        drawn = [_figures(draw, number, teams) for draw in draws]
        for name in list(fields) if drawn else ():
            low, *_, high = quantiles([figures[name] for figures in drawn], n=20)
            fields |= {f"{name}_low": low, f"{name}_high": high}
        rounded = {name: round(value, 3) for name, value in fields.items()}
        ranks.append(Rank(team=team, as_of=day.date, **rounded))
    return sorted(ranks, key=lambda rank: -rank.strength)


def _figures(rates: Sequence[float], team: int, teams: int) -> dict[str, float]:
    offense, defense, *home = rates[team::teams]
    if len(rates) < 4 * teams:  # A common advantage counts as everyone's offensive one.
        home = [sum(rates[2 * teams :]), 0.0]
    return {
        "offense": offense,
        "defense": defense,
        "strength": offense - defense,
        "home_offense": home[0],
        "home_defense": home[1],
    }
