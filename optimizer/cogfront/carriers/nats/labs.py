"""The aggregator's side of the workers. Nothing that a worker says is trusted beyond its own subject."""

import asyncio
import contextlib
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable

from prometheus_client import Counter

from cogfront.aggregator.aggregator import Malformed
from cogfront.carriers.nats import streams
from cogfront.carriers.nats.queue import Customer, Queue, Ticket, Timing, task_name
from cogfront.carriers.nats.store import Store
from cogfront_adapter.errors import InputError, Unreachable
from cogfront_adapter.names import is_plain
from cogfront_adapter.service import subjects
from cogfront_adapter.service.link import Link
from cogfront_adapter.service.subjects import ModelName
from cogfront_adapter.service.telemetry import DROPPED, log, warn
from cogfront_proto.v1 import service_pb2 as pb
from cogfront_proto.v1.worker_pb2 import Result

_RESULTS = Counter("cogfront_results", "Results that were accepted.", ["lab", "outcome"])
_MOST_QUEUES_OF_A_LAB, _MOST_WORKERS_OF_A_LAB = 256, 10_000
_MOST_SLOTS, _MOST_HELD = 1024, 4096
_LONGEST_VERSION = 1000
_MOST_DESCRIPTION_BYTES = 1 << 20


def lab_of(subject: str) -> str:
    lab = subject.split(".")[2]
    return lab if is_plain(lab) else "unknown"


