from typing import Annotated

import numpy as np

from cogfront_adapter import Real, model


@model(measures=["p", "time"], batch=100)
def line(experiment, a: Annotated[float, Real(0, 0.5)], b: Annotated[float, Real(0, 0.5)]):
    x = np.array(experiment.design["x"])
    return {"p": a[:, None] + b[:, None] * x, "time": 2 - 2 * (a + b)[:, None] ** 4 * x}
