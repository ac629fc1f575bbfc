from typing import Annotated

import numpy as np
import pytest
from in_process import Unit, X, criterion, curve, fit, noisy_batch, run, study_of

from benchmarks.search import one_criterion
from benchmarks.search.inline import run_inline
from benchmarks.search.problem import five_four
from benchmarks.search.tuning_problems import rhythms_problem
from cogfront.aggregator.standing import MOST_MEMBERS
from cogfront.search.auto.gaussian_process import GaussianProcess, Tuning
from cogfront.search.optimizer import Optimizer
from cogfront_adapter import Choice, Integer, Real, Simplex, model
from cogfront_models.context import context
from cogfront_models.prototype import prototype

# Found by differential evolution, in the order of the five-four study's criteria.
KNOWN_OPTIMA = [
    (context, [0.04024, 0.01225, 0.03696, 0.01922, 0.08444]),
    (prototype, [0.13349, 0.06892, 0.06813, 0.05187, 0.08444]),
]


@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize(("theory", "optima"), KNOWN_OPTIMA)
def test_one_default_run_finds_every_known_optimum_and_stops(theory, optima, seed):
    found = run_inline(five_four(theory).study(seed), theory).findings
    assert found.front.scores.min(axis=0) == pytest.approx(optima, rel=0.01)
    assert found.converged and found.standing.evaluations < 1000


def test_one_criterion_takes_at_most_60_evaluations_on_every_seed():
    assert max(map(one_criterion.auto, range(10))) <= 60


def test_every_kind_of_parameter_is_recovered(tmp_path):
    @model(measures=["y"])
    def mixed(
        rate: Annotated[float, Real(0.001, 10, log=True)],
        step: Annotated[float, Real(0, 1, step=0.05)],
        span: Annotated[int, Integer(1, 7)],
        shape: Annotated[str, Choice(["flat", "line", "square"])],
        w: Annotated[np.ndarray, Simplex(3)],
    ):
        return {"y": [np.log10(rate), step, span / 7, ["flat", "line", "square"].index(shape) % 2, w[0], w[1]]}

    theory = fit(tmp_path, mixed, [criterion("sse", [-2, 0.35, 3 / 7, 1, 0.7, 0])], budget=200)
    assert theory.front.genotypes[0] == pytest.approx([0.01, 0.35, 3, 1, 0.7, 0, 0.3], abs=0.003)


def test_a_small_space_is_enumerated_once_whatever_the_budget(tmp_path):
    grid = {"parameters": {"a": {"step": 0.1}, "b": {"step": 0.25}}}
    theory = fit(tmp_path, curve, [criterion("sse", 0.3 + 0.5 * X**2)], grid, budget=1000)
    assert theory.standing.evaluations == 55 and theory.converged
    assert theory.front.genotypes.tolist() == [[0.3, 0.5]]


def test_a_small_noisy_space_that_was_run_thoroughly_has_converged(tmp_path):
    two = {"parameters": {"a": {"choices": [0.3, 0.6]}, "b": 0.5}}
    theory = fit(tmp_path, noisy_batch, [criterion("sse", 0.3 + 0.5 * X**2)], two, budget=40)
    assert theory.converged and theory.front.genotypes.tolist() == [[0.3, 0.5]]


def test_the_search_learns_to_avoid_a_failing_region_and_reaches_its_edge(tmp_path):
    @model(measures=["y"])
    def fragile(a: Unit, b: Unit):
        return {"y": [a, b if a + b < 0.6 else np.nan]}

    theory = fit(tmp_path, fragile, [criterion("sse", [0.5, 0.5])], budget=300)
    assert theory.front.scores[0, 0] == pytest.approx(0.08, rel=0.05)
    assert sum(theory.standing.failures.values()) < 0.7 * 300  # it would be 82% by chance


