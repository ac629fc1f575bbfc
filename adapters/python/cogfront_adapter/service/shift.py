"""A worker's time on one version of a model: steps 2 to 6 of "A worker" in service.proto."""

import asyncio
import contextlib
import secrets
from collections.abc import AsyncIterator
from functools import partial
from typing import Any

from google.protobuf.message import DecodeError

from cogfront_adapter.errors import Busy, InputError, ModelTrouble, Unreachable
from cogfront_adapter.perform import perform
from cogfront_adapter.service import calls, subjects
from cogfront_adapter.service.lifetime import cancel_all, race
from cogfront_adapter.service.link import BROKER_TROUBLE, Link, Puller
from cogfront_adapter.service.pool import TASKS, Pool, PoolSlot
from cogfront_adapter.service.telemetry import DROPPED, log, warn
from cogfront_proto.experiments import experiment_of
from cogfront_proto.v1 import service_pb2 as pb
from cogfront_proto.v1.fitness_pb2 import Experiment
from cogfront_proto.v1.worker_pb2 import Problem, Result, Task

_MOST_EXPERIMENTS, _MOST_EXPERIMENT_BYTES = 256, 256 << 20
# A process that is killed as it starts looks like a model that cannot start, which would stop the theory.
_TRIES_WHEN_BROKEN = 3
_BUSY_SECONDS = 0.2


