"""Reduces runs to a mean, a count and a spread."""

from typing import NamedTuple

import numpy as np

from cogfront_proto.arrays import Floats, Integers


class Summary(NamedTuple):
    """Arrays that end in an axis of cells."""

    mean: Floats  # NaN where no run has a value
    runs: Floats  # how many have one
    spread: Floats  # their sample standard deviation; 0 for fewer than two

    def take(self, cells: Integers | slice) -> "Summary":
        return Summary(*(part[..., cells] for part in self))


def summarise(values: Floats) -> Summary:
    """Summarise genotypes x runs x cells, where NaN is no value. A genotype's result does not depend on the others."""
    present = ~np.isnan(values)
    if values.shape[1] == 1:
        return Summary(values[:, 0], present[:, 0].astype(float), np.zeros_like(values[:, 0]))
    count = present.sum(axis=1, dtype=float)
    with np.errstate(invalid="ignore", divide="ignore", over="ignore"):
        # Measuring from one of the values keeps the mean of equal values exact, so that ties stay ties.
        origin = np.fmax.reduce(values, axis=1)
        offsets = np.where(present, values - origin[:, None], 0.0)
        shift = offsets.sum(axis=1) / count
        squares = np.square(offsets, out=offsets).sum(axis=1) - count * shift**2
        spread = np.where(count > 1, np.sqrt(np.maximum(squares, 0) / (count - 1)), 0.0)
    return Summary(origin + shift, count, spread)
