"""Predicts what a model will predict, and whether its runs will complete, at points not yet evaluated."""

from collections.abc import Callable, Sequence

import numpy as np

from cogfront.search.auto.gaussian_process import GaussianProcess, Tuning
from cogfront.search.auto.objective import Objective, Outputs
from cogfront.search.auto.pool import Pool
from cogfront_adapter.summary import Summary
from cogfront_proto.arrays import Floats, Integers

NUDGE = 1e-7  # the step of finite differences
_LEAST_COMPLETED = 0.02
# As shares of how much the predictions vary.
_ROUGH = 0.03
_IGNORANT = 0.85

_WILD = 8  # times the size of the data and of a good point's miss


def tunings_needed(objective: Objective) -> int:
    return len(objective.groups) + 2


class Surrogate:
    """One regression for each group of cells, one for completion, and one for what a sketch leaves out."""

    def __init__(self, objective: Objective, pool: Pool, tunings: Sequence[Tuning], *, runs: int, steps: int) -> None:
        self.objective, self._pool, self._runs = objective, pool, runs
        self._stochastic = bool(pool.count.size)
        self._rows = rows = np.flatnonzero(pool.valid)
        self._groups = [self._regression(cells) for cells in objective.groups]
        self._completion = self._remainder = None
        completed = np.where(pool.valid[:, None], pool.completed, 0)
        if (completed < 1).any():
            smoothed = (completed * pool.runs[:, None] + 0.2) / (pool.runs[:, None] + 0.4)
            noise = smoothed * (1 - smoothed) / pool.runs[:, None] if self._stochastic else None
            self._poor_scores = 2 * np.abs(np.quantile(self._observed_scores(), 0.75, axis=0))
            self._completion = GaussianProcess(pool.points, completed, noise)
        if objective.is_sketch:
            self._remainder = GaussianProcess(pool.points[rows], _tamed(pool.remainder[rows]), None)
        self._all = [*self._groups, self._completion, self._remainder]
        for regression, tuning in zip(self._all, tunings, strict=True):
            if regression:
                regression.fit(tuning, steps)

    def scores(self, points: Floats) -> Floats:
        return self.objective.scores(self._outputs(lambda regression: regression.predict(points), (len(points),)))

    def around(self, points: Floats) -> Outputs:
        """Points x (1 + coordinates): at each point, and a nudge away along each coordinate."""

        def linearised(regression: GaussianProcess) -> Floats:
            value, slopes = regression.predict_with_slopes(points)
            return np.concatenate([value[:, None], value[:, None] + NUDGE * slopes], axis=1)

        return self._outputs(linearised, (len(points), 1 + points.shape[1]))

    def hopeful_scores(self, points: Floats, hope: float) -> Floats:
        """The scores if every prediction lay `hope` standard deviations nearer to the data."""
        outputs = self._outputs(lambda regression: regression.predict(points), (len(points),))
        doubt = np.empty_like(outputs.predicted.mean)
        for regression, cells in zip(self._groups, self.objective.groups, strict=True):
            doubt[:, cells] = hope * regression.uncertainty(points)[:, None] * regression.scale[: len(cells)]
        residuals = self.objective.residuals(outputs.predicted)
        signs = np.where(np.arange(doubt.shape[1]) % 2, 1, -1)  # a common shift would leave a correlation unmoved
        moved = self.objective.residuals(outputs.predicted._replace(mean=outputs.predicted.mean + doubt * signs))
        nearer = [np.maximum(np.abs(r) - np.abs(m - r), 0) for r, m in zip(residuals, moved, strict=True)]
        return self.objective.adjusted(self.objective.totals(self.objective.sizes(nearer)), outputs)

    def looks_rugged(self, points: Floats) -> bool:
        """Whether the data leave predictions at these random points unknown, or hold detail that no kernel follows."""
        return any(one.roughness > _ROUGH or one.uncertainty(points).mean() > _IGNORANT for one in self._groups)

    def denoised_scores(self) -> Floats:
        """For the pool. Neighbours' runs count towards each point's estimate, so luck is largely removed."""

        def denoised(regression: GaussianProcess) -> Floats:
            return regression.denoised()[self._rows if regression is self._completion else slice(None)]

        scores = np.full_like(self._pool.scores, np.nan)
        scores[self._rows] = self.objective.scores(self._outputs(denoised, (len(self._rows),)))
        return scores

    def _observed_scores(self) -> Floats:
        pool, rows = self._pool, self._rows
        if not self._stochastic:
            return pool.scores[rows]
        predicted = Summary(pool.mean[rows], pool.count[rows] * self._runs / pool.runs[rows, None], pool.spread[rows])
        return self.objective.scores(Outputs(predicted, pool.completed[rows], None))

    def _regression(self, cells: Integers) -> GaussianProcess:
        pool, index = self._pool, np.ix_(self._rows, cells)
        outputs, noise = _tamed(pool.mean[index], self.objective.targets[cells]), None
        if self._stochastic:
            count, spread = pool.count[index], _tamed(pool.spread[index], outputs.std(axis=0))
            # A few runs say little about their own variance, so it is pulled towards that of all the points.
            usual = ((count - 1) * spread**2).sum(axis=0) / np.maximum((count - 1).sum(axis=0), 1)
            if not (count > 1).any():
                usual = 0.2 * outputs.var(axis=0)
            noise = ((count - 1) * spread**2 + 4 * usual) / (count + 3) / count
            if self.objective.uses_spread:
                spread = np.where(count > 1, spread, np.sqrt(usual))
                outputs, noise = np.hstack([outputs, spread]), np.hstack([noise, noise / 2])
        return GaussianProcess(pool.points[self._rows], outputs, noise)

    def _outputs(self, read: Callable[[GaussianProcess], Floats], shape: tuple[int, ...]) -> Outputs:
        objective = self.objective
        mean = np.empty((*shape, objective.cells))
        spread = np.zeros_like(mean) if objective.uses_spread else mean[..., :0]
        for regression, cells in zip(self._groups, objective.groups, strict=True):
            values = read(regression)
            mean[..., cells] = values[..., : len(cells)]
            if values.shape[-1] > len(cells):
                spread[..., cells] = np.maximum(values[..., len(cells) :], 0)
        completed = np.ones((*shape, objective.experiments))
        remainder = read(self._remainder) if self._remainder else None
        if self._completion:
            completed = read(self._completion)
            # A deterministic run either fails or does not, and the best point may lie right at the edge.
            completed = np.clip(completed if self._stochastic else 0.5 + 4 * (completed - 0.45), 0, 1)
            # Dividing a perfect fit by its completed fraction costs nothing, but with no run there is no score at all.
            wasted = ((1 - completed) ** (self._runs + 1)).max(axis=-1, keepdims=True) * self._poor_scores
            remainder = wasted if remainder is None else remainder + wasted
            completed = np.maximum(completed, _LEAST_COMPLETED)
        runs = self._runs * completed.take(objective.experiment_of, axis=-1) if objective.uses_spread else spread
        return Outputs(Summary(mean, runs, spread), completed, remainder)


def _tamed(outputs: Floats, targets: Floats | float = 0) -> Floats:
    """Clip outputs that have blown up far past the data, which would otherwise set the scale for all the rest."""
    misses = np.abs(outputs - targets).max(axis=1)
    reach = _WILD * (np.abs(targets).max() + np.partition(misses, len(misses) // 5)[len(misses) // 5]) or 1e100
    return np.clip(outputs, targets - reach, targets + reach)
