"""The Tower task: speed, `auto` against Tor & Ritter's algorithm, and the lucky genotype. The children are simulated."""

import contextlib
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from cogfront.carriers.local.carrier import Job, run_locally
from cogfront.report.findings import TheoryFindings, load_findings
from cogfront.study.file import load_study
from cogfront.study.requests import evaluate_request
from cogfront.study.sources import find_source
from cogfront.study.study import Search
from cogfront_adapter.perform import read_runs
from cogfront_adapter.slot import Slots
from cogfront_adapter.summary import summarise
from cogfront_proto.arrays import Floats

SEEDS = range(1, 3 if "--quick" in sys.argv else 11)
FRESH_RUNS = 1500
AUTO_BUDGET = 76  # evaluations of 3 runs: 228
STUDY = load_study("tor-ritter")


def fresh_t_sum(slots: Slots, theory: TheoryFindings, genotype: Floats) -> tuple[float, float]:
    """A genotype's score on runs that no search has met, and the seconds for one run."""
    assert theory.plan
    scorer, source = theory.plan.scorer(STUDY.criteria, 1), find_source("tower", Path())
    measures = sorted({cell.measure for cell in scorer.cells})
    seeds = np.random.default_rng(2**40).integers(2**31, size=(1, FRESH_RUNS))
    request = evaluate_request(theory.plan.space, STUDY.experiment_messages["tower"], measures, genotype[None], seeds)
    started = time.perf_counter()
    response = slots.evaluate(source, request)
    seconds = (time.perf_counter() - started) / FRESH_RUNS
    values, failures = read_runs(request, response, np.ones((len(measures), 6), bool))
    summary = summarise(values)
    one_evaluation = summary._replace(runs=summary.runs * theory.plan.runs / FRESH_RUNS)
    return float(scorer.score(one_evaluation, np.array([[1 - len(failures) / FRESH_RUNS]]))[0, 0]), seconds


def fit(search: Search, folder: Path) -> list[TheoryFindings]:
    jobs = [Job(STUDY.model_copy(update={"seed": seed, "search": search}), folder / str(seed)) for seed in SEEDS]
    run_locally(jobs)
    return [load_findings(job.folder).theories[0] for job in jobs]


def command_seconds(study: str, folder: Path) -> float:
    started = time.perf_counter()
    subprocess.run(
        [Path(sys.executable).with_name("cogfront"), "run", study, "--out", folder], check=True, capture_output=True
    )
    return time.perf_counter() - started


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, contextlib.closing(Slots()) as slots:
        folder = Path(scratch)
        genetic, auto = fit(STUDY.search, folder / "genetic"), fit(Search(budget=AUTO_BUDGET), folder / "auto")
        picks = {
            "`tor-ritter`, 2,310 runs: its best genotype, as it scored it": [(t, t.standing.searched) for t in genetic],
            f"`auto`, {3 * AUTO_BUDGET} runs with confirmation: `front.csv`": [(t, t.front) for t in auto],
        }
        print(
            "| Search | Reported t-sum | On fresh seeds | Seeds where it was reported too low |\n| --- | --- | --- | --- |"
        )
        for label, fronts in picks.items():
            reported = np.array([front.scores[0, 0] for _, front in fronts])
            fresh, seconds = np.array([fresh_t_sum(slots, theory, front.genotypes[0]) for theory, front in fronts]).T
            print(
                f"| {label} | {np.median(reported):.1f} | {np.median(fresh):.1f} | {(reported < fresh).sum()} of {len(fresh)} |"
            )
        print("\n| Job | Measured | Target |\n| --- | --- | --- |")
        print(f"| One tower, warm | {1000 * statistics.median(seconds):.2f} ms | 5 ms |")
        print(
            f"| `cogfront run tor-ritter` (77 × 10 × 3) | {command_seconds('tor-ritter', folder / 'a'):.1f} s | 30 s |"
        )
        print(f"| `cogfront run tower` | {command_seconds('tower', folder / 'b'):.1f} s | 60 s |")


if __name__ == "__main__":
    main()
