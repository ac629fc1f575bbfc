"""Tor & Ritter's genetic algorithm on bit strings. The paper gives no rates; those here are our choice."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from deap import tools

from cogfront.search.bit_strings import BitCode
from cogfront.search.genetic import Generations, Genetic, Individual, summed
from cogfront.search.method import Candidates, Problem, Scored
from cogfront.search.state import empty
from cogfront_adapter.errors import InputError
from cogfront_proto.arrays import Flags, Floats

CROSSOVER_RATE = 0.6
MUTATION_RATE = 0.01  # for each bit
MOST_OFFSPRING = 2  # expected of any one parent, which limits the spread of the best
REMEMBERED = 2000  # a genotype differs from this many before it
_ATTEMPTS_AT_NOVELTY = 30


@dataclass
class State:
    generations: Generations
    strings: Flags = field(default_factory=lambda: np.zeros((0, 0), bool))
    sums: Floats = field(default_factory=lambda: np.zeros(0))  # the mean over each string's evaluations
    evaluations: Floats = field(default_factory=lambda: np.zeros(0))
    tried: Floats = field(default_factory=empty)
    reached: bool = False


class TorRitter(Genetic):
    usual_population = 10
    usual_generations = 77

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.code = BitCode(self.spaces[0], problem.settings.bits)
        self.elitism = problem.settings.elitism or 0
        if self.elitism >= self.population:
            raise InputError(f"search.elitism must be less than the population, {self.population}.")
        self._now = State(self.generations, tried=np.zeros((0, len(self.spaces[0].columns))))
        self.state: object = self._now

    def breed(self, rng: np.random.Generator, allowance: Sequence[int]) -> list[Candidates]:
        now, size = self._now, min(self.population, allowance[0])
        if now.reached:
            return []
        elite = np.argsort(now.sums, kind="stable")[: min(self.elitism, size)]
        elite = elite[np.isfinite(now.sums[elite])]
        count = size - len(elite)
        children = self._children(count) if np.isfinite(now.sums).any() else rng.random((count, self.code.length)) < 0.5
        self._make_distinct(rng, children)
        now.strings = np.vstack([now.strings[elite], children]) if len(elite) else children
        now.sums = np.concatenate([now.sums[elite], np.zeros(count)])
        now.evaluations = np.concatenate([now.evaluations[elite], np.zeros(count)])
        return [Candidates(0, self.code.genotypes(now.strings), share_seeds=False)]

    def select(self, scored: Sequence[Scored]) -> None:
        """The elite are evaluated again in each generation, which keeps their fitness realistic."""
        now, threshold = self._now, self.problem.settings.threshold
        now.sums = (now.sums * now.evaluations + summed(scored[0].scores)) / (now.evaluations + 1)
        now.evaluations = now.evaluations + 1
        now.reached = threshold is not None and bool(now.sums.min() <= threshold)

    def finalists(self, theory: int, count: int) -> Floats:
        best = super().finalists(theory, count)
        if not self.elitism or not np.isfinite(self._now.sums).any():
            return best
        champion = self.code.genotypes(self._now.strings[[self._now.sums.argmin()]])
        return np.vstack([champion, best[(best != champion).any(axis=1)]])[:count]

    def converged(self) -> bool:
        return self._now.reached or super().converged()

    def _children(self, count: int) -> Flags:
        # A score is the t-sum over the success ratio, so this is the paper's inverse t-sum times that ratio.
        sums = self._now.sums
        fitness = 1 / np.maximum(sums if sums.min() >= 0 else sums - sums.min() + 1, 1e-12)
        parents = [
            Individual(string, share)
            for string, share in zip(self._now.strings.tolist(), _limited(fitness).tolist(), strict=True)
            if share > 0
        ]
        children = [list(parent) for parent in tools.selStochasticUniversalSampling(parents, count + 2 - count % 2)]
        random.shuffle(children)
        for first, second in zip(children[::2], children[1::2], strict=True):
            if len(first) > 1 and random.random() < CROSSOVER_RATE:
                tools.cxTwoPoint(first, second)
        mutated = [tools.mutFlipBit(child, MUTATION_RATE)[0] for child in children[:count]]
        return np.array(mutated, bool).reshape(count, self.code.length)

    def _make_distinct(self, rng: np.random.Generator, strings: Flags) -> None:
        """Flip bits of any child that has been tried before. A small space runs out, and then repeats."""
        tried = self._now.tried
        known = set(_as_bytes(tried))
        waiting = np.arange(len(strings))
        for _ in range(_ATTEMPTS_AT_NOVELTY if self.code.length else 0):
            repeats = []
            for row, genotype in zip(waiting, _as_bytes(self.code.genotypes(strings[waiting])), strict=True):
                if genotype in known:
                    repeats.append(row)
                known.add(genotype)
            if not repeats:
                break
            waiting = np.array(repeats)
            strings[waiting, rng.integers(self.code.length, size=len(waiting))] ^= True
        self._now.tried = np.vstack([tried, self.code.genotypes(strings)])[-REMEMBERED:]


def _as_bytes(rows: Floats) -> list[bytes]:
    as_bytes: list[bytes] = rows.view(f"V{8 * rows.shape[1]}").ravel().tolist() if rows.size else []
    return as_bytes


def _limited(fitness: Floats) -> Floats:
    """Lower the best until none expects more than MOST_OFFSPRING."""
    for _ in range(20):
        fitness = np.minimum(fitness, MOST_OFFSPRING * fitness[fitness > 0].mean())
    return fitness
