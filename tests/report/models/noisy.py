from typing import Annotated

import numpy as np

from cogfront_adapter import Failed, Real, model


@model(measures=["p", "time"], runs=10)
def noisy(experiment, rng, a: Annotated[float, Real(0, 1)]):
    if a > 0.8 and rng.random() < 0.5:
        print("</pre><script>document.title = 'run'</script>")
        raise Failed("=cmd|' /C calc'!A0 <img src=x onerror=alert(1)> 50% \\input{x}")
    x = np.array(experiment.design["x"])
    return {"p": a * (0.3 + 0.6 * x) + rng.normal(0, 0.02, x.shape), "time": 2 - a**3 * x + rng.normal(0, 0.1)}
