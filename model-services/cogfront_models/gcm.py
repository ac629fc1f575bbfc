"""The generalized context model (Nosofsky 1986), with response scaling (Ashby & Maddox 1993).

    d_ij     = (Σ_k w_k |x_ik − x_jk|^r)^(1/r)
    η_ij     = exp(−c d_ij^p)
    S_A      = bias (Σ_{j in A} η_ij)^scaling,   S_B = (1 − bias) (Σ_{j in B} η_ij)^scaling
    P(A | i) = S_A / (S_A + S_B)

With r = p = scaling = 1 and bias = 0.5 it is the context model.
"""

from collections.abc import Sequence
from typing import Annotated

import numpy as np

from cogfront_adapter import Experiment, Predictions, Real, model
from cogfront_models.category_task import MEASURES, continuous_task
from cogfront_models.formulae import BATCH, Attention, Memory, Sensitivity, differences, exemplars, predict
from cogfront_models.ranges import Proportion, Seconds
from cogfront_models.reading import Floats

Exponent = Annotated[Floats, Real(default=1, limits=(0.1, 10))]


def _rule(
    items: Floats, memory: Memory, w: Floats, c: Floats, r: Floats, p: Floats, scaling: Floats, bias: Floats
) -> Floats:
    gaps = differences(items, memory)
    if np.all(r == r[0]):
        summed = gaps ** r[0] @ w.T  # [item i, example j, genotype]
    else:
        summed = sum(gaps[..., k, None] ** r * w[:, k] for k in range(w.shape[1]))
    log_eta = -c * (summed if np.all(p == r) else summed ** (p / r))
    evidence = scaling * (_log_sum(log_eta, memory.in_a) - _log_sum(log_eta, memory.in_b))
    with np.errstate(divide="ignore", over="ignore"):  # a bias of 0 or 1 gives infinite odds, and the right limit
        p_a: Floats = 1 / (1 + np.exp(np.log1p(-bias) - np.log(bias) - evidence))
    return p_a


def _log_sum(log_eta: Floats, counts: Floats) -> Floats:
    """The log of a category's summed similarity, which itself may be too small for a float."""
    members = log_eta[:, counts > 0]
    nearest = members.max(axis=1)
    total: Floats = nearest + np.log(counts[counts > 0] @ np.exp(members - nearest[:, None]))
    return total


@model(measures=MEASURES, version="1", batch=BATCH, check=continuous_task)
def gcm(
    experiment: Experiment,
    w: Attention,
    c: Sensitivity,
    r: Exponent,
    p: Exponent,
    scaling: Annotated[Floats, Real(0, 10, limits=(0, np.inf))],
    bias: Proportion,
    guess: Annotated[Floats, Real(default=0, limits=(0, 1))],
    ct: Seconds,
    measures: Sequence[str] = MEASURES,
) -> Predictions:
    task = continuous_task(experiment)
    return predict(_rule, task, exemplars(task), (w, c, r, p, scaling, bias), guess=guess, ct=ct, measures=measures)
