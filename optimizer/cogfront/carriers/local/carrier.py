"""Carries steps and tasks between aggregators and child processes."""

import contextlib
import os
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from cogfront.aggregator.aggregator import Aggregator
from cogfront.aggregator.status import TheoryStatus
from cogfront.carriers.local.lanes import OptimizerLane, Sequel, WorkerLane
from cogfront.record.record import Record
from cogfront.study.sources import sources_of
from cogfront.study.study import Study
from cogfront_adapter.errors import InputError, Unreachable
from cogfront_adapter.perform import perform
from cogfront_adapter.slot import Source
from cogfront_proto.v1.search_pb2 import Proposal, Step
from cogfront_proto.v1.worker_pb2 import Result, Task

_TICK_SECONDS = 0.1
_RETRY_SECONDS = 1.0
_LONG_TASK_SECONDS = 1.0


class Job(NamedTuple):
    study: Study
    folder: Path


# Gets a job, its theories' progress, and the models that cannot be reached.
Watcher = Callable[[Job, Sequence[TheoryStatus], Sequence[str]], object]


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_locally(jobs: Iterable[Job], workers: int | None = None, watcher: Watcher | None = None) -> None:
    """Run or resume studies, sharing one set of processes. Raises InputError before a bad study does any work."""
    with threadpool_limits(1), contextlib.closing(LocalCarrier(workers or usable_cores(), watcher)) as carrier:
        carrier.run(jobs)


