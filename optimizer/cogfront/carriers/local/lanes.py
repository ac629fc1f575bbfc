"""Threads that each wait on one child process, so that the carrier's own loop never does."""

import threading
import time
from collections.abc import Callable
from queue import SimpleQueue

from cogfront_adapter.errors import CogfrontError
from cogfront_adapter.python_child import ChildEnded, PythonChild
from cogfront_adapter.slot import Slots
from cogfront_proto.v1.search_pb2 import Proposal, Step

# A job runs on its lane's thread, and returns what the carrier's thread is to do with the outcome.
Sequel = Callable[[], object]
Job = Callable[[], Sequel]

_OPTIMIZER_ATTEMPTS = 3


class Lane:
    def __init__(self, sequels: SimpleQueue[Sequel]) -> None:
        self._jobs: SimpleQueue[Job | None] = SimpleQueue()
        self._sequels = sequels
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def submit(self, job: Job) -> None:
        self._jobs.put(job)

    def interrupt(self) -> None:
        """End the lane's child processes."""

    def close(self) -> None:
        self._jobs.put(None)
        # A job that was already queued can start a new child, so keep ending them until the thread has gone.
        deadline = time.monotonic() + 5
        while self._thread.is_alive() and time.monotonic() < deadline:
            self.interrupt()
            self._thread.join(0.05)
        self.interrupt()

    def _work(self) -> None:
        while job := self._jobs.get():
            try:
                self._sequels.put(job())
            except Exception as error:
                self._sequels.put(_raising(error))


def _raising(error: Exception) -> Sequel:
    def reraise() -> None:
        raise error

    return reraise


class WorkerLane(Lane):
    def __init__(self, sequels: SimpleQueue[Sequel]) -> None:
        super().__init__(sequels)
        self.slots = Slots()
        self.busy_since: float | None = None
        self.hosts: set[str] = set()  # those that it has started
        self.model = ""  # of its latest task

    def interrupt(self) -> None:
        self.slots.close()


class OptimizerLane(Lane):
    def __init__(self, sequels: SimpleQueue[Sequel]) -> None:
        super().__init__(sequels)
        self.optimizer = OptimizerChild()

    def interrupt(self) -> None:
        self.optimizer.close()


class OptimizerChild:
    def __init__(self) -> None:
        self._child: PythonChild | None = self._start()
        self._deaths = 0

    @staticmethod
    def _start() -> PythonChild:
        return PythonChild("cogfront.carriers.local.optimizer_host")

    def step(self, step: Step) -> Proposal:
        self._child = self._child or self._start()
        try:
            proposal = Proposal.FromString(self._child.call(step.SerializeToString()))
        except ChildEnded as ended:
            self._child = None
            self._deaths += 1
            if self._deaths >= _OPTIMIZER_ATTEMPTS:
                raise CogfrontError(f"the optimizer keeps dying:\n{ended.log}") from None
            return Proposal(search=step.search, position=step.position + len(step.events), needs_state=True)
        self._deaths *= proposal.needs_state
        return proposal

    def close(self) -> None:
        if self._child:
            self._child.close()
