"""The additive prototype model (Medin & Smith 1981; Smith & Minda 2000).

    s_iA     = Σ_k w_k (1 − |x_ik − prototype_Ak|)
    P(A | i) = s_iA / (s_iA + s_iB), or 0.5 where both are 0

With probability `guess` it tosses a coin instead. Every answer takes `ct` seconds.
"""

from collections.abc import Sequence

import numpy as np

from cogfront_adapter import Experiment, Predictions, model
from cogfront_models.category_task import MEASURES, binary_task
from cogfront_models.formulae import BATCH, Attention, Memory, differences, predict, prototypes
from cogfront_models.ranges import Proportion, Seconds
from cogfront_models.reading import Floats


def _rule(items: Floats, memory: Memory, w: Floats) -> Floats:
    s = (1 - differences(items, memory)) @ w.T  # [item i, prototype, genotype]
    to_a, to_b = memory.in_a @ s, memory.in_b @ s
    p_a: Floats = np.divide(to_a, to_a + to_b, out=np.full_like(to_a, 0.5), where=to_a + to_b > 0)
    return p_a


@model(name="additive-prototype", measures=MEASURES, version="1", batch=BATCH, check=binary_task)
def additive_prototype(
    experiment: Experiment, w: Attention, guess: Proportion, ct: Seconds, measures: Sequence[str] = MEASURES
) -> Predictions:
    task = binary_task(experiment)
    return predict(_rule, task, prototypes(task), (w,), guess=guess, ct=ct, measures=measures)
