"""Which theories survive, allowing for rounding, an imperfect search and sampling noise."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from cogfront.criteria import yardsticks
from cogfront.criteria.criterion import FITS, Criterion
from cogfront.report.findings import Findings, TheoryFindings
from cogfront.report.margin import LACKING, STANDARD_ERRORS, TOLERANCE, Contest, LogFront, Margin
from cogfront.study.study import Study
from cogfront_proto.arrays import Floats

Outcome = Literal["survives", "tied", "undecided", "eliminated"]


@dataclass
class TheoryVerdict:
    name: str
    outcome: Outcome
    margin: Margin  # over all the other theories
    tied_with: list[str] = field(default_factory=list)  # the front needs one of these, and any will do


@dataclass
class Verdict:
    theories: dict[str, TheoryVerdict]  # those that have a front
    leaders: dict[str, list[str]]  # for each criterion, the theories within the tolerance and noise of its best score
    simplest: list[str] | None  # if parameters are counted: the fewest among the theories that fit within noise
    adequate: list[str]  # those theories
    scales: Floats  # for each criterion, what the tolerance is a fraction of


def judge(findings: Findings) -> Verdict:
    study, theories = findings.study, findings.scored
    if not theories:
        return Verdict({}, {}, None, [], np.ones(len(study.criteria)))
    best = np.fmin.reduce(np.vstack([theory.front.scores for theory in theories]))
    floors = np.array([_floor(criterion) for criterion in study.criteria])
    scales = np.array(list(map(_scale, study.criteria, best, floors)))
    fronts = {theory.name: _log_front(theory, study, floors) for theory in theories}
    margin_of = Contest(fronts).margin

    fits = [k for k in study.front_columns if not study.criteria[k].counts_parameters]
    sums = _FitSums(findings, fits, scales)
    verdicts = {name: TheoryVerdict(name, "eliminated", margin_of(name, fronts)) for name in fronts}
    # Twins each have no margin over the other. Dropping theories one by one leaves one of them standing.
    needed = set(fronts)
    for name in sorted(fronts, key=lambda name: -sums.value[name]):
        if not verdicts[name].margin.clear and not margin_of(name, needed).clear:
            needed.remove(name)
    for verdict in verdicts.values():
        if verdict.margin.clear:
            verdict.outcome = "survives"
        elif verdict.margin.possible:
            verdict.outcome = "undecided"
    for name in (name for name in fronts if name in needed and not verdicts[name].margin.clear):
        group = [o for o in fronts if o == name or (o not in needed and not margin_of(name, needed | {o}).clear)]
        for member in group:
            verdicts[member].outcome = "tied" if len(group) > 1 else "undecided"
            verdicts[member].tied_with += [o for o in group if o != member and o not in verdicts[member].tied_with]

    leaders = {criterion.name: _leaders(theories, k, scales[k]) for k, criterion in enumerate(study.criteria)}
    adequate, simplest = sums.within_noise(), None
    if any(criterion.counts_parameters for criterion in study.criteria):
        counts = {t.name: t.plan.space.free_parameters for t in theories if t.plan and t.name in adequate}
        simplest = [name for name, count in counts.items() if count == min(counts.values())]
    return Verdict(verdicts, leaders, simplest, adequate, scales)


def _floor(criterion: Criterion) -> float:
    """Added to a distance before ratios are taken, since no ratio to a perfect fit means anything."""
    if criterion.counts_parameters or FITS[criterion.fit].likelihood:
        return 0.0
    return 0.01 * yardsticks.baseline(criterion) or 1e-12


def _scale(criterion: Criterion, best: float, floor: float) -> float:
    """The tolerance is a fraction of the best score. For a likelihood, it is one unit of the logarithm."""
    if criterion.counts_parameters or not np.isfinite(best):
        return 1.0
    return 1 / TOLERANCE if FITS[criterion.fit].likelihood else float(best + floor)


def _log_front(theory: TheoryFindings, study: Study, floors: Floats) -> LogFront:
    def logarithms(scores: Floats) -> Floats:
        columns = []
        for column in study.front_columns:
            criterion, own = study.criteria[column], scores[..., column]
            if criterion.counts_parameters:
                columns.append(np.log1p(own))
            elif FITS[criterion.fit].likelihood:
                columns.append(own * np.log1p(TOLERANCE))
            else:
                columns.append(np.log(np.maximum(own, 0) + floors[column]))
        stacked: Floats = np.nan_to_num(np.stack(columns, axis=-1), posinf=LACKING)
        return stacked

    assert theory.plan
    front, plan = theory.front, theory.plan
    enumerated = (
        study.search.method == "auto" and not plan.stochastic and theory.standing.evaluations >= plan.space.size
    )
    resamples = logarithms(front.resamples) if front.resamples.size else None
    return LogFront(logarithms(front.scores), resamples, complete=enumerated, converged=theory.converged)


def _leaders(theories: list[TheoryFindings], column: int, scale: float) -> list[str]:
    bests = {theory.name: best for theory in theories if (best := theory.best(column))}
    lowest, its_error, _ = min(bests.values(), default=(0.0, 0.0, 0))
    return [
        name
        for name, (score, error, _) in bests.items()
        if score - lowest <= TOLERANCE * scale + STANDARD_ERRORS * np.nan_to_num(np.hypot(error, its_error))
    ]


class _FitSums:
    """Each theory's best sum of scaled fits."""

    def __init__(self, findings: Findings, columns: list[int], scales: Floats) -> None:
        criteria = [findings.study.criteria[column] for column in columns]
        # A flexible theory can fit the data's own sampling error, so a lead of that size shows nothing.
        ceilings = [yardsticks.noise_ceiling(criterion) for criterion in criteria]
        noise = np.array(
            [0 if at is None else at - yardsticks.perfect(c) for c, at in zip(criteria, ceilings, strict=True)]
        )
        units = scales[columns] + noise
        self._allowance = float(((TOLERANCE * scales[columns] + noise) / units).sum())
        self.value: dict[str, float] = {}
        self._error: dict[str, float] = {}
        for theory in findings.scored:
            front = theory.front
            scored = np.isfinite(front.scores[0, columns])
            kept = np.array(columns)[scored]
            sums = front.scores[:, kept] @ (1 / units[scored])
            member = int(sums.argmin())
            self.value[theory.name] = float(sums[member] + LACKING * (~scored).sum())
            resampled = front.resamples[member][:, kept] @ (1 / units[scored])
            self._error[theory.name] = float(resampled.std()) if resampled.size else 0.0

    def within_noise(self) -> list[str]:
        best = min(self.value, key=self.value.__getitem__)
        return [
            name
            for name, value in self.value.items()
            if value - self.value[best]
            <= self._allowance + STANDARD_ERRORS * np.hypot(self._error[name], self._error[best])
        ]
