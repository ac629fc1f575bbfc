"""Child processes that cannot outlive their parent, and the end of what they print."""

import contextlib
import os
import signal
import subprocess
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import IO, Any

import psutil

Echo = Callable[[bytes], object]

# Sums depend on how they are split among threads, and cogfront uses the cores itself.
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "NUMBA_NUM_THREADS"), "1"
)
_LOG_BYTES = 4000
# A descendant can leave the group, as those of SBCL's RUN-PROGRAM do, so the guard also walks down from the command.
_GUARD = """
trap '' HUP INT TERM
family() { for child in $(pgrep -P "$1"); do echo "$child"; family "$child"; done; }
read command && { while read _; do exec >/dev/null; done; kill -KILL $(family "$command") "$command"; }
kill -KILL 0
"""


class ProcessGroup:
    """A command and all its descendants.

    The group's leader is a shell that waits on a pipe from us. The pipe closes however we die, even by SIGKILL, and
    the shell then kills the group. It keeps the descriptor `held` open until then, or until `release`: a command that
    saw its input end would exit, and its children could no longer be found.
    """

    def __init__(
        self,
        command: Sequence[str],
        env: Mapping[str, str] | None = None,
        *,
        held: int = subprocess.DEVNULL,
        **popen: Any,
    ) -> None:
        self._guard = subprocess.Popen(
            ["/bin/sh", "-c", _GUARD],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=held,
            stderr=subprocess.DEVNULL,
            process_group=0,
        )
        try:
            self.process: subprocess.Popen[bytes] = subprocess.Popen(
                command, env=os.environ | ONE_THREAD | dict(env or {}), process_group=self._guard.pid, **popen
            )
        except BaseException:
            self._guard.communicate()
            raise
        assert self._guard.stdin
        self._guard.stdin.write(b"%d\n" % self.process.pid)
        self._killing = threading.Lock()
        self._seen: list[psutil.Process] = []

    def release(self) -> None:
        assert self._guard.stdin
        with self._killing, contextlib.suppress(BrokenPipeError):
            if not self._guard.stdin.closed:
                self._guard.stdin.write(b"\n")

    def members(self) -> list[psutil.Process]:
        """The command and its descendants, with any seen earlier that have since lost their parent."""
        found = [member for member in self._seen if member.is_running()]
        if self.process.returncode is None:
            with contextlib.suppress(psutil.Error):
                command = psutil.Process(self.process.pid)
                found += [command, *command.children(recursive=True)]
        self._seen = list(dict.fromkeys(found))
        return self._seen

    def kill(self) -> None:
        with self._killing:
            if self._guard.returncode is None:  # until the guard is reaped, its id cannot name another group
                for member in self.members():
                    with contextlib.suppress(psutil.Error):
                        member.kill()
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(self._guard.pid, signal.SIGKILL)
                self._guard.communicate()
            self.process.kill()
            self.process.wait()


def how_it_ended(returncode: int) -> str:
    if returncode >= 0:
        return f"exited with status {returncode}"
    return f"was killed by signal {-returncode} ({signal.strsignal(-returncode)})"


class LogTail:
    """The last few kilobytes of a process's output."""

    def __init__(self, echo: Echo | None = None) -> None:
        self._tail = b""
        self._echo = echo
        self._reader: threading.Thread | None = None

    def add(self, output: bytes) -> None:
        self._tail = (self._tail + output[-_LOG_BYTES:])[-_LOG_BYTES:]
        if self._echo:
            self._echo(output)

    def clear(self) -> None:
        self._tail = b""

    def follow(self, stream: IO[bytes]) -> None:
        """Keep draining a pipe, so that its writer never blocks."""

        def drain() -> None:
            with stream:
                while output := os.read(stream.fileno(), 1 << 16):
                    self.add(output)

        self._reader = threading.Thread(target=drain, daemon=True)
        self._reader.start()

    def text(self, *, ended: bool = False) -> str:
        if ended and self._reader:
            self._reader.join(1)
        return self._tail.decode(errors="replace").strip()
