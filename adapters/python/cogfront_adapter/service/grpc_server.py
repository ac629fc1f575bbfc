"""Serves a model as a gRPC `FitnessService`. Models run in child processes, so health checks never wait for them."""

import asyncio
import contextlib
from collections.abc import Callable
from typing import Any, TypeVar

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc

from cogfront_adapter.errors import Broken, CogfrontError, Lost, ModelTrouble, Refused, Unreachable
from cogfront_adapter.grpc_options import BUSY, SERVER_OPTIONS, SERVICE
from cogfront_adapter.service.lifetime import Address, cancel_all, race
from cogfront_adapter.service.pool import TASKS, Pool, PoolSlot
from cogfront_adapter.service.telemetry import log, warn
from cogfront_adapter.slot import Slot, Source
from cogfront_proto.v1 import fitness_pb2 as pb
from cogfront_proto.v1.fitness_pb2_grpc import add_FitnessServiceServicer_to_server

Response = TypeVar("Response")
Context = grpc.aio.ServicerContext[Any, Any]

_CODES = {
    Refused: grpc.StatusCode.INVALID_ARGUMENT,
    Broken: grpc.StatusCode.FAILED_PRECONDITION,
    Lost: grpc.StatusCode.ABORTED,
}
# Well inside the slack in a caller's deadline, so that waiting for a slot never makes a run time out.
_QUEUE_SECONDS = 5
# A status travels percent-encoded in a header, and callers may refuse one of over 8 kB.
_REASON_BYTES, _LOG_BYTES = 800, 1600


class GrpcServer:
    def __init__(
        self,
        source: Source,
        address: Address,
        *,
        slots: int,
        drain_seconds: float,
        tls: grpc.ServerCredentials | None = None,
    ) -> None:
        self.ready = False
        self._source, self._address, self._drain_seconds, self._tls = source, address, drain_seconds, tls
        self._pool = Pool(source, slots)
        self._free: asyncio.LifoQueue[PoolSlot] = asyncio.LifoQueue()
        self._warming: set[asyncio.Task[None]] = set()
        self._stopping = asyncio.Event()

    async def run(self, stopping: asyncio.Event) -> None:
        self._stopping = stopping
        try:
            model = await race(self._pool.slots[0].describe(), stopping.wait())
            if isinstance(model, pb.DescribeResponse):
                for slot in self._pool.slots:
                    self._warm_and_free(slot)
                await self._serve(model)
        finally:
            await cancel_all(*self._warming)
            self._pool.restart()

    async def _serve(self, model: pb.DescribeResponse) -> None:
        server, checks = grpc.aio.server(options=SERVER_OPTIONS), health.aio.HealthServicer()
        add_FitnessServiceServicer_to_server(self, server)
        health_pb2_grpc.add_HealthServicer_to_server(checks, server)
        for name in ("", SERVICE):
            await checks.set(name, health_pb2.HealthCheckResponse.SERVING)
        wanted = str(self._address)
        try:
            port = server.add_secure_port(wanted, self._tls) if self._tls else server.add_insecure_port(wanted)
        except RuntimeError:
            raise CogfrontError(f"--listen: cannot listen on {wanted}. Choose another address.") from None
        await server.start()
        self.ready = True
        log("listening", address=str(self._address._replace(port=port)), model=model.name, version=model.version)
        try:
            await self._stopping.wait()
            await checks.enter_graceful_shutdown()
            await server.stop(self._drain_seconds)
        finally:
            await server.stop(0)

    async def Describe(self, request: pb.DescribeRequest, context: Context) -> pb.DescribeResponse:
        return await self._answer(lambda slot: slot.describe(self._source, request), context, "description")

    async def Evaluate(self, request: pb.EvaluateRequest, context: Context) -> pb.EvaluateResponse:
        if not 0 < request.genotypes * request.runs == len(request.seeds):
            await context.abort(grpc.StatusCode.INVALID_ARGUMENT, "the request needs a seed for each genotype and run")
        return await self._answer(lambda slot: slot.evaluate(self._source, request), context, "block")

    async def _answer(self, work: Callable[[Slot], Response], context: Context, outcome: str) -> Response:
        try:
            async with asyncio.timeout(_QUEUE_SECONDS):
                slot = await self._free.get()
        except TimeoutError:
            await context.abort(grpc.StatusCode.UNAVAILABLE, BUSY)
        sound = False
        try:
            response = await slot.run(work)
        except Unreachable:
            await context.abort(grpc.StatusCode.UNAVAILABLE, BUSY)
        except ModelTrouble as trouble:
            TASKS.labels(type(trouble).__name__.lower()).inc()
            warn("call failed", reason=trouble.reason)
            self._pool.note_loss()
            if self._stopping.is_set():  # the signal may have reached the model too
                await context.abort(grpc.StatusCode.UNAVAILABLE, BUSY)
            await context.abort(_CODES[type(trouble)], _details(trouble))
        else:
            sound = True
            TASKS.labels(outcome).inc()
            return response
        finally:
            if sound:
                self._free.put_nowait(slot)
            else:
                self._warm_and_free(slot)

    def _warm_and_free(self, slot: PoolSlot) -> None:
        """The time that a model takes to load must not come out of a call's deadline."""

        async def warm() -> None:
            with contextlib.suppress(CogfrontError):
                await slot.describe()
            self._free.put_nowait(slot)

        if not self._stopping.is_set():
            self._warming.add(task := asyncio.create_task(warm()))
            task.add_done_callback(self._warming.discard)


def _details(trouble: ModelTrouble) -> str:
    reason, log_end = trouble.reason.encode()[:_REASON_BYTES], trouble.log.encode()[-_LOG_BYTES:]
    return (reason + b"\n" + log_end).decode(errors="ignore").strip()
