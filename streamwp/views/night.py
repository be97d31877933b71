"""The games on show. Old ones make way, so that memory stays bounded however long it runs."""

import datetime
import time
from collections.abc import Callable, Iterable
from contextlib import suppress

from streamwp.messages.updates import Update
from streamwp.views import wording
from streamwp.views.chart import Chart
from streamwp.views.charting import chart_of
from streamwp.views.timeline import Timeline

MAX_FINISHED_GAMES = 100
MAX_IDLE_SECONDS = 12 * 3600
STALE_SECONDS = 180
STALE_INTERMISSION_SECONDS = 25 * 60


class ShownGame:
    def __init__(self, first: Update) -> None:
        self.timeline = Timeline(first)
        self.heard = 0.0
        self._chart: Chart | None = None

    @property
    def chart(self) -> Chart:
        if self._chart is None or self._chart.card.seq != self.timeline.latest.seq:
            self._chart = chart_of(self.timeline)
        return self._chart

    def warning(self, now: float) -> str:
        """Empty, unless the game is in play and has been silent for longer than hockey ever is."""
        latest, silence = self.timeline.latest, now - self.heard
        length = wording.period_length(latest.period, latest.game_type == "playoff")
        resting = 0 < length <= latest.elapsed or latest.elapsed == 0
        limit = STALE_INTERMISSION_SECONDS if resting else STALE_SECONDS
        if latest.status != "live" or silence < limit:
            return ""
        return f"No update for {silence // 60:.0f} min"


class Night:
    """With `live`, an update's age is taken from its `time`, since it may come from history."""

    def __init__(
        self, *, live: bool = False, on_drop: Callable[[ShownGame], None] = lambda game: None
    ) -> None:
        self.games: dict[str, ShownGame] = {}
        self._live, self._on_drop = live, on_drop
        self._finished: dict[str, None] = {}
        self._swept = 0.0

    def add(self, updates: Iterable[Update]) -> None:
        now = time.time()
        for update in updates:
            game = self.games.get(update.game)
            if game is None or update.seq == 0:
                self._make_way(update.game, now)
                game = self.games[update.game] = ShownGame(update)
            else:
                game.timeline.add(update)
            game.heard = _time_seen(update, now) if self._live else now
            if update.status in ("final", "abandoned"):
                self._finished[update.game] = None
            elif update.event == "game_end":
                self._finished.pop(update.game, None)

    def in_order(self) -> list[ShownGame]:
        """The latest date first, and within it, the order in which the games began."""
        return sorted(self.games.values(), key=lambda game: -game.timeline.latest.date.toordinal())

    def _make_way(self, newcomer: str, now: float) -> None:
        self._drop(newcomer)
        if len(self._finished) >= MAX_FINISHED_GAMES:
            self._drop(next(iter(self._finished)))
        if now - self._swept > 60:
            self._swept = now
            for name, game in list(self.games.items()):
                if now - game.heard > MAX_IDLE_SECONDS:
                    self._drop(name)

    def _drop(self, name: str) -> None:
        self._finished.pop(name, None)
        if game := self.games.pop(name, None):
            self._on_drop(game)


def _time_seen(update: Update, now: float) -> float:
    """The producer's time, if it is an ISO time or Unix seconds, and from tonight."""
    seen = update.time
    if isinstance(seen, str):
        with suppress(ValueError, OverflowError):
            seen = datetime.datetime.fromisoformat(seen).timestamp()
    return seen if isinstance(seen, int | float) and 0 < now - seen < MAX_IDLE_SECONDS else now
