"""A fit of each participant, and what the fits say of the group."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from cogfront.aggregator.admission import admit
from cogfront.carriers.local.carrier import Job
from cogfront.compare.digest import Digest
from cogfront.compare.figures import Estimates, free_columns, parameters_figure, scores_figure
from cogfront.compare.folders import Kind, claim, fitted_folders, participant_folder, refuse_other_kind
from cogfront.compare.runner import Runner
from cogfront.compare.variants import Studies, own_seed, revised
from cogfront.compare.winner import RULES, Fitted, stopped_in, troubles_of
from cogfront.record.record import FILE_NAME, Record
from cogfront.report.csv_files import NOTE_COLUMN, Row, front_table
from cogfront.report.drawing.figure import Figure
from cogfront.report.margin import STANDARD_ERRORS
from cogfront.report.tables.table import Table
from cogfront.report.wording import listed
from cogfront.study.study import Study
from cogfront_adapter.errors import InputError

Fits = Mapping[str, Fitted]
_KIND: Kind = "a fit of each participant"


def with_own_seeds(studies: Studies) -> Studies:
    """A participant's seed follows from the study's and their name, so nobody else's presence changes their fit."""
    return {name: revised(study, seed=own_seed(study, "participant", name)) for name, study in studies.items()}


def fit_each(runner: Runner, studies: Studies, folder: Path) -> None:
    jobs = [Job(study, participant_folder(folder, name)) for name, study in with_own_seeds(studies).items()]
    refuse_other_kind(folder, _KIND)
    _refuse_other_study(folder, jobs)
    claim(folder, _KIND, list(studies))
    runner.run(jobs)


def _refuse_other_study(folder: Path, jobs: Sequence[Job]) -> None:
    """Before any work, so that a folder never mixes two studies."""
    begun = [job for job in jobs if (job.folder / FILE_NAME).is_file()]
    if not begun and any((own / FILE_NAME).is_file() for own in fitted_folders(folder).values()):
        raise InputError(f"{folder}: holds the fits of other participants. Choose another folder.")
    for job in begun:
        with Record(job.folder, writing=True) as record:
            admit(record, job.study)
            record.roll_back()


def load_fits(folder: Path) -> tuple[dict[str, Fitted], int]:
    """Those that have begun, and how many participants there are."""
    folders = fitted_folders(folder)
    fits = {name: Fitted(own) for name, own in folders.items() if (own / FILE_NAME).is_file()}
    if not fits:
        raise InputError(f"{folder}: no participant has been fitted yet.")
    return fits, len(folders)


def summarise_group(fits: Fits, participants: int) -> Digest:
    study = next(iter(fits.values())).findings.study
    theories = list(dict.fromkeys(name for fit in fits.values() for name in fit.findings.study.theories))
    finished = sum(fit.findings.finished for fit in fits.values())
    unfinished = "" if finished == participants else f"Provisional: {finished} of {participants} fits have finished."
    comparison, estimates = _comparison(theories, fits), _estimates(theories, fits)
    return Digest(
        title=f"{study.name}: {participants:,} participants, each fitted alone",
        headline=_headline(comparison.rows, len(fits)),
        tables={
            "group": comparison,
            "group-scores": _scores(study, theories, fits),
            "group-parameters": _parameters(estimates),
            "participants": _each(fits),
            "front.provisional" if unfinished else "front": _fronts(fits),
        },
        figures={"bic": _bic_figure(theories, fits), "parameters": parameters_figure(theories, estimates)},
        printed=("group", "group-scores", "group-parameters"),
        notices=[study.note, unfinished],
        method=[f"A participant's winner is {RULES[rule]}." for rule in sorted({fit.rule for fit in fits.values()})],
        warnings=troubles_of(fits.values()),
        stopped=stopped_in(fits.values()),
    )


def _headline(rows: Sequence[Row], fitted: int) -> str:
    if len(rows) == 1:
        return f"{rows[0]['theory']} was fitted to {rows[0]['fitted']:,} participants."
    wins = {str(row["theory"]): int(str(row["wins"])) for row in rows}
    leaders = [name for name, count in wins.items() if count == max(wins.values())]
    verb = "wins" if len(leaders) == 1 else "each win"
    text = f"{listed(leaders)} {verb} for {max(wins.values())} of {fitted} participants."
    text = text if any(wins.values()) else "No theory wins alone for any participant."
    if lowest := [str(row["theory"]) for row in rows if row.get("delta_bic") == 0]:
        text += f" Summed BIC is lowest for {listed(lowest)}{close_rivals(rows, 'delta_bic')}."
    return text


def close_rivals(rows: Sequence[Row], gap: str) -> str:
    """Words to follow the leader's name, so that a lead within the noise is not read as a finding."""
    gaps = {str(row["theory"]): (row.get(gap), row.get(f"{gap}_se")) for row in rows}
    close = [
        name
        for name, (size, error) in gaps.items()
        if isinstance(size, float) and isinstance(error, float) and 0 < size <= STANDARD_ERRORS * error
    ]
    return f" (within noise of {listed(close)})" if close else ""


