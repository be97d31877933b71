"""Feed in another league's events: python examples/other_league.py

The game is made up. Its teams have no strengths, so `home_win_prior` sets the starting point.
"""

import streamwp

START = {"type": "game_start", "home": "Northside", "away": "Harbour", "date": "2026-02-14"}
PLAYS = [
    {"type": "goal", "period": 1, "elapsed": 412, "team": "away"},
    {"type": "penalty", "period": 2, "elapsed": 655, "team": "away", "minutes": 2},
    {"type": "goal", "period": 2, "elapsed": 701, "team": "home"},
    {"type": "goal", "period": 3, "elapsed": 1034, "team": "home"},
    {"type": "game_end"},
]

engine = streamwp.create_engine()
for number, event in enumerate([START | {"home_win_prior": 0.6}, *PLAYS]):
    if update := engine.process({"game": "final-2026", "id": str(number), **event}):
        score = f"{update.away_score}-{update.home_score}"
        print(f"{update.event:<10} {score}  {update.home} {update.home_win:.0%}")
