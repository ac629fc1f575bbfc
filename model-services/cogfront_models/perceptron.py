"""A single-unit perceptron, as in section 4.1.3 of Lane & Gobet.

    answer A if Σ_k w_k x_k > θ
    Δw_k = η x_k (target − output), on each trial with probability ρ

Every answer takes `ct` seconds.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from cogfront_adapter import Experiment, Predictions, Real, model
from cogfront_models.category_task import MEASURES, binary_task
from cogfront_models.ranges import Proportion, Seconds
from cogfront_models.reading import Floats, Integers, is_number, setting
from cogfront_models.simulation import BATCH, Bits, below, compiled, draw, floats, inlined, stream_of, uniform

# Learners are trained side by side, with the innermost loops over learners, so that those become vector instructions.
_SIDE_BY_SIDE = 128
_WORD = 64

Words = NDArray[np.uint64]


@lru_cache(maxsize=256)
def _prepare(experiment: Experiment) -> tuple[Words, float, float]:
    """Each row's category and then its attributes, as bits by [word, row]; and the range of the initial weights."""
    task = binary_task(experiment)
    bits = np.column_stack([task.category > 0, task.items > 0])
    bits = np.pad(bits, [(0, 0), (0, -bits.shape[1] % _WORD)])
    words = np.ascontiguousarray(np.packbits(bits, axis=1, bitorder="little").view("<u8").T, np.uint64)
    low, high = setting(experiment, "initial_weights", (-0.5, 0.5), _is_range, "[lowest, highest], such as [-0.5, 0.5]")
    return words, float(low), float(high)


def _is_range(value: Any) -> bool:
    return isinstance(value, list) and len(value) == 2 and all(map(is_number, value)) and value[0] <= value[1]


@model(measures=MEASURES, version="1", batch=BATCH, check=_prepare)
def perceptron(
    experiment: Experiment,
    seed: Integers,
    theta: Annotated[Floats, Real(0, 4)],
    eta: Annotated[Floats, Real(0, 1, limits=(0, np.inf))],
    rho: Proportion,
    ct: Seconds,
    measures: Sequence[str] = MEASURES,
) -> Predictions:
    task = binary_task(experiment)
    predictions = {"time": task.for_every_row(ct)}
    if "p_a" in measures or "errors" in measures:
        words, low, high = _prepare(experiment)
        p_a = np.empty((len(seed), experiment.rows if "p_a" in measures else 0))
        errors = np.zeros((len(seed), experiment.rows if "errors" in measures else 0))
        training = (task.trained, task.blocks, task.shuffled)
        theta, eta, rho = floats(theta, eta, rho)
        for start in range(0, len(seed), _SIDE_BY_SIDE):
            some = slice(start, start + _SIDE_BY_SIDE)
            w = np.empty((task.items.shape[1], len(seed[some])))
            _train(w, low, high, words, *training, seed[some], theta[some], eta[some], rho[some], errors[some])
            _answer(w, task.items, theta[some], p_a[some])
        predictions["p_a"] = p_a
        if "errors" in measures:
            predictions["errors"] = task.only_trained(errors)
    return predictions


@inlined
def _is_set(word: Bits, bit: int) -> bool:
    return bool(word & (Bits(1) << Bits(bit % _WORD)))


@compiled
def _train(
    w: Floats,
    low: float,
    high: float,
    words: Words,
    trained: Integers,
    blocks: int,
    shuffled: bool,
    seed: Integers,
    theta: Floats,
    eta: Floats,
    rho: Floats,
    errors: Floats,
) -> None:
    """Fill in `w` by [attribute, learner], and `errors` by [learner, row] if it has columns."""
    attributes, learners = w.shape
    stream = np.empty(learners, Bits)
    order = np.empty((len(trained), learners), np.uint32)
    for n in range(learners):
        stream[n] = stream_of(seed[n])
    for trial in range(len(trained)):
        order[trial] = trained[trial]
    for k in range(attributes):
        for n in range(learners):
            w[k, n] = low + (high - low) * uniform(draw(stream[n], k))

    shown = np.empty((len(words), learners), Bits)
    place = np.empty(learners, Bits)
    net, step, wrong = np.empty(learners), np.empty(learners), np.empty(learners)
    for block in range(blocks):
        mistakes = np.zeros(learners)
        for trial in range(len(trained)):
            left = len(trained) - trial if shuffled else 1
            for n in range(learners):
                bits = draw(stream[n], attributes + block * len(trained) + trial)
                place[n] = Bits(trial) + below(bits, left)
                step[n] = eta[n] * (uniform(bits) < rho[n])
                net[n] = 0
            for n in range(learners):  # a step of a Fisher-Yates shuffle
                row = order[place[n], n]
                order[place[n], n] = order[trial, n]
                order[trial, n] = row
                shown[0, n] = words[0, row]
            for word in range(1, len(words)):
                for n in range(learners):
                    shown[word, n] = words[word, order[trial, n]]

            for k in range(attributes):
                for n in range(learners):
                    net[n] += w[k, n] * _is_set(shown[(k + 1) // _WORD, n], k + 1)
            for n in range(learners):
                target, output = 1.0 * _is_set(shown[0, n], 0), 1.0 * (net[n] > theta[n])
                step[n] *= target - output
                wrong[n] = abs(target - output)
                mistakes[n] += wrong[n]
            for k in range(attributes):
                for n in range(learners):
                    w[k, n] += step[n] * _is_set(shown[(k + 1) // _WORD, n], k + 1)
            if errors.size:
                for n in range(learners):
                    errors[n, order[trial, n]] += wrong[n]
        # Only errors change the weights, so after a perfect block it makes no odds whether training goes on.
        if not mistakes.any():
            break


@compiled
def _answer(w: Floats, items: Floats, theta: Floats, p_a: Floats) -> None:
    attributes, learners = w.shape
    net = np.empty(learners)
    for row in range(p_a.shape[1]):
        net[:] = 0
        for k in range(attributes):
            if items[row, k]:
                for n in range(learners):
                    net[n] += w[k, n]
        for n in range(learners):
            p_a[n, row] = net[n] > theta[n]
