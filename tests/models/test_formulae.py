import tracemalloc

import numpy as np
import pytest
from models.five_four import AVERAGE, FIRST, TIME, run, task
from models.outside_studies import NOSOFSKY_1989, NOSOFSKY_1989_FIXED, nosofsky_1989
from numpy.testing import assert_allclose
from scipy.optimize import differential_evolution, minimize
from scipy.stats import binom

from cogfront_adapter import Experiment
from cogfront_models.additive_prototype import additive_prototype
from cogfront_models.context import context
from cogfront_models.gcm import gcm
from cogfront_models.prototype import prototype

EVEN = {"w": [0.25] * 4, "c": 4, "guess": 0, "ct": 1}


def test_context_gives_medin_and_schaffers_printed_predictions():
    cw = -np.log([1e-9, 0.20, 0.10, 0.40])
    p_a = run(context, task(), w=cw / cw.sum(), c=cw.sum(), guess=0, ct=1)["p_a"][0]
    assert np.round(p_a * 100).tolist() == [93, 99, 99, 73, 70, 35, 28, 1, 1, 81, 55, 95, 19, 24, 48, 10]


def sse(miss):
    return (miss**2).sum(axis=-1)


def aad(miss):
    return np.abs(miss).mean(axis=-1)


@pytest.mark.parametrize(
    ("model", "fit", "data", "optimum"),
    [
        (context, sse, FIRST, 0.04024),
        (context, sse, AVERAGE, 0.01225),
        (context, aad, FIRST, 0.03696),
        (context, aad, AVERAGE, 0.01922),
        (context, aad, TIME, 0.08444),
        (prototype, sse, FIRST, 0.13349),
        (prototype, sse, AVERAGE, 0.06892),
        (prototype, aad, FIRST, 0.06813),
        (prototype, aad, AVERAGE, 0.05187),
        (prototype, aad, TIME, 0.08444),
    ],
)
def test_known_optima(model, fit, data, optimum):
    experiment, measure = task(), "time" if data is TIME else "p_a"

    def score(x):
        w = np.diff(np.sort(x[:3], axis=0), axis=0, prepend=0, append=1).T
        return fit(model(experiment, w, 20 * x[3], x[4], 3 * x[5], [measure])[measure][:, : len(data)] - data)

    best = min(
        differential_evolution(
            score, [(0, 1)] * 6, seed=seed, tol=1e-6, polish=False, vectorized=True, updating="deferred"
        ).fun
        for seed in range(4)
    )
    assert best == pytest.approx(optimum, abs=1e-5)


def test_errors_by_hand():
    # Similarity across categories is 1/3, so 0.2 * 0.5 + 0.8 * 0.25 = 0.3 of answers are wrong, and 0.51 of blocks.
    settings = {"w": [1], "c": np.log(3), "guess": 0.2, "ct": 1.5}
    fixed = run(context, task(["1", "0", "1"], "AB-", blocks=3), **settings)
    assert_allclose(fixed["p_a"][0], [0.7, 0.3, 0.7])
    assert fixed["errors"][0].round(9).tolist() == [0.9, 0.9, None]
    assert fixed["time"][0].tolist() == [1.5] * 3
    stopping = run(context, task(["1", "0"], "AB", blocks=3, to_criterion=True), **settings)
    assert_allclose(stopping["errors"][0], 0.3 * (1 + 0.51 + 0.51**2))


def test_an_item_listed_twice_counts_twice():
    p_a = run(context, task(["1", "1", "0"], "AAB"), w=[1], c=np.log(3), guess=0, ct=1)["p_a"][0]
    assert_allclose(p_a, [6 / 7, 6 / 7, 2 / 5])


def test_prototypes_of_the_five_four_task_are_all_ones_and_all_zeros():
    experiment, w = task(), np.array([0.1, 0.2, 0.3, 0.4])
    matches = np.array([experiment.design[f"a{k}"] for k in range(4)]).T @ w
    assert_allclose(run(additive_prototype, experiment, w=w, guess=0.1, ct=1)["p_a"][0], 0.05 + 0.9 * matches)
    p_a = run(prototype, experiment, w=w, c=3, guess=0, ct=1)["p_a"][0]
    assert_allclose(p_a, 1 / (1 + np.exp(3 * (1 - 2 * matches))))


