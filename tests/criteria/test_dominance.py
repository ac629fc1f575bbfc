import numpy as np
import pytest

from cogfront.criteria.dominance import best_compromise, front_rows, nondominated


def by_definition(scores):
    valid = [row for row in scores if not np.isnan(row).any()]
    return [
        not np.isnan(row).any() and not any((other <= row).all() and (other < row).any() for other in valid)
        for row in scores
    ]


@pytest.mark.parametrize("criteria", [1, 2, 3, 4, 5, 9, 60, 250])
def test_fronts_match_the_definition_with_ties_and_gaps(criteria):
    rng = np.random.default_rng(criteria)
    for _ in range(40):
        rows = rng.integers(0, 40)
        scores = rng.integers(-2, 2, (rows, criteria)) + rng.integers(0, 6, (rows, 1)) * 1.0
        scores[rng.random(scores.shape) < 0.2 / criteria] = np.inf
        scores[rng.random(scores.shape) < 0.1 / criteria] = np.nan
        scores = np.vstack([scores, scores[:3]])
        assert nondominated(scores).tolist() == by_definition(scores)


def test_a_thinned_front_keeps_each_optimum_and_the_best_sum_and_stays_spread():
    points = np.abs(np.random.default_rng(0).normal(size=(3000, 3)))
    scores = 1 - points / np.linalg.norm(points, axis=1, keepdims=True)
    kept = front_rows(scores, 400)
    assert len(kept) == 200
    assert {*scores.argmin(axis=0), scores.sum(axis=1).argmin()} <= set(kept)
    assert np.linalg.norm(scores[:, None] - scores[kept], axis=2).min(axis=1).max() < 0.15


def test_genotypes_that_score_alike_appear_once():
    assert front_rows(np.array([[1.0, 2], [1, 2], [2, 1]]), 400).tolist() == [0, 2]


def test_the_compromise_depends_neither_on_units_nor_on_where_the_front_is_crowded():
    front = np.array([[1.0, 40], [2, 20], [4, 10]])
    crowd = np.linspace([1.01, 39.9], [1.1, 39], 50)
    assert {best_compromise(scores) for scores in (front, front * [1000, 1], np.vstack([front, crowd]))} == {1}
