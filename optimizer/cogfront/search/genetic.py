"""What the genetic methods share: generations, DEAP's individuals, and the best genotypes seen."""

import random
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from deap import base

from cogfront.criteria.dominance import front_rows, span
from cogfront.search.method import Candidates, Problem, Scored
from cogfront.search.progress import recent_gain
from cogfront.search.state import empty
from cogfront_proto.arrays import Floats

_MOST_KEPT = 200
_CONVERGED_GAIN = 0.01


class Individual(list[Any]):
    """A genome as DEAP's operators expect it. A higher fitness is better."""

    def __init__(self, genome: Iterable[Any], *fitness: float) -> None:
        super().__init__(genome)
        self.fitness = _Fitness()
        self.fitness.wvalues = fitness


class _Fitness(base.Fitness):  # type: ignore[misc]
    weights = (1.0,) * 256


@dataclass
class Seen:
    """The front of all that one theory has evaluated."""

    genotypes: Floats = field(default_factory=empty)
    scores: Floats = field(default_factory=empty)

    def add(self, scored: Scored) -> None:
        genotypes = np.vstack([self.genotypes, scored.genotypes]) if len(self.scores) else scored.genotypes
        scores = np.vstack([self.scores, scored.scores]) if len(self.scores) else scored.scores
        kept = front_rows(scores, _MOST_KEPT)
        self.genotypes, self.scores = genotypes[kept], scores[kept]


@dataclass
class Generations:
    seen: list[Seen]
    before: list[Seen]  # as they stood a fifth to a third of the generations ago
    between: list[Seen]
    count: int = 0


class Genetic(ABC):
    """Subclasses say how a generation is bred and what is learnt from its scores."""

    open_rounds = 1
    usual_population = 100
    usual_generations = 100

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.spaces = [plan.space for plan in problem.plans]
        self.population = problem.settings.population or self.usual_population
        seen, before, between = ([Seen() for _ in problem.plans] for _ in range(3))
        self.generations = Generations(seen, before, between)

    @abstractmethod
    def breed(self, rng: np.random.Generator, allowance: Sequence[int]) -> list[Candidates]: ...

    @abstractmethod
    def select(self, scored: Sequence[Scored]) -> None: ...

    def usual_evaluations(self, theory: int) -> int:
        return self.population * (self.problem.settings.generations or self.usual_generations)

    def propose(self, rng: np.random.Generator, allowance: Sequence[int], may_stop: bool) -> list[Candidates]:
        # DEAP draws from the global generator. An optimizer takes one step at a time, so seeding it here owns it.
        random.seed(int(rng.integers(2**63)))
        return self.breed(rng, allowance)

    def learn(self, scored: Sequence[Scored]) -> None:
        history = self.generations
        history.count += 1
        for one in scored:
            history.seen[one.theory].add(one)
        if int(np.log(history.count + 1) / np.log(1.2)) > int(np.log(history.count) / np.log(1.2)):
            history.before, history.between = history.between, [Seen(s.genotypes, s.scores) for s in history.seen]
        self.select(scored)

    def finalists(self, theory: int, count: int) -> Floats:
        seen = self.generations.seen[theory]
        if not len(seen.scores):
            return seen.genotypes
        best = seen.genotypes[span(seen.scores, count)]
        return best[np.sort(np.unique(best, axis=0, return_index=True)[1])]

    def converged(self) -> bool:
        for now, before in zip(self.generations.seen, self.generations.before, strict=True):
            if not len(before.scores):
                return False
            scores = np.vstack([before.scores, now.scores])
            if recent_gain(scores, np.arange(len(scores)) >= len(before.scores)) > _CONVERGED_GAIN:
                return False
        return True


def summed(scores: Floats) -> Floats:
    """Each genotype's sum over the criteria that its model can be scored on; infinite if it has no score."""
    sums: Floats = np.where(np.isinf(scores), 0, scores).sum(axis=1)
    return np.where(np.isnan(sums), np.inf, sums)
