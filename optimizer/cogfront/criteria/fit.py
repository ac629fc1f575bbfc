"""The form that every fit measure takes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from cogfront_adapter.summary import Summary
from cogfront_proto.arrays import Floats


class Human(NamedTuple):
    """A criterion's data, one entry for each scored cell. `sd` and `n` are NaN where the data give none."""

    value: Floats
    sd: Floats
    n: Floats


@dataclass(frozen=True)
class Fit:
    """A score of the form total(sum of |residual| ** power).

    The search takes Gauss-Newton steps on the residuals, so a fit written this way needs no derivatives.
    """

    residuals: Callable[[Summary, Human], Floats]
    power: Literal[1, 2]
    total: Callable[[Floats, Human], Floats]
    check: Callable[[Human], None] = lambda human: None  # raises ValueError for data that the fit cannot use
    smooth: bool = True  # False if the score has a kink where predictions meet the data
    uses_spread: bool = False  # of the model's runs
    likelihood: bool = False  # the score is a negative log-likelihood
    least: float = 0.0

    def size(self, residuals: Floats) -> Floats:
        sizes: Floats = (np.abs(residuals) if self.power == 1 else np.square(residuals)).sum(axis=-1)
        return sizes

    def score(self, predicted: Summary, human: Human) -> Floats:
        return self.total(self.size(self.residuals(predicted, human)), human)


def the_sum(size: Floats, human: Human) -> Floats:
    return size


def the_mean(size: Floats, human: Human) -> Floats:
    return size / len(human.value)


def penalise(scores: Floats, completed: Floats, power: float) -> Floats:
    """Divide a distance by the completed fraction. A negative score gets worse by the same amount, never better."""
    return scores + np.abs(scores) * (completed**-power - 1)
