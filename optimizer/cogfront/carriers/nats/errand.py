"""One task that the organiser wants done outside any study."""

import asyncio
import hashlib
import secrets

from cogfront.carriers.nats.queue import Order
from cogfront_adapter.errors import InputError
from cogfront_adapter.service.subjects import ModelName
from cogfront_proto.experiments import experiment_of
from cogfront_proto.v1.fitness_pb2 import Experiment
from cogfront_proto.v1.worker_pb2 import Result, Task

_GUESSED_SECONDS = 0.1


class Errand:
    """A queue's `Customer`. Whatever comes back, `lost` included, is the organiser's to judge."""

    def __init__(self, model: ModelName, task: Task) -> None:
        if task.WhichOneof("work") is None:
            raise InputError("a task must ask to describe or to evaluate.")
        self.model, self.version = model, task.model_version or None
        self.turn = 0.0
        self.waiting = True
        self.result: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._asked = task.study, task.id
        self._task = task
        self._experiment = None
        if experiment := experiment_of(task):
            experiment.id = experiment.id or hashlib.sha256(experiment.SerializeToString()).hexdigest()
            self._experiment = Experiment()
            self._experiment.CopyFrom(experiment)

    @property
    def closed(self) -> bool:
        return self.result.done()

    def take(self, slots: int) -> Order | None:
        if not self.waiting:
            return None
        self.waiting = False
        self._task.study, self._task.id = "errand", secrets.token_hex(8)
        return Order(self._task, self._experiment, _GUESSED_SECONDS, last_attempt=False)

    def release(self, task_id: str) -> None:
        self.waiting = True

    def pardon(self, task_id: str) -> None:
        """Nothing is counted."""

    def on_result(self, result: Result) -> bool:
        result.study, result.task_id = self._asked
        if not self.closed:
            self.result.set_result(result)
        return True
