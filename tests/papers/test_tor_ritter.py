import pytest
from scripts.simulate_children import SETTINGS, write_children

from cogfront.carriers.local.carrier import Job, run_locally
from cogfront.report.findings import load_findings
from cogfront.report.verdict import judge
from cogfront.search.bit_strings import BitCode
from cogfront.study.file import load_study
from cogfront.study.study import Search
from cogfront_adapter.shipped import shipped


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
