"""The paper's Gibbs sampler, with extra moves along the directions in which it crawls.

Every move leaves the posterior as it is. All chains move together, as the columns of one array.
"""

from collections.abc import Iterator

import numpy as np

from streamwp.strengths.model import Array, Posterior
from streamwp.strengths.recipe import MAX_SHAPE

# A partition costs as much as several Hamiltonian moves, and mixes less than one of them.
DRAWS_PER_PARTITION = 8
LEAPFROG_STEPS = 4


class Chains:
    def __init__(self, posterior: Posterior, count: int, seed: int) -> None:
        self._posterior = posterior
        self._layout = layout = posterior.layout
        self._random = np.random.default_rng(seed)
        self._count = count
        self._sampled = [group.rows for group in layout.groups if group.shape is None]
        # Starts that lie far apart let R-hat notice chains that have not met.
        self.rates = posterior.guess * self._random.lognormal(0, 0.5, (layout.size, count))
        self.shape = np.tile(posterior.shape, count)
        self._density = posterior.log_density(self.rates, self.shape)

    def __iter__(self) -> Iterator[Array]:
        """Endless draws: the rates, each group's mean, then the shapes that are sampled."""
        first_rows = [rows.start for rows in self._sampled]
        while True:
            self.partition()
            self._shift()
            for _ in range(DRAWS_PER_PARTITION):
                self._glide()
                for rows in self._sampled:
                    self._reshape(rows)
                yield np.vstack([self.rates, self._draw_means(), self.shape[first_rows]])

    def partition(self) -> None:
        """Split each count among the rates behind it, then draw each rate from its share."""
        posterior, layout, random = self._posterior, self._layout, self._random
        means = layout.to_means @ self.rates
        # Weighted counts are not whole. Rounding one up by s multiplies the likelihood by mean^s,
        # and a latent exposure of Gamma(s, mean) takes exactly that back.
        whole = np.ceil(posterior.counts)
        latent = random.standard_gamma(whole - posterior.counts, means.shape) / means
        exposure = posterior.exposure + layout.to_rates @ latent

        padded = np.vstack([self.rates, np.zeros(self._count)]).T
        chances = padded[:, layout.parts] / means.T[:, :, None]
        splits = random.multinomial(whole[:, 0].astype(int), chances)
        bins = layout.parts.ravel() + 1
        shares = [np.bincount(bins, split.ravel(), layout.size + 1)[1:] for split in splits]

        prior_rate = self.shape / (posterior.tilt * (layout.members.T @ self._draw_means()))
        self.rates = random.gamma(self.shape + np.transpose(shares), 1 / (prior_rate + exposure))
        self._density = posterior.log_density(self.rates, self.shape)

    def _draw_means(self) -> Array:
        total, scaled = self._posterior.level2(self.rates, self.shape)
        return scaled / self._random.standard_gamma(total)

    def _shift(self) -> None:
        """Add to every offense what is taken from every defense, which the games cannot see."""
        teams, rates = self._layout.teams, self.rates.copy()
        offense, defense = rates[:teams], rates[teams : 2 * teams]
        shift = self._random.uniform(-offense.min(0), defense.min(0))
        offense += shift
        defense -= shift
        self._consider(rates, self.shape, np.log(self.rates / rates).sum(0))

    def _glide(self) -> None:
        """A Hamiltonian move with the partitions summed out, which frees the home advantage."""
        posterior, rates, shape = self._posterior, self.rates, self.shape
        step = self._random.uniform(0.3, 0.6, self._count) / np.sqrt(posterior.information + shape)
        start = self._random.standard_normal(rates.shape)
        momentum = start + step / 2 * posterior.gradient(rates, shape)
        for kick in (*[1] * (LEAPFROG_STEPS - 1), 0.5):
            rates = rates * np.exp(step * momentum)
            momentum += kick * step * posterior.gradient(rates, shape)
        self._consider(rates, shape, (start**2 - momentum**2).sum(0) / 2)

    def _reshape(self, rows: slice) -> None:
        """Move a group's shape alone, then together with the spread of its rates.

        The first mixes well when the games tell teams apart, and the second when they do not.
        """
        size = rows.stop - rows.start
        for reach, stretches in ((3.5 / size**0.5, False), (1.0, True)):
            change = self._random.normal(0, reach, self._count)
            rates, shape = self.rates.copy(), self.shape.copy()
            shape[rows] *= np.exp(change)
            # The prior is uniform on the coefficient of variation, shape^-1/2.
            allowed = (shape[rows.start] >= 1) & (shape[rows.start] <= MAX_SHAPE)
            correction = np.where(allowed, -change / 2, -np.inf)
            if stretches:
                centre = np.exp(np.log(rates[rows]).mean(0))
                rates[rows] = centre * (rates[rows] / centre) ** np.exp(-change / 2)
                correction -= (size - 1) * change / 2
            self._consider(rates, shape, correction)

    def _consider(self, rates: Array, shape: Array, correction: Array) -> None:
        """The Metropolis-Hastings test. A proposal that overflowed has NaN here, and fails it."""
        density = self._posterior.log_density(rates, shape)
        accept = density - self._density + correction > -self._random.exponential(size=self._count)
        self.rates = np.where(accept, rates, self.rates)
        self.shape = np.where(accept, shape, self.shape)
        self._density = np.where(accept, density, self._density)
