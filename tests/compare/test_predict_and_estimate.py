import time
from typing import Annotated

import numpy as np
import pandas as pd
import pytest
from compare.curves import X, Y, curve_study, line, person

import cogfront
from cogfront import CogfrontError, InputError, Real, model

MEDIN = ["five-four", "--theory=context", "--set=guess=0", "--set=ct=1", "--set=w=[.25, .25, .25, .25]"]


def test_predictions_and_scores_are_the_models(inline):
    summary = curve_study({"line": line}).predict(parameters={"a": 0.9, "param.b": np.float64(0.5)})
    table = summary.tables["predictions"]
    assert table.predicted.tolist() == pytest.approx(0.9 + 0.5 * X) and table["data.c0"].tolist() == Y.tolist()
    assert summary.tables["scores"].score.item() == pytest.approx(np.sum((0.9 + 0.5 * X - Y) ** 2))


def test_a_stochastic_model_has_spread_and_failures_shown(inline):
    study = curve_study({"person": person})
    summary = study.predict(parameters={"a": 0.2, "gives_up": 0.5}, runs=400)
    first = summary.tables["predictions"].iloc[0]
    assert (first.predicted, first.sd) == pytest.approx((0.2, 0.1), abs=0.02)
    assert summary.warnings == [f"{400 - first.runs} runs failed: gave up"]
    with pytest.raises(CogfrontError, match="every run failed, most with: gave up"):
        study.predict(parameters={"a": 0.2, "gives_up": 1})


def test_fitted_values_of_each_experiment_are_used_and_a_new_design_is_predicted(inline, tmp_path):
    study = cogfront.Study(
        experiments={"low": {"design": {"x": X}}, "high": {"design": {"x": X}}, "new": {"design": {"x": [2.0]}}},
        criteria={
            name: {"experiment": name, "measure": "y", "data": {"x": X, "y": a + 0.5 * X}}
            for name, a in {"low": 0.15, "high": 0.25}.items()
        },
        theories={"line": {"model": line, "parameters": {"a": {"per": "experiment"}, "b": 0.5}}},
        search={"budget": 60},
    )
    table = study.predict(parameters={"a@new": 0}, fitted=study.run(tmp_path)).tables["predictions"]
    assert table.groupby("experiment").predicted.first().to_dict() == pytest.approx(
        {"low": 0.15, "high": 0.25, "new": 1}, abs=0.01
    )


@pytest.mark.parametrize(
    ("parameters", "message"),
    [({"a": 0.2}, "no value for b"), ({"a": 2, "b": 1}, "the parameter 'a'"), ({"aa": 0, "b": 0}, "Did you mean 'a'")],
)
def test_wrong_parameters_are_named(inline, parameters, message):
    with pytest.raises(InputError, match=message):
        curve_study({"line": line}).predict(parameters=parameters)


def test_the_command_writes_predictions_but_never_over_data(inline, command_line, tmp_path):
    for c in (5, 0):
        assert command_line("predict", *MEDIN, f"--set=c={c}", "--out", tmp_path / "p.csv")[0] == 0
    assert pd.read_csv(tmp_path / "p.csv").query("measure == 'p_a'").predicted.tolist() == pytest.approx([5 / 9] * 16)
    (tmp_path / "human.csv").write_text("item,p_a\n")
    assert command_line("predict", *MEDIN, "--set=c=1", "--out", tmp_path / "human.csv")[0] == 2
    assert (tmp_path / "human.csv").read_text() == "item,p_a\n"
    status, printed = command_line("predict", *MEDIN, "--set=c=0,5")
    assert status == 2 and "give a number" in printed


def test_a_dry_run_counts_the_runs_that_the_study_then_makes(inline, tmp_path):
    study = curve_study({"line": line, "person": person}, budget=20)
    made = [theory.standing.runs for theory in study.run(tmp_path).findings.theories]
    assert study.estimate().tables["cost"].most_runs.tolist() == made == [20, 160]


def test_with_no_budget_a_trial_search_says_how_many_runs_are_likely(inline, tmp_path):
    study = curve_study({"line": line}, budget=None)
    cost = study.estimate().tables["cost"].iloc[0]
    assert cost.most_runs >= cost.likely_runs >= study.run(tmp_path).findings.theories[0].standing.runs
    assert cost.search_hours > 0


def test_hours_follow_from_the_time_that_a_run_takes(inline, monkeypatch):
    @model(measures=["y"], runs=6)
    def slow(experiment, seed, a: Annotated[float, Real(0, 1)]):
        time.ticks += 60
        return {"y": [a] * experiment.rows}

    monkeypatch.setattr(time, "ticks", 0, raising=False)
    monkeypatch.setattr(time, "perf_counter", lambda: time.ticks)
    summary = curve_study({"slow": slow}, budget=100).estimate()
    assert summary.headline.startswith("600 runs: about 10 hours of work") and time.ticks == 60


def test_a_dry_run_writes_nothing(inline, command_line, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status, printed = command_line("run", "q-learning", "--dry-run", "--out", "out")
    assert status == 0 and "At most 40,000 runs in 8 fits" in printed
    assert not list(tmp_path.iterdir())
