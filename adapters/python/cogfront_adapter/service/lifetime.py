"""Runs a service until it is told to stop, with its health and metrics on HTTP."""

import asyncio
import signal
import socket
import threading
import time
from collections.abc import Awaitable, Callable
from http.server import ThreadingHTTPServer
from typing import NamedTuple, Protocol, Self, TypeVar

from prometheus_client import MetricsHandler

from cogfront_adapter.allocator import reuse_freed_memory
from cogfront_adapter.errors import CogfrontError, InputError
from cogfront_adapter.service.telemetry import log

Outcome = TypeVar("Outcome")

# Scoring a large round holds the loop, and restarting in the middle of it would never get past it.
_STALLED_SECONDS = 600
_CLEAN_UP_SECONDS = 3


class Service(Protocol):
    @property
    def ready(self) -> bool: ...

    async def run(self, stopping: asyncio.Event) -> None:
        """Finish the work in hand and return once `stopping` is set. Drop it if cancelled."""


class Address(NamedTuple):
    host: str
    port: int

    @classmethod
    def parse(cls, text: str, option: str) -> Self:
        host, _, port = text.rpartition(":")
        if not (port.isdecimal() and int(port) < 1 << 16) or "/" in host:
            raise InputError(f"{option}: {text!r} is not an address. Write it like 127.0.0.1:9100.")
        return cls(host.strip("[]") or "127.0.0.1", int(port))

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


async def race(*awaitables: Awaitable[Outcome]) -> Outcome:
    """The outcome of whichever ends first, once the others have been cancelled."""
    tasks = [asyncio.ensure_future(one) for one in awaitables]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        return next(task for task in tasks if task in done).result()
    finally:
        await cancel_all(*tasks)


async def cancel_all(*tasks: asyncio.Future[Outcome]) -> None:
    ended = asyncio.gather(*tasks, return_exceptions=True)
    while not ended.done():  # nats-py swallows a cancellation that arrives at the wrong moment
        for task in tasks:
            task.cancel()
        await asyncio.wait([ended], timeout=_CLEAN_UP_SECONDS)


def run_service(service: Service, monitor: Address | None) -> None:
    """SIGTERM drains. Ctrl-C, or a second SIGTERM, stops at once."""
    reuse_freed_memory()
    asyncio.run(_run(service, monitor))
    log("stopped")


async def _run(service: Service, monitor: Address | None) -> None:
    stopping, at_once = asyncio.Event(), asyncio.Event()
    loop = asyncio.get_running_loop()
    loop.add_signal_handler(signal.SIGTERM, lambda: (at_once if stopping.is_set() else stopping).set())
    loop.add_signal_handler(signal.SIGINT, at_once.set)
    last_turn = time.monotonic()

    async def keep_turning() -> None:
        nonlocal last_turn
        while True:
            await asyncio.sleep(1)
            last_turn = time.monotonic()

    if monitor:
        checks = {
            "/healthz": lambda: time.monotonic() - last_turn < _STALLED_SECONDS,
            "/readyz": lambda: service.ready and not stopping.is_set(),
        }
        _serve_http(monitor, checks)
    await race(service.run(stopping), at_once.wait(), keep_turning())


def _serve_http(address: Address, checks: dict[str, Callable[[], bool]]) -> None:
    class Handler(MetricsHandler):
        timeout = 10

        def do_GET(self) -> None:
            path = self.path.partition("?")[0]
            if path == "/metrics":
                super().do_GET()
                return
            self.send_response(404 if path not in checks else 200 if checks[path]() else 503)
            self.send_header("Content-Length", "0")
            self.end_headers()

    class Server(ThreadingHTTPServer):
        address_family = socket.AF_INET6 if ":" in address.host else socket.AF_INET

        def handle_error(self, request: object, client_address: object) -> None:
            """A prober that hangs up early is no news."""

    try:
        server = Server(address, Handler)
    except OSError as error:
        raise CogfrontError(f"--monitor: cannot listen on {address} ({error.strerror}). Choose another.") from None
    threading.Thread(target=server.serve_forever, daemon=True).start()
    log("monitoring", address=str(Address(address.host, server.server_port)))
