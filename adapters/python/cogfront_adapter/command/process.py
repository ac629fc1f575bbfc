"""One running command: sends it a line, and waits for the answer, its end or the deadline."""

import contextlib
import fcntl
import math
import os
import select
import subprocess
import sys
import termios
import threading
import time

import psutil

from cogfront_adapter.command.model_file import ModelFile
from cogfront_adapter.command.output import Output, Reply
from cogfront_adapter.errors import Broken, Lost
from cogfront_adapter.processes import Echo, LogTail, ProcessGroup, how_it_ended
from cogfront_adapter.shipped import shipped

STARTING_SECONDS = 300
_TICK_SECONDS = 0.25
_LONGEST_TICK_SECONDS = 30
_IDLE_TICKS = 4
_MEGABYTE = 1 << 20


class Unread(Lost):
    """The command ended without reading the request, which therefore is not to blame."""


class CommandProcess:
    """`ask` raises Lost, after which the process is of no further use."""

    def __init__(self, model: ModelFile, echo: Echo | None, once: bool | None) -> None:
        self._table = model.table
        self.once = once  # whether it answers only when its input ends; None: not known yet
        self.answers = 0
        self.log = LogTail(echo)
        self._output = Output(self.log)
        # Holding the reading end too lets us see how much of a request is still in the pipe.
        reading, writing = os.pipe()
        self._unread, self._input = os.fdopen(reading, "rb", 0), os.fdopen(writing, "wb", 0)
        os.set_blocking(writing, False)
        try:
            self._group = ProcessGroup(
                self._table.command,
                env={"COGFRONT_ADAPTERS": str(shipped("adapters")), "PYTHONUNBUFFERED": "1", "PYTHONHASHSEED": "0"},
                held=writing,
                cwd=model.path.parent,
                stdin=reading,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
            )
        except OSError as error:
            self._unread.close()
            self._input.close()
            raise Broken(
                f"{model.path}: command: cannot start {self._table.command[0]!r}: {error.strerror}. Install it or "
                'correct its name, and give each argument as a word of its own, as in ["Rscript", "model.R"].'
            ) from None
        self._process = self._group.process
        assert self._process.stdout and self._process.stderr
        self._stdout, self._stderr = self._process.stdout.fileno(), self._process.stderr.fileno()
        self._streams = {self._stdout, self._stderr}
        self._poll = select.poll()
        for stream in self._streams:
            self._poll.register(stream, select.POLLIN)
        self._asking = threading.Lock()
        self._sent = 0
        self._next_tick = 0.0
        self._cpu_seconds, self._idle_ticks = 0.0, 0
        self._first_bytes = self._bytes = 0

    @property
    def spent(self) -> bool:
        """Whether to start a fresh process for the next request."""
        return self._input.closed or self._bytes - self._first_bytes > self._table.restart_growth_mb * _MEGABYTE

    def ask(self, request_id: int, line: bytes, seconds: float, longest: int) -> Reply:
        with self._asking:
            if self._unread.closed:
                raise Lost("the model was stopped")
            self._output.expect(request_id, longest)
            reply = self._exchange(memoryview(line), seconds or math.inf)
            self.answers += 1
            if self.once is None:
                self.once = self._input.closed
            if self.answers == 1 and not self.once:
                self._first_bytes = self._bytes = self._usage()[0]
            return reply

    def stop(self) -> None:
        self._group.kill()
        with self._asking:
            if not self._unread.closed:
                self._drain()
                self._output.flush()
            for stream in (self._unread, self._input, self._process.stdout, self._process.stderr):
                assert stream
                stream.close()

    def _exchange(self, unsent: memoryview, seconds: float) -> Reply:
        self._sent = 0
        now = time.monotonic()
        # The time that a program takes to load is not the run's.
        starting = not self.answers
        deadline = now + (STARTING_SECONDS if starting else seconds)
        if starting:
            self._next_tick = now + _TICK_SECONDS
        while True:
            if unsent:
                unsent = self._send(unsent)
            wait = min(0.01 if starting else _TICK_SECONDS, max(deadline - now, 0))
            if reply := self._receive(wait, writing=bool(unsent)):
                if time.monotonic() >= self._next_tick:
                    self._tick()
                return reply
            now = time.monotonic()
            if starting and self._has_read():
                starting, deadline = False, now + seconds
            if self._process.poll() is not None:
                return self._last_words()
            if now >= self._next_tick:
                self._tick()
                if reply := self._output.unfinished_answer():
                    return reply
                if self._bytes > (limit := self._memory_limit()):
                    raise self._give_up(f"the model used more than its memory_limit_mb, {limit // _MEGABYTE}")
                if self.once is None and not starting and not unsent and self._idle_ticks >= _IDLE_TICKS:
                    # It has read the request and is doing nothing: it must be waiting for the end of its input.
                    self._end_input()
                    deadline = now + seconds
            if now >= deadline:
                if self.once is None and not (starting or unsent or self._input.closed) and self._is_asleep():
                    self._end_input()
                    deadline = now + seconds
                    continue
                raise self._give_up("the model never read its input" if starting else "timed out")

    def _send(self, unsent: memoryview) -> memoryview:
        written = self._input.write(unsent) or 0
        self._sent += written
        if self.once and written == len(unsent):
            self._end_input()
        return unsent[written:]

    def _end_input(self) -> None:
        self._input.close()
        self._group.release()

    def _receive(self, seconds: float, *, writing: bool = False) -> Reply | None:
        if writing:
            self._poll.register(self._input, select.POLLOUT)
        elif not self._streams:
            seconds = min(seconds, 0.002)  # it is about to exit, and nothing would wake us
        ready = self._poll.poll(seconds * 1000)
        if writing:
            self._poll.unregister(self._input)
        reply = None
        for stream, _ in ready:
            if stream not in self._streams:
                continue
            if not (chunk := os.read(stream, 1 << 16)):
                self._poll.unregister(stream)
                self._streams.remove(stream)
            elif stream == self._stderr:
                self.log.add(chunk)
            else:
                reply = self._output.feed(chunk)
        return reply

    def _drain(self) -> Reply | None:
        """Read what a dead process left in its pipes."""
        for _ in range(32):
            if reply := self._receive(0):
                return reply
        return self._output.feed(b"\n")

    def _last_words(self) -> Reply:
        self._group.kill()
        self._input.close()
        if reply := self._drain():
            self.once = bool(self.once)
            return reply
        ending = f"the model {how_it_ended(self._process.returncode)}"
        if self._has_read() or (self._process.returncode < 0 and not self.answers):
            raise Lost(ending + " without an answer" * (not self._process.returncode), self.log.text())
        raise Unread(f"{ending} before it read a request", self.log.text())

    def _give_up(self, reason: str) -> Lost:
        self._group.kill()
        self._drain()
        return Lost(reason, self.log.text())

    def _has_read(self) -> bool:
        waiting = fcntl.ioctl(self._unread, termios.FIONREAD, bytes(4))
        return int.from_bytes(waiting, sys.byteorder) < self._sent

    def _tick(self) -> None:
        started = time.thread_time()
        self._bytes, cpu_seconds = self._usage()
        self._idle_ticks = self._idle_ticks + 1 if cpu_seconds == self._cpu_seconds else 0
        self._cpu_seconds = cpu_seconds
        # Listing descendants is slow on a machine with many processes. Each slot is a thread, and together they may
        # spend about a hundredth of a core on it.
        pause = 100 * (time.thread_time() - started) * threading.active_count()
        self._next_tick = time.monotonic() + min(max(_TICK_SECONDS, pause), _LONGEST_TICK_SECONDS)

    def _is_asleep(self) -> bool:
        before = self._usage()[1]
        time.sleep(0.05)
        return self._usage()[1] == before

    def _usage(self) -> tuple[int, float]:
        """The memory and the processor time of the command and its descendants."""
        memory, seconds = 0, 0.0
        for member in self._group.members():
            with contextlib.suppress(psutil.Error), member.oneshot():
                memory += member.memory_info().rss
                seconds += sum(member.cpu_times()[:4])
        return memory, seconds

    def _memory_limit(self) -> int:
        return (self._table.memory_limit_mb or 0) * _MEGABYTE or psutil.virtual_memory().total // 2
