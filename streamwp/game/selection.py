"""Which games a user asked for, with --team and --game."""

from collections.abc import Iterable

from streamwp.game.teams import team_code


class Selection:
    """Games that have one of the ids and one of the teams. Giving none of either allows all."""

    def __init__(self, teams: Iterable[str] = (), games: Iterable[str] = ()) -> None:
        self.teams = frozenset(map(team_code, teams))
        self.games = frozenset(games)

    @property
    def is_everything(self) -> bool:
        return not (self.teams or self.games)

    def includes(self, game: str, home: str, away: str) -> bool:
        if self.games and game not in self.games:
            return False
        return not self.teams or team_code(home) in self.teams or team_code(away) in self.teams


EVERY_GAME = Selection()
