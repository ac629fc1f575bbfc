"""Reruns recorded fronts, to see whether their models still give them: Lane & Gobet's canonical results."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cogfront.aggregator.round import Entrant, OpenBatch, Work
from cogfront.compare.asking import Answered, TheoryModel, commonest
from cogfront.compare.digest import Digest
from cogfront.compare.folders import fitted_folders
from cogfront.compare.group import summarise_group
from cogfront.compare.prediction import by_parameter, genotype_of
from cogfront.compare.runner import Runner
from cogfront.compare.variants import GROUP, Studies, revised
from cogfront.compare.winner import Fitted
from cogfront.record.record import Record
from cogfront.record.search_log import Tile
from cogfront.report.csv_files import Row, csv_text, front_table
from cogfront.report.files import FRONT
from cogfront.report.findings import TheoryFindings, recorded_round
from cogfront.report.tables.table import Table
from cogfront.study.changes import first_difference
from cogfront.study.study import Study
from cogfront_adapter.errors import CogfrontError, InputError, ModelTrouble
from cogfront_adapter.summary import summarise
from cogfront_adapter.text_file import read_text
from cogfront_proto.arrays import Floats, pack, unpack
from cogfront_proto.v1 import fitness_pb2 as pb
from cogfront_proto.v1.search_pb2 import Batch
from cogfront_proto.v1.worker_pb2 import Block

_MOST_SHOWN = 12


class NotReproduced(CogfrontError):
    def __init__(self, differences: list[str]) -> None:
        lines = [*differences[:_MOST_SHOWN], f"and {len(differences) - _MOST_SHOWN} more"][: len(differences)]
        super().__init__("the results are not reproduced.\n" + "\n".join(f"  {line}" for line in lines))
        self.differences = differences


class Rerun(NamedTuple):
    """One theory's front in one fit."""

    theory: str
    versions: tuple[str, str]  # recorded, and now
    members: int
    runs: int
    gap: float  # the largest, in units of the tolerance's scale
    differences: list[str]


def verify(runner: Runner, folder: Path, studies: Studies | None, tolerance: float) -> Digest:
    fits = {participant: Fitted(own) for participant, own in fitted_folders(folder).items()}
    if not all(fit.findings.finished for fit in fits.values()):
        raise InputError(f"{folder}: the study has not finished. Run it to the end first.")
    differences, cases = _front_file_differences(folder, fits), []
    if studies is not None and (odd := fits.keys() ^ studies.keys()):
        what = (
            "only one of them fits each participant" if GROUP in odd else f"only one has the participant {min(odd)!r}"
        )
        raise NotReproduced([f"the study is not the one recorded in {folder}: {what}."])
    for participant, fit in fits.items():
        whose, study = f"participant {participant}: " * (participant != GROUP), fit.findings.study
        if studies is not None:
            if changed := _change(study, studies[participant]):
                differences.append(f"{whose}{changed} of {studies[participant].origin} is not as recorded.")
                continue
            study = revised(study, theories=studies[participant].theories, origin=studies[participant].origin)
        # Whichever version is at hand is the one on trial.
        unpinned = {name: theory.model_copy(update={"version": None}) for name, theory in study.theories.items()}
        cases += [(whose, fit, revised(study, theories=unpinned), theory) for theory in fit.findings.scored]
    if not cases and not differences:
        raise InputError(f"{folder}: no theory has a front to verify.")

    def rerun(case: tuple[str, Fitted, Study, TheoryFindings]) -> Rerun:
        whose, fit, study, theory = case
        try:
            found = _Verifier(TheoryModel(runner, study, theory.name), fit, theory, tolerance).rerun()
        except InputError as error:
            raise InputError(
                f"{error}" + " If the study has moved, name it with --study." * (studies is None)
            ) from None
        return found._replace(differences=[whose + line for line in found.differences])

    reruns = runner.map(rerun, cases)
    if differences := differences + [line for one in reruns for line in one.differences]:
        raise NotReproduced(differences)
    return _digest(next(iter(fits.values())), reruns, tolerance)


def _change(recorded: Study, study: Study) -> str | None:
    """The seed may have come from --seed, and how the front was found does not bear on whether it is reproduced."""
    comparable = study.model_copy(
        update={"seed": recorded.seed, "search": recorded.search, "criteria": [*study.criteria]}
    )
    if recorded.search.penalty != study.search.penalty:
        return "search.penalty"
    for old, new in zip(recorded.criteria, study.criteria, strict=False):  # another machine's means may differ a little
        numbers = {"value", "sd"}
        if old.model_dump(exclude=numbers) == new.model_dump(exclude=numbers) and np.allclose(
            old.human[:2], new.human[:2], rtol=1e-12, atol=0, equal_nan=True
        ):
            comparable.criteria[:] = [old if one is new else one for one in comparable.criteria]
    return first_difference(recorded, comparable, recorded.theories)


def _front_file_differences(folder: Path, fits: dict[str, Fitted]) -> list[str]:
    if not (path := folder / FRONT).is_file():
        return []
    if GROUP in fits:
        expected = csv_text(*front_table(fits[GROUP].findings))
    else:
        expected = summarise_group(fits, len(fits)).tables.get("front", Table("", "", [])).csv()
    ours, theirs = (list(filter(None, csv.reader(io.StringIO(text)))) for text in (expected, read_text(path, 1 << 30)))
    if ours == theirs:
        return []
    row = next(
        (n for n, pair in enumerate(zip(ours, theirs, strict=False)) if pair[0] != pair[1]),
        min(map(len, (ours, theirs))),
    )
    return [f"{path} differs from the record in row {row + 1}. `cogfront report` writes it again."]


class _Verifier:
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
        tile = Tile(0, len(work.batch.genotypes), 0, work.batch.message.runs)
        request = work.request(tile)
        self._adapt(request, work.batch.genotypes)
        answered = self._model.ask(request, work.asked.scored)
        self._runs += tile.size
        mean, count, spread = map(pack, summarise(answered.values))
        block = Block(
            completed=pack(answered.completed), values=pack(answered.values), mean=mean, count=count, spread=spread
        )
        block.failure_counts.update({"failed": answered.failures.total()} if answered.failures else {})
        work.add(tile, block)
        return answered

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


def _digest(first: Fitted, reruns: list[Rerun], tolerance: float) -> Digest:
    groups = defaultdict(list)
    for one in reruns:
        groups[one.theory, one.versions].append(one)
    rows: list[Row] = [
        {"theory": theory, "recorded_version": versions[0], "version_now": versions[1]}
        | {"members": sum(one.members for one in own), "runs": sum(one.runs for one in own)}
        | {"largest_difference": float(max(one.gap for one in own))}
        for (theory, versions), own in groups.items()
    ]
    caption = "A difference is relative to the measure's largest prediction, or to the score if that is above 1."
    return Digest(
        title=f"Verification of {first.findings.study.name}",
        headline=f"Reproduced: all {sum(one.members for one in reruns):,} front members, to within {tolerance:g}.",
        tables={"verification": Table("Reruns", caption, rows)},
        printed=("verification",),
        notices=[first.findings.study.note],
        method=[
            f"The model of {theory} is a new version, {now}, and still gives the results of {recorded}."
            for theory, (recorded, now) in groups
            if now != recorded
        ],
    )
