"""AIC (Akaike 1974) and BIC (Schwarz 1978), where a study has a likelihood."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cogfront.criteria.criterion import FITS, Criterion
from cogfront.criteria.likelihoods import has_known_error
from cogfront.report.findings import TheoryFindings
from cogfront.study.space import Space
from cogfront.study.study import Study
from cogfront_proto.arrays import Floats, Integers


class Information(NamedTuple):
    member: int  # of the theory's front
    nll: float  # the negative log-likelihood
    error: float  # its standard error: AIC's and BIC's are twice this. NaN while the theory is provisional
    parameters: int
    observations: int

    @property
    def aic(self) -> float:
        return 2 * self.nll + 2 * self.parameters

    @property
    def bic(self) -> float:
        return 2 * self.nll + self.parameters * math.log(self.observations)


def likelihood_sets(study: Study) -> list[list[int]]:
    """The searched likelihood criteria, as columns, in sets that each add up to one likelihood. Usually one or none.

    Criteria on different cells add up, and so do different data on the same cells, such as two groups of participants.
    The same data scored twice do not, so the second criterion goes to another set.
    """
    searched = {one.name for one in study.searched if not one.counts_parameters and FITS[one.fit].likelihood}
    data = {column: _Data.of(one) for column, one in enumerate(study.criteria) if one.name in searched}
    sets: list[list[int]] = []
    for column, own in data.items():
        for members in sets:
            if not any(own.repeats(data[other]) for other in members):
                members.append(column)
                break
        else:
            sets.append([column])
    return sets


def information(study: Study, theory: TheoryFindings, columns: Sequence[int]) -> Information | str:
    """For the member with the highest likelihood on one of the `likelihood_sets`; or else, in words, why not."""
    front, criteria = theory.front, [study.criteria[column] for column in columns]
    if not theory.plan or not len(front):
        return "it has no score"
    totals = front.scores[:, columns].sum(axis=1)
    member = int(totals.argmin())
    if not np.isfinite(totals[member]):
        return "it does not predict every measure"
    if front.completed[member] < 1:
        return "some runs of its best member failed"  # so its score is a penalised one, not a likelihood

    experiments = {criterion.experiment for criterion in criteria}
    genes = [gene for gene, _ in theory.plan.space.free if experiments.intersection(gene.experiments)]
    variances = sum(one.fit == "gaussian" and not has_known_error(one.human) for one in criteria)
    parameters = Space(genes).free_parameters + variances
    observations = sum(map(_observations, criteria))
    if variances and observations < parameters:
        return "it has too many parameters to leave a variance to fit"

    # The criteria share runs, so their errors are not independent.
    resampled = front.resamples[member][:, columns].sum(axis=1)
    known = np.isfinite(front.errors[member, columns]).all()
    error = (float(resampled.std()) if resampled.size else 0.0) if known else math.nan
    return Information(member, float(totals[member]), error, parameters, observations)


def _observations(criterion: Criterion) -> int:
    """A binomial counts trials, so that BIC's penalty is the same whether or not they were added up into rows."""
    if criterion.fit == "binomial":
        return max(1, round(float(np.nan_to_num(criterion.human.n, nan=1).sum())))
    return len(criterion.value)


class _Data(NamedTuple):
    fit: str
    cells: dict[tuple[str, str], tuple[Integers, Floats]]  # by experiment and measure: the rows and their means

    @classmethod
    def of(cls, criterion: Criterion) -> "_Data":
        human, measure_of, row_of = criterion.human, np.array(criterion.measure_of), np.array(criterion.row_of)
        cells = {}
        for index, measure in enumerate(criterion.measures):
            own = measure_of == index
            rows, where = np.unique(row_of[own], return_inverse=True)
            weights = np.nan_to_num(human.n[own], nan=1)
            means = np.bincount(where, human.value[own] * weights) / np.bincount(where, weights)
            cells[criterion.experiment, measure] = rows, means
        return cls(criterion.fit, cells)

    def repeats(self, other: "_Data") -> bool:
        """Two kinds of likelihood on one cell are taken as two readings of the same data, whatever the values."""
        agreements = []
        for key in self.cells.keys() & other.cells.keys():
            (rows, means), (other_rows, other_means) = self.cells[key], other.cells[key]
            shared, ours, theirs = np.intersect1d(rows, other_rows, assume_unique=True, return_indices=True)
            if shared.size:
                agreements.append(self.fit != other.fit or np.allclose(means[ours], other_means[theirs], atol=0))
        return bool(agreements) and all(agreements)
