"""Tells whether a search is still getting anywhere."""

import numpy as np

from cogfront.criteria.dominance import weightings
from cogfront_proto.arrays import Flags, Floats


def recent_gain(scores: Floats, recent: Flags) -> float:
    """By what fraction the recent genotypes improved on the older ones: on any one criterion, or on average over
    trade-offs among them."""
    scores = scores[:, np.isfinite(scores).all(axis=0)]
    if recent.all():
        return np.inf
    # A score that can reach 0 is measured against its typical size, or it would never stop improving.
    scale = np.abs(scores.min(axis=0)) + 0.01 * np.quantile(np.abs(scores), 0.2, axis=0) + 1e-9
    corners = (scores[~recent].min(axis=0) - scores.min(axis=0)) / scale
    sums = scores / scale @ weightings(scores.shape[1], 32).T
    return float(max(corners.max(), (sums[~recent].min(axis=0) - sums.min(axis=0)).mean()))
