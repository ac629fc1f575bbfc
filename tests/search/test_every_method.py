import numpy as np
import pytest
from in_process import RIVAL_DATA, criterion, curve, fit, noisy_batch, noisy_curve, run, study_of

from cogfront.record.record import Record
from cogfront.record.search_log import Tile
from cogfront.report.csv_files import front_table, history_table
from cogfront.report.findings import read_findings, recorded_round
from cogfront.search.methods import _METHODS

MODELS = {"exact": curve, "noisy": noisy_curve, "batched": noisy_batch}
every_method = pytest.mark.parametrize("method", _METHODS)


def settings(method):
    return {"method": method} | ({} if method == "auto" else {"population": 10})


def tables(findings):
    return repr((front_table(findings), history_table(findings)))


@every_method
def test_results_do_not_depend_on_order_batching_repeats_or_crashes(tmp_path, method):
    study = study_of({name: {} for name in MODELS}, budget=90, **settings(method))
    calm = tables(run(tmp_path / "calm", study, MODELS))
    for mischief in range(2):
        assert tables(run(tmp_path / str(mischief), study, MODELS, mischief=mischief)) == calm
    assert tables(run(tmp_path / "other", study.model_copy(update={"seed": 2}), MODELS)) != calm


@pytest.mark.parametrize(
    ("name", "search"), [("batched", {"budget": 700, "parallel": 40}), ("exact", {"budget": 3000})]
)
def test_the_default_search_also_resumes_exactly_late_on_and_with_rounds_overlapping(tmp_path, name, search):
    study = study_of({name: {}}, **search)
    assert tables(run(tmp_path / "a", study, MODELS, mischief=1)) == tables(run(tmp_path / "b", study, MODELS))


@every_method
def test_a_budget_is_spent_exactly_and_a_larger_one_carries_on(tmp_path, method):
    runs, seeds = [], []

    def count(task, result):
        runs.append(len(task.evaluate.seeds))
        seeds.append(set(task.evaluate.seeds))
        return result

    for budget in (57, 133):
        findings = run(tmp_path, study_of({"noisy": {}}, budget=budget, **settings(method)), MODELS, tamper=count)
        assert sum(runs) == budget * 4
        assert findings.theories[0].standing.is_confirmed
    assert [row.stage for row in findings.theories[0].history].count("confirm") == 2


@every_method
def test_confirmation_uses_fresh_seeds_and_gives_each_member_twenty_runs(tmp_path, method):
    seen = {"search": set(), "confirm": set()}
    run(tmp_path, study_of({"noisy": {}}, budget=200, **settings(method)), MODELS)
    with Record(tmp_path) as record:
        for row in read_findings(record).theories[0].history:
            for batch in recorded_round(record, "noisy", row.round).batches:
                seen[row.stage] |= set(
                    batch.works[0].request(Tile(0, len(batch.genotypes), 0, batch.message.runs)).seeds
                )
                assert row.stage == "search" or batch.message.runs >= 20
    assert seen["confirm"] and not seen["confirm"] & seen["search"]
    assert max(seen["search"] | seen["confirm"]) < 2**31


@every_method
@pytest.mark.parametrize("one_model", [curve, noisy_curve])
def test_a_theory_with_nothing_free_is_scored(tmp_path, method, one_model):
    theory = fit(tmp_path, one_model, settings={"parameters": {"a": 0.5, "b": 0}}, budget=40, **settings(method))
    assert theory.front.scores[0] == pytest.approx([0.252, 0.15], abs=0.06)


@every_method
def test_held_out_data_never_reach_the_optimizer(tmp_path, method):
    heard = []
    for shift in (0.1, 0.6):
        secrets = [criterion(name, np.full(6, shift), experiment=name, held_out=True) for name in ("task", "other")]
        steps = []
        study = study_of({"exact": {}, "noisy": {}}, [*RIVAL_DATA, *secrets], budget=40, **settings(method))
        findings = run(tmp_path / str(shift), study, MODELS, on_step=steps.append)
        assert all(np.isfinite(theory.front.scores).all() for theory in findings.theories)
        for step in steps:
            step.study = ""
        heard.append(sorted(step.SerializeToString(deterministic=True) for step in steps))
    assert heard[0] == heard[1]
