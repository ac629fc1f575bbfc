"""Fits that compare means alone."""

import numpy as np

from cogfront.criteria.fit import Fit, Human, the_mean, the_sum
from cogfront_adapter.summary import Summary
from cogfront_proto.arrays import Floats


def differences(predicted: Summary, human: Human) -> Floats:
    return predicted.mean - human.value


SSE = Fit(differences, 2, the_sum)
AAD = Fit(differences, 1, the_mean, smooth=False)
RMSE = Fit(differences, 2, lambda size, human: np.sqrt(the_mean(size, human)), smooth=False)


def _standardised(values: Floats) -> Floats:
    """Centred and of length 1, or all 0 where the values differ only by rounding."""
    centred = values - values.mean(axis=-1, keepdims=True)
    length = np.linalg.norm(centred, axis=-1, keepdims=True)
    flat = length <= 1e-12 * np.linalg.norm(values, axis=-1, keepdims=True)
    standardised: Floats = centred / np.where(flat, np.inf, length)
    return standardised


def _shape_differences(predicted: Summary, human: Human) -> Floats:
    """Half the sum of their squares is 1 - r. A flat prediction has r = 0."""
    shape, target = _standardised(predicted.mean), _standardised(human.value)
    return np.where(shape.any(axis=-1, keepdims=True), shape - target, np.sqrt(2) * target)


def _check_varies(human: Human) -> None:
    if len(human.value) < 3 or not _standardised(human.value).any():
        raise ValueError("a correlation needs at least three human values that are not all equal. Use another fit.")


CORRELATION = Fit(_shape_differences, 2, lambda size, human: size / 2, _check_varies)
