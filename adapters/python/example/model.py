"""The context model (Medin & Schaffer 1978). Replace `context` with your own function."""

from typing import Annotated

import numpy as np

from cogfront_adapter import Experiment, Predictions, Real, Simplex, model


@model(name="example", measures=["p_a"])
def context(
    experiment: Experiment,
    w: Annotated[np.ndarray, Simplex(4)],  # attention to each attribute
    c: Annotated[float, Real(0, 20)],  # sensitivity
    guess: Annotated[float, Real(0, 1, limits=(0, 1))],
) -> Predictions:
    design = experiment.design
    items = np.column_stack([design[name] for name in ("a0", "a1", "a2", "a3")])
    similarity = np.exp(-c * np.abs(items[:, None] - items) @ w)
    to_a, to_b = (similarity @ [category == label for category in design["category"]] for label in "AB")
    return {"p_a": guess / 2 + (1 - guess) * to_a / (to_a + to_b)}
