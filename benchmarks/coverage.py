"""How often a true score lies within two standard errors of the confirmed one, on simulated runs."""

import numpy as np

from benchmarks.markdown import print_table
from cogfront.criteria.confirmation import Runs, confirm
from cogfront.criteria.criterion import Criterion
from cogfront.criteria.scorer import Scorer
from cogfront_adapter.summary import Summary

FITS = ("sse", "aad", "rmse", "1-r", "scaled", "t-sum")
ROWS = 16
RUN_SD = 0.6
COMPLETED = 0.9


def coverage(runs: int, correlation: float, misfit: float, trials: int) -> dict[str, float]:
    """`correlation` is between the rows of a run, and `misfit` is the typical gap between the model and the data."""
    rng, truth = np.random.default_rng(0), np.linspace(-1, 1, ROWS)
    cells = {"measure_of": [0] * ROWS, "row_of": list(range(ROWS)), "sd": [1.0] * ROWS, "n": [5.0] * ROWS}
    human = (truth + misfit * rng.normal(size=ROWS)).tolist()
    criteria = [Criterion(name=fit, fit=fit, experiment="task", measures=["y"], value=human, **cells) for fit in FITS]
    scorer = Scorer(criteria, ["y"], 0, 1)
    exact = Summary(truth[None], np.full((1, ROWS), 3 * COMPLETED), np.full((1, ROWS), RUN_SD))
    true_scores = scorer.score(exact, np.array([[COMPLETED]]))[0]
    hits = []
    for trial in range(trials):
        noise = np.sqrt(correlation) * rng.normal(size=(runs, 1)) + np.sqrt(1 - correlation) * rng.normal(
            size=(runs, ROWS)
        )
        completed = rng.random(runs) < COMPLETED
        result = confirm(
            scorer, [Runs(np.where(completed[:, None], truth + RUN_SD * noise, np.nan), completed)], 3, trial
        )
        hits.append(np.abs(result.scores - true_scores) <= 2 * result.errors)
    return dict(zip(FITS, np.mean(hits, axis=0).tolist(), strict=True))


if __name__ == "__main__":
    cases = [(20, 0, 0.4), (20, 0.8, 0.4), (300, 0, 0.4), (300, 0.8, 0.4), (300, 0.3, 0)]
    rows = [[*map(str, case), *(f"{share:.0%}" for share in coverage(*case, trials=2000).values())] for case in cases]
    print_table([["Runs", "Correlation", "Misfit", *(f"`{fit}`" for fit in FITS)], *rows])
