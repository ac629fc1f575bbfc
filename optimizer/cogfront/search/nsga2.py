"""NSGA-II (Deb, Pratap, Agarwal & Meyarivan 2002), with DEAP's operators."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field

import moocore
import numpy as np
from deap import tools

from cogfront.search.genetic import Generations, Genetic, Individual
from cogfront.search.method import Candidates, Problem, Scored
from cogfront.search.state import empty
from cogfront_proto.arrays import Floats

CROSSOVER_RATE = 0.9
CROSSOVER_INDEX = 15
MUTATION_INDEX = 20


@dataclass
class State:
    generations: Generations
    points: Floats = field(default_factory=empty)  # the population, best first
    scores: Floats = field(default_factory=empty)


class Nsga2(Genetic):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.space = self.spaces[0]
        self._parents = State(self.generations)
        self.state: object = self._parents

    def breed(self, rng: np.random.Generator, allowance: Sequence[int]) -> list[Candidates]:
        size = min(self.population, allowance[0])
        if len(self._parents.points) < 2 or not self.space.coordinates:
            return [Candidates(0, self.space.genotypes(self.space.sample(rng, size)))]
        parents = [Individual(point, -place) for place, point in enumerate(self._parents.points.tolist())]
        children = [list(parent) for parent in tools.selTournament(parents, size + size % 2, tournsize=2)]
        for first, second in zip(children[::2], children[1::2], strict=True):
            if random.random() < CROSSOVER_RATE:
                tools.cxSimulatedBinaryBounded(first, second, CROSSOVER_INDEX, 0.0, 1.0)
        for child in children:
            tools.mutPolynomialBounded(child, MUTATION_INDEX, 0.0, 1.0, 1 / len(child))
        points = np.array(children[:size])
        # A small step never leaves a discrete value, so those mutate by being drawn afresh.
        fresh = self.space.sample(rng, size)
        for gene, part in self.space.free:
            if gene.levels <= 20:
                redrawn = rng.random(size) < 0.5 / len(self.space.free)
                points[redrawn, part] = fresh[redrawn, part]
        return [Candidates(0, self.space.genotypes(self.space.snap(points)))]

    def select(self, scored: Sequence[Scored]) -> None:
        (children,) = scored
        valid = ~np.isnan(children.scores).any(axis=1)
        if not valid.any():
            return
        points, scores = self.space.points(children.genotypes[valid]), children.scores[valid]
        scores = scores[:, np.isfinite(scores[0])]
        if len(self._parents.points):
            points, scores = np.vstack([self._parents.points, points]), np.vstack([self._parents.scores, scores])
        ranks = moocore.pareto_rank(scores) if scores.shape[1] > 1 else np.unique(scores[:, 0], return_inverse=True)[1]
        individuals = [Individual((), *row) for row in (-scores).tolist()]
        for rank in np.unique(ranks):
            tools.emo.assignCrowdingDist([individuals[row] for row in np.flatnonzero(ranks == rank)])
        best = np.lexsort(([-one.fitness.crowding_dist for one in individuals], ranks))[: self.population]
        self._parents.points, self._parents.scores = points[best], scores[best]
