"""Win probability added by player: python examples/player_wpa.py SOURCE..."""

import sys

import polars as pl

import streamwp

plays = streamwp.replay_frame(*sys.argv[1:]).select("wpa", pl.col("players").list.first())
by_player = plays.unnest("players").drop_nulls("name").group_by("id", "name").agg(pl.sum("wpa"))
print(by_player.sort("wpa", descending=True).head(10))
