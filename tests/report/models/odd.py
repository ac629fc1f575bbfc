from typing import Annotated

import numpy as np

from cogfront_adapter import Failed, Real, model


@model(measures=["p", "time"])
def odd(experiment, level: Annotated[float, Real(-1e9, 1e9)]):
    """Falls with x, is flat in time, has no value for the last row, and always fails at a level of -1."""
    if level == -1:
        raise Failed("no good")
    x = np.array(experiment.design["x"])
    return {"p": [*(level - x[:-1] / 2), None], "time": np.full(len(x), level)}
