"""Gaussian-process regression of many outputs on one kernel, tuned by marginal likelihood.

Equation numbers are from Rasmussen & Williams (2006). The kernel is a Matérn 5/2 on warped inputs, with a length
scale for each, plus a linear term. A warp stretches one end of a range, as a logarithm does for a rate near 0.
"""

from dataclasses import dataclass, field

import numpy as np
from scipy.linalg import lapack

from cogfront_proto.arrays import Floats

_JITTER = 1e-11
_PRIOR_WEIGHT = 0.03


@dataclass
class Tuning:
    """Logarithms of the inverse length scales; the warps; logarithms of the Matérn, linear and residual variances."""

    values: Floats = field(default_factory=lambda: np.zeros(0))
    steps: Floats = field(default_factory=lambda: np.zeros(0))  # signed, as Rprop last took them

    @classmethod
    def usual(cls, inputs: int) -> "Tuning":
        values = np.concatenate([np.full(inputs, np.log(1.5 / np.sqrt(inputs))), np.zeros(inputs), [0, -1, -6]])
        return cls(values, np.full(len(values), 0.3))


class GaussianProcess:
    def __init__(self, points: Floats, outputs: Floats, noise: Floats | None) -> None:
        """`noise` is each output's sampling variance. Call `fit` next."""
        self._points = points
        self._middle = points.mean(axis=0)
        self._centre = outputs.mean(axis=0)
        variance = outputs.var(axis=0)
        self.scale = np.sqrt(variance + 0.1 * variance.mean() + 1e-24 * (self._centre**2).mean() + 1e-200)
        self._outputs = (outputs - self._centre) / self.scale
        self._noise = np.zeros(len(points)) if noise is None else (noise / self.scale**2).mean(axis=1)
        self._linear = (points - self._middle) @ (points - self._middle).T + 1

    def fit(self, tuning: Tuning, steps: int) -> None:
        """Improve `tuning` by some steps of Rprop (Riedmiller & Braun 1993), and condition on the data."""
        inputs = self._points.shape[1]
        usual = Tuning.usual(inputs).values
        low = np.concatenate([np.full(inputs, -7), np.full(inputs, -6), [-14, -14, -24]])
        high = np.concatenate([np.full(inputs, 4), np.full(inputs, 6), [9, 6, 1]])
        # With few points, many settings explain the data. The prior prefers plain ones.
        pull = _PRIOR_WEIGHT * np.concatenate([np.ones(inputs), np.full(inputs, 2), [0.1, 0.1, 0]])
        for _ in range(steps):
            self._condition(tuning.values)
            downhill = -np.sign(self._gradient() + pull * (tuning.values - usual))
            sizes = np.abs(tuning.steps) * np.where(downhill * tuning.steps > 0, 1.3, 0.5)
            tuning.steps = np.where(downhill == 0, 1, downhill) * np.clip(sizes, 0.04, 1)
            tuning.values = np.clip(tuning.values + tuning.steps, low, high)
        self._condition(tuning.values)

    def predict(self, points: Floats) -> Floats:
        matern, _ = self._matern(self._warped(points)[0])
        return self._mean(points, matern)

    def predict_with_slopes(self, points: Floats) -> tuple[Floats, Floats]:
        """The slopes are points x inputs x outputs."""
        warped, stretch = self._warped(points)
        matern, decay = self._matern(warped)
        kernel_slopes = decay[:, None, :] * (self._warped_points.T - warped[:, :, None])
        slopes = (kernel_slopes.reshape(-1, len(self._points)) @ self._weights).reshape(*points.shape, -1)
        return self._mean(points, matern), (slopes * stretch[:, :, None] + self._plane) * self.scale

    def uncertainty(self, points: Floats) -> Floats:
        """The standard deviation of the prediction, in units of `scale` (eq. 2.26)."""
        offsets = points - self._middle
        linear = offsets @ (self._points - self._middle).T + 1
        kernel = self._matern(self._warped(points)[0])[0] + self._linear_variance * linear
        explained = np.square(lapack.dtrtrs(self._factor, kernel.T, lower=1)[0]).sum(axis=0)
        prior = self._variance + self._linear_variance * (np.square(offsets).sum(axis=1) + 1)
        deviation: Floats = np.sqrt(np.maximum(prior - explained, 0))
        return deviation

    def denoised(self) -> Floats:
        """The outputs less their estimated sampling noise. Roughness that the kernel cannot follow stays in."""
        denoised: Floats = (self._outputs - self._noise[:, None] * self._weights) * self.scale + self._centre
        return denoised

    def _mean(self, points: Floats, matern: Floats) -> Floats:
        standardised = matern @ self._weights + (points - self._middle) @ self._plane + self._level
        mean: Floats = standardised * self.scale + self._centre
        return mean

    def _warped(self, points: Floats, nudge: float = 0) -> tuple[Floats, Floats]:
        """The scaled inputs, and their slopes."""
        warp = self._warp + nudge
        bend = np.expm1(np.abs(warp) + 1e-6)
        from_end = np.where(warp >= 0, points, 1 - points)
        gain = self._rates / np.log1p(bend)
        return np.where(warp >= 0, gain, -gain) * np.log1p(bend * from_end), gain * bend / (1 + bend * from_end)

    def _matern(self, warped: Floats) -> tuple[Floats, Floats]:
        """The kernel against the data (eq. 4.17), and minus its slope over the distance."""
        first, second = warped - self._warped_middle, self._warped_points - self._warped_middle
        squared = first @ (-10 * second.T)
        squared += 5 * np.square(first).sum(axis=1)[:, None]
        squared += 5 * np.square(second).sum(axis=1)
        distance = np.sqrt(np.maximum(squared, 0, out=squared))
        fall = np.exp(np.log(self._variance) - distance)
        distance += 1
        distance *= fall
        squared *= fall
        return distance + squared / 3, distance * (5 / 3)

    def _condition(self, values: Floats) -> None:
        inputs = self._points.shape[1]
        self._rates, self._warp = np.exp(values[:inputs]), values[inputs:-3]
        self._variance, self._linear_variance, self.roughness = np.exp(values[-3:])
        self._warped_points = self._warped(self._points)[0]
        self._warped_middle = self._warped_points.mean(axis=0)
        self._kernel, self._decay = self._matern(self._warped_points)
        covariance = self._kernel + self._linear_variance * self._linear
        jitter, failed = _JITTER * (self._variance + self._linear_variance), True
        covariance.flat[:: len(covariance) + 1] += self._noise + self.roughness
        while failed:
            covariance.flat[:: len(covariance) + 1] += jitter
            self._factor, failed = lapack.dpotrf(covariance.T, lower=1)
            if not np.isfinite(jitter := jitter * 100):
                raise FloatingPointError("the predictions are too large to model")
        self._weights = lapack.dpotrs(self._factor, self._outputs, lower=1)[0]
        self._plane = self._linear_variance * (self._points - self._middle).T @ self._weights
        self._level = self._linear_variance * self._weights.sum(axis=0)

    def _gradient(self) -> Floats:
        """Of the negative log marginal likelihood for one output (eq. 5.9)."""
        lower = lapack.dpotri(self._factor, lower=1)[0]
        surprise = lower + lower.T - self._weights @ (self._weights.T / self._weights.shape[1])
        surprise.flat[:: len(lower) + 1] -= lower.diagonal()
        weighted, centred = surprise * self._decay, self._warped_points - self._warped_middle
        by_input = weighted @ centred - weighted.sum(axis=1)[:, None] * centred
        # A warp that changes sign shifts all the inputs alike, which the kernel ignores.
        bent = (self._warped(self._points, 1e-4)[0] - self._warped_points) / 1e-4
        variances = [
            np.vdot(surprise, self._kernel),
            np.vdot(surprise, self._linear) * self._linear_variance,
            np.trace(surprise) * self.roughness,
        ]
        by_warp = (by_input * (bent - bent.mean(axis=0))).sum(axis=0)
        return np.concatenate([(by_input * centred).sum(axis=0), by_warp, np.array(variances) / 2])
