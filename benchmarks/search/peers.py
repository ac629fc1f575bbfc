"""The general optimisers. Each gets the same model code and penalised scores, and returns all that it evaluated."""

import random
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from benchmarks.search.problem import Problem
from cogfront_proto.arrays import Floats

POPULATION = 100
_NO_SCORE = 1e6
GP_SECONDS = 60


class Box:
    """A problem on the unit cube, with a coordinate for each number, choice and simplex weight."""

    def __init__(self, problem: Problem, seed: int) -> None:
        self.problem, self.seed = problem, seed
        self.criteria = len(problem.base.criteria)
        self.size = sum(gene.simplex or 1 for gene in problem.plan.genes)
        self._rng = np.random.default_rng(seed)
        self._genotypes: list[Floats] = []
        self._scores: list[Floats] = []

    def __call__(self, points: Floats) -> Floats:
        parts, start = [], 0
        for gene in self.problem.plan.genes:
            own = points[:, start : start + (gene.simplex or 1)]
            start += own.shape[1]
            if gene.simplex:
                parts.append((own + 1e-12) / (own + 1e-12).sum(axis=1, keepdims=True))
            elif gene.choices:
                parts.append(np.array(gene.choices)[np.minimum(own * gene.levels, gene.levels - 1).astype(int)])
            else:
                parts.append(gene.values(own))
        genotypes = np.hstack(parts)
        seeds = self._rng.integers(2**31, size=(len(points), self.problem.plan.runs))
        scores = np.nan_to_num(self.problem.scores(genotypes, seeds), nan=_NO_SCORE)
        self._genotypes.append(genotypes)
        self._scores.append(scores)
        return scores

    def evaluated(self) -> tuple[Floats, Floats]:
        return np.vstack(self._genotypes), np.vstack(self._scores)


def _pymoo(box: Box, budget: int, algorithm: Any) -> None:
    from pymoo.core.problem import Problem as PymooProblem
    from pymoo.optimize import minimize

    class Wrapped(PymooProblem):  # type: ignore[misc]
        def _evaluate(self, x: Floats, out: dict[str, Floats], *_: object, **__: object) -> None:
            out["F"] = box(x)

    minimize(Wrapped(n_var=box.size, n_obj=box.criteria, xl=0.0, xu=1.0), algorithm, ("n_eval", budget), seed=box.seed)


def pymoo_nsga2(box: Box, budget: int) -> None:
    from pymoo.algorithms.moo.nsga2 import NSGA2

    _pymoo(box, budget, NSGA2(pop_size=POPULATION))


def pymoo_nsga3(box: Box, budget: int) -> None:
    from pymoo.algorithms.moo.nsga3 import NSGA3
    from pymoo.util.ref_dirs import get_reference_directions
    from scipy.special import comb

    partitions = max(n for n in range(1, POPULATION) if comb(n + box.criteria - 1, n) <= POPULATION)
    directions = get_reference_directions("das-dennis", box.criteria, n_partitions=partitions)
    _pymoo(box, budget, NSGA3(directions, pop_size=POPULATION))


def deap_nsga2(box: Box, budget: int) -> None:
    """With the operators and settings of Deb et al. (2002)."""
    from deap import tools

    from cogfront.search.genetic import Individual

    def rated(points: list[list[float]]) -> list[Individual]:
        return [
            Individual(point, *scores) for point, scores in zip(points, (-box(np.array(points))).tolist(), strict=True)
        ]

    random.seed(box.seed)
    population = tools.selNSGA2(
        rated([[random.random() for _ in range(box.size)] for _ in range(POPULATION)]), POPULATION
    )
    for _ in range(budget // POPULATION - 1):
        children = [list(parent) for parent in tools.selTournamentDCD(population, POPULATION)]
        for first, second in zip(children[::2], children[1::2], strict=True):
            if random.random() < 0.9:
                tools.cxSimulatedBinaryBounded(first, second, 20, 0.0, 1.0)
        for child in children:
            tools.mutPolynomialBounded(child, 20, 0.0, 1.0, 1 / box.size)
        population = tools.selNSGA2(population + rated(children), POPULATION, nd="log")


def _optuna(box: Box, budget: int, sampler: Any, seconds: float = np.inf) -> None:
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(directions=["minimize"] * box.criteria, sampler=sampler)
    deadline = time.monotonic() + seconds
    for _ in range(budget):
        trial, point = study.ask(), []
        for gene in box.problem.plan.genes:
            if gene.choices:
                point.append((trial.suggest_categorical(gene.name, range(len(gene.choices))) + 0.5) / gene.levels)
            elif gene.step:
                point.append(trial.suggest_int(gene.name, 0, int(gene.levels) - 1) / (gene.levels - 1))
            else:
                point += [trial.suggest_float(column, 0, 1) for column in gene.columns]
        # These samplers model the scores, which span orders of magnitude. Logarithms leave dominance as it is.
        study.tell(trial, np.log(np.minimum(box(np.array([point]))[0], 1e3) + 1e-12).tolist())
        if time.monotonic() > deadline:
            return


def optuna_tpe(box: Box, budget: int) -> None:
    from optuna.samplers import TPESampler

    _optuna(box, budget, TPESampler(seed=box.seed, multivariate=True))


def optuna_gp(box: Box, budget: int) -> None:
    from optuna.samplers import GPSampler

    sampler = GPSampler(seed=box.seed, deterministic_objective=not box.problem.plan.stochastic)
    _optuna(box, budget, sampler, GP_SECONDS)


Peer = Callable[[Box, int], None]
EVOLUTIONARY: dict[str, Peer] = {
    "pymoo NSGA-II": pymoo_nsga2,
    "pymoo NSGA-III": pymoo_nsga3,
    "DEAP NSGA-II": deap_nsga2,
}
MODEL_BASED: dict[str, Peer] = {"Optuna TPE": optuna_tpe, "Optuna GP": optuna_gp}
