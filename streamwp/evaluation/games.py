"""Finished games, with their corrections applied: what training and scoring work on."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from streamwp.engine import MAX_FINISHED_GAMES
from streamwp.errors import RejectedEventError, StreamwpError
from streamwp.game.game import Game
from streamwp.messages.events import GameStart, Play
from streamwp.sources.record import Record


class PlayedGame(NamedTuple):
    start: GameStart
    plays: list[Play]
    home_won: bool


def played_games(records: Iterable[Record], report: Callable[[str], None]) -> Iterator[PlayedGame]:
    """Each game that reached a final result, once. Preseason games are left out."""
    held: dict[str, Game] = {}
    ended: dict[str, None] = {}
    released: set[str] = set()
    for record in records:
        event = record.event
        try:
            if isinstance(event, StreamwpError):
                raise event
            if game := held.get(event.game):
                game.apply(event)
                if game.is_finished:
                    ended[event.game] = None
            elif event.game in released:
                continue
            elif isinstance(event, GameStart):
                held[event.game] = Game(event)
            else:
                raise RejectedEventError(f"game {event.game!r} has had no game_start")
        except StreamwpError as error:
            report(f"{record.place}: {error}")
        if len(ended) > MAX_FINISHED_GAMES:
            oldest = next(iter(ended))
            del ended[oldest]
            if held[oldest].is_finished:
                released.add(oldest)
                yield from _if_played([held.pop(oldest)])
    yield from _if_played(held.values())


def _if_played(games: Iterable[Game]) -> Iterator[PlayedGame]:
    for game in games:
        start, plays, result = game.ledger.start, game.ledger.plays, game.result
        if result and plays and start.game_type != "preseason":
            yield PlayedGame(start, plays, result.home_score > result.away_score)
