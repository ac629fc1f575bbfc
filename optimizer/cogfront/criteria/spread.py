"""Fits that measure a difference against the spread among participants."""

import numpy as np

from cogfront.criteria.fit import Fit, Human, the_mean, the_sum
from cogfront_adapter.summary import Summary
from cogfront_proto.arrays import Floats

_HOW = "Give a row for each participant, or name the columns with `sd` and `n`."


def check_sd(human: Human) -> None:
    if np.isnan(human.sd).any():
        raise ValueError(f"this fit needs the human standard deviation of every row. {_HOW}")
    if not human.sd.all():
        raise ValueError("this fit divides by the human standard deviation, which is 0 throughout. Use another fit.")


def _check_sd_and_n(human: Human) -> None:
    check_sd(human)
    if np.isnan(human.n).any():
        raise ValueError(f"this fit needs the number of participants in every row. {_HOW}")


def _t_statistics(predicted: Summary, human: Human) -> Floats:
    """Welch's t. One completed run has no spread, which leaves the one-sample t."""
    variance = human.sd**2 / human.n + predicted.spread**2 / np.maximum(predicted.runs, 1)
    return (predicted.mean - human.value) / np.sqrt(variance)


# Tor & Ritter (2004). It shrinks as a model gets noisier, which SCALED does not.
T_SUM = Fit(_t_statistics, 1, the_sum, _check_sd_and_n, smooth=False, uses_spread=True)
SCALED = Fit(lambda predicted, human: (predicted.mean - human.value) / human.sd, 2, the_mean, check_sd)
