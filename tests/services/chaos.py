"""Runs studies through the services under random faults, and compares each with an undisturbed local run."""

import contextlib
import random
import shutil
import signal
import socket
import threading
import time
from collections import Counter

import psutil
from services.cluster import Cluster, free_port, until
from services.studies import Toy, front_of, local_front, vectorised, write_study

from cogfront.report.findings import load_findings

PARTS = ("worker", "model service", "optimizer", "aggregator", "broker", "submitter")
FAULTS = [
    *(("kill", part) for part in (*PARTS, "model", "broker and its store")),
    *(("pause", part) for part in (*PARTS, "model")),
    *(("disconnect", part) for part in ("worker", "optimizer", "aggregator", "submitter")),
]
SEARCHES = [{"method": "nsga2", "population": 8}, {"method": "auto"}, {"method": "lane-gobet", "population": 10}]


class Wire:
    """Forwards connections to the broker. While it is cut, they swallow what is sent, and are then dropped."""

    def __init__(self, port):
        self._listener, self._port = socket.create_server(("127.0.0.1", 0)), port
        self.option = f"--nats=nats://127.0.0.1:{self._listener.getsockname()[1]}"
        self._ends, self._is_cut = [], False
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        self._is_cut = True

    def mend(self):
        self._drop(*self._ends)
        self._is_cut = False

    def close(self):
        self._drop(self._listener, *self._ends)

    def _accept(self):
        with contextlib.suppress(OSError):
            while near := self._listener.accept()[0]:
                try:
                    far = socket.create_connection(("127.0.0.1", self._port))
                except OSError:
                    near.close()
                    continue
                self._ends += near, far
                for ends in ((near, far), (far, near)):
                    ends[1].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._forward, args=ends, daemon=True).start()

    def _forward(self, source, sink):
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                if not self._is_cut:
                    sink.sendall(data)
        self._drop(source, sink)

    @staticmethod
    def _drop(*ends):
        for end in ends:
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
            end.close()


class Chaos(Cluster):
    def __init__(self, folder, seed):
        super().__init__(folder, labs=[], patience=1)
        self.random, self.struck, self.studies = random.Random(seed), Counter(), 0
        self._wires, self._undo = {}, []
        self._toy, self._curve = Toy(folder), vectorised(folder)
        self._reference = Toy(folder, self._toy.name)
        self._toy.control(sleep=0.02)
        address = f"127.0.0.1:{free_port()}"
        self.start_services()
        self._parts = {
            "broker": [self.nats],
            "aggregator": [self.aggregator],
            "optimizer": [self.optimizer],
            "model service": [self.serve(self._toy, slots=2, listen=address)],
            "worker": [self.worker(f"grpc://{address}", slots=2), self.worker(self._toy), self.worker(self._curve)],
        }

    def __exit__(self, *_):
        self._mend(everything=True)
        super().__exit__()
        for wire in self._wires.values():
            wire.close()

    def cogfront(self, command, *arguments, env=None):
        if command == "serve":
            return super().cogfront(command, *arguments)
        wire = Wire(self.port)
        process = super().cogfront(command, *arguments, wire.option)
        self._wires[process] = wire
        return process

    def run(self, faults):
        """Every kind of fault comes up once in each shuffled deal."""
        plan = []
        while len(plan) < faults:
            plan += self.random.sample(FAULTS, len(FAULTS))
        del plan[faults:]
        while plan:
            self._run_study(plan)

    def _run_study(self, plan):
        self.studies += 1
        folder, search = self.folder / f"study-{self.studies}", SEARCHES[self.studies % len(SEARCHES)] | {"budget": 250}
        study = write_study(folder, {"toy": self._toy, "curve": self._curve}, search, seed=self.studies)
        self._toy.control(sleep=0.02)
        submitter = self.cogfront("run", study, "--out", folder / "out", *self.options())
        self._parts["submitter"] = [submitter]
        runs = len(self._toy.runs)
        while plan:
            if self.random.random() < 0.7:  # otherwise it falls on top of the last one
                self._wait(lambda runs=runs: len(self._toy.runs) > runs + 5 or self._has_ended(submitter))
            deadline = time.monotonic() + self.random.uniform(0, 0.3)
            self._wait(lambda deadline=deadline: time.monotonic() > deadline)
            if self._has_ended(submitter):
                break
            if self._strike(*plan[0]):
                self.struck[plan.pop(0)] += 1
            runs = len(self._toy.runs)
        self._toy.control()
        self._wait(lambda: self._has_ended(submitter))
        assert submitter.popen.returncode == 0, submitter.output
        assert not any(theory.standing.failures for theory in load_findings(folder / "out").theories)
        theories = {"toy": self._reference, "curve": self._curve}
        assert front_of(folder / "out") == local_front(
            write_study(folder / "local", theories, search, seed=self.studies)
        )

    def _has_ended(self, submitter):
        return not submitter.alive and submitter.popen.returncode != -signal.SIGKILL

    def _wait(self, condition):
        until(lambda: self._mend() or condition(), seconds=120)

    def _mend(self, everything=False):
        for entry in [entry for entry in self._undo if everything or entry[0] <= time.monotonic()]:
            self._undo.remove(entry)
            with contextlib.suppress(psutil.NoSuchProcess):
                entry[1]()

    def _later(self, most_seconds, undo):
        self._undo.append((time.monotonic() + self.random.uniform(0.05, most_seconds), undo))

    def _strike(self, how, part):
        """Returns False if there is nobody to strike just now."""
        if part == "model":
            return self._strike_model(how)
        if not (alive := [one for one in self._parts[part.removesuffix(" and its store")] if one.alive]):
            return False
        victim = self.random.choice(alive)
        if how == "kill":
            victim.end()
            if part.endswith("store"):
                shutil.rmtree(self.broker_store, ignore_errors=True)
            self._later(0.5, victim.start)
        elif how == "pause":
            victim.send(signal.SIGSTOP)
            self._later(2 * self.patience, lambda: victim.send(signal.SIGCONT))
        else:
            self._wires[victim].cut()
            self._later(2 * self.patience, self._wires[victim].mend)
        return True

    def _strike_model(self, how):
        with contextlib.suppress(psutil.Error, IndexError):
            hosts = [
                psutil.Process(one.popen.pid)
                for one in (*self._parts["worker"], *self._parts["model service"])
                if one.alive
            ]
            victim = self.random.choice(
                [one for host in hosts for one in host.children() if "python" in one.name().lower()]
            )
            if how == "kill":
                victim.kill()
            else:
                victim.suspend()
                self._later(2 * self.patience, victim.resume)
            return True
        return False
