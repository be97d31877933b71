"""The tally of a shootout."""

from typing import NamedTuple

from streamwp.messages.events import Side

ROUNDS = 3


class Shootout(NamedTuple):
    home_taken: int = 0
    home_scored: int = 0
    away_taken: int = 0
    away_scored: int = 0

    def after(self, side: Side, scored: bool) -> "Shootout":
        home_taken, home_scored, away_taken, away_scored = self
        if side == "home":
            return Shootout(home_taken + 1, home_scored + scored, away_taken, away_scored)
        return Shootout(home_taken, home_scored, away_taken + 1, away_scored + scored)

    @property
    def attempts_left(self) -> tuple[int, int]:
        """Each side's turns before the score next counts: after three rounds, then after each."""
        rounds = max(ROUNDS, self.home_taken, self.away_taken)
        return rounds - self.home_taken, rounds - self.away_taken

    @property
    def winner(self) -> Side | None:
        home_left, away_left = self.attempts_left
        if self.home_scored > self.away_scored + away_left:
            return "home"
        if self.away_scored > self.home_scored + home_left:
            return "away"
        return None
