from typing import Annotated

import numpy as np

from cogfront_adapter import Choice, Real, model

SHAPES = ["=HYPERLINK(1)", "</script><b>&\\x$"]


@model(measures=["p"])
def curve(experiment, rate: Annotated[float, Real(0.1, 10, log=True)], shape: Annotated[str, Choice(SHAPES)]):
    x = np.array(experiment.design["x"]) ** (1 + SHAPES.index(shape))
    return {"p": 0.9 - 0.7 * np.exp(-rate * x)}
