"""The context model (Medin & Schaffer 1978), as in section 4.1.1 of Lane & Gobet.

    d_ij     = c Σ_k w_k |x_ik − x_jk|
    η_ij     = exp(−d_ij)
    P(A | i) = Σ_{j in A} η_ij / (Σ_{j in A} η_ij + Σ_{j in B} η_ij)

With probability `guess` (the paper's γ) it tosses a coin instead. Every answer takes `ct` seconds.
"""

from collections.abc import Sequence

import numpy as np

from cogfront_adapter import Experiment, Predictions, model
from cogfront_models.category_task import MEASURES, binary_task
from cogfront_models.formulae import BATCH, Attention, Memory, Sensitivity, differences, exemplars, predict
from cogfront_models.ranges import Proportion, Seconds
from cogfront_models.reading import Floats


def similarity_rule(items: Floats, memory: Memory, w: Floats, c: Floats) -> Floats:
    d = c * (differences(items, memory) @ w.T)  # [item i, example j, genotype]
    eta = np.exp(d.min(axis=1, keepdims=True) - d)  # the minimum cancels below, and keeps underflow from giving 0/0
    to_a, to_b = memory.in_a @ eta, memory.in_b @ eta
    p_a: Floats = to_a / (to_a + to_b)
    return p_a


@model(measures=MEASURES, version="1", batch=BATCH, check=binary_task)
def context(
    experiment: Experiment,
    w: Attention,
    c: Sensitivity,
    guess: Proportion,
    ct: Seconds,
    measures: Sequence[str] = MEASURES,
) -> Predictions:
    task = binary_task(experiment)
    return predict(similarity_rule, task, exemplars(task), (w, c), guess=guess, ct=ct, measures=measures)
