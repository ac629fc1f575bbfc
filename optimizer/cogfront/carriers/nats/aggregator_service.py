"""The aggregator service: the loop that commits, and only then sends."""

import asyncio
import contextlib
from collections import Counter
from pathlib import Path

from prometheus_client import Gauge

from cogfront.carriers.nats import streams
from cogfront.carriers.nats.control import Control
from cogfront.carriers.nats.labs import Labs, lab_of
from cogfront.carriers.nats.queue import Customer, Timing
from cogfront.carriers.nats.steps import Steps
from cogfront.carriers.nats.store import Store
from cogfront_adapter.errors import CogfrontError, Unreachable
from cogfront_adapter.service import calls, subjects
from cogfront_adapter.service.broker import Broker
from cogfront_adapter.service.lifetime import race
from cogfront_adapter.service.link import Link
from cogfront_adapter.service.subjects import ModelName
from cogfront_adapter.service.telemetry import log, warn
from cogfront_proto.v1 import service_pb2 as pb

_QUEUE_TASKS = Gauge("cogfront_queue_tasks", "Tasks out, and theories with no worker.", ["lab", "model"])
_QUEUE_SLOTS = Gauge("cogfront_queue_slots", "Slots on offer.", ["lab", "model"])
_STUDIES = Gauge("cogfront_studies", "Studies in the store.", ["state"])


class AggregatorService:
    def __init__(self, broker: Broker, folder: Path, patience: float) -> None:
        self._link, self._timing = Link(broker), Timing(patience)
        self._store = Store(folder, self._timing.grace)
        self._changed = asyncio.Event()
        self._awaiting_commit: list[asyncio.Future[None]] = []
        self._labs = Labs(self._link, self._store, self._timing, self._settle)
        self._steps = Steps(self._link, max(self._timing.grace, 2), self._changed.set)
        self._control = Control(self._store, self._labs, self._steps, self._settle)
        self._serving = False
        self._gauged: set[ModelName] = set()

    @property
    def ready(self) -> bool:
        return self._serving and self._link.connected

    async def run(self, stopping: asyncio.Event) -> None:
        try:
            await race(stopping.wait(), self._serve())
        finally:
            await self._steps.close()
            self._store.close()

    async def _serve(self) -> None:
        probe = Link(self._link.broker)
        await race(probe.run(), self._check_broker(probe))
        self._store.load()
        answerers = [
            calls.Answerer(self._link, subjects.from_workers("*", "*"), self._labs.answer, lab_of),
            calls.Answerer(self._link, subjects.CONTROL, self._control.answer, lambda _: "organiser"),
        ]
        self._serving = True
        log("serving", store=str(self._store.folder), studies=len(self._store.running))
        await race(self._link.run(), self._pump(), self._keep_time(), *(answerer.run() for answerer in answerers))

    async def _check_broker(self, link: Link) -> None:
        said = ""
        while True:
            await asyncio.sleep(0.05)
            try:
                if link.connected:
                    await streams.check_jetstream(link)
                    break
            except Unreachable as trouble:
                if said != (said := str(trouble)):
                    warn("waiting for JetStream", problem=said)
        with contextlib.suppress(Unreachable):
            await calls.call(link, subjects.CONTROL, pb.Command(list_models={}).SerializeToString(), 1)
            raise CogfrontError(f"another aggregator is serving on {link.broker}. Stop it first.")

    def _settle(self) -> asyncio.Future[None]:
        self._awaiting_commit.append(future := asyncio.get_running_loop().create_future())
        self._changed.set()
        return future

    def _customers(self) -> list[Customer]:
        theories = (theory for study in self._store.running.values() for theory in study.customers())
        return [*theories, *self._control.waiting_errands()]

    async def _pump(self) -> None:
        """Everything that arrived since the last turn shares one commit."""
        while await self._changed.wait():
            self._changed.clear()
            waiting, self._awaiting_commit = self._awaiting_commit, []
            if self._store.commit():
                self._control.on_ending()
            for study in self._store.running.values():
                for step in study.aggregator.take_steps():
                    self._steps.send(study, step)
            if self._link.connected:
                for subject, assignment in self._labs.take_tasks(self._customers()):
                    await self._link.publish(subject, assignment)
            for future in waiting:
                if not future.done():
                    future.set_result(None)

    async def _keep_time(self) -> None:
        seconds = self._timing.heartbeat / 2
        while True:
            await asyncio.sleep(seconds)
            if await self._link.echoes(self._timing.heartbeat):
                for study in self._store.running.values():
                    study.tick(seconds)
                await self._labs.tick(seconds)
            self._changed.set()
            self._set_gauges()

    def _set_gauges(self) -> None:
        tasks = Counter(one.model for one in self._customers() if not self._labs.queue_for(one))
        slots: Counter[ModelName] = Counter()
        for queue in self._labs.all_queues:
            tasks[queue.model] += len(queue.tickets)
            slots[queue.model] += queue.slots
        for model in self._gauged - tasks.keys():
            _QUEUE_TASKS.remove(*model)
            _QUEUE_SLOTS.remove(*model)
        self._gauged = set(tasks)
        for model, count in tasks.items():
            _QUEUE_TASKS.labels(*model).set(count)
            _QUEUE_SLOTS.labels(*model).set(slots[model])
        states = Counter(status.state for status in self._store.ended.values())
        states["running"] = len(self._store.running)
        for state in ("running", "finished", "cancelled", "failed"):
            _STUDIES.labels(state).set(states[state])
