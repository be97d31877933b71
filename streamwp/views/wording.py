"""How every view words a period, a clock, a situation and a play."""

from streamwp.game.rules import (
    REGULATION_PERIODS,
    SHOOTOUT_PERIOD,
    period_seconds,
)
from streamwp.messages.events import Side
from streamwp.messages.updates import Update

_PLAY_NAMES = {"miss": "missed shot", "block": "shot blocked", "faceoff": "faceoff win"}


def team_name(update: Update, side: Side) -> str:
    return update.home if side == "home" else update.away


def period_name(period: int, playoff: bool) -> str:
    overtimes = period - REGULATION_PERIODS
    if overtimes <= 0:
        return ("1st", "2nd", "3rd")[period - 1]
    if overtimes == 1:
        return "OT"
    return f"{overtimes}OT" if playoff else "SO"


def period_length(period: int, playoff: bool) -> int:
    """In seconds on the game clock, which does not run in a shootout."""
    shootout = period >= SHOOTOUT_PERIOD and not playoff
    return 0 if shootout else period_seconds(period, playoff=playoff)


def time_of(period: int, elapsed: float, playoff: bool) -> str:
    """As in a box score: the time gone in the period."""
    name = period_name(period, playoff)
    return f"{name} {_minutes(elapsed)}" if period_length(period, playoff) else name


def clock(update: Update) -> str:
    """As on a scoreboard: the time left in the period."""
    playoff = update.game_type == "playoff"
    name = period_name(update.period, playoff)
    if update.status == "final":
        endings = {"overtime": f"Final/{name if playoff else 'OT'}", "shootout": "Final/SO"}
        return endings.get(update.decided_in or "", "Final")
    if update.status != "live":
        return update.status.capitalize()
    length = period_length(update.period, playoff)
    if not length:
        return "Shootout"
    left = length - update.elapsed
    return f"{name} {_minutes(left)} left" if left > 0 else f"End of {name}"


def situation(update: Update) -> str:
    if update.status != "live":
        return ""
    parts = []
    if side := power_play(update):
        left = f" {_minutes(update.power_play_seconds)}" if update.power_play_seconds else ""
        parts.append(f"{team_name(update, side)} power play{left}")
    if not (update.home_goalie and update.away_goalie):
        parts.append(f"{update.away if update.home_goalie else update.home} net empty")
    return ", ".join(parts)


def power_play(update: Update) -> Side | None:
    """The side that has more skaters, not counting one who is on for the goalie."""
    advantage = update.home_skaters + update.home_goalie - update.away_skaters - update.away_goalie
    if not advantage or update.status != "live":
        return None
    return "home" if advantage > 0 else "away"


def play_name(update: Update, wpa: float) -> str:
    kind = _PLAY_NAMES.get(update.event) or update.event.replace("_", " ")
    if update.event == "shootout_attempt" and wpa:
        kind = "shootout goal" if wpa > 0 else "shootout miss"
    return f"{team_name(update, update.team)} {kind}" if update.team else kind.capitalize()


def player_name(update: Update) -> str:
    """Who made the play: sources list that player first."""
    return (update.players[0].name or "") if update.players else ""


def percent(probability: float) -> str:
    """Only certainty reads as 0% or 100%."""
    if 0 < probability < 0.01:
        return "<1%"
    return ">99%" if 0.99 < probability < 1 else f"{probability:.0%}"


def _minutes(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(int(seconds), 60))
