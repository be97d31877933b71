"""Results, with shot counts, from play-by-play."""

from collections import Counter
from collections.abc import Iterable

from streamwp.engine import MAX_FINISHED_GAMES
from streamwp.errors import StreamwpError
from streamwp.game.game import Game
from streamwp.game.rules import REGULATION_PERIODS
from streamwp.messages.events import GameStart, Goal, Shot
from streamwp.sources.record import Record
from streamwp.strengths.results import Result


def results_of_plays(records: Iterable[Record]) -> list[Result]:
    """Every game but preseason ones. One that is not final has no score."""
    results: dict[str, Result] = {}
    held: dict[str, tuple[Game, str]] = {}
    finished: dict[str, None] = {}

    def settle(id: str) -> None:
        game, source = held.pop(id)
        finished.pop(id, None)
        results[id] = _result(game, f"{source}, game {id}")

    preseason = set()
    for record in records:
        event = record.event
        try:
            if isinstance(event, StreamwpError):
                raise event
            if event.game in held:
                game = held[event.game][0]
                game.apply(event)
                if game.is_finished:
                    finished[event.game] = None
                    if len(finished) > MAX_FINISHED_GAMES:
                        settle(next(iter(finished)))
            elif isinstance(event, GameStart):
                held[event.game] = Game(event), record.source
                if event.game_type == "preseason":
                    preseason.add(event.game)
            elif event.game not in results:
                raise StreamwpError(f"game {event.game!r} has had no game_start")
        except StreamwpError as error:
            raise StreamwpError(f"{record.place}: {error}") from None
    for id in list(held):
        settle(id)
    return [result for id, result in results.items() if id not in preseason]


def _result(game: Game, place: str) -> Result:
    start, final = game.ledger.start, game.result
    on_goal = (play for play in game.ledger.plays if isinstance(play, Shot | Goal))
    regulation = [play for play in on_goal if play.period <= REGULATION_PERIODS]
    shots = Counter(play.team for play in regulation)
    return Result(
        place,
        start.date,
        start.home,
        start.away,
        score=final and final[:2],
        overtime=final and final.decided_in != "regulation",
        # A source that lists only goals says nothing about shots.
        shots=(shots["home"], shots["away"]) if Shot in map(type, regulation) else None,
        neutral=start.neutral,
        playoff=start.game_type == "playoff",
        game=start.game,
    )
