import numpy as np
import pytest
from in_process import criterion
from scipy import stats

from cogfront.criteria import yardsticks
from cogfront.criteria.criterion import FITS
from cogfront.criteria.fit import penalise
from cogfront.criteria.scorer import Scorer
from cogfront.study.file import load_study
from cogfront_adapter.summary import Summary, summarise

HUMAN, MODEL = np.array([0.2, 0.5, 0.9, 0.4]), np.array([0.3, 0.45, 0.7, 0.6])
SD, N = np.array([0.1, 0.2, 0.15, 0.3]), np.array([10.0, 20, 10, 5])


def score(fit, mean=MODEL, runs=1, spread=0, **data):
    one = criterion("c", HUMAN, fit, **{key: list(value) for key, value in data.items()})
    return FITS[fit].score(Summary(np.array([mean]), np.full((1, 4), runs), np.full((1, 4), spread)), one.human)[0]


def test_distances_by_hand():
    assert score("sse") == pytest.approx(0.01 + 0.0025 + 0.04 + 0.04)
    assert score("aad") == pytest.approx(0.55 / 4)
    assert score("rmse") == pytest.approx((0.0925 / 4) ** 0.5)
    assert score("scaled", sd=SD) == pytest.approx((1 + 0.25**2 + (4 / 3) ** 2 + (2 / 3) ** 2) / 4)


def test_correlation_is_scipys_and_a_flat_prediction_has_none():
    assert score("1-r") == pytest.approx(1 - stats.pearsonr(MODEL, HUMAN).statistic)
    assert score("1-r", mean=[0.1, 0.1, 0.1 + 2e-17, 0.1]) == pytest.approx(1)


def test_t_sum_is_welchs_and_one_run_gives_the_one_sample_t():
    welch = stats.ttest_ind_from_stats(MODEL, 0.25, 3, HUMAN, SD, N, equal_var=False).statistic
    assert score("t-sum", runs=3, spread=0.25, sd=SD, n=N) == pytest.approx(np.abs(welch).sum())
    assert score("t-sum", sd=SD, n=N) == pytest.approx((np.abs(MODEL - HUMAN) / (SD / np.sqrt(N))).sum())


def test_noise_helps_the_t_sum_but_not_the_scaled_fit():
    assert score("t-sum", runs=3, spread=5, sd=SD, n=N) < score("t-sum", runs=3, spread=0.1, sd=SD, n=N)
    assert score("scaled", runs=3, spread=5, sd=SD) == score("scaled", runs=3, spread=0.1, sd=SD)


def test_a_row_where_the_participants_agree_takes_the_smallest_spread():
    assert score("t-sum", sd=[0.1, 0, 0.15, 0.3], n=N) == score("t-sum", sd=[0.1, 0.1, 0.15, 0.3], n=N)
    with pytest.raises(ValueError, match="0 throughout"):
        score("scaled", sd=[0, 0, 0, 0])


def test_likelihoods_are_scipys():
    assert score("binomial", n=N) == pytest.approx(-stats.binom.logpmf(np.round(HUMAN * N), N, MODEL).sum())
    assert score("gaussian", sd=SD, n=N) == pytest.approx(-stats.norm.logpdf(HUMAN, MODEL, SD / np.sqrt(N)).sum())
    assert score("gaussian") == pytest.approx(-stats.norm.logpdf(HUMAN, MODEL, score("rmse")).sum())


@pytest.mark.parametrize("power", [1, 2])
def test_failures_divide_a_distance_and_never_improve_any_score(power):
    assert penalise(np.array([3.0]), np.array([0.5]), power) == pytest.approx(3 * 2**power)
    rng = np.random.default_rng(0)
    scores = rng.normal(0, 10, 1000)
    assert (penalise(scores, rng.uniform(0.01, 0.99, 1000), power) > scores).all()
    assert (penalise(scores, np.ones(1000), power) == scores).all()


def test_a_missing_measure_is_infinitely_bad_and_a_missing_value_is_no_score():
    scorer = Scorer([criterion("y", HUMAN), criterion("z", HUMAN, measure="z")], ["y"], 0, 1)
    scores = scorer.score(summarise(np.array([[MODEL], [[0.2, np.nan, 0.9, 0.4]]])), np.ones((2, 1)))
    np.testing.assert_allclose(scores, [[0.0925, np.inf], [np.nan, np.inf]])


def test_summaries_are_numpys_and_do_not_depend_on_what_is_summarised_with_them():
    rng = np.random.default_rng(1)
    values = np.where(rng.random((5, 300, 7)) < 0.2, np.nan, rng.normal(1e6, 1, (5, 300, 7)))
    whole = summarise(values)
    np.testing.assert_allclose(whole.mean, np.nanmean(values, axis=1), rtol=1e-14)
    np.testing.assert_allclose(whole.spread, np.nanstd(values, axis=1, ddof=1), rtol=1e-9)
    for part, alone in zip(whole, summarise(values[2:3, :, 4:5]), strict=True):
        assert part[2, 4] == alone[0, 0]
    assert summarise(np.full((1, 7, 1), 0.1)).mean[0, 0] == 0.1


def test_yardsticks():
    assert yardsticks.baseline(load_study("five-four").criteria[-1]) == pytest.approx(0.0844, abs=5e-5)
    assert yardsticks.noise_ceiling(criterion("c", HUMAN)) is None
    known = criterion("c", HUMAN, sd=list(SD), n=list(N))
    assert yardsticks.noise_ceiling(known) == pytest.approx((SD**2 / N).sum(), rel=0.02)
