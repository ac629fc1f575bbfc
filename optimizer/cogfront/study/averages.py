"""Turns observations into one mean, standard deviation and n for each scored cell."""

from typing import NamedTuple

import numpy as np

from cogfront.study.observations import Observations
from cogfront_proto.arrays import Floats, Integers


class Averages(NamedTuple):
    """In design order, measure by measure. `sd` and `n` are NaN where they are unknown."""

    measure: Integers
    row: Integers
    value: Floats
    sd: Floats
    n: Floats


def as_given(seen: Observations) -> Averages:
    """For data that hold one value for each cell."""
    seen = seen.take(np.lexsort((seen.row, seen.measure)))
    return Averages(seen.measure, seen.row, seen.value, seen.sd, seen.weight)


def over_trials(seen: Observations, *, binary: bool) -> Averages:
    """Every trial counts alike, whoever it belongs to. `binary` says that each trial was a 0 or a 1."""
    cells, value, sd, n = _pool([seen.measure, seen.row], seen.value, seen.amount, seen.weight)
    if binary:
        sd = np.sqrt(np.where(n > 1, value * (1 - value) * n / np.where(n > 1, n - 1, 1), np.nan))
    elif not np.isnan(seen.weight).all():
        sd = np.full_like(sd, np.nan)  # means of several trials do not show how the trials varied
    return Averages(cells[0], cells[1], value, sd, n)


def over_participants(seen: Observations) -> Averages:
    """Every participant counts alike, however many trials they had."""
    own, means, _, _ = _pool([seen.measure, seen.row, seen.person], seen.value, seen.amount, seen.weight)
    cells, value, sd, n = _pool(own[:2], means, means, np.ones_like(means))
    return Averages(cells[0], cells[1], value, sd, n)


def _pool(
    keys: list[Integers], value: Floats, amount: Floats, weight: Floats
) -> tuple[list[Integers], Floats, Floats, Floats]:
    # Adding in order of value makes the last bit of each sum independent of the file's order.
    weight = np.nan_to_num(weight, nan=1)
    order = np.lexsort((weight, value, *keys[::-1]))
    ordered, value = np.array(keys)[:, order], value[order]
    starts = np.flatnonzero(np.r_[True, np.diff(ordered).any(axis=0)])
    counts = np.diff(np.r_[starts, len(value)])
    n = np.add.reduceat(weight[order], starts)
    alike = value[starts] == value[starts + counts - 1]  # then the spread is exactly 0, with no rounding
    mean = np.where(alike, value[starts], np.add.reduceat(amount[order], starts) / n)
    squares = np.add.reduceat((value - np.repeat(mean, counts)) ** 2, starts)
    return list(ordered[:, starts]), mean, np.sqrt(squares / np.where(counts > 1, counts - 1, np.nan)), n
