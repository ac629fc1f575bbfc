import numpy as np
import pytest
from in_process import criterion

from benchmarks.coverage import coverage
from cogfront.criteria.confirmation import Runs, confirm
from cogfront.criteria.scorer import Scorer


@pytest.mark.parametrize(("runs", "correlation"), [(20, 0), (20, 0.8), (300, 0.8)])
def test_the_truth_lies_within_two_standard_errors_about_95_percent_of_the_time(runs, correlation):
    covered = coverage(runs, correlation, misfit=0.4, trials=300)
    assert all(0.9 <= share <= 0.995 for share in covered.values()), covered


def test_errors_stay_honest_for_a_model_that_is_exactly_right():
    assert min(coverage(50, 0.3, misfit=0, trials=300).values()) >= 0.85


def test_the_upward_bias_of_sampling_noise_is_removed():
    rng, truth = np.random.default_rng(0), np.linspace(0.1, 0.9, 16)
    scorer = Scorer([criterion("sse", truth + 0.1)], ["y"], 0, 1)
    samples = 1.0 * (rng.random((400, 100, 16)) < truth)
    raw = np.square(samples.mean(axis=1) - truth - 0.1).sum(axis=1).mean()
    confirmed = np.mean(
        [confirm(scorer, [Runs(one, np.ones(100, bool))], 100, i).scores for i, one in enumerate(samples)]
    )
    assert raw > 0.18
    assert confirmed == pytest.approx(0.16, abs=0.005)


def test_a_constant_prediction_has_its_exact_score_and_no_error():
    scorer = Scorer([criterion("aad", [0.3, 0.4], "aad")], ["y"], 0, 1)
    result = confirm(scorer, [Runs(np.full((37, 2), 0.1), np.ones(37, bool))], 37, 0)
    assert (result.scores[0], result.errors[0]) == ((abs(0.1 - 0.3) + abs(0.1 - 0.4)) / 2, 0)
