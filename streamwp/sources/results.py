"""Results from any mix of results tables, play-by-play and NHL seasons, each game once."""

import datetime
import shutil
import tempfile
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import ExitStack
from operator import attrgetter
from pathlib import Path

from msgspec.structs import replace

from streamwp.errors import StreamwpError
from streamwp.game.rules import rules_for, season_on
from streamwp.game.teams import franchise
from streamwp.sources.results_table import read_results_table
from streamwp.strengths.results import Result, are_nhl_teams, is_nhl_team, teams_of

MAX_TEAMS = 1000


def read_results(
    sources: Iterable[str | Path],
    nhl_url: str,
    progress: Callable[[float, float], None] | None = None,
) -> list[Result]:
    """Games in order of date, played or not. The first fault raises a StreamwpError.

    Tables may not repeat a game. Other sources add their games, and shot counts to known ones.
    """
    listed: list[Result] = []
    others: list[str | Path] = []
    with ExitStack() as copies:
        for name, path in _files(sources, copies):
            table = read_results_table(path, name) if path.is_file() else None
            if table is None:
                others.append(path if path.exists() else name)
            else:
                listed += table
        extra = _read_others(others, nhl_url, progress) if others else []
    results = _merge(listed, extra)
    teams = teams_of(results)
    if len(teams) > MAX_TEAMS:
        raise StreamwpError(f"there are {len(teams):,} teams, and the limit is {MAX_TEAMS:,}")
    if are_nhl_teams(teams):
        _refuse_ties(results)
    return sorted(results, key=attrgetter("date"))


def _files(sources: Iterable[str | Path], copies: ExitStack) -> Iterator[tuple[str, Path]]:
    """Each source's name and path. A pipe is copied, since two readers may have to look at it."""
    for name in map(str, sources):
        path = Path("/dev/stdin" if name == "-" else name)
        if tables := sorted(path.glob("*.csv*")):
            yield from ((str(file), file) for file in sorted({*tables, *path.iterdir()}))
        elif path.is_fifo() or name == "-":
            copy = Path(copies.enter_context(tempfile.TemporaryDirectory()), path.name)
            with path.open("rb") as pipe, copy.open("wb") as file:
                shutil.copyfileobj(pipe, file)
            yield str(path), copy
        else:
            yield name, path


def _read_others(
    sources: list[str | Path], nhl_url: str, progress: Callable[[float, float], None] | None
) -> list[Result]:
    # Imported here, so that a fit from tables does not wait for them.
    from streamwp.sources.reading import read_sources
    from streamwp.sources.results_plays import results_of_plays

    return results_of_plays(read_sources(sources, nhl_url=nhl_url, progress=progress))


def _merge(listed: list[Result], extra: list[Result]) -> list[Result]:
    spellings: dict[str, str] = {}
    for name in teams_of(listed + extra):
        spellings.setdefault(franchise(name), franchise(name) if is_nhl_team(name) else name)

    games: list[Result] = []
    known: dict[Hashable, int] = {}
    for number, result in enumerate(listed + extra):
        home, away = spellings[franchise(result.home)], spellings[franchise(result.away)]
        result = replace(result, home=home, away=away)
        keys: list[Hashable] = [(result.date, *sorted((home, away)))]
        if result.game and result.score:
            keys.append((result.game, season_on(result.date), home, away))
        at = next((known[key] for key in keys if key in known), len(games))
        known.update(dict.fromkeys(keys, at))
        if at == len(games):
            games.append(result)
        elif number < len(listed):
            raise StreamwpError(
                f"{result.place}: {home} against {away} repeats the game of {games[at].place}"
            )
        elif not games[at].score:
            games[at] = result
        elif result.score and home == games[at].home:
            games[at] = replace(games[at], shots=result.shots or games[at].shots)
    return games


def _refuse_ties(results: list[Result]) -> None:
    """Some tables write 0-0 for a game that is yet to be played."""
    for result in results:
        level = result.score and result.score[0] == result.score[1]
        if level and result.overtime is not None and _must_have_winner(result.date):
            raise StreamwpError(
                f"{result.place}: an NHL game cannot end level; count the deciding goal,"
                " or leave both scores empty if it has not been played"
            )


def _must_have_winner(date: datetime.date) -> bool:
    return not rules_for(season_on(date), "regular").allows_tie
