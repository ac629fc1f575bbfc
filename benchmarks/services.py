"""The services beside Dask and Optuna; slot utilisation; the aggregator's limit; memory; services against local.

Run it as `python -m benchmarks.services`, with the `peers` group installed. Every system gets the same job (see
services_job.py) and two processes to do it in, and its start-up is not timed. A batch is what the model gets in one
call. Dask has a task for each; cogfront lets quick ones share a message, except in the rows that say otherwise.
"""

import argparse
import contextlib
import json
import secrets
import sys
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks import services_peers
from benchmarks.markdown import print_table
from benchmarks.services_job import make_study, write_context, write_sleeper
from cogfront.carriers.local.carrier import Job, run_locally
from cogfront.carriers.nats.client import Service
from cogfront.carriers.nats.jobs import run_on_nats
from cogfront.carriers.nats.stack import COGFRONT, Stack

STAND_IN = (sys.executable, "-P", str(Path(__file__).with_name("services_stand_ins.py")))
SLOTS = 64


class Deployment(Stack):
    """With the accounts of docs/access.md, and a broker and services as separate processes."""

    def __init__(self, folder, optimizer=COGFRONT):
        super().__init__()
        self.start_broker(0)
        self.aggregator = psutil.Process(
            self.join("aggregator", "aggregator", f"--store={folder}/{secrets.token_hex(4)}")
        )
        self.join("optimizer", "optimizer", program=optimizer)

    def offer(self, model, slots=2, program=COGFRONT):
        self.join(f"worker {model}", "worker", str(model), f"--slots={slots}", program=program)

    def seconds_for(self, study, each_poll=lambda status: None):
        """From submission until the last result is recorded."""
        with Service(self.broker, lambda _: self.check()) as service:
            handle, started = secrets.token_hex(4), time.perf_counter()
            status = service.submit(handle, study)
            while status.state == "running":
                self.check()
                (status,) = service.studies([handle], 0.5)
                each_poll(status)
            seconds = time.perf_counter() - started
        (theory,) = status.theories
        assert (theory.stage, theory.failed_runs, theory.evaluations) == ("done", 0, study.search.budget), status
        return seconds

    def rate(self, name, count):
        return count / self.seconds_for(make_study(name, budget=count, method="nsga2"))  # any that needs no predictions


def throughput(folder, scale):
    rows, counts = [], {1: 30_000, 100: 300_000, 1000: 1_000_000}
    ours = {}
    with Deployment(folder, STAND_IN) as deployment:
        for batch, count in counts.items():
            deployment.offer(write_context(folder, f"batch{batch}", batch))
            deployment.rate(f"batch{batch}", 4000)
            ours[batch] = deployment.rate(f"batch{batch}", round(count * scale))
        deployment.offer(write_context(folder, "apart", 1), program=STAND_IN)
        deployment.rate("apart", 200)
        count, before = round(6000 * scale), sum(deployment.aggregator.cpu_times()[:2])
        apart = deployment.rate("apart", count)
        limit = count / (sum(deployment.aggregator.cpu_times()[:2]) - before)

    with services_peers.dask_cluster() as client:
        sizes = {1: 3000, 100: 120_000, 1000: 800_000}
        dask = {batch: services_peers.dask_rate(client, folder, round(n * scale), batch) for batch, n in sizes.items()}
    cases = [
        ("one at a time", ours[1], "Dask", dask[1]),
        ("one at a time, a message each", apart, "Dask", dask[1]),
        *((f"batches of {batch:,}", ours[batch], "Dask", dask[batch]) for batch in (100, 1000)),
    ]
    for storage in ("journal", "SQLite"):
        peer = services_peers.optuna_rate(folder, storage, 4 * scale)
        cases.append(("one at a time, a message each", apart, f"Optuna, {storage}", peer))
    for case, own, peer, theirs in cases:
        rows.append(
            [f"Genotypes/s, {case}", f"{own:,.0f}", f"{theirs:,.0f} ({peer})", f"{own / theirs:.1f}", "2 or more"]
        )
    return [
        *rows,
        ["Tasks per second of the aggregator's core: the one-second workers it serves", f"{limit:,.0f}", "", "", ""],
    ]


def utilisation(folder, scale):
    model, log = write_sleeper(folder)
    slots = max(4, round(SLOTS * scale))
    with Deployment(folder) as deployment:
        deployment.offer(model, slots)
        deployment.seconds_for(make_study("sleeper", budget=slots, parallel=slots))
        log.write_text("")
        seconds = deployment.seconds_for(
            make_study("sleeper", budget=round(40 * slots * scale**0.5), parallel=4 * slots)
        )
    busy = sum(map(json.loads, log.read_text().split())) / (slots * seconds)
    case = f"Busy share of {slots} slots: runs of 0.1 to 1 s, `auto`, `parallel = {4 * slots}`"
    return [[case, f"{busy:.0%}", "100%", f"{busy:.2f}", "over 90%"]]


def large_study(folder, scale):
    count, samples = round(1_000_000 * scale), []
    study = make_study("context", budget=count, method="summed", population=2000)
    started = time.perf_counter()
    run_locally([Job(study, folder / "local")], 2)
    local = time.perf_counter() - started

    def sample(job, theories, awaited):
        if theories and time.monotonic() > (samples[-1][0] + 0.5 if samples else 0):
            megabytes = 0
            for process in psutil.Process().children(recursive=True):
                with contextlib.suppress(psutil.Error):
                    megabytes += process.memory_info().rss / 2**20
            samples.append((time.monotonic(), theories[0].evaluations, megabytes))

    with Deployment(folder) as deployment:
        deployment.offer("context")
        run_on_nats([Job(make_study("context", budget=100, method="summed"), folder / "warm")], deployment.broker)
        started = time.perf_counter()
        run_on_nats([Job(study, folder / "services")], deployment.broker, sample)
        services = time.perf_counter() - started
    early = next((megabytes for _, done, megabytes in samples if done >= count / 5), samples[-1][2])
    peak = max(megabytes for *_, megabytes in samples)
    return [
        [
            f"Seconds for {count:,} evaluations by `summed`, fetch included",
            f"{services:.1f}",
            f"{local:.1f} (local)",
            f"{services / local:.2f}",
            "2 or less",
        ],
        [
            "Peak MB of the broker and services in that study",
            f"{peak:.0f}",
            f"{early:.0f} (a fifth of the way)",
            f"{peak / early:.2f}",
            "flat",
        ],
    ]


if __name__ == "__main__":
    parts = {part.__name__: part for part in (throughput, utilisation, large_study)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only check that it runs")
    parser.add_argument("--only", choices=parts)
    options = parser.parse_args()
    table = [["Case", "cogfront", "Peer or floor", "Ratio", "Target"]]
    with tempfile.TemporaryDirectory() as scratch:
        for name in [options.only] if options.only else parts:
            table += parts[name](Path(scratch), 0.05 if options.quick else 1)
    print_table(table)
