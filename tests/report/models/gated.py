import itertools
import time
from pathlib import Path
from typing import Annotated

import numpy as np

from cogfront_adapter import Real, model

calls = itertools.count()


@model(measures=["p"], runs=5)
def gated(experiment, rng, a: Annotated[float, Real(0, 1)]):
    """Halts midway through a search until a file appears."""
    if next(calls) > 300:
        while not Path(experiment.settings["gate"]).exists():
            time.sleep(0.02)
    return {"p": a * np.array(experiment.design["x"]) + rng.normal(0, 0.1)}
