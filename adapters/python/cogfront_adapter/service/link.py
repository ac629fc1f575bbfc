"""A connection to the broker that is made again for ever."""

import asyncio
import contextlib
import itertools
import logging
import secrets
import ssl
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

import nats.errors
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.aio.subscription import Subscription
from prometheus_client import Counter

from cogfront_adapter.errors import InputError, Unreachable
from cogfront_adapter.service import subjects
from cogfront_adapter.service.broker import Broker
from cogfront_adapter.service.telemetry import DROPPED, log, warn

Receiver = Callable[[Msg], Awaitable[None]]
BROKER_TROUBLE = (nats.errors.Error, OSError)

_CONNECTIONS = Counter("cogfront_broker_connections", "Connections made to the broker.")
_TICK_SECONDS = 0.1
_RETRY_SECONDS = 0.25

# nats-py provokes this harmless warning at the end of every TLS connection.
logging.getLogger("asyncio").addFilter(lambda record: "eof_received() has no effect" not in str(record.msg))


class Silence(Unreachable):
    """Somebody may be listening, but did not answer in time."""


class _Client(Client):
    async def _process_msg(self, sid: int, subject: bytes, reply: bytes, data: bytes, headers: bytes) -> None:
        # nats-py stops reading for good at a subject or header that it cannot decode, which anyone could send.
        try:
            await super()._process_msg(sid, subject, reply, data, headers)
        except (ValueError, IndexError):
            DROPPED.labels("unknown", "malformed").inc()


@dataclass
class _Wait:
    future: asyncio.Future[Msg | None]
    # Counted in ticks, not by the clock, so that time for which we ourselves were paused or busy is no silence.
    ticks: float


