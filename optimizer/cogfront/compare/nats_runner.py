"""A runner whose work is done by the services at a broker."""

import sys
import threading
from collections.abc import Sequence

from cogfront.carriers.local.carrier import Job, Watcher
from cogfront.carriers.nats.client import Service
from cogfront.carriers.nats.jobs import run_on_nats
from cogfront.carriers.nats.submission import Preparer
from cogfront.compare.runner import Runner
from cogfront.study.study import Study, Theory
from cogfront_adapter.errors import CogfrontError
from cogfront_adapter.service.broker import Broker
from cogfront_proto.v1.worker_pb2 import Result, Task

_TASKS_AT_ONCE = 16


class NatsRunner(Runner):
    shares_workers = False

    def __init__(self, broker: Broker, progress: Watcher | bool = False) -> None:
        super().__init__(_TASKS_AT_ONCE, progress)
        self._broker = broker
        self._service = Service(broker, self._on_wait)
        self._preparer, self._preparing = Preparer(), threading.Lock()
        self._awaited: set[str] = set()
        self._closed = False

    def _run(self, jobs: Sequence[Job], watcher: Watcher | None) -> None:
        run_on_nats(jobs, self._broker, watcher)

    def address(self, study: Study, theory: str) -> Theory:
        with self._preparing:
            alone = study.model_copy(update={"theories": {theory: study.theories[theory]}})
            return self._preparer.prepare(alone).theories[theory]

    def perform(self, task: Task, model: str) -> Result:
        return self._service.perform(task, model)

    def slots_for(self, model: str) -> int:
        names = (model, f"local/{model}")
        return max((offer.slots for offer in self._service.models() if offer.model in names), default=0) or 1

    def close(self) -> None:
        self._closed = True
        self._preparer.close()
        self._service.close()

    def _on_wait(self, awaited: str) -> None:
        if self._closed:
            raise CogfrontError("interrupted.")
        if awaited not in self._awaited:
            self._awaited.add(awaited)
            print(f"Waiting for {awaited}.", file=sys.stderr, flush=True)
