"""Negative log-likelihoods."""

import numpy as np

from cogfront.criteria.fit import Fit, Human
from cogfront.criteria.spread import check_sd
from cogfront_adapter.summary import Summary
from cogfront_proto.arrays import Floats

# An event that a model calls impossible costs log(1e9), about 21, and not infinity.
_LEAST_PROBABILITY = 1e-9
_LEAST_VARIANCE = 1e-300


def _trials(human: Human) -> Floats:
    return np.where(np.isnan(human.n), 1.0, human.n)


def _log_bernoulli(observed: Floats, probability: Floats) -> Floats:
    # The tiny term makes 0 log 0 equal 0.
    return observed * np.log(probability + 1e-300) + (1 - observed) * np.log(1 - probability + 1e-300)


def _deviance_residuals(predicted: Summary, human: Human) -> Floats:
    probability = np.clip(predicted.mean, _LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
    excess = _log_bernoulli(human.value, human.value) - _log_bernoulli(human.value, probability)
    return np.copysign(np.sqrt(_trials(human) * np.maximum(excess, 0)), probability - human.value)


def _binomial_total(size: Floats, human: Human) -> Floats:
    from scipy.special import gammaln

    n, k = _trials(human), _trials(human) * human.value
    saturated = gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1) + n * _log_bernoulli(human.value, human.value)
    return size - float(saturated.sum())


def _check_proportions(human: Human) -> None:
    if ((human.value < 0) | (human.value > 1)).any():
        raise ValueError("a binomial likelihood needs proportions from 0 to 1, or counts with their totals.")
    if (np.isnan(human.n) & (human.value % 1 != 0)).any():
        raise ValueError("a binomial likelihood needs the number of trials behind each proportion. Name it with `n`.")


BINOMIAL = Fit(_deviance_residuals, 2, _binomial_total, _check_proportions, likelihood=True)


def has_known_error(human: Human) -> bool:
    """Whether the Gaussian likelihood takes its variance from the data. If not, it fits one."""
    return not np.isnan(human.sd).all()


def _standard_errors(human: Human) -> Floats:
    return human.sd / np.sqrt(_trials(human)) if has_known_error(human) else np.ones_like(human.value)


def _gaussian_total(size: Floats, human: Human) -> Floats:
    if has_known_error(human):
        return size / 2 + float(np.log(np.sqrt(2 * np.pi) * _standard_errors(human)).sum())
    cells = len(human.value)
    total: Floats = cells / 2 * (np.log(2 * np.pi * np.maximum(size / cells, _LEAST_VARIANCE)) + 1)
    return total


GAUSSIAN = Fit(
    lambda predicted, human: (predicted.mean - human.value) / _standard_errors(human),
    2,
    _gaussian_total,
    lambda human: check_sd(human) if has_known_error(human) else None,
    likelihood=True,
    least=-np.inf,
)
