"""The chain as a model: the tables, tilted to one game's teams and read at its state."""

import math

import numpy as np

from streamwp.game.penalty_box import Spell
from streamwp.game.rules import REGULATION_SECONDS, SHORT_OVERTIME_SECONDS, Rules
from streamwp.game.state import GameState
from streamwp.models.base import Forecast
from streamwp.models.chain.cell import MAX_LEAD, Cell, Line
from streamwp.models.chain.overtime import Overtime, shootout_home_win
from streamwp.models.chain.power_play import PowerPlays
from streamwp.models.chain.rates import REFERENCE_GOALS, Rates
from streamwp.models.chain.tables import FLOOR, TABLE_LEAD, TILTS, Floats, solve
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
        tilt = float(np.interp(home_win, wins + ties / 2, TILTS))
        factors = pace * math.exp(tilt / 2), pace * math.exp(-tilt / 2)
        self._power_plays = PowerPlays(rates, *factors)
        self._overtime = Overtime(rates, rules, *factors)
        self._overtime_win, self._overtime_draw = self._overtime.chances()
        self._conversion = rates.shootout_conversion

        position = float(np.interp(home_win, wins + ties * self._overtime_win, range(len(TILTS))))
        lower = min(int(position), len(TILTS) - 2)
        self._tables = table[lower], table[lower + 1], position - lower
        self._cell = Cell(self._tables, REGULATION_SECONDS, 0, False)
        self._asked = GameState(rules)
        self._answer = self._in_regulation(self._asked)

    def learn(self, state: GameState) -> None:
        """The state alone decides."""

    def forecast(self, state: GameState) -> Forecast:
        if state.seconds >= REGULATION_SECONDS:
            return self._after_regulation(state)
        # Most plays change nothing that the chain looks at, and are asked about before and after.
        asked = self._asked
        if (
            state.seconds != asked.seconds
            or state.lead != asked.lead
            or state.spells is not asked.spells
            or state.goalie_pulled != asked.goalie_pulled
        ):
            self._asked, self._answer = state, self._in_regulation(state)
        return self._answer

    def _in_regulation(self, state: GameState) -> Forecast:
        left, cell = REGULATION_SECONDS - state.seconds, self._cell
        lead, pulled, spells = state.lead, state.goalie_pulled, state.spells
        if not -MAX_LEAD < lead < MAX_LEAD:
            pulled, spells = False, ()
        if not (cell.near < left <= cell.far and lead == cell.lead and pulled == cell.pulled):
            self._cell = cell = Cell(self._tables, left, lead, pulled)
        ahead = (left - cell.near) / (cell.far - cell.near)
        lines, now = cell.lines, state.seconds
        if_home = if_away = spells
        if spells:
            if_home, if_away = state.spells_after_goal("home"), state.spells_after_goal("away")

        home_win, win, tie = self._chances(cell.present, 2, ahead, now, spells)
        up = self._chances(lines[3], 3, ahead, now, if_home)[0]
        down = self._chances(lines[1], 1, ahead, now, if_away)[0]
        return Forecast(home_win, win, tie, 1 - win - tie, tie * self._overtime_draw, up - down)

    def _chances(
        self, line: Line, index: int, ahead: float, now: float, spells: tuple[Spell, ...]
    ) -> tuple[float, float, float]:
        """The chances of a home win, a regulation win and a tie, for one of the cell's leads.

        A power play counts as a share of a goal. So it never hurts, and a goal is always better.
        """
        win, tie = line[0] + line[1] * ahead, line[2] + line[3] * ahead
        overtime_win = self._overtime_win
        if not spells:
            return win + tie * overtime_win, win, tie

        below, above = self._cell.lines[index - 1], self._cell.lines[index + 1]
        win_up, tie_up = above[0] + above[1] * ahead - win, above[2] + above[3] * ahead - tie
        win_down, tie_down = below[0] + below[1] * ahead - win, below[2] + below[3] * ahead - tie
        up, down = win_up + tie_up * overtime_win, win_down + tie_down * overtime_win
        home_extra, away_extra = self._power_plays.extra_goals(now, spells)
        worth = home_extra * up + away_extra * down
        if worth > 0 < up:
            share = min(worth / up, _MAX_SHARE_OF_GOAL)
            win, tie = win + share * win_up, tie + share * tie_up
        elif worth < 0 > down:
            share = min(worth / down, _MAX_SHARE_OF_GOAL)
            win, tie = win + share * win_down, tie + share * tie_down
        if spells[-1].until > REGULATION_SECONDS:
            carried_over = self._overtime.chances(spells=spells)[0] - overtime_win
            overtime_win += carried_over * (1 - FLOOR / tie)  # The floor is not a real tie.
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
