"""Fits each theory without one fold of the data at a time, and scores it on that fold."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cogfront.carriers.local.carrier import Job
from cogfront.compare.digest import Digest
from cogfront.compare.figures import scores_figure
from cogfront.compare.folders import claim, participant_folder
from cogfront.compare.folds import Fold, Scheme, fits_its_variance, make_folds
from cogfront.compare.group import close_rivals, standard_error, with_own_seeds
from cogfront.compare.runner import Runner
from cogfront.compare.variants import GROUP, Studies
from cogfront.compare.winner import Fitted, stopped_in, troubles_of
from cogfront.report.csv_files import Row
from cogfront.report.tables.table import Table
from cogfront.report.wording import listed
from cogfront.study.study import Study
from cogfront_adapter.toml_file import located

__all__ = ["Scheme", "cross_validate"]

_ADDITIVE = ("sse", "t-sum", "binomial", "gaussian")


class Score(NamedTuple):
    participant: str
    fold: int
    left_out: str
    criterion: str
    theory: str
    training: float  # NaN if the criterion was held out whole
    held_out: float  # NaN if the theory has none
    held_out_se: float
    values: int


def cross_validate(runner: Runner, studies: Studies, folder: Path, scheme: Scheme) -> Digest:
    first, cases = next(iter(studies.values())), []
    for participant, study in (studies if GROUP in studies else with_own_seeds(studies)).items():
        with located(study.origin + f", participant {participant!r}" * (participant != GROUP)):
            for number, fold in enumerate(make_folds(study, scheme), 1):
                job = Job(fold.study, participant_folder(folder, participant) / "folds" / str(number))
                cases.append((participant, number, fold, job))
    claim(folder, "a cross-validation")
    runner.run([job for *_, job in cases])
    fits = [Fitted(job.folder) for *_, job in cases]
    scores = [score for case, fit in zip(cases, fits, strict=True) for score in _scores(*case[:3], fit)]
    folds = [fold for _, _, fold, _ in cases]

    units = _by_unit(first, scores)
    summary = _summary(first, scores, units, "folds" if GROUP in studies else "participants")
    rows: list[Row] = [{k: v for k, v in one._asdict().items() if (k, v) != ("participant", GROUP)} for one in scores]
    caption = "A mark for each fold, or each participant, against the best theory there. The bar is the mean."
    panels = {f"{name}, above the best": list(own - np.fmin.reduce(own)) for name, own in units.items()}
    digest = Digest(
        title=f"Cross-validation of {first.name} over {scheme.over}",
        headline=_headline(summary.rows),
        tables={"cross-validation": summary, "folds": Table("Each fold", "Values: how many were held out.", rows)},
        figures={"held-out": scores_figure("Held-out scores", caption, list(first.theories), panels)},
        printed=("cross-validation",),
        notices=[first.note],
        method=list(dict.fromkeys(fold.method for fold in folds)),
        warnings=[*dict.fromkeys(line for fold in folds for line in fold.warnings), *troubles_of(fits)],
        stopped=stopped_in(fits),
    )
    digest.write(folder)
    return digest


def _scores(participant: str, number: int, fold: Fold, fit: Fitted) -> Iterator[Score]:
    criteria = fit.findings.study.criteria
    columns = {criterion.name: column for column, criterion in enumerate(criteria)}
    for theory in fit.findings.theories:
        for name, held_name in fold.held_out.items():
            best, values = theory.best(columns[held_name]), len(criteria[columns[held_name]].value)
            training, score, error = math.nan, math.nan, math.nan
            if best:
                score, error = best.score, best.error
            if best and held_name != name:
                training = float(theory.front.scores[best.member, columns[name]])
                if fits_its_variance(trained := criteria[columns[name]]):
                    # Here the held-out score is an SSE. The variance is a parameter too, so the training rows give it.
                    variance = math.exp(2 * training / len(trained.value) - 1) / (2 * math.pi)
                    score = score / (2 * variance) + values / 2 * math.log(2 * math.pi * variance)
                    error /= 2 * variance
            yield Score(participant, number, fold.label, name, theory.name, training, score, error, values)


def _by_unit(study: Study, scores: Sequence[Score]) -> dict[str, np.ndarray]:
    """For each criterion, theories x the units that can be compared: folds, or each participant's mean over folds."""
    found: defaultdict[str, defaultdict[object, defaultdict[str, list[float]]]]
    found = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))
    for one in scores:
        found[one.criterion][one.participant or one.fold][one.theory].append(one.held_out)
    return {
        name: np.array([[np.mean(unit[theory]) for unit in units.values()] for theory in study.theories])
        for name, units in found.items()
    }


def _summary(study: Study, scores: Sequence[Score], units: dict[str, np.ndarray], unit: str) -> Table:
    rows: list[Row] = []
    fits = {criterion.name: criterion.fit for criterion in study.criteria}
    for name, table in units.items():
        means = table.mean(axis=1)  # NaN for a theory that lacks a fold, since skipping a hard one must not pay
        best = table[np.nan_to_num(means, nan=np.inf).argmin()]
        for theory, own in zip(study.theories, table, strict=True):
            folds = [one for one in scores if (one.criterion, one.theory) == (name, theory)]
            rows.append(
                {"criterion": name, "theory": theory, "training": float(np.mean([one.training for one in folds]))}
                | {"held_out": float(own.mean()), "se": standard_error(own.tolist())}
                | {"behind_best": float((own - best).mean()), "behind_best_se": standard_error((own - best).tolist())}
                | {"held_out_total": sum(one.held_out for one in folds) if fits[name] in _ADDITIVE else None}
            )
    caption = (
        "Means for one fold; lower is better. Each held-out score is that of the theory's compromise, chosen without "
        f"the fold. Errors are over {unit}, and the gap to the best theory is paired. The total adds up all the folds, "
        "for fits that are sums. A theory that lacks a score in any fold has none here."
    )
    return Table("Held-out scores", caption, rows)


def _headline(rows: Sequence[Row]) -> str:
    best = defaultdict(list)
    for row in rows:
        if row["behind_best"] == 0:
            rivals = [other for other in rows if other["criterion"] == row["criterion"]]
            best[str(row["theory"])].append(f"{row['criterion']}{close_rivals(rivals, 'behind_best')}")
    parts = [f"{theory} on {listed(criteria)}" for theory, criteria in best.items()]
    return f"Lowest held-out score: {'; '.join(parts)}." if parts else "No theory has a held-out score in every fold."
