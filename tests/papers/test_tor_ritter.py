from typing import Annotated

import numpy as np
import pytest
from scipy import stats

import cogfront
from cogfront.carriers.local.carrier import Job, run_locally
from cogfront.report.findings import load_findings
from cogfront.report.verdict import judge
from cogfront.search.bit_strings import BitCode
from cogfront.study.file import load_study
from cogfront.study.study import Search
from cogfront_adapter import Failed, Real, model
from cogfront_adapter.shipped import shipped
from scripts.simulate_children import SETTINGS, write_children


def run(study, folder):
    run_locally([Job(study, folder)])
    return load_findings(folder)


def test_the_papers_protocol_and_its_lucky_genotype(tmp_path):
    study = load_study("tor-ritter")
    (theory,) = run(study, tmp_path).theories
    assert len(study.criteria[0].value) == 24
    assert BitCode(theory.plan.space, None).length == 24 and BitCode(theory.plan.space, 48).length == 48
    assert [row.genotypes for row in theory.history if row.stage == "search"] == [10] * 77
    assert theory.standing.searched.scores[0, 0] < theory.front.scores[0, 0] - 2 * theory.front.errors[0, 0]


def test_the_tower_study_recovers_the_theory_that_made_its_children(tmp_path):
    findings = run(load_study("tower").model_copy(update={"search": Search(budget=120)}), tmp_path)
    assert judge(findings).simplest == ["siegler"]
    assert "SIMULATED" in findings.study.note


@pytest.mark.parametrize("study", SETTINGS)
def test_the_children_are_those_that_the_stated_setting_gives(tmp_path, study):
    write_children(SETTINGS[study], tmp_path / "children.csv")
    assert (tmp_path / "children.csv").read_text() == (
        shipped("studies") / study / "simulated-children.csv"
    ).read_text()


def test_the_validation_table_takes_the_papers_settings():
    table = cogfront.Study.load("tor-ritter").validate(shipped("studies") / "tor-ritter" / "table-2.csv")
    rows = table.tables["validation"].set_index("setting")
    assert list(rows.index) == ["Genotype 1", "Genotype 2", "Genotype 3", "Siegler (Jones)", "Adult"]
    assert rows.loc["Adult", "tries"] == 10 and rows["mean t_sum"].idxmax() == "Adult"


def test_validation_counts_tries_up_to_the_cap_and_names_the_worst_measure():
    @model(measures=["y"], runs=3)
    def towers(rng, run, fails: Annotated[float, Real(0, 1)]):
        if rng.random() < fails:
            raise Failed("fell")
        return {"y": [run, 10 + 2 * run]}

    data = {"row": ["near", "far"], "y": [2, 3], "sd": [1, 2]}
    study = cogfront.Study(
        experiments={"task": {"design": {"row": data["row"]}}},
        criteria={"t": {"measure": "y", "data": data, "sd": "sd", "n": 5, "fit": "t-sum"}},
        theories={"only": towers},
    )
    safe, risky, doomed = study.validate({"fails": [0, 0.3, 1]}, cap=60).tables["validation"].to_dict("records")
    t = np.abs(stats.ttest_ind_from_stats([1, 12], [1, 2], 3, [2, 3], [1, 2], 5, equal_var=False).statistic)
    assert (safe["tries"], safe["worst_measure"]) == (10, "y, far")
    assert (safe["mean t"], safe["its_residual"]) == pytest.approx((t.sum(), t[1]))
    assert 15 < risky["tries"] < 60 and risky["mean t"] == pytest.approx(t.sum())
    assert (doomed["tries"], doomed["clean_sets"]) == (60, 0)