class Link:
    """Nothing is buffered while the broker is away: whoever sent a message sends it again."""

    def __init__(self, broker: Broker) -> None:
        self.broker = broker
        self.connections = 0
        self._problem = ""  # why the last attempt to connect failed
        self._options = broker.connect_options()
        self._client: Client | None = None
        self._inbox = f"{subjects.INBOX}{secrets.token_hex(12)}"
        self._receivers: list[tuple[str, str, Receiver]] = [(f"{self._inbox}.*", "", self._on_reply)]
        self._numbers = itertools.count()
        self._waits: dict[str, _Wait] = {}
        self._denied = ""
        self._tried = asyncio.Event()

    @property
    def connected(self) -> bool:
        return self._client is not None and self._client.is_connected

    @property
    def absence(self) -> str:
        """The broker and why it cannot be reached, unless it can."""
        return "" if self.connected else f"the broker at {self.broker}" + f" ({self._problem})" * bool(self._problem)

    @property
    def client(self) -> Client:
        if self._client is None or not self._client.is_connected:
            raise Unreachable(self.absence)
        return self._client

    def listen(self, subject: str, receiver: Receiver, group: str = "") -> None:
        """Call this before `run`."""
        self._receivers.append((subject, group, receiver))

    async def run(self) -> None:
        """Ends only by raising InputError, for what waiting cannot mend."""
        while True:
            client = _Client()
            try:
                await self._connect(client)
                while client.is_connected and not self._denied:
                    await asyncio.sleep(_TICK_SECONDS)
                    self._age_waits(1)
                if not self._denied:
                    warn("broker lost", broker=self.broker.address)
            except BROKER_TROUBLE as error:
                self._connection_failed(error)
            finally:
                self._client = None
                self._tried.set()
                self._age_waits(float("inf"))
                with contextlib.suppress(*BROKER_TROUBLE):
                    await asyncio.wait_for(client.close(), 1)
            if self._denied:
                raise InputError(
                    f"the broker at {self.broker} does not allow this ({self._denied}). Check that the credentials are "
                    "for this command and this lab."
                )
            await asyncio.sleep(_RETRY_SECONDS)

    async def publish(self, subject: str, data: bytes, reply: str = "") -> None:
        with contextlib.suppress(Unreachable, *BROKER_TROUBLE):
            await self.client.publish(subject, data, reply)

    async def request(self, subject: str, data: bytes, seconds: float) -> bytes:
        """Raises Unreachable."""
        if not self._tried.is_set():
            await self._tried.wait()
        message = await self.exchange(subject, data, f"{self._inbox}.{next(self._numbers)}", seconds)
        if message.headers and not message.data:
            raise Unreachable(f"nobody listens on {subject}")
        return message.data

    async def echoes(self, seconds: float) -> bool:
        """Whether a message to ourselves comes back."""
        inbox = f"{self._inbox}.{next(self._numbers)}"
        try:
            await self.exchange(inbox, b"", inbox, seconds)
        except Unreachable:
            return False
        return True

    async def exchange(self, subject: str, data: bytes, inbox: str, seconds: float) -> Msg:
        """Publish, and wait for a call of `deliver` with this inbox."""
        client = self.client
        wait = self._waits[inbox] = _Wait(asyncio.get_running_loop().create_future(), seconds / _TICK_SECONDS + 1)
        try:
            await client.publish(subject, data, inbox)
            message = await wait.future
        except BROKER_TROUBLE as error:
            raise Unreachable(f"the broker at {self.broker} ({error})") from None
        finally:
            del self._waits[inbox]
        if message is None:
            raise (Silence if client.is_connected else Unreachable)(f"no answer on {subject}")
        return message

    def deliver(self, inbox: str, message: Msg) -> None:
        if (wait := self._waits.get(inbox)) and not wait.future.done():
            wait.future.set_result(message)

    async def _on_reply(self, message: Msg) -> None:
        self.deliver(message.subject, message)

    def _age_waits(self, ticks: float) -> None:
        for wait in self._waits.values():
            wait.ticks -= ticks
            if wait.ticks <= 0 and not wait.future.done():
                wait.future.set_result(None)

    async def _connect(self, client: Client) -> None:
        # nats-py's own reconnection ends for good at some errors, and would not tell us of revoked credentials.
        await client.connect(
            **self._options,
            allow_reconnect=False,
            max_reconnect_attempts=1,
            reconnect_time_wait=0,
            connect_timeout=10,
            ping_interval=10,
            error_cb=self._on_error,
        )
        for subject, group, receiver in self._receivers:
            await client.subscribe(subject, group, receiver)
        self._client, self._problem = client, ""
        self.connections += 1
        self._tried.set()
        _CONNECTIONS.inc()
        log("broker connected", broker=self.broker.address)

    async def _on_error(self, error: Exception) -> None:
        if "permissions violation" in str(error):  # otherwise this would look like an empty queue
            self._denied = str(error).removeprefix("nats: ")
        elif not self.connected:
            self._connection_failed(error, final=False)
        elif not isinstance(error, BROKER_TROUBLE):
            warn("message not handled", error=repr(error))

    def _connection_failed(self, error: Exception, *, final: bool = True) -> None:
        if final and "authorization violation" in str(error).lower():
            raise InputError(
                f"the broker at {self.broker} refused the login. Give --credentials that have not been revoked."
            )
        distrusted = isinstance(error, ssl.SSLCertVerificationError | nats.errors.SecureConnWantedError)
        if final and distrusted and not self.connections:
            raise InputError(
                f"the broker at {self.broker} cannot be trusted: {error}. It must offer TLS, with a certificate for "
                "this host name that --tls-ca has signed."
            )
        if not isinstance(error, nats.errors.NoServersError):  # which only follows the real reasons
            problem = "connection refused" if isinstance(error, ConnectionRefusedError) else str(error) or "timed out"
            if problem != self._problem:
                warn("waiting for the broker", broker=self.broker.address, problem=problem)
            self._problem = problem


class Puller:
    """Takes messages from a pull consumer, one at a time. They keep their own subjects, so it needs its own inbox."""

    _SECONDS = 2

    def __init__(self, link: Link) -> None:
        self._link = link
        self._subscription: Subscription | None = None

    async def pull(self, subject: str) -> bytes:
        """An acknowledged message, or nothing if none came in a while."""
        try:
            self._subscription = self._subscription or await self._subscribe()
            ask = b'{"batch":1,"expires":%d}' % (self._SECONDS * 10**9)
            message = await self._link.exchange(subject, ask, self._subscription.subject, self._SECONDS + 1)
        except (Unreachable, *BROKER_TROUBLE):
            await self.close()
            await asyncio.sleep(_RETRY_SECONDS)
            return b""
        if message.data:
            await self._link.publish(message.reply, b"")
        elif (message.headers or {}).get("Status") != "408":  # the consumer is being made again
            await asyncio.sleep(_RETRY_SECONDS)
        return message.data

    async def close(self) -> None:
        """Withdraw any open request, so that no task is sent to nobody."""
        subscription, self._subscription = self._subscription, None
        if subscription:
            with contextlib.suppress(*BROKER_TROUBLE):
                await subscription.unsubscribe()

    async def _subscribe(self) -> Subscription:
        inbox = f"{subjects.INBOX}{secrets.token_hex(12)}"

        async def receive(message: Msg) -> None:
            self._link.deliver(inbox, message)

        return await self._link.client.subscribe(inbox, cb=receive)
