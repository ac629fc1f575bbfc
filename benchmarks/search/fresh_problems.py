"""The problems added after the search was tuned. Apart from the 5-4 task, their data are simulated."""

from typing import Annotated

import numpy as np

from benchmarks.search.problem import Problem, five_four, simulated, uniforms
from cogfront_adapter import Experiment, Predictions, Real, Simplex, model
from cogfront_models.chrest import chrest
from cogfront_models.prototype import prototype
from cogfront_proto.arrays import Floats, Integers

Unit = Annotated[Floats, Real(0, 1)]


@model(measures=["correct", "latency"], batch=10_000, runs=30)
def curves(
    experiment: Experiment,
    seed: Integers,
    rate: Annotated[Floats, Real(0.01, 1, log=True)],
    variety: Unit,
    difficulty: Unit,
    lapse: Annotated[Floats, Real(0, 0.3)],
    asymptote: Annotated[Floats, Real(0.2, 1.5)],
    gain: Annotated[Floats, Real(0, 3)],
    power: Unit,
) -> Predictions:
    """Learning curves for an easy and a hard list. Learners differ in rate, which correlates the rows of a run."""
    block, hard = (np.array(experiment.design[name])[:, None] for name in ("block", "hard"))
    luck = uniforms(seed, 1 + 2 * len(block)).T
    own_rate = rate * (luck[0] / (1 - luck[0])) ** (0.6 * variety) * (1 - 0.9 * difficulty * hard)
    correct = luck[1 : 1 + len(block)] < (1 - lapse) * (1 - 0.75 * np.exp(-own_rate * block))
    latency = asymptote + gain * (1 + 3 * own_rate * block) ** -power * (0.5 + luck[1 + len(block) :])
    return {"correct": correct.T, "latency": latency.T}


def curves_problem() -> Problem:
    rng, block, hard = np.random.default_rng(11), np.tile(np.arange(12.0), 2), np.repeat([0.0, 1.0], 12)
    correct = 0.96 - 0.7 * (1 + block * np.where(hard, 0.15, 0.45)) ** -1.5 + rng.normal(0, 0.03, 24)
    latency = 0.7 + 1.4 * np.exp(-block * np.where(hard, 0.12, 0.25)) + rng.normal(0, 0.08, 24)
    targets = [("correct", "rmse", correct), ("latency", "rmse", latency)]
    return simulated(curves, {"block": block.tolist(), "hard": hard.tolist()}, targets)


_FEATURES = np.random.default_rng(12).random((60, 18))


@model(measures=["p_a"], batch=500)
def twenty(
    experiment: Experiment,
    w: Annotated[Floats, Simplex(18)],
    c: Annotated[Floats, Real(1, 60, log=True)],
    bias: Annotated[Floats, Real(0.1, 0.9)],
    guess: Annotated[Floats, Real(0, 0.5)],
) -> Predictions:
    """An exemplar model with 18 attention weights: 20 free parameters."""
    similarity = np.exp(-c * (np.abs(_FEATURES[20:, None] - _FEATURES[:20]) @ w.T))
    to_a, to_b = bias * similarity[:, :10].sum(axis=1), (1 - bias) * similarity[:, 10:].sum(axis=1)
    return {"p_a": (guess / 2 + (1 - guess) * to_a / (to_a + to_b)).T}


def twenty_problem() -> Problem:
    rng, design, targets = np.random.default_rng(13), {"item": list(range(40))}, []
    shared = rng.dirichlet(np.ones(18))
    for fit in ("sse", "sse", "aad"):
        weights = rng.dirichlet(60 * shared + 0.1)[None]
        group = twenty(Experiment("task", design), weights, np.array([22.0]), np.array([0.55]), np.array([0.1]))
        targets.append(("p_a", fit, group["p_a"][0] + rng.normal(0, 0.05, 40)))
    return simulated(twenty, design, targets)


@model(measures=["error"], batch=10_000, runs=20)
def tapping(
    experiment: Experiment,
    seed: Integers,
    period: Annotated[Floats, Real(0.2, 1.2)],
    coupling: Annotated[Floats, Real(0, 1.6)],
    start: Unit,
    size: Annotated[Floats, Real(0.2, 2)],
    offset: Annotated[Floats, Real(-0.5, 0.5)],
) -> Predictions:
    """A noisy oscillator that is driven by beats of several tempos. It locks, slips or turns chaotic."""
    tempo, beat = (np.array(experiment.design[name])[:, None] for name in ("tempo", "beat"))
    phase = start + 0 * tempo
    for step in range(int(beat.max())):
        phase = np.where(
            step < beat, phase + tempo / period - coupling * np.sin(2 * np.pi * phase) / (2 * np.pi), phase
        )
    return {"error": (offset + size * np.sin(2 * np.pi * phase)).T + 2 * (uniforms(seed, len(beat)) - 0.5)}


def tapping_problem() -> Problem:
    tempo, beat = (grid.ravel() for grid in np.meshgrid([0.4, 0.55, 0.7, 0.9], np.arange(1, 9)))
    rng, design, targets = np.random.default_rng(14), {"tempo": tempo.tolist(), "beat": beat.tolist()}, []
    for truth in ([0.47, 0.7, 0.3, 1.0, 0.1], [0.475, 0.9, 0.35, 0.8, -0.05]):
        group = tapping(Experiment("task", design), rng.integers(2**31, size=8), *np.tile(truth, (8, 1)).T)
        targets.append(("error", "sse", group["error"].mean(axis=0)))
    return simulated(tapping, design, targets, rugged=True)


def fresh_problems() -> list[Problem]:
    return [five_four(prototype), five_four(chrest), curves_problem(), twenty_problem(), tapping_problem()]
