"""The tables that compare theories."""

import math

import numpy as np

from cogfront.criteria import yardsticks
from cogfront.criteria.criterion import Criterion
from cogfront.report import wording
from cogfront.report.csv_files import Row
from cogfront.report.findings import Best, Findings
from cogfront.report.information import Information, information, likelihood_sets
from cogfront.report.margin import TOLERANCE
from cogfront.report.tables.table import Cell, Table, cell
from cogfront.report.verdict import Verdict


def verdict_table(findings: Findings, verdict: Verdict) -> Table:
    rows: list[Row] = []
    cells = []
    for theory in findings.scored:
        one = verdict.theories[theory.name]
        value, error, firm = one.margin.value, one.margin.error, one.margin.firm
        margin = _percent(value) + f" ± {_percent(error)}" * bool(error >= 0.0005)
        outcome = f"tied with {wording.listed(one.tied_with)}" if one.tied_with else one.outcome
        reached = f"{theory.on_global_front.sum()} of {len(theory.front)}"
        numbers = margin, _percent(firm), f"{one.margin.probability:.2f}", reached
        cells.append([Cell(theory.label), Cell(outcome), *(Cell(text, numeric=True) for text in numbers)])
        rows.append(
            {"theory": theory.name, "outcome": one.outcome, "tied_with": ", ".join(one.tied_with)}
            | {"margin": float(value), "margin_se": float(error), "firm_margin": float(firm)}
            | {"probability": float(one.margin.probability)}
            | {"on_global_front": int(theory.on_global_front.sum()), "on_own_front": len(theory.front)}
        )
    caption = (
        f"{wording.headline(verdict)} The margin is how much worse the global front would be without the theory, as a "
        "share of a score (n/a if no other predicts all that it does). The firm margin allows for gaps in the others' "
        f"fronts, and the probability is that it exceeds {TOLERANCE:.0%}. A head count is no evidence for a theory."
    )
    if likelihood_sets(findings.study):
        caption += f" On a likelihood, {TOLERANCE:.0%} stands for one unit of its logarithm."
    header = ["theory", "outcome", "margin", "firm margin", "probability", "on global front"]
    return Table("The verdict", caption, rows, header, cells)


def _percent(share: float) -> str:
    return "n/a" if math.isinf(share) else f"{share:z.1%}" if share < 100 else "over 10,000%"


def best_scores_table(findings: Findings, verdict: Verdict) -> Table:
    criteria, theories = findings.study.criteria, findings.scored
    marks = [_yardsticks(criterion) for criterion in criteria]
    has_ceiling = any(ceiling is not None for _, ceiling in marks)
    rows: list[Row] = []
    cells = []
    for column, (criterion, (baseline, ceiling)) in enumerate(zip(criteria, marks, strict=True)):
        line = [Cell(criterion.name + " (held out)" * criterion.held_out), Cell(criterion.fit)]
        for theory in theories:
            best, leads = theory.best(column), theory.name in verdict.leaders[criterion.name]
            unscored = best is None and np.isnan(theory.front.scores[theory.compromise, column])
            line.append(Cell("no score" if unscored else wording.score_text(best), True, leads and len(theories) > 1))
            rows.append(
                {"criterion": criterion.name, "fit": criterion.fit, "held_out": criterion.held_out}
                | {"theory": theory.name, "score": best and best.score, "se": best and best.error}
                | {"member": best and best.member + 1, "leads": leads, "baseline": baseline, "noise_ceiling": ceiling}
            )
        cells.append([*line, cell(baseline), *[cell(ceiling)] * has_ceiling])
    caption = (
        "Each theory's lowest score on each criterion, ± its standard error if the model is stochastic. Scores in one "
        "column can come from different members. Bold: best, or within the tolerance and noise of the best. "
        "Baseline: the best constant prediction."
    )
    if has_ceiling:
        caption += " Noise ceiling: what the true means would score on average, given the data's sampling error."
    if any(criterion.held_out for criterion in criteria):
        caption += " A held-out score is that of the theory's compromise, which is chosen on the other criteria alone."
    if any(np.isinf(theory.front.scores[0]).any() for theory in theories):
        caption += " n/a: the model does not predict the measure."
    header = ["criterion", "fit", *(theory.label for theory in theories), "baseline", *["noise ceiling"] * has_ceiling]
    return Table("Best scores", caption, rows, header, cells)


def _yardsticks(criterion: Criterion) -> tuple[float | None, float | None]:
    if criterion.counts_parameters:
        return None, None
    return yardsticks.baseline(criterion), yardsticks.noise_ceiling(criterion)


def information_tables(findings: Findings) -> list[Table]:
    return [_information_table(findings, columns) for columns in likelihood_sets(findings.study)]


def _information_table(findings: Findings, columns: list[int]) -> Table:
    names = [findings.study.criteria[column].name for column in columns]
    found = [information(findings.study, theory, columns) for theory in findings.scored]
    known = [one for one in found if isinstance(one, Information)]
    least_aic, least_bic = min((one.aic for one in known), default=0), min((one.bic for one in known), default=0)
    rows: list[Row] = []
    cells, withheld = [], []
    for theory, one in zip(findings.scored, found, strict=True):
        row: Row = {"theory": theory.name, "criteria": ", ".join(names)}
        if isinstance(one, str):
            rows.append(row | {"withheld": one})
            cells.append([Cell(theory.label), *[Cell("n/a", numeric=True)] * 8])
            withheld.append(f" None for {theory.name}: {one}.")
            continue
        gaps = one.aic - least_aic, one.bic - least_bic
        rows.append(
            row
            | {"member": one.member + 1, "parameters": one.parameters, "observations": one.observations}
            | {"nll": one.nll, "nll_se": one.error, "aic": one.aic, "bic": one.bic}
            | {"delta_aic": gaps[0], "delta_bic": gaps[1]}
        )
        error = 0 if math.isnan(one.error) else one.error
        scores = [Best(one.nll, error, 0), Best(one.aic, 2 * error, 0), Best(one.bic, 2 * error, 0)]
        cells.append(
            [Cell(theory.label), *map(cell, (one.member + 1, one.parameters, one.observations))]
            + [Cell(wording.score_text(score), numeric=True) for score in scores]
            + [Cell(f"{gap:.1f}", numeric=True, strong=gap == 0 and len(known) > 1) for gap in gaps]
        )
    caption = (
        "For the member of each front with the highest likelihood, L. k counts the free parameters and any fitted "
        "variance; n counts a binomial's trials and a Gaussian's rows. Lower is better."
    )
    caption += " The criteria are taken as independent data, and their logarithms added." * (len(names) > 1)
    header = ["theory", "member", "k", "n", "−log L", "AIC", "BIC", "ΔAIC", "ΔBIC"]
    return Table(f"AIC and BIC on {wording.listed(names)}", caption + "".join(withheld), rows, header, cells)
