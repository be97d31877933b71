"""The chain as a model: the tables, tilted to one game's teams and read at its state."""

import math
from bisect import bisect_right

import numpy as np

from streamwp.game.penalty_box import Spell
from streamwp.game.rules import REGULATION_SECONDS, SHORT_OVERTIME_SECONDS, Rules
from streamwp.game.state import GameState
from streamwp.models.base import Forecast
from streamwp.models.chain.overtime import Overtime, shootout_home_win
from streamwp.models.chain.power_play import PowerPlays
from streamwp.models.chain.rates import REFERENCE_GOALS, Rates
from streamwp.models.chain.tables import FLOOR, KNOTS, TABLE_LEAD, TILTS, Floats, solve
from streamwp.strengths.matchup import Matchup

# Games share a table when their expected goals are within about 2% of each other's.
_PACE_STEP = 1.04
_MAX_PACE_STEPS = 18
# However long a power play is, it is worth less than the goal that would end it.
_MAX_SHARE_OF_GOAL = 0.9


class Chain:
    uses_strengths = True

    def __init__(self, rates: Rates, name: str = "chain") -> None:
        self.name = name
        self._rates = rates
        self._tables: dict[float, Floats] = {}

    def start(self, rules: Rules, matchup: Matchup) -> "ChainForecaster":
        steps = math.log((matchup.home_goals + matchup.away_goals) / REFERENCE_GOALS, _PACE_STEP)
        pace = _PACE_STEP ** min(max(round(steps), -_MAX_PACE_STEPS), _MAX_PACE_STEPS)
        if pace not in self._tables:
            self._tables[pace] = solve(self._rates, pace)
        return ChainForecaster(self._rates, self._tables[pace], pace, rules, matchup.home_win)


class ChainForecaster:
    """Mixes the two neighbouring tilts so that the game opens on exactly the pregame odds."""

    def __init__(
        self, rates: Rates, table: Floats, pace: float, rules: Rules, home_win: float
    ) -> None:
        wins, ties = table[:, -1, 0, TABLE_LEAD].T
        self.tilt = float(np.interp(home_win, wins + ties / 2, TILTS))
        factors = pace * math.exp(self.tilt / 2), pace * math.exp(-self.tilt / 2)
        self._power_plays = PowerPlays(rates, *factors)
        self._overtime = Overtime(rates, rules, *factors)
        self._overtime_win, self._overtime_draw = self._overtime.chances()
        self._conversion = rates.shootout_conversion

        position = float(np.interp(home_win, wins + ties * self._overtime_win, range(len(TILTS))))
        lower = min(int(position), len(TILTS) - 2)
        self._lower, self._upper, self._upper_share = *table[lower : lower + 2], position - lower
        self._load(REGULATION_SECONDS, 0, False)

    def learn(self, state: GameState) -> None:
        """The state alone decides."""

    def forecast(self, state: GameState) -> Forecast:
        left = REGULATION_SECONDS - state.seconds
        if left <= 0:
            return self._after_regulation(state)
        lead, pulled = state.lead, state.goalie_pulled
        if not (self._near < left <= self._far and lead == self._lead and pulled == self._pulled):
            self._load(left, lead, pulled)
        ahead = (left - self._near) / (self._far - self._near)

        if state.spells:
            home_win, win, tie = self._on_power_play(state, state.spells, 0, ahead)
            if_home = self._on_power_play(state, state.spells_after_goal("home"), 1, ahead)
            if_away = self._on_power_play(state, state.spells_after_goal("away"), -1, ahead)
            swing = if_home[0] - if_away[0]
        else:
            win, win_slope, tie, tie_slope, swing, swing_slope = self._even
            win += win_slope * ahead
            tie += tie_slope * ahead
            swing += swing_slope * ahead
            home_win = win + tie * self._overtime_win
        return Forecast(home_win, win, tie, 1 - win - tie, tie * self._overtime_draw, swing)

    def _load(self, left: float, lead: int, pulled: bool) -> None:
        """Read the stretch between two knots, which usually serves the next few plays too."""
        knot = bisect_right(KNOTS, math.ceil(left) - 1) - 1
        self._near, self._far, self._lead, self._pulled = *KNOTS[knot : knot + 2], lead, pulled
        column = min(max(lead, 2 - TABLE_LEAD), TABLE_LEAD - 2) + TABLE_LEAD
        cell = slice(knot, knot + 2), slice(1 + pulled), slice(column - 2, column + 3)
        lower = self._lower[cell]
        near, far = (lower + self._upper_share * (self._upper[cell] - lower)).tolist()
        # A goal would put the goalie back, so only the present lead can have an empty net.
        near[0][2], far[0][2] = near[pulled][2], far[pulled][2]
        # For leads from two goals less to two more: the chances of a win and a tie, with slopes.
        self._lines: list[tuple[float, float, float, float]] = [
            (win, far_win - win, tie, far_tie - tie)
            for (win, tie), (far_win, far_tie) in zip(near[0], far[0], strict=True)
        ]
        _, down, same, up, _ = self._lines
        self._even = (
            *same,
            up[0] - down[0] + (up[2] - down[2]) * self._overtime_win,
            up[1] - down[1] + (up[3] - down[3]) * self._overtime_win,
        )

    def _on_power_play(
        self, state: GameState, spells: tuple[Spell, ...], goals: int, ahead: float
    ) -> tuple[float, float, float]:
        """The chances of a home win, a regulation win and a tie, with the lead moved by `goals`.

        A power play counts as a share of a goal. So it never hurts, and a goal is always better.
        """
        win, win_slope, tie, tie_slope = self._lines[2 + goals]
        win += win_slope * ahead
        tie += tie_slope * ahead
        overtime_win = self._overtime_win
        if not spells:
            return win + tie * overtime_win, win, tie

        below, above = self._lines[1 + goals], self._lines[3 + goals]
        win_up, tie_up = above[0] + above[1] * ahead - win, above[2] + above[3] * ahead - tie
        win_down, tie_down = below[0] + below[1] * ahead - win, below[2] + below[3] * ahead - tie
        up, down = win_up + tie_up * overtime_win, win_down + tie_down * overtime_win
        home_extra, away_extra = self._power_plays.extra_goals(state.seconds, spells)
        worth = home_extra * up + away_extra * down
        if worth > 0 < up:
            share = min(worth / up, _MAX_SHARE_OF_GOAL)
            win, tie = win + share * win_up, tie + share * tie_up
        elif worth < 0 > down:
            share = min(worth / down, _MAX_SHARE_OF_GOAL)
            win, tie = win + share * win_down, tie + share * tie_down
        if spells[-1].until > REGULATION_SECONDS:
            overtime_win = self._overtime.chances(spells=spells)[0]
        return win + tie * overtime_win, win, tie

    def _after_regulation(self, state: GameState) -> Forecast:
        shootout, draw, swing = state.shootout, 0.0, 1.0
        if state.lead:
            home_win = float(state.lead > 0)
        elif state.rules.shootout and (
            any(shootout) or state.seconds == REGULATION_SECONDS + SHORT_OVERTIME_SECONDS
        ):
            home_win, if_home, if_away = (
                shootout_home_win(tally, self._conversion)
                for tally in (shootout, shootout.after("home", True), shootout.after("away", True))
            )
            swing = if_home - if_away
        else:
            home_win, draw = self._overtime.chances(state.seconds, state.spells)
        home_win = min(max(home_win, FLOOR), 1 - FLOOR)
        return Forecast(home_win, 0.0, 1.0, 0.0, min(draw, 1 - home_win), swing)
