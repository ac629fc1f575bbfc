"""The optimizer service. Searches run in the same child processes as in a local run, and so give the same numbers."""

import asyncio
import secrets
import time
from concurrent.futures import ThreadPoolExecutor

from prometheus_client import Counter

from cogfront.carriers.local.lanes import OptimizerChild
from cogfront_adapter.service import subjects
from cogfront_adapter.service.broker import Broker
from cogfront_adapter.service.calls import Answerer
from cogfront_adapter.service.lifetime import race
from cogfront_adapter.service.link import Link
from cogfront_proto.v1.search_pb2 import Step

_STEPS = Counter("cogfront_steps", "Steps answered.")
_STEP_SECONDS = Counter("cogfront_step_seconds", "Time that the steps took.")
_MOST_SEARCHES_REMEMBERED = 10_000


class _Lane:
    def __init__(self) -> None:
        self.child = OptimizerChild()
        self.thread = ThreadPoolExecutor(1)
        self.steps_in_hand = 0
        self.last_given = 0.0

    def step(self, step: Step) -> bytes:
        started = time.perf_counter()
        proposal = self.child.step(step)
        _STEPS.inc()
        _STEP_SECONDS.inc(time.perf_counter() - started)
        return proposal.SerializeToString()


class OptimizerService:
    def __init__(self, broker: Broker, slots: int) -> None:
        self._link, self._slots = Link(broker), slots
        self._id = secrets.token_hex(8)
        self._lanes: list[_Lane] = []
        self._lane_of: dict[tuple[str, str], _Lane] = {}
        self._answerers = [
            Answerer(self._link, subjects.optimizer(self._id), self._step, lambda _: "aggregator"),
            Answerer(self._link, subjects.ANY_OPTIMIZER, self._identify, lambda _: "aggregator", group="optimizers"),
        ]

    @property
    def ready(self) -> bool:
        return self._link.connected

    async def run(self, stopping: asyncio.Event) -> None:
        """A step is short and is restored from the record, so there is nothing to drain."""
        self._lanes.append(_Lane())
        try:
            await race(stopping.wait(), self._link.run(), *(answerer.run() for answerer in self._answerers))
        finally:
            for lane in self._lanes:
                lane.thread.shutdown(wait=False, cancel_futures=True)
                lane.child.close()

    async def _identify(self, subject: str, question: bytes) -> bytes:
        return self._id.encode()

    async def _step(self, subject: str, question: bytes) -> bytes:
        step = Step.FromString(question)
        lane = self._lane_for(step)
        lane.steps_in_hand += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(lane.thread, lane.step, step)
        finally:
            lane.steps_in_hand -= 1

    def _lane_for(self, step: Step) -> _Lane:
        if (lane := self._lane_of.pop((step.study, step.search), None)) is None:
            if len(self._lanes) < self._slots and all(one.last_given for one in self._lanes):
                self._lanes.append(_Lane())
            lane = min(self._lanes, key=lambda one: (one.steps_in_hand, one.last_given))
            lane.last_given = time.monotonic()
        self._lane_of[step.study, step.search] = lane
        if len(self._lane_of) > _MOST_SEARCHES_REMEMBERED:
            del self._lane_of[next(iter(self._lane_of))]
        return lane