class Shift:
    def __init__(self, link: Link, pool: Pool, name: subjects.ModelName, version: str) -> None:
        self._link, self._pool, self._name, self._version = link, pool, name, version
        self._subject = subjects.from_workers(*name)
        self._id = secrets.token_hex(8)
        self._slots_on_offer = len(pool.slots)
        self._pull_subject = ""
        self._welcomed, self._over, self._draining = asyncio.Event(), asyncio.Event(), asyncio.Event()
        self._held: dict[str, asyncio.Task[None]] = {}
        self._experiments: dict[str, tuple[Experiment, int]] = {}
        self._fetching = asyncio.Lock()
        self._gate = _Gate()

    async def run(self, stopping: asyncio.Event, drain_seconds: float) -> None:
        """Returns once drained, or when the model is no longer the one on offer."""
        self._draining = stopping
        try:
            await race(self._beat(), self._work_and_drain(drain_seconds))
        finally:
            await cancel_all(*self._held.values())
            await self._tell(heartbeat=pb.Heartbeat(leaving=True))
            with contextlib.suppress(Unreachable, *BROKER_TROUBLE):
                await self._link.client.flush(1)

    async def _work_and_drain(self, drain_seconds: float) -> None:
        await race(self._draining.wait(), self._over.wait(), *map(self._keep_busy, self._pool.slots))
        self._slots_on_offer = 0
        if self._held:
            log("draining", tasks=len(self._held))
            # After a change of model, processes that still have the old one may finish at leisure.
            finished = asyncio.wait(self._held.values())
            await race(finished, self._deadline(drain_seconds))

    async def _deadline(self, seconds: float) -> None:
        await self._draining.wait()
        await asyncio.sleep(seconds)

    async def _beat(self) -> None:
        seconds, heard = 1.0, True
        while True:
            heartbeat = pb.Heartbeat(slots=self._slots_on_offer, held=self._held)
            try:
                reply = await calls.call(self._link, self._subject, self._message(heartbeat=heartbeat), seconds)
            except Unreachable:
                if heard and self._link.connected:
                    heard = False
                    warn("waiting for the aggregator")
                await asyncio.sleep(0.1)
                continue
            answer = pb.WorkerAnswer.FromString(reply)
            if not heard or not self._welcomed.is_set():
                log("taking tasks", worker=self._id)
            self._pull_subject, seconds, heard = answer.pull_subject, max(answer.heartbeat_seconds, 0.05), True
            self._welcomed.set()
            for name in answer.unwanted:
                if (job := self._held.get(name)) and not job.cancelling():
                    job.cancel()
            await asyncio.sleep(seconds)

    async def _keep_busy(self, slot: PoolSlot) -> None:
        if await self._check_model(slot) != self._version:
            return
        await self._welcomed.wait()
        puller = Puller(self._link)
        try:
            while True:
                if (assignment := _parse(await puller.pull(self._pull_subject))) and assignment.name not in self._held:
                    freed = asyncio.Event()
                    job = self._held[assignment.name] = asyncio.create_task(self._do(assignment, slot, freed))
                    job.add_done_callback(partial(self._done, assignment.name, freed))
                    await freed.wait()
                elif slot is self._pool.slots[0] and self._link.connected:  # idle, so no task would show a change
                    await self._check_model(slot)
        finally:
            await puller.close()

    def _done(self, name: str, freed: asyncio.Event, job: asyncio.Task[None]) -> None:
        del self._held[name]
        freed.set()
        if not job.cancelled() and (error := job.exception()):
            warn("task dropped", task=name, error=repr(error))

    async def _do(self, assignment: pb.Assignment, slot: PoolSlot, freed: asyncio.Event) -> None:
        result = None
        if task := await self._whole_task(assignment):
            async with self._gate.entered(alone=assignment.alone):
                await self._tell(started=assignment.name)
                await asyncio.sleep(0)  # lets that leave before the model can kill us
                result = await self._perform(task, slot)
        freed.set()
        TASKS.labels(result.WhichOneof("outcome") if result else "returned").inc()
        if result is None:
            await self._tell(returned=assignment.name)
            return
        try:
            await self._ask(result=result)
        except InputError as error:
            await self._ask(
                result=Result(study=result.study, task_id=result.task_id, broken=Problem(reason=str(error)))
            )

    async def _perform(self, task: Task, slot: PoolSlot) -> Result | None:
        """None if what went wrong is no fault of the task's."""
        for _ in range(_TRIES_WHEN_BROKEN):
            try:
                result = await slot.run(partial(perform, task, self._pool.source))
            except Busy:
                await asyncio.sleep(_BUSY_SECONDS)
                return None
            except (Unreachable, OSError) as trouble:  # such as a machine that is out of memory or of files
                self._end(str(trouble))
                return None
            except Exception as error:  # offering it again for ever would hide the fault
                problem = Problem(reason=f"the worker cannot do the task: {error!r}")
                return Result(study=task.study, task_id=task.id, broken=problem)
            if not result.HasField("broken"):
                break
        if result.WhichOneof("outcome") in ("block", "description"):
            return result if self._is_ours(result.model_version) else None
        if result.HasField("lost"):
            self._pool.note_loss()
            warn("task lost", task=task.id, reason=result.lost.reason)
        # A scheduler's SIGTERM reaches the model's processes too.
        if self._draining.is_set():
            return None
        if (version := await self._check_model(slot)) is None:
            return result if result.HasField("lost") else None  # it may be this task that killed the service
        return result if version == self._version else None

    async def _check_model(self, slot: PoolSlot) -> str | None:
        """The model's version now, or None if it is away. Unless it is ours, the shift ends."""
        try:
            version = (await slot.describe()).version
        except Busy:
            return self._version
        except (Unreachable, ModelTrouble) as trouble:
            self._end(str(trouble))
            return None
        self._is_ours(version)
        return version

    def _is_ours(self, version: str) -> bool:
        if version != self._version:
            self._end(f"the model is now version {version}")
        return version == self._version

    def _end(self, reason: str) -> None:
        if not self._over.is_set():
            warn("model withdrawn", model=str(self._name), reason=reason)
        self._over.set()

    async def _whole_task(self, assignment: pb.Assignment) -> Task | None:
        holder: pb.Assignment | pb.WorkerAnswer = assignment
        if not holder.HasField("task") and not (holder := await self._ask(fetch_task=assignment.name)).HasField("task"):
            return None
        if (experiment := experiment_of(holder.task)) is None:
            return holder.task
        if experiment.id not in self._experiments:
            async with self._fetching:
                if experiment.id not in self._experiments and not await self._fetch(assignment.name, experiment.id):
                    return None
        experiment.CopyFrom(self._experiments[experiment.id][0])
        return holder.task

    async def _fetch(self, task_name: str, experiment_id: str) -> bool:
        answer = await self._ask(fetch_experiment=task_name)
        if answer.experiment.id != experiment_id:
            return False
        cache = self._experiments
        while len(cache) >= _MOST_EXPERIMENTS or sum(size for _, size in cache.values()) > _MOST_EXPERIMENT_BYTES:
            del cache[next(iter(cache))]
        cache[experiment_id] = answer.experiment, answer.ByteSize()
        return True

    async def _ask(self, **kind: Any) -> pb.WorkerAnswer:
        return pb.WorkerAnswer.FromString(await calls.insist(self._link, self._subject, self._message(**kind)))

    async def _tell(self, **kind: Any) -> None:
        await calls.tell(self._link, self._subject, self._message(**kind))

    def _message(self, **kind: Any) -> bytes:
        return pb.WorkerMessage(worker=self._id, version=self._version, **kind).SerializeToString()


def _parse(data: bytes) -> pb.Assignment | None:
    with contextlib.suppress(DecodeError):
        if (assignment := pb.Assignment.FromString(data)).name:
            return assignment
    if data:
        DROPPED.labels("aggregator", "malformed").inc()
    return None


class _Gate:
    """Lets in any number of tasks together, or one alone."""

    def __init__(self) -> None:
        self._door = asyncio.Lock()
        self._inside = 0
        self._empty = asyncio.Event()

    @contextlib.asynccontextmanager
    async def entered(self, *, alone: bool) -> AsyncIterator[None]:
        async with self._door:
            if alone:
                while self._inside:
                    self._empty.clear()
                    await self._empty.wait()
                yield
                return
            self._inside += 1
        try:
            yield
        finally:
            self._inside -= 1
            self._empty.set()
