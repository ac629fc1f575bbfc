"""Reduces runs to a mean, a count and a spread."""

from typing import NamedTuple

import numpy as np

from cogfront_proto.arrays import Floats, Integers


class Summary(NamedTuple):
    """Arrays that end in an axis of cells."""

    mean: Floats  # NaN where no run has a value
    runs: Floats  # how many have one
    spread: Floats  # their sample standard deviation; 0 for fewer than two

    def take(self, cells: Integers) -> "Summary":
        return Summary(*(part.take(cells, axis=-1) for part in self))


def summarise(values: Floats) -> Summary:
    """Summarise genotypes x runs x cells, where NaN is no value. No cell's result depends on the others, to the bit."""
    if values.shape[1] == 1:
        return Summary(values[:, 0], 1.0 - np.isnan(values[:, 0]), np.zeros_like(values[:, 0]))
    # With runs as the last axis, NumPy adds them up in one order whatever the numbers of genotypes and cells.
    offsets = np.array(values.swapaxes(1, 2), order="C")
    absent = np.isnan(offsets)
    gaps = absent.any()
    count = offsets.shape[2] - (absent.sum(axis=2, dtype=float) if gaps else np.zeros(offsets.shape[:2]))
    with np.errstate(invalid="ignore", divide="ignore", over="ignore"):
        # Measuring from one of the values keeps the mean of equal values exact, so that ties stay ties.
        origin = np.take_along_axis(offsets, absent.argmin(axis=2, keepdims=True), axis=2)
        offsets -= origin
        if gaps:
            offsets[absent] = 0
        shift = offsets.sum(axis=2) / count
        squares = np.square(offsets, out=offsets).sum(axis=2) - count * shift**2
        spread = np.where(count > 1, np.sqrt(np.maximum(squares, 0) / (count - 1)), 0.0)
        mean = origin[..., 0] + shift
    return Summary(np.where(np.isfinite(mean), mean, np.nan), count, np.where(np.isfinite(spread), spread, 0.0))
