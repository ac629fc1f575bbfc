"""One running study on the service. Whatever goes wrong with it stops only this study."""

import contextlib
import time
import traceback
from collections import deque
from collections.abc import Iterator

from cogfront.aggregator.aggregator import Aggregator, Malformed
from cogfront.aggregator.status import TheoryStatus
from cogfront.aggregator.theory_run import TheoryRun
from cogfront.carriers.nats.queue import Order, Queue
from cogfront_adapter.errors import CogfrontError
from cogfront_adapter.names import printable
from cogfront_adapter.service.subjects import ModelName
from cogfront_adapter.service.telemetry import warn
from cogfront_proto.experiments import experiment_of
from cogfront_proto.v1 import service_pb2 as pb
from cogfront_proto.v1.worker_pb2 import Result

_UNTIMED_SECONDS = 0.1
_PACE_SAMPLES = 600


class HostedStudy:
    def __init__(self, handle: str, aggregator: Aggregator) -> None:
        self.handle, self.aggregator = handle, aggregator
        self.theories = {name: HostedTheory(self, theory) for name, theory in aggregator.theories.items()}
        self.problem = ""
        self.closed = False
        # After a restart, workers get this long to say what they hold before it is cut again.
        self.resting_seconds = 0.0

    @contextlib.contextmanager
    def guarded(self) -> Iterator[None]:
        try:
            yield
        except Malformed:
            raise
        except Exception as error:
            # What is in memory may now be ahead of the record, so nothing more may be committed.
            self.closed = True
            self.problem = self.problem or self.without_paths(explain(error, self.handle))

    def without_paths(self, text: str) -> str:
        return text.replace(str(self.aggregator.record.folder), f"the service's study {self.handle}")

    def customers(self) -> list["HostedTheory"]:
        if self.closed or self.resting_seconds > 0:
            return []
        return [self.theories[theory.name] for theory in self.aggregator.theories_with_work()]

    def reclaim(self, task_id: str, queue: Queue) -> "HostedTheory | None":
        theory = None if self.closed else self.aggregator.reclaim(task_id, str(queue.model), queue.version)
        return self.theories[theory.name] if theory else None

    def on_result(self, result: Result, model: ModelName) -> bool:
        with self.guarded():
            return not self.closed and self.aggregator.on_result(result, str(model))
        return False

    def tick(self, seconds: float) -> None:
        self.resting_seconds -= seconds
        for status in self.aggregator.status():
            self.theories[status.theory].note_pace(status.evaluations)

    def status(self, state: str) -> pb.StudyStatus:
        theories = [self.theories[one.theory].progress(one) for one in self.aggregator.status()]
        name = self.aggregator.study.name
        return pb.StudyStatus(handle=self.handle, name=name, state=state, problem=self.problem, theories=theories)


class HostedTheory:
    """A queue's `Customer`."""

    def __init__(self, study: HostedStudy, theory: TheoryRun) -> None:
        self._study, self._aggregator, self._theory = study, study.aggregator, theory
        self.model = ModelName.parse(theory.model)
        self.turn = 0.0
        recorded = theory.log.plan()
        self._pinned = recorded.version if recorded else theory.study.theories[theory.name].version
        self._pace: deque[tuple[float, float]] = deque(maxlen=_PACE_SAMPLES)

    @property
    def version(self) -> str | None:
        return self._theory.entrant.plan.version if self._theory.entrant else self._pinned

    @property
    def closed(self) -> bool:
        return self._study.closed or bool(self._theory.stopped)

    def take(self, slots: int) -> Order | None:
        with self._study.guarded():
            if self.closed or (task := self._aggregator.take_task(self._theory, slots)) is None:
                return None
            name = experiment.name if (experiment := experiment_of(task)) else ""
            runs = task.evaluate.genotypes * task.evaluate.runs
            seconds = runs * self._theory.seconds_per_run.get(name, _UNTIMED_SECONDS)
            whole = self._theory.study.experiment_messages.get(name)
            return Order(task, whole, seconds, self._aggregator.is_last_attempt(task.id))
        return None

    def release(self, task_id: str) -> None:
        self._aggregator.release(task_id)

    def pardon(self, task_id: str) -> None:
        self._aggregator.pardon(task_id, self.version or "")

    def on_result(self, result: Result) -> bool:
        return self._study.on_result(result, self.model)

    def note_pace(self, evaluations: float) -> None:
        if self._theory.entrant and (not self._pace or self._pace[-1][1] != evaluations):
            self._pace.append((time.monotonic(), evaluations))

    def progress(self, status: TheoryStatus) -> pb.TheoryProgress:
        progress = pb.TheoryProgress(
            theory=status.theory,
            model=status.model,
            version=printable(self.version or ""),
            stage=status.stage,
            evaluations=status.evaluations,
            budget=status.budget,
            failed_runs=status.failed_runs,
            failures={printable(reason): count for reason, count in self._theory.standing.failures.items()},
            tasks_out=0 if self.closed else status.tasks_out,
            awaits_optimizer=status.awaits_optimizer,
            problem=printable(self._study.without_paths(status.problem), keep="\n"),
            bad_input=status.bad_input,
        )
        if status.budget and status.stage in ("searching", "confirming") and self._pace and not self.closed:
            since, then = self._pace[0]
            if status.evaluations > then:
                left = max(status.budget - status.evaluations, 0)
                progress.seconds_left = left * (time.monotonic() - since) / (status.evaluations - then)
        return progress


def explain(error: Exception, handle: str) -> str:
    if isinstance(error, CogfrontError | OSError):
        return str(error)
    warn("unexpected error", study=handle, traceback="".join(traceback.format_exception(error)))
    return f"the aggregator failed: {error!r}"
