"""Questions and answers of any size and duration, over NATS requests. See `Request` in service.proto."""

import asyncio
import secrets
import traceback
from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from google.protobuf.message import DecodeError
from nats.aio.msg import Msg

from cogfront_adapter.errors import CogfrontError, InputError, Unreachable
from cogfront_adapter.service import subjects
from cogfront_adapter.service.link import Link, Silence
from cogfront_adapter.service.telemetry import DROPPED, warn
from cogfront_proto.v1 import service_pb2 as pb

PIECE_BYTES = 256 << 10
MOST_BYTES = 512 << 20
_MOST_CALLS = 20_000
_TICK_SECONDS, _IDLE_SECONDS = 0.5, 30
_RETRY_SECONDS = 0.2
_FIRST_WAIT_SECONDS, _BUSY_SECONDS, _LONGEST_WAIT_SECONDS = 2, 4, 32
# The broker gives the second to requests from another account. Replying anywhere else would lend a caller our rights.
_REPLY_PREFIXES = (subjects.INBOX, "_R_.")

# Gets the subject and the question. It raises InputError to refuse, and Unreachable to have the caller try again.
Handler = Callable[[str, bytes], Awaitable[bytes]]


async def call(link: Link, subject: str, question: bytes, seconds: float = 5) -> bytes:
    """Raises Unreachable if the other side is away or silent for `seconds`, and its own error if it has one."""
    if len(question) > MOST_BYTES:
        raise InputError(f"a message of {len(question) >> 20} MB is over the limit of {MOST_BYTES >> 20} MB.")
    name, sent, answer = secrets.token_hex(8), 0, bytearray()
    request = pb.Request(call=name, size=len(question), data=question[:PIECE_BYTES])
    while True:
        reply = pb.Reply.FromString(await link.request(subject, request.SerializeToString(), seconds))
        if reply.state == pb.REPLY_STATE_ANSWER:
            answer += reply.data
            if len(answer) >= reply.size:
                return bytes(answer)
        elif reply.state == pb.REPLY_STATE_UNSPECIFIED:
            raise Unreachable(f"the call on {subject} was not taken")
        elif reply.state != pb.REPLY_STATE_CONTINUE:
            raise (InputError if reply.state == pb.REPLY_STATE_REFUSED else CogfrontError)(reply.error)
        if (sent := sent + PIECE_BYTES) < len(question):
            request = pb.Request(call=name, size=len(question), offset=sent, data=question[sent : sent + PIECE_BYTES])
        else:
            request = pb.Request(call=name, offset=len(answer), reading=True)


async def insist(link: Link, subject: str, question: bytes, on_delay: Callable[[], object] = lambda: None) -> bytes:
    """Call until there is an answer. `on_delay` hears of each failure that is more than a busy moment."""
    seconds = _FIRST_WAIT_SECONDS
    while True:
        try:
            return await call(link, subject, question, seconds)
        except Unreachable as trouble:
            if not isinstance(trouble, Silence) or seconds > _BUSY_SECONDS:
                on_delay()
            # It may be this very question that keeps the other side too busy to say that it is there.
            seconds = min(2 * seconds, _LONGEST_WAIT_SECONDS) if isinstance(trouble, Silence) else seconds
        await asyncio.sleep(_RETRY_SECONDS)


async def tell(link: Link, subject: str, message: bytes) -> None:
    """Send something short, with no answer and no guarantee."""
    request = pb.Request(call=secrets.token_hex(8), size=len(message), data=message)
    await link.publish(subject, request.SerializeToString())


@dataclass(eq=False)
class _Call:
    size: int
    question: bytearray = field(default_factory=bytearray)
    work: asyncio.Task[None] | None = None
    answer: bytes | None = None
    failure: pb.Reply | None = None
    reader: str = ""  # the inbox of a request that awaits the answer
    idle_ticks: int = 0


@dataclass
class _Caller:
    """Each has room of its own, so that none can crowd out another."""

    calls: dict[str, _Call] = field(default_factory=dict)
    bytes_held: int = 0

    def forget(self, name: str) -> None:
        if known := self.calls.pop(name, None):
            self.bytes_held -= len(known.question) + len(known.answer or b"")


