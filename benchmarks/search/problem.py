"""A benchmark problem: one model and its criteria, scored by the same code for every optimiser."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cogfront.criteria.criterion import Criterion
from cogfront.criteria.scorer import Scorer
from cogfront.study.file import load_study
from cogfront.study.plan import Plan, make_plan
from cogfront.study.requests import evaluate_request
from cogfront.study.study import Design, Search, Study, Theory
from cogfront_adapter import Model, python_runs
from cogfront_adapter.perform import read_runs
from cogfront_adapter.summary import summarise
from cogfront_proto.arrays import Floats, Integers

_RUNS_FOR_THE_TRUTH = 10_000


@dataclass
class Problem:
    name: str
    model: Model
    base: Study  # with one experiment
    rugged: bool = False
    tuned_on: bool = False

    def study(self, seed: int = 1, budget: int | None = None) -> Study:
        theories = {"theory": Theory(model="inline")}
        return self.base.model_copy(update={"seed": seed, "theories": theories, "search": Search(budget=budget)})

    @cached_property
    def plan(self) -> Plan:
        ((name, design),) = self.base.experiments.items()
        described = {name: self.model.describe(design.experiment(name))}
        return make_plan(self.study(), "theory", self.model.describe(None), described)

    @cached_property
    def _scorer(self) -> Scorer:
        return self.plan.scorer(self.base.criteria, 1)

    @cached_property
    def _cells(self) -> tuple[list[str], Integers]:
        measures = sorted({cell.measure for cell in self._scorer.cells})
        ((name, design),) = self.base.experiments.items()
        return measures, self._scorer.answer_cells(name, measures, design.rows)

    def scores(self, genotypes: Floats, seeds: Integers) -> Floats:
        """NaN where a genotype has no score."""
        (experiment,), (measures, kept) = self.base.experiment_messages.values(), self._cells
        request = evaluate_request(self.plan.space, experiment, measures, genotypes, seeds)
        scored = np.zeros((len(measures), next(iter(self.base.experiments.values())).rows), bool)
        scored.flat[kept] = True
        values, failures = read_runs(request, python_runs.evaluate(self.model, request), scored)
        failed = np.bincount(np.array(list(failures), int) // seeds.shape[1], minlength=len(genotypes))
        return self._scorer.score(summarise(values.take(kept, axis=2)), 1 - failed[:, None] / seeds.shape[1])

    def true_scores(self, genotypes: Floats) -> Floats:
        """As good as free of noise, on seeds that no optimiser is given."""
        seeds = np.random.default_rng(2**40).integers(
            2**31, size=(1, _RUNS_FOR_THE_TRUTH if self.plan.stochastic else 1)
        )
        return np.vstack([self.scores(genotype[None], seeds) for genotype in genotypes])


def five_four(model: Model, *, criteria: Sequence[str] = (), tuned_on: bool = False) -> Problem:
    study = load_study("five-four")
    kept = [criterion for criterion in study.criteria if not criteria or criterion.name in criteria]
    return Problem(model.name, model, study.model_copy(update={"criteria": kept}), tuned_on=tuned_on)


def simulated(
    model: Model, design: Mapping[str, Sequence[float]], targets: Sequence[tuple[str, str, Floats]], **kind: bool
) -> Problem:
    """A problem on simulated data. Each target is a measure, a fit and its values, with NaN for none."""
    rows = len(next(iter(design.values())))
    criteria = [
        Criterion(
            name=f"{fit}_{index}",
            fit=fit,
            experiment="task",
            measures=[measure],
            measure_of=[0] * int(np.isfinite(values).sum()),
            row_of=np.flatnonzero(np.isfinite(values)).tolist(),
            value=values[np.isfinite(values)].tolist(),
        )
        for index, (measure, fit, values) in enumerate(targets)
    ]
    columns = {"row": list(range(rows))} | {name: [float(cell) for cell in column] for name, column in design.items()}
    study = Study(
        name=model.name,
        note="The data are simulated.",
        experiments={"task": Design(design=columns, key=["row"])},
        criteria=criteria,
        theories={"theory": Theory(model="inline")},
    )
    return Problem(model.name, model, study, **kind)


def uniforms(seed: Integers, columns: int) -> Floats:
    """Runs x columns of uniform numbers, each row from its own seed (SplitMix64)."""
    state = (seed.astype(np.uint64)[:, None] << np.uint64(24)) + np.arange(1, columns + 1, dtype=np.uint64)
    state *= np.uint64(0x9E3779B97F4A7C15)
    for shift, multiplier in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        state = (state ^ (state >> np.uint64(shift))) * np.uint64(multiplier)
    return ((state >> np.uint64(11)) + 0.5) / 2.0**53
