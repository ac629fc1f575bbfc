"""Scores that need no model, to read a theory's scores against."""

import numpy as np

from cogfront.criteria.criterion import FITS, Criterion
from cogfront_adapter.summary import Summary
from cogfront_proto.arrays import Floats

_NOISE_VALUES = 200_000


def baseline(criterion: Criterion) -> float:
    """The score of the best constant prediction for each measure: the mean or the median, whichever does better."""
    human, measure_of = criterion.human, np.array(criterion.measure_of)
    constants = np.zeros((3, len(human.value)))
    for measure in np.unique(measure_of):
        own = measure_of == measure
        by_trials = np.average(human.value[own], weights=np.nan_to_num(human.n[own], nan=1))
        constants[:, own] = np.array([[human.value[own].mean()], [np.median(human.value[own])], [by_trials]])
    return float(_score(criterion, constants).min())


def perfect(criterion: Criterion) -> float:
    """The score of predicting the data exactly."""
    return float(_score(criterion, criterion.human.value[None])[0])


def noise_ceiling(criterion: Criterion) -> float | None:
    """The score that the true means would get on average, given the data's sampling error. None if that is unknown."""
    human = criterion.human
    proportions = criterion.fit == "binomial" and bool((human.n > 1).all())
    sd = np.sqrt(human.value * (1 - human.value)) if proportions else human.sd
    if np.isnan(errors := sd / np.sqrt(human.n)).any():
        return None
    noise = np.random.default_rng(0).standard_normal((1 + _NOISE_VALUES // len(errors), len(errors)))
    truths = human.value + errors * noise
    return float(_score(criterion, np.clip(truths, 0.5 / human.n, 1 - 0.5 / human.n) if proportions else truths).mean())


def _score(criterion: Criterion, means: Floats) -> Floats:
    return FITS[criterion.fit].score(Summary(means, np.ones_like(means), np.zeros_like(means)), criterion.human)
