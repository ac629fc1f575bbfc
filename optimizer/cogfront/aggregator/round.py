"""An open round: its work, and its scores once the work is done."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cogfront.aggregator.answers import Answers
from cogfront.aggregator.grid import Grid
from cogfront.aggregator.layout import Asked, Layout
from cogfront.aggregator.standing import Front
from cogfront.criteria.confirmation import Runs, confirm
from cogfront.record.search_log import SearchLog, Tile
from cogfront.search.methods import LEARNS_FROM_PREDICTIONS
from cogfront.study.plan import Plan
from cogfront.study.requests import evaluate_request, run_seeds, stable_number
from cogfront.study.study import Study
from cogfront_adapter.summary import Summary
from cogfront_proto.arrays import Floats, pack, unpack
from cogfront_proto.v1 import search_pb2 as pb
from cogfront_proto.v1.fitness_pb2 import EvaluateRequest
from cogfront_proto.v1.worker_pb2 import Block


class Entrant:
    """A theory with a plan, in its study."""

    def __init__(self, study: Study, plan: Plan) -> None:
        self.study = study
        self.plan = plan

    @cached_property
    def searching(self) -> Layout:
        return Layout(self.study, self.plan, confirm=False)

    @cached_property
    def confirming(self) -> Layout:
        return Layout(self.study, self.plan, confirm=True)


class OpenBatch:
    def __init__(self, entrant: Entrant, message: pb.Batch, round_number: int, index: int) -> None:
        self.study, self.plan = entrant.study, entrant.plan
        self.message, self.round, self.index = message, round_number, index
        self.confirms = message.stream == pb.STREAM_CONFIRM
        self.layout = entrant.confirming if self.confirms else entrant.searching
        self.genotypes: Floats = unpack(message.genotypes)
        self.evaluations = len(self.genotypes) * message.runs // self.plan.runs
        self.works = [Work(self, asked) for asked in self.layout.asked]

    @cached_property
    def predicted(self) -> Summary:
        """Over the scorer's cells. This and what follows need all the work to be done."""
        parts = zip(*(work.answers.summary for work in self.works), strict=True)
        return Summary(*(np.hstack(part) if len(part) > 1 else part[0] for part in parts))

    @cached_property
    def completed(self) -> Floats:
        return np.column_stack([work.answers.completed.mean(axis=1) for work in self.works])

    @cached_property
    def scored(self) -> Front:
        count, layout = len(self.genotypes), self.layout
        front = Front.blank(self.genotypes, len(self.study.criteria), resamples=self.confirms)
        front.completed[:] = self.completed[:, layout.deciding_experiments].mean(axis=1)
        front.places[:] = np.column_stack([np.full(count, self.round), np.full(count, self.index), np.arange(count)])
        if self.confirms:
            seed = stable_number(self.study.seed, self.plan.theory, self.round)
            for row in range(count):
                runs = [Runs(work.answers.runs[row], work.answers.completed[row]) for work in self.works]
                front.scores[row], front.errors[row], front.resamples[row] = confirm(
                    layout.scorer, runs, self.plan.runs, seed
                )
            return front
        mean, runs_with_value, spread = self.predicted
        one_evaluation = Summary(mean, runs_with_value * (self.plan.runs / self.message.runs), spread)
        front.scores[:, layout.columns] = layout.scorer.score(one_evaluation, self.completed)
        if not self.plan.stochastic:
            front.errors[np.isfinite(front.scores)] = 0
        return front

    def feedback(self) -> pb.ScoredBatch:
        scores = self.scored.scores.take(self.layout.searched_columns, axis=1)
        scores[np.isnan(scores).any(axis=1)] = np.nan
        completed = self.completed[:, self.layout.searched_experiments]
        feedback = pb.ScoredBatch(batch=self.message, scores=pack(scores), completed=pack(completed))
        if self.study.search.method in LEARNS_FROM_PREDICTIONS:
            fields = (feedback.mean, feedback.count, feedback.spread)[: 3 if self.plan.stochastic else 1]
            for field, part in zip(fields, self.predicted, strict=False):
                field.CopyFrom(pack(part.take(self.layout.sketch_cells, axis=1)))
        return feedback


@dataclass(eq=False)
class Work:
    """One batch on one experiment."""

    batch: OpenBatch
    asked: Asked

    def __post_init__(self) -> None:
        batch = self.batch
        shape = len(batch.genotypes), batch.message.runs
        parallel = batch.study.search.parallel
        self.grid = Grid(*shape, cells=self.asked.scored.size, batch_size=batch.plan.batch_size, parallel=parallel)
        self.answers = Answers(self.asked, *shape, keep_runs=batch.confirms)
        self._experiment = batch.study.experiment_messages[self.asked.experiment]

    @cached_property
    def key(self) -> str:
        """Names the work by its content, so that a late result can only ever be matched to what it answers."""
        batch = self.batch
        context = (
            batch.study.seed,
            batch.round,
            batch.index,
            self._experiment.id,
            self.asked.measures,
            batch.plan.version,
        )
        content = batch.message.SerializeToString(deterministic=True) + self.asked.scored.tobytes()
        return hashlib.sha256(repr((context, batch.plan.space.columns)).encode() + content).hexdigest()[:24]

    def request(self, tile: Tile) -> EvaluateRequest:
        batch, rows = self.batch, tile.area[0]
        indices = unpack(batch.message.first_seed)[rows, None] + np.arange(tile.first_run, tile.end_run)
        seeds = run_seeds(
            batch.study.seed, batch.plan.theory, self.asked.experiment, confirm=batch.confirms, indices=indices
        )
        return evaluate_request(
            batch.plan.space,
            self._experiment,
            self.asked.measures,
            batch.genotypes[rows],
            seeds,
            first_run=tile.first_run,
            timeout=batch.study.theories[batch.plan.theory].timeout,
        )

    def add(self, tile: Tile, block: Block) -> None:
        self.answers.add(tile, block)
        self.grid.finish(tile)


class OpenRound:
    def __init__(self, entrants: Mapping[str, Entrant], number: int, message: pb.Round) -> None:
        self.number = number
        self.batches = [
            OpenBatch(entrants[one.theory], one, number, index) for index, one in enumerate(message.batches)
        ]
        self.works = [work for batch in self.batches for work in batch.works]

    @classmethod
    def load(cls, entrants: Mapping[str, Entrant], log: SearchLog, number: int) -> "OpenRound":
        loaded = cls(entrants, number, log.round(number))
        works = {(work.batch.index, work.asked.experiment): work for work in loaded.works}
        for stored in log.blocks(number):
            works[stored.batch, stored.experiment].add(stored.tile, stored.block)
        return loaded

    @property
    def finished(self) -> bool:
        return not any(work.grid.unfinished for work in self.works)

    def feedback(self) -> pb.Event:
        return pb.Event(feedback=pb.Feedback(batches=[one.feedback() for one in self.batches if not one.confirms]))
