"""A vectorised model's batches may share a task, but each reaches the model as it would alone."""

import contextlib

import pytest
from services.studies import NSGA2, front_of, write_study

from cogfront.aggregator.aggregator import Aggregator
from cogfront.record.record import Record
from cogfront.search.optimizer import Optimizer
from cogfront.study.file import load_study
from cogfront_adapter.perform import perform
from cogfront_adapter.slot import Slots, Source
from cogfront_proto.v1.worker_pb2 import Result

# Its predictions depend on the grouping, far more than rounding would.
MODEL = """
from typing import Annotated
import numpy as np
from cogfront_adapter import Real, Simplex, model

@model(measures=["y"], batch=6, runs=2, stochastic={stochastic})
def grouped(experiment, seed, a: Annotated[np.ndarray, Real(0, 4)], w: Annotated[np.ndarray, Simplex(2)]):
    y = a[:, None] * np.array(experiment.design["x"]) + w[:, :1] + a.mean() / 10 + seed[:, None] % 7 / 100
    return {{"y": np.where(a[:, None] > 3.5, np.nan, y)}}
"""


class Watched(Slots):
    def __init__(self):
        super().__init__()
        self.requests = set()

    def evaluate(self, source, request):
        self.requests.add(request.SerializeToString())
        return super().evaluate(source, request)


@pytest.mark.parametrize("stochastic", [False, True])
def test_the_model_gets_the_same_requests_however_they_travel(tmp_path, stochastic):
    (path := tmp_path / "grouped.py").write_text(MODEL.format(stochastic=stochastic))
    study = load_study(write_study(tmp_path, {"grouped": path}, NSGA2 | {"population": 40, "budget": 200}))

    def run(name, slots, seconds, lose_every=1000):
        slots.requests, optimizer, shared = set(), Optimizer(), 0
        with Record(tmp_path / name, writing=True) as record:
            aggregator = Aggregator(record, study)
            while not aggregator.finished:
                for step in list(aggregator.take_steps()):
                    aggregator.on_proposal(optimizer.step(step))
                if task := aggregator.take_task(aggregator.theories["grouped"], workers=2):
                    result = perform(task, Source("python", str(path)), slots)
                    result.seconds, shared = seconds, shared + bool(task.batch_genotypes)
                    if task.batch_genotypes and shared % lose_every == 0:
                        result = Result(task_id=task.id, lost={})
                    aggregator.on_result(result, str(path))
            aggregator.commit()
            failures = aggregator.theories["grouped"].standing.failures
        return shared, (slots.requests, front_of(tmp_path / name), failures)

    with contextlib.closing(Watched()) as slots:
        (apart, expected), (together, quick) = run("slow", slots, 10), run("quick", slots, 1e-3)
        assert apart == 0 < together
        assert expected[2]
        assert quick == expected
        assert run("lossy", slots, 1e-3, lose_every=2)[1] == expected
