import os
import subprocess
import sys
import threading
import time
from typing import Annotated

import pytest
from compare.curves import curve_study, line

import cogfront
from cogfront import Choice, InputError, Stopped, model


def test_a_function_that_crashes_or_hangs_costs_only_its_own_runs(tmp_path):
    pids = tmp_path / "pids"

    @model(measures=["y"])
    def unruly(experiment, mood: Annotated[str, Choice(["fine", "crash", "hang"])]):
        with pids.open("a") as file:
            print(os.getpid(), file=file)
        if mood == "crash":
            os._exit(3)
        time.sleep(1000 * (mood == "hang"))
        return {"y": [0.5] * experiment.rows}

    @model(measures=["y"])
    def hopeless():
        raise ValueError("a slip")

    study = curve_study({"unruly": {"model": unruly, "timeout": 0.5}, "hopeless": hopeless})
    with pytest.raises(Stopped, match=r"hopeless stopped: .*ValueError: a slip") as stopped:
        study.run(tmp_path / "out", workers=2)
    result = stopped.value.result
    assert result.parameters("unruly") == {"mood": "fine"}
    assert result.findings.theories[0].standing.failures == {"the model exited with status 3": 1, "timed out": 1}
    assert str(os.getpid()) not in pids.read_text().split()
    with pytest.raises(InputError, match="defined in a notebook or script"):
        del stopped, study
        cogfront.verify(tmp_path / "out")


def test_what_cannot_be_a_model_is_explained(tmp_path):
    lock = threading.Lock()

    @model(measures=["y"])
    def locked():
        return lock

    with pytest.raises(InputError, match=r"theories\.locked: locked uses something that cannot be sent"):
        curve_study({"locked": locked}).run(tmp_path)
    with pytest.raises(InputError, match="needs `@model"):
        curve_study({"plain": lambda: None})
    with pytest.raises(InputError, match="Did you mean 'seed'"):
        curve_study({"line": line}, sead=3)
    with pytest.raises(TypeError, match="Did you mean 'workers'"):
        curve_study({"line": line}).run(tmp_path, worker=2)


def test_a_changed_copy_leaves_the_study_alone():
    study = curve_study({"line": line})
    other = study.with_theory("line", "context").with_search(budget=99).with_seed(5)
    assert [(fit.seed, fit.search.budget) for one in (study, other) for fit in one.fits.values()] == [(1, 40), (5, 99)]
    with study._ready({}) as (_, ours), other._ready({}) as (_, theirs):
        assert (
            ours[""].theories["line"].model.startswith("function:") and theirs[""].theories["line"].model == "context"
        )


def test_importing_cogfront_loads_nothing_heavy():
    code = "import sys, cogfront; print({'numpy', 'pydantic', 'pandas'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
    assert all(getattr(cogfront, name).__name__ == name for name in cogfront.__all__)
