"""Runs the search benchmark and prints its tables. It takes about a quarter of an hour on two cores."""

import argparse
import json
import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from importlib.util import find_spec
from pathlib import Path

from cogfront_adapter.processes import ONE_THREAD

os.environ.update(ONE_THREAD)  # before NumPy loads

from benchmarks.markdown import print_table
from benchmarks.search import one_criterion, peers, trials
from benchmarks.search.results import Results

GP_SEEDS = 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--problems", nargs="+", default=list(trials.problems()))
    parser.add_argument(
        "--keep", type=Path, default=Path("results/search-benchmark"), help="trials kept here are not rerun"
    )
    parser.add_argument("--plot", type=Path, default=Path("results/search-benchmark/convergence.png"))
    options = parser.parse_args()

    seeds = dict.fromkeys((trials.AUTO, *peers.EVOLUTIONARY, *peers.MODEL_BASED), options.seeds)
    seeds["Optuna GP"] = GP_SEEDS if find_spec("torch") else 0
    if not seeds["Optuna GP"]:
        print("Optuna GP is left out: it needs PyTorch.\n")
    options.keep.mkdir(parents=True, exist_ok=True)
    files = {
        (name, optimiser, seed): options.keep / f"{name} {optimiser} {seed}.json"
        for name in options.problems
        for optimiser, count in seeds.items()
        for seed in range(101, 101 + count)  # not those that the search was tuned on
    }
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        running = {file: pool.submit(trials.trial, *key) for key, file in files.items() if not file.exists()}
        for file, future in running.items():
            file.write_text(json.dumps(future.result()))
    results = Results([trials.Outcome(*row) for file in files.values() for row in json.loads(file.read_text())])
    for table in (
        results.savings(),
        results.rugged(),
        results.times(),
        one_criterion.table(range(101, 101 + 3 * options.seeds)),
    ):
        print_table(table)
    results.plot(options.plot)


if __name__ == "__main__":
    main()
