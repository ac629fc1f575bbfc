"""Starts a broker and every service on loopback, as processes that cannot outlive this one."""

import contextlib
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Collection, Sequence
from functools import partial
from pathlib import Path
from typing import Self

from cogfront.carriers.nats import access
from cogfront_adapter.errors import CogfrontError
from cogfront_adapter.processes import LogTail, ProcessGroup, how_it_ended
from cogfront_adapter.service.broker import Broker
from cogfront_adapter.service.subjects import DEFAULT_LAB

COGFRONT = (sys.executable, "-P", "-m", "cogfront")
_STOP_SECONDS = 5
# Settings that are meant for another deployment must not reach this one. An empty variable counts as unset.
_UNSET = {
    f"COGFRONT_{name}": ""
    for name in ("TLS_CA", "LOG_FORMAT", "MONITOR", "LAB", "SERVE_CERT", "SERVE_KEY", "SERVE_CLIENT_CA")
}


def find_nats_server() -> str:
    # Debian puts it where an ordinary user's PATH does not look.
    if found := shutil.which("nats-server") or shutil.which("nats-server", path="/usr/sbin:/usr/local/sbin"):
        return found
    raise CogfrontError("nats-server is not installed. Run `apt install nats-server` or `brew install nats-server`.")


class Stack:
    """Its broker takes only credentials that are made for the occasion, because others may share this machine."""

    def __init__(self) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="cogfront-")
        self._folder = Path(self._scratch.name)
        self._running: dict[str, tuple[ProcessGroup, LogTail]] = {}
        self._url = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for group, _log in self._running.values():
            group.process.terminate()
        for group, _log in self._running.values():
            with contextlib.suppress(subprocess.TimeoutExpired):
                group.process.wait(_STOP_SECONDS)
            group.kill()
        self._scratch.cleanup()

    @property
    def broker(self) -> Broker:
        return Broker(self._url, self._folder / "organiser.toml")

    @property
    def lab_credentials(self) -> Path:
        return access.lab_file(self._folder, DEFAULT_LAB)

    def start_broker(self, port: int) -> None:
        folder, server = self._folder, find_nats_server()
        access.initialise(folder, f"127.0.0.1:{port or -1}")
        self.start("nats-server", server, "-c", folder / access.SERVER_FILE, "--ports_file_dir", folder)
        self._url = self._await(self._broker_url)

    def start_services(self, models: Collection[str], store: Path, slots: int) -> None:
        """Each model is served over gRPC, to a worker of its own."""
        shared = [f"--slots={slots}", "--drain=0"]
        for model in models:
            if "://" not in model:
                self.start(f"serve {model}", *COGFRONT, "serve", "--listen=127.0.0.1:0", *shared, "--", model)
        self.join("aggregator", "aggregator", f"--store={store}", "--patience=10")  # on one machine, silence tells soon
        self.join("optimizer", "optimizer", f"--slots={min(slots, len(models))}")
        for model in models:
            address = model if "://" in model else self._await(partial(self._address, f"serve {model}"))
            self.join(f"worker {model}", "worker", *shared, address)

    def check(self) -> None:
        for name, (group, log) in self._running.items():
            if (status := group.process.poll()) is not None:
                raise CogfrontError(f"{name} {how_it_ended(status)}:\n{log.text(ended=True)}")

    def join(self, name: str, service: str, *arguments: str, program: Sequence[str] = COGFRONT) -> int:
        credentials = self.lab_credentials if service == "worker" else self._folder / f"{service}.toml"
        return self.start(name, *program, service, f"--nats={self._url}", f"--credentials={credentials}", *arguments)

    def start(self, name: str, *command: str | Path) -> int:
        """Returns its process id."""
        group = ProcessGroup(
            [str(part) for part in command],
            _UNSET | {"GOGC": "400"},  # the broker's heap is so small that it would collect after every few messages
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        log = LogTail()
        assert group.process.stdout
        log.follow(group.process.stdout)
        self._running[name] = group, log
        return group.process.pid

    def _await(self, find: Callable[[], str | None]) -> str:
        while not (found := find()):
            self.check()
            time.sleep(0.02)
        return found

    def _broker_url(self) -> str | None:
        for path in self._folder.glob("*.ports"):
            with contextlib.suppress(ValueError):  # it is being written
                return str(json.loads(path.read_text())["nats"][0])
        return None

    def _address(self, name: str) -> str | None:
        for line in self._running[name][1].text().splitlines():
            with contextlib.suppress(ValueError, KeyError, TypeError):
                if (entry := json.loads(line))["event"] == "listening":
                    return f"grpc://{entry['address']}"
        return None
