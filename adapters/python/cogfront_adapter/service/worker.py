"""The NATS worker: offers a model, and starts afresh whenever the model changes or goes away."""

import asyncio
import contextlib

from cogfront_adapter.errors import InputError, ModelTrouble, Unreachable
from cogfront_adapter.names import check_plain
from cogfront_adapter.service.broker import Broker
from cogfront_adapter.service.lifetime import cancel_all, race
from cogfront_adapter.service.link import Link
from cogfront_adapter.service.pool import Pool
from cogfront_adapter.service.shift import Shift
from cogfront_adapter.service.subjects import DEFAULT_LAB, ModelName
from cogfront_adapter.service.telemetry import log, warn
from cogfront_adapter.slot import Source
from cogfront_proto.v1.fitness_pb2 import DescribeResponse

_RETRY_SECONDS = 0.5


class Worker:
    def __init__(self, source: Source, broker: Broker, *, slots: int, lab: str | None, drain_seconds: float) -> None:
        own = broker.login.lab if broker.login else None
        if lab and own and lab != own:
            raise InputError(f"--lab: {broker.credentials} is for the lab {own!r}, not {lab!r}. Leave --lab out.")
        self._lab = _checked(lab or own or DEFAULT_LAB, "lab's name")
        self._link = Link(broker)
        self._pool = Pool(source, slots)
        self._drain_seconds = drain_seconds
        self._shift: Shift | None = None

    @property
    def ready(self) -> bool:
        return self._shift is not None and self._link.connected

    async def run(self, stopping: asyncio.Event) -> None:
        link = asyncio.create_task(self._link.run())
        try:
            # The link outlasts the work, which has a last word to say.
            await race(self._work(stopping), asyncio.shield(link))
        finally:
            self._pool.restart()
            await cancel_all(link)

    async def _work(self, stopping: asyncio.Event) -> None:
        has_run = False
        while not stopping.is_set():
            model = await race(self._await_model(has_run), stopping.wait())
            if not isinstance(model, DescribeResponse):
                return
            name, has_run = ModelName(self._lab, _checked(model.name, "model's name")), True
            log("offering", model=str(name), version=model.version, slots=len(self._pool.slots))
            self._shift = Shift(self._link, self._pool, name, model.version)
            try:
                await self._shift.run(stopping, self._drain_seconds)
            finally:
                self._shift = None
            self._pool.restart()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(stopping.wait(), _RETRY_SECONDS)

    async def _await_model(self, has_run: bool) -> DescribeResponse:
        """A model that cannot start is an error at first. Later on, somebody may be editing it."""
        said = ""
        while True:
            try:
                return await self._pool.slots[0].describe()
            except (Unreachable, ModelTrouble) as trouble:
                if isinstance(trouble, ModelTrouble) and not has_run:
                    raise
                if said != (said := str(trouble)):
                    warn("waiting for the model", problem=said)
            await asyncio.sleep(_RETRY_SECONDS)


def _checked(name: str, what: str) -> str:
    try:
        return check_plain(name, what)
    except ValueError as error:
        raise InputError(f"{error}.") from None