class Labs:
    def __init__(self, link: Link, store: Store, timing: Timing, settle: Callable[[], Awaitable[object]]) -> None:
        """`settle` has everything so far committed, and new work sent out."""
        self._link, self._store, self._timing, self._settle = link, store, timing, settle
        self.queues: dict[ModelName, dict[str, Queue]] = {}  # by model, then version
        # Runs only while we can hear the broker, so that our own deafness is never taken for a worker's death.
        self.now = 0.0
        self._last_trouble = ""
        self._sent_at_last_tick: dict[Queue, int] = {}
        self._charged: dict[tuple[ModelName, str], list[Ticket]] = {}  # what counted as lost, by dead worker

    @property
    def all_queues(self) -> list[Queue]:
        return [queue for versions in self.queues.values() for queue in versions.values()]

    @property
    def knows_everyone(self) -> bool:
        """Whether every live worker has had time to speak since we started."""
        return self.now > self._timing.grace

    def versions_on_offer(self, model: ModelName) -> list[str]:
        return [version for version, queue in self.queues.get(model, {}).items() if queue.slots]

    def queue_for(self, customer: Customer) -> Queue | None:
        version = customer.version
        if version is None and self.knows_everyone and len(on := self.versions_on_offer(customer.model)) == 1:
            version = on[0]
        queue = None if version is None else self.queues.get(customer.model, {}).get(version)
        return queue if queue and queue.slots else None

    def take_tasks(self, customers: Iterable[Customer]) -> list[tuple[str, bytes]]:
        """Each with its subject."""
        waiting: defaultdict[Queue, list[Customer]] = defaultdict(list)
        for customer in customers:
            if (queue := self.queue_for(customer)) and queue.connection == self._link.connections:
                waiting[queue].append(customer)
        return [(streams.subject_of(q), one) for q, own in waiting.items() for one in q.fill(own, self.now)]

    async def tick(self, seconds: float) -> None:
        self.now += seconds
        for queue in self.all_queues:
            for worker, lost in queue.expire(self.now, self._timing).items():
                warn("worker died", model=str(queue.model), worker=worker, tasks_lost=len(lost))
                if lost:
                    self._charged[queue.model, worker] = lost
        self._charged = {key: lost for key, lost in self._charged.items() if not all(t.customer.closed for t in lost)}
        # What was sent only just now may not have reached the stream.
        earlier, self._sent_at_last_tick = self._sent_at_last_tick, {queue: queue.sent for queue in self.all_queues}
        await asyncio.gather(*(self._tend(queue, earlier.get(queue, 0)) for queue in self.all_queues))

    async def _tend(self, queue: Queue, sent: int) -> None:
        with contextlib.suppress(Unreachable):
            if not queue.workers and self.now - queue.heard_at > self._timing.patience:
                for name in list(queue.tickets):
                    queue.give_back(name, "no workers")
                del self.queues[queue.model][queue.version]
                if not self.queues[queue.model]:
                    del self.queues[queue.model]
                await streams.remove(self._link, queue)
            elif sent > queue.reached and await streams.is_empty(self._link, queue):
                queue.reached = max(queue.reached, sent)

    async def answer(self, subject: str, question: bytes) -> bytes:
        """Until its first `await`, this sees one worker's messages in the order in which they were sent."""
        message, model = pb.WorkerMessage.FromString(question), ModelName(*subject.split(".")[2:])
        kind = message.WhichOneof("kind")
        if (
            not (kind and all(map(is_plain, (*model, message.worker))))
            or len(message.version) > _LONGEST_VERSION
            or len(message.heartbeat.held) > _MOST_HELD
        ):
            DROPPED.labels(lab_of(subject), "malformed").inc()
            raise InputError("the worker's message is malformed: see WorkerMessage in service.proto.")
        if kind == "heartbeat":
            return (await self._on_heartbeat(model, message)).SerializeToString()
        queue = self.queues.get(model, {}).get(message.version)
        if kind == "result":
            self._on_result(model, message.version, queue, message.result)
            await self._settle()
            return b""
        answer, name = pb.WorkerAnswer(), getattr(message, kind)
        ticket = queue and self._ticket(queue, name, message.worker)
        if not queue or not ticket or ticket.worker != message.worker:
            DROPPED.labels(model.lab, "unasked").inc()
        elif kind == "started":
            ticket.started = True
        elif kind == "returned":
            queue.give_back(name, "returned")
        elif kind == "fetch_task":
            answer = pb.WorkerAnswer(task=ticket.task)
        else:
            answer = pb.WorkerAnswer(experiment=ticket.experiment)
        return answer.SerializeToString()

    async def _on_heartbeat(self, model: ModelName, message: pb.WorkerMessage) -> pb.WorkerAnswer:
        heartbeat, queue = message.heartbeat, self._queue(model, message.version, message.worker)
        is_new = message.worker not in queue.workers
        for ticket in self._charged.pop((model, message.worker), ()):  # it was only out of reach
            ticket.customer.pardon(ticket.task_id)
        queue.hear(message.worker, min(heartbeat.slots, _MOST_SLOTS), self.now)
        if heartbeat.leaving:
            queue.dismiss(message.worker, died=False)
            log("worker left", model=str(model), worker=message.worker)
            return pb.WorkerAnswer()
        unwanted = [
            name
            for name in heartbeat.held
            if not self._ticket(queue, name, message.worker) and name.partition("/")[0] not in self._store.by_id
        ]
        if queue.connection != self._link.connections:
            await self._make(queue)
        if is_new:
            log("worker joined", model=str(model), version=queue.version, worker=message.worker, slots=heartbeat.slots)
            await self._settle()
        return pb.WorkerAnswer(
            pull_subject=subjects.pull(model.lab, streams.consumer_of(queue)),
            heartbeat_seconds=self._timing.heartbeat,
            unwanted=unwanted,
        )

    async def _make(self, queue: Queue) -> None:
        try:
            await streams.make(self._link, queue)
        except Unreachable as trouble:
            if self._last_trouble != str(trouble):
                warn("cannot make a queue", model=str(queue.model), problem=str(trouble))
            self._last_trouble = str(trouble)
            raise

    def _queue(self, model: ModelName, version: str, worker: str) -> Queue:
        queue = self.queues.get(model, {}).get(version)
        if queue is None or worker not in queue.workers:
            own = [one for one in self.all_queues if one.model.lab == model.lab]
            workers = sum(len(one.workers) for one in own)
            if len(own) + (queue is None) > _MOST_QUEUES_OF_A_LAB or workers >= _MOST_WORKERS_OF_A_LAB:
                DROPPED.labels(model.lab, "oversized").inc()
                raise InputError(
                    f"a lab may have {_MOST_WORKERS_OF_A_LAB:,} workers, offering {_MOST_QUEUES_OF_A_LAB} models and "
                    "versions. Stop some."
                )
        return queue or self.queues.setdefault(model, {}).setdefault(version, Queue(model, version))

    def _ticket(self, queue: Queue, name: str, worker: str) -> Ticket | None:
        """Note that a worker holds a task, which may be from before a restart."""
        ticket = queue.tickets.get(name)
        if ticket is None or ticket.customer.closed:
            study_id, _, task_id = name.partition("/")
            study = self._store.by_id.get(study_id)
            if not study or worker not in queue.workers or not (customer := study.reclaim(task_id, queue)):
                return None
            ticket = queue.tickets[name] = Ticket(customer, task_id, 0, self.now)
        queue.hold(ticket, worker, self.now)
        return ticket

    def _on_result(self, model: ModelName, version: str, queue: Queue | None, result: Result) -> None:
        name, outcome = task_name(result.study, result.task_id), result.WhichOneof("outcome")
        ticket = queue.tickets.get(name) if queue else None
        if result.description.ByteSize() > _MOST_DESCRIPTION_BYTES:
            result.ClearField("description")
        claimed = {"block": result.model_version, "description": result.description.version}.get(outcome or "", version)
        try:
            if claimed != version:
                accepted = False
            elif queue and ticket and not ticket.customer.closed:
                accepted = queue.finish(name, result)
            else:
                study = self._store.by_id.get(result.study)
                accepted = study is not None and outcome == "block" and study.on_result(result, model)
        except Malformed as error:
            DROPPED.labels(model.lab, "malformed").inc()
            warn("malformed result", model=str(model), problem=str(error))
            return
        (_RESULTS.labels(model.lab, outcome) if accepted else DROPPED.labels(model.lab, "unasked")).inc()
