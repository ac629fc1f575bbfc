import random

import numba
import numpy as np
import pytest
from models.five_four import CATEGORIES, ITEMS, run, task
from models.outside_studies import read_rows
from models.plain_peers import numpy_perceptron, python_chrest
from numba.core.caching import CacheImpl
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import chisquare

from cogfront_models.chrest import chrest, lesson_of, train
from cogfront_models.perceptron import perceptron
from cogfront_models.simulation import compiled, draw, next_item, stream_of

PATTERNS = [tuple(map(int, item)) for item in ITEMS]


def outcome(lesson):
    learner = train(lesson, np.array([0]), np.array([1.0]))
    return "".join("B-A"[int(2 * p)] for p in learner.p_a[0]), learner.nodes[0], learner.clock_ms[0]


@pytest.mark.parametrize(
    ("encoding", "blocks", "expected"),
    [("plain", 5, ("AAAAABBBBAA-B-B-", 12, 314_000)), ("tagged", 6, ("AAAAABBBB--A----", 21, 364_000))],
)
def test_chrest_matches_the_java_original_once_stable(encoding, blocks, expected):
    def after(blocks):
        return outcome(lesson_of(task(encoding=encoding, order="fixed", blocks=blocks)))

    assert after(blocks) == expected
    assert after(blocks - 1)[:2] != expected[:2] == after(32)[:2]


def test_chrest_matches_all_reference_runs(outside):
    references = read_rows(outside / "chrest_reference_runs.csv")
    assert len(references) == 120
    for row in references:
        lesson = lesson_of(task(encoding=row["encoding"], order="fixed", blocks=1))
        lesson = lesson._replace(trained=np.array([int(digit) - 1 for digit in row["trial_order"]]))
        assert outcome(lesson) == (row["responses_E1_to_E16"], int(row["visual_nodes"]), int(row["clock_ms"]))


@pytest.mark.parametrize("attributes", [1, 2, 3, 7, 70])
def test_chrest_matches_plain_python_on_random_designs(attributes):
    rng = np.random.default_rng(attributes)
    for blocks in (1, 3, 8, 40):
        patterns, labels = list(map(tuple, rng.integers(2, size=(30, attributes)).tolist())), "ABB" * 7
        got = run(chrest, task(patterns, labels + "-" * 9, order="fixed", blocks=blocks), rho=1, r=2, t=0.5)
        p_a, depth = python_chrest(patterns, labels, 1, blocks, random.Random(0), shuffled=False)
        assert got["p_a"][0].tolist() == p_a
        assert got["time"][0].tolist() == [2 + 0.5 * links for links in depth]


def assert_same_means(ours, theirs):
    error = np.sqrt(ours.var(axis=0) / len(ours) + theirs.var(axis=0) / len(theirs))
    assert np.all(np.abs(ours.mean(axis=0) - theirs.mean(axis=0)) <= 4 * error)


def test_chrest_matches_plain_python_when_learning_is_uncertain():
    rng = random.Random(0)
    theirs = np.array([python_chrest(PATTERNS, CATEGORIES[:9], 0.4, 6, rng) for _ in range(2000)])
    ours = run(chrest, task(blocks=6), range(10_000), rho=0.4, r=0, t=1)
    assert_same_means(ours["p_a"], theirs[:, 0])
    assert_same_means(ours["time"], theirs[:, 1])


def test_chrest_errors_by_hand():
    # Each item takes five trials: its node, its image, the label's node, the label's image, and the link.
    experiment = task(["1", "0"], "AB", blocks=20, no_answer="error")
    assert run(chrest, experiment, rho=1, r=1, t=1)["errors"].tolist() == [[5, 5]]


def test_chrest_that_never_learns_guesses_until_a_lucky_block():
    def mean_errors(**settings):
        got = run(chrest, task(["1", "0"], "AB", blocks=3, **settings), range(10_000), rho=0, r=1, t=1)
        assert np.all(got["p_a"] == 0.5)
        return got["errors"].mean(axis=0)

    assert_allclose(mean_errors(), 1.5, atol=0.03)
    assert_allclose(mean_errors(to_criterion=True), 0.5 * (1 + 0.75 + 0.75**2), atol=0.03)


@pytest.mark.parametrize("padding", ["", "0" * 62, "0" * 130])
def test_perceptron_by_hand(padding):
    # The weights after each error: (.5, .5), (1, 1). A net input equal to the threshold answers B.
    items = [padding + item for item in ("11", "01", "10", "00")]
    experiment = task(items, "AB--", order="fixed", initial_weights=[0, 0], blocks=9)
    got = run(perceptron, experiment, theta=1, eta=0.5, rho=1, ct=2)
    assert got["errors"].tolist() == [[2, 0, None, None]]
    assert got["p_a"].tolist() == [[1, 0, 0, 0]]
    got = run(perceptron, experiment, theta=0.25, eta=0.5, rho=1, ct=2)  # (.5, .5), (.5, 0)
    assert got["errors"].tolist() == [[1, 1, None, None]]
    assert got["p_a"].tolist() == [[1, 0, 1, 0]]
    assert got["time"].tolist() == [[2] * 4]


def test_perceptron_matches_plain_numpy():
    theta, eta, rho = np.outer([0.8, 0.3, 0.4], np.ones(20_000))
    targets = np.array([1.0] * 5 + [0.0] * 4)
    theirs = numpy_perceptron(np.array(PATTERNS, float), targets, theta, eta, rho, 4, np.random.default_rng(0))
    assert_same_means(run(perceptron, task(blocks=4), range(20_000), theta=0.8, eta=0.3, rho=0.4, ct=1)["p_a"], theirs)


@pytest.mark.parametrize("model", [perceptron, chrest])
@pytest.mark.parametrize("to_criterion", [False, True])
def test_a_run_depends_on_neither_its_batch_nor_the_measures_wanted(model, to_criterion):
    rng, experiment = np.random.default_rng(0), task(to_criterion=to_criterion)
    arguments = {name: rng.random(300) for name in model.parameters} | {"seed": rng.integers(2**31, size=300)}
    together = model(experiment, **arguments)
    for index in range(0, 300, 13):
        alone = {name: values[index : index + 1] for name, values in arguments.items()}
        for measure in model.measures:
            assert_array_equal(model(experiment, **alone, measures=[measure])[measure][0], together[measure][index])


def test_neighbouring_seeds_give_every_order_equally_often():
    @numba.njit
    def shuffles(count):
        orders = np.empty((count, 4), np.int64)
        for seed in range(count):
            order = np.arange(4)
            for trial in range(4):
                orders[seed, trial] = next_item(order, trial, draw(stream_of(seed), trial), True)
        return orders

    counts = np.unique(shuffles(24_000), axis=0, return_counts=True)[1]
    assert len(counts) == 24
    assert chisquare(counts).pvalue > 0.001


def test_compiling_works_with_nowhere_to_cache(monkeypatch):
    def double(x):
        return 2 * x

    monkeypatch.setattr(CacheImpl, "_locator_classes", [])
    with pytest.raises(RuntimeError, match="cannot cache"):
        numba.njit(double, cache=True)
    assert compiled(double)(2) == 4