class LocalCarrier:
    def __init__(self, workers: int, watcher: Watcher | None) -> None:
        self._workers = workers
        self._watcher = watcher
        self._sequels: SimpleQueue[Sequel] = SimpleQueue()
        self._lanes = [WorkerLane(self._sequels) for _ in range(workers)]
        # Lets a quick model finish while slow ones hold every worker.
        self._express = WorkerLane(self._sequels)
        self._optimizers: list[OptimizerLane] = []
        self._optimizer_of: dict[tuple[Aggregator, str], OptimizerLane] = {}
        self._running: dict[Aggregator, Job] = {}
        self._checking: set[Aggregator] = set()
        self._sources: dict[str, Source] = {}
        self._seconds_used: defaultdict[str, float] = defaultdict(float)
        self._slow: set[str] = set()
        self._unreachable: dict[str, float] = {}  # when to try each model again

    def run(self, jobs: Iterable[Job]) -> None:
        waiting, next_tick = iter(jobs), 0.0
        while True:
            while len(self._running) < 2 * self._workers + 1 and (job := next(waiting, None)):
                self._open(job)
            if not self._running:
                return
            self._check_input()
            self._send_steps()
            self._send_tasks()
            ticked = time.monotonic() >= next_tick
            next_tick = time.monotonic() + _TICK_SECONDS if ticked else next_tick
            if not self._report_and_retire(everyone=ticked):
                self._receive()

    def close(self) -> None:
        for lane in (*self._lanes, self._express, *self._optimizers):
            lane.close()
        for aggregator in self._running:
            aggregator.record.close()

    def _open(self, job: Job) -> None:
        self._sources |= sources_of(job.study)
        searches = 1 if job.study.search.steps_theories_together else len(job.study.theories)
        while len(self._optimizers) < min(self._workers, usable_cores(), searches + len(self._running)):
            self._optimizers.append(OptimizerLane(self._sequels))
        with contextlib.ExitStack() as on_error:
            record = on_error.enter_context(Record(job.folder, writing=True))
            aggregator = Aggregator(record, job.study, verify_models=True)
            on_error.pop_all()
        self._running[aggregator] = job
        self._checking.add(aggregator)

    def _check_input(self) -> None:
        """Until its models have accepted a study, none of it is run or recorded."""
        for aggregator in list(self._checking):
            theories = aggregator.theories.values()
            for theory in theories:
                if theory.bad_input:
                    raise InputError(theory.stopped)
            if all(one.entrant or one.stopped or one.model in self._unreachable for one in theories):
                self._checking.remove(aggregator)

    def _send_steps(self) -> None:
        for aggregator in self._running.keys() - self._checking:
            for step in aggregator.take_steps():
                if (aggregator, step.search) not in self._optimizer_of:
                    load = Counter(self._optimizer_of.values())
                    self._optimizer_of[aggregator, step.search] = min(self._optimizers, key=load.__getitem__)
                lane = self._optimizer_of[aggregator, step.search]
                lane.submit(partial(self._step, lane, aggregator, step))

    def _step(self, lane: OptimizerLane, aggregator: Aggregator, step: Step) -> Sequel:
        return partial(self._on_proposal, aggregator, lane.optimizer.step(step))

    def _on_proposal(self, aggregator: Aggregator, proposal: Proposal) -> None:
        if aggregator in self._running:
            aggregator.on_proposal(proposal)

    def _send_tasks(self) -> None:
        now = time.monotonic()
        while idle := [lane for lane in self._lanes if lane.busy_since is None]:
            if not self._send_one(idle, now, quick_only=False):
                return
        held_up = all(now - (lane.busy_since or now) > _LONG_TASK_SECONDS for lane in self._lanes)
        if held_up and self._express.busy_since is None:
            self._send_one([self._express], now, quick_only=True)

    def _send_one(self, idle: Sequence[WorkerLane], now: float, *, quick_only: bool) -> bool:
        offers = [
            (aggregator, theory)
            for aggregator in self._running
            for theory in aggregator.theories_with_work()
            if self._unreachable.get(theory.model, 0) <= now
            and (theory.to_describe or aggregator not in self._checking)
            and not (quick_only and (theory.model in self._slow or self._is_holding_up(theory.model, now)))
        ]
        for aggregator, theory in sorted(offers, key=lambda offer: self._seconds_used[offer[1].model]):
            if task := aggregator.take_task(theory, self._workers):
                source = self._sources[theory.model]
                lane = max(idle, key=lambda lane: source.host in lane.hosts)
                lane.busy_since, lane.model = now, theory.model
                lane.hosts.add(source.host)
                self._seconds_used[theory.model] += 1e-6  # so that models not yet timed take turns
                lane.submit(partial(self._perform, lane, aggregator, task, source))
                return True
        return False

    def _is_holding_up(self, model: str, now: float) -> bool:
        return any(lane.model == model and now - (lane.busy_since or now) > _LONG_TASK_SECONDS for lane in self._lanes)

    def _perform(self, lane: WorkerLane, aggregator: Aggregator, task: Task, source: Source) -> Sequel:
        try:
            result = perform(task, source, lane.slots)
        except Unreachable:
            result = None
        return partial(self._on_result, lane, aggregator, task, result)

    def _on_result(self, lane: WorkerLane, aggregator: Aggregator, task: Task, result: Result | None) -> None:
        lane.busy_since = None
        if aggregator not in self._running:
            return
        if result is None:
            self._unreachable[lane.model] = time.monotonic() + _RETRY_SECONDS
            aggregator.release(task.id)
            return
        self._unreachable.pop(lane.model, None)
        self._seconds_used[lane.model] += result.seconds
        (self._slow.add if result.seconds > _LONG_TASK_SECONDS and task.HasField("evaluate") else self._slow.discard)(
            lane.model
        )
        aggregator.on_result(result, lane.model)

    def _report_and_retire(self, *, everyone: bool) -> bool:
        """Commit while the children work. Returns whether a study finished."""
        retired = False
        for aggregator, job in list(self._running.items()):
            if aggregator not in self._checking:
                aggregator.commit()
            finished = aggregator not in self._checking and aggregator.finished
            if self._watcher and (finished or everyone):
                self._watcher(job, aggregator.status(), list(self._unreachable))
            if finished:
                retired = True
                del self._running[aggregator]
                self._optimizer_of = {key: lane for key, lane in self._optimizer_of.items() if key[0] is not aggregator}
                aggregator.record.close()
        return retired

    def _receive(self) -> None:
        with contextlib.suppress(Empty):
            self._sequels.get(timeout=_TICK_SECONDS)()
            while True:
                self._sequels.get_nowait()()
