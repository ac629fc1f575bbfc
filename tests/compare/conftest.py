from pathlib import Path

import in_process
import numpy as np
import pytest
from languages.conftest import command_line  # noqa: F401

from benchmarks.search.inline import InlineSlot
from cogfront.api import study as api
from cogfront.compare.asking import TheoryModel
from cogfront.compare.recovery.sampling import Assumed
from cogfront.compare.recovery.simulation import Simulator
from cogfront.compare.runner import Runner
from cogfront.study.sources import find_source
from cogfront_adapter import python_host
from cogfront_adapter.held_functions import held_function, unpickled
from cogfront_adapter.perform import perform


def _model(reference):
    source = find_source(reference, Path())
    if source.kind == "function":
        return unpickled(held_function(reference).pickled)
    return python_host._load(source.kind, source.location)


class InlineRunner(Runner):
    """The real aggregator, search and record, without the cost of starting processes."""

    def _run(self, jobs, watcher):
        for study, folder in jobs:
            in_process.run(folder, study, {one.model: _model(one.model) for one in study.theories.values()})

    def perform(self, task, model):
        return perform(task, find_source(model, Path()), InlineSlot(_model(model)))

    def close(self):
        pass


@pytest.fixture
def inline(monkeypatch):
    monkeypatch.setattr(api, "open_runner", lambda where: InlineRunner(1, False))


@pytest.fixture
def simulator(inline):
    """Simulates a study under its first theory, at one genotype, with each of so many seeds."""

    def make(study, genotype, seeds, **assumed):
        with study._ready({}) as (runner, fits):
            fit = next(iter(fits.values()))
            model = TheoryModel(runner, fit, next(iter(fit.theories)))
            made = Simulator(model, Assumed(**assumed), one_participant=bool(study.participants))
            return [made.simulate(np.array(genotype, float), seed, "Simulated.") for seed in range(seeds)]

    return make
