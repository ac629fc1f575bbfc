"""The seam between this package and a carrier: run these jobs, or ask this model."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import LifoQueue
from typing import Self, TypeVar

from cogfront.carriers.local.carrier import Job, Watcher, run_locally, usable_cores
from cogfront.compare.progress import FitCounter
from cogfront.study.sources import find_source
from cogfront.study.study import Study, Theory
from cogfront_adapter.errors import CogfrontError
from cogfront_adapter.perform import perform
from cogfront_adapter.slot import Slots
from cogfront_proto.v1.worker_pb2 import Result, Task

Item = TypeVar("Item")
Made = TypeVar("Made")


class Runner(ABC):
    shares_workers = True  # among all models

    def __init__(self, width: int, progress: Watcher | bool) -> None:
        """`progress` is a watcher, or whether to count the fits on standard error."""
        self.width = width  # tasks that are worth having out at once
        self._progress = progress

    def run(self, jobs: Sequence[Job]) -> None:
        """Run or resume studies, leaving a record in each job's folder."""
        if self._progress is True:
            with FitCounter(len(jobs)) as counter:
                self._run(jobs, counter.watch)
        else:
            self._run(jobs, self._progress or None)

    @abstractmethod
    def _run(self, jobs: Sequence[Job], watcher: Watcher | None) -> None: ...

    def address(self, study: Study, theory: str) -> Theory:
        """The theory with its model as `perform` takes it. Any thread may call either."""
        return study.theories[theory]

    @abstractmethod
    def perform(self, task: Task, model: str) -> Result: ...

    @abstractmethod
    def close(self) -> None:
        """Also ends the tasks that other threads are waiting for."""

    def slots_for(self, model: str) -> int:
        """How many of the model's runs can go on at once."""
        return self.width

    def map(self, function: Callable[[Item], Made], items: Iterable[Item]) -> list[Made]:
        """For work that mostly waits on `perform`."""
        if len(items := list(items)) == 1:
            return [function(items[0])]
        threads = ThreadPoolExecutor(self.width)
        try:
            return list(threads.map(function, items))
        finally:
            threads.shutdown(wait=False, cancel_futures=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class LocalRunner(Runner):
    def __init__(self, workers: int | None = None, progress: Watcher | bool = False) -> None:
        super().__init__(workers or usable_cores(), progress)
        self._closed = threading.Event()
        self._slots: list[Slots] = []
        self._open()

    def _open(self) -> None:
        self._slots = [Slots() for _ in range(self.width)]
        self._idle: LifoQueue[Slots] = LifoQueue()  # the last one used has its processes warm
        for slots in self._slots:
            self._idle.put(slots)

    def _run(self, jobs: Sequence[Job], watcher: Watcher | None) -> None:
        self._end_processes()  # the carrier starts its own
        self._open()
        run_locally(jobs, self.width, watcher)

    def perform(self, task: Task, model: str) -> Result:
        source, slots = find_source(model, Path.cwd()), self._idle.get()
        try:
            if self._closed.is_set():
                raise CogfrontError("interrupted.")
            return perform(task, source, slots)
        finally:
            if self._closed.is_set():
                slots.close()
            self._idle.put(slots)

    def close(self) -> None:
        self._closed.set()
        self._end_processes()

    def _end_processes(self) -> None:
        for slots in self._slots:
            slots.close()
