"""The Tower task, on simulated children: speed, `auto` against Tor & Ritter's algorithm, and the lucky genotype."""

import contextlib
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.markdown import print_table
from benchmarks.pipeline import COGFRONT, cost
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

SEEDS = range(1, 3 if "--quick" in sys.argv else 31)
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


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, contextlib.closing(Slots()) as slots:
        folder = Path(scratch)
        genetic, auto = fit(STUDY.search, folder / "genetic"), fit(Search(budget=AUTO_BUDGET), folder / "auto")
        picks = {
            "`tor-ritter`, 2,310 runs: its best genotype, as it scored it": [(t, t.standing.searched) for t in genetic],
            f"`auto`, {3 * AUTO_BUDGET} runs with confirmation: `front.csv`": [(t, t.front) for t in auto],
        }
        rows = [["Search", "Reported t-sum", "On fresh seeds", "Too low by, on average"]]
        for label, fronts in picks.items():
            reported = np.array([front.scores[0, 0] for _, front in fronts])
            fresh, seconds = np.array([fresh_t_sum(slots, theory, front.genotypes[0]) for theory, front in fronts]).T
            too_low = f"{np.mean(fresh - reported):.1f} ± {np.std(fresh - reported, ddof=1) / len(fresh) ** 0.5:.1f}"
            rows.append([label, f"{np.median(reported):.1f}", f"{np.median(fresh):.1f}", too_low])
        print_table(rows)
        times = [["Job", "Measured", "Target"], ["One tower, warm", f"{1000 * np.median(seconds):.2f} ms", "5 ms"]]
        for study, target in (("tor-ritter", "30 s"), ("tower", "60 s")):
            spent = cost(COGFRONT, "run", study, "--out", folder / study).seconds
            times.append([f"`cogfront run {study}`", f"{spent:.1f} s", target])
        print_table(times)


if __name__ == "__main__":
    main()
