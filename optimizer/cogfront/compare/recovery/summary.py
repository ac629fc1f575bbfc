"""The confusion matrix, and how well each parameter came back."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cogfront.carriers.local.carrier import Job
from cogfront.compare.asking import commonest
from cogfront.compare.digest import Digest
from cogfront.compare.figures import Estimates, free_columns, recovery_figure
from cogfront.compare.recovery.sampling import EXACT
from cogfront.compare.variants import GROUP
from cogfront.compare.winner import RULES, Fitted, stopped_in, troubles_of
from cogfront.report.csv_files import Row
from cogfront.report.tables.table import Table, cell
from cogfront.report.wording import listed
from cogfront.study.space import Space
from cogfront.study.study import Study
from cogfront_proto.arrays import Floats

_OTHER_OUTCOMES = ("tie_with_true", "tie_without_true", "no_winner")


class Trial(NamedTuple):
    """One simulated data set."""

    theory: str
    number: int
    participant: str  # whose design it has
    space: Space
    genotype: Floats
    job: Job
    methods: dict[str, str]  # by criterion
    rejected: Counter[str]  # earlier draws that gave no data, by reason


def summarise_recovery(study: Study, trials: Sequence[Trial], fits: Sequence[Fitted], source: str) -> Digest:
    pairs = list(zip(trials, fits, strict=True))
    right = sum(fit.winners == [trial.theory] for trial, fit in pairs)
    tied = sum(_outcome(trial, fit) == "tie_with_true" for trial, fit in pairs)
    headline = f"The true theory won alone in {right} of {len(pairs)} simulated data sets"
    headline += f", and tied in {tied} more." if tied else "."
    estimates, estimate_rows = _estimates(pairs)
    tables = {
        "confusion": _confusion(study, pairs),
        "parameter-recovery": _parameter_table(estimates),
        "data-sets": Table(
            "Each data set", "Each folder holds the record of one.", [_data_set_row(*pair) for pair in pairs]
        ),
        "estimates": Table("Each estimate", "From the fit of the theory that made the data.", estimate_rows),
    }
    method = [f"Parameters were drawn from {source}.", *_methods(trials)]
    if len(study.theories) == 1:
        del tables["confusion"]
        headline = f"Parameter recovery on {len(pairs)} simulated data sets."
    else:
        method += [f"The winner is {RULES[rule]}." for rule in dict.fromkeys(fit.rule for fit in fits)]
    return Digest(
        title=f"Recovery for {study.name}",
        headline=headline,
        tables=tables,
        figures={"parameter-recovery": recovery_figure(list(study.theories), estimates)},
        printed=("confusion", "parameter-recovery"),
        notices=["Simulated data: these results show what the design can tell apart, and nothing about people."],
        method=method,
        warnings=_warnings(trials) + troubles_of(fits),
        stopped=stopped_in(fits),
    )


def _outcome(trial: Trial, fit: Fitted) -> str:
    if len(fit.winners) == 1:
        return f"won.{fit.winners[0]}"
    return _OTHER_OUTCOMES[0 if trial.theory in fit.winners else 1 if fit.winners else 2]


def _confusion(study: Study, pairs: Sequence[tuple[Trial, Fitted]]) -> Table:
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for trial, fit in pairs:
        counts[trial.theory][_outcome(trial, fit)] += 1
    outcomes = [*(f"won.{name}" for name in study.theories), *_OTHER_OUTCOMES]
    rows: list[Row] = [
        {"simulated": name, "data_sets": own.total()} | {outcome: own[outcome] for outcome in outcomes}
        for name, own in counts.items()
    ]
    cells = [
        [cell(value)._replace(strong=key == f"won.{row['simulated']}") for key, value in row.items()] for row in rows
    ]
    header = ["simulated", "data sets", *study.theories, *(outcome.replace("_", " ") for outcome in _OTHER_OUTCOMES)]
    caption = "For the data of each theory, how often each theory won alone. A tie counts for none of those in it."
    return Table("Model recovery", caption, rows, header, cells)


def _data_set_row(trial: Trial, fit: Fitted) -> Row:
    row: Row = {"simulated": trial.theory, "data_set": trial.number}
    row |= {"design_of": trial.participant} if trial.participant != GROUP else {}
    row |= {"winners": "; ".join(fit.winners), "recovered": fit.winners == [trial.theory], "rule": fit.rule}
    row |= {f"bic.{name}": one.bic for name, one in fit.information.items()}
    return row | {"redrawn": trial.rejected.total(), "folder": "/".join(trial.job.folder.parts[-3:])}


def _estimates(pairs: Sequence[tuple[Trial, Fitted]]) -> tuple[list[Estimates], list[Row]]:
    found: dict[tuple[str, str], Estimates] = {}
    rows: list[Row] = []
    for trial, fit in pairs:
        if own := fit.theories.get(trial.theory):
            assert own.plan
            fitted = dict(zip(own.plan.space.columns, own.front.genotypes[fit.member(own.name)].tolist(), strict=True))
            for index, column, gene in free_columns(trial.space):
                one = found.setdefault((own.name, column), Estimates(own.name, column, gene, [], []))
                one.true.append(float(trial.genotype[index]))
                one.fitted.append(fitted[column])
                rows.append(
                    {"theory": own.name, "data_set": trial.number, "parameter": column}
                    | {"true": gene.shown(one.true[-1]), "recovered": gene.shown(one.fitted[-1])}
                )
    return list(found.values()), rows


def _parameter_table(estimates: Sequence[Estimates]) -> Table:
    rows: list[Row] = []
    for one in estimates:
        true, fitted = np.array(one.true), np.array(one.fitted)
        row: Row = {"theory": one.theory, "parameter": one.column, "data_sets": len(true)}
        row |= dict.fromkeys(("r", "bias", "rmse"))
        if not one.gene.options:
            if len(true) > 2 and np.ptp(true) and np.ptp(fitted):
                row["r"] = float(np.corrcoef(np.log([true, fitted]) if one.gene.log else [true, fitted])[0, 1])
            row |= {"bias": float(np.mean(fitted - true)), "rmse": float(np.sqrt(np.mean((fitted - true) ** 2)))}
        if np.isfinite(one.gene.levels):
            row["exact"] = float(np.mean(true == fitted))
        rows.append(row)
    caption = (
        "Each theory fitted to its own data. r: the correlation of true and recovered values, on a logarithmic scale "
        "if the range is. Bias: the mean of recovered − true. Exact: for choices and steps, the share that match."
    )
    return Table("Parameter recovery", caption, rows)


def _methods(trials: Sequence[Trial]) -> list[str]:
    criteria: defaultdict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for trial in trials:
        for criterion, how in trial.methods.items():
            criteria[trial.theory, how][criterion] = None
    theories = defaultdict(list)
    for (theory, how), names in criteria.items():
        theories[listed(list(names)), how].append(theory)
    return [f"Data for {names} under {listed(own)}: {how}." for (names, how), own in theories.items()]


def _warnings(trials: Sequence[Trial]) -> list[str]:
    lines = []
    if exact := list({name: None for trial in trials for name, how in trial.methods.items() if EXACT in how}):
        lines.append(
            f"Data for {listed(exact)} were simulated without noise, so recovery looks better than it would be on real "
            "data. Give the data an `sd` or `n`, or use --n for proportions or --noise for anything else."
        )
    rejected: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for trial in trials:
        rejected[trial.theory] += trial.rejected
    return lines + [
        f"{reasons.total()} draws of {name}'s parameters gave no data and were replaced, mostly because: "
        f"{commonest(reasons)}."
        for name, reasons in rejected.items()
        if reasons
    ]
