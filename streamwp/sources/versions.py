"""Several versions of one game in one run: the last one stands."""

from collections.abc import Iterator

from streamwp.engine import MAX_FINISHED_GAMES, MAX_OPEN_GAMES
from streamwp.messages.events import GameEnd, Retract
from streamwp.sources.record import Record


class Versions:
    """Remembers the event ids of each game for as long as an engine could hold the game.

    A new version is sent whole. An engine that holds the old one ignores what has not changed,
    and one that has let it go starts again.
    """

    def __init__(self) -> None:
        self._open: dict[str, list[str]] = {}
        self._finished: dict[str, list[str]] = {}

    def supersede(self, game: str, records: list[Record]) -> Iterator[Record]:
        """A whole game, `game_start` first, with a retraction of whatever it no longer has."""
        events = [record.event for record in records if not isinstance(record.event, Exception)]
        if not events:
            yield from records
            return
        ids = [event.id for event in events]
        old = self._open.pop(game, None) or self._finished.pop(game, None)
        finished = type(events[-1]) is GameEnd
        held = self._finished if finished else self._open
        held[game] = ids
        if len(held) > (2 * MAX_FINISHED_GAMES if finished else MAX_OPEN_GAMES):
            del held[next(iter(held))]

        yield records[0]
        if old:
            kept = set(ids)
            for gone in (id for id in reversed(old) if id not in kept):
                yield Record(Retract(game=game, id=gone), records[0].source)
        yield from records[1:]
