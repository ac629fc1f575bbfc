"""Goals: ways of folding the criteria into one number. Each aims at one place on the front."""

from typing import NamedTuple

import numpy as np

from cogfront.criteria.dominance import random_weightings, weightings
from cogfront_proto.arrays import Flags, Floats, Integers

# A weighted sum reaches only the convex parts of a front. A higher norm reaches into its hollows too.
HOLLOW_NORM = 6
_STANDING_TRADE_OFFS = 40
_HOLLOW_SHARE = 0.35
_TIE_BREAK = 1e-3


class Goals(NamedTuple):
    weights: Floats  # goals x criteria, in the criteria's own units
    norms: Floats
    origin: Floats  # a little better than the best on each criterion

    def take(self, rows: Integers) -> "Goals":
        return Goals(self.weights[rows], self.norms[rows], self.origin)

    def table(self, scores: Floats) -> Floats:
        """Goals x points. A point with no score is infinitely bad."""
        excess = np.minimum(scores - self.origin, 1e30)
        values = self.weights @ excess.T
        if (hollow := self.norms > 1).any():
            unit = self.weights[hollow].max(axis=0)
            powers = (self.weights[hollow] / unit) ** HOLLOW_NORM @ (np.maximum(excess, 0) * unit).T ** HOLLOW_NORM
            values[hollow] = powers ** (1 / HOLLOW_NORM)
        return np.where(np.isnan(values), np.inf, values)

    def own(self, scores: Floats) -> Floats:
        """Goals x tries, for scores that are goals x tries x criteria."""
        terms = self.weights[:, None] * np.minimum(scores - self.origin, 1e30)
        hollow = (np.maximum(terms, 0) ** HOLLOW_NORM).sum(axis=2) ** (1 / HOLLOW_NORM)
        values = np.where(self.norms[:, None] > 1, hollow, terms.sum(axis=2))
        return np.where(np.isnan(values), np.inf, values)


class Frame:
    """Puts the criteria on one footing, by how far they vary along the front found so far."""

    def __init__(self, scores: Floats) -> None:
        scores = scores[~np.isnan(scores).any(axis=1)]
        self.criteria = scores.shape[1]
        best = scores.min(axis=0)
        excess = scores - best
        typical = np.median(excess, axis=0)
        floor = 0.02 * np.minimum(np.abs(best), 10 * typical) + 1e-6 * typical + 1e-12 * np.abs(best) + 1e-100
        self.scale = typical + floor
        for _ in range(2):
            winners = np.unique((self._standing_weights() / self.scale @ excess.T).argmin(axis=1))
            self.scale = 2 * excess[winners].mean(axis=0) + floor
        self._origin = best - 0.05 * self.scale

    def standing(self) -> Goals:
        """Equal weights, each criterion alone, then a fixed spread of trade-offs."""
        weights = self._standing_weights()
        hollow = (np.arange(len(weights)) > self.criteria) & (np.arange(len(weights)) % 3 == 0)
        return self._goals(weights, hollow)

    def drawn(self, rng: np.random.Generator, count: int, turn: int) -> Goals:
        """Single criteria in rotation, and fresh trade-offs."""
        weights = random_weightings(rng, self.criteria, count)
        alone = min(self.criteria, count // 2 if self.criteria < count else 2 * count // 3)
        weights[:alone] = self._corners()[(turn * alone + np.arange(alone)) % self.criteria]
        hollow = (np.arange(count) >= alone) & (rng.random(count) < _HOLLOW_SHARE) & (self.criteria > 1)
        return self._goals(weights, hollow)

    def _goals(self, weights: Floats, hollow: Flags) -> Goals:
        # A high norm magnifies unequal weights, which would send most of its goals to the corners.
        weights = np.where(hollow[:, None], np.sqrt(weights), weights)
        return Goals(weights / self.scale, np.where(hollow, HOLLOW_NORM, 1.0), self._origin)

    def _corners(self) -> Floats:
        corners: Floats = np.eye(self.criteria) + _TIE_BREAK / self.criteria
        return corners

    def _standing_weights(self) -> Floats:
        if self.criteria == 1:
            return np.ones((1, 1))
        spread = weightings(self.criteria, _STANDING_TRADE_OFFS)
        return np.vstack([spread[:1], self._corners(), spread[1:]])
