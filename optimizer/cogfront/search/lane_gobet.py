"""Lane & Gobet's genetic algorithm (section 5), and their three ways of using it (section 6).

A genome is the paper's list: a model type, then the free parameters' values, padded to one length.
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from deap import tools

from cogfront.criteria.dominance import nondominated
from cogfront.search.genetic import Generations, Genetic, Individual, summed
from cogfront.search.method import Candidates, Problem, Scored
from cogfront.search.state import empty
from cogfront_proto.arrays import Floats

TOP_FRACTION = 0.1
# The paper gives no rates. Every child comes from a crossover, and this many are then mutated.
MUTATION_RATE = 0.5


@dataclass
class Population:
    genomes: Floats = field(default_factory=empty)
    fitness: Floats = field(default_factory=empty)  # lower is better; later columns break ties


@dataclass
class State:
    generations: Generations
    populations: list[Population]


class Summed(Genetic):
    """Section 6.2.1: one population for a theory, selected on the sum of the criteria."""

    mixed = False  # whether the model types share one population

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.populations = [Population() for _ in range(1 if self.mixed else len(self.spaces))]
        self.state: object = State(self.generations, self.populations)
        self._free = [
            np.array([not gene.fixed for gene in space.genes for _ in gene.columns], bool) for space in self.spaces
        ]
        self._width = max(int(free.sum()) for free in self._free)

    def fitness(self, scored: Sequence[Scored]) -> list[Floats]:
        """For each batch. A model that lacks more of the measures is worse, whatever its sum."""
        lacking = [np.where(np.isnan(one.scores), np.inf, np.isinf(one.scores)).sum(axis=1) for one in scored]
        return [np.column_stack([lacks, summed(one.scores)]) for lacks, one in zip(lacking, scored, strict=True)]

    def breed(self, rng: np.random.Generator, allowance: Sequence[int]) -> list[Candidates]:
        candidates = []
        for index, population in enumerate(self.populations):
            types = range(len(self.spaces)) if self.mixed else [index]
            size = min(self.population * len(types), sum(allowance[theory] for theory in types))
            if size <= 0:
                continue
            genomes = self._offspring(population, size) if len(population.fitness) else self._seed(rng, types, size)
            population.genomes = genomes = genomes[np.argsort(genomes[:, 0], kind="stable")]
            for theory in np.unique(genomes[:, 0]).astype(int).tolist():
                candidates.append(Candidates(theory, self._normalise(genomes, theory)))
        return candidates

    def select(self, scored: Sequence[Scored]) -> None:
        fitness = self.fitness(scored)
        if self.mixed:
            self.populations[0].fitness = np.vstack(fitness)
        for one, values in zip(scored, fitness, strict=True) if not self.mixed else ():
            self.populations[one.theory].fitness = values

    def _seed(self, rng: np.random.Generator, types: Sequence[int], size: int) -> Floats:
        genomes = np.column_stack([np.resize(types, size), rng.random((size, self._width))])
        for theory in types:
            space, free, rows = self.spaces[theory], self._free[theory], genomes[:, 0] == theory
            if rows.any():
                genomes[rows, 1 : 1 + free.sum()] = space.genotypes(space.sample(rng, int(rows.sum())))[:, free]
        return genomes

    def _offspring(self, population: Population, size: int) -> Floats:
        """The top 10% stay, and their children make up the rest."""
        rated = zip(population.genomes.tolist(), (-population.fitness).tolist(), strict=True)
        individuals = [Individual(genome, *fitness) for genome, fitness in rated]
        random.shuffle(individuals)  # breaks ties fairly
        parents = tools.selBest(individuals, max(2, round(TOP_FRACTION * len(individuals))))
        genomes = [list(parent) for parent in parents]
        while len(genomes) < size:
            children = [list(parent) for parent in tools.selRandom(parents, 2)]
            length = 1 + (self._width if self.mixed else int(self._free[int(children[0][0])].sum()))
            if length > 1:
                children[0][:length], children[1][:length] = tools.cxOnePoint(*(child[:length] for child in children))
            for child in children:
                if random.random() < MUTATION_RATE and (self.mixed or length > 1):
                    self._mutate(child, random.randrange(0 if self.mixed else 1, length))
            genomes += children
        return np.array(genomes[:size])

    def _mutate(self, genome: list[float], place: int) -> None:
        genome[place] = genome[place] + random.uniform(-1, 1) if place else random.randrange(len(self.spaces))

    def _normalise(self, genomes: Floats, theory: int) -> Floats:
        """Make one model type's genomes legal, in place, and return them as genotypes."""
        space, free, rows = self.spaces[theory], self._free[theory], genomes[:, 0] == theory
        genotypes = np.zeros((rows.sum(), len(free)))
        genotypes[:, free] = genomes[rows, 1 : 1 + free.sum()]
        for gene, columns in zip(space.genes, space.column_slices, strict=True):
            if gene.simplex:
                weights = np.maximum(genotypes[:, columns], 0)
                weights[weights.sum(axis=1) == 0] = 1
                genotypes[:, columns] = weights / weights.sum(axis=1, keepdims=True)
        genotypes = space.genotypes(np.clip(space.points(genotypes), 0, 1))
        genomes[rows, 1 : 1 + free.sum()] = genotypes[:, free]
        return genotypes


class Pooled(Summed):
    """Section 6.2.2: one mixed population, in which the model type can mutate."""

    mixed = True


class LaneGobet(Summed):
    """Section 6.3: separate populations. Fitness is 0 for a genotype that none in any population dominates."""

    def fitness(self, scored: Sequence[Scored]) -> list[Floats]:
        scores = np.vstack([one.scores for one in scored])
        dominated = ~nondominated(scores)
        # The first column keeps the non-dominated ahead where sums are negative, as likelihoods can be.
        fitness = np.column_stack([dominated, np.where(dominated, summed(scores), 0)])
        return np.split(fitness, np.cumsum([len(one.scores) for one in scored])[:-1])
