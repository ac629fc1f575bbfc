"""A stand-in, for the five-four study: an item is called A by how near it is to the mean of each category."""

from typing import Annotated

import numpy as np

from cogfront_adapter import Experiment, Predictions, Real, model


@model(name="mine", measures=["p_a"])
def nearest_mean(
    experiment: Experiment, c: Annotated[float, Real(0, 20)], bias: Annotated[float, Real(-3, 3)]
) -> Predictions:
    design = experiment.design
    items = np.column_stack([design[name] for name in ("a0", "a1", "a2", "a3")])
    means = (items[[category == label for category in design["category"]]].mean(axis=0) for label in "AB")
    from_a, from_b = (np.abs(items - mean).sum(axis=1) for mean in means)
    return {"p_a": 1 / (1 + np.exp(c * (from_a - from_b) - bias))}
