"""Asks a theory's model for descriptions and runs, outside any search."""

import math
import secrets
from collections import Counter
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cogfront.aggregator.grid import ATTEMPTS, Grid
from cogfront.aggregator.round import Work
from cogfront.compare.runner import Runner
from cogfront.record.search_log import Tile
from cogfront.study.plan import Plan, experiments_for, make_plan
from cogfront.study.study import Study
from cogfront_adapter.errors import Broken, Refused
from cogfront_adapter.summary import summarise
from cogfront_adapter.toml_file import located
from cogfront_proto.arrays import Flags, Floats, pack, unpack
from cogfront_proto.v1 import fitness_pb2 as pb
from cogfront_proto.v1.worker_pb2 import Block, Result, Task


class Answered(NamedTuple):
    values: Floats  # genotypes x runs x cells; NaN where a run failed or has no value
    completed: Flags  # genotypes x runs
    failures: Counter[str]  # runs by reason
    seconds: float  # in the model


class TheoryModel:
    """Raises Refused or Broken, naming the theory, if the model cannot take an experiment or cannot start."""

    def __init__(self, runner: Runner, study: Study, name: str) -> None:
        self.runner, self.study, self.name = runner, study, name
        self.theory = runner.address(study, name)
        self.place = f"{study.origin}: theories.{name}"
        self._descriptions: dict[str, pb.DescribeResponse] = {}

    def describe(self, experiment: str = "") -> pb.DescribeResponse:
        if experiment not in self._descriptions:
            request = pb.DescribeRequest(experiment=self.study.experiment_messages.get(experiment))
            task = Task(describe=request, model_version=self.theory.version or "")
            for _ in range(ATTEMPTS):
                if (result := self._perform(task, experiment)).HasField("description"):
                    break
            else:
                raise Broken(f"{self.place}: the model cannot run: {result.lost.reason}", result.lost.log)
            self._descriptions[experiment] = result.description
        return self._descriptions[experiment]

    @cached_property
    def plan(self) -> Plan:
        experiments = experiments_for(self.describe(), self.study.criteria)
        return make_plan(self.study, self.name, self.describe(), {name: self.describe(name) for name in experiments})

    def ask(self, request: pb.EvaluateRequest, scored: Flags, *, shared: bool = True) -> Answered:
        """NaN in a `scored` cell fails a run. Work is cut as in a study, among the workers if `shared`, and retried."""
        shape, description = (request.genotypes, request.runs), self.describe()
        grid = Grid(*shape, cells=scored.size, batch_size=max(description.batch_size, 1), parallel=None)
        values, completed = np.full((*shape, scored.size), np.nan), np.zeros(shape, bool)
        failures: Counter[str] = Counter()
        seconds, share = 0.0, math.ceil(completed.size / (self.runner.width if shared else 1))

        def perform(tile: Tile) -> Result:
            part = self._part(request, tile)
            task = Task(evaluate=part, model_version=description.version, scored=pack(scored), each_run=True)
            return self._perform(task, request.experiment.name)

        while grid.unfinished:
            tiles = []
            while grid.waiting:
                tiles.append(grid.next_tile(share))
                grid.send(tiles[-1])
            results = self.runner.map(perform, tiles) if shared else map(perform, tiles)
            for tile, result in zip(tiles, results, strict=True):
                seconds += result.seconds
                if result.HasField("block"):
                    if result.model_version != description.version:
                        raise Broken(f"{self.place}: the model changed its version while in use. Run this again.")
                    values[tile.area] = unpack(result.block.values)
                    completed[tile.area] = unpack(result.block.completed)
                    failures.update(dict(result.block.failure_counts))
                    grid.finish(tile)
                elif grid.lose(tile):
                    failures[result.lost.reason] += 1
                    grid.finish(tile)
        return Answered(values, completed, failures, seconds)

    def complete(self, work: Work, request: pb.EvaluateRequest | None = None, *, shared: bool = True) -> Answered:
        """Answer all of a round's work on one experiment, so that its batch can be scored."""
        answered = self.ask(request or work.request(whole(work)), work.asked.scored, shared=shared)
        mean, count, spread = map(pack, summarise(answered.values))
        block = Block(
            completed=pack(answered.completed), values=pack(answered.values), mean=mean, count=count, spread=spread
        )
        block.failure_counts.update({"failed": answered.failures.total()} if answered.failures else {})
        work.add(whole(work), block)
        return answered

    def _part(self, request: pb.EvaluateRequest, tile: Tile) -> pb.EvaluateRequest:
        return pb.EvaluateRequest(
            experiment=request.experiment,
            measures=request.measures,
            genotypes=tile.shape[0],
            parameters=[
                pb.ParameterValues(
                    name=one.name, values=np.reshape(one.values, (request.genotypes, -1))[tile.area[0]].ravel().tolist()
                )
                for one in request.parameters
            ],
            runs=tile.shape[1],
            first_run=request.first_run + tile.first_run,
            seeds=np.reshape(request.seeds, (request.genotypes, request.runs))[tile.area].ravel().tolist(),
            timeout_seconds=self.theory.timeout,
            mode=request.mode,
        )

    def _perform(self, task: Task, experiment: str) -> Result:
        task.id = secrets.token_hex(8)
        with located(f"{self.place}.model"):
            result = self.runner.perform(task, self.theory.model)
        if result.HasField("refused"):
            subject = f"the model cannot take the experiment {experiment!r}: " if experiment else ""
            raise Refused(f"{self.place}: {subject}{result.refused.reason}", result.refused.log)
        if result.HasField("broken"):
            raise Broken(f"{self.place}: the model cannot run: {result.broken.reason}", result.broken.log)
        return result


def whole(work: Work) -> Tile:
    return Tile(0, len(work.batch.genotypes), 0, work.batch.message.runs)


def commonest(failures: Counter[str]) -> str:
    return min(failures, key=lambda reason: (-failures[reason], reason))
