import dataclasses

import numpy as np
import pytest
from in_process import RIVAL_DATA, Unit, X, criterion, curve, noisy_batch, run, study_of

from cogfront.criteria.criterion import Criterion
from cogfront.report import wording
from cogfront.report.margin import Contest, LogFront
from cogfront.report.verdict import judge
from cogfront.study.file import load_study
from cogfront.study.study import Theory
from cogfront_adapter import model
from cogfront_models.chrest import chrest
from cogfront_models.context import context
from cogfront_models.perceptron import perceptron
from cogfront_models.prototype import prototype


def outcomes(findings):
    return {name: one.outcome for name, one in judge(findings).theories.items()}


def margin(own, rival, complete=True):
    fronts = {name: LogFront(np.log(scores), None, complete=complete) for name, scores in (("a", own), ("b", rival))}
    return Contest(fronts).margin("a", ["b"])


def test_the_margin_is_the_multiplicative_epsilon_indicator():
    import moocore

    own, rival = np.random.default_rng(0).uniform(1, 2, (2, 30, 3))
    assert margin(own, rival).value == pytest.approx(moocore.epsilon_mult(rival, ref=own) - 1, abs=1e-6)


def test_falling_into_a_gap_of_a_sampled_front_is_not_surviving():
    sampled = [[1, 8], [2, 4], [4, 2], [8, 1]]
    assert margin([[3, 3]], sampled).clear
    assert not margin([[3, 3]], sampled, complete=False).clear
    assert margin([[0.9, 20]], sampled, complete=False).clear


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_five_four_has_one_verdict_though_rounding_decides_who_is_on_the_front(tmp_path, seed):
    models = {one.name: one for one in (context, prototype, perceptron, chrest)}
    findings = run(tmp_path, load_study("five-four", seed=seed), models)
    expected = {"context": "survives", "prototype": "eliminated", "perceptron": "eliminated", "chrest": "survives"}
    assert outcomes(findings) == expected
    assert judge(findings).leaders["aad_time"] == ["chrest"]


def test_twins_are_named_as_tied_and_a_poor_theory_is_not(tmp_path):
    theories = {name: Theory(model=name.partition("-")[0]) for name in ("context", "context-twin", "prototype")}
    study = load_study("five-four").model_copy(update={"theories": theories})
    findings = run(tmp_path, study, {"context": context, "prototype": prototype})
    assert outcomes(findings) == {"context": "tied", "context-twin": "tied", "prototype": "eliminated"}
    assert wording.headline(judge(findings)) == "context and context-twin are tied."


def test_a_lead_that_is_only_noise_is_no_survival(tmp_path):
    models = {"a": noisy_batch, "b": dataclasses.replace(noisy_batch, name="b")}
    for seed in range(4):
        findings = run(tmp_path / str(seed), study_of({"a": {}, "b": {}}, RIVAL_DATA[:1], seed, budget=80), models)
        assert "survives" not in outcomes(findings).values()


def test_the_winner_has_the_fewest_parameters_within_noise(tmp_path):
    data = criterion("fit", 0.5 * X**2 + [0.03, -0.02, 0.04, 0, -0.03, 0.04], "scaled", sd=[0.1] * 6, n=[5] * 6)
    theories = {"both": {}, "slope": {"parameters": {"a": 0}}, "level": {"parameters": {"b": 0}}}
    study = study_of(theories, [data, Criterion(name="size", fit="parameters")])
    verdict = judge(run(tmp_path, study, dict.fromkeys(theories, curve)))
    assert (verdict.adequate, verdict.simplest) == (["both", "slope"], ["slope"])


def test_warnings_name_a_bound_and_an_unfinished_climb(tmp_path):
    @model(measures=["y"])
    def capped(a: Unit, b: Unit):
        return {"y": [a, b]}

    study = study_of({"only": {}}, [criterion("sse", [2, 0.5])], budget=25)
    said = " ".join(wording.warnings(run(tmp_path, study, {"only": capped})))
    assert "not converged" in said and "with a = 1." in said
    study = study_of({"only": {}}, [criterion("sse", [0.4, 0.5])])
    assert wording.warnings(run(tmp_path / "inside", study, {"only": capped})) == []
