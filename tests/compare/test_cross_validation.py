import numpy as np
import pytest
from compare.curves import X, Y, curve_study, flat, line
from scipy.stats import norm

import cogfront
from cogfront import InputError
from cogfront.compare.folds import Scheme, make_folds


def folds(study, over="rows", count=None, by=None):
    return make_folds(next(iter(study.fits.values())), Scheme(over, count, by))


@pytest.mark.parametrize("fit", ["sse", "gaussian"])
def test_held_out_scores_are_those_of_least_squares_on_the_other_rows(inline, tmp_path, fit):
    study = curve_study({"line": line}, {"fit": fit}, budget=60)
    summary, expected = study.cross_validate(tmp_path, folds=3), []
    held = [fold.study.criteria[1].row_of for fold in folds(study, count=3)]
    assert sorted(np.concatenate(held)) == list(range(10))
    for rows in held:
        rest = np.setdiff1d(range(10), rows)
        errors = np.polyval(np.polyfit(X[rest], Y[rest], 1), X) - Y
        likelihood = -norm.logpdf(errors[rows], scale=np.sqrt(np.mean(errors[rest] ** 2))).sum()
        expected.append(np.sum(errors[rows] ** 2) if fit == "sse" else likelihood)
    assert summary.tables["folds"].held_out.tolist() == pytest.approx(expected, rel=0.02)
    assert summary.tables["cross-validation"].held_out_total.item() == pytest.approx(sum(expected), rel=0.02)


def test_held_out_values_cannot_move_the_fit(inline, tmp_path):
    criteria = {}, {"fit": "aad"}  # so that there is a front to choose from
    rows = folds(curve_study({"line": line}), count=2)[0].study.criteria[1].row_of
    fits = []
    for name, y in {"real": Y, "wild": np.where(np.isin(range(10), rows), 5 - Y, Y)}.items():
        curve_study({"line": line}, *criteria, y=y, budget=30).cross_validate(tmp_path / name, folds=2)
        fits.append(cogfront.open_results(tmp_path / name / "folds/1"))
    assert fits[0].parameters("line") == fits[1].parameters("line")
    assert fits[0].front["param.a"].equals(fits[1].front["param.a"])
    assert fits[1].front["c0 (held out)"].min() > 100 * fits[0].front["c0 (held out)"].max()


def test_fits_to_the_same_numbers_leave_together(inline, tmp_path):
    other = {"data": {"x": X, "y": Y + 0.05}}
    study = curve_study({"line": line, "flat": flat}, {}, other, {"fit": "aad"}, other | {"held_out": True}, budget=20)
    assert sorted(sorted(fold.held_out) for fold in folds(study, "criteria")) == [["c0", "c2"], ["c1"]]
    summary = study.cross_validate(tmp_path, over="criteria")
    table = summary.tables["cross-validation"].set_index(["criterion", "theory"])
    assert table.held_out["c1", "line"] == pytest.approx(
        np.sum((np.polyval(np.polyfit(X, Y, 1), X) - Y - 0.05) ** 2), rel=0.3
    )
    assert table.behind_best["c1", "flat"] == pytest.approx(table.held_out["c1", "flat"] - table.held_out["c1", "line"])
    assert summary.headline.startswith("Lowest held-out score: line on")


def test_experiments_and_groups_of_rows_leave_whole():
    design = {"x": X, "block": ["a", "b", "c", "a", "b"] * 2}
    study = cogfront.Study(
        experiments={name: {"design": design} for name in ("one", "two")},
        criteria={name: {"experiment": name, "measure": "y", "data": {"x": X, "y": Y}} for name in ("one", "two")},
        theories={"line": line},
    )
    assert [list(fold.held_out) for fold in folds(study, "experiments")] == [["one"], ["two"]]
    by_block = {
        fold.label: [one.row_of for one in fold.study.criteria if one.held_out] for fold in folds(study, by="block")
    }
    assert by_block == {"a": [[0, 3, 5, 8]] * 2, "b": [[1, 4, 6, 9]] * 2, "c": [[2, 7]] * 2}


def test_no_trial_is_fitted_after_one_that_is_held_out():
    """Its prediction would use the held-out choice as an input."""
    spans = [
        [(min(one.row_of), max(one.row_of)) for one in fold.study.criteria]
        for fold in folds(cogfront.Study.load("q-learning"), count=2)
    ]
    assert spans == [[(0, 49), (50, 99)], [(0, 99), (100, 149)]]


def test_an_input_cannot_be_held_out_by_itself():
    design = cogfront.Study.load("q-learning").fits["sim1"].experiments["bandit"].design
    study = cogfront.Study(
        experiments={"bandit": {"design": design, "inputs": ["choice", "reward"]}},
        criteria={name: {"measure": name} for name in ("choice", "reward")},
        theories={"q": "q-learning"},
    )
    with pytest.raises(InputError, match="models get its data as the input 'choice'"):
        folds(study, "criteria")


@pytest.mark.parametrize(
    ("criterion", "options", "message"),
    [
        ({}, {"folds": 11}, "from 2 to 10"),
        ({}, {"over": "criteria"}, "too few data sets"),
        ({}, {"over": "row"}, "Did you mean 'rows'"),
        ({}, {"by": "X1"}, "no column 'X1'"),
        ({"fit": "1-r"}, {}, "fewer folds"),
    ],
)
def test_what_cannot_be_split_is_refused_before_any_work(inline, tmp_path, criterion, options, message):
    with pytest.raises(InputError, match=message):
        curve_study({"line": line}, criterion).cross_validate(tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()
