"""Starts a broker and every service on loopback, as processes that cannot outlive this one."""

import contextlib
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from typing import Self

from cogfront.carriers.nats import access
from cogfront_adapter.errors import CogfrontError
from cogfront_adapter.processes import LogTail, ProcessGroup, how_it_ended
from cogfront_adapter.service.broker import Broker
from cogfront_adapter.service.subjects import DEFAULT_LAB

_STOP_SECONDS = 5
# Settings that are meant for another deployment must not reach this one. An empty variable counts as unset.
_UNSET = {f"COGFRONT_{name}": "" for name in ("TLS_CA", "MONITOR", "LAB", "SERVE_CERT", "SERVE_KEY", "SERVE_CLIENT_CA")}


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
        self._start("nats-server", server, "-c", folder / access.SERVER_FILE, "--ports_file_dir", folder)
        self._url = self._await(self._broker_url)

    def start_services(self, models: Collection[str], store: Path, slots: int) -> None:
        folder, shared = self._folder, [f"--slots={slots}", "--drain=0"]
        for model in models:
            if "://" not in model:
                self._start_service(f"serve {model}", "serve", "--listen=127.0.0.1:0", *shared, "--", model)
        # Its workers share this machine, so silence is soon telling.
        self._join("aggregator", "aggregator", folder / "aggregator.toml", f"--store={store}", "--patience=10")
        self._join("optimizer", "optimizer", folder / "optimizer.toml", f"--slots={min(slots, len(models))}")
        for model in models:
            address = model if "://" in model else self._await(partial(self._address, f"serve {model}"))
            self._join(f"worker {model}", "worker", self.lab_credentials, *shared, address)

    def check(self) -> None:
        for name, (group, log) in self._running.items():
            if (status := group.process.poll()) is not None:
                raise CogfrontError(f"{name} {how_it_ended(status)}:\n{log.text(ended=True)}")

    def _join(self, name: str, command: str, credentials: Path, *arguments: str) -> None:
        self._start_service(name, command, f"--nats={self._url}", f"--credentials={credentials}", *arguments)

    def _start_service(self, name: str, command: str, *arguments: str) -> None:
        self._start(name, sys.executable, "-P", "-m", "cogfront", command, "--log-format=json", *arguments)

    def _start(self, name: str, *command: str | Path) -> None:
        group = ProcessGroup(
            [str(part) for part in command],
            _UNSET,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        log = LogTail()
        assert group.process.stdout
        log.follow(group.process.stdout)
        self._running[name] = group, log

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
