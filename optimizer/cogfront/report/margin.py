"""How much worse a front would be without one theory: the additive epsilon indicator (Zitzler et al. 2003)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cogfront_proto.arrays import Floats, Integers

TOLERANCE = 0.02
STANDARD_ERRORS = 2
LACKING = 1e9  # stands in for a criterion that a model cannot be scored on

_OPPONENTS = 8
_RESAMPLED_MEMBERS = 8
# A front is a sample of a surface. Two close members of a well sampled one stand for the line between them too.
_WELL_SAMPLED = 8
_WIDEST_BRIDGE = 0.5


class ScaledFront(NamedTuple):
    scores: Floats  # members x criteria, in units of each criterion's scale
    resamples: Floats | None  # members x resamples x criteria

    @property
    def doubt(self) -> Floats:
        return np.zeros_like(self.scores) if self.resamples is None else 3 * self.resamples.std(axis=1)


class Margin(NamedTuple):
    value: float  # infinite if no rival can be scored on some criterion
    error: float
    probability: float  # that the true margin is above the tolerance

    @property
    def clear(self) -> bool:
        return self.value > TOLERANCE + STANDARD_ERRORS * self.error


def margin(own: ScaledFront, rivals: Sequence[ScaledFront]) -> Margin:
    """The most by which one of `own` beats every rival member on some criterion."""
    if not rivals:
        return Margin(np.inf, 0, 1)
    scores = np.vstack([rival.scores for rival in rivals])
    owner = np.repeat(np.arange(len(rivals)), [len(rival.scores) for rival in rivals])
    reach = np.array([np.ptp(rival.scores, axis=0) * (len(rival.scores) >= _WELL_SAMPLED) for rival in rivals])

    opponents = _hardest(own.scores, scores, _OPPONENTS)
    if any(front.resamples is not None for front in (own, *rivals)):
        # Where several opponents tie, those that would still hold after an unlucky draw are the ones that matter.
        unlucky = np.vstack([rival.scores + rival.doubt for rival in rivals])
        opponents = np.hstack([opponents, _hardest(own.scores - own.doubt, unlucky, _OPPONENTS // 4)])
    first, second = (opponents[:, side] for side in np.triu_indices(opponents.shape[1]))
    close = (np.abs(scores[first] - scores[second]) <= _WIDEST_BRIDGE * reach[owner[first]] + TOLERANCE).all(axis=2)
    second = np.where(close & (owner[first] == owner[second]), second, first)

    margins = _leads(own.scores, scores[first], scores[second])
    if (value := float(margins.max())) > LACKING / 2:
        return Margin(np.inf, 0, 1)
    drawn = [front.resamples for front in (own, *rivals) if front.resamples is not None]
    if not drawn:
        return Margin(value, 0, float(value > TOLERANCE))
    top, count = np.argsort(-margins, kind="stable")[:_RESAMPLED_MEMBERS], drawn[0].shape[1]
    ends = (_resamples(rivals, end[top], count) for end in (first, second))
    resampled = _leads(_resamples([own], top, count), *ends).max(axis=1)
    return Margin(value, float(resampled.std()), float((resampled - resampled.mean() + value > TOLERANCE).mean()))


def _hardest(own: Floats, rivals: Floats, count: int) -> Integers:
    """For each of our members, the rival members over which it leads least."""
    leads = np.full((len(own), len(rivals)), -np.inf)
    for criterion in range(own.shape[1]):
        np.maximum(leads, rivals[:, criterion] - own[:, criterion, None], out=leads)
    return np.argpartition(leads, min(count, len(rivals)) - 1, axis=1)[:, :count]


def _leads(own: Floats, first: Floats, second: Floats) -> Floats:
    """Each member's lead over the nearest point on its opponents' lines."""
    along = [(first + (second - first) * share - own[..., None, :]).max(axis=-1) for share in (0.25, 0.5, 0.75)]
    leads: Floats = np.min(along, axis=0).min(axis=-1)
    return leads


def _resamples(fronts: Sequence[ScaledFront], members: Integers, count: int) -> Floats:
    """Resamples x the shape of `members` x criteria, where members are numbered across the fronts."""
    every = [front.scores if front.resamples is None else front.resamples for front in fronts]
    rows = [row for front in every for row in front]
    picked = np.stack([np.broadcast_to(rows[m], (count, rows[m].shape[-1])) for m in members.ravel()], axis=1)
    return picked.reshape(count, *members.shape, -1)
