"""Reruns one theory's recorded front, and says what differs."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cogfront.aggregator.round import Entrant, OpenBatch, Work
from cogfront.compare.asking import Answered, TheoryModel, commonest, whole
from cogfront.compare.prediction import by_parameter, genotype_of
from cogfront.compare.winner import Fitted
from cogfront.record.record import Record
from cogfront.report.findings import TheoryFindings, recorded_round
from cogfront_adapter.errors import InputError, ModelTrouble
from cogfront_proto.arrays import Floats, pack, unpack
from cogfront_proto.v1 import fitness_pb2 as pb
from cogfront_proto.v1.search_pb2 import Batch


class Rerun(NamedTuple):
    """One theory's front in one fit."""

    theory: str
    versions: tuple[str, str]  # recorded, and now
    members: int
    runs: int
    gap: float  # the largest, in units of the tolerance's scale
    differences: list[str]


class FrontRerun:
    def __init__(self, model: TheoryModel, fit: Fitted, theory: TheoryFindings, tolerance: float) -> None:
        assert theory.plan
        self._model, self._fit, self._theory, self._plan, self._tolerance = model, fit, theory, theory.plan, tolerance
        self._study = fit.findings.study
        self._gap, self._runs = 0.0, 0

    def rerun(self) -> Rerun:
        name, members, version = self._theory.name, len(self._theory.front), "unknown"
        try:
            version = self._model.describe().version
            found = sorted(self._differences())
            lines = [f"{len(found)} of {members} members differ. Member {m + 1}: {what}" for m, what in found[:1]]
        except ModelTrouble as trouble:
            lines = [str(trouble)]
        change = f" (version {self._plan.version}, now {version})" * (version not in (self._plan.version, "unknown"))
        differences = [f"{name}{change}: {line}" for line in lines]
        return Rerun(name, (self._plan.version, version), members, self._runs, self._gap, differences)

    def _differences(self) -> Iterator[tuple[int, str]]:
        front, entrant, by_batch = self._theory.front, Entrant(self._study, self._plan), defaultdict(list)
        for member, (number, index, _) in enumerate(front.places.tolist()):
            by_batch[number, index].append(member)
        with Record(self._fit.folder) as record:
            for (number, index), members in sorted(by_batch.items()):
                recorded, rows = (
                    recorded_round(record, self._theory.name, number).batches[index],
                    front.places[members, 2],
                )
                message = Batch(theory=self._plan.theory, stream=recorded.message.stream, runs=recorded.message.runs)
                message.genotypes.CopyFrom(pack(front.genotypes[members]))
                message.first_seed.CopyFrom(pack(unpack(recorded.message.first_seed)[rows]))
                batch = OpenBatch(entrant, message, number, index)
                answers = [self._complete(work) for work in batch.works]
                for position, (member, row) in enumerate(zip(members, rows.tolist(), strict=True)):
                    what = self._runs_difference(recorded, row, answers, position)
                    if what := what or self._values_difference(recorded, row, batch, position, member):
                        yield member, what

    def _complete(self, work: Work) -> Answered:
        self._adapt(request := work.request(whole(work)), work.batch.genotypes)
        self._runs += whole(work).size
        return self._model.complete(work, request)

    def _adapt(self, request: pb.EvaluateRequest, genotypes: Floats) -> None:
        """A new version may have reordered its choices, or added a parameter whose default is the old behaviour."""
        experiment = request.experiment.name
        description = self._model.describe(experiment)
        lost = {one.name for one in request.parameters} - {one.name for one in description.parameters}
        if lost := lost | set(request.measures) - {one.name for one in description.measures}:
            raise ModelTrouble(f"the model no longer has {min(lost)!r}.")
        try:
            spaces = [
                genotype_of(self._model, experiment, by_parameter(self._plan.space.shown(one))) for one in genotypes
            ]
        except InputError as error:
            raise ModelTrouble(str(error)) from None
        del request.parameters[:]
        for genes in zip(*(space.genes for space in spaces), strict=True):
            request.parameters.add(name=genes[0].name, values=[value for gene in genes for value in gene.fixed or ()])

    def _runs_difference(self, recorded: OpenBatch, row: int, answers: list[Answered], position: int) -> str:
        for work, answered in zip(recorded.works, answers, strict=True):
            before, now = work.answers.completed[row], answered.completed[position]
            if (before != now).any():
                run = int((before != now).argmax())
                change = f"now fails ({commonest(answered.failures)})" if before[run] else "failed, and now completes"
                return f"run {run} of {work.asked.experiment} {change}."
        return ""

    def _values_difference(self, recorded: OpenBatch, row: int, batch: OpenBatch, position: int, member: int) -> str:
        before, now = recorded.predicted.mean[row], batch.predicted.mean[position]
        cells, gaps = batch.layout.scorer.cells, np.zeros(len(before))
        kinds = np.unique([cell.measure for cell in cells], return_inverse=True)[1]
        for own in (kinds == kind for kind in range(kinds.max() + 1)):
            gaps[own] = _gaps(before[own], now[own], np.fmax.reduce(np.abs(before[own])))
        old, new = self._theory.front.scores[member], batch.scored.scores[position]
        score_gaps = _gaps(old, new, np.maximum(np.abs(old), 1))
        self._gap = max(self._gap, gaps.max(), score_gaps.max())
        parts = []
        if gaps[worst := int(gaps.argmax())] > self._tolerance:
            experiment, measure, index = cells[worst]
            design = self._study.experiments[experiment]
            label = " ".join(str(design.design[key][index]) for key in design.key)
            parts.append(f"{measure} of {label} in {experiment} was {before[worst]:.8g} and is now {now[worst]:.8g}")
        if score_gaps[worst := int(score_gaps.argmax())] > self._tolerance:
            parts.append(f"{self._study.criteria[worst].name} was {old[worst]:.8g} and is now {new[worst]:.8g}")
        return "; ".join(parts) + "." * bool(parts)


def _gaps(before: Floats, now: Floats, scale: Floats) -> Floats:
    same = (before == now) | (np.isnan(before) & np.isnan(now))
    with np.errstate(all="ignore"):
        return np.where(same, 0, np.nan_to_num(np.abs(now - before) / np.maximum(scale, 1e-9), nan=np.inf))
