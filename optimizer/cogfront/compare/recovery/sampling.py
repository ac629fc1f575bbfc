"""Turns a model's predictions into data with the cells and n of the real data."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cogfront.compare.variants import cells_of, same_data
from cogfront.criteria.criterion import Criterion
from cogfront_adapter.errors import InputError
from cogfront_proto.arrays import Flags, Floats, Integers


class Assumed(NamedTuple):
    """What the user supplies for data that do not say."""

    n: int | None = None
    noise: float | None = None


class Drawn(NamedTuple):
    value: Floats
    sd: Floats
    n: Floats


class Sample:
    """The cells that one group of participants gave in one experiment. Each is simulated once, for all its criteria."""

    def __init__(self, criteria: Sequence[Criterion], assumed: Assumed) -> None:
        self.criteria, self.experiment, self._noise = criteria, criteria[0].experiment, assumed.noise
        cells = sorted({cell for one in criteria for cell in cells_of(one)})
        self.measures = sorted({measure for measure, _ in cells})
        self.measure_of: Integers = np.array([self.measures.index(measure) for measure, _ in cells])
        self.row_of: Integers = np.array([row for _, row in cells])
        index = {cell: position for position, cell in enumerate(cells)}
        self.places = {one.name: np.array([index[cell] for cell in cells_of(one)]) for one in criteria}
        self.value, self.sd, self.n = np.full((3, len(cells)), np.nan)
        self.binomial: Flags = np.zeros(len(cells), bool)  # scored as counts
        for one in sorted(criteria, key=lambda one: one.fit == "binomial"):  # a likelihood's n has the last word
            own, human = self.places[one.name], one.human
            self.value[own], self.binomial[own] = human.value, one.fit == "binomial"
            for known, given in ((self.sd, human.sd), (self.n, np.maximum(human.n.round(), 1))):
                known[own] = np.where(np.isnan(given), known[own], given)
        self.n[np.isnan(self.n) & self.binomial] = 1
        self._counts = self.binomial.copy()
        for measure in range(len(self.measures)):
            own = self.measure_of == measure
            self._counts[own] |= _are_counts(self.value[own], self.sd[own], self.n[own], assumed)
            if not (unknown := np.isnan(self.sd[own])).all():  # a row with one participant has no spread of its own
                self.sd[own] = np.where(unknown, np.sqrt(np.nanmean(self.sd[own] ** 2)), self.sd[own])
        self.n_in_words = f"n = {assumed.n}" if assumed.n and np.isnan(self.n).any() else "the data's n"
        self.n[np.isnan(self.n)] = assumed.n or np.nan

    def around(self, means: Floats, rng: np.random.Generator) -> Drawn:
        """For a deterministic model."""
        n = np.nan_to_num(self.n, nan=1)
        errors = np.where(np.isnan(self.sd), self._noise or 0, self.sd / np.sqrt(n))
        shares = rng.binomial(n.astype(np.int64), np.clip(means, 0, 1)) / n
        value = np.where(self._counts, shares, means + errors * rng.standard_normal(len(means)))
        return Drawn(value, np.where(self._counts, _binary_sd(shares, n), self.sd), self.n)

    def from_runs(self, runs: Floats, usual_n: int, rng: np.random.Generator) -> Drawn | None:
        """For a stochastic model: each cell takes the first n runs that have a value for it. None if too few have."""
        n, present = np.nan_to_num(self.n, nan=usual_n), ~np.isnan(runs)
        if (present.sum(axis=0) < n).any():
            return None
        if self.binomial.any():  # a run may give the chance of an answer, where a participant gives the answer
            runs = np.where(self.binomial, rng.random(runs.shape) < runs, runs)
        used = present & (present.cumsum(axis=0) <= n)
        origin = np.take_along_axis(runs, present.argmax(axis=0, keepdims=True), axis=0)[0]  # equal values stay exact
        offsets = np.where(used, runs - origin, 0)
        shift = offsets.sum(axis=0) / n
        sd = np.sqrt(np.where(used, (offsets - shift) ** 2, 0).sum(axis=0) / np.where(n > 1, n - 1, np.nan))
        return Drawn(origin + shift, sd, n)

    def how_around(self, criterion: Criterion, places: Integers) -> str:
        """In words. Raises InputError if the criterion would mean nothing on such data."""
        if self._counts[places].all():
            return f"binomial counts around the predictions, with {self.n_in_words}"
        if (self._counts | ~np.isnan(self.sd))[places].all():
            return "Gaussian noise around the predictions, with the data's sd / √n"
        if self._noise:
            return f"Gaussian noise of {self._noise:g} around the predictions, since the data give no sd"
        if criterion.fit == "gaussian":
            raise InputError(
                f"criteria.{criterion.name}: the data give no sd, and a Gaussian likelihood means nothing on data "
                "without noise. Give its size with --noise: the RMSE of a fit to the real data, for example."
            )
        return EXACT


EXACT = "the exact predictions, since the data give no sd and no count of trials"


def _are_counts(value: Floats, sd: Floats, n: Floats, assumed: Assumed) -> bool:
    """Whether one measure's values are proportions of their n."""
    if ((value < 0) | (value > 1)).any():
        return False
    if not np.isnan(sd).all():
        known = ~np.isnan(sd) & (value % 1 != 0)
        return np.allclose(sd[known], _binary_sd(value, n)[known]) if known.any() else not np.nansum(sd)
    if np.isnan(n).any():
        return bool((value % 1 == 0).all()) or (assumed.n is not None and not assumed.noise)
    return bool((np.abs(value - (value * n).round() / n) <= 0.0051).all())  # allows for printing to two places


def _binary_sd(share: Floats, n: Floats) -> Floats:
    return np.sqrt(share * (1 - share) * n / np.where(n > 1, n - 1, np.nan))


def samples_of(criteria: Sequence[Criterion], assumed: Assumed) -> list[Sample]:
    """Criteria of one experiment come from the same participants, unless they give one cell different values."""
    groups: list[list[Criterion]] = []
    for criterion in criteria:
        agreements = [
            ([same_data(criterion, other) for other in group], group)
            for group in groups
            if group[0].experiment == criterion.experiment
        ]
        if possible := [(True in found, group) for found, group in agreements if False not in found]:
            max(possible, key=lambda pair: pair[0])[1].append(criterion)
        else:
            groups.append([criterion])
    return [Sample(group, assumed) for group in groups]


def with_data(criterion: Criterion, drawn: Drawn) -> Criterion:
    """Raises ValueError if its fit cannot use such data. It gets an sd or n only if the real data have one."""
    sd, real, measure_of = drawn.sd.copy(), criterion.human.sd, np.array(criterion.measure_of)
    for measure in range(len(criterion.measures)):
        if not (sd[own := measure_of == measure] > 0).any():  # a fit cannot divide by no spread at all
            sd[own] = real[own]
    sd = np.where(np.isnan(sd) | np.isnan(real), real, sd)
    changes = {"value": drawn.value.tolist(), "sd": criterion.sd and [None if x != x else x for x in sd.tolist()]}
    return Criterion.model_validate(criterion.model_dump() | changes)
