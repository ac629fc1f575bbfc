"""Non-dominated sets, and how a large one is thinned."""

import functools

import numpy as np

from cogfront_proto.arrays import Flags, Floats, Integers

_WORST = np.finfo(float).max / 4


def nondominated(scores: Floats) -> Flags:
    """Which rows no other row dominates. Tied rows all stay. A row with NaN is on no front."""
    import moocore

    valid: Flags = np.isnan(scores).sum(axis=1) == 0
    comparable = np.minimum(scores[valid], _WORST)
    if len(comparable) > 1:
        if scores.shape[1] == 1:
            valid[valid] = comparable[:, 0] == comparable.min()
        else:
            valid[valid] = moocore.is_nondominated(comparable, keep_weakly=True)
    return valid


def front_rows(scores: Floats, most: int) -> Integers:
    """The non-dominated rows, in order, with the first of any ties. More than `most` are thinned to half as many."""
    rows = np.flatnonzero(nondominated(scores))
    first: dict[bytes, int] = {}
    for row in rows.tolist():
        first.setdefault(scores[row].tobytes(), row)
    rows = np.array(list(first.values()), np.int64)
    return rows if len(rows) <= most else rows[np.sort(span(scores[rows], most // 2))]


def span(scores: Floats, count: int) -> Integers:
    """Pick rows that span a front, the most telling first: the best sum, each criterion's best, then trade-offs."""
    scores = scores[:, np.isfinite(scores).all(axis=0)]
    best = scores.min(axis=0)
    excess = scores - best
    # The median ignores members that are best on one criterion and hopeless on another. The share of the best score
    # keeps a criterion on which all members agree from being magnified.
    scale = np.median(excess, axis=0) + 1e-3 * excess.max(axis=0) + 0.02 * np.abs(best)
    scaled = excess / np.where(scale > 0, scale, 1)
    winners = [scores.sum(axis=1).argmin(), *scaled.argmin(axis=0)]
    winners += list((weightings(scores.shape[1], count) @ scaled.T).argmin(axis=1))
    first = np.array(list(dict.fromkeys(winners))[:count])
    return farthest_first(np.log1p(scaled), first, count)


def best_compromise(scores: Floats) -> int:
    """The row of a front with the lowest sum of scores, each in units of its criterion's best.

    Those units do not depend on where the search happened to sample, so other seeds pick much the same genotype.
    """
    scores = scores[:, np.isfinite(scores).all(axis=0)]
    best = scores.min(axis=0)
    units = np.maximum(np.abs(best), 0.1 * np.median(scores - best, axis=0))  # a perfect fit leaves no unit
    return int(((scores - best) / np.where(units > 0, units, 1)).sum(axis=1).argmin())


def farthest_first(points: Floats, chosen: Integers, count: int) -> Integers:
    """Extend `chosen` to `count` rows, each as far as possible from those before it. Duplicates are never added."""
    lengths = np.square(points).sum(axis=1)
    gaps = (lengths[chosen, None] - 2 * points[chosen] @ points.T).min(axis=0, initial=1e300) + lengths
    gaps[chosen] = 0
    picked = chosen.tolist()
    while len(picked) < count and gaps[row := int(gaps.argmax())] > 1e-12:
        picked.append(row)
        gaps = np.minimum(gaps, lengths + lengths[row] - 2 * points @ points[row])
        gaps[row] = 0
    return np.array(picked, np.int64)


@functools.cache
def weightings(criteria: int, count: int) -> Floats:
    """A fixed spread of weights over the criteria, starting with equal ones."""
    drawn = random_weightings(np.random.default_rng(0), criteria, count)
    drawn[0] = 1 / criteria
    return drawn


def random_weightings(rng: np.random.Generator, criteria: int, count: int) -> Floats:
    # Even draws over many criteria all lie near the centre, so each draw leans on a random number of them.
    drawn = rng.gamma(np.minimum(1, rng.choice([1, 3, criteria], (count, 1)) / criteria), size=(count, criteria)) + 1e-9
    weights: Floats = drawn / drawn.sum(axis=1, keepdims=True)
    return weights
