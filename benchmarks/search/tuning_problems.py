"""The problems on which the default search was tuned. Apart from the 5-4 task, their data are simulated."""

from typing import Annotated

import numpy as np

from benchmarks.search.problem import Problem, five_four, simulated, uniforms
from cogfront_adapter import Choice, Experiment, Integer, Predictions, Real, model
from cogfront_models.context import context
from cogfront_models.perceptron import perceptron
from cogfront_proto.arrays import Floats, Integers

Unit = Annotated[Floats, Real(0, 1)]
Rate = Annotated[Floats, Real(0.01, 3, log=True)]
Time = Annotated[Floats, Real(0, 2)]


@model(measures=["recall", "latency"], batch=5000)
def retention(
    experiment: Experiment,
    fast: Rate,
    slow: Rate,
    mix: Unit,
    floor: Annotated[Floats, Real(0, 0.5)],
    learning: Rate,
    spacing: Unit,
    threshold: Annotated[Floats, Real(-3, 1)],
    noise: Annotated[Floats, Real(0.1, 2)],
    base: Time,
    factor: Time,
    exponent: Unit,
) -> Predictions:
    """Two decaying traces, strengthened by spaced study."""
    delay, studies, gap = (np.array(experiment.design[name])[:, None] for name in ("delay", "studies", "gap"))
    strength = (1 - np.exp(-learning * studies)) * (1 + spacing * gap)
    activation = np.log(strength * (mix * np.exp(-fast * delay) + (1 - mix) * (1 + delay) ** -slow) + 1e-3)
    recall = floor + (1 - floor) / (1 + np.exp((threshold - activation) / noise))
    return {"recall": recall.T, "latency": (base + factor * np.exp(-exponent * activation)).T}


def retention_problem() -> Problem:
    delay, studies, gap = (grid.ravel() for grid in np.meshgrid([0, 1, 2, 5, 10, 20], [1, 2, 4], [0, 1]))
    design = {"delay": delay.tolist(), "studies": studies.tolist(), "gap": gap.tolist()}
    rng, targets = np.random.default_rng(1), []
    for truth in (
        [0.8, 0.3, 0.5, 0.1, 0.5, 0.4, -1.2, 0.5, 0.5, 0.4, 0.5],
        [0.4, 0.2, 0.6, 0.15, 0.8, 0.6, -1, 0.6, 0.6, 0.3, 0.6],
    ):
        predicted = retention(Experiment("task", design), *np.array(truth)[:, None])
        targets += [(name, "sse", values[0] + rng.normal(0, 0.04, len(delay))) for name, values in predicted.items()]
    return simulated(retention, design, targets, tuned_on=True)


@model(measures=["correct", "time"], batch=20_000, runs=20)
def strategies(
    experiment: Experiment,
    seed: Integers,
    strategy: Annotated[Floats, Choice(["serial", "parallel", "guess"])],
    checks: Annotated[Floats, Choice([True, False])],
    span: Annotated[Floats, Integer(1, 9)],
    step: Annotated[Floats, Real(0.02, 0.2, step=0.01)],
    slip: Annotated[Floats, Real(0, 0.3)],
    base: Time,
) -> Predictions:
    """Scanning a list in memory. A run fails when a wide span overloads a slippery memory."""
    size = np.array(experiment.design["size"])[:, None]
    luck = uniforms(seed, 2 + 2 * len(size)).T
    held = np.minimum(span / size, 1) * np.select([strategy == "serial", strategy == "parallel"], [1, 0.85], 0.4)
    correct = 0.5 + 0.5 * held * (1 - slip * np.where(checks, 0.5, 1)) ** np.sqrt(size)
    scanned = np.select([strategy == "serial", strategy == "parallel"], [np.minimum(size, span), np.log1p(size)], 1)
    time = (base + step * scanned * np.where(checks, 1.6, 1)) * (0.7 + 0.6 * luck[0]) + 0.2 * luck[2 : 2 + len(size)]
    time[:, luck[1] < 2.5 * (span * slip - 0.7)] = np.nan
    return {"correct": (luck[2 + len(size) :] < correct).T, "time": time.T}


def strategies_problem() -> Problem:
    size, rng = np.arange(1.0, 11), np.random.default_rng(2)
    correct = 0.5 + 0.5 * np.minimum(5 / size, 1) * 0.93 ** np.sqrt(size) + rng.normal(0, 0.03, 10)
    time = 0.55 + 0.11 * np.minimum(size, 6) + rng.normal(0, 0.05, 10)
    targets = [
        ("correct", "sse", correct),
        ("time", "sse", time),
        ("time", "aad", 0.7 + 0.3 * np.log1p(size) + rng.normal(0, 0.05, 10)),
    ]
    return simulated(strategies, {"size": size.tolist()}, targets, tuned_on=True)


Frequency = Annotated[Floats, Real(1, 14)]
Phase = Annotated[Floats, Real(0, 2 * np.pi)]


@model(measures=["hits"], batch=5000)
def rhythms(
    experiment: Experiment, f1: Frequency, p1: Phase, a1: Unit, f2: Frequency, p2: Phase, a2: Unit
) -> Predictions:
    """Two rhythms of attention. Fitting frequencies has a local optimum at every side lobe."""
    angle = 2 * np.pi * np.array(experiment.design["time"])[:, None]
    return {"hits": (a1 * np.sin(f1 * angle + p1) + a2 * np.sin(f2 * angle + p2)).T}


def rhythms_problem() -> Problem:
    rng = np.random.default_rng(3)
    design = {"time": np.linspace(0, 2, 64).tolist()}
    truths = ([4.2, 1, 0.7, 9.7, 4, 0.45], [4.35, 0.6, 0.5, 9.6, 4.4, 0.6])
    curves = [rhythms(Experiment("task", design), *np.array(truth)[:, None])["hits"][0] for truth in truths]
    targets = [("hits", "sse", curve + rng.normal(0, 0.2, 64)) for curve in curves]
    return simulated(rhythms, design, targets, rugged=True, tuned_on=True)


def tuning_problems() -> list[Problem]:
    bundled = [five_four(context, tuned_on=True), five_four(perceptron, tuned_on=True)]
    return [*bundled, retention_problem(), strategies_problem(), rhythms_problem()]
