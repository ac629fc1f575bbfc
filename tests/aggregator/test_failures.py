from collections import Counter

import numpy as np
import pytest
from in_process import Unit, criterion, curve, fit, noisy_batch, noisy_curve, run, study_of

from cogfront.report.csv_files import front_table
from cogfront_adapter import Failed, model
from cogfront_proto.v1.worker_pb2 import Problem, Result

FIXED = {"parameters": {"a": 0.5}}


def lost(task):
    return Result(study=task.study, task_id=task.id, lost=Problem(reason="crashed", log="the last words"))


def test_a_failed_answer_counts_at_once_and_divides_the_distance(tmp_path):
    @model(measures=["y"], stochastic=True, runs=400)
    def flaky(run, a: Unit):
        if run % 4 == 0:
            raise Failed("fell over")
        return {"y": [a if run % 4 < 3 else np.inf]}

    for power in (1, 2):
        theory = fit(tmp_path / str(power), flaky, [criterion("sse", [1.5])], FIXED, penalty=power)
        assert theory.standing.searched.scores.tolist() == [[2**power]]
        assert theory.front.completed.tolist() == [0.5]
        assert theory.standing.failures == {"fell over": 200, "NaN or infinity in 'y'": 200}


def test_skipping_a_hard_row_never_pays_but_rows_without_data_may_be_anything(tmp_path):
    @model(measures=["y"])
    def shirker(a: Unit):
        return {"y": [a, None if a > 0.5 else 9, np.nan]}

    criteria = [criterion("sse", [1, 0]), criterion("secret", [0, 0, 0], held_out=True)]
    theory = fit(tmp_path, shirker, criteria, budget=60)
    assert 0.45 < theory.front.genotypes[0, 0] <= 0.5 and not theory.standing.failures


@pytest.mark.parametrize("one_model", [noisy_curve, noisy_batch])
def test_losses_are_retried_outside_the_budget_and_change_nothing(tmp_path, one_model):
    study, attempts = study_of({"only": {}}, budget=30), Counter()

    def lose_twice(task, result):
        key = task.evaluate.SerializeToString()
        attempts[key] += 1
        return lost(task) if attempts[key] <= 2 and task.HasField("evaluate") else result

    troubled = run(tmp_path / "troubled", study, {"only": one_model}, tamper=lose_twice)
    assert front_table(troubled) == front_table(run(tmp_path / "calm", study, {"only": one_model}))
    assert max(attempts.values()) == 3


@pytest.mark.parametrize("one_model", [noisy_curve, noisy_batch])
def test_a_run_fails_only_once_it_has_been_lost_three_times_alone(tmp_path, one_model):
    poison, alone = [], []

    def crash_on_one_seed(task, result):
        poison.extend(task.evaluate.seeds[-1:])
        if not poison or poison[0] not in task.evaluate.seeds:
            return result
        alone.append(len(task.evaluate.seeds) == 1)
        return lost(task)

    theory = run(tmp_path, study_of({"only": {}}, budget=30), {"only": one_model}, tamper=crash_on_one_seed).theories[0]
    assert sum(alone) == 3
    assert (theory.standing.failures, theory.standing.failure_logs) == ({"crashed": 1}, {"crashed": "the last words"})


def test_a_model_that_always_fails_stops_early_and_can_be_mended(tmp_path):
    @model(measures=["y"])
    def broken(a: Unit):
        raise ZeroDivisionError("oops\x1b[2J")

    study = study_of({"good": {}, "bad": {}}, budget=200)
    good, bad = run(tmp_path, study, {"good": curve, "bad": broken}).theories
    assert good.finished and "ZeroDivisionError: oops" in bad.stopped and bad.standing.evaluations < 40
    assert "\x1b" not in bad.stopped
    mended = run(tmp_path, study, {"good": curve, "bad": curve})
    assert all(theory.finished and theory.standing.evaluations == 200 for theory in mended.theories)


def test_a_missing_measure_is_empty_and_infinitely_bad(tmp_path):
    @model(measures=["y", "z"])
    def both(a: Unit):
        return {"y": [2], "z": [9]}

    @model(measures=["y"])
    def one(a: Unit):
        return {"y": [2]}

    study = study_of({"both": FIXED, "one": FIXED}, [criterion("y", [1]), criterion("z", [1], measure="z")])
    findings = run(tmp_path, study, {"both": both, "one": one})
    assert [(row["global"], row["z"]) for row in front_table(findings)[1]] == [(True, 64), (False, np.inf)]