def test_flat_and_stepped_responses(tmp_path):
    @model(measures=["y"])
    def stairs(a: Unit, b: Unit, inert: Unit):
        return {"y": [np.floor(20 * a), np.floor(20 * b), 1]}

    theory = fit(tmp_path, stairs, [criterion("aad", [13, 2, 1], "aad")])
    assert theory.front.scores.tolist() == [[0]] and theory.converged


def test_a_concave_front_is_covered(tmp_path):
    @model(measures=["y", "z"])
    def arc(a: Unit, b: Unit, c: Unit):
        radius = 1 + (b - 0.3) ** 2 + (c - 0.6) ** 2
        return {"y": [radius * np.cos(a * np.pi / 2)], "z": [radius * np.sin(a * np.pi / 2)]}

    scores = fit(tmp_path, arc, [criterion(m, [0], "aad", m) for m in "yz"], budget=300).front.scores
    on_the_arc = scores[np.linalg.norm(scores, axis=1) < 1.01]
    assert (
        np.diff(np.sort(np.arctan2(*on_the_arc.T)), prepend=0, append=np.pi / 2).max() < 0.3
    )  # weighted sums alone leave 1.57


def test_thirty_parameters_sixty_criteria_and_thousands_of_rows(tmp_path):
    rng = np.random.default_rng(0)
    basis = rng.normal(size=(30, 2000))

    @model(measures=["y"], batch=100)
    def wide(w: Annotated[np.ndarray, Simplex(30)]):
        return {"y": np.tanh(w @ basis)}

    data = [np.tanh(truth @ basis) for truth in rng.dirichlet(np.ones(30), 60)]
    theory = fit(tmp_path, wide, [criterion(f"c{k}", values) for k, values in enumerate(data)], budget=300)
    chance = np.square(np.array(data) - np.tanh(basis.mean(axis=0))).sum(axis=1)
    assert (theory.front.scores.min(axis=0) < 0.25 * chance).all()


def test_a_rugged_landscape_is_solved_and_the_front_stays_bounded():
    problem = rhythms_problem()
    front = run_inline(problem.study(1, 8000), problem.model).findings.front
    frequencies = np.sort(front.genotypes[front.scores[:, 0].argmin(), [0, 3]])
    assert frequencies == pytest.approx([4.2, 9.7], abs=0.1)
    assert len(front) <= MOST_MEMBERS


def test_a_high_parallel_keeps_several_rounds_open(tmp_path):
    told = []
    run(tmp_path, study_of({"only": {}}, budget=600, parallel=64), {"only": curve}, on_step=told.append)
    sizes = [one.batches[0].genotypes.shape[0] for one in Optimizer().step(told[0]).rounds]
    assert len(sizes) == 4 and sum(sizes) >= 64


def test_confirmed_scores_hold_up(tmp_path):
    target, misses = 0.25 + 0.5 * X, []
    for seed in range(12):
        front = fit(tmp_path / str(seed), noisy_batch, [criterion("sse", target)], seed=seed, budget=60).front
        a, b = front.genotypes[0]
        misses.append((front.scores[0, 0] - np.square(a + b * X**2 - target).sum()) / front.errors[0, 0])
    assert abs(np.mean(misses)) < 0.7 and np.mean(np.abs(misses) < 2) > 0.8


def test_the_regression_has_the_slopes_that_it_claims():
    rng = np.random.default_rng(0)
    points = rng.random((60, 3))
    process, tuning = GaussianProcess(points, np.sin(3 * points @ rng.normal(size=(3, 4))), None), Tuning.usual(3)
    tuning.values[3:6] = [1.5, -2, 0.3]
    process.fit(tuning, 0)
    at = rng.random((5, 3))
    numerical = [(process.predict(at + 1e-6 * e) - process.predict(at - 1e-6 * e)) / 2e-6 for e in np.eye(3)]
    np.testing.assert_allclose(process.predict_with_slopes(at)[1], np.stack(numerical, axis=1), atol=1e-5)
