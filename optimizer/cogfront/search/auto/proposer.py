"""Fills one round with points, from each operator in turn."""

from collections.abc import Iterable

import numpy as np

from cogfront.search.auto import variation
from cogfront.search.auto.goals import Frame
from cogfront.search.auto.newton import descend
from cogfront.search.auto.pool import Pool, niche_leaders, point_keys, ranked
from cogfront.search.auto.portfolio import HOPEFUL, NEWTON, REPEAT, RESTART
from cogfront.search.auto.surrogate import Surrogate
from cogfront.search.auto.variation import Variation, by_rank
from cogfront.study.space import Space
from cogfront_proto.arrays import Floats, Integers

_MOST_DESCENTS = 24
_SPARE_DESCENTS = 6
_SCREENED = 160
_WORTHWHILE_GAIN = 2e-5


class Proposer:
    def __init__(self, rng: np.random.Generator, space: Space, pool: Pool, taken: Iterable[bytes]) -> None:
        """`taken` holds the keys of points that must not be proposed."""
        self.points: list[Floats] = []
        self.operators: list[int] = []
        self._rng, self._space, self._pool = rng, space, pool
        self._taken = set(taken)
        self._variation = Variation(space)
        self._frame = Frame(pool.scores)
        self._standing = self._frame.standing().table(pool.scores)
        self._ranked = pool.points[pool.ranked(self._standing)]
        self._rivals = np.flatnonzero(niche_leaders(self._ranked))

    def repeat(self, count: int) -> None:
        """Run the leaders again, where more runs can change which genotype is reported."""
        leaders = np.argsort(self._standing, axis=1, kind="stable")[:, :3]
        rows, places = np.unique(leaders, return_inverse=True)
        claims = np.bincount(places.ravel(), np.tile([1, 0.4, 0.2][: leaders.shape[1]], len(leaders)))
        rows = rows[np.argsort(self._pool.runs[rows] / np.sqrt(claims), kind="stable")]
        self._add(self._pool.points[rows[self._pool.valid[rows]]], REPEAT, count)

    def from_surrogate(self, surrogate: Surrogate, counts: Integers, turn: int, iterations: int) -> None:
        """What descent cannot use, for lack of any promised gain, goes to exploring."""
        rng, before = self._rng, len(self.points)
        candidates = self._children(rng.integers(len(variation.KINDS), size=_SCREENED + 2 * min(counts[HOPEFUL], 100)))
        hopeful = surrogate.hopeful_scores(candidates, hope=rng.uniform(0.5, 2))
        if counts[NEWTON] + counts[RESTART]:
            self._descend(surrogate, candidates, counts, turn, iterations)
        wanted = min(int(counts[NEWTON:].sum()) - (len(self.points) - before), len(candidates) // 3)
        if wanted > 0:
            goals = self._frame.drawn(rng, wanted, turn)
            self._add(candidates[ranked(goals.table(hopeful))], HOPEFUL, wanted)

    def vary(self, counts: Integers, size: int) -> None:
        """Fill the round to `size`, with the kinds of variation in the proportions of `counts`."""
        kinds = np.repeat(np.arange(len(variation.KINDS)), counts[: len(variation.KINDS)])
        for attempt in range(6):
            if (missing := size - len(self.points)) <= 0:
                return
            if attempt or not len(kinds):
                kinds = self._rng.integers(min(attempt, variation.FRESH), variation.FRESH + 1, 2 * missing + 8)
            self._add(self._children(kinds), kinds, missing)
        self._taken.clear()  # a small space is nearly used up
        self._add(self._space.sample(self._rng, 4 * size), variation.FRESH, size - len(self.points))

    def _descend(self, surrogate: Surrogate, candidates: Floats, counts: Integers, turn: int, iterations: int) -> None:
        # A few more goals are tried than are needed, and those that promise most are kept.
        descents = min(counts[NEWTON] + _SPARE_DESCENTS * (self._frame.criteria > 1), _MOST_DESCENTS)
        restarts = min(counts[RESTART], _MOST_DESCENTS // 3)
        rng, pool, count = self._rng, self._pool, descents + restarts
        goals = self._frame.drawn(rng, count, turn)
        known = goals.table(pool.scores)
        starts = pool.points[known.argmin(axis=1)]
        # Descent cannot change a choice or cross a ridge, so it may start from a promising variation.
        promised = goals.table(surrogate.scores(candidates))
        better = (promised.min(axis=1) < known.min(axis=1)) & (rng.random(count) < 0.5)
        starts[better] = candidates[promised.argmin(axis=1)[better]]
        starts[descents:] = self._space.sample(rng, max(restarts, 1))[:restarts]
        radii = np.where(rng.random(count) < 0.5, 1, 10 ** rng.uniform(-1.7, -0.5, count))
        radii[0] = 1
        radii[descents:] = rng.uniform(0.3, 1, restarts)
        ends = descend(surrogate, self._space, goals, starts, radii, iterations)

        gains = known.min(axis=1) - goals.own(surrogate.scores(ends)[:, None])[:, 0]
        order = np.argsort(-gains[:descents], kind="stable")
        noisy = bool(pool.count.size)
        self._add(self._apart(ends[order[(gains[order] > _WORTHWHILE_GAIN) | noisy]], 1e-4), NEWTON, counts[NEWTON])
        elsewhere = ends[descents:]
        gaps = np.abs(elsewhere[:, None] - pool.points).max(axis=2, initial=0).min(axis=1)
        self._add(self._apart(elsewhere[gaps > 0.03], 0.03), RESTART, counts[RESTART])

    def _apart(self, points: Floats, gap: float) -> Floats:
        """Without those that nearly repeat an earlier one of this round."""
        earlier = np.vstack([*self.points, points])
        near = np.abs(points[:, None] - earlier).max(axis=2, initial=0) < gap
        return points.compress(~np.tril(near, len(self.points) - 1).any(axis=1), axis=0)

    def _children(self, kinds: Integers) -> Floats:
        """A parent is the best for some goal, the best of some basin, or any good point."""
        rng, count = self._rng, len(kinds)
        places = np.choose(
            rng.integers(3, size=count),
            [
                rng.integers(len(np.unique(self._standing.argmin(axis=1))), size=count),
                self._rivals[by_rank(rng, len(self._rivals), count, bias=3)],
                by_rank(rng, len(self._ranked), count, bias=2.5),
            ],
        )
        return self._variation.vary(rng, kinds, self._ranked[places], self._ranked)

    def _add(self, points: Floats, operators: int | Integers, most: int) -> None:
        limit = len(self.points) + most
        for point, key, operator in zip(
            points, point_keys(points), np.broadcast_to(operators, len(points)).tolist(), strict=True
        ):
            if len(self.points) < limit and key not in self._taken:
                self._taken.add(key)
                self.points.append(point)
                self.operators.append(operator)
