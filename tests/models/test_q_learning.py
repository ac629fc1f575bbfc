import numpy as np
import pytest
from models.five_four import run
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize
from scipy.special import expit
from scipy.stats import bernoulli

from cogfront_adapter import Experiment, Failed
from cogfront_adapter.errors import Refused
from cogfront_models.q_learning import q_learning

PARAMETERS = {"alpha": 0.5, "beta": 4}


def bandit(choice, reward, settings=None, inputs=("choice", "reward"), **columns):
    design = {"trial": list(range(len(choice))), "choice": choice, "reward": reward, **columns}
    return Experiment("bandit", design, ("trial",), settings or {}, inputs=inputs)


def test_by_hand_with_a_missed_trial_and_one_without_feedback():
    got = run(q_learning, bandit([1, 0, None, 1, 1, 0], [1, 0, None, None, 0, 1]), **PARAMETERS)
    assert_allclose(got["p_choice"][0], expit(4 * np.array([0, 0.25, 0.5, 0.5, 0.5, 0.125])))


@pytest.mark.parametrize(("column", "settings"), [("participant", {}), ("pair", {"learn_within": ["pair"]})])
def test_interleaved_bandits_are_learnt_apart(column, settings):
    experiment = bandit([1, 0, 1, 1], [1, 1, 0, 0], settings, **{column: ["x", "y", "x", "y"]})
    assert_allclose(run(q_learning, experiment, **PARAMETERS)["p_choice"][0], expit([0, 0, 1, -1]))


def test_no_measure_looks_at_its_own_or_later_rows():
    cells = np.random.default_rng(0).integers(2, size=(2, 20))
    before = run(q_learning, bandit(*cells.tolist()), **PARAMETERS)
    cells[:, 10:] ^= 1
    after = run(q_learning, bandit(*cells.tolist()), [1], **PARAMETERS)
    for measure in q_learning.measures:
        assert_array_equal(before[measure][0, :11], after[measure][0, :11])
        assert before[measure][0, 11] != after[measure][0, 11]
    assert not q_learning.stochastic


def test_parameters_are_recovered_from_simulated_choices():
    chance = np.tile(np.repeat([0.8, 0.2], 50), 50)
    blank = bandit([None] * 5000, [None] * 5000, p_reward_0=(1 - chance).tolist(), p_reward_1=chance.tolist())
    acted = run(q_learning, blank, [3, 4, 3], simulate=True, alpha=0.3, beta=5)
    assert acted["choice"][0].tolist() == acted["choice"][2].tolist() != acted["choice"][1].tolist()
    choice, reward = acted["choice"][0].data, acted["reward"][0].data
    assert reward[(choice == 1) == (chance > 0.5)].mean() == pytest.approx(0.8, abs=0.03)
    experiment = bandit(choice.tolist(), reward.tolist())
    assert_allclose(run(q_learning, experiment, alpha=0.3, beta=5)["p_choice"][0], acted["p_choice"][0])

    def misfit(x):
        p = q_learning(experiment, np.array([0]), x[:1], x[1:], np.array([0.5]))["p_choice"][0]
        return -bernoulli.logpmf(choice, p).sum()

    assert_allclose(minimize(misfit, [0.6, 1], bounds=[(0, 1), (0, 20)]).x, [0.3, 5], rtol=0.1)


def test_simulating_needs_the_chances_of_a_reward():
    with pytest.raises(Failed, match="p_reward_0 and p_reward_1"):
        q_learning(bandit([1], [1]), np.array([0]), *np.ones((3, 1)), simulate=True)


@pytest.mark.parametrize(
    ("experiment", "message"),
    [
        (bandit([1], [1], inputs=()), "give the experiment `inputs"),
        (bandit([1, 2], [1, 1]), "data row 2 .* 'choice' is 2; write 0 or 1"),
        (bandit([1], ["win"]), "'reward' is \"win\""),
        (bandit([1], [1], p_reward_0=[0.2]), "one column named 'p_reward_1'"),
        (bandit([1], [1], p_reward_0=[20], p_reward_1=[80]), "a probability from 0 to 1"),
        (bandit([1], [1], {"learn_within": ["block"]}), "one column named 'block'"),
    ],
)
def test_refusals(experiment, message):
    with pytest.raises(Refused, match=message):
        q_learning.describe(experiment)
