"""What a theory is asked for in one kind of round, and how the answers are scored."""

from typing import NamedTuple

import numpy as np

from cogfront.study.plan import Plan
from cogfront.study.study import Study
from cogfront_proto.arrays import Flags, Integers


class Asked(NamedTuple):
    """What is asked of one experiment."""

    experiment: str
    measures: list[str]
    scored: Flags  # measures x rows: where NaN fails a run
    kept: Integers  # the answer's cells that the scorer reads, in its order


class Layout:
    """A stochastic theory meets the held-out criteria only in confirmation. A deterministic one has no such round, so
    it always predicts them, but they can neither fail a run nor reach the search."""

    def __init__(self, study: Study, plan: Plan, *, confirm: bool) -> None:
        penalty = study.search.penalty
        self.columns = list(range(len(study.criteria))) if confirm or not plan.stochastic else study.front_columns
        self.scorer = plan.scorer([study.criteria[column] for column in self.columns], penalty)
        deciding = plan.scorer([study.criteria[column] for column in study.front_columns], penalty)
        self.deciding_experiments = [self.scorer.experiments.index(name) for name in deciding.experiments]

        searched = plan.scorer(study.searched, penalty)
        names = [criterion.name for criterion in study.criteria]
        self.searched_columns = [names.index(criterion.name) for criterion in study.searched]
        self.searched_experiments = [self.scorer.experiments.index(name) for name in searched.experiments]
        self.sketch_cells = self.scorer.positions(searched)[searched.sketch_cells()]

        can_fail = np.full(len(self.scorer.cells), confirm)
        can_fail[self.scorer.positions(deciding)] = True
        self.asked = []
        for experiment in self.scorer.experiments:
            own = [(index, cell) for index, cell in enumerate(self.scorer.cells) if cell.experiment == experiment]
            measures, rows = sorted({cell.measure for _, cell in own}), study.experiments[experiment].rows
            kept = self.scorer.answer_cells(experiment, measures, rows)
            scored = np.zeros((len(measures), rows), bool)
            scored.flat[kept] = can_fail[[index for index, _ in own]]
            self.asked.append(Asked(experiment, measures, scored, kept))
