"""The tables about members of the fronts: their parameters and their predictions."""

from collections.abc import Mapping

import numpy as np

from cogfront.report.csv_files import Row
from cogfront.report.findings import Findings
from cogfront.report.predictions import Predictions
from cogfront.report.tables.table import Cell, Table, number_text, value_text
from cogfront.study.space import Gene
from cogfront_proto.arrays import Floats


def parameters_table(findings: Findings) -> Table:
    rows: list[Row] = []
    cells = []
    for theory in findings.scored:
        assert theory.plan
        space, genotypes = theory.plan.space, theory.front.genotypes
        owners = [gene for gene in space.genes for _ in gene.columns]
        for name, gene, values in zip(space.columns, owners, genotypes.T, strict=True):
            value, taken = (
                gene.shown(float(values[theory.compromise])),
                list(map(gene.shown, np.unique(values).tolist())),
            )
            ends = (None, None) if gene.options else (taken[0], taken[-1])
            rows.append(
                {"theory": theory.name, "parameter": name, "member": theory.compromise + 1, "value": value}
                | {"lowest": ends[0], "highest": ends[1], "searched": _searched(gene)}
            )
            listed = gene.options or len(taken) == 1
            spread = ", ".join(map(value_text, taken)) if listed else " to ".join(map(value_text, ends))
            texts = theory.label, name, value_text(value), spread, _searched(gene)
            cells.append([Cell(text) for text in texts])
    caption = "The compromise is the member of a front that does best with equal weights on the criteria."
    return Table(
        "Parameter values", caption, rows, ["theory", "parameter", "compromise", "on the front", "searched"], cells
    )


def _searched(gene: Gene) -> str:
    if gene.fixed:
        return "fixed"
    if gene.simplex:
        return "weights that sum to 1"
    if gene.choices:
        return ", ".join(value_text(gene.shown(choice)) for choice in gene.choices)
    return f"{gene.low:g} to {gene.high:g}" + f" by {gene.step:g}" * bool(gene.step) + ", log" * gene.log


def agreement_table(findings: Findings, predictions: Predictions, vectors: Mapping[str, Floats]) -> Table:
    """`vectors` are the predictions of each theory's compromise."""
    rows: list[Row] = []
    cells = []
    stacked = np.array([vectors[theory.name] for theory in findings.scored])
    for data in predictions.data_sets:
        line = [Cell(data.title), Cell(data.measure), Cell(f"{len(data.rows):,}", numeric=True)]
        for theory, r_squared, rmse, inverse in zip(findings.scored, *data.agreement(stacked), strict=True):
            rows.append(
                {"criteria": ", ".join(data.criteria), "held_out": data.held_out, "experiment": data.experiment}
                | {"measure": data.measure, "rows": len(data.rows), "theory": theory.name}
                | {"member": theory.compromise + 1, "r_squared": r_squared, "r_negative": bool(inverse), "rmse": rmse}
            )
            text = f"{number_text(r_squared, 3)}{' (r < 0)' * int(inverse)} / {number_text(rmse, 3)}"
            line.append(Cell("n/a" if np.isnan(rmse) else text, numeric=True))
        cells.append(line)
    caption = (
        "r² / RMSE of one member of each front, its compromise, on each data set. r² is the squared correlation, and "
        "is n/a where the predictions or the data do not vary."
    )
    header = ["criteria", "measure", "rows", *(theory.label for theory in findings.scored)]
    return Table("Agreement with the data", caption, rows, header, cells)


def prediction_table(predictions: Predictions, vector: Floats, subject: str) -> Table:
    rows: list[Row] = []
    for data in predictions.data_sets:
        common: Row = {"criteria": ", ".join(data.criteria), "held_out": data.held_out}
        common |= {"experiment": data.experiment, "measure": data.measure}
        labels = data.labels(predictions.study, np.arange(len(data.rows)))
        values = zip(labels, data.human.tolist(), data.errors.tolist(), vector[data.slots].tolist(), strict=True)
        rows += [common | dict(zip(("row", "human", "human_se", "predicted"), one, strict=True)) for one in values]
    return Table(f"Predictions of {subject}", "The mean prediction for each row that has human data.", rows)
