"""The forecast of a decided game, which is the same for every model."""

from msgspec.structs import replace

from streamwp.game.outcome import Result
from streamwp.models.base import Forecast


def settled(forecast: Forecast, result: Result) -> Forecast:
    """Certainty, in those fields that the model gives."""
    home_win = float(result.home_score > result.away_score)
    certain = Forecast(home_win, draw=float(result.decided_in is None))
    if forecast.regulation_tie is not None:
        in_regulation = float(result.decided_in == "regulation")
        certain.home_regulation_win = in_regulation * home_win
        certain.regulation_tie = 1 - in_regulation
        certain.away_regulation_win = in_regulation * (1 - home_win)
    if forecast.goal_swing is not None:
        certain.goal_swing = 0.0
    if forecast.trees:
        certain.trees = replace(forecast.trees, home_win=home_win)
    return certain
