"""Small models, and simulated data for them."""

from typing import Annotated

import numpy as np

import cogfront
from cogfront import Failed, Real, model

X = np.linspace(0, 1, 10)
Y = 0.2 + 0.5 * X + np.random.default_rng(0).normal(0, 0.03, len(X))
Start = Annotated[float, Real(0.1, 0.3, limits=(0, 1))]
Slope = Annotated[float, Real(0.3, 0.7)]


def x_of(experiment):
    return np.array(experiment.design["x"])


@model(measures=["y"], batch=256)
def line(experiment, a: Start, b: Slope):
    return {"y": a[:, None] + b[:, None] * x_of(experiment)}


@model(measures=["y"], batch=256)
def flat(experiment, a: Annotated[float, Real(0.1, 0.9)]):
    return {"y": a[:, None] + 0 * x_of(experiment)}


@model(measures=["y"], runs=8)
def person(experiment, rng, a: Start, gives_up: Annotated[float, Real(default=0)]):
    """Each run has an offset of its own, with an sd of 0.1, which all its rows share."""
    if rng.random() < gives_up:
        raise Failed("gave up")
    return {"y": a + 0.5 * x_of(experiment) + rng.normal(0, 0.1)}


def curve_study(theories, *criteria, y=Y, budget=40, **keys):
    """Each criterion is the keys that it adds to an SSE on `y`. They are named c0, c1 and so on."""
    return cogfront.Study(
        experiments={"task": {"design": {"x": X}}},
        criteria={
            f"c{number}": one if one.get("fit") == "parameters" else {"measure": "y", "data": {"x": X, "y": y}} | one
            for number, one in enumerate(criteria or [{}])
        },
        theories=theories,
        search={"budget": budget},
        **keys,
    )