def test_attributes_that_do_not_separate_the_prototypes_give_even_odds():
    experiment = task(["10", "11", "10", "11", "00"], "AABB-")
    assert_allclose(run(prototype, experiment, w=[0.5, 0.5], c=9, guess=0, ct=1)["p_a"], 0.5)
    assert_allclose(run(additive_prototype, experiment, w=[1, 0], guess=0, ct=1)["p_a"], 0.5)


@pytest.mark.parametrize(("model", "extra"), [(context, {}), (prototype, {}), (gcm, {"scaling": 1, "bias": 0.5})])
def test_similarities_too_small_for_a_float(model, extra):
    p_a = run(model, task(["11", "00", "10"], "AB-"), w=[0.5, 0.5], c=1e5, guess=0, ct=1, **extra)["p_a"][0]
    assert p_a.tolist() == [1, 0, 0.5]


def test_a_large_design_is_computed_in_bounded_memory():
    rng = np.random.default_rng(0)
    x = rng.integers(2, size=(10_000, 20))
    experiment = task(x, "AB" * 100 + "-" * 9800)
    w, c = rng.dirichlet(np.ones(20), 8), rng.uniform(0, 20, 8)
    tracemalloc.start()
    p_a = context(experiment, w, c, np.zeros(8), np.ones(8), ["p_a"])["p_a"]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6  # all the differences at once would take 320 MB
    eta = np.exp(-c[7] * np.abs(x[:200] - x[-1]) @ w[7])
    assert p_a[7, -1] == pytest.approx(eta[::2].sum() / eta.sum())


def test_gcm_holds_the_context_model():
    general, special = run(gcm, task(), **EVEN, scaling=1, bias=0.5), run(context, task(), **EVEN)
    for measure in context.measures:
        assert np.ma.allclose(general[measure], special[measure])


def test_gcm_by_hand_with_exponents_that_differ_within_a_batch():
    experiment = Experiment(
        "e", {"item": [1, 2, 3], "x": [3, 6, 0], "y": [4.0, 8.0, 0.0], "category": ["A", "B", None]}
    )
    r, p, bias = np.array([[2, 1, 0.25], [1, 2, 0.5], [1, 1, 0], [1, 1, 1]]).T
    ones = np.ones(4)
    p_a = gcm(experiment, np.full((4, 2), 0.5), 0.1 * ones, r, p, 2 * ones, bias, 0 * ones, ones)["p_a"][:, 2]
    odds = np.array([np.exp(0.2 * (50**0.5 - 12.5**0.5)) / 3, np.exp(0.2 * (7**2 - 3.5**2))])
    assert_allclose(p_a, [*(odds / (1 + odds)), 0, 1])


@pytest.mark.parametrize("condition", NOSOFSKY_1989)
def test_gcm_reproduces_nosofsky_1989(outside, condition):
    experiment, data = nosofsky_1989(outside, condition)

    def deviance(x):
        values = NOSOFSKY_1989_FIXED | {"c": x[0], "w": [x[1], 1 - x[1]], "bias": x[2]}
        p_a = gcm(experiment, **{name: np.array([value], float) for name, value in values.items()})["p_a"][0]
        return -2 * binom.logpmf(data["count"], data["n"], p_a).sum()

    best = minimize(deviance, [1, 0.5, 0.5], bounds=[(0.1, 6), (0, 1), (0.1, 0.9)])
    published = NOSOFSKY_1989[condition]
    # The criss-cross optimum lies a little way from the printed values, which fit almost as well.
    assert_allclose(best.x, (1.66, 0.81, 0.45) if condition == "criss" else published, atol=0.012)
    assert 0 <= deviance(published) - best.fun < 0.5
