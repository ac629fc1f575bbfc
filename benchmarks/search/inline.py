"""Runs cogfront's whole pipeline in this process, as the peers run, so that start-up and imports are left out."""

import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from cogfront.aggregator.aggregator import Aggregator
from cogfront.record.record import Record
from cogfront.report.findings import TheoryFindings, read_findings
from cogfront.search.optimizer import Optimizer
from cogfront.study.study import Study
from cogfront_adapter import Model, python_runs
from cogfront_adapter.experiment import parse_experiment
from cogfront_adapter.perform import perform
from cogfront_adapter.slot import Source
from cogfront_proto.v1 import fitness_pb2 as pb


@dataclass
class InlineSlot:
    model: Model

    def describe(self, source: Source, request: pb.DescribeRequest) -> pb.DescribeResponse:
        return self.model.describe(parse_experiment(request.experiment) if request.HasField("experiment") else None)

    def evaluate(self, source: Source, request: pb.EvaluateRequest) -> pb.EvaluateResponse:
        return python_runs.evaluate(self.model, request)

    def close(self) -> None:
        """There is no process to end."""


@dataclass
class InlineRun:
    findings: TheoryFindings
    seconds: float
    search_seconds: list[tuple[int, float]]  # each step's time, with the evaluations scored before it


def run_inline(study: Study, model: Model) -> InlineRun:
    """The study has one theory."""
    started, steps = time.perf_counter(), []
    with tempfile.TemporaryDirectory() as folder, Record(Path(folder), writing=True) as record:
        aggregator, optimizer, slot = Aggregator(record, study), Optimizer(), InlineSlot(model)
        (theory,) = aggregator.theories.values()
        while not aggregator.finished:
            for step in list(aggregator.take_steps()):
                before = time.perf_counter()
                proposal = optimizer.step(step)
                steps.append((theory.standing.evaluations, time.perf_counter() - before))
                aggregator.on_proposal(proposal)
            while task := aggregator.take_task(theory):
                aggregator.on_result(perform(task, Source("module", ""), slot), theory.model)
            aggregator.commit()
        if theory.stopped:
            raise RuntimeError(theory.stopped)
        return InlineRun(read_findings(record).theories[0], time.perf_counter() - started, steps)
