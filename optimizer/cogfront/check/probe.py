"""Runs chosen genotypes and seeds on a model that is being checked."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cogfront.check.setting import Setting
from cogfront.study.requests import evaluate_request
from cogfront.study.space import Space
from cogfront_adapter.errors import Broken, Lost
from cogfront_adapter.experiment import Experiment
from cogfront_adapter.perform import read_runs
from cogfront_adapter.slot import Slots, Source
from cogfront_proto.arrays import Flags, Floats, Integers
from cogfront_proto.v1 import fitness_pb2 as pb

_SAMPLES = 8
_RUNS = 4
# The reasons that cogfront and its adapters give for an answer of the wrong form.
_MALFORMED = re.compile(
    "no prediction for|but the design has|other than numbers|flat list|the predictions are|NaN or inf|the answer "
)


@dataclass(frozen=True)
class Fault:
    genotype: int
    reason: str
    log: str
    lost: bool = False

    @property
    def breaks_contract(self) -> bool:
        """A model may give up on a run. It may not crash, hang or answer in the wrong form."""
        return self.lost or _MALFORMED.search(self.reason) is not None


@dataclass(frozen=True)
class Runs:
    values: Floats  # genotypes x runs x the cells of every experiment; NaN where there is no value
    completed: Flags  # genotypes x runs
    faults: list[Fault]


class Probe:
    def __init__(self, slots: Slots, source: Source, setting: Setting, timeout: float) -> None:
        self.slots, self.source, self.setting, self.timeout = slots, source, setting, timeout
        self.model, self.space = setting.model, setting.space
        self.measures = [measure.name for measure in self.model.measures]
        rng = np.random.default_rng(0)
        self.sample = self.space.genotypes(self.space.sample(rng, _SAMPLES if self.space.coordinates else 1))
        self.seeds = rng.choice(2**31, _RUNS if self.model.stochastic else 1, replace=False)

    @cached_property
    def sampled(self) -> Runs:
        return self.run(self.sample)

    @property
    def working(self) -> Floats:
        """The sampled genotypes that complete a run, those that complete most first."""
        completed = self.sampled.completed.sum(axis=1)
        working: Floats = self.sample[np.argsort(-completed, kind="stable")[: np.count_nonzero(completed)]]
        return working

    def run(
        self,
        genotypes: Floats,
        seeds: Integers | None = None,
        *,
        first_run: int = 0,
        only: Experiment | None = None,
    ) -> Runs:
        """Every genotype gets the same seeds. `only` takes the place of the experiment of that name."""
        seeds = self.seeds if seeds is None else seeds
        parts = [
            self._run_experiment(only or experiment, scored, genotypes, seeds, first_run)
            for experiment, scored in zip(self.setting.experiments, self.setting.scored, strict=True)
            if only is None or only.name == experiment.name
        ]
        return Runs(
            np.concatenate([part.values for part in parts], axis=2),
            np.all([part.completed for part in parts], axis=0),
            [fault for part in parts for fault in part.faults],
        )

    def same(self, ours: Floats, theirs: Floats, *, regrouped: bool = False) -> bool:
        """Rounding in a vectorised model may depend on the grouping of runs."""
        tolerance = 1e-9 if regrouped and self.model.batch_size > 1 else 0
        return np.allclose(ours, theirs, rtol=tolerance, atol=tolerance / 1000, equal_nan=True)

    def restart(self) -> None:
        self.slots.close()
        self.slots = Slots()

    def _run_experiment(
        self, experiment: Experiment, scored: Flags, genotypes: Floats, seeds: Integers, first_run: int
    ) -> Runs:
        if 1 < self.model.batch_size < len(genotypes) * len(seeds):
            return self._in_halves(experiment, scored, genotypes, seeds, first_run)
        all_seeds = np.tile(seeds, (len(genotypes), 1))
        request = evaluate_request(
            self.space,
            experiment.to_message(),
            self.measures,
            genotypes,
            all_seeds,
            first_run=first_run,
            timeout=self.timeout,
        )
        try:
            response = self.slots.evaluate(self.source, request)
        except Lost as lost:
            if len(genotypes) > 1:
                return self._in_halves(experiment, scored, genotypes, seeds, first_run)
            nothing = np.full((*all_seeds.shape, scored.size), np.nan)
            return Runs(nothing, np.zeros(all_seeds.shape, bool), [Fault(0, lost.reason, lost.log, lost=True)])
        return self._read(request, response, scored)

    def _in_halves(
        self, experiment: Experiment, scored: Flags, genotypes: Floats, seeds: Integers, first_run: int
    ) -> Runs:
        by_run = len(genotypes) == 1
        half = len(seeds if by_run else genotypes) // 2
        if by_run:
            halves = [(genotypes, seeds[:half], first_run), (genotypes, seeds[half:], first_run + half)]
        else:
            halves = [(genotypes[:half], seeds, first_run), (genotypes[half:], seeds, first_run)]
        one, other = (self._run_experiment(experiment, scored, *part) for part in halves)
        shift = 0 if by_run else half
        return Runs(
            np.concatenate([one.values, other.values], axis=int(by_run)),
            np.concatenate([one.completed, other.completed], axis=int(by_run)),
            one.faults + [Fault(fault.genotype + shift, fault.reason, fault.log, fault.lost) for fault in other.faults],
        )

    def _read(self, request: pb.EvaluateRequest, response: pb.EvaluateResponse, scored: Flags) -> Runs:
        if response.model_version != self.model.version:
            raise Broken(f"it declares the version {self.model.version!r} but answers as {response.model_version!r}")
        values, failures = read_runs(request, response, scored)
        completed = np.ones(values.shape[:2], bool)
        completed.flat[list(failures)] = False
        faults = [Fault(position // request.runs, one.reason, one.log) for position, one in sorted(failures.items())]
        return Runs(values, completed, faults)


def show_genotype(space: Space, genotype: Sequence[float] | Floats, digits: str = ".4g") -> str:
    shown = space.shown(np.asarray(genotype)).items()
    return ", ".join(f"{name} = {value:{digits if isinstance(value, float) else ''}}" for name, value in shown)
