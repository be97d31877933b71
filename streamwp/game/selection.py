"""Which games a user asked for, with --team and --game."""

from collections.abc import Iterable

from streamwp.game.teams import team_code


class Selection:
    """Games that have one of the ids and one of the teams. Giving none of either allows all."""

    def __init__(self, teams: Iterable[str] | None = (), games: Iterable[str] | None = ()) -> None:
        self.teams = frozenset(map(team_code, _names(teams)))
        self.games = frozenset(_names(games))

    @property
    def is_everything(self) -> bool:
        return not (self.teams or self.games)

    def includes(self, game: str, home: str, away: str) -> bool:
        if self.games and game not in self.games:
            return False
        return not self.teams or team_code(home) in self.teams or team_code(away) in self.teams


def _names(names: Iterable[str] | None) -> Iterable[str]:
    return [names] if isinstance(names, str) else names or ()


EVERY_GAME = Selection()
