"""How large each round is. It depends on counts alone, never on the clock, so a search can be repeated."""

import math
from typing import NamedTuple

from cogfront.study.plan import Plan

# Up to here a search is careful. A model that is given more evaluations is cheap, and the search must be too.
CAREFUL_EVALUATIONS = 1000
_LARGEST_ROUND = 2000
_MOST_VALUES_IN_A_ROUND = 4_000_000
_EVALUATIONS_PER_LATE_FIT = 1500


class Round(NamedTuple):
    genotypes: int
    evaluations: int  # of each
    with_surrogate: bool


class Schedule:
    def __init__(self, plan: Plan, criteria: int, cells: int, residuals: int, parallel: int | None) -> None:
        parameters = plan.space.free_parameters
        self._stochastic = plan.stochastic
        # A larger problem costs more to fit, so late fits are spread over more evaluations.
        self._heft = max(1.0, (residuals + 10 * criteria) * (parameters + 10) / 10_000)
        # With several rounds open, workers stay busy while the slowest run of the oldest finishes.
        self.open_rounds = min(4, max(1, (parallel or 0) // 8))
        self._least = math.ceil((parallel or 0) / self.open_rounds)
        self._usual = min(2 + criteria, 10) + parameters // 8 + 2 * plan.stochastic
        self._most = max(self._usual, min(_LARGEST_ROUND, _MOST_VALUES_IN_A_ROUND // cells), self._least)
        self.descent_iterations = 8 if self._heft < 3 else 5
        self.opening = max(10, min(2 * parameters + 2, parameters + 12), self._least)
        self.pool_size = min(200 + 5 * parameters, 350)
        self.usual_budget = (
            min(400 + 200 * parameters, 1000) if plan.stochastic else min(1000 * (1 + parameters), 10_000)
        )
        self.patience = 30 + 8 * parameters + 10 * min(criteria - 1, 10)

    def next_round(self, asked: int, asked_at_last_fit: int) -> Round:
        if asked < CAREFUL_EVALUATIONS:
            evaluations = 1 + asked // 300 if self._stochastic else 1
            return Round(self._bounded(max(self._usual, asked // 20 // evaluations)), evaluations, True)
        between_fits = max(int(_EVALUATIONS_PER_LATE_FIT * self._heft), asked // 10)
        if self._stochastic:
            return Round(genotypes := self._bounded(80), max(1, between_fits // 2 // genotypes), True)
        return Round(
            self._bounded(max(int(150 * self._heft**0.6), asked // 40)), 1, asked - asked_at_last_fit >= between_fits
        )

    def _bounded(self, genotypes: int) -> int:
        return min(max(genotypes, self._least), self._most)
