"""ALCOVE (Kruschke 1992), with a node for each training stimulus, city-block distance and a humble teacher.

    h_j   = exp(−c Σ_i α_i |node_ji − x_i|)
    o_k   = Σ_j w_kj h_j
    P(K)  = exp(φ o_K) / Σ_k exp(φ o_k)
    t_k   = max(1, o_k) for the right category, min(−1, o_k) for the other
    Δw_kj = weight_rate (t_k − o_k) h_j
    Δα_i  = −attention_rate Σ_j [Σ_k (t_k − o_k) w_kj] h_j c |node_ji − x_i|, with α kept at 0 or above

Weights start at 0, so B's are always the negative of A's, and only A's are stored.
"""

from typing import Annotated

import numpy as np

from cogfront_adapter import Experiment, Predictions, Real, model
from cogfront_models.category_task import A
from cogfront_models.learning_curves import Problem, problems
from cogfront_models.reading import Floats, Integers
from cogfront_models.simulation import compiled, draw, floats, inlined, next_item, stream_of

_FROM_ZERO = (0, np.inf)


@model(measures=["error"], version="1", batch=1000, check=problems)
def alcove(
    experiment: Experiment,
    seed: Integers,
    c: Annotated[Floats, Real(0, 20, limits=_FROM_ZERO)],
    phi: Annotated[Floats, Real(0, 10, limits=_FROM_ZERO)],
    attention_rate: Annotated[Floats, Real(0.001, 2, log=True, limits=_FROM_ZERO)],
    weight_rate: Annotated[Floats, Real(0.001, 1, log=True, limits=_FROM_ZERO)],
) -> Predictions:
    c, phi, attention_rate, weight_rate = floats(c, phi, attention_rate, weight_rate)
    error = np.empty((len(seed), experiment.rows))
    for index, problem in enumerate(problems(experiment)):
        curves = np.zeros((len(seed), problem.block_of_row.max() + 1))
        _train(problem, index, _gaps(problem.stimuli), seed, c, phi, attention_rate, weight_rate, curves)
        error[:, problem.rows] = curves[:, problem.block_of_row]
    return {"error": error}


def _gaps(stimuli: Floats) -> Floats:
    """The gap between each attribute's two values, or nothing if one has more."""
    low, high = stimuli.min(axis=0), stimuli.max(axis=0)
    return np.asarray(high - low if np.all((stimuli == low) | (stimuli == high)) else [], float)


@inlined
def _activate(h: Floats, nodes: Floats, shown: int, c: float, alpha: Floats, gaps: Floats) -> None:
    if len(gaps):  # one exponential for each attribute, in place of one for each node
        for j in range(len(h)):
            h[j] = 1
        for i in range(len(alpha)):
            mismatch = np.exp(-c * alpha[i] * gaps[i])
            for j in range(len(h)):
                h[j] *= 1.0 if nodes[j, i] == nodes[shown, i] else mismatch
    else:
        for j in range(len(h)):
            distance = 0.0
            for i in range(len(alpha)):
                distance += alpha[i] * abs(nodes[j, i] - nodes[shown, i])
            h[j] = np.exp(-c * distance)


@compiled
def _train(
    problem: Problem,
    index: int,
    gaps: Floats,
    seed: Integers,
    c: Floats,
    phi: Floats,
    attention_rate: Floats,
    weight_rate: Floats,
    curves: Floats,
) -> None:
    """Fill in `curves` by [run, block] with the mean probability of an error."""
    nodes, in_pass = problem.stimuli, len(problem.shown)
    trials = problem.repeats * in_pass
    h, w, alpha = np.empty(len(nodes)), np.empty(len(nodes)), np.empty(nodes.shape[1])
    for run in range(len(seed)):
        stream = draw(stream_of(seed[run]), index)
        order = np.arange(trials) % in_pass
        w[:], alpha[:] = 0, 1 / len(alpha)
        for block in range(curves.shape[1]):
            span = in_pass if block < problem.split_blocks else trials
            for start in range(0, trials, span):
                stretch = order[start : start + span]
                for trial in range(span):
                    entry = next_item(stretch, trial, draw(stream, block * trials + start + trial), problem.shuffled)
                    shown, side = problem.shown[entry], 1.0 if problem.category[entry] == A else -1.0
                    _activate(h, nodes, shown, c[run], alpha, gaps)
                    right = 0.0  # the right category's output
                    for j in range(len(h)):
                        right += side * w[j] * h[j]
                    curves[run, block] += 1 / (1 + np.exp(2 * phi[run] * right))
                    if right >= 1:
                        continue
                    miss = side * (1 - right)  # t_A − o_A
                    for i in range(len(alpha)):
                        slope = 0.0
                        for j in range(len(h)):
                            slope += w[j] * h[j] * abs(nodes[j, i] - nodes[shown, i])
                        alpha[i] = max(alpha[i] - attention_rate[run] * 2 * miss * c[run] * slope, 0.0)
                    for j in range(len(h)):
                        w[j] += weight_rate[run] * miss * h[j]
            curves[run, block] /= trials
