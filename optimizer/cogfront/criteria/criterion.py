"""A criterion with its data, and the list of fits."""

from functools import cached_property
from typing import Self

import numpy as np
from pydantic import BaseModel, ConfigDict, model_validator

from cogfront.criteria import distances, likelihoods, spread
from cogfront.criteria.fit import Fit, Human

FITS: dict[str, Fit] = {
    "sse": distances.SSE,
    "aad": distances.AAD,
    "rmse": distances.RMSE,
    "1-r": distances.CORRELATION,
    "scaled": spread.SCALED,
    "t-sum": spread.T_SUM,
    "binomial": likelihoods.BINOMIAL,
    "gaussian": likelihoods.GAUSSIAN,
}
# Not a fit to data: the theory's number of free parameters.
PARAMETER_COUNT = "parameters"


class Criterion(BaseModel):
    """The lists run over the scored cells."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    name: str
    fit: str
    held_out: bool = False
    experiment: str = ""
    measures: list[str] = []
    measure_of: list[int] = []  # an index into `measures`
    row_of: list[int] = []  # a row of the design
    value: list[float] = []
    sd: list[float | None] | None = None
    n: list[float | None] | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.counts_parameters:
            if self.experiment or self.measures or self.value or self.row_of:
                raise ValueError("a count of parameters takes no experiment, measure or data")
            return self
        if self.fit not in FITS:
            raise ValueError(f"there is no fit {self.fit!r}")
        lengths = {len(cells) for cells in (self.measure_of, self.row_of, self.value, self.sd, self.n) if cells}
        if len(lengths) != 1 or not (self.value and self.row_of and self.measure_of):
            raise ValueError("there are no human values to fit")
        if min(self.row_of) < 0 or not set(self.measure_of) <= set(range(len(self.measures))):
            raise ValueError("a cell lies outside the design")
        if (self.human.sd < 0).any() or (self.human.n <= 0).any():
            raise ValueError("a standard deviation cannot be negative, and n must be above 0")
        FITS[self.fit].check(self.human)
        return self

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Criterion) and self.model_dump() == other.model_dump()

    @property
    def counts_parameters(self) -> bool:
        return self.fit == PARAMETER_COUNT

    @cached_property
    def human(self) -> Human:
        sd, n = (np.array(given or [None] * len(self.value), float) for given in (self.sd, self.n))
        measure_of = np.array(self.measure_of)
        # A few participants can agree by chance. Such a row takes the measure's smallest spread, not infinite weight.
        for measure in range(len(self.measures)):
            if (varied := sd[(measure_of == measure) & (sd > 0)]).size:
                sd[(measure_of == measure) & (sd == 0)] = varied.min()
        return Human(np.array(self.value), sd, n)