class Answerer:
    """Answers the calls on a subject. Handlers start in the order in which their questions were completed."""

    def __init__(
        self, link: Link, subject: str, handler: Handler, origin_of: Callable[[str], str], group: str = ""
    ) -> None:
        self._link, self._handler, self._origin_of = link, handler, origin_of
        self._callers: defaultdict[str, _Caller] = defaultdict(_Caller)
        link.listen(subject, self._receive, group)

    async def run(self) -> None:
        """Tell waiting callers that we are still here, and forget those who have gone."""
        while True:
            await asyncio.sleep(_TICK_SECONDS)
            for caller, name, one in [(c, *item) for c in self._callers.values() for item in c.calls.items()]:
                one.idle_ticks += 1
                if one.reader:
                    reader, one.reader = one.reader, ""
                    await self._reply(reader, pb.Reply(state=pb.REPLY_STATE_CONTINUE))
                elif one.idle_ticks * _TICK_SECONDS > _IDLE_SECONDS:
                    caller.forget(name)
                    if one.work:
                        one.work.cancel()

    async def _receive(self, message: Msg) -> None:
        origin = self._origin_of(message.subject)
        try:
            request = pb.Request.FromString(message.data)
        except DecodeError:
            request = pb.Request()
        if not 0 < len(request.call) <= 64 or (message.reply and not message.reply.startswith(_REPLY_PREFIXES)):
            DROPPED.labels(origin, "malformed").inc()
        elif request.size > MOST_BYTES or len(request.data) > PIECE_BYTES:
            DROPPED.labels(origin, "oversized").inc()
            await self._reply(message.reply, pb.Reply(state=pb.REPLY_STATE_REFUSED, error="the message is too large"))
        elif request.reading:
            await self._reply(message.reply, self._read(self._callers[origin], request, message.reply))
        else:
            await self._reply(message.reply, self._gather(origin, request, message))

    def _gather(self, origin: str, request: pb.Request, message: Msg) -> pb.Reply | None:
        caller, piece = self._callers[origin], request.data
        if len(caller.calls) >= _MOST_CALLS or (request.offset and caller.bytes_held + len(piece) > MOST_BYTES):
            DROPPED.labels(origin, "oversized").inc()
            caller.forget(request.call)
            return pb.Reply()
        one = caller.calls.get(request.call) or _Call(request.size)
        if one.work or request.offset != len(one.question) or request.offset + len(piece) > one.size:
            DROPPED.labels(origin, "unasked").inc()
            return pb.Reply()
        one.idle_ticks = 0
        if request.offset + len(piece) < one.size:
            if caller.bytes_held + len(piece) > MOST_BYTES:
                return pb.Reply()
            caller.calls[request.call] = one
            one.question += piece
            caller.bytes_held += len(piece)
            return pb.Reply(state=pb.REPLY_STATE_CONTINUE)
        question = b"".join((one.question, piece))
        caller.forget(request.call)
        caller.calls[request.call] = one = _Call(one.size, reader=message.reply)
        one.work = asyncio.create_task(self._answer(origin, message, request.call, one, question))
        return None

    def _read(self, caller: _Caller, request: pb.Request, inbox: str) -> pb.Reply | None:
        if (one := caller.calls.get(request.call)) is None or one.work is None:
            return pb.Reply()
        one.idle_ticks = 0
        if one.answer is None:
            one.reader = inbox
            return None
        return self._piece(caller, request.call, one, request.offset)

    def _piece(self, caller: _Caller, name: str, one: _Call, offset: int) -> pb.Reply:
        answer = one.answer or b""
        if offset + PIECE_BYTES >= len(answer):
            caller.forget(name)
        piece = answer[offset : offset + PIECE_BYTES]
        return one.failure or pb.Reply(state=pb.REPLY_STATE_ANSWER, size=len(answer), data=piece)

    async def _answer(self, origin: str, message: Msg, name: str, one: _Call, question: bytes) -> None:
        answer = b""
        try:
            answer = await self._handler(message.subject, question)
        except DecodeError:
            DROPPED.labels(origin, "malformed").inc()
            one.failure = pb.Reply(state=pb.REPLY_STATE_REFUSED, error="the message is malformed")
        except Unreachable:
            one.failure = pb.Reply()
        except CogfrontError as error:
            state = pb.REPLY_STATE_REFUSED if isinstance(error, InputError) else pb.REPLY_STATE_FAILED
            one.failure = pb.Reply(state=state, error=str(error)[: PIECE_BYTES // 4])
        except Exception:  # the details may be somebody else's, so they go only to the log
            warn("call failed", origin=origin, traceback=traceback.format_exc())
            one.failure = pb.Reply(state=pb.REPLY_STATE_FAILED, error="the service failed to answer: see its log.")
        caller = self._callers[origin]
        if caller.calls.get(name) is not one:
            return
        if len(answer) > PIECE_BYTES and caller.bytes_held and caller.bytes_held + len(answer) > MOST_BYTES:
            answer, one.failure = b"", pb.Reply()
        one.answer = answer
        caller.bytes_held += len(answer)
        if one.reader or not message.reply:
            reader, one.reader = one.reader, ""
            await self._reply(reader, self._piece(caller, name, one, 0))

    async def _reply(self, inbox: str, reply: pb.Reply | None) -> None:
        if inbox and reply is not None:
            await self._link.publish(inbox, reply.SerializeToString())
