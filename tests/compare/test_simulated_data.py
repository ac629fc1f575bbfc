"""Simulated data must be as noisy as the real data, no more and no less."""

from typing import Annotated

import numpy as np
import pytest
from compare.curves import X, Y, curve_study, line, person

import cogfront
from cogfront import InputError, Real, model
from cogfront.compare.recovery.simulation import NoData

TRUE = 0.2 + 0.5 * X
SHARES = (Y * 40).round() / 40


def values(studies, criterion=0):
    return np.array([study.criteria[criterion].value for study in studies])


@pytest.mark.parametrize(
    ("keys", "assumed"),
    [
        ({"fit": "binomial", "n": 40}, {}),
        ({"n": 40}, {}),
        ({"data": {"x": X, "y": SHARES * 40}, "total": 40}, {}),
        ({}, {"n": 40}),
    ],
)
def test_counts_are_binomial(simulator, keys, assumed):
    drawn = values(simulator(curve_study({"line": line}, keys, y=SHARES), [0.2, 0.5], 100, **assumed))
    assert drawn * 40 == pytest.approx((drawn * 40).round())
    errors = (drawn - TRUE) / np.sqrt(TRUE * (1 - TRUE) / 40)
    assert (errors.mean(), errors.std()) == pytest.approx((0, 1), abs=0.1)


@pytest.mark.parametrize(
    ("keys", "assumed", "error"), [({"sd": 0.2, "n": 16}, {}, 0.05), ({"sd": 0.2}, {}, 0.2), ({}, {"noise": 0.1}, 0.1)]
)
def test_means_have_their_standard_error(simulator, keys, assumed, error):
    study = curve_study({"line": line}, keys)
    made = simulator(study, [0.2, 0.5], 100, **assumed)
    errors = (values(made) - TRUE) / error
    assert (errors.mean(), errors.std()) == pytest.approx((0, 1), abs=0.1)
    assert made[0].criteria[0].model_dump(exclude={"value"}) == study.fits[""].criteria[0].model_dump(exclude={"value"})


def test_a_gaussian_likelihood_is_not_simulated_without_noise(simulator):
    with pytest.raises(InputError, match=r"criteria\.c0: the data give no sd.*--noise"):
        simulator(curve_study({"line": line}, {"fit": "gaussian"}), [0.2, 0.5], 1)


def test_one_data_set_is_simulated_once_and_another_afresh(simulator):
    other = {"sd": 0.1, "data": {"x": X[2:], "y": Y[2:] + 0.01}}
    [made] = simulator(curve_study({"line": line}, {"sd": 0.1}, other, {"fit": "aad"}), [0.2, 0.5], 1)
    first, second, third = made.criteria
    assert third.value == first.value != pytest.approx(TRUE.tolist(), abs=0.01)
    assert second.row_of == list(range(2, 10))
    assert not set(second.value) & set(first.value)


@pytest.mark.parametrize("gives_up", [0, 0.5])
def test_a_stochastic_model_gives_n_completed_participants(simulator, gives_up):
    halves = [{"fit": "scaled", "sd": 1, "n": 5, "data": {"x": X[own], "y": Y[own]}} for own in np.s_[:5, 5:]]
    made = simulator(curve_study({"person": person}, *halves), [0.2, gives_up], 200)
    offsets = np.hstack([values(made, 0), values(made, 1)]) - TRUE
    assert np.ptp(offsets, axis=1).max() < 1e-12  # both criteria have the same participants
    assert offsets.std() == pytest.approx(0.1 / np.sqrt(5), rel=0.15)
    assert np.mean([study.criteria[0].sd[0] ** 2 for study in made]) == pytest.approx(0.1**2, rel=0.15)
    assert made[0].criteria[0].n == [5] * 5


def test_a_genotype_that_never_completes_gives_no_data(simulator):
    with pytest.raises(NoData, match="gave up"):
        simulator(curve_study({"person": person}, {"n": 5}), [0.2, 1], 1)


@pytest.mark.parametrize(("keys", "coded"), [({}, lambda c: c), ({"equals": 0}, lambda c: 1 - c)])
def test_a_learner_is_scored_on_the_very_choices_that_it_learns_from(simulator, tmp_path, keys, coded):
    real = cogfront.Study.load("q-learning").fits["sim1"].experiments["bandit"].design
    study = cogfront.Study(
        experiments={"bandit": {"design": real, "inputs": ["choice", "reward"]}},
        criteria={"choices": {"measure": "p_choice", "column": "choice", "fit": "binomial", **keys}},
        theories={"q": "q-learning"},
    )
    [made] = simulator(study, [1, 1000, 0.5], 1)
    design = made.experiments["bandit"].design
    choice, reward = np.array(design["choice"]), np.array(design["reward"])
    assert design["choice"] != real["choice"] and design["p_reward_0"] == real["p_reward_0"]
    assert made.criteria[0].value == coded(choice).tolist()
    assert (choice[1:] == choice[:-1])[reward[:-1] == 1].all()  # with alpha 1 and no noise, it stays after a win


@pytest.mark.parametrize(
    ("measures", "message"),
    [(["p_choice"], "return the input 'choice' as a measure"), (["p_choice", "choice", "reward"], "its own choices")],
)
def test_a_model_that_cannot_act_for_itself_is_refused(inline, tmp_path, measures, message):
    @model(measures=measures)
    def biased(experiment, p: Annotated[float, Real(0.1, 0.9)]):
        return dict.fromkeys(measures, [p] * experiment.rows)

    with pytest.raises(InputError, match=message):
        cogfront.Study.load("q-learning").with_theory("biased", biased).recover(tmp_path / "out", repeats=1)
    assert not (tmp_path / "out").exists()
