"""The strengths that apply when the user names none."""

from pathlib import Path

from streamwp.strengths.matchup import Matchup, Prior


def load_prior(path: Path | None) -> Prior:
    return lambda start: Matchup(3.1, 2.9, 0.5 if start.neutral else 0.54, None)
