"""A model's slots, each on a thread of its own, so that the event loop never waits for the model."""

import asyncio
import contextlib
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from prometheus_client import Counter, Gauge

from cogfront_adapter.errors import Lost, ModelTrouble, Unreachable
from cogfront_adapter.slot import Slot, Slots, Source
from cogfront_proto.v1.fitness_pb2 import DescribeRequest, DescribeResponse

Outcome = TypeVar("Outcome")

TASKS = Counter("cogfront_tasks", "Tasks done.", ["outcome"])
_BUSY_SECONDS = Counter("cogfront_busy_seconds", "Time that the slots spent on the model.")
_SLOTS = Gauge("cogfront_slots", "Model runs that can go on at once.")
_STARTS = 3


class Pool:
    def __init__(self, source: Source, size: int) -> None:
        self.source = source
        self.slots = [PoolSlot(self) for _ in range(size)]
        self.losses = 0
        _SLOTS.set(size)

    def note_loss(self) -> None:
        """Whatever ended one process may have ended idle ones, and a run must not be blamed for each in turn."""
        self.losses += 1

    def restart(self) -> None:
        """End every process. Each starts again, with the model as it then is, when it is next needed."""
        for slot in self.slots:
            slot.restart()


class PoolSlot:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._thread = ThreadPoolExecutor(1)
        self._slots = Slots()
        self._losses_seen = 0

    async def describe(self) -> DescribeResponse:
        """This also starts the model, if it has not started."""
        for _ in range(_STARTS - 1):
            with contextlib.suppress(Lost):
                return await self.run(self._describe)
        return await self.run(self._describe)

    async def run(self, work: Callable[[Slot], Outcome]) -> Outcome:
        """Cancelling this ends the model's processes."""
        slots = self._slots
        future = self._thread.submit(self._run, slots, work)
        try:
            return await asyncio.wrap_future(future)
        except asyncio.CancelledError:
            self._slots = Slots()
            while not future.done():  # the thread may be about to start another process
                slots.close()
                await asyncio.sleep(0.02)
            slots.close()
            raise

    def restart(self) -> None:
        self._slots.close()
        self._slots = Slots()

    def _describe(self, slot: Slot) -> DescribeResponse:
        return slot.describe(self._pool.source, DescribeRequest())

    def _run(self, slots: Slots, work: Callable[[Slot], Outcome]) -> Outcome:
        if self._losses_seen != self._pool.losses:
            self._losses_seen = self._pool.losses
            with contextlib.suppress(ModelTrouble, Unreachable):
                self._describe(slots)
        started = time.perf_counter()
        try:
            return work(slots)
        finally:
            _BUSY_SECONDS.inc(time.perf_counter() - started)
