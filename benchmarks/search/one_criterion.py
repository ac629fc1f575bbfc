"""One SSE criterion: evaluations until the context model is within 1% of its known optimum on the AVG data."""

from collections.abc import Callable, Sequence

import numpy as np

from benchmarks.search.inline import run_inline
from benchmarks.search.peers import Box
from benchmarks.search.problem import five_four
from cogfront_models.context import context
from cogfront_proto.arrays import Floats

GOAL = 1.01 * 0.01225
MOST = 2000
_PROBLEM = five_four(context, criteria=["sse_avg"])


def _first_hit(scores: Sequence[float] | Floats) -> float:
    hits = np.flatnonzero(np.array(scores) <= GOAL)
    return hits[0] + 1 if len(hits) else np.inf


def auto(seed: int) -> float:
    """Counted to the end of the round that gets there."""
    history = run_inline(_PROBLEM.study(seed, 200), context).findings.history
    return next((row.evaluations for row in history if row.best[0] <= GOAL), np.inf)


def least_squares(seed: int) -> float:
    """It sees the residuals too, and starts from one random point."""
    from scipy.optimize import least_squares

    experiment, scores = _PROBLEM.base.experiments["five_four"].experiment("five_four"), []

    def residuals(x: Floats) -> Floats:
        predicted = context(experiment, x[None, :4] / x[:4].sum(), 20 * x[4:5], x[5:], x[5:])["p_a"][0]
        scores.append(float(np.square(predicted - _PROBLEM.base.criteria[0].value).sum()))
        return predicted - _PROBLEM.base.criteria[0].value

    least_squares(residuals, np.random.default_rng(seed).random(6), bounds=(1e-9, 1))
    return _first_hit(scores)


def cma_es(seed: int) -> float:
    import cma

    box = Box(_PROBLEM, seed)
    options = {"bounds": [0, 1], "seed": seed, "maxfevals": MOST, "verbose": -9, "ftarget": GOAL}
    strategy = cma.CMAEvolutionStrategy(np.random.default_rng(seed).random(box.size), 0.3, options)
    strategy.optimize(lambda x: float(box(np.array([x]))[0, 0]))
    return _first_hit(box.evaluated()[1][:, 0])


OPTIMISERS: dict[str, Callable[[int], float]] = {
    "`auto`": auto,
    "SciPy `least_squares`": least_squares,
    "CMA-ES": cma_es,
}


def table(seeds: range) -> list[list[str]]:
    rows = [["Optimiser", "Median evaluations", "Most", "Seeds that get there"]]
    for name, optimiser in OPTIMISERS.items():
        counts = np.array([optimiser(seed) for seed in seeds])
        found = np.isfinite(counts)
        rows.append([name, f"{np.median(counts):.0f}", f"{counts[found].max():.0f}", f"{found.sum()} of {len(counts)}"])
    return rows
