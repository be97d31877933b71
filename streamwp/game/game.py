"""One game: its standing events folded into the state of play."""

import logging

from streamwp.errors import RejectedEventError
from streamwp.game.ledger import Change, Ledger
from streamwp.game.outcome import Result, final_result, goals_add_up
from streamwp.game.rules import (
    REGULATION_PERIODS,
    SHOOTOUT_PERIOD,
    SHORT_OVERTIME_SECONDS,
    Rules,
    rules_for,
    season_of,
)
from streamwp.game.state import GameState
from streamwp.messages.events import (
    Attempt,
    BaseEvent,
    GameEnd,
    GameStart,
    ShootoutAttempt,
    TimedEvent,
)
from streamwp.messages.updates import Status

logger = logging.getLogger(__name__)


class Game:
    """`states[n]` is the state after n standing plays, so a correction redoes only what follows."""

    def __init__(self, start: GameStart) -> None:
        self.ledger = Ledger(start)
        self.states = [_opening_state(start)]
        self.now = self.states[0]
        self.status: Status = "pregame"
        self.result: Result | None = None

    def apply(self, event: BaseEvent) -> Change | None:
        """Take in an event; None if it says nothing new. A rejected one changes nothing."""
        ledger, states = self.ledger, self.states
        if isinstance(event, TimedEvent):
            if event.period > REGULATION_PERIODS or type(event) is ShootoutAttempt:
                _check_time(event, self.now.rules)
        elif type(event) is GameEnd and ledger.is_news(event):
            self._check_end(event)
        change = ledger.apply(event)
        if change is None:
            return None

        if type(event) is GameStart:
            states[0] = _opening_state(event)
        del states[change.unchanged_plays + 1 :]
        now = states[-1]
        for play in ledger.plays[change.unchanged_plays :]:
            now = now.after(play)
            states.append(now)
        clock = ledger.clock
        if clock and (clock.period, clock.elapsed) > (now.period, now.elapsed):
            now = now.at(clock.period, clock.elapsed)
        self.now = now

        self.status = "live" if clock or ledger.plays else "pregame"
        self.result = None
        if ledger.end:
            self._settle(ledger.end, warn=event is ledger.end)
        return change

    def _check_end(self, end: GameEnd) -> None:
        if not end.abandoned and final_result(self.now, end) is None:
            raise RejectedEventError(
                "game_end leaves the score level, and this game cannot be tied"
            )

    def _settle(self, end: GameEnd, warn: bool) -> None:
        if end.abandoned:
            self.status = "abandoned"
        # A correction can level a game that ended with no official score. It is then live again.
        elif result := final_result(self.now, end):
            self.status, self.result = "final", result
            if warn and not goals_add_up(self.now, result):
                logger.warning(
                    "game %r: the goals add up to %d-%d; using the official %d-%d",
                    *(end.game, self.now.home_goals, self.now.away_goals, *result[:2]),
                )


def _opening_state(start: GameStart) -> GameState:
    return GameState(rules_for(season_of(start), start.game_type))


def _check_time(event: TimedEvent, rules: Rules) -> None:
    if type(event) is ShootoutAttempt:
        if not rules.shootout:
            raise RejectedEventError("this game's rules have no shootout")
        if event.period <= REGULATION_PERIODS:
            raise RejectedEventError(f"a shootout cannot be in period {event.period}")
    elif not rules.playoff and (
        event.period > SHOOTOUT_PERIOD
        or event.elapsed > SHORT_OVERTIME_SECONDS
        or (event.period == SHOOTOUT_PERIOD and isinstance(event, Attempt))
    ):
        raise RejectedEventError(
            f"a {event.type} at {event.elapsed} s of period {event.period} is past the five minutes"
            " of overtime; use shootout_attempt, or start the game with game_type playoff"
        )
