"""Dask distributed and Optuna on the job in services_job.py."""

import contextlib
import logging
import multiprocessing
import sqlite3
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from benchmarks.services_job import CRITERIA, EXPERIMENT, draw
from cogfront_models.context import context

_HUMAN = np.array([criterion.value for criterion in CRITERIA])


def evaluate(genotypes):
    p_a = context(EXPERIMENT, genotypes[:, :4], *genotypes[:, 4:].T, measures=("p_a",))["p_a"]
    return p_a, ((p_a[:, None] - _HUMAN) ** 2).sum(axis=2)


@contextlib.contextmanager
def dask_cluster():
    from distributed import Client, LocalCluster

    quiet = {
        "dashboard_address": None,
        "silence_logs": logging.ERROR,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", **quiet) as cluster,
        Client(cluster) as client,
    ):
        client.run(evaluate, draw(np.random.default_rng(0), 10))
        yield client


def dask_rate(client, folder, count, batch):
    """All tasks are submitted at once. Those that end together share a commit, with the same settings as ours."""
    from distributed import as_completed

    with contextlib.closing(sqlite3.connect(folder / f"dask-{batch}.sqlite")) as record:
        record.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; CREATE TABLE t (g, p, s);")
        started = time.perf_counter()
        batches = np.array_split(draw(np.random.default_rng(1), count), count // batch)
        futures = client.map(evaluate, batches, pure=False)
        asked = dict(zip(futures, batches, strict=True))
        for ended in as_completed(futures).batches():
            rows = [(asked[future], *answer) for future, answer in zip(ended, client.gather(list(ended)), strict=True)]
            record.executemany("INSERT INTO t VALUES (?, ?, ?)", ([part.tobytes() for part in row] for row in rows))
            record.commit()
        return count / (time.perf_counter() - started)


def optuna_rate(folder, storage, seconds):
    """Two processes share the storage, with the cheapest sampler."""
    _optuna_study(folder, storage)
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as processes:
        return sum(processes.map(_optuna_worker, [folder] * 2, [storage] * 2, [seconds] * 2))


def _optuna_study(folder, kind):
    import optuna
    from optuna.storages.journal import JournalFileBackend, JournalStorage

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    if kind == "journal":
        storage = JournalStorage(JournalFileBackend(str(folder / "optuna.log")))
    else:
        storage = f"sqlite:///{folder}/optuna.sqlite"
    sampler, directions = optuna.samplers.RandomSampler(), ["minimize"] * len(CRITERIA)
    return optuna.create_study(
        storage=storage, study_name="s", sampler=sampler, directions=directions, load_if_exists=True
    )


def _optuna_worker(folder, storage, seconds):
    ended = []

    def objective(trial):
        genotype = np.array([[trial.suggest_float(f"x{i}", 0, top) for i, top in enumerate([1, 1, 1, 1, 20, 1, 3])]])
        genotype[:, :4] /= genotype[:, :4].sum()
        p_a, scores = evaluate(genotype)
        trial.set_user_attr("p_a", p_a[0].tolist())
        return scores[0].tolist()

    study = _optuna_study(folder, storage)
    started = time.perf_counter()
    study.optimize(objective, timeout=seconds, callbacks=[lambda *_: ended.append(1)])
    return len(ended) / (time.perf_counter() - started)
