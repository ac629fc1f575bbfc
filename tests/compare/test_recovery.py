from typing import Annotated

import pandas as pd
import pytest
from compare.curves import curve_study, flat, line, x_of

import cogfront
from cogfront import Failed, InputError, Real, model

PRECISE = {"fit": "gaussian", "sd": 0.01}


def confusion(summary):
    return summary.tables["confusion"].set_index("simulated")


def test_distinct_theories_and_their_parameters_come_back(inline, tmp_path):
    summary = curve_study({"line": line, "flat": flat}, PRECISE, budget=30).recover(tmp_path, repeats=4)
    assert confusion(summary)[["won.line", "won.flat"]].values.tolist() == [[4, 0], [0, 4]]
    assert "lowest BIC" in " ".join(summary.digest.method)
    estimates = pd.read_csv(tmp_path / "estimates.csv").query("theory == 'line' and parameter == 'b'")
    row = summary.tables["parameter-recovery"].query("theory == 'line' and parameter == 'b'").iloc[0]
    errors = estimates.recovered - estimates["true"]
    assert (row.r, row.bias) == pytest.approx((estimates.recovered.corr(estimates["true"]), errors.mean()))
    assert 0.001 < row.rmse < 0.03 and estimates["true"].nunique() == 4
    assert estimates["study.note"].str.startswith("Simulated data").all()
    assert "made by the theory flat" in cogfront.open_results(tmp_path / "fits/flat/2").findings.study.note


@pytest.mark.parametrize("criteria", [[PRECISE], [{"sd": 0.01}], [{"sd": 0.01}, {"fit": "parameters"}]])
def test_twins_stay_tied_under_every_rule(inline, tmp_path, criteria):
    summary = curve_study({"one": flat, "two": flat}, *criteria, budget=30).recover(tmp_path, repeats=1)
    assert confusion(summary)[["won.one", "won.two", "tie_with_true"]].values.tolist() == [[0, 0, 1]] * 2


def test_the_simpler_of_nested_theories_wins_its_own_data(inline, tmp_path):
    theories = {"wide": line, "narrow": {"model": line, "parameters": {"b": 0.5}}}
    study = curve_study(theories, {"sd": 0.04, "n": 4}, {"fit": "parameters"}, budget=30)
    assert confusion(study.recover(tmp_path, repeats=2, theories="narrow"))["won.narrow"].to_dict() == {"narrow": 2}


def test_more_repeats_continue_and_other_data_are_refused(inline, tmp_path):
    study = curve_study({"flat": flat}, budget=20)
    first = study.recover(tmp_path, repeats=1)
    assert "without noise" in first.warnings[0]
    more = study.recover(tmp_path, repeats=2).tables["estimates"]
    assert len(more) == 2 and more[:1].equals(first.tables["estimates"])
    with pytest.raises(InputError, match="holds a different study"):
        study.recover(tmp_path, repeats=2, noise=0.1)
    with pytest.raises(InputError, match="holds a recovery, which one fit would overwrite"):
        study.run(tmp_path)


def test_parameters_can_come_from_the_fitted_front(inline, tmp_path):
    study = curve_study({"flat": flat}, PRECISE, budget=20)
    fitted = study.run(tmp_path / "fit")
    estimates = study.recover(tmp_path / "recovery", repeats=2, fitted=fitted).tables["estimates"]
    assert estimates["true"].tolist() == [fitted.parameters("flat")["a"]] * 2
    assert estimates.recovered.nunique() == 2
    with pytest.raises(InputError, match="no finished fit of 'line'"):
        study.with_theory("line", line).recover(tmp_path / "other", fitted=fitted)


def test_parameters_that_fail_are_drawn_again_and_counted(inline, tmp_path):
    @model(measures=["y"])
    def fragile(experiment, a: Annotated[float, Real(0, 1)]):
        if a > 0.4:
            raise Failed("too high")
        return {"y": a + 0 * x_of(experiment)}

    summary = curve_study({"fragile": fragile}, PRECISE, budget=20).recover(tmp_path, repeats=3)
    assert summary.tables["estimates"]["true"].max() <= 0.4
    redrawn = summary.tables["data-sets"].redrawn.sum()
    assert summary.warnings[0].startswith(f"{redrawn} draws of fragile's") and "too high" in summary.warnings[0]


def test_a_rival_that_cannot_be_fitted_is_no_easy_win(inline, tmp_path):
    @model(measures=["y"])
    def broken():
        raise Failed("a slip")

    with pytest.raises(cogfront.Stopped, match=r"broken stopped in .*a slip") as stopped:
        curve_study({"flat": flat, "broken": broken}, PRECISE, budget=10).recover(tmp_path, repeats=1, theories="flat")
    assert any("broken stopped" in line for line in stopped.value.result.warnings)


def test_a_lisp_model_is_recovered_from_the_command_line(command_line, tmp_path):
    options = ["--out", tmp_path, "--repeats=1", "--theory=piaget", "--budget=3", "--workers=1"]
    status, printed = command_line("recover", "tower", *options)
    assert status == 0 and "fewest free parameters" in printed and "n completed runs" in printed
    assert pd.read_csv(tmp_path / "confusion.csv").data_sets.tolist() == [1]
    real, simulated = cogfront.Study.load("tower").fits[""], cogfront.open_results(tmp_path / "fits/piaget/1")
    for ours, theirs in zip(simulated.findings.study.criteria[:4], real.criteria, strict=False):
        assert (ours.n, ours.row_of) == (theirs.n, theirs.row_of) and ours.value != theirs.value
