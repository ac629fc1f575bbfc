"""A fresh Python process that answers byte messages, one at a time."""

import contextlib
import select
import socket
import subprocess
import sys
from collections.abc import Callable
from multiprocessing.connection import Connection

from cogfront_adapter.allocator import reuse_freed_memory
from cogfront_adapter.processes import Echo, LogTail, ProcessGroup


class ChildEnded(Exception):
    def __init__(self, returncode: int, log: str) -> None:
        self.returncode = returncode
        self.log = log


class PythonChild:
    """Runs `python -m module`, which must call `answer_parent`."""

    def __init__(self, module: str, echo: Echo | None = None) -> None:
        ours, theirs = socket.socketpair()
        with theirs:
            self._group = ProcessGroup(
                [sys.executable, "-P", "-u", "-m", module, str(theirs.fileno())],  # -P: no imports from the cwd
                env={"PYTHONHASHSEED": "0"},  # a model that iterates over a set must repeat
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            )
        self._connection = Connection(ours.detach())
        self._replies = select.poll()
        self._replies.register(self._connection, select.POLLIN)
        self._log = LogTail(echo)
        assert self._group.process.stdout
        self._log.follow(self._group.process.stdout)

    @property
    def has_ended(self) -> bool:
        return self._group.process.poll() is not None

    def call(self, message: bytes) -> bytes:
        with contextlib.suppress(EOFError, OSError):
            self._connection.send_bytes(message)
            # A process that the child forked can hold the socket open after the child has died.
            while not (ready := self._replies.poll(500)) and self._group.process.poll() is None:
                pass
            if ready:
                return self._connection.recv_bytes()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._group.process.wait(1)
        self._group.kill()
        raise ChildEnded(self._group.process.returncode, self._log.text(ended=True))

    def close(self) -> None:
        self._group.kill()
        self._log.text(ended=True)


def answer_parent(answer: Callable[[bytes], bytes]) -> None:
    reuse_freed_memory()
    connection = Connection(int(sys.argv.pop()))
    with contextlib.suppress(EOFError, ConnectionError):
        while True:
            connection.send_bytes(answer(connection.recv_bytes()))
