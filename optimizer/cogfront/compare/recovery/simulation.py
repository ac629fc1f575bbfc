"""Simulates a study's data under one of its theories."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from cogfront.compare.asking import TheoryModel, commonest
from cogfront.compare.recovery.sampling import Assumed, Drawn, Sample, samples_of, with_data
from cogfront.compare.variants import input_behind, with_criteria
from cogfront.criteria.criterion import Criterion
from cogfront.criteria.scorer import applies
from cogfront.study.requests import evaluate_request, run_seeds, stable_number
from cogfront.study.study import Design, Study
from cogfront_adapter.errors import InputError
from cogfront_adapter.toml_file import located
from cogfront_proto.arrays import Flags, Floats
from cogfront_proto.v1 import fitness_pb2 as pb

LEFT_OUT = "left out, since the model does not predict it"
_MOST_RUNS_FOR_EACH_KEPT = 10
_MOST_VALUES = 20_000_000


class NoData(Exception):
    """This genotype gives no usable data set."""


class Simulator:
    def __init__(self, model: TheoryModel, assumed: Assumed, *, one_participant: bool) -> None:
        self.model, self.study, self.plan = model, model.study, model.plan
        self._usual_n = 1 if one_participant else self.plan.runs
        fits = [one for one in self.study.criteria if applies(one, self.plan.measures)]
        self._samples = samples_of(fits, assumed)
        self._trial_by_trial = [
            name for name in sorted({one.experiment for one in fits}) if self.study.experiments[name].inputs
        ]
        for name in self._trial_by_trial:
            if lacking := [one for one in self.study.experiments[name].inputs if one not in self.plan.measures]:
                raise InputError(
                    f"{model.place}: to simulate {name!r}, the model must act for itself and return the input "
                    f"{lacking[0]!r} as a measure. Add that, or choose the theories to simulate with --theory."
                )
        self._inputs_behind = {
            (one.name, measure): found
            for one in fits
            for measure in one.measures
            if one.experiment in self._trial_by_trial and (found := input_behind(one, measure, self.study))
        }
        # In words, how each criterion's data are made.
        self.methods = {one.name: LEFT_OUT for one in self.study.criteria if not one.counts_parameters}
        with located(self.study.origin):
            self.methods |= {one.name: self._how(sample, one) for sample in self._samples for one in sample.criteria}

    def _how(self, sample: Sample, criterion: Criterion) -> str:
        places = sample.places[criterion.name]
        if criterion.experiment in self._trial_by_trial:
            if all((criterion.name, measure) in self._inputs_behind for measure in criterion.measures):
                return "the model's own trials, which also replace the inputs"
            how = "the run's values" if self.plan.stochastic else sample.how_around(criterion, places)
            return f"{how}, given the model's own trials; no input holds these data"
        if not self.plan.stochastic:
            return sample.how_around(criterion, places)
        if np.isnan(sample.n[places]).any():
            return f"the mean of {self._usual_n} run{'s' * (self._usual_n > 1)}, since the data give no n"
        return f"the mean and sd of n completed runs, with {sample.n_in_words}"

    def simulate(self, genotype: Floats, seed: int, note: str) -> Study:
        """The study with simulated data, and `seed` for its fit. Raises NoData."""
        rng, designs = np.random.default_rng([seed, 1]), dict(self.study.experiments)
        played = {name: self._play(name, genotype, seed) for name in self._trial_by_trial}
        for name, columns in played.items():
            designs[name] = self._with_inputs(designs[name], columns)
        made = {}
        for number, sample in enumerate(self._samples):
            if sample.experiment in played:
                drawn = self._from_play(sample, played[sample.experiment], rng)
            else:
                drawn = self._draw(sample, genotype, stable_number(seed, number), rng)
            for criterion in sample.criteria:
                own = Drawn(*(part[sample.places[criterion.name]] for part in drawn))
                self._tie_to_inputs(criterion, own.value, designs[sample.experiment])
                try:
                    made[criterion.name] = with_data(criterion, own)
                except ValueError:
                    raise NoData(f"the fit of {criterion.name} cannot use the simulated values") from None
        criteria = [made.get(one.name, one) for one in self.study.criteria if one.name in made or one.counts_parameters]
        return with_criteria(self.study, criteria, experiments=designs, seed=seed, note=note)

    def _draw(self, sample: Sample, genotype: Floats, seed: int, rng: np.random.Generator) -> Drawn:
        scored = np.zeros((len(sample.measures), self.study.experiments[sample.experiment].rows), bool)
        scored[sample.measure_of, sample.row_of] = True
        wanted = int(np.nan_to_num(sample.n, nan=self._usual_n).max()) if self.plan.stochastic else 1
        if wanted * scored.size > _MOST_VALUES:
            raise InputError(
                f"{self.model.place}: {wanted:,} runs of {sample.experiment!r} are more than the limit of "
                f"{_MOST_VALUES:,} values for one simulated data set. Check the data's `n`."
            )
        runs, failures = np.zeros((0, len(sample.row_of))), Counter[str]()
        for _ in range(_MOST_RUNS_FOR_EACH_KEPT if self.plan.stochastic else 1):
            numbers = range(len(runs), len(runs) + wanted)
            values = self._run(sample.experiment, sample.measures, scored, genotype, seed, numbers, failures)
            runs = np.vstack([runs, values[:, sample.measure_of, sample.row_of]])
            if not self.plan.stochastic and not np.isnan(runs).any():
                return sample.around(runs[0], rng)
            if self.plan.stochastic and (drawn := sample.from_runs(runs, self._usual_n, rng)):
                return drawn
        raise NoData(commonest(failures) if failures else "too few runs gave a value for every row that has data")

    def _play(self, experiment: str, genotype: Floats, seed: int) -> dict[str, Floats]:
        """One run in which the model makes its own choices."""
        design, failures = self.study.experiments[experiment], Counter[str]()
        scored = (measure for one in self._samples if one.experiment == experiment for measure in one.measures)
        measures = sorted({*design.inputs, *scored})
        nowhere = np.zeros((len(measures), design.rows), bool)  # a trial may have no reward
        values = self._run(experiment, measures, nowhere, genotype, stable_number(seed, "play"), range(1), failures)
        if failures:
            raise NoData(commonest(failures))
        return dict(zip(measures, values[0], strict=True))

    def _run(
        self,
        experiment: str,
        measures: Sequence[str],
        scored: Flags,
        genotype: Floats,
        seed: int,
        runs: range,
        failures: Counter[str],
    ) -> Floats:
        """Runs x measures x rows."""
        seeds = run_seeds(seed, self.plan.theory, experiment, confirm=False, indices=np.array([runs]))
        message = self.study.experiment_messages[experiment]
        request = evaluate_request(self.plan.space, message, measures, genotype[None], seeds, first_run=runs.start)
        if experiment in self._trial_by_trial:
            request.mode = pb.MODE_SIMULATE
        answered = self.model.ask(request, scored)
        failures.update(answered.failures)
        return answered.values.reshape(len(runs), *scored.shape)

    def _with_inputs(self, design: Design, played: dict[str, Floats]) -> Design:
        columns = dict(design.design)
        for name in design.inputs:
            real = set(design.design[name]) - {None}
            if any(isinstance(value, str) for value in real):
                raise InputError(f"{self.study.origin}: the input {name!r} holds text. To simulate it, use numbers.")
            columns[name] = [_cell(value) for value in played[name].tolist()]
            codes = len(real) <= 2 and all(value % 1 == 0 for value in real)
            if codes and any(isinstance(value, float) for value in columns[name]):
                raise InputError(
                    f"{self.model.place}: asked to simulate, the model gave fractions for {name!r}, where participants "
                    "have whole numbers. When `simulate` is true it must return its own choices, not their chances."
                )
        return design.model_copy(update={"design": columns})

    def _from_play(self, sample: Sample, played: dict[str, Floats], rng: np.random.Generator) -> Drawn:
        values = np.array([played[measure] for measure in sample.measures])[sample.measure_of, sample.row_of]
        if np.isnan(values).any():
            raise NoData("the run has no value for a row that has data")
        if not self.plan.stochastic:
            return sample.around(values, rng)
        return Drawn(np.where(sample.binomial, rng.random(len(values)) < values, values), sample.sd, sample.n)

    def _tie_to_inputs(self, criterion: Criterion, values: Floats, design: Design) -> None:
        """A choice that is scored must be the very one that later trials learn from."""
        for cell, (measure, row) in enumerate(zip(criterion.measure_of, criterion.row_of, strict=True)):
            if behind := self._inputs_behind.get((criterion.name, criterion.measures[measure])):
                own, coding = design.design[behind[0]][row], behind[1]
                if (value := own if coding is None else coding.get(own)) is None:
                    raise NoData(f"the simulated {behind[0]!r} has a value that stands for none in the data")
                values[cell] = value


def _cell(value: float) -> Any:
    return None if math.isnan(value) else int(value) if value.is_integer() else value
