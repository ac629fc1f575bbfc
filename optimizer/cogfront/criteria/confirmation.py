"""Scores with standard errors, from a genotype's individual runs.

Rows are correlated within a run, so the bootstrap resamples whole runs.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cogfront.criteria.scorer import Scorer
from cogfront_adapter.summary import Summary, summarise
from cogfront_proto.arrays import Flags, Floats

RESAMPLES = 200
_MOST_GROUPS = 100
# Where the truth is 0, |mean| averages 0.8 standard errors. The bootstrap finds 0.33 of them and leaves 0.47.
_BIAS_AT_A_KINK = 0.33 / 0.8
_UNFOUND_BIAS = 0.47 / 0.33


class Runs(NamedTuple):
    """One genotype's runs of one experiment."""

    values: Floats  # runs x the scorer's cells in this experiment; NaN is no value
    completed: Flags


class Confirmed(NamedTuple):
    scores: Floats  # corrected for the bias that sampling noise adds
    errors: Floats
    resamples: Floats  # RESAMPLES x criteria: plausible true scores, with the spread of `errors`


def confirm(scorer: Scorer, experiments: Sequence[Runs], runs_in_evaluation: int, seed: int) -> Confirmed:
    """Genotypes that shared seeds should share `seed` too, so that their resamples stay paired."""
    rng = np.random.default_rng(seed)
    runs = len(experiments[0].completed)
    groups = min(runs, _MOST_GROUPS)
    summaries, fractions = zip(*(_resample(one, _weights(rng, groups)) for one in experiments), strict=True)
    mean, count, spread = (np.concatenate(parts, axis=1) for parts in zip(*summaries, strict=True))
    # A t statistic grows with the number of runs, so it is stated for one evaluation's worth.
    scores = scorer.score(Summary(mean, count * runs_in_evaluation / runs, spread), np.stack(fractions, axis=1))

    observed = scores[0]
    with np.errstate(invalid="ignore", divide="ignore"):
        shifts = scores[1:] - observed
        usable = np.isfinite(shifts)
        shifts = np.where(usable, shifts, 0)
        centre = shifts.sum(axis=0) / np.maximum(usable.sum(axis=0), 1)
        deviations = np.where(usable, shifts - centre, 0)
        spread_of_scores = np.sqrt(np.square(deviations).sum(axis=0) / np.maximum(usable.sum(axis=0), 1))
    small_sample = groups / max(groups - 1, 1)
    bias = centre * small_sample
    errors = spread_of_scores * np.sqrt(small_sample)
    corrected = observed - bias
    for term in scorer.terms:
        corrected[term.column] = np.maximum(corrected[term.column], term.fit.least)
        if not term.fit.smooth:
            nearness = np.sqrt(min(abs(bias[term.column]) / (_BIAS_AT_A_KINK * observed[term.column] + 1e-300), 1))
            errors[term.column] = np.hypot(errors[term.column], nearness * _UNFOUND_BIAS * bias[term.column])
    resamples = corrected + deviations * errors / np.where(spread_of_scores > 0, spread_of_scores, 1)
    return Confirmed(corrected, np.where(np.isfinite(corrected) & (runs > 1), errors, np.nan), resamples)


def _weights(rng: np.random.Generator, groups: int) -> Floats:
    """How often each group is drawn: once in row 0, then in each resample.

    The draws are balanced, with every group used equally often overall, so the bias estimate has no first-order noise.
    """
    draws = rng.permutation(RESAMPLES * groups).reshape(RESAMPLES, groups) % groups
    counts = np.bincount((draws + groups * np.arange(RESAMPLES)[:, None]).ravel(), minlength=RESAMPLES * groups)
    return np.vstack([np.ones(groups), counts.reshape(RESAMPLES, groups)])


def _resample(runs: Runs, weights: Floats) -> tuple[Summary, Floats]:
    starts = np.linspace(0, len(runs.completed), weights.shape[1], endpoint=False).astype(int)

    def total(of: Floats) -> Floats:
        totals: Floats = weights @ np.add.reduceat(of, starts)
        return totals

    origin = summarise(runs.values[None]).mean
    present = ~np.isnan(runs.values)
    offsets = np.where(present, runs.values - origin, 0)
    count = total(present.astype(float))
    with np.errstate(all="ignore"):
        shift = total(offsets) / count
        variance = np.maximum(total(offsets**2) - count * shift**2, 0) / np.maximum(count - 1, 1)
    fraction = total(runs.completed.astype(float)) / total(np.ones(len(runs.completed)))
    return Summary(origin + shift, count, np.sqrt(variance)), fraction
