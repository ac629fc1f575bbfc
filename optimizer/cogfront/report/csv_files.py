"""front.csv and history.csv."""

import csv
import io
import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from cogfront.report.findings import Findings

Row = dict[str, object]


def front_table(findings: Findings) -> tuple[list[str], list[Row]]:
    names = [criterion.name for criterion in findings.study.criteria]
    errors = [f"{name}.se" for name in names]
    plans = [theory.plan for theory in findings.theories if theory.plan]
    parameters = dict.fromkeys(f"param.{column}" for plan in plans for column in plan.space.columns)
    rows: list[Row] = []
    for theory in findings.scored:
        assert theory.plan
        front = theory.front
        for member in range(len(front)):
            row: Row = {"theory": theory.name, "global": bool(theory.on_global_front[member])}
            row |= zip(names, front.scores[member].tolist(), strict=True)
            row |= zip(errors, front.errors[member].tolist(), strict=True)
            row["completed"] = float(front.completed[member])
            row |= {f"param.{name}": value for name, value in theory.plan.space.shown(front.genotypes[member]).items()}
            rows.append(row)
    return ["theory", "global", *names, *errors, "completed", *parameters], rows


def history_table(findings: Findings) -> tuple[list[str], list[Row]]:
    study = findings.study
    columns = [
        "theory",
        "round",
        "stage",
        "evaluations",
        "count",
        *(study.criteria[k].name for k in study.front_columns),
    ]
    rows: list[Row] = [
        dict(zip(columns, (theory.name, *row[:4], *row.best.tolist()), strict=True))
        for theory in findings.theories
        for row in theory.history
    ]
    return columns, rows


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_cell, columns))
    writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)
    write_whole(path, text.getvalue().encode())


def write_whole(path: Path, content: bytes) -> None:
    """A reader, or a crash, never sees half a file."""
    partial = path.with_name(f".{path.name}.partial")
    partial.write_bytes(content)
    partial.replace(path)


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float) and not math.isfinite(value):
        return None
    if isinstance(value, str) and value.lstrip()[:1] in ("=", "+", "-", "@"):
        return f"'{value}"  # or a spreadsheet would run it as a formula
    return value
