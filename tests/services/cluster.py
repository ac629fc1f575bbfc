"""A real nats-server and real services on loopback, each a process that a test can signal."""

import contextlib
import json
import os
import secrets
import signal
import socket
import subprocess
import time
import urllib.error
import urllib.request

from prometheus_client.parser import text_string_to_metric_families

from cogfront.carriers.nats import access
from cogfront.carriers.nats.client import Service
from cogfront.carriers.nats.stack import COGFRONT, find_nats_server
from cogfront_adapter.service.broker import Broker

# Hundreds of processes are started, and without cached bytecode each would take twice as long.
ENVIRONMENT = {k: v for k, v in os.environ.items() if not k.startswith(("COGFRONT_", "PYTHONDONTWRITEBYTECODE"))}
_HTTP = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return outcome


def free_port():
    """Below the range that the system hands out, so that it stays free while its server is restarted."""
    while True:
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", 12000 + secrets.randbelow(20000))) as one:
            return one.getsockname()[1]


def cogfront(*arguments, status=0, env=None):
    command = [*COGFRONT, *map(os.fspath, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, env=ENVIRONMENT | (env or {}), timeout=200)
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr or "the model" in done.stderr
    return done


class Process:
    def __init__(self, command, log, env=None):
        self.command, self.log, self._env = [os.fspath(part) for part in command], log, env or {}
        self.start()

    def start(self):
        with self.log.open("ab") as file:
            self._log_start = file.tell()
            self.popen = subprocess.Popen(
                self.command, stdin=subprocess.DEVNULL, stdout=file, stderr=file, env=ENVIRONMENT | self._env
            )

    @property
    def alive(self):
        return self.popen.poll() is None

    @property
    def output(self):
        """Since it was last started."""
        return self.log.read_bytes()[self._log_start :].decode(errors="replace")

    def send(self, number):
        self.popen.send_signal(number)

    def end(self, number=signal.SIGKILL):
        self.send(number)
        return self.popen.wait(60)

    def says(self, text, times=1):
        until(lambda: not self.alive or self.output.count(text) >= times)
        assert self.output.count(text) >= times, self.output
        return self

    def event(self, name):
        self.says(f'"event": "{name}"')
        return next(json.loads(line) for line in self.output.splitlines() if f'"event": "{name}"' in line)

    def get(self, path):
        try:
            with _HTTP.open(f"http://{self.event('monitoring')['address']}{path}") as response:
                return response.status, response.read().decode()
        except urllib.error.HTTPError as error:
            with error:
                return error.code, ""

    def metric(self, name, **labels):
        samples = [one for family in text_string_to_metric_families(self.get("/metrics")[1]) for one in family.samples]
        return sum(one.value for one in samples if one.name == name and labels.items() <= one.labels.items())


class Processes:
    def __init__(self, folder):
        self.folder = folder
        self.folder.mkdir(parents=True, exist_ok=True)
        self.started = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.end_since(0)

    def end_since(self, count):
        while len(self.started) > count:
            self.started.pop().end()

    def start(self, name, command, env=None):
        self.started.append(Process(command, self.folder / f"{name}-{secrets.token_hex(3)}.log", env))
        return self.started[-1]

    def cogfront(self, *arguments, env=None):
        return self.start(arguments[0], [*COGFRONT, *arguments], env)

    def serve(self, model, *options, slots=1, listen="127.0.0.1:0"):
        return self.cogfront("serve", model, f"--listen={listen}", f"--slots={slots}", "--monitor=0", *options)


class Cluster(Processes):
    """With `labs`, every part logs in. `tls` is the files of the authority, the certificate and its key."""

    def __init__(self, folder, *, labs=None, tls=None, patience=2):
        super().__init__(folder)
        self.port, self.patience = free_port(), patience
        self.url = f"{'tls' if tls else 'nats'}://127.0.0.1:{self.port}"
        self.authority = tls[0] if tls else None
        self.access = None if labs is None else folder / "access"
        self.store, self.broker_store = folder / "store", folder / "jetstream"
        options = ["-js", "-a", "127.0.0.1", "-p", str(self.port), "-sd", self.broker_store]
        if self.access:
            access.initialise(self.access, f"127.0.0.1:{self.port}", tls[1:] if tls else None, self.broker_store)
            for lab in labs:
                access.add_lab(self.access, lab)
            options = ["-c", self.access / access.SERVER_FILE]
        self.nats = self.start("nats", [find_nats_server(), *options])
        self.nats.says("Server is ready")

    def start_services(self):
        self.aggregator = self.join("aggregator", f"--store={self.store}", f"--patience={self.patience}")
        self.optimizer = self.join("optimizer", "--slots=1")
        return self

    def broker(self, user="organiser"):
        return Broker(self.url, self.access and self.access / f"{user}.toml", self.authority)

    def options(self, user="organiser"):
        broker = self.broker(user)
        given = {"nats": self.url, "credentials": broker.credentials, "tls-ca": broker.tls_ca}
        return [f"--{option}={value}" for option, value in given.items() if value]

    def join(self, service, *arguments, user=None):
        return self.cogfront(service, *arguments, *self.options(user or service), "--monitor=0")

    def worker(self, model, *options, slots=1, lab="local"):
        return self.join("worker", model, f"--slots={slots}", f"--lab={lab}", *options, user=f"lab-{lab}")

    def service(self):
        return Service(self.broker())
