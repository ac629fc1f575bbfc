"""Damped Gauss-Newton descent on the surrogate, for many goals at once.

An absolute residual is handled by reweighting (Holland & Welsch 1977), and a bound by holding still whatever presses
against it (Bertsekas 1982).
"""

import numpy as np

from cogfront.search.auto.goals import Goals
from cogfront.search.auto.surrogate import NUDGE, Surrogate
from cogfront.study.space import Space
from cogfront_proto.arrays import Flags, Floats

# Each iteration tries all of these and keeps the best. Reweighted steps fall short, so some are stretched.
_DAMPINGS = np.array([1e-7, 1e-7, 1e-7, 1e-4, 3e-3, 0.1, 3])
_STRETCHES = np.array([3.5, 1.9, 1, 1, 1, 1, 1])


def descend(surrogate: Surrogate, space: Space, goals: Goals, starts: Floats, radii: Floats, iterations: int) -> Floats:
    """Move each start downhill on its goal, no further than its radius along any coordinate."""
    points, everyone = starts.copy(), np.arange(len(starts))
    low, high = np.maximum(starts - radii[:, None], 0), np.minimum(starts + radii[:, None], 1)
    for iteration in range(iterations):
        value, gradient, curvature = _local_model(surrogate, goals, points, softness=max(0.1 * 0.5**iteration, 0.003))
        free = _free_directions(space, gradient, at_low=points <= low + 1e-12, at_high=points >= high - 1e-12)
        sizes, directions = np.linalg.eigh(np.nan_to_num(free @ curvature @ free, posinf=0, neginf=0))
        along = (np.nan_to_num(gradient, posinf=0, neginf=0)[:, None] @ free @ directions)[:, 0]
        largest = sizes[:, -1:, None] + 1e-3 * np.abs(along).max(axis=1)[:, None, None] + 1e-300
        lengths = along[:, None] / (np.maximum(sizes[:, None], 0) + largest * _DAMPINGS[:, None]) * _STRETCHES[:, None]
        tries = np.clip(points[:, None] - lengths @ directions.mT @ free, low[:, None], high[:, None])
        flat = space.snap(tries.reshape(-1, space.coordinates), to_steps=False)
        values = goals.own(surrogate.scores(flat).reshape(*tries.shape[:2], -1))
        best = values.argmin(axis=1)
        gains = value - values[everyone, best]
        points[gains > 0] = flat.reshape(tries.shape)[everyone, best][gains > 0]
        if iteration > 1 and not (gains > 1e-4).any():
            break
    return space.snap(points)


def _local_model(surrogate: Surrogate, goals: Goals, points: Floats, softness: float) -> tuple[Floats, Floats, Floats]:
    """Each goal's value, gradient and Gauss-Newton curvature at its point."""
    objective, outputs = surrogate.objective, surrogate.around(points)
    residuals = objective.residuals(outputs.predicted)
    sizes = objective.sizes(residuals)
    totals = objective.totals(sizes)
    scores = objective.adjusted(totals, outputs)
    value = goals.own(scores[:, :1])[:, 0]

    norms = goals.norms[:, None]
    shares = np.maximum(goals.weights * (scores[:, 0] - goals.origin), 1e-300) / np.abs(value)[:, None]
    by_score = goals.weights * np.minimum(shares, 1) ** (norms - 1)
    bump = 1e-6 * sizes[:, 0] + 1e-30
    rates = (objective.totals(sizes[:, 0] + bump) - totals[:, 0]) / bump
    by_size = by_score * rates

    pulls = []
    for k, (term, own) in enumerate(zip(objective.terms, residuals, strict=True)):
        distance = np.abs(own[:, 0])
        if term.fit.power == 2:
            pulls.append(np.broadcast_to(2 * by_size[:, k, None], distance.shape))
        else:
            # Where a criterion is met exactly, its scale on the front says what a small residual is.
            typical = np.maximum(sizes[:, 0, k], (scores[:, 0, k] - goals.origin[k]) / rates[:, k])
            pulls.append(
                by_size[:, k, None] / np.maximum(distance, softness * typical[:, None] / distance.shape[1] + 1e-30)
            )
    residual = np.concatenate(residuals, axis=2)
    slopes = (residual[:, 1:] - residual[:, :1]) / NUDGE
    pulled = slopes * np.concatenate(pulls, axis=1)[:, None]
    adjustment = scores - totals
    gradient = pulled @ residual[:, 0, :, None] + (adjustment[:, 1:] - adjustment[:, :1]) / NUDGE @ by_score[:, :, None]
    curvature = pulled @ slopes.mT
    if (norms > 1).any():
        score_slopes = (scores[:, 1:] - scores[:, :1]) / NUDGE * goals.weights[:, None]
        bend = (norms - 1) * np.minimum(shares, 1) ** np.maximum(norms - 2, 0) / np.abs(value)[:, None]
        curvature += (score_slopes * bend[:, None]) @ score_slopes.mT
    return value, gradient[:, :, 0], curvature


def _free_directions(space: Space, gradient: Floats, at_low: Flags, at_high: Flags) -> Floats:
    """For each point, the projection onto the directions in which it may move."""
    gradient = gradient.copy()
    for gene, part in space.free:
        if gene.simplex:
            inside = ~at_low[:, part]
            level = (gradient[:, part] * inside).sum(axis=1) / np.maximum(inside.sum(axis=1), 1)
            gradient[:, part] -= level[:, None]
    free = ~((at_low & (gradient > 0)) | (at_high & (gradient < 0)))
    projection: Floats = free[:, :, None] * np.eye(space.coordinates)
    for gene, part in space.free:
        if gene.choices:
            projection[:, part, part] = 0
        elif gene.simplex:
            own = free[:, part]
            projection[:, part, part] -= (own[:, :, None] & own[:, None]) / np.maximum(own.sum(axis=1), 1)[
                :, None, None
            ]
    return projection
