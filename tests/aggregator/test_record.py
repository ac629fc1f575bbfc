import dataclasses
import sqlite3

import pytest
from in_process import RIVAL_DATA, X, criterion, curve, noisy_curve, run, study_of

from cogfront.record.record import FILE_NAME, Record
from cogfront.report.csv_files import front_table
from cogfront.report.findings import load_findings
from cogfront_adapter.errors import InputError

MODELS = {"exact": curve, "noisy": noisy_curve}


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"seed": 2}, "the seed"),
        ({"budget": 20}, "can only be raised"),
        ({"budget": None}, "can only be raised"),
        ({"method": "nsga2"}, "search.method"),
        ({"criteria": RIVAL_DATA[:1]}, "list of criteria"),
        ({"criteria": [criterion("up", 0.2 + 0.61 * X), RIVAL_DATA[1]]}, "'up' or its data"),
        ({"theories": {"exact": {"parameters": {"a": 0.5}}}}, "the theory 'exact'"),
        ({"theories": {"noisy": {}}}, "the theory 'exact'"),
    ],
)
def test_a_changed_study_is_refused_and_nothing_is_lost(tmp_path, change, named):
    usual = {"theories": {"exact": {}}, "budget": 30}
    before = front_table(run(tmp_path, study_of(**usual), MODELS))
    with pytest.raises(InputError, match=named):
        run(tmp_path, study_of(**usual | change), MODELS)
    assert front_table(load_findings(tmp_path)) == before


def test_a_new_version_of_a_model_is_never_mixed_in(tmp_path):
    run(tmp_path, study_of({"exact": {}}, budget=30), MODELS)
    findings = run(tmp_path, study_of({"exact": {}}, budget=60), {"exact": dataclasses.replace(curve, version="2")})
    assert findings.theories[0].standing.evaluations == 30


def test_a_theory_added_later_is_the_only_one_searched_and_gets_the_same_result(tmp_path):
    both, asked = study_of({"exact": {}, "noisy": {}}, budget=40), []
    run(tmp_path / "late", study_of({"exact": {}}, budget=40), MODELS)
    late = run(tmp_path / "late", both, MODELS, on_step=asked.append)
    assert {step.search for step in asked} == {"noisy"}
    assert front_table(late) == front_table(run(tmp_path / "early", both, MODELS))


def test_a_record_has_one_writer(tmp_path):
    with Record(tmp_path, writing=True), pytest.raises(InputError, match="another cogfront is writing"):
        Record(tmp_path, writing=True)


def test_a_newer_format_and_a_foreign_file_are_refused_untouched(tmp_path):
    Record(tmp_path, writing=True).close()
    connection = sqlite3.connect(tmp_path / FILE_NAME)
    connection.execute("PRAGMA user_version = 99")
    connection.close()
    with pytest.raises(InputError, match="format 99"):
        Record(tmp_path, writing=True)
    (tmp_path / FILE_NAME).write_text("my thesis " * 100)
    with pytest.raises(InputError, match="not a cogfront record"):
        Record(tmp_path, writing=True)
    assert (tmp_path / FILE_NAME).read_text() == "my thesis " * 100