def _comparison(theories: Sequence[str], fits: Fits) -> Table:
    rows: list[Row] = []
    summed = {}
    for name in theories:
        won = [len(fit.winners) for fit in fits.values() if name in fit.winners]
        rows.append({"theory": name, "fitted": sum(name in fit.theories for fit in fits.values())})
        rows[-1] |= {"wins": won.count(1), "ties": len(won) - won.count(1)}
        if all(name in fit.information for fit in fits.values()):  # a sum over fewer participants would be lower
            own = [fit.information[name] for fit in fits.values()]
            summed[name] = np.array([one.bic for one in own])
            rows[-1] |= {key: float(sum(getattr(one, key) for one in own)) for key in ("nll", "aic", "bic")}
    for name, row in zip(theories, rows, strict=True):
        if name in summed:
            gaps = summed[name] - min(summed.values(), key=np.sum)
            row |= {"delta_bic": float(gaps.sum()), "delta_bic_se": standard_error(gaps.tolist()) * len(gaps)}
    caption = "How many participants each theory wins alone, and how many it ties for."
    if any(fit.information for fit in fits.values()):
        caption += (
            " The negative log-likelihood, AIC and BIC are summed over participants, for a theory that has them for "
            "everyone. The error of the gap in BIC is from its spread over participants."
        )
    return Table("The theories", caption, rows)


def standard_error(values: Sequence[float]) -> float:
    return float(np.std(values, ddof=1) / np.sqrt(len(values))) if len(values) > 1 else np.nan


def _scores(study: Study, theories: Sequence[str], fits: Fits) -> Table:
    rows: list[Row] = []
    for column, criterion in enumerate(study.criteria):
        for name in theories:
            found = [
                fit.theories[name].front.scores[fit.member(name), column]
                for fit in fits.values()
                if name in fit.theories
            ]
            if scores := [score for score in found if np.isfinite(score)]:
                rows.append(
                    {"criterion": criterion.name, "held_out": criterion.held_out, "theory": name}
                    | {"participants": len(scores), "mean": float(np.mean(scores)), "se": standard_error(scores)}
                )
    caption = "The mean over participants, for the genotypes in participants.csv. Lower is better."
    return Table("Scores", caption, rows)


def _estimates(theories: Sequence[str], fits: Fits) -> list[Estimates]:
    found: defaultdict[str, dict[str, Estimates]] = defaultdict(dict)
    for fit in fits.values():
        for name, own in fit.theories.items():
            assert own.plan
            for index, column, gene in free_columns(own.plan.space):
                one = found[name].setdefault(column, Estimates(name, column, gene, [], []))
                one.fitted.append(float(own.front.genotypes[fit.member(name), index]))
    return [one for name in theories for one in found[name].values()]


def _parameters(estimates: Sequence[Estimates]) -> Table:
    rows: list[Row] = []
    for one in estimates:
        values, row = np.array(one.fitted), dict[str, object](theory=one.theory, parameter=one.column)
        if not one.gene.options:
            row |= {"mean": float(values.mean()), "sd": float(values.std(ddof=1)) if len(values) > 1 else None}
            row |= {"median": float(np.median(values)), "min": float(values.min()), "max": float(values.max())}
        if one.gene.choices:
            commonest = max(one.gene.choices, key=one.fitted.count)
            row |= {"commonest": one.gene.shown(commonest), "its_count": one.fitted.count(commonest)}
        else:
            row["at_bound"] = int((np.abs(one.gene.point(values[:, None]) - 0.5) >= 0.499).sum())
        rows.append(row)
    return Table("Parameters", "Over participants. At bound: how many estimates lie at an end of the range.", rows)


def _each(fits: Fits) -> Table:
    rows: list[Row] = []
    for participant, fit in fits.items():
        names = [criterion.name for criterion in fit.findings.study.criteria]
        for name, own in fit.theories.items():
            outcome = "" if name not in fit.winners else "wins" if len(fit.winners) == 1 else "ties"
            row: Row = {"participant": participant, "theory": name, "fit.outcome": outcome}
            if known := fit.information.get(name):
                row |= {"fit.nll": known.nll, "fit.aic": known.aic, "fit.bic": known.bic}
            row |= zip(names, own.front.scores[fit.member(name)].tolist(), strict=True)
            rows.append(row | {f"param.{column}": value for column, value in fit.parameters(name).items()})
    caption = (
        "One genotype for each participant and theory: the likeliest, or the compromise if there is no likelihood."
    )
    return Table("Each participant", caption, rows)


def _fronts(fits: Fits) -> Table:
    rows: list[Row] = [
        {"participant": participant} | {key: value for key, value in row.items() if key != NOTE_COLUMN}
        for participant, fit in fits.items()
        for row in front_table(fit.findings)[1]
    ]
    return Table("Every front", "Global: whether no other theory dominates it for that participant.", rows)


def _bic_figure(theories: Sequence[str], fits: Fits) -> Figure:
    bics = np.array(
        [[fit.information[t].bic if t in fit.information else np.nan for fit in fits.values()] for t in theories]
    )
    shown = len(theories) > 1 and np.isfinite(bics).any()
    panels = {"BIC above the lowest": list(bics - np.fmin.reduce(bics))} if shown else {}
    caption = "A mark for each participant, against that participant's lowest BIC. The bar is the mean."
    return scores_figure("BIC of each participant", caption, theories, panels)
