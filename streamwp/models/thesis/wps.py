"""WPS, the thesis's rule of thumb (section 4.1), and the labels that its other methods learn."""

from bisect import bisect_right

from streamwp.game.rules import Rules
from streamwp.game.state import GameState
from streamwp.models.base import Forecast
from streamwp.strengths.matchup import Matchup

# The chance that goes with each lead from -4 to 4.
_BY_LEAD = (0.01, 0.1, 0.2, 0.4, 0.5, 0.6, 0.8, 0.9, 0.99)


def clipped(probability: float) -> float:
    return min(max(probability, 0.01), 0.99)


def time_weight(state: GameState) -> float:
    return (1, 1.1, 1.2, 1.5)[bisect_right((1200, 2400, 3000), state.seconds)]


def beyond(difference: int, limit: int) -> int:
    """1 above `limit`, -1 below its negative, otherwise 0."""
    return (difference > limit) - (difference < -limit)


class Wps:
    """It learns nothing and ignores the teams, so one object serves every game."""

    name = "thesis-wps"
    uses_strengths = False

    def start(self, rules: Rules, matchup: Matchup) -> "Wps":
        return self

    def forecast(self, state: GameState) -> Forecast:
        shots = state.shot_difference
        chance = (_BY_LEAD[min(max(state.lead, -4), 4) + 4] + 0.05) * time_weight(state)
        chance += 0.02 * beyond(shots, 0) + 0.02 * beyond(shots, 10) + 0.06 * beyond(shots, 20)
        chance -= 0.1 * beyond(state.penalty_difference, 4)
        chance -= 0.05 * beyond(state.miss_difference, 2)
        return Forecast(clipped(round(chance, 4)))

    def learn(self, state: GameState) -> None:
        pass

    def rewind(self, count: int) -> None:
        pass
