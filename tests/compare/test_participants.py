import runpy
import shutil

import numpy as np
import pandas as pd
import pytest
from compare.curves import X, flat, line
from scipy.optimize import minimize

import cogfront
from cogfront import InputError
from cogfront.compare.group import close_rivals
from cogfront_adapter.shipped import shipped

EXAMPLE = shipped("studies/q-learning")


def misfit(parameters, trials):
    (alpha, beta), q, total = parameters, [0.5, 0.5], 0
    for choice, reward in trials:
        total += np.logaddexp(0, beta * (q[1 - choice] - q[choice]))
        q[choice] += alpha * (reward - q[choice])
    return total


def test_the_example_finds_each_participants_theory_and_likeliest_parameters(command_line, tmp_path):
    status, printed = command_line("run", "q-learning", "--out", tmp_path, "--workers=1")
    assert status == 0 and "SIMULATED" in printed and "q-learning wins for 6 of 8 participants" in printed
    front, each = pd.read_csv(tmp_path / "front.csv"), pd.read_csv(tmp_path / "participants.csv")
    assert list(front.columns[:3]) == ["participant", "theory", "global"] and len(front) == 16
    true = pd.read_csv(EXAMPLE / "true-parameters.csv", index_col="participant")
    winners = each[each["fit.outcome"] == "wins"].set_index("participant").theory
    assert ((winners == "last-outcome") == (true.alpha == 1)).all()
    fitted = each[each.theory == "q-learning"].set_index("participant")
    for name, own in pd.read_csv(EXAMPLE / "simulated-trials.csv").groupby("participant"):
        best = minimize(misfit, true.loc[name], (own[["choice", "reward"]].values.tolist(),), bounds=[(0, 1), (0, 20)])
        assert fitted.choices[name] <= best.fun + 0.05
        assert fitted["fit.bic"][name] == pytest.approx(2 * best.fun + 2 * np.log(150), abs=0.1)
    assert pd.read_csv(tmp_path / "group.csv").bic[0] == pytest.approx(fitted["fit.bic"].sum())


def test_the_examples_script_makes_its_data(tmp_path):
    runpy.run_path(shutil.copy(EXAMPLE / "simulate.py", tmp_path), run_name="__main__")
    for name in ("simulated-trials.csv", "true-parameters.csv"):
        assert (tmp_path / name).read_text() == (EXAMPLE / name).read_text()


def people(*names, budget=20):
    data = pd.DataFrame([{"who": name, "x": x, "y": 0.2 + 0.4 * x} for name in names for x in X])
    return cogfront.Study(
        per="participant",
        experiments={"task": {"design": {"x": X}}},
        criteria={"error": {"measure": "y", "data": data, "participant": "who"}},
        theories={"flat": flat},
        search={"budget": budget},
    )


def test_a_participants_fit_is_their_own(inline, tmp_path):
    both, alone = people("p1", "p2").run(tmp_path / "both"), people("p2").run(tmp_path / "alone")
    assert both.front[1:].reset_index(drop=True).equals(alone.front)
    first, second = (both.participant(name) for name in ("p1", "p2"))
    assert first.history.error[0] != second.history.error[0]  # the same data, but other seeds
    assert first.history.evaluations.max() == second.history.evaluations.max() == 20


def test_a_group_resumes_and_takes_new_participants_and_theories(inline, command_line, tmp_path):
    people("p1", "p2").run(tmp_path / "out")
    shutil.rmtree(tmp_path / "out/participants/p2")
    status, printed = command_line("report", tmp_path / "out")
    assert status == 0 and "Provisional: 1 of 2 fits" in printed and (tmp_path / "out/front.provisional.csv").exists()
    for folder in ("out", "fresh"):
        result = people("p1", "p2", "p3").with_theory("line", line).run(tmp_path / folder)
    assert (tmp_path / "out/front.csv").read_bytes() == (tmp_path / "fresh/front.csv").read_bytes()
    assert not (tmp_path / "out/front.provisional.csv").exists()
    assert result.headline == "line wins for 3 of 3 participants."


def test_names_stay_text_and_stay_inside_the_folder(inline, tmp_path):
    names = ["../../up", "<script>x</script>", "=1+1", "a/b", "a b", "Zoë"]
    result = people(*names, budget=4).run(tmp_path / "out")
    assert sorted(result.front.participant) == sorted(names)
    assert len(list(tmp_path.glob("out/participants/*/record.sqlite"))) == len(list(tmp_path.rglob("*.sqlite"))) == 6
    assert "<script" not in (tmp_path / "out/report.html").read_text()
    assert "\n'=1+1," in (tmp_path / "out/front.csv").read_text()


def test_cross_validation_is_within_each_participant(inline, tmp_path):
    summary = people("p1", "p2", budget=10).cross_validate(tmp_path, folds=2)
    means = summary.tables["folds"].groupby("participant").held_out.mean()
    assert summary.tables["cross-validation"][["held_out", "se"]].values[0] == pytest.approx(
        [means.mean(), means.sem()]
    )
    with pytest.raises(InputError, match="holds a cross-validation"):
        people("p1").run(tmp_path)


def test_a_lead_within_the_noise_is_called_that():
    gaps = {"best": (0.0, 0.0), "close": (3.0, 2.0), "far": (5.0, 2.0), "unscored": (None, None)}
    rows = [{"theory": name, "gap": gap, "gap_se": error} for name, (gap, error) in gaps.items()]
    assert close_rivals(rows, "gap") == " (within noise of close)"


def test_another_study_is_refused_before_the_folder_changes(inline, tmp_path):
    people("p1", "p2").run(tmp_path)
    before = {name: (tmp_path / name).read_bytes() for name in ("fits.json", "front.csv")}
    with pytest.raises(InputError, match="the seed has changed"):
        people("p0", "p1").with_seed(2).run(tmp_path)
    with pytest.raises(InputError, match="holds the fits of other participants"):
        people("p3").run(tmp_path)
    assert before == {name: (tmp_path / name).read_bytes() for name in before}
    assert not (tmp_path / "participants/p0").exists()
