"""The criteria as the search computes them: from the predictions that it models."""

from typing import NamedTuple

import numpy as np

from cogfront.criteria.fit import Human, penalise
from cogfront.criteria.scorer import Scorer
from cogfront_adapter.summary import Summary
from cogfront_proto.arrays import Floats, Integers

_MOST_GROUPS = 4


class Outputs(NamedTuple):
    """What is observed or predicted of some points."""

    predicted: Summary
    completed: Floats  # for each experiment
    remainder: Floats | None  # each score less what the sketch's cells imply, in a study too large to model whole


class Objective:
    def __init__(self, scorer: Scorer) -> None:
        self.terms = scorer.terms
        self.columns = [term.column for term in self.terms]
        self.experiments = len(scorer.experiments)
        self._penalty_power = scorer.penalty_power
        kept, cells = scorer.sketch(), scorer.sketch_cells()
        self.cells = len(cells)
        self.cells_of = [cells.searchsorted(term.cells[own]) for term, own in zip(self.terms, kept, strict=True)]
        self.humans = [Human(*(part[own] for part in term.human)) for term, own in zip(self.terms, kept, strict=True)]
        self.targets = np.zeros(self.cells)  # a human value for each cell
        for own, human in zip(self.cells_of, self.humans, strict=True):
            self.targets[own] = human.value
        self.is_sketch = any(len(own) < len(term.cells) for term, own in zip(self.terms, kept, strict=True))
        self.uses_spread = any(term.fit.uses_spread for term in self.terms)
        self.experiment_of = np.array([scorer.experiments.index(scorer.cells[cell].experiment) for cell in cells])
        # Measures tend to depend on different parameters, so each gets its own kernel while there are few.
        labels = [scorer.cells[cell][:2] for cell in cells]
        if len(set(labels)) > _MOST_GROUPS:
            labels = [("", measure) for _, measure in labels]
        group_of = np.unique(labels, axis=0, return_inverse=True)[1].ravel() % _MOST_GROUPS
        self.groups: list[Integers] = [np.flatnonzero(group_of == group) for group in np.unique(group_of)]

    def residuals(self, predicted: Summary) -> list[Floats]:
        parts = zip(self.terms, self.cells_of, self.humans, strict=True)
        if self.uses_spread:
            return [term.fit.residuals(predicted.take(cells), human) for term, cells, human in parts]
        unused = predicted[1:]
        return [
            term.fit.residuals(Summary(predicted.mean.take(cells, -1), *unused), human) for term, cells, human in parts
        ]

    def sizes(self, residuals: list[Floats]) -> Floats:
        return np.stack([term.fit.size(own) for term, own in zip(self.terms, residuals, strict=True)], axis=-1)

    def totals(self, sizes: Floats) -> Floats:
        totals = [
            term.fit.total(sizes[..., k] * (len(term.cells) / len(self.cells_of[k])), term.human)
            for k, term in enumerate(self.terms)
        ]
        return np.stack(totals, axis=-1)

    def adjusted(self, totals: Floats, outputs: Outputs) -> Floats:
        completed = outputs.completed.take([term.experiment for term in self.terms], axis=-1)
        scores = penalise(totals, completed, self._penalty_power)
        return scores if outputs.remainder is None else scores + outputs.remainder

    def scores(self, outputs: Outputs) -> Floats:
        return self.adjusted(self.totals(self.sizes(self.residuals(outputs.predicted))), outputs)
