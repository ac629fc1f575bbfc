"""One optimiser on one problem with one seed: what it would pick at each budget, and how long it took."""

import functools
import time
import warnings
from typing import NamedTuple

import numpy as np

from benchmarks.search import peers
from benchmarks.search.fresh_problems import fresh_problems
from benchmarks.search.inline import run_inline
from benchmarks.search.problem import Problem
from benchmarks.search.tuning_problems import tuning_problems
from cogfront_proto.arrays import Floats

AUTO = "auto"
LONG_BUDGET, SHORT_BUDGET = 10_000, 300
LADDER = (20, 30, 45, 65, 100, 150, 220, 300, 500, 1000, LONG_BUDGET)
_TRADE_OFFS = 24


class Outcome(NamedTuple):
    problem: str
    optimiser: str
    budget: int
    true_scores: list[list[float]]  # of its pick for each weighting
    seconds: float
    early_seconds: float = 0  # the search's own time for each of its first 1,000 evaluations
    late_seconds: float = 0


@functools.cache
def problems() -> dict[str, Problem]:
    return {problem.name: problem for problem in (*tuning_problems(), *fresh_problems())}


@functools.cache
def weights(name: str) -> Floats:
    """Each criterion alone, and random mixtures. A criterion's unit is its best score in a long run of a peer."""
    problem = problems()[name]
    box = peers.Box(problem, 0)
    peers.pymoo_nsga2(box, LONG_BUDGET)
    genotypes, scores = box.evaluated()
    units = problem.true_scores(genotypes[scores.argmin(axis=0)]).min(axis=0)
    return np.vstack([np.eye(len(units)), np.random.default_rng(0).dirichlet(np.ones(len(units)), _TRADE_OFFS)]) / units


def _judged(name: str, genotypes: Floats, own_scores: Floats) -> list[list[float]]:
    picks, back = np.unique((weights(name) @ own_scores.T).argmin(axis=1), return_inverse=True)
    return np.nan_to_num(problems()[name].true_scores(genotypes[picks])[back], nan=1e6).tolist()


def trial(name: str, optimiser: str, seed: int) -> list[Outcome]:
    warnings.simplefilter("ignore")  # of the peers' experimental features
    weights(name)  # also warms the imports and compiled code
    return _auto(name, seed) if optimiser == AUTO else _peer(name, optimiser, seed)


def _auto(name: str, seed: int) -> list[Outcome]:
    """A separate run for each budget, since confirmation comes out of it."""
    problem, outcomes = problems()[name], []
    for budget in LADDER:
        run = run_inline(problem.study(seed, budget), problem.model)
        early, late = (sum(s for done, s in run.search_seconds if (done < 1000) == first) for first in (True, False))
        picks = _judged(name, run.findings.front.genotypes, run.findings.front.scores)
        outcomes.append(
            Outcome(name, AUTO, budget, picks, run.seconds, early / min(budget, 1000), late / max(budget - 1000, 1))
        )
    return outcomes


def _peer(name: str, optimiser: str, seed: int) -> list[Outcome]:
    box, started = peers.Box(problems()[name], seed), time.perf_counter()
    budgets = (100, 300, 1000, 3000, LONG_BUDGET) if optimiser in peers.EVOLUTIONARY else (30, 100, SHORT_BUDGET)
    (peers.EVOLUTIONARY | peers.MODEL_BASED)[optimiser](box, budgets[-1])
    seconds = time.perf_counter() - started
    genotypes, scores = box.evaluated()
    # A peer that ran out of time is judged where it stopped.
    reached = [budget for budget in budgets[:-1] if budget < len(scores)] + [min(budgets[-1], len(scores))]
    return [
        Outcome(name, optimiser, n, _judged(name, genotypes[:n], scores[:n]), seconds * n / len(scores))
        for n in reached
    ]
