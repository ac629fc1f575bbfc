"""Scores one theory's predictions on a list of criteria."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from cogfront.criteria.criterion import FITS, Criterion
from cogfront.criteria.fit import Fit, Human, penalise
from cogfront_adapter.summary import Summary
from cogfront_proto.arrays import Floats, Integers

_SKETCH_CELLS = 1536
_LEAST_SKETCH_CELLS = 32


class Cell(NamedTuple):
    experiment: str
    measure: str
    row: int


class Term(NamedTuple):
    """A criterion that is computed from predictions."""

    column: int  # among the criteria
    experiment: int  # among the scorer's experiments
    cells: Integers  # among the scorer's cells
    fit: Fit
    human: Human


class Scorer:
    """Predictions come as one vector over `cells`: those that some criterion scores, experiment by experiment."""

    def __init__(
        self, criteria: Sequence[Criterion], measures: Collection[str], free_parameters: int, penalty_power: float
    ) -> None:
        self.penalty_power = penalty_power
        self._free_parameters = free_parameters
        # A measure that the model lacks is infinitely bad, which keeps dominance transitive.
        self._constants = np.array([free_parameters if one.counts_parameters else np.inf for one in criteria], float)
        fitted = {column: one for column, one in enumerate(criteria) if applies(one, measures)}
        self.experiments = sorted({one.experiment for one in fitted.values()})
        pairs = sorted({(one.experiment, measure) for one in fitted.values() for measure in one.measures})
        stride = 1 + max((max(one.row_of) for one in fitted.values()), default=0)
        codes = {
            column: np.array([pairs.index((one.experiment, name)) for name in one.measures])[one.measure_of] * stride
            + one.row_of
            for column, one in fitted.items()
        }
        distinct = np.unique(np.concatenate([np.zeros(0, np.int64), *codes.values()]))
        self.cells = [Cell._make((*pairs[code // stride], code % stride)) for code in distinct.tolist()]
        self.terms = [
            Term(k, self.experiments.index(one.experiment), distinct.searchsorted(codes[k]), FITS[one.fit], one.human)
            for k, one in fitted.items()
        ]

    def score(self, predicted: Summary, completed: Floats) -> Floats:
        """Return genotypes x criteria, with NaN where a row that has human data has no prediction."""
        scores = np.tile(self._constants, (len(completed), 1))
        with np.errstate(all="ignore"):
            for term in self.terms:
                score = term.fit.score(predicted.take(term.cells), term.human)
                score = penalise(score, completed[:, term.experiment], self.penalty_power)
                scores[:, term.column] = np.where(np.isfinite(score), score, np.nan)
        return scores

    def answer_cells(self, experiment: str, measures: Sequence[str], rows: int) -> Integers:
        """Where our cells of an experiment lie in a model's answer, which runs over `measures` x `rows`."""
        own = (cell for cell in self.cells if cell.experiment == experiment)
        return np.array([measures.index(cell.measure) * rows + cell.row for cell in own], np.int64)

    def sketch(self) -> list[Integers]:
        """For each term, which of its cells a surrogate models: all, or a fixed sample if the study is large."""
        share = max(_SKETCH_CELLS // len(self.terms), _LEAST_SKETCH_CELLS, 4 * self._free_parameters)
        if sum(len(term.cells) for term in self.terms) <= _SKETCH_CELLS:
            share = _SKETCH_CELLS
        # One ranking for all terms, so that criteria on the same cells pick the same ones.
        ranks = np.random.default_rng(0).permutation(len(self.cells))
        return [np.sort(np.argsort(ranks[term.cells], kind="stable")[:share]) for term in self.terms]

    def sketch_cells(self) -> Integers:
        return np.unique(np.concatenate([t.cells[kept] for t, kept in zip(self.terms, self.sketch(), strict=True)]))

    def positions(self, other: "Scorer") -> Integers:
        """Where another scorer's cells are among ours."""
        index: Mapping[Cell, int] = {cell: position for position, cell in enumerate(self.cells)}
        return np.array([index[cell] for cell in other.cells], np.int64)


def applies(criterion: Criterion, measures: Collection[str]) -> bool:
    return not criterion.counts_parameters and all(measure in measures for measure in criterion.measures)
