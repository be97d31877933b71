"""The NHL preset's model in PyMC with nutpie: `python -m benchmarks.strengths_peer CSV DRAWS`."""

import json
import sys
import time

import arviz
import numpy as np
import nutpie
import pandas as pd
import pymc as pm

from streamwp.strengths.recipe import NHL


def main(path, draws):
    games = pd.read_csv(path, parse_dates=["date"])
    level = games[["home_score", "away_score"]].min(axis=1)
    games["weight"] = 0.5 ** ((games.date.max() - games.date).dt.days / NHL.half_life)
    for side in ("home", "away"):
        games[f"{side}_goals"] = games.weight * level.where(games.overtime, games[f"{side}_score"])
    sums = games.groupby(["home", "away"])[["weight", "home_goals", "away_goals"]].sum()
    home, away = sums.index.codes
    teams = list(sums.index.levels[0])

    with pm.Model() as model:
        # Flat roots are the model's priors, in the form that NUTS samples best.
        mean = pm.Deterministic("mean", pm.HalfFlat("mean_root", initval=1.2) ** 2)
        advantage = pm.Deterministic("advantage", pm.Flat("advantage_root", initval=0.4) ** 2)
        rates = pm.Gamma("rates", NHL.shape, NHL.shape / mean, shape=(2, len(teams)))
        means = pm.math.concatenate(
            [rates[0][home] + rates[1][away] + advantage, rates[0][away] + rates[1][home]]
        )
        goals, weights = np.r_[sums.home_goals, sums.away_goals], np.tile(sums.weight, 2)
        pm.Potential("goals", goals * pm.math.log(means) - weights * means)
    compiled = nutpie.compile_pymc_model(model)
    began = time.perf_counter()
    trace = nutpie.sample(compiled, draws=draws, chains=4, seed=0, progress_bar=False)
    seconds = time.perf_counter() - began

    posterior = trace.posterior[["rates", "mean", "advantage"]]
    offense, defense = posterior.rates.mean(["chain", "draw"]).values
    answer = {
        "ess": float(min(values.min() for values in arviz.ess(posterior).values())),
        "seconds": seconds,
        "strengths": dict(zip(teams, offense - defense, strict=True)),
    }
    print(json.dumps(answer))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
